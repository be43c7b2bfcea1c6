//! Drives the real binary, on real JVMs and the real test frameworks.
//!
//! Tests marked `ignore` need large downloads; `tests/matrix` runs them, on every JDK.

mod class_files;
mod commands;
mod containment;
mod errors;
mod frameworks;
mod support;
mod verdicts;
