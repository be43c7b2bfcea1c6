//! Everything that depends on the operating system, and most of what is `unsafe`.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::File;
use std::io;
use std::path::Path;

use memmap2::Mmap;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

pub fn map_file(file: &File) -> io::Result<Mmap> {
    // SAFETY: the bytes are only read, and parsed as untrusted. A jar that is truncated while it
    // is being read ends the process, and harms nothing else.
    unsafe { Mmap::map(file) }
}

/// What an executable or library says about the processor that it is for.
pub fn architecture(binary: &Path) -> Option<[u8; 3]> {
    let mut header = [0; 20];
    io::Read::read_exact(&mut File::open(binary).ok()?, &mut header).ok()?;
    match header {
        [0x7F, b'E', b'L', b'F', word_size, .., low, high] => Some([word_size, low, high]),
        [0xCF, 0xFA, 0xED, 0xFE, processor, ..] => Some([0, processor, 0]),
        _ => None,
    }
}
