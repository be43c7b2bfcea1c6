//! From changed files to the classes, mutants and tests that were compiled from them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;

use crate::mutate::{Mutant, MutantId};
use crate::outcome::{Change, Class, Module};
use crate::project::{Build, Program};
use crate::report::source::{Language, Origin, Source, Sources, mark_all, statements};

pub const SOURCE_EXTENSIONS: [&str; 4] = ["java", "kt", "groovy", "scala"];

pub struct ChangedFile {
    pub path: PathBuf,
    pub lines: Lines,
}

/// Those that are new or altered. A file that only lost lines has none.
#[derive(Clone, Debug)]
pub enum Lines {
    All,
    These(BTreeSet<usize>),
}

pub struct Changes {
    /// By file name without its extension, which is all that some classes tell.
    files: HashMap<String, Vec<Found>>,
    sources: Sources,
    /// The changed files that no class so far was compiled from.
    pub strays: BTreeSet<PathBuf>,
}

struct Found {
    /// With links resolved.
    path: PathBuf,
    lines: Lines,
    source: Source,
    /// With slashes. `None` for a language that we cannot read.
    package: Option<String>,
    /// Those among whose main sources it lies.
    modules: Vec<String>,
}

pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| SOURCE_EXTENSIONS.iter().any(|known| extension == *known))
}

impl Lines {
    /// Code without line numbers may be on any line.
    fn hold(&self, line: usize) -> bool {
        match self {
            Self::All => true,
            Self::These(lines) => line == 0 || lines.contains(&line),
        }
    }
}

impl Found {
    /// With the rest of each statement that has a changed line.
    fn statements(&self) -> Lines {
        let Lines::These(changed) = &self.lines else { return Lines::All };
        let touched =
            statements(&self.source).into_iter().filter(|lines| changed.range(lines.clone()).next().is_some());
        Lines::These(touched.flatten().chain(changed.iter().copied()).collect())
    }

    /// Kotlin's and Groovy's files need not lie where their package says.
    fn is_in(&self, package: &str) -> bool {
        let by_folder = || self.path.parent().is_some_and(|folder| folder.ends_with(package));
        self.package
            .as_ref()
            .map_or_else(|| by_folder() || self.source.declared_package() == package, |it| it == package)
    }
}

impl Changes {
    pub fn new(changed: Vec<ChangedFile>, build: &Build) -> Self {
        let roots = build.modules().flat_map(|project| project.sources.iter().map(move |root| (root, project)));
        let roots: Vec<_> = roots.filter_map(|(root, project)| Some((root.canonicalize().ok()?, project))).collect();
        let mut files: HashMap<String, Vec<Found>> = HashMap::new();
        for ChangedFile { path, lines } in changed {
            // What cannot be read, such as a link to nothing, was not compiled either.
            let (Ok(path), Ok(bytes)) = (path.canonicalize(), std::fs::read(&path)) else { continue };
            let namesakes = files.entry(path.file_stem().unwrap_or_default().to_string_lossy().into()).or_default();
            if let Some(known) = namesakes.iter_mut().find(|known| known.path == path) {
                match (&mut known.lines, lines) {
                    (Lines::These(known), Lines::These(more)) => known.extend(more),
                    (known, _) => *known = Lines::All,
                }
                continue;
            }
            let source = Source::decode(&bytes, UTF_8, Language::of(&path));
            let owners = roots.iter().filter(|(root, _)| path.starts_with(root));
            namesakes.push(Found {
                package: (source.language != Language::Other).then(|| source.declared_package()),
                modules: owners.map(|(_, project)| project.module.clone()).collect(),
                path,
                lines,
                source,
            });
        }
        // `package-info` and `module-info` need give no class.
        let with_code = files.iter().filter(|(name, _)| !name.ends_with("-info"));
        let strays = with_code.flat_map(|(_, files)| files).map(|file| file.path.clone()).collect();
        Self { files, strays, sources: Sources::new(&build.root, &Module::all_of(build)) }
    }

    /// The changed files that have the name and the package that a class gives.
    fn candidates(&self, origin: Origin) -> Vec<&Found> {
        let by_class = origin.top_level_class.replace('.', "/");
        let file = origin.file.unwrap_or(&by_class);
        let (package, name) = file.rsplit_once('/').unwrap_or(("", file));
        let namesakes = self.files.get(name.rsplit_once('.').map_or(name, |(stem, _)| stem)).into_iter().flatten();
        namesakes
            .filter(|found| (origin.file.is_none() || found.path.ends_with(name)) && found.is_in(package))
            .collect()
    }

    fn candidates_for(&self, class: &crate::project::Class) -> Vec<&Found> {
        self.candidates(Origin::new(&class.stored.module, class.source_path().as_deref(), &class.name))
    }

    pub fn claim_strays(&mut self, program: &Program) {
        let files = program.classes.iter().flat_map(|class| self.candidates_for(class));
        let claimed: BTreeSet<PathBuf> = files.map(|file| file.path.clone()).collect();
        self.strays = &self.strays - &claimed;
    }

    /// The changed source of a main class. Where the source roots cannot tell, it is any that is no other module's.
    fn of_main(&self, origin: Origin) -> Vec<&Found> {
        let mut candidates = self.candidates(origin);
        if !candidates.is_empty() {
            match self.sources.find(origin).and_then(|(path, _)| path.canonicalize().ok()) {
                Some(path) => candidates.retain(|found| found.path == path),
                None => {
                    candidates.retain(|it| it.modules.is_empty() || it.modules.iter().any(|it| it == origin.module));
                }
            }
        }
        candidates
    }

    pub fn mutants_on_changed_lines(&self, program: &Program, mutants: &[Mutant]) -> Vec<MutantId> {
        let changes: Vec<Change> = mutants.iter().map(|mutant| Change::of(mutant, program)).collect();
        let mut by_origin: BTreeMap<Origin, Vec<&Change>> = BTreeMap::new();
        changes.iter().for_each(|change| by_origin.entry(Origin::of(change)).or_default().push(change));
        let mut ids = Vec::new();
        for (origin, changes) in by_origin {
            for found @ Found { lines, source, .. } in self.of_main(origin) {
                // In a statement of several lines, the compiler may name another than the one with the operator.
                let statements = found.statements();
                for (change, mark) in changes.iter().zip(mark_all(source, &changes)) {
                    let line = change.line.into();
                    let is_changed =
                        mark.map_or(statements.hold(line), |mark| lines.hold(line) || lines.hold(mark.line));
                    ids.extend(is_changed.then_some(change.id));
                }
            }
        }
        ids
    }

    /// Binary names, with helpers and base classes.
    pub fn test_classes(&self, program: &Program) -> HashSet<String> {
        let is_changed = |class: &&crate::project::Class| {
            self.candidates_for(class)
                .iter()
                .any(|found| found.modules.iter().all(|module| *module == class.stored.module))
        };
        let tests = program.classes.iter().filter(|class| class.stored.is_test);
        tests.filter(is_changed).map(|class| class.name.clone()).collect()
    }

    /// Leaves only the coverage of changed lines.
    pub fn narrow(&self, classes: &mut Vec<Class>) {
        for class in &mut *classes {
            let files = self.of_main(Origin::new(&class.module, class.file.as_deref(), &class.name));
            let statements: Vec<Lines> = files.into_iter().map(Found::statements).collect();
            let is_changed = |line: u16| statements.iter().any(|lines| lines.hold(line.into()));
            class.methods.iter_mut().for_each(|method| method.lines.retain(|line| is_changed(line.number)));
            class.methods.retain(|method| !method.lines.is_empty());
            class.blocks.iter_mut().for_each(|block| block.lines.retain(|&line| is_changed(line)));
            class.blocks.retain(|block| !block.lines.is_empty());
        }
        classes.retain(|class| !class.methods.is_empty() || !class.blocks.is_empty());
    }

    /// The same in every checkout that has the same changes.
    pub fn describe(&self) -> BTreeSet<String> {
        let files = self.files.iter().flat_map(|(name, files)| files.iter().map(move |file| (name, file)));
        files.map(|(name, file)| format!("{name} {:?} {:?}", file.package, file.lines)).collect()
    }
}
