//! Coverage, the kill matrix, focal methods and why mutants survive.
