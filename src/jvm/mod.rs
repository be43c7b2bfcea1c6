//! Worker processes, each hosting the project's JVM. Knows tests and bytes, not operators.

mod bundle;
mod frameworks;
mod home;
mod host;
mod journal;
mod launcher;
mod log;
mod options;
pub mod protocol;
mod readings;
mod sharing;
mod worker;

pub use bundle::{Forms, LAST_FORM};
pub use frameworks::Framework;
pub use home::JavaHome;
pub use host::{WORKER_ARGUMENT, serve};
pub use launcher::{Launcher, WorkerSettings};
pub use readings::Reading;
pub use worker::{Death, Worker};
