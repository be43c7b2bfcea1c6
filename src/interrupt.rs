//! Ctrl-C. Whatever waits on a worker notices the request, and unwinding ends the workers.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

use crate::exit::Exit;

static REQUESTED: AtomicBool = AtomicBool::new(false);

pub fn listen() -> Result<()> {
    Ok(ctrlc::set_handler(|| REQUESTED.store(true, Ordering::Relaxed))?)
}

pub fn check() -> Result<()> {
    if REQUESTED.load(Ordering::Relaxed) { Err(Exit::Interrupted.because("interrupted")) } else { Ok(()) }
}
