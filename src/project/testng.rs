//! Finds the classes that prepare a whole TestNG suite.

use std::path::PathBuf;

use anyhow::Result;

use super::{Program, Project, TESTNG_ENGINE, load_classes};
use crate::classfile::descriptor::class_name;

const SCOPES: [&[u8]; 6] =
    [b"BeforeSuite", b"AfterSuite", b"BeforeTest", b"AfterTest", b"BeforeGroups", b"AfterGroups"];

/// Suite files name their own.
pub fn set_up_classes(project: &Project) -> Result<Vec<String>> {
    let is_testng =
        |entry: &PathBuf| entry.file_name().is_some_and(|name| name.to_string_lossy().starts_with("testng"));
    let filter = &project.test_filter;
    if !filter.suite_files.is_empty() || !filter.runs_engine(TESTNG_ENGINE) || !project.class_path.iter().any(is_testng)
    {
        return Ok(vec![]);
    }
    let stored = load_classes(project, &[], 0)?;
    let program = Program::parse(&stored)?;
    let is_shared = |annotation: &[u8]| {
        class_name(annotation)
            .and_then(|name| name.strip_prefix(b"org/testng/annotations/"))
            .is_some_and(|name| SCOPES.contains(&name))
    };
    let declares = |&class: &usize| {
        let file = &program.classes[class].file;
        file.methods.iter().any(|method| file.annotations(&method.attributes).into_iter().any(is_shared))
    };
    // One class stands for all that inherit the same set-up.
    let mut seen = std::collections::HashSet::new();
    let mut classes = program.test_candidates(project)?;
    classes.retain(|name| {
        program
            .lineage(name.replace('.', "/").as_bytes())
            .into_iter()
            .filter(declares)
            .filter(|&class| seen.insert(class))
            .count()
            > 0
    });
    Ok(classes)
}
