//! Mutation testing for the JVM. `docs/architecture.md` shows how the modules fit together.

mod baseline;
mod build_tool;
mod bytes;
mod cache;
pub mod classfile;
pub mod cli;
mod exit;
mod interrupt;
mod judge;
mod jvm;
pub mod mutate;
mod os;
pub mod outcome;
mod plan;
mod progress;
pub mod project;
mod report;
mod run;
mod scope;
pub mod weave;
