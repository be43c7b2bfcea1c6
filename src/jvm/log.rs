//! What workers print. It goes to one file of bounded size, and never to the terminal.

use std::fs::File;
use std::io::{PipeReader, Read, Write};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

const BYTES_PER_WORKER: usize = 1 << 20;
const BYTES_IN_ALL: usize = 8 << 20;
const TAIL_BYTES: usize = 2000;

#[derive(Clone)]
pub struct Log(Arc<Mutex<(Option<File>, usize)>>);

impl Log {
    pub fn new(file: Option<File>) -> Self {
        Self(Arc::new(Mutex::new((file, 0))))
    }

    /// Copies a worker's output until it ends, and then gives its last lines.
    pub fn follow(&self, mut output: PipeReader) -> JoinHandle<String> {
        let log = self.clone();
        thread::spawn(move || {
            let (mut buffer, mut tail, mut seen) = (vec![0; 1 << 16], Vec::new(), 0);
            while let Ok(length @ 1..) = output.read(&mut buffer) {
                let bytes = &buffer[..length];
                log.append(&bytes[..length.min(BYTES_PER_WORKER.saturating_sub(seen))]);
                seen += length;
                tail.extend_from_slice(bytes);
                tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
            }
            String::from_utf8_lossy(&tail).trim().to_owned()
        })
    }

    fn append(&self, bytes: &[u8]) {
        if let Ok((Some(file), written)) = self.0.lock().as_deref_mut() {
            let bytes = &bytes[..bytes.len().min(BYTES_IN_ALL - *written)];
            *written += bytes.len();
            // A full disk must not end the run for the sake of its log.
            let _ = file.write_all(bytes);
        }
    }
}
