//! Which class path entries are Java modules, and which of them a module needs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use regex::Regex;

use crate::bytes::Reader;
use crate::classfile::{ClassFile, Constant, text};
use crate::exit::bad_input;
use crate::project::{holds_file, manifest_attribute, read_file};

#[derive(Default)]
pub struct Descriptor {
    pub name: String,
    /// Each with whether it is needed only to compile, and not passed on.
    requires: Vec<(String, bool)>,
    uses: Vec<String>,
    provides: Vec<String>,
}

impl Descriptor {
    /// From its `module-info.class`.
    pub fn declared(root: &Path) -> Option<Self> {
        Self::parse(&read_file(root, "module-info.class")?).ok()
    }

    /// From that, or from a jar's manifest.
    pub fn named(root: &Path) -> Option<Self> {
        let automatic = || manifest_attribute(&read_file(root, "META-INF/MANIFEST.MF")?, "Automatic-Module-Name");
        Self::declared(root).or_else(|| Some(Self { name: automatic().filter(|_| root.is_file())?, ..Self::default() }))
    }

    /// JVMS 4.7.25.
    fn parse(bytes: &[u8]) -> Result<Self> {
        const TRANSITIVE_OR_STATIC: u16 = 0x60;
        const STATIC: u16 = 0x40;
        let file = ClassFile::parse(bytes)?;
        let reader = &mut Reader::new(file.attribute(&file.attributes, b"Module").context("no module")?);
        let name = |reader: &mut Reader| match *file.pool.get(reader.u16()?) {
            Constant::Module(name) | Constant::Class(name) => Ok(text(file.pool.utf8(name)).into_owned()),
            _ => anyhow::bail!("no name"),
        };
        let skip_indexes =
            |reader: &mut Reader| reader.u16().and_then(|count| reader.take(2 * usize::from(count)).map(drop));
        let mut module = Self { name: name(reader)?, ..Self::default() };
        reader.take(4)?;
        for _ in 0..reader.u16()? {
            module.requires.push((name(reader)?, reader.u16()? & TRANSITIVE_OR_STATIC == STATIC));
            reader.take(2)?;
        }
        for _exports_then_opens in 0..2 {
            for _ in 0..reader.u16()? {
                reader.take(4)?;
                skip_indexes(reader)?;
            }
        }
        for _ in 0..reader.u16()? {
            module.uses.push(name(reader)?);
        }
        for _ in 0..reader.u16()? {
            module.provides.push(name(reader)?);
            skip_indexes(reader)?;
        }
        Ok(module)
    }

    /// Splits a class path in two: this module, all that it requires and the providers of the services that
    /// they use; and the rest.
    pub fn split(&self, class_path: Vec<PathBuf>) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let modules: Vec<Self> = class_path
            .par_iter()
            .map(|entry| Self::named(entry).unwrap_or_else(|| Self { name: name_from_file(entry), ..Self::default() }))
            .collect();
        let mut needed = HashSet::from([&self.name]);
        let mut pending = vec![self];
        while let Some(module) = pending.pop() {
            let is_needed = |(entry, other): &(&PathBuf, &Self)| {
                let provides = |service: &String| {
                    other.provides.contains(service)
                        || other.requires.is_empty()
                            && holds_file(entry, &format!("META-INF/services/{}", service.replace('/', ".")))
                };
                let is_required = |(name, is_static): &(String, bool)| {
                    *name == other.name && (!is_static || module.name == self.name)
                };
                module.requires.iter().any(is_required) || module.uses.iter().any(provides)
            };
            let found = class_path.iter().zip(&modules).filter(is_needed).map(|(_, other)| other);
            pending.extend(found.filter(|other| needed.insert(&other.name)));
        }
        let mut is_needed = modules.iter().map(|module| needed.contains(&module.name));
        class_path.into_iter().partition(|_| is_needed.next() == Some(true))
    }
}

/// The name that `ModuleFinder.of` gives a plain jar.
fn name_from_file(jar: &Path) -> String {
    let stem = jar.file_stem().filter(|_| jar.is_file()).unwrap_or_default().to_string_lossy();
    let version = Regex::new(r"-\d+(\.|$)").ok().and_then(|version| version.find(&stem).map(|found| found.start()));
    let words = stem[..version.unwrap_or(stem.len())].split(|character: char| !character.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(".")
}

/// The flags that put these on the module path, and resolve them all.
pub fn module_path_flags(module_path: &[PathBuf]) -> Result<[String; 2]> {
    let joined = std::env::join_paths(module_path)
        .map_err(|error| bad_input!("a module path entry cannot be given to a JVM ({error}). Rename it."))?;
    Ok([format!("--module-path={}", joined.display()), "--add-modules=ALL-MODULE-PATH".into()])
}
