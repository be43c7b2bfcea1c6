//! The cache's files: one for each test JVM, replaced whole, so that a reader never meets half of one.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

const EXTENSION: &str = "mutabyte-cache";
const MAX_BYTES: u64 = 512 << 20;
/// What a file is taken to cost beyond its bytes, which bounds their number too.
const BYTES_PER_FILE: u64 = 128 << 10;

pub struct Store {
    file: PathBuf,
    key: u64,
}

impl Store {
    pub fn new(folder: &Path, key: u64) -> Self {
        Self { file: folder.join(format!("{key:016x}.{EXTENSION}")), key }
    }

    /// A file under another's name fails it too.
    fn checksum(&self, bytes: &[u8]) -> blake3::Hash {
        blake3::Hasher::new().update(&self.key.to_be_bytes()).update(bytes).finalize()
    }

    /// `None` if it is missing or damaged.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        let file = fs::read(&self.file).ok()?;
        let (checksum, bytes) = file.split_at_checked(blake3::OUT_LEN)?;
        let _ = File::options().write(true).open(&self.file).and_then(|file| file.set_modified(SystemTime::now()));
        postcard::from_bytes(bytes).ok().filter(|_| self.checksum(bytes).as_bytes() == checksum)
    }

    /// Gives `update` what the file holds by now, with other runs kept waiting.
    pub fn write<T: Serialize + DeserializeOwned>(&self, update: impl FnOnce(Option<T>) -> T) -> Result<()> {
        let folder = self.file.with_file_name("");
        fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        let bytes = postcard::to_vec(&update(self.read()))?;
        let unfinished = folder.join("unfinished");
        let mut file = File::create(&unfinished)?;
        file.write_all(self.checksum(&bytes).as_bytes())?;
        file.write_all(&bytes)?;
        fs::rename(unfinished, &self.file)?;
        evict(&folder, MAX_BYTES)
    }
}

/// Keeps the files that were used last.
fn evict(folder: &Path, limit: u64) -> Result<()> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == EXTENSION) {
            let file = path.metadata()?;
            files.push((file.modified()?, file.len() + BYTES_PER_FILE, path));
        }
    }
    files.sort_unstable();
    let mut total = 0;
    for (_, bytes, path) in files.into_iter().rev() {
        total += bytes;
        if total > limit {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_files_used_last_stay_and_others_files_are_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let stores = [1, 2, 3].map(|key| Store::new(folder.path(), key));
        fs::write(folder.path().join("notes.txt"), vec![0; 1 << 20]).unwrap();
        for store in &stores {
            store.write(|_| store.key).unwrap();
            File::options()
                .write(true)
                .open(&store.file)
                .unwrap()
                .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(store.key))
                .unwrap();
        }
        assert_eq!(stores[0].read(), Some(1_u64));
        evict(folder.path(), 2 * BYTES_PER_FILE + 100).unwrap();
        assert_eq!(stores.map(|store| store.read::<u64>()), [Some(1), None, Some(3)]);
        assert!(folder.path().join("notes.txt").exists());
    }

    #[test]
    fn any_damage_or_another_name_makes_a_file_unreadable() {
        let folder = tempfile::tempdir().unwrap();
        let (store, other) = (Store::new(folder.path(), 1), Store::new(folder.path(), 2));
        store.write(|_| vec![7_u64; 5]).unwrap();
        let whole = fs::read(&store.file).unwrap();
        fs::write(&other.file, &whole).unwrap();
        assert_eq!(other.read::<Vec<u64>>(), None);
        for place in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[place] ^= 1;
            for damaged in [&flipped[..], &whole[..place]] {
                fs::write(&store.file, damaged).unwrap();
                assert_eq!(store.read::<Vec<u64>>(), None);
            }
        }
    }
}
