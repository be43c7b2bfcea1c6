//! What tests have read or looked for. Each worker's agent appends to a file, which outlives a crash.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// `Reads.java` writes each as a letter, a text and a zero.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    /// A file's bytes, or the names in a folder.
    Contents(PathBuf),
    Presence(PathBuf),
    Variable(String),
    AllVariables,
    TooMany,
}

#[derive(Clone, Default)]
pub struct Readings(Arc<Mutex<BTreeSet<Reading>>>);

impl Readings {
    /// What lies in `scratch` is ours.
    pub(super) fn collect(&self, file: &Path, scratch: &Path) {
        let noted = std::fs::read(file).unwrap_or_default();
        let parse = |note: &str| {
            let (letter, text) = note.split_at_checked(1)?;
            Some(match letter {
                "c" | "p" if Path::new(text).starts_with(scratch) => return None,
                "c" => Reading::Contents(text.into()),
                "p" => Reading::Presence(text.into()),
                "v" => Reading::Variable(text.into()),
                "a" => Reading::AllVariables,
                _ => Reading::TooMany,
            })
        };
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(String::from_utf8_lossy(&noted).split('\0').filter_map(parse));
    }

    pub(super) fn take(&self) -> BTreeSet<Reading> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
