//! The test JVM that an execution of Surefire starts.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use java_properties::PropertiesIter;
use regex::{Captures, Regex};

use super::description::{Library, Module, Surefire};
use super::java_home_of;
use super::java_modules::{Descriptor, module_path_flags};
use crate::exit::bad_input;
use crate::project::{Project, Selector, class_names, split_words};

/// Surefire sets properties once its JVM is running, which is too late for these. The last is ours.
const WITHOUT_EFFECT: [&str; 9] = [
    "java.library.path",
    "file.encoding",
    "line.separator",
    "user.language",
    "user.country",
    "user.region",
    "user.variant",
    "user.script",
    "maven.ext.class.path",
];

impl Surefire {
    /// `None` if it is skipped.
    pub fn project(&self, module: &Module, notes: &mut BTreeSet<String>) -> Result<Option<Project>> {
        let setting = |name: &str| self.settings.get(name);
        if ["skip", "skipTests", "skipExec"].iter().any(|name| setting(name).flag() == Some(true)) {
            return Ok(None);
        }
        if !setting("additionalClasspathDependencies").members().is_empty() {
            notes.insert("Left out Surefire's additionalClasspathDependencies: give their jars as --classpath.".into());
        }
        let path = |name: &str| setting(name).text().map(|path| module.directory.join(path));
        let tests = path("testClassesDirectory").unwrap_or_default();
        let main = path("classesDirectory").unwrap_or_default();
        let working_dir = path("workingDirectory")
            .map_or(module.directory.clone(), |path| without_fork_number(&path.to_string_lossy()).into());

        let fork_mode = setting("forkMode").text().unwrap_or("once");
        let forks = setting("forkCount").text() != Some("0") && !matches!(fork_mode, "never" | "none");
        let mut project = Project {
            test_classes: [vec![tests.clone()], self.scanned_jars()?].concat(),
            class_path: [vec![tests.clone(), main.clone()], self.libraries(module)?].concat(),
            test_filter: self.test_filter(&module.directory)?,
            java_home: java_home_of(setting("jvm").text().map_or(&*self.java, Path::new)),
            jvm_args: self.system_properties(module)?,
            working_dir,
            forks_per_class: forks
                && (setting("reuseForks").flag() == Some(false) || matches!(fork_mode, "always" | "pertest")),
            ..Project::default()
        };
        project.jvm_args.extend((setting("enableAssertions").flag() == Some(false)).then(|| "-da".into()));
        if forks {
            let line = setting("argLine").text().unwrap_or_default();
            project.jvm_args.splice(..0, split_arg_line(line, &self.late_properties, notes));
            project
                .environment
                .extend(setting("excludedEnvironmentVariables").list().into_iter().map(|name| (name, None)));
            project
                .environment
                .extend(setting("environmentVariables").entries().map(|(name, value)| (name, Some(value))));
            if self.is_at_least(2, 21) && setting("useModulePath").flag() != Some(false) {
                use_module_path(&mut project, &main, &tests)?;
            }
        }
        let mut known: HashSet<&str> = self.libraries.iter().map(|library| &*library.key).collect();
        let added = self.added.iter().filter(|library| known.insert(&library.key));
        project.class_path.extend(added.map(|library| library.file.clone()));
        Ok(Some(project))
    }

    fn libraries(&self, module: &Module) -> Result<Vec<PathBuf>> {
        let wanted = Selector::new(&[], &keys(self.settings.get("classpathDependencyExcludes").list()))?;
        let excluded_scopes: &[&str] = match self.settings.get("classpathDependencyScopeExclude").text() {
            Some("compile") => &["compile", "provided", "system"],
            Some("runtime") => &["compile", "runtime"],
            Some("compile+runtime") => &["compile", "provided", "system", "runtime"],
            Some("test") => &["compile", "provided", "system", "runtime", "test"],
            _ => &[],
        };
        let is_wanted = |library: &&Library| {
            wanted.accepts(&library.key) && !excluded_scopes.contains(&library.scope.as_deref().unwrap_or("compile"))
        };
        let additional = self.settings.get("additionalClasspathElements").list().join(",");
        let additional =
            additional.split(',').filter(|path| !path.is_empty()).map(|path| module.directory.join(path.trim()));
        Ok(self.libraries.iter().filter(is_wanted).map(|library| library.file.clone()).chain(additional).collect())
    }

    fn scanned_jars(&self) -> Result<Vec<PathBuf>> {
        let patterns = keys(self.settings.get("dependenciesToScan").list());
        let scanned = Selector::new(&patterns, &[])?;
        let libraries = self.libraries.iter().filter(|library| !patterns.is_empty() && scanned.accepts(&library.key));
        Ok(libraries.map(|library| library.file.clone()).collect())
    }

    /// Later ones win, in Surefire's order.
    fn system_properties(&self, module: &Module) -> Result<Vec<String>> {
        let setting = |name: &str| self.settings.get(name);
        let mut properties: BTreeMap<String, String> = setting("systemProperties").entries().collect();
        let file = setting("systemPropertiesFile").text().map(|file| module.directory.join(file));
        if let Some(bytes) = file.and_then(|file| fs::read(file).ok()) {
            properties.extend(parse_properties(&bytes, WINDOWS_1252)?);
        }
        properties.extend(setting("systemPropertyVariables").entries());
        if setting("promoteUserPropertiesToSystemProperties").flag() != Some(false) {
            properties.extend(self.user_properties.clone());
        }
        // JUnit looks for these among the system properties too.
        properties
            .extend(parse_properties(self.property("configurationParameters").unwrap_or_default().as_bytes(), UTF_8)?);
        properties.insert("basedir".into(), module.directory.display().to_string());
        properties.insert("localRepository".into(), self.local_repository.clone());
        properties.retain(|name, _| !WITHOUT_EFFECT.contains(&&**name));
        Ok(properties.iter().map(|(name, value)| format!("-D{name}={}", without_fork_number(value))).collect())
    }
}

/// Patterns for `group:artifact`, from those that may name less or more.
fn keys(patterns: Vec<String>) -> Vec<String> {
    let key = |pattern: String| pattern.split(':').chain(["*"]).take(2).collect::<Vec<_>>().join(":");
    patterns.into_iter().map(key).collect()
}

fn without_fork_number(text: &str) -> String {
    text.replace("${surefire.forkNumber}", "1").replace("${surefire.threadNumber}", "1")
}

/// Fills in `@{name}`, and drops the placeholders that nothing defines: a JVM would take them for files.
pub fn split_arg_line(line: &str, late: &BTreeMap<String, String>, notes: &mut BTreeSet<String>) -> Vec<String> {
    let placeholder = Regex::new(r"[@$]\{([^}]*)\}").expect("the pattern is well formed");
    let line = without_fork_number(line);
    let filled = placeholder
        .replace_all(&line, |found: &Captures| late.get(&found[1]).cloned().unwrap_or_else(|| found[0].to_owned()));
    let mut words = split_words(&filled.replace('\\', r"\\"));
    for word in &mut words {
        // Outside quotes, nothing has taken the doubling away again.
        *word = word.replace(r"\\", r"\");
        for found in placeholder.find_iter(word).filter(|found| found.start() == 0 || word.starts_with("-javaagent:")) {
            notes.insert(format!("Left {} out of argLine: nothing defines it.", found.as_str()));
        }
    }
    words.retain(|word| !word.starts_with("-javaagent:") || !placeholder.is_match(word));
    let leading = Regex::new(r"^([@$]\{[^}]*\})+").expect("the pattern is well formed");
    words.iter().map(|word| leading.replace(word, "").into_owned()).filter(|word| !word.is_empty()).collect()
}

fn use_module_path(project: &mut Project, main: &Path, tests: &Path) -> Result<()> {
    let flags = &mut project.jvm_args;
    if Descriptor::declared(tests).is_some() {
        let module_path: Vec<PathBuf> = project.class_path.drain(..).filter(|entry| entry.exists()).collect();
        flags.extend(module_path_flags(&module_path)?);
        if module_path.iter().any(|entry| entry.to_string_lossy().contains("junit-platform-commons")) {
            let commons = "org.junit.platform.commons";
            flags.extend(
                ["util", "logging"].map(|package| format!("--add-opens={commons}/{commons}.{package}=ALL-UNNAMED")),
            );
        }
    } else if let Some(module) = Descriptor::declared(main) {
        let module_path;
        (module_path, project.class_path) = module.split(std::mem::take(&mut project.class_path));
        flags.extend(module_path_flags(&module_path)?);
        let name = &module.name;
        flags.extend([format!("--patch-module={name}={}", tests.display()), format!("--add-reads={name}=ALL-UNNAMED")]);
        let is_run = project.test_filter.class_test()?;
        let classes = class_names(tests).filter(|class| is_run(class));
        let packages: BTreeSet<String> =
            classes.filter_map(|class| Some(class.rsplit_once('/')?.0.replace('/', "."))).collect();
        flags.extend(packages.iter().map(|package| format!("--add-opens={name}/{package}=ALL-UNNAMED")));
    }
    Ok(())
}

/// Those that are neither blank nor comments.
pub(super) fn read_lines(file: &Path) -> Result<Vec<String>> {
    let text = fs::read_to_string(file).map_err(|error| {
        bad_input!("cannot read {}, which Surefire is configured with: {error}. Restore it.", file.display())
    })?;
    Ok(text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(String::from)
        .collect())
}

fn parse_properties(bytes: &[u8], encoding: &'static Encoding) -> Result<Vec<(String, String)>> {
    let mut properties = Vec::new();
    PropertiesIter::new_with_encoding(bytes, encoding)
        .read_into(|name, value| properties.push((name, value)))
        .map_err(|error| {
            bad_input!("cannot read the properties that Surefire is configured with: {error}. Correct them.")
        })?;
    Ok(properties)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn late_placeholders_are_filled_or_dropped_by_name() {
        let (late, mut notes) = (BTreeMap::from([("agent".into(), r#""-Da=b c" -Dd=C:\e"#.into())]), BTreeSet::new());
        let line = "@{argLine} @{agent} ${more} -javaagent:${jar} -Df=${surefire.forkNumber} -Dg=${kept}";
        assert_eq!(split_arg_line(line, &late, &mut notes), ["-Da=b c", r"-Dd=C:\e", "-Df=1", "-Dg=${kept}"]);
        assert_eq!(
            notes.iter().map(|note| note.split(' ').nth(1).unwrap()).collect::<Vec<_>>(),
            ["${jar}", "${more}", "@{argLine}"]
        );
    }
}
