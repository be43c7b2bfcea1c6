//! Which tests a build runs.

use anyhow::Result;
use fancy_regex::Regex;

use crate::exit::bad_input;

/// The JUnit Platform's names for the frameworks that have drivers of their own.
pub const JUNIT4_ENGINE: &str = "junit-vintage";
pub const TESTNG_ENGINE: &str = "testng";

/// An empty list of includes takes everything. Patterns are regular expressions that Java can read too,
/// over the whole of `package/Class.class#method`.
#[derive(Clone, Debug, Default)]
pub struct TestFilter {
    /// These are asked of a class, with an empty name for the method.
    pub include_classes: Vec<String>,
    pub exclude_classes: Vec<String>,
    pub include_methods: Vec<String>,
    pub exclude_methods: Vec<String>,
    pub include_tags: Vec<String>,
    pub exclude_tags: Vec<String>,
    pub include_engines: Vec<String>,
    pub exclude_engines: Vec<String>,
    /// For TestNG.
    pub suite_files: Vec<String>,
    pub listeners: Vec<String>,
    /// The classes that set up a whole suite, and so take part whichever class runs.
    pub set_up_classes: Vec<String>,
}

impl TestFilter {
    /// By the names that `Driver.Selection` knows.
    pub fn settings(&self) -> Vec<(&'static str, &[String])> {
        vec![
            ("includeMethods", &self.include_methods),
            ("excludeMethods", &self.exclude_methods),
            ("includeTags", &self.include_tags),
            ("excludeTags", &self.exclude_tags),
            ("includeEngines", &self.include_engines),
            ("excludeEngines", &self.exclude_engines),
            ("suiteFiles", &self.suite_files),
            ("listeners", &self.listeners),
            ("setUpClasses", &self.set_up_classes),
        ]
    }

    pub fn runs_engine(&self, engine: &str) -> bool {
        let names = |engines: &[String]| engines.iter().any(|named| named == engine);
        (self.include_engines.is_empty() || names(&self.include_engines)) && !names(&self.exclude_engines)
    }

    pub fn runs_other_engines(&self) -> bool {
        let is_other = |engine: &String| engine != JUNIT4_ENGINE && engine != TESTNG_ENGINE;
        self.include_engines.is_empty() || self.include_engines.iter().any(is_other)
    }

    /// Tells of an internal name whether its class may run.
    pub fn class_test(&self) -> Result<impl Fn(&str) -> bool> {
        let compile = |patterns: &[String]| -> Result<Vec<Regex>> {
            let whole = patterns.iter().map(|pattern| {
                Regex::new(&format!("^(?:{pattern})$")).map_err(|error| {
                    bad_input!("cannot use the build's test pattern {pattern}: {error}. Simplify it in the build.")
                })
            });
            whole.collect()
        };
        let (includes, excludes) = (compile(&self.include_classes)?, compile(&self.exclude_classes)?);
        Ok(move |class: &str| {
            let name = format!("{class}.class#");
            let matches = |patterns: &[Regex]| patterns.iter().any(|pattern| pattern.is_match(&name).unwrap_or(false));
            (includes.is_empty() || matches(&includes)) && !matches(&excludes)
        })
    }
}
