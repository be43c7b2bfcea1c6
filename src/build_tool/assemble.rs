//! Joins the modules that a build tool has described into one [`Build`].

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::description::{Module, Setting, Suite};
use super::{Tool, gradle};
use crate::exit::bad_input;
use crate::project::{Build, Project, class_names};

pub struct Assembled {
    pub build: Build,

    /// For each project, its module's block for Pitest, with the folder that its paths count from.
    pub pitest_blocks: Vec<Option<(Setting, PathBuf)>>,
    /// Where Pitest writes by default.
    pub pitest_dir: PathBuf,
    pub notes: BTreeSet<String>,
}

pub fn assemble(root: &Path, modules: &[Module], test_tasks: &[String]) -> Result<Assembled> {
    let tool = modules.first().map_or(Tool::Maven, |module| module.tool);
    let mut notes = BTreeSet::new();
    check_test_tasks(modules, test_tasks, &mut notes)?;
    let mut projects = Vec::new();
    for module in modules {
        projects.extend(projects_of(module, &mut notes)?.into_iter().map(|project| (module, project)));
    }
    if projects.iter().all(|(_, project)| project.classes.is_empty()) {
        return Err(bad_input!(
            "{tool} compiled no classes in {}. Run Mutabyte where the JVM code is, or give --classes.",
            root.display()
        ));
    }

    let reaches = |tester: &Project, (module, owner): &(&Module, Project)| {
        let is_on_path = |path: &PathBuf| {
            let in_flag = |flag: &String| {
                flag.strip_prefix("--module-path=")
                    .is_some_and(|paths| std::env::split_paths(paths).any(|entry| entry == *path))
            };
            tester.class_path.contains(path) || tester.jvm_args.iter().any(in_flag)
        };
        !owner.classes.is_empty()
            && owner.classes != tester.classes
            && owner.classes.iter().chain(&module.jars).any(is_on_path)
    };
    let dependencies = |projects: &[(&Module, Project)], tester: &Project| -> Vec<usize> {
        (0..projects.len()).filter(|&owner| reaches(tester, &projects[owner])).collect()
    };
    let unsorted = projects.clone();
    projects.sort_by_cached_key(|(module, project)| (dependencies(&unsorted, project).len(), &module.directory));
    let linked: Vec<Vec<usize>> = projects.iter().map(|(_, project)| dependencies(&projects, project)).collect();
    let roots: Vec<Vec<PathBuf>> =
        projects.iter().map(|(module, project)| [&project.classes[..], &module.jars].concat()).collect();
    let (owners, mut projects): (Vec<&Module>, Vec<Project>) = projects.into_iter().unzip();
    let has_several = owners.iter().any(|module| module.directory != owners[0].directory);
    for ((project, module), dependencies) in projects.iter_mut().zip(&owners).zip(linked) {
        project.dependency_roots = dependencies.iter().flat_map(|&owner| &roots[owner]).cloned().collect();
        (project.root, project.dependencies) = (root.to_owned(), dependencies);
        if has_several {
            let is_ambiguous = modules.iter().filter(|other| other.name == module.name).count() > 1;
            let path = || module.directory.strip_prefix(root).unwrap_or(&module.directory).display().to_string();
            project.module = if is_ambiguous { path() } else { module.name.clone() };
        }
    }
    if has_several {
        find_namesakes(&mut projects);
    }

    let output = output_directory(root, modules, tool);
    Ok(Assembled {
        build: Build {
            root: root.to_owned(),
            report_dir: output.join(tool.report_folder()),
            work_dir: output.join("mutabyte"),
            projects,
        },
        pitest_blocks: owners.iter().map(|module| Some((module.pitest.clone()?, module.directory.clone()))).collect(),
        pitest_dir: output.join(if tool == Tool::Maven { "pit-reports" } else { "reports/pitest" }),
        notes,
    })
}

pub fn output_directory(root: &Path, modules: &[Module], tool: Tool) -> PathBuf {
    let top =
        modules.iter().find(|module| dunce::canonicalize(&module.directory).is_ok_and(|directory| directory == root));
    top.map_or_else(|| root.join(tool.usual_output()), |module| module.build_directory.clone())
}

/// The first has the module's classes, and each one has a suite of its tests.
fn projects_of(module: &Module, notes: &mut BTreeSet<String>) -> Result<Vec<Project>> {
    let has_classes = |root: &PathBuf| root.is_file() || class_names(root).any(|class| class != "module-info");
    let mut projects = Vec::new();
    for suite in &module.suites {
        projects.extend(match suite {
            Suite::Surefire(execution) => execution.project(module, notes)?,
            Suite::Gradle(task) => Some(gradle::project(task)?),
        });
    }
    projects.iter_mut().for_each(|project| project.test_classes.retain(has_classes));
    projects.retain(|project| !project.test_classes.is_empty());
    if module.classes.iter().any(has_classes) {
        if projects.is_empty() {
            projects.push(Project { working_dir: module.directory.clone(), ..Project::default() });
        }
        projects[0].classes = module.classes.iter().filter(|root| root.is_dir()).cloned().collect();
        // Kotlin's plugin does not tell Maven where its sources are.
        let sources = module.sources.iter().cloned().chain([module.directory.join("src/main/kotlin")]);
        for root in sources.filter(|root| root.is_dir() && !module.build_directory.starts_with(root)) {
            if !projects[0].sources.contains(&root) {
                projects[0].sources.push(root);
            }
        }
        projects[0].source_encoding.clone_from(&module.encoding);
    }
    Ok(projects)
}

fn check_test_tasks(modules: &[Module], chosen: &[String], notes: &mut BTreeSet<String>) -> Result<()> {
    let used: BTreeSet<&str> = modules.iter().flat_map(|module| &module.suites).map(Suite::name).collect();
    let known: BTreeSet<&str> = modules.iter().flat_map(|module| &module.test_tasks).map(String::as_str).collect();
    let list = |names: &mut dyn Iterator<Item = &&str>| names.copied().collect::<Vec<_>>().join(", ");
    if let Some(missing) = chosen.iter().find(|name| !used.contains(&name.as_str())) {
        return Err(bad_input!(
            "no Gradle test task {missing} takes part. The build has: {}. With the plugin, choose them as testTasks in the mutabyte block.",
            list(&mut known.iter())
        ));
    }
    let unused = list(&mut known.difference(&used));
    if chosen.is_empty() && !unused.is_empty() {
        notes.insert(format!(
            "Left out these test tasks: {unused}. --test-tasks, or the plugin's testTasks, chooses them."
        ));
    }
    Ok(())
}

fn find_namesakes(projects: &mut [Project]) {
    let names: Vec<BTreeSet<String>> =
        projects.iter().map(|project| project.classes.iter().flat_map(|root| class_names(root)).collect()).collect();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    names.iter().flatten().for_each(|name| *counts.entry(name).or_default() += 1);
    for (project, names) in projects.iter_mut().zip(&names) {
        project.namesakes = names.iter().filter(|name| counts[name.as_str()] > 1).cloned().collect();
    }
}
