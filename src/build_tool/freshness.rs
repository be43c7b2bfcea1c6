//! Tells whether the build tool would say and compile the same again, without starting it.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use super::description::{Module, Suite};
use super::{Request, Tool};
use crate::project::lasting_variables;

/// Outside the folders that the build names, such files are notes and logs.
const NOTES: [&str; 8] = ["md", "adoc", "txt", "log", "out", "err", "png", "html"];

pub struct Stamp {
    pub hash: String,
    /// The latest change to anything but what the build tool writes.
    pub last_edit: SystemTime,
}

/// A build may read any file near it, so all count but those known not to.
pub fn stamp(request: &Request, modules: &[Module]) -> Stamp {
    let mut hasher = blake3::Hasher::new();
    // A link such as /usr/bin/java may come to lead to another JDK.
    let tools = [
        std::env::var_os("JAVA_HOME").map(PathBuf::from),
        which::which("java").ok(),
        which::which(request.tool.executable()).ok(),
    ];
    let variables = (lasting_variables(), tools.map(|path| path?.canonicalize().ok()));
    let Request { tool, root, arguments, test_tasks, .. } = request;
    hasher
        .update(format!("{:?}", (env!("CARGO_PKG_VERSION"), tool, root, arguments, test_tasks, variables)).as_bytes());
    let mut add = |entry: &DirEntry| {
        let metadata = entry.metadata().ok().filter(|metadata| !metadata.is_dir())?;
        let modified = metadata.modified().ok()?;
        hasher.update(format!("{:?}", (entry.path(), metadata.len(), modified)).as_bytes());
        Some(modified)
    };

    let is_output = |path: &Path| {
        let is_conventional = matches!(path.file_name().and_then(OsStr::to_str), Some("target" | "build"))
            && path.parent().is_some_and(|parent| !Tool::all_in(parent).is_empty());
        is_conventional
            || request.own_folders.iter().any(|folder| folder == path)
            || modules.iter().any(|module| path.starts_with(&module.build_directory))
    };
    let named =
        modules.iter().flat_map(|module| module.sources.iter().chain(&module.inputs).chain([&module.directory]));
    let inputs: BTreeSet<&Path> = named.map(PathBuf::as_path).chain([*root]).collect();
    let mut last_edit = SystemTime::UNIX_EPOCH;
    for &input in &inputs {
        let holds_a_build = !Tool::all_in(input).is_empty() || modules.iter().any(|module| module.directory == input);
        let counts = |entry: &DirEntry| {
            let is_walked_apart = entry.depth() > 0 && inputs.contains(entry.path());
            !(is_walked_apart || is_output(entry.path()) || holds_a_build && entry.depth() > 0 && is_clutter(entry))
        };
        for entry in walk(input).filter_entry(counts).flatten() {
            last_edit = add(&entry).map_or(last_edit, |modified| modified.max(last_edit));
        }
    }
    let outputs: BTreeSet<PathBuf> = modules.iter().flat_map(products).collect();
    for entry in outputs.iter().flat_map(|output| walk(output).flatten()) {
        add(&entry);
    }
    Stamp { hash: hasher.finalize().to_string(), last_edit }
}

fn walk(root: &Path) -> walkdir::IntoIter {
    WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter()
}

fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_in_sources = entry.path().iter().rev().take(entry.depth()).any(|folder| folder == "src");
    let is_note =
        entry.path().extension().is_some_and(|extension| NOTES.iter().any(|note| extension.eq_ignore_ascii_case(note)));
    let is_tools_own =
        entry.file_type().is_dir() && (name.starts_with('.') && name != ".mvn" || name == "node_modules");
    !is_in_sources && (is_note || is_tools_own || name.starts_with("mutabyte") && entry.depth() == 1)
}

/// The classes, libraries and JDKs that the tests run with.
fn products(module: &Module) -> Vec<PathBuf> {
    let mut products = module.classes.clone();
    for suite in &module.suites {
        match suite {
            Suite::Gradle(task) => {
                products.extend(task.class_path.iter().chain(&task.added).chain([&task.java]).cloned());
            }
            Suite::Surefire(execution) => {
                products.extend(execution.libraries.iter().chain(&execution.added).map(|library| library.file.clone()));
                products.extend(
                    execution.settings.get("testClassesDirectory").text().map(|tests| module.directory.join(tests)),
                );
                products.push(execution.java.clone());
            }
        }
    }
    products
}
