//! Asks Git what has changed. It uses plumbing commands, and spells out each option that a setting could alter.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result};

use super::changes::{ChangedFile, Lines, SOURCE_EXTENSIONS};
use super::diff;
use crate::exit::bad_input;

/// Hooks get the first three, which only hold where the hook was started.
const VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_DIFF_OPTS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
];

const DIFF: [&str; 17] = [
    "-c",
    "core.quotePath=true",
    "-c",
    "diff.suppressBlankEmpty=false",
    "diff-index",
    "--patch",
    "--text",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--find-renames",
    "-l0",
    "--diff-algorithm=myers",
    "--indent-heuristic",
    "--ignore-cr-at-eol",
];

struct Git {
    directory: PathBuf,
}

/// The merge base, and what differs between it and the files as they are.
pub fn changes_since(reference: &str, root: &Path) -> Result<(String, Vec<ChangedFile>)> {
    let up = Git { directory: root.to_owned() }.ask(&["rev-parse", "--show-cdup"])?;
    let git = Git { directory: root.join(text(&up)) };
    let base = git.merge_base(reference)?;
    let patterns = SOURCE_EXTENSIONS.map(|extension| format!("*.{extension}"));
    let of_sources = |words: &[&str]| git.ask(&[words, &["--"], &patterns.each_ref().map(String::as_str)].concat());

    let edited = diff::parse(&of_sources(&[&DIFF[..], &[&base]].concat())?).context("reading the diff from Git")?;
    let edited = edited.into_iter().map(|file| {
        // Git gives a renamed file no prefix.
        let path = if file.is_renamed { file.path.clone() } else { file.without_prefix() };
        ChangedFile { path: git.directory.join(path), lines: Lines::These(file.added) }
    });
    let untracked = of_sources(&["ls-files", "-z", "--others", "--exclude-per-directory=.gitignore"])?;
    let untracked = String::from_utf8_lossy(&untracked);
    let untracked =
        untracked.split_terminator('\0').map(|path| ChangedFile { path: git.directory.join(path), lines: Lines::All });
    let files = edited.chain(untracked).collect();
    Ok((base, files))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim().to_owned()
}

impl Git {
    fn run(&self, arguments: &[&str]) -> Result<Output> {
        let mut command = Command::new("git");
        for variable in VARIABLES {
            command.env_remove(variable);
        }
        (command.current_dir(&self.directory).args(arguments).stdin(Stdio::null()).output())
            .map_err(|error| bad_input!("--since cannot run git: {error}. Put it on PATH, or use --diff."))
    }

    fn ask(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.run(arguments)?;
        if !output.status.success() {
            return Err(bad_input!(
                "--since needs a Git checkout that it can read at {}; without one, use --diff. Git says:\n{}",
                self.directory.display(),
                text(&output.stderr)
            ));
        }
        Ok(output.stdout)
    }

    fn commit(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.run(arguments)?;
        Ok(output.status.success().then(|| text(&output.stdout)))
    }

    fn merge_base(&self, reference: &str) -> Result<String> {
        let resolve = |name: &str| {
            self.commit(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
        };
        let commit = resolve(reference)?;
        let base = commit.as_ref().map(|commit| self.commit(&["merge-base", commit, "HEAD"])).transpose()?;
        if let Some(base) = base.flatten() {
            return Ok(base);
        }
        let remote = format!("origin/{reference}");
        Err(if commit.is_none() && resolve(&remote)?.is_some() {
            bad_input!("Git knows no {reference}, but it knows {remote}. Use --since {remote}.")
        } else if text(&self.ask(&["rev-parse", "--is-shallow-repository"])?) == "true" {
            bad_input!(
                "this is a shallow clone, whose history does not reach the merge base with {reference}. Fetch all of it: \
                 `git fetch --unshallow`, `fetch-depth: 0` on GitHub, or `GIT_DEPTH: 0` on GitLab."
            )
        } else if commit.is_none() {
            bad_input!("Git knows no commit {reference}. Check the name, and fetch it if it is a remote branch.")
        } else {
            bad_input!(
                "{reference} and HEAD have no commit in common. Give --since the branch that this one is to join."
            )
        })
    }
}
