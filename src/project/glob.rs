//! Pitest's globs over dotted names.

use anyhow::Result;
use regex::RegexSet;

use crate::exit::bad_input;

/// Accepts the names that match an include (or any name, if there is none) and no exclude.
pub struct Selector {
    includes: RegexSet,
    excludes: RegexSet,
}

impl Selector {
    pub fn new(includes: &[String], excludes: &[String]) -> Result<Self> {
        Ok(Self { includes: compile(includes)?, excludes: compile(excludes)? })
    }

    pub fn accepts(&self, name: &str) -> bool {
        self.accepts_either(name, name)
    }

    /// For something with two names, such as a nested test class and its top-level class.
    pub fn accepts_either(&self, name: &str, alias: &str) -> bool {
        let matches = |set: &RegexSet| set.is_match(name) || set.is_match(alias);
        (self.includes.is_empty() || matches(&self.includes)) && !matches(&self.excludes)
    }
}

fn compile(globs: &[String]) -> Result<RegexSet> {
    let patterns = globs.iter().map(|glob| match glob.strip_prefix('~') {
        Some(regex) => format!("^(?:{regex})$"),
        None => format!(
            "^{}$",
            regex::escape(glob).replace(r"\*\*\.", r"(?:.*\.)?").replace(r"\*", ".*").replace(r"\?", ".")
        ),
    });
    RegexSet::new(patterns)
        .map_err(|error| bad_input!("a pattern that starts with ~ must be a regular expression: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_whole_dotted_names() {
        let cases = [
            ("a.Foo", "a.Foo", true),
            ("a.Foo", "a.Foo$1", false),
            ("a.Foo", "aXFoo", false),
            ("a.*", "a.b.Foo$1", true),
            ("a.Fo?", "a.Foo", true),
            ("a.**.Foo", "a.Foo", true),
            ("a.**.Foo", "a.b.c.Foo", true),
            ("a.**.Foo", "a.BigFoo", false),
            ("a.Foo$+", "a.Foo$+", true),
            ("~a\\.(Foo|Bar)", "a.Bar", true),
            ("~Foo|Bar", "Food", false),
        ];
        for (glob, name, expected) in cases {
            assert_eq!(Selector::new(&[glob.into()], &[]).unwrap().accepts(name), expected, "{glob} on {name}");
        }
    }
}
