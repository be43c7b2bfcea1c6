//! Drives the real binary, on real JVMs and the real test frameworks.
//!
//! Tests marked `ignore` are slow or need large downloads; `tests/matrix` runs them, on every JDK.

mod builds;
mod cache;
mod class_files;
mod commands;
mod containment;
mod errors;
mod evidence;
mod frameworks;
mod operators;
mod reports;
mod scope;
mod shortcuts;
mod support;
mod verdicts;
