//! Undoes what tests do to files outside their temporary directory.
//!
//! The workers of a run share one journal, and its lock is also their turn at the outside world.
//! It lives on disk, so that whoever takes the lock next can undo the changes of a dead worker.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::os;

/// What was at a path before it changed.
#[derive(Serialize, Deserialize)]
enum Before {
    Nothing,
    File {
        copy: PathBuf,
        modified: SystemTime,
    },
    Directory {
        mode: u32,
    },
    Link {
        target: PathBuf,
    },
    /// A directory that is about to be renamed.
    MovedTo(PathBuf),
}

/// Held from a worker's first change until its changes are undone.
pub struct Journal {
    folder: PathBuf,
    _lock: File,
    copies: usize,
}

impl Journal {
    /// Waits for its turn.
    pub fn open(scratch: &Path) -> Result<Self> {
        let lock = File::create(scratch.join("journal.lock"))?;
        lock.lock()?;
        Self::recover(scratch, lock)
    }

    /// Undoes what a dead worker left, unless another has taken its turn and so has done that.
    pub fn tidy(scratch: &Path) -> Result<()> {
        let lock = File::create(scratch.join("journal.lock"))?;
        if lock.try_lock().is_ok() { Self::recover(scratch, lock).map(drop) } else { Ok(()) }
    }

    fn recover(scratch: &Path, lock: File) -> Result<Self> {
        let journal = Self { folder: scratch.join("journal"), _lock: lock, copies: 0 };
        journal.undo()?;
        Ok(journal)
    }

    /// Call before `path` changes; with `moved_to`, before it is renamed.
    pub fn save(&mut self, path: &Path, moved_to: Option<&Path>) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        let before = match (fs::symlink_metadata(path), moved_to) {
            (Err(error), _) if error.kind() == io::ErrorKind::NotFound => Before::Nothing,
            (Ok(found), _) if found.is_symlink() => Before::Link { target: fs::read_link(path)? },
            (Ok(found), Some(target)) if found.is_dir() => Before::MovedTo(target.to_owned()),
            (Ok(found), None) if found.is_dir() => Before::Directory { mode: os::mode(&found) },
            (Ok(found), _) if found.is_file() => {
                self.copies += 1;
                let copy = self.folder.join(self.copies.to_string());
                fs::copy(path, &copy)?;
                Before::File { copy, modified: found.modified()? }
            }
            // A socket or a pipe holds no data; and what cannot be reached cannot be changed.
            _ => return Ok(()),
        };
        let entry = serde_json::to_string(&(path, before))? + "\n";
        Ok(OpenOptions::new()
            .create(true)
            .append(true)
            .open(self.folder.join("entries"))?
            .write_all(entry.as_bytes())?)
    }

    /// If a file cannot be put back, the others still are, and the saved copies are moved to where they outlast the run.
    pub fn undo(&self) -> Result<()> {
        let Ok(entries) = fs::read_to_string(self.folder.join("entries")) else { return Ok(()) };
        // A worker can die in the middle of its last line, before making that change.
        let entries = entries.lines().rev().filter_map(|line| serde_json::from_str::<(PathBuf, Before)>(line).ok());
        let failures: Vec<_> =
            entries.filter_map(|(path, before)| Some((restore(&path, before).err()?, path))).collect();
        let Some((error, path)) = failures.into_iter().next() else { return Ok(fs::remove_dir_all(&self.folder)?) };
        let scratch = self.folder.parent().unwrap_or(&self.folder);
        let kept =
            tempfile::Builder::new().prefix("mutabyte-saved-").tempdir_in(scratch.parent().unwrap_or(scratch))?.keep();
        fs::rename(&self.folder, &kept)?;
        Err(error).context(format!(
            "cannot restore {}, which a test changed. The saved files and their list are in {}",
            path.display(),
            kept.display()
        ))
    }
}

fn restore(path: &Path, before: Before) -> io::Result<()> {
    let now = fs::symlink_metadata(path).ok();
    // A directory that still holds something, such as a child process's output, stays.
    let remove = || fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    match before {
        Before::Nothing => drop(remove()),
        Before::File { copy, modified } => {
            if now.as_ref().is_some_and(|now| now.is_file() && now.modified().ok() == Some(modified))
                && fs::read(path)? == fs::read(&copy)?
            {
                return fs::set_permissions(path, fs::metadata(copy)?.permissions()).or(Ok(()));
            }
            if now.is_some_and(|now| !now.is_file() || now.permissions().readonly()) {
                remove()?;
            }
            // Only its owner may set a file's mode and time. `fs::copy` would fail on that, and leave it empty.
            let (mut saved, mut file) = (File::open(copy)?, File::create(path)?);
            let _ = file.set_permissions(saved.metadata()?.permissions());
            io::copy(&mut saved, &mut file)?;
            let _ = file.set_modified(modified);
        }
        Before::Directory { mode } => {
            fs::create_dir_all(path)?;
            if os::mode(&fs::metadata(path)?) != mode {
                os::set_mode(path, mode)?;
            }
        }
        Before::Link { target } if fs::read_link(path).ok().as_ref() != Some(&target) => {
            let _ = remove();
            os::symlink(&target, path)?;
        }
        Before::MovedTo(target) if now.is_none() && target.exists() => fs::rename(target, path)?,
        Before::Link { .. } | Before::MovedTo(_) => {}
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use walkdir::WalkDir;

    use super::*;

    const NAMES: [&str; 7] = ["a", "b", "d", "d/a", "d/e", "d/e/a", "b/a"];

    fn snapshot(root: &Path) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        WalkDir::new(root)
            .sort_by_file_name()
            .into_iter()
            .map(|entry| entry.unwrap().into_path())
            .map(|path| (path.clone(), fs::read(path).ok()))
            .collect()
    }

    #[test]
    fn a_file_that_cannot_be_put_back_costs_no_other() {
        let root = tempfile::tempdir().unwrap();
        let [scratch, early, late] = ["scratch", "early", "late"].map(|name| root.path().join(name));
        fs::create_dir(&scratch).unwrap();
        let mut journal = Journal::open(&scratch).unwrap();
        for path in [&early, &late] {
            fs::write(path, "original").unwrap();
            journal.save(path, None).unwrap();
            fs::remove_file(path).unwrap();
        }
        fs::create_dir_all(late.join("in the way")).unwrap();

        let error = journal.undo().unwrap_err().to_string();
        assert!(error.starts_with(&format!("cannot restore {}", late.display())), "{error}");
        assert_eq!(fs::read_to_string(early).unwrap(), "original");
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_next_holder_undoes_any_series_of_changes(changes in prop::collection::vec((0..4u8, 0..NAMES.len(), 0..NAMES.len()), 1..12)) {
            let (scratch, root) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
            fs::create_dir(root.path().join("d")).unwrap();
            for name in ["a", "d/a"] {
                fs::write(root.path().join(name), name).unwrap();
            }
            let original = snapshot(root.path());

            let mut journal = Journal::open(scratch.path()).unwrap();
            for (kind, path, other) in changes {
                let (path, other) = (root.path().join(NAMES[path]), root.path().join(NAMES[other]));
                if kind == 0 {
                    journal.save(&other, None).unwrap();
                }
                journal.save(&path, (kind == 0).then_some(&other)).unwrap();
                let _ = match kind {
                    0 => fs::rename(path, other),
                    1 => fs::write(path, "changed"),
                    2 => fs::create_dir(path),
                    _ => fs::remove_file(&path).or_else(|_| fs::remove_dir(path)),
                };
            }
            drop(journal);
            Journal::tidy(scratch.path()).unwrap();
            prop_assert_eq!(snapshot(root.path()), original);
        }
    }
}
