//! Which tests an execution of Surefire runs.

use std::path::Path;

use anyhow::Result;

use super::description::Surefire;
use super::patterns;
use super::surefire::read_lines;
use crate::project::{JUNIT4_ENGINE, TESTNG_ENGINE, TestFilter};

const DEFAULT_INCLUDES: &str = "**/Test*.java, **/*Test.java, **/*TestCase.java";
const NESTED_CLASSES: &str = "**/*$*";

impl Surefire {
    pub(super) fn is_at_least(&self, major: u32, minor: u32) -> bool {
        let mut numbers = self.version.split(['.', '-']).map(|number| number.parse().unwrap_or(0));
        (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) >= (major, minor)
    }

    /// The framework's settings, which are a map.
    pub(super) fn property(&self, name: &str) -> Option<String> {
        self.settings.get("properties").entries().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    pub(super) fn test_filter(&self, directory: &Path) -> Result<TestFilter> {
        let list = |name: &str| self.settings.get(name).list();
        let listeners = self.property("listener").unwrap_or_default();
        let mut filter = TestFilter {
            include_tags: list("groups"),
            exclude_tags: list("excludedGroups"),
            include_engines: list("includeJUnit5Engines"),
            exclude_engines: list("excludeJUnit5Engines"),
            listeners: listeners.split([',', ' ', '\n']).filter(|name| !name.is_empty()).map(String::from).collect(),
            ..TestFilter::default()
        };
        self.choose_engines(&mut filter);

        let with_file = |name: &str, default: String| -> Result<Vec<String>> {
            let file = self.settings.get(&format!("{name}File")).text();
            let listed = [list(name), file.map_or(Ok(vec![]), |file| read_lines(&directory.join(file)))?].concat();
            // An empty element is the usual way to turn the default off.
            Ok(if listed.is_empty() && self.settings.get(name).members().is_empty() { vec![default] } else { listed })
        };
        if !list("test").is_empty() {
            patterns::add_surefire(&mut filter, &list("test"), &[]);
        } else if filter.include_engines == [TESTNG_ENGINE] && !list("suiteXmlFiles").is_empty() {
            filter.suite_files =
                list("suiteXmlFiles").iter().map(|file| directory.join(file).display().to_string()).collect();
        } else {
            let plural = if self.is_at_least(2, 20) { ", **/*Tests.java" } else { "" };
            let includes = with_file("includes", format!("{DEFAULT_INCLUDES}{plural}"))?;
            patterns::add_surefire(&mut filter, &includes, &with_file("excludes", NESTED_CLASSES.into())?);
        }
        Ok(filter)
    }

    /// Before 3.6, Surefire takes the providers that its dependencies name, or else the first that fits.
    fn choose_engines(&self, filter: &mut TestFilter) {
        let in_project = |name: &str| self.libraries.iter().any(|library| library.key.ends_with(name));
        let in_plugin = |name: &str| self.providers.iter().any(|key| key.contains(name));
        let has = |name: &str| in_project(name) || in_plugin(name);
        let is_named = in_plugin(":surefire-junit") || in_plugin(":surefire-testng");
        let uses_platform = if is_named {
            in_plugin(":surefire-junit-platform")
        } else {
            self.is_at_least(2, 22)
                && (in_project(":junit-platform-commons") || in_plugin("-engine"))
                && !in_project(":junit-platform-runner")
                || in_plugin(":junit-platform-surefire-provider")
        };
        let wants_junit = self.property("junit").map(|value| value.eq_ignore_ascii_case("true"));
        let (junit4, testng) = if self.is_at_least(3, 6) {
            (wants_junit != Some(false), true)
        } else if uses_platform {
            // It adds the vintage engine only along with Jupiter's.
            let adds_vintage =
                self.is_at_least(3, 0) && in_project(":junit-jupiter-api") && !has(":junit-jupiter-engine");
            (
                has(":junit-vintage-engine") || adds_vintage || in_plugin(":surefire-junit4"),
                has(":testng-engine") || in_plugin(":surefire-testng"),
            )
        } else if is_named {
            (in_plugin(":surefire-junit"), in_plugin(":surefire-testng"))
        } else if in_project("org.testng:testng") {
            (wants_junit == Some(true), true)
        } else if in_project("junit:junit") {
            (true, false)
        } else {
            // This Surefire is too old for the project's tests, and would run none.
            return;
        };
        let engines = [(JUNIT4_ENGINE, junit4), (TESTNG_ENGINE, testng)];
        let named =
            |runs: bool| engines.iter().filter(move |engine| engine.1 == runs).map(|engine| engine.0.to_owned());
        if uses_platform || self.is_at_least(3, 6) {
            filter.exclude_engines.extend(named(false));
        } else {
            filter.include_engines = named(true).collect();
        }
    }
}
