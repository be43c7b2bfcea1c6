//! `mutabyte pitest`: Pitest's command line, turned into that of `mutabyte run`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::Result;
use clap::Args;

use super::{Dialect, Options};
use crate::build_tool::Setting;
use crate::cli::invocation::Flag;
use crate::exit::bad_input;
use crate::project::{Selector, expand_class_path};

#[derive(Args)]
pub struct PitestArgs {
    /// As for Pitest's `MutationCoverageReport`. The class path that Pitest was started with goes in
    /// CLASSPATH, or after -cp
    #[arg(allow_hyphen_values = true, trailing_var_arg = true, required = true, value_name = "OPTIONS")]
    options: Vec<String>,
}

/// The options, and the flags that say where the project is.
pub fn translate(args: &PitestArgs) -> Result<(Options, Vec<Flag>)> {
    let mut launched_with = env::var_os("CLASSPATH").unwrap_or_default();
    let mut settings: Vec<(String, Setting)> = Vec::new();
    let mut words = args.options.iter().peekable();
    while let Some(word) = words.next() {
        let option = word.strip_prefix("--").or(word.strip_prefix('-'));
        let option = option.ok_or_else(|| {
            bad_input!("{word} is not an option of Pitest's. Write each as --name=value, with commas between values.")
        })?;
        let (name, value) = match option.split_once('=') {
            Some(both) => both,
            None => (
                option,
                words
                    .next_if(|next| !next.starts_with("--") && !matches!(next.as_str(), "-cp" | "-classpath"))
                    .map_or("true", String::as_str),
            ),
        };
        if matches!(name, "cp" | "classpath") {
            launched_with = value.into();
            continue;
        }
        let values = if name == "argLine" { vec![value.to_owned()] } else { split(value, name == "jvmArgs") };
        let earlier =
            settings.iter().position(|setting| setting.0 == name).map(|index| settings.remove(index).1.list());
        let setting = match &[earlier.unwrap_or_default(), values].concat()[..] {
            [one] if name != "jvmArgs" => Setting::Text(one.clone()),
            all => Setting::Members(all.iter().map(|value| (String::new(), Setting::Text(value.clone()))).collect()),
        };
        settings.push((name.to_owned(), setting));
    }
    let given = Setting::Members(settings.clone());
    if let Some(missing) =
        ["reportDir", "targetClasses", "sourceDirs"].iter().find(|name| given.get(name).list().is_empty())
    {
        return Err(bad_input!("Pitest's option --{missing} is missing. Add it, or use `mutabyte run`."));
    }
    if given.get("targetTests").list().is_empty() {
        settings.push(("targetTests".into(), given.get("targetClasses").clone()));
    }
    let mut flags = locate_classes(&given, &launched_with)?;
    flags.push(("report-dir".into(), vec![given.get("reportDir").list().join(",").into()]));
    Ok((Options::new(settings, &env::current_dir()?, Dialect::CommandLine), flags))
}

/// At commas. In JVM flags, braces shield them and are then dropped.
fn split(value: &str, has_braces: bool) -> Vec<String> {
    let (mut parts, mut is_shielded) = (vec![String::new()], false);
    for character in value.chars() {
        match character {
            '{' | '}' if has_braces => is_shielded = character == '{',
            ',' if !is_shielded => parts.push(String::new()),
            _ => parts.last_mut().into_iter().for_each(|part| part.push(character)),
        }
    }
    parts
}

fn locate_classes(given: &Setting, launched_with: &OsString) -> Result<Vec<Flag>> {
    let launched =
        env::split_paths(launched_with).filter(|_| given.get("includeLaunchClasspath").flag() != Some(false));
    let read = |file| {
        fs::read_to_string(file)
            .map_err(|error| bad_input!("cannot read {file} (from --classPathFile): {error}. Check the path."))
    };
    let listed = given.get("classPathFile").text().map(read).transpose()?.unwrap_or_default();
    let listed = listed.trim_start_matches('\u{FEFF}').lines().map(|line| PathBuf::from(line.trim()));
    let entries =
        expand_class_path(launched.chain(listed).chain(given.get("classPath").list().into_iter().map(PathBuf::from)))?;

    let globs = given.get("mutableCodePaths").list();
    let absolute: Vec<String> = globs
        .iter()
        .filter_map(|glob| Some(std::path::absolute(glob).ok()?.components().as_path().display().to_string()))
        .collect();
    let chosen = Selector::new(&[globs.clone(), absolute].concat(), &[])?;
    let is_mutable = |entry: &&PathBuf| {
        let holds_tests = entry.ends_with("test-classes") || entry.ends_with("bin-test");
        if globs.is_empty() {
            entry.is_dir() && !holds_tests
        } else {
            entry.exists() && chosen.accepts(&entry.components().as_path().to_string_lossy())
        }
    };
    let classes: Vec<&PathBuf> = entries.iter().filter(is_mutable).collect();
    if classes.is_empty() {
        return Err(bad_input!(
            "the class path has no classes to mutate. Give it as --classPath, --classPathFile or CLASSPATH, and check --mutableCodePaths."
        ));
    }
    // Pitest looks for tests in every folder. Those that it mutates rarely have any, if there are others.
    let folders = entries.iter().filter(|entry| entry.is_dir());
    let others: Vec<&PathBuf> = folders.clone().filter(|folder| !classes.contains(folder)).collect();
    let tests = if others.is_empty() { folders.collect() } else { others };
    let flag =
        |name: &str, paths: Vec<&PathBuf>| (name.to_owned(), paths.into_iter().map(OsString::from).collect::<Vec<_>>());
    let libraries = entries.iter().filter(|entry| !classes.contains(entry) && !tests.contains(entry)).collect();
    let flags = [flag("classpath", libraries), flag("classes", classes), flag("test-classes", tests)];
    Ok(flags.into_iter().filter(|flag| !flag.1.is_empty()).collect())
}
