//! Turns flags written for the `java` launcher into options that an embedded JVM accepts.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;

use crate::exit::bad_input;
use crate::project::{Project, expand_class_path, split_words};

/// Read here and kept from the JVM, so that their agents come after ours.
pub const OPTION_VARIABLES: [&str; 2] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"];

const TAKE_A_VALUE: [&str; 12] = [
    "--add-opens",
    "--add-exports",
    "--add-reads",
    "--add-modules",
    "--limit-modules",
    "--patch-module",
    "--module-path",
    "--upgrade-module-path",
    "--enable-native-access",
    "--class-path",
    "-cp",
    "-classpath",
];
const LAUNCHER_ONLY: [&str; 6] = ["-server", "-client", "-d64", "-showversion", "--show-version", "-Xdiag"];
const COVERAGE_AGENTS: [&str; 4] = ["jacoco", "intellij-coverage", "kover", "jcov"];

/// Woven methods have larger frames, and must be able to recurse as deeply as the originals.
const WOVEN_STACK_FACTOR: u64 = 4;
/// HotSpot's.
const DEFAULT_STACK: u64 = if cfg!(target_arch = "aarch64") { 2 << 20 } else { 1 << 20 };
const MAX_STACK: u64 = 1 << 30;

#[derive(Default)]
pub struct UserOptions {
    pub flags: Vec<String>,
    pub class_path: Vec<PathBuf>,
    pub module_path: Vec<PathBuf>,
    /// Coverage agents add members to classes, which a hot swap may not take away.
    pub dropped_agents: Vec<String>,
}

impl UserOptions {
    pub fn of(project: &Project, java_release: u32) -> Result<Self> {
        let variables = &OPTION_VARIABLES[..if java_release >= 9 { 2 } else { 1 }];
        let mut words: Vec<String> = variables
            .iter()
            .filter_map(|&name| project.environment.get(name).cloned().unwrap_or_else(|| env::var(name).ok()))
            .flat_map(|value| split_words(&value))
            .collect();
        for argument in &project.jvm_args {
            if let Some(file) = argument.strip_prefix('@') {
                let text = fs::read_to_string(project.working_dir.join(file)).map_err(|error| {
                    bad_input!(
                        "cannot read the JVM argument file {file}: {error}. Its path counts from the working directory."
                    )
                })?;
                words.extend(split_words(text.trim_start_matches('\u{FEFF}')));
            } else {
                words.push(argument.clone());
            }
        }
        let mut options = Self { class_path: project.class_path.clone(), ..Self::default() };
        let mut words = VecDeque::from(words);
        while let Some(word) = words.pop_front() {
            let (name, attached) = word
                .split_once(['=', ' '])
                .map_or((&*word, None), |(name, value)| (name, Some(value.trim().to_owned())));
            let name = if name == "-p" { "--module-path" } else { name };
            if TAKE_A_VALUE.contains(&name) {
                let value = attached
                    .or_else(|| words.pop_front())
                    .ok_or_else(|| bad_input!("the JVM flag {name} needs a value: write --jvm-arg={name}=VALUE."))?;
                options.add_with_value(name, &value, &project.working_dir)?;
            } else if word.strip_prefix("-javaagent:").is_some_and(is_coverage_agent) {
                options.dropped_agents.push(name.to_owned());
            } else if !LAUNCHER_ONLY.contains(&name) {
                options.flags.push(word);
            }
        }
        Ok(options)
    }

    fn add_with_value(&mut self, name: &str, value: &str, working_dir: &Path) -> Result<()> {
        let paths = || env::split_paths(value).map(|entry| working_dir.join(entry));
        match name {
            "--class-path" | "-cp" | "-classpath" => self.class_path.extend(expand_class_path(paths())?),
            _ => self.flags.push(format!("{name}={value}")),
        }
        if name == "--module-path" {
            self.module_path.extend(expand_class_path(
                paths()
                    .flat_map(|entry| [entry.join("*"), entry])
                    .filter(|entry| entry.parent().is_some_and(Path::is_dir)),
            )?);
        }
        Ok(())
    }

    pub fn has(&self, prefix: &str) -> bool {
        self.flags.iter().any(|flag| flag.starts_with(prefix))
    }

    /// The flag for the size of each thread's stack under woven code. It comes after the user's.
    pub fn woven_stack(&self) -> String {
        let bytes = |flag: &String| {
            let in_kilobytes = || Some((flag.strip_prefix("-XX:ThreadStackSize=")?, 10));
            let (size, shift) = flag.strip_prefix("-Xss").map(|size| (size, 0)).or_else(in_kilobytes)?;
            let unit = (1..).zip(["k", "m", "g"]).find(|(_, unit)| size.to_lowercase().ends_with(unit));
            let number: u64 = size.trim_end_matches(char::is_alphabetic).parse().ok()?;
            Some(number.saturating_mul(1 << (shift + unit.map_or(0, |(power, _)| 10 * power))))
        };
        let plain = self.flags.iter().rev().find_map(bytes).filter(|&bytes| bytes > 0).unwrap_or(DEFAULT_STACK);
        format!("-Xss{}", plain.saturating_mul(WOVEN_STACK_FACTOR).min(MAX_STACK))
    }

    /// Flags that suit many short runs, and make a warm JVM behave as a new one does. The user's
    /// own come after them, and win.
    pub fn defaults(&self, java_release: u32) -> Vec<&'static str> {
        let mut defaults = vec![
            "-ea",
            "-Djava.awt.headless=true",
            "-Dsun.java.command=mutabyte",
            "-Djdk.attach.allowAttachSelf=true",
            "-Dkotest.framework.parallelism=1",
            "-Dkotest.proptest.default.seed=42",
            "-Dkotest.proptest.default.shrinking.mode=off",
            "-Dkotest.proptest.seed.write-failed=false",
            "-XX:-UsePerfData",
            "-XX:-OmitStackTraceInFastThrow",
            // Switches can take a method past the size that the JIT would otherwise compile.
            "-XX:-DontCompileHugeMethods",
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=240m",
            // Spent class loaders are collected in bulk, not at each small step of growth.
            "-XX:MetaspaceSize=128m",
        ];
        if !self.flags.iter().any(|flag| flag.starts_with("-XX:+Use") && flag.ends_with("GC")) {
            defaults.push("-XX:+UseSerialGC");
        }
        if cfg!(target_os = "linux") {
            defaults.push("-XX:+UseTransparentHugePages");
        }
        if java_release >= 21 {
            defaults.push("-XX:+EnableDynamicAgentLoading");
        }
        defaults
    }
}

fn is_coverage_agent(agent: &str) -> bool {
    let jar = Path::new(agent.split('=').next().unwrap_or_default())
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    COVERAGE_AGENTS.iter().any(|name| jar.contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stack_for_woven_code_is_a_multiple_of_the_users() {
        let stack = |flags: &str| UserOptions { flags: split_words(flags), ..UserOptions::default() }.woven_stack();
        for flags in ["-Xss3m", "-Xss1g -Xss3072K", "-Xss3145728", "-XX:ThreadStackSize=3072", "-XX:ThreadStackSize=3k"]
        {
            assert_eq!(stack(flags), format!("-Xss{}", 12 << 20), "{flags}");
        }
        assert_eq!(stack("-Xss512m"), format!("-Xss{}", 1 << 30));
        assert_eq!(stack("-Xmx3m -XX:ThreadStackSize=0"), format!("-Xss{}", 4 * DEFAULT_STACK));
    }
}
