//! Finds `// mutabyte-ignore OPERATORS: reason` in Java and Kotlin sources.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use encoding_rs::UTF_8;
use rayon::prelude::*;
use regex::Regex;
use walkdir::WalkDir;

use crate::exit::bad_input;
use crate::mutate::operators::require_known;
use crate::project::{Project, encoding_named};

static MARKER: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?i-u)mutabyte-ignore").unwrap());
/// Literals are matched too, so that nothing in one is taken for a comment.
static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
    let literals = r#""""(?s:.)*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.[0-9a-fA-F]*|[^'\\\n])'|`[^`\n]*`"#;
    let package = r"\bpackage\s+(?<package>[\w.$`]+)";
    Regex::new(&format!(r"//(?<line>.*)|/\*(?<block>(?s:.)*?)\*/|{literals}|{package}|\w+|\S")).unwrap()
});

pub(super) struct Comment {
    /// The declared package's folders, and the file's name.
    pub file: String,
    /// That of the code that it is about.
    pub line: u16,
    /// Names of operators and groups. None means all.
    pub operators: Vec<String>,
    pub reason: String,
    /// `path:line` of the comment itself.
    pub place: String,
}

pub(super) fn read(project: &Project) -> Result<Vec<Comment>> {
    let encoding = project.source_encoding.as_deref().and_then(encoding_named).unwrap_or(UTF_8);
    let is_source = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "java" || extension == "kt");
    let entries = project.sources.iter().flat_map(|root| WalkDir::new(root).follow_links(true).sort_by_file_name());
    let paths: Vec<PathBuf> = entries.flatten().map(walkdir::DirEntry::into_path).filter(is_source).collect();
    let in_file = |path: &PathBuf| {
        let bytes =
            fs::read(path).map_err(|error| bad_input!("cannot read {}: {error}. Check --sources.", path.display()))?;
        parse(&encoding.decode(&bytes).0, path.strip_prefix(&project.root).unwrap_or(path))
    };
    let by_file: Vec<_> = paths.par_iter().filter(|path| path.is_file()).map(in_file).collect::<Result<_>>()?;
    Ok(by_file.into_iter().flatten().collect())
}

fn parse(source: &str, path: &Path) -> Result<Vec<Comment>> {
    if !MARKER.is_match(source) {
        return Ok(Vec::new());
    }
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let (mut comments, mut package) = (Vec::<Comment>::new(), None);
    // The comments from `waiting` on stand alone on their lines, and belong to the next code.
    let (mut line, mut counted, mut last_code_line, mut waiting) = (1_usize, 0, 0, 0);
    for token in TOKENS.captures_iter(&source) {
        let start = token.get_match().start();
        line += source[counted..start].matches('\n').count();
        counted = start;
        let Some(comment) = token.name("line").or(token.name("block")).map(|text| text.as_str().trim()) else {
            package = package.or(token.name("package"));
            comments[waiting..].iter_mut().for_each(|comment| comment.line = line as u16);
            (last_code_line, waiting) = (line + token[0].matches('\n').count(), comments.len());
            continue;
        };
        if let Some(marker) = MARKER.find(comment).filter(|marker| marker.start() == 0)
            && !comment[marker.end()..].starts_with('.')
        {
            comments.push(declaration(&comment[marker.end()..], line as u16, format!("{}:{line}", path.display()))?);
            waiting = if last_code_line == line { comments.len() } else { waiting };
        }
    }
    let folders = package.map_or_default(|package| package.as_str().replace('.', "/").replace('`', "") + "/");
    let file = folders + &path.file_name().unwrap_or_default().to_string_lossy();
    comments.iter_mut().for_each(|comment| comment.file.clone_from(&file));
    Ok(comments)
}

fn declaration(text: &str, line: u16, place: String) -> Result<Comment> {
    let Some((names, reason)) = text.split_once(':').filter(|(_, reason)| !reason.trim().is_empty()) else {
        return Err(bad_input!(
            "{place}: the comment gives no reason. Write it as `// mutabyte-ignore: reason` or `// mutabyte-ignore OPERATOR: reason`."
        ));
    };
    let operators: Vec<String> = names.replace(',', " ").split_whitespace().map(String::from).collect();
    operators.iter().try_for_each(|name| require_known(name)).map_err(|error| bad_input!("{place}: {error}"))?;
    let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
    Ok(Comment { file: String::new(), line, operators, reason, place })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(source: &str) -> Vec<String> {
        let comments = parse(source, Path::new("src/A.kt")).unwrap();
        comments.iter().map(|it| format!("{}:{} {} {}", it.file, it.line, it.operators.join("+"), it.reason)).collect()
    }

    #[test]
    fn a_comment_belongs_to_its_line_or_else_to_the_next_code() {
        let source = "// package x\npackage a.`in`\nf() // mutabyte-ignore: one: 1\n\n/* Mutabyte-Ignore math, RETURNS: two */\n// more\ng()\n";
        for newline in ["\n", "\r\n", "\r"] {
            assert_eq!(found(&source.replace('\n', newline)), ["a/in/A.kt:3  one: 1", "a/in/A.kt:7 math+RETURNS two"]);
        }
    }

    #[test]
    fn only_a_comment_that_starts_with_the_marker_counts() {
        let source = "f('\"', \"\\\"// mutabyte-ignore: a\")\n\"\"\"\n// mutabyte-ignore: b\n\"\"\" // see mutabyte-ignore\n// mutabyte-ignore.txt has more";
        assert_eq!(found(source), [""; 0]);
    }
}
