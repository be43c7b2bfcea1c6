//! Finds and reads the source of a class, and the place of a mutant in it.

mod bodies;
mod candidates;
mod lexer;
mod marks;
mod syntax;
mod text;

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::outcome::{Change, Module};
use crate::project::{encoding_named, top_level_name};
pub use bodies::lines_in_methods;
pub use lexer::{Kind, Language};
pub use marks::{Mark, mark_all};
pub use text::{Source, utf16_columns};

/// The source files of a build. A module's folders are listed once, when it is first asked about.
pub struct Sources {
    root: PathBuf,
    modules: HashMap<String, ModuleSources>,
}

struct ModuleSources {
    roots: Vec<PathBuf>,
    encoding: &'static Encoding,
    by_name: OnceLock<HashMap<OsString, Vec<PathBuf>>>,
}

/// All that a class file says about its source. Nested classes have that of their top-level class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin<'a> {
    pub module: &'a str,
    /// The package's folders and the file's name.
    pub file: Option<&'a str>,
    pub top_level_class: &'a str,
}

/// A source file, found or not, with whatever belongs to its classes.
pub struct File<'a, T> {
    pub module: &'a str,
    /// With dots.
    pub package: &'a str,
    /// From the build's root. For a file that was not found, the name that its classes give, or else their own.
    pub path: String,
    pub source: Option<Source>,
    pub items: Vec<T>,
}

impl<'a> Origin<'a> {
    pub fn new(module: &'a str, file: Option<&'a str>, class: &'a str) -> Self {
        Self { module, file, top_level_class: top_level_name(class) }
    }

    pub fn of(change: &'a Change) -> Self {
        Self::new(&change.module, change.file.as_deref(), &change.class)
    }
}

impl Sources {
    pub fn new(root: &Path, modules: &[Module]) -> Self {
        let module = |module: &Module| {
            let encoding = module.encoding.as_deref().map_or(UTF_8, |label| {
                encoding_named(label).unwrap_or_else(|| {
                    eprintln!("Sources are shown as UTF-8: Mutabyte does not know the encoding {label:?}.");
                    UTF_8
                })
            });
            let roots = module.sources.iter().map(|sources| root.join(sources)).collect();
            (module.name.clone(), ModuleSources { roots, encoding, by_name: OnceLock::new() })
        };
        Self { root: root.to_owned(), modules: modules.iter().map(module).collect() }
    }

    /// The file of that name that declares the class's package. `None` if there is none, or no telling which.
    pub fn find(&self, origin: Origin) -> Option<(&Path, Source)> {
        let (module, file) = (self.modules.get(origin.module)?, origin.file?);
        let (package, name) = file.rsplit_once('/').unwrap_or(("", file));
        let mut found: Vec<(&Path, Source)> = (module.named(name).iter())
            .filter_map(|path| {
                let source = Source::decode(&std::fs::read(path).ok()?, module.encoding, Language::of(path));
                let fits = match source.language {
                    Language::Other => path.ends_with(file),
                    _ => source.declared_package() == package,
                };
                fits.then_some((path.as_path(), source))
            })
            .collect();
        let class = origin.top_level_class.rsplit('.').next()?;
        if found.len() > 1 && found.iter().any(|(_, source)| source.declares(class)) {
            found.retain(|(_, source)| source.declares(class));
        }
        // Of several copies, a compiler takes the first that lies where its package says.
        let in_place = |(path, _): &(&Path, Source)| module.roots.iter().any(|root| root.join(file) == *path);
        let chosen = found.iter().position(in_place).or((found.len() == 1).then_some(0))?;
        Some(found.swap_remove(chosen))
    }

    /// Sorts items into files, in the order of modules and paths.
    pub fn gather<'a, T: Send>(&self, items: impl IntoIterator<Item = (Origin<'a>, T)>) -> Vec<File<'a, T>> {
        let mut by_origin: BTreeMap<Origin, Vec<T>> = BTreeMap::new();
        for (origin, item) in items {
            by_origin.entry(origin).or_default().push(item);
        }
        let file = |(origin, items): (Origin<'a>, Vec<T>)| {
            let (path, source) = self.find(origin).map(|(path, source)| (self.relative(path), source)).unzip();
            File {
                module: origin.module,
                package: package_of(origin.top_level_class),
                path: path.unwrap_or_else(|| origin.file.unwrap_or(origin.top_level_class).to_owned()),
                source,
                items,
            }
        };
        let mut files: Vec<File<T>> = by_origin.into_par_iter().map(file).collect();
        files.sort_by(|a, b| (a.module, &a.path).cmp(&(b.module, &b.path)));
        files.dedup_by(|later, kept| {
            let is_same = (later.module, &later.path) == (kept.module, &kept.path);
            if is_same {
                kept.items.append(&mut later.items);
            }
            is_same
        });
        files
    }

    pub fn project_name(&self) -> Option<String> {
        self.root.file_name().map(|name| name.to_string_lossy().into_owned())
    }

    /// From the build's root where it lies below it, and with forward slashes.
    pub fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

/// The first and last line of each statement. A compiler may give an instruction any of its lines.
pub fn statements(source: &Source) -> Vec<RangeInclusive<usize>> {
    let syntax = syntax::Syntax::of(source);
    syntax
        .passages()
        .into_iter()
        .map(|words| syntax.words[words.start].line..=syntax.words[words.end - 1].line)
        .collect()
}

pub fn package_of(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}

impl ModuleSources {
    fn named(&self, name: &str) -> &[PathBuf] {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name: HashMap<OsString, Vec<PathBuf>> = HashMap::new();
            let entries = self.roots.iter().flat_map(|root| WalkDir::new(root).follow_links(true).sort_by_file_name());
            for entry in entries.flatten().filter(|entry| entry.file_type().is_file()) {
                let paths = by_name.entry(entry.file_name().to_owned()).or_default();
                // One root may lie inside another.
                if self.roots.len() == 1 || !paths.iter().any(|path| path == entry.path()) {
                    paths.push(entry.into_path());
                }
            }
            by_name
        });
        by_name.get(std::ffi::OsStr::new(name)).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_found_by_what_it_declares() {
        let root = tempfile::tempdir().unwrap();
        let files = [
            ("one/a/Util.kt", "@file:JvmName(\"Tools\")\n// package a\npackage `in`.b\nfun f() {}"),
            ("one/b/Util.kt", "package a\nclass First {}"),
            ("one/c/Util.kt", "package a\nobject Second {}"),
            ("one/Main.java", "import a.First; class Main {}"),
            ("two/Main.java", "class Main {}"),
        ];
        for (path, text) in files {
            std::fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(path), text).unwrap();
        }
        let modules =
            ["one", "two"].map(|name| Module { name: name.into(), sources: vec![name.into()], encoding: None });
        let sources = Sources::new(root.path(), &modules);
        for (module, file, class, expected) in [
            ("one", "in/b/Util.kt", "in.b.Tools", Some("one/a/Util.kt")),
            ("one", "a/Util.kt", "a.First$1", Some("one/b/Util.kt")),
            ("one", "a/Util.kt", "a.Second", Some("one/c/Util.kt")),
            ("one", "b/Util.kt", "b.UtilKt", None),
            ("one", "Main.java", "Main", Some("one/Main.java")),
            ("two", "Main.java", "Main", Some("two/Main.java")),
            ("two", "../one/Main.java", "Main", None),
        ] {
            let found = sources.find(Origin::new(module, Some(file), class)).map(|(path, _)| sources.relative(path));
            assert_eq!(found.as_deref(), expected, "{class}");
        }
    }
}
