//! Operators, filters and equivalent mutants.
