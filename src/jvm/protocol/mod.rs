//! The messages between the coordinator and the agent, whose side is in `java-agent`.

mod reply;
mod request;

pub use reply::*;
pub use request::*;

/// A test or a container of tests, numbered across the whole suite.
pub type NodeId = usize;
