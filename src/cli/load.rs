//! From a build to its classes and mutants, with one clear message where there are none.

use anyhow::Result;

use crate::exit::bad_input;
use crate::jvm::JavaHome;
use crate::mutate::{Mutant, MutantId, find_mutants};
use crate::project::{Build, Program, Project, StoredClass, load_classes};

/// Counts what a build's modules hold.
#[derive(Default)]
pub struct Tally {
    classes: usize,
    mutants: usize,
    unfiltered: usize,
}

impl Tally {
    /// The mutants of `owners`. Only those of `tester` itself are counted, so that each counts once.
    pub fn find(&mut self, program: &Program, tester: &Project, owners: &[&Project]) -> Result<Vec<Mutant>> {
        let mut mutants = Vec::new();
        for &owner in owners {
            let found = find_mutants(program, owner)?;
            if std::ptr::eq(owner, tester) {
                self.classes += program
                    .classes
                    .iter()
                    .filter(|class| class.stored.is_main && class.stored.module == owner.module)
                    .count();
                self.mutants += found.len();
                self.unfiltered += found.iter().filter(|mutant| mutant.filtered.is_none()).count();
            }
            mutants.extend(found);
        }
        Ok(mutants)
    }

    /// At least one mutant is not filtered.
    pub fn require_some(&self) -> Result<()> {
        match *self {
            Self { unfiltered: 1.., .. } => Ok(()),
            Self { classes: 0, .. } => Err(bad_input!(
                "found no classes to mutate. Give --classes a jar, or the directory at the root of the compiled packages, such as target/classes."
            )),
            Self { mutants: 0, classes, .. } => Err(bad_input!(
                "found no mutants in {classes} classes. Check --target-classes, --exclude-classes, --exclude-methods and --operators; a glob must match a whole name, as com.example.* does."
            )),
            Self { mutants, .. } => Err(bad_input!(
                "all {mutants} mutants are filtered out. `mutabyte list --filtered` shows why, and --no-filters keeps them."
            )),
        }
    }
}

/// For the commands that start no JVM. One is only asked which classes of a multi-release jar count.
pub fn each_module(
    build: &Build,
    mut visit: impl FnMut(&Project, &Program, Vec<Mutant>) -> Result<()>,
) -> Result<Tally> {
    let mut tally = Tally::default();
    for project in build.modules() {
        let release = match JavaHome::locate(project.java_home.as_deref()) {
            Err(_) if project.java_home.is_none() => 0,
            java => java?.release,
        };
        let classes = load_classes(project, &[project], release)?;
        let program = &Program::parse(&classes)?;
        visit(project, program, tally.find(program, project, &[project])?)?;
    }
    Ok(tally)
}

pub fn require_tests(build: &Build) -> Result<()> {
    if build.projects.iter().all(|project| project.test_classes.is_empty()) {
        return Err(bad_input!(
            "there are no tests to run. Check that the build has some and does not skip them, or give them as --test-classes, with their libraries as --classpath."
        ));
    }
    Ok(())
}

/// The projects that `tester` tests, its JVM, and the classes of them all.
pub fn load_with_jvm<'b>(
    build: &'b Build,
    tester: &'b Project,
) -> Result<(Vec<&'b Project>, JavaHome, Vec<StoredClass>)> {
    let (owners, java) = (build.tested_by(tester), JavaHome::locate(tester.java_home.as_deref())?);
    let classes = load_classes(tester, &owners, java.release)?;
    if build.projects.len() == 1 && !classes.iter().any(|class| class.is_test) {
        return Err(bad_input!(
            "{} holds no class files. Give the compiled tests, such as target/test-classes, as --test-classes.",
            tester.test_classes[0].display()
        ));
    }
    Ok((owners, java, classes))
}

pub fn unknown_id(id: MutantId) -> anyhow::Error {
    bad_input!(
        "there is no mutant {id} in these classes. Give the same flags as when it was found; if its code has changed since, `mutabyte list` shows the new ids."
    )
}
