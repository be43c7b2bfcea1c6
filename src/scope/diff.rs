//! Reads a unified diff, and finds its files in the checkout.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use diffy::Line;
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet, PatchSetParseError};
use regex::bytes::Regex;

use super::changes::{ChangedFile, Lines, is_source};
use crate::exit::bad_input;
use crate::project::repository_of;

const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// What a diff says of one source file, as it is afterwards.
pub struct FileDiff {
    /// As the diff writes it, with any prefix.
    pub path: PathBuf,
    pub is_renamed: bool,
    pub added: BTreeSet<usize>,
    /// The added lines and their context, with their numbers.
    shown: Vec<(usize, Vec<u8>)>,
    hides_lines: bool,
}

/// Leaves out the files that are gone, that only moved, or that are no source.
pub fn parse(text: &[u8]) -> Result<Vec<FileDiff>, PatchSetParseError> {
    if text.trim_ascii().is_empty() {
        return Ok(Vec::new());
    }
    let is_from_git = text.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"diff --git "));
    let options = if is_from_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
    let mut files = Vec::new();
    for patch in PatchSet::parse_bytes(text, options) {
        let patch = patch?;
        let path = match patch.operation() {
            FileOperation::Delete(_) => continue,
            FileOperation::Create(path)
            | FileOperation::Modify { modified: path, .. }
            | FileOperation::Rename { to: path, .. }
            | FileOperation::Copy { to: path, .. } => PathBuf::from(&*String::from_utf8_lossy(path)),
        };
        let hunks = patch.patch().as_text().map_or(&[][..], diffy::Patch::hunks);
        // Only Git names a file in which nothing changed. Elsewhere, hunks were not understood.
        let hides_lines = patch.patch().is_binary() || hunks.is_empty() && !is_from_git;
        let is_renamed = matches!(patch.operation(), FileOperation::Rename { .. } | FileOperation::Copy { .. });
        let mut file = FileDiff { path, is_renamed, added: BTreeSet::new(), shown: Vec::new(), hides_lines };
        for hunk in hunks {
            let kept = hunk.lines().iter().filter(|line| !matches!(line, Line::Delete(_)));
            for (offset, line) in kept.enumerate() {
                let (Line::Insert(text) | Line::Context(text) | Line::Delete(text)) = line;
                let number = hunk.new_range().start().saturating_add(offset);
                file.added.extend(matches!(line, Line::Insert(_)).then_some(number));
                file.shown.push((number, text.to_vec()));
            }
        }
        files.extend((is_source(&file.path) && (hides_lines || !hunks.is_empty())).then_some(file));
    }
    Ok(files)
}

/// Refuses a diff that does not lead to the files as they are, since its line numbers would be of other code.
pub fn changes_in(diff: &Path, root: &Path) -> Result<Vec<ChangedFile>> {
    let refuse = |fault: String| {
        bad_input!(
            "cannot use the diff {}: {fault}. Give a unified diff that ends at the files as they are here, as \
             `git diff --output=FILE BASE` writes it, or use --since.",
            diff.display()
        )
    };
    let text = fs::read(diff).map_err(|error| refuse(error.to_string()))?;
    let text = Regex::new("\r+\n")?.replace_all(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text), b"\n");
    let here = std::env::current_dir()?;
    let repository = repository_of(root);
    let bases: Vec<&Path> = repository.into_iter().chain([root, &here]).chain(root.ancestors().skip(1)).collect();
    let files = parse(&text).map_err(|error| refuse(error.to_string()))?;
    files.into_iter().map(|file| file.locate(&bases).map_err(refuse)).collect()
}

impl FileDiff {
    pub fn without_prefix(&self) -> PathBuf {
        self.path.components().skip(1).collect()
    }

    fn locate(self, bases: &[&Path]) -> Result<ChangedFile, String> {
        if self.hides_lines {
            return Err(format!("it does not show which lines of {} changed", self.path.display()));
        }
        let mut spellings = [self.path.clone(), self.without_prefix()];
        if self.path.starts_with("b") && !self.is_renamed {
            spellings.reverse();
        }
        let mut fault = None;
        for path in bases.iter().flat_map(|base| spellings.iter().map(|spelling| base.join(spelling))) {
            let Ok(content) = fs::read(&path) else { continue };
            let Some(line) = self.first_difference(&content) else {
                return Ok(ChangedFile { path, lines: Lines::These(self.added) });
            };
            fault.get_or_insert(format!(
                "line {line} of {} is not what it shows. CI often checks out a merge, and not the branch",
                path.display()
            ));
        }
        Err(fault.unwrap_or_else(|| format!("it changes {}, which is not in this checkout", self.path.display())))
    }

    /// White space aside, since a diff may be made to ignore it.
    fn first_difference(&self, content: &[u8]) -> Option<usize> {
        fn ink(line: &[u8]) -> impl Iterator<Item = &u8> {
            line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).iter().filter(|byte| !byte.is_ascii_whitespace())
        }
        let lines: Vec<&[u8]> = content.split(|&byte| byte == b'\n').collect();
        let differs = |(number, shown): &&(usize, Vec<u8>)| {
            lines.get(number.wrapping_sub(1)).is_none_or(|actual| ink(actual).ne(ink(shown)))
        };
        self.shown.iter().find(differs).map(|(number, _)| *number)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const LINES: [&str; 7] =
        ["a\n", "b\n", "\n", "++ b/B.java\n", "-- a/B.java\n", "@@ -1 +1 @@\n", "diff --git a b\n"];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), ..ProptestConfig::default() })]

        #[test]
        fn the_added_lines_are_found_whatever_the_file_holds_and_however_much_context_is_shown(
            lines in prop::collection::vec((prop::sample::select(&LINES[..]), 0..4), 1..30),
            context in 0..4_usize,
        ) {
            // A line is kept, dropped, or followed by one that is new and unlike any other.
            let old: String = lines.iter().map(|(line, _)| *line).collect();
            let (mut new, mut added) = (Vec::new(), BTreeSet::new());
            for (line, fate) in lines.into_iter().filter(|(_, fate)| *fate != 0) {
                new.push(line.to_owned());
                if fate == 1 {
                    new.push(format!("++ new {}\n", new.len()));
                    added.insert(new.len());
                }
            }
            let new = new.concat();
            prop_assume!(old != new);
            let mut options = diffy::DiffOptions::new();
            options.set_context_len(context).set_original_filename("a/A.java").set_modified_filename("b/A.java");
            let text = format!("diff --git a/A.java b/A.java\n{}", options.create_patch(&old, &new)).repeat(2);

            let files = parse(text.as_bytes()).unwrap();
            prop_assert_eq!(files.len(), 2);
            prop_assert_eq!(&files[1].added, &added);
            prop_assert_eq!(files[1].first_difference(new.as_bytes()), None);
        }
    }
}
