//! The coordinator's handle on one worker: requests, replies, and what to make of its death.

use std::io::{ErrorKind, Read, Write};

use std::process::Child;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::journal::Journal;
use super::protocol::Request;
use super::readings::Readings;
use crate::bytes::{Put, Reader};
use crate::exit::Exit;
use crate::{interrupt, os};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A working JVM sends a heartbeat every second, even while a test hangs.
const MAX_SILENCE: Duration = Duration::from_mins(1);
const DONE: u8 = 0;
/// In a worker's own folder.
pub(super) const POSITION_FILE: &str = "position";
pub(super) const READINGS_FILE: &str = "readings";

pub struct Worker {
    child: Child,
    channel: os::Channel,
    output: Option<JoinHandle<String>>,
    readings: Readings,
    /// Inside the run's scratch directory.
    home: TempDir,
    max_memory: u64,
    received: Vec<u8>,
    has_started: bool,
    has_ended: bool,
    /// False once its JVM is known to be no good for further work.
    pub is_fit: bool,
}

/// A worker ended in the middle of a request.
pub struct Death {
    pub cause: String,
    /// What the agent last noted about the test that was running.
    pub position: Vec<u8>,
}

impl Worker {
    pub(super) fn new(
        child: Child,
        channel: os::Channel,
        output: JoinHandle<String>,
        readings: Readings,
        home: TempDir,
        max_memory: u64,
    ) -> Result<Self> {
        let worker = Self {
            child,
            channel,
            output: Some(output),
            readings,
            home,
            max_memory,
            received: Vec::new(),
            has_started: false,
            has_ended: false,
            is_fit: true,
        };
        worker.channel.set_read_timeout(Some(POLL_INTERVAL))?;
        Ok(worker)
    }

    pub fn send(&mut self, request: &Request) {
        self.send_bytes(&request.encode());
    }

    pub(super) fn send_bytes(&mut self, message: &[u8]) {
        let mut framed = Vec::with_capacity(message.len() + 4);
        framed.blob(message);
        // A dead worker shows, with its cause, at the next reply.
        let _ = self.channel.write_all(&framed);
    }

    /// An error is a failure of ours or an interruption, never something that a test did.
    /// `keep_waiting` is asked now and then, and ends the worker by saying no.
    pub fn ask<T>(
        &mut self,
        request: &Request,
        decode: impl FnOnce(&mut Reader) -> Result<T>,
        keep_waiting: &dyn Fn() -> bool,
    ) -> Result<Result<T, Death>> {
        self.send(request);
        if !std::mem::replace(&mut self.has_started, true) && self.reply(&|| true)?.is_err() {
            let output = self.output.take().and_then(|output| output.join().ok()).unwrap_or_default();
            return Err(Exit::TestsCannotRun
                .because(format!("the test JVM did not start. Check --jvm-arg and --java-home. It said:\n{output}")));
        }
        Ok(match self.reply(keep_waiting)? {
            Ok(reply) => Ok(decode(&mut Reader::new(&reply))?),
            Err(death) => Err(death),
        })
    }

    fn reply(&mut self, keep_waiting: &dyn Fn() -> bool) -> Result<Result<Vec<u8>, Death>> {
        self.is_fit = false;
        let message = match self.receive(keep_waiting)? {
            Ok(message) => message,
            Err(cause) => return Ok(Err(self.death(cause))),
        };
        let reader = &mut Reader::new(&message);
        if reader.u8()? != DONE {
            let failure = reader.text()?;
            ensure!(failure.contains("OutOfMemoryError"), "the agent failed: {failure}");
            return Ok(Err(self.death("the JVM ran out of memory".into())));
        }
        self.is_fit = reader.u8()? != 0;
        Ok(Ok(reader.rest().to_vec()))
    }

    fn death(&self, cause: String) -> Death {
        Death { cause, position: std::fs::read(self.home.path().join(POSITION_FILE)).unwrap_or_default() }
    }

    /// The next message that is not a heartbeat, or why there will be none.
    fn receive(&mut self, keep_waiting: &dyn Fn() -> bool) -> Result<Result<Vec<u8>, String>> {
        let mut buffer = [0; 1 << 14];
        let mut heard = Instant::now();
        loop {
            interrupt::check()?;
            if let Some(message) = Reader::new(&self.received).blob_if_whole().map(<[u8]>::to_vec) {
                self.received.drain(..message.len() + 4);
                if message.is_empty() {
                    continue;
                }
                return Ok(Ok(message));
            }
            let verdict = match self.channel.read(&mut buffer) {
                Ok(length @ 1..) => {
                    self.received.extend_from_slice(&buffer[..length]);
                    heard = Instant::now();
                    continue;
                }
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) =>
                {
                    if self.is_using_more_than(self.max_memory) {
                        Some(format!("the JVM passed its memory limit of {} MB", self.max_memory >> 20))
                    } else if heard.elapsed() > MAX_SILENCE {
                        Some("the JVM stopped responding".to_owned())
                    } else if !keep_waiting() {
                        Some("it does not end when it is run again".to_owned())
                    } else {
                        continue;
                    }
                }
                Ok(0) | Err(_) => None,
            };
            let status = self.end();
            return Ok(Err(verdict.unwrap_or_else(|| {
                status.map_or("the JVM crashed".into(), |status| format!("the JVM exited with status {status}"))
            })));
        }
    }

    /// Whether it has grown, through leaks or spent class loaders, to where it should be replaced.
    pub fn is_bloated(&self) -> bool {
        self.is_using_more_than(self.max_memory / 4 * 3)
    }

    fn is_using_more_than(&self, bytes: u64) -> bool {
        os::resident_memory(&self.child).is_some_and(|resident| resident > bytes)
    }

    /// The exit status, if it ended by itself with one.
    fn end(&mut self) -> Option<i32> {
        if !std::mem::replace(&mut self.has_ended, true) {
            os::kill_worker(&mut self.child);
        }
        self.child.wait().ok()?.code()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.end();
        let scratch = self.home.path().with_file_name("");
        self.readings.collect(&self.home.path().join(READINGS_FILE), &scratch);
        if let Err(error) = Journal::tidy(&scratch) {
            let _ = writeln!(std::io::stderr(), "mutabyte: {error:#}");
        }
    }
}
