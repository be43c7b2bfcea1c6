//! All that tests depend on beside the project's code: the JVM with its flags and libraries, and whatever they
//! read. It goes by content, and by paths that mean the same on another machine.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, iter};

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use zip::ZipArchive;

use super::facts::hash_of;
use crate::jvm::{JavaHome, Reading};
use crate::os;
use crate::project::{Program, Project, lasting_variables};

/// The JVM and the C library read these, where no hook sees it.
const NATIVE_VARIABLES: [&str; 10] = [
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "_JAVA_OPTIONS",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LC_MESSAGES",
    "TZ",
    "DISPLAY",
    "LD_LIBRARY_PATH",
];
const NATIVE_FILES: [&str; 2] = ["/etc/localtime", "/etc/timezone"];
/// What these hold is the machine's state, and no input.
const SYSTEM_FOLDERS: [&str; 3] = ["/proc", "/sys", "/dev"];

/// Something that a test read or looked for, with a hash of what it found.
pub type Inputs = BTreeMap<Input, u64>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Input {
    Contents(String),
    Presence(String),
    Variable(String),
    AllVariables,
}

pub struct World<'a> {
    project: &'a Project,
    java: &'a JavaHome,
    /// Each folder that differs between machines, after the word that stands for it.
    places: Vec<(&'static str, String)>,
}

impl<'a> World<'a> {
    pub fn new(project: &'a Project, java: &'a JavaHome) -> Self {
        let places = [("\0root", Some(project.root.clone())), ("\0home", env::home_dir())];
        let places = places.into_iter().filter_map(|(word, folder)| {
            Some((word, folder.filter(|folder| folder.parent().is_some())?.display().to_string()))
        });
        Self { project, java, places: places.collect() }
    }

    pub fn portable(&self, text: &str) -> String {
        self.places.iter().fold(text.to_owned(), |text, (word, folder)| text.replace(folder, word))
    }

    pub fn local(&self, text: &str) -> String {
        self.places.iter().fold(text.to_owned(), |text, (word, folder)| text.replace(word, folder))
    }

    fn is_own(&self, entry: &PathBuf) -> bool {
        [&self.project.classes, &self.project.test_classes, &self.project.dependency_roots]
            .iter()
            .any(|roots| roots.contains(entry))
    }

    /// Whether the project's classes come from a jar, in which no hook sees a test search.
    pub fn has_own_jars(&self) -> bool {
        self.project.class_path.iter().any(|entry| self.is_own(entry) && entry.is_file())
    }

    /// A hash of all that is known before any test runs.
    pub fn key(&self, max_memory: Option<u64>) -> Result<u64> {
        let Project {
            module,
            test_classes,
            class_path,
            jvm_args,
            environment,
            test_filter,
            working_dir,
            forks_per_class,
            ..
        } = self.project;
        let entry = |entry: &PathBuf| match (entry.is_file(), self.is_own(entry)) {
            (true, true) => resources_in(entry).unwrap_or_else(|_| contents(entry)),
            (true, false) => contents(entry),
            (false, _) => hash_of(self.portable(&entry.to_string_lossy())),
        };
        // Agents, module paths and files of further flags.
        let variables = NATIVE_VARIABLES.map(|name| env::var(name).ok());
        let words = jvm_args.iter().chain(variables.iter().flatten()).flat_map(|flag| flag.split(['=', ',', ';', '@']));
        let words =
            words.flat_map(|word| iter::once(word).chain(word.split([':', ' ']))).map(|word| working_dir.join(word));
        let named: Vec<PathBuf> = words.filter(|file| file.is_file() && !is_systems(file)).collect();
        let own = [env::current_exe()?, self.java.library.clone()].into_iter().chain(NATIVE_FILES.map(PathBuf::from));
        let files: Vec<PathBuf> =
            own.chain(named).filter(|file| file.is_file()).chain(class_path.iter().cloned()).collect();
        let tests = test_classes.iter().filter(|root| root.is_dir()).collect::<Vec<_>>();
        let settings = format!(
            "{:?}",
            (max_memory, module, tests, jvm_args, environment, test_filter, working_dir, forks_per_class, variables)
        );
        // As `Debug` has written the folders.
        let settings = self
            .places
            .iter()
            .fold(settings, |text, (word, folder)| text.replace(format!("{folder:?}").trim_matches('"'), word));
        Ok(hash_of((files.par_iter().map(entry).collect::<Vec<_>>(), settings)))
    }

    /// `None` if one of them was edited while the tests ran, unless they had leave to change it. The second value
    /// is whether they listed a folder of the project's classes, and so may have looked at any.
    pub fn inputs(
        &self,
        readings: BTreeSet<Reading>,
        program: &Program,
        is_edited: impl Fn(&Path, SystemTime) -> bool + Sync,
    ) -> Option<(Inputs, bool)> {
        let roots: Vec<&PathBuf> = [&self.project.classes, &self.project.test_classes, &self.project.dependency_roots]
            .into_iter()
            .flatten()
            .collect();
        let below_root = |path: &Path| roots.iter().find_map(|root| path.strip_prefix(root).ok().map(Path::to_owned));
        let is_known = |path: &PathBuf| {
            let class = below_root(path).map(|name| name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
            class.is_some_and(|name| {
                name.strip_suffix(".class").is_some_and(|name| program.find(name.as_bytes()).is_some())
            }) || is_systems(path)
                || path.starts_with(&self.java.home)
                || path.is_file() && (self.project.class_path.contains(path) || roots.contains(&path))
        };
        let (mut inputs, mut scans) = (Vec::new(), false);
        for reading in readings {
            let name = |path: &Path| self.portable(&path.to_string_lossy());
            inputs.push(match reading {
                Reading::TooMany => return None,
                Reading::Contents(path) | Reading::Presence(path) if is_known(&path) => continue,
                Reading::Contents(path) => {
                    scans |= path.is_dir() && below_root(&path).is_some();
                    if path
                        .metadata()
                        .is_ok_and(|file| file.is_file() && file.modified().is_ok_and(|time| is_edited(&path, time)))
                    {
                        return None;
                    }
                    Input::Contents(name(&path))
                }
                Reading::Presence(path) => Input::Presence(name(&path)),
                Reading::Variable(name) => Input::Variable(name),
                Reading::AllVariables => Input::AllVariables,
            });
        }
        Some((inputs.into_par_iter().map(|input| (input.clone(), self.find(&input))).collect(), scans))
    }

    pub fn is_unchanged(&self, inputs: &Inputs) -> bool {
        inputs.par_iter().all(|(input, found)| self.find(input) == *found)
    }

    fn find(&self, input: &Input) -> u64 {
        match input {
            Input::Contents(path) => contents(self.local(path).as_ref()),
            Input::Presence(path) => {
                hash_of(fs::metadata(self.local(path)).ok().map(|file| file.is_file().then_some(file.len())))
            }
            Input::Variable(name) => hash_of(env::var_os(name).map(|value| self.portable(&value.to_string_lossy()))),
            Input::AllVariables => hash_of(self.portable(&format!("{:?}", lasting_variables()))),
        }
    }
}

fn is_systems(path: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// Of a file's bytes, or a folder's names. A pipe or a device is never opened.
fn contents(path: &Path) -> u64 {
    if path.is_dir() {
        let names = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.file_name());
        return hash_of(names.collect::<BTreeSet<_>>());
    }
    let file = path.is_file().then(|| File::open(path).ok()).flatten();
    hash_of(file.and_then(|file| os::map_file(&file).ok()).map(|bytes| *blake3::hash(&bytes).as_bytes()))
}

/// Of a jar, without its classes and without the times at which it was packed.
fn resources_in(jar: &Path) -> Result<u64> {
    let map = os::map_file(&File::open(jar)?)?;
    let mut jar = ZipArchive::new(Cursor::new(&map[..]))?;
    let mut resources = BTreeSet::new();
    for index in 0..jar.len() {
        let entry = jar.by_index_raw(index)?;
        let name = entry.name()?.to_string();
        let is_stamp = name.starts_with("META-INF/maven/") || name.ends_with('/');
        if !is_stamp && (Path::new(&name).extension() != Some("class".as_ref()) || name.starts_with("META-INF/")) {
            resources.insert((name, entry.crc32(), entry.size()));
        }
    }
    Ok(hash_of(resources))
}
