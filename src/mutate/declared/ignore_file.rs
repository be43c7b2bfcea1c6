//! `mutabyte-ignore.txt`: one line for each mutant, `ID CLASS: reason`, and comments for the reviewer.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::exit::bad_input;
use crate::mutate::MutantId;

const NAME: &str = "mutabyte-ignore.txt";
const HEADING: &str =
    "# Mutants that are declared equivalent, as `ID CLASS: reason`. `mutabyte ignore` adds to this file.\n";

pub struct IgnoreFile {
    pub path: PathBuf,
    text: String,
    pub(super) entries: BTreeMap<MutantId, Entry>,
}

pub(super) struct Entry {
    pub class: String,
    pub reason: String,
    /// `file:line`.
    pub place: String,
}

impl IgnoreFile {
    /// The one in `root`, which need not exist yet.
    pub fn read(root: &Path) -> Result<Self> {
        let path = root.join(NAME);
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => {
                read.map_err(|error| bad_input!("cannot read {}: {error}. It must be text in UTF-8.", path.display()))?
            }
        };
        let mut entries = BTreeMap::new();
        let lines = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
        for (line, content) in (1..).zip(lines.split(['\n', '\r']).map(str::trim)) {
            if content.is_empty() || content.starts_with('#') {
                continue;
            }
            let parts = content
                .split_once(char::is_whitespace)
                .and_then(|(id, rest)| Some((id.parse().ok()?, rest.split_once(':')?)));
            let Some((id, (class, reason))) = parts.filter(|(_, (_, reason))| !reason.is_empty()) else {
                return Err(bad_input!(
                    "{}:{line} is not of the form `ID CLASS: reason`. Correct the line, or remove it.",
                    path.display()
                ));
            };
            entries.insert(
                id,
                Entry { class: class.trim().into(), reason: reason.trim().into(), place: format!("{NAME}:{line}") },
            );
        }
        Ok(Self { path, text, entries })
    }

    pub fn reason_for(&self, id: MutantId) -> Option<&str> {
        self.entries.get(&id).map(|entry| &*entry.reason)
    }

    /// Appends entries, each under a comment that says what it is. No text may hold a line break.
    pub fn append(&self, mutants: &[(MutantId, String, String)], reason: &str) -> Result<()> {
        let start = match &*self.text {
            "" => HEADING,
            text if text.ends_with('\n') => "",
            _ => "\n",
        };
        let entries = mutants.iter().map(|(id, class, change)| format!("\n# {change}\n{id} {class}: {reason}\n"));
        let added = start.to_owned() + &entries.collect::<String>();
        let added = if self.text.contains("\r\n") { added.replace('\n', "\r\n") } else { added };
        let written = File::options()
            .create(true)
            .append(true)
            .open(&self.path)
            .and_then(|mut file| file.write_all(added.as_bytes()));
        written.map_err(|error| bad_input!("cannot write {}: {error}. Check its permissions.", self.path.display()))
    }
}
