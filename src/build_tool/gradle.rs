//! The test JVM that a Gradle test task starts.

use std::path::PathBuf;

use anyhow::Result;

use super::description::TestTask;
use super::java_modules::{Descriptor, module_path_flags};
use super::{java_home_of, patterns};
use crate::project::{JUNIT4_ENGINE, Project, TESTNG_ENGINE, TestFilter};

pub fn project(task: &TestTask) -> Result<Project> {
    let mut class_path = task.class_path.clone();
    let is_new = |added: &&PathBuf| !task.class_path.iter().any(|entry| entry.file_name() == added.file_name());
    class_path.extend(task.added.iter().filter(is_new).cloned());
    let mut jvm_args = [&["-da".to_owned()], &task.jvm_args[..], &task.provided_args.concat()].concat();
    if task.infers_modules && task.test_classes.iter().any(|root| Descriptor::declared(root).is_some()) {
        let module_path: Vec<PathBuf>;
        (module_path, class_path) = class_path.into_iter().partition(|entry| Descriptor::named(entry).is_some());
        jvm_args.extend(module_path_flags(&module_path)?);
    }
    Ok(Project {
        test_classes: task.test_classes.clone(),
        test_filter: test_filter(task),
        class_path,
        java_home: java_home_of(&task.java),
        jvm_args,
        environment: task.environment.clone(),
        working_dir: task.working_directory.clone(),
        forks_per_class: task.forks_per_class,
        ..Project::default()
    })
}

fn test_filter(task: &TestTask) -> TestFilter {
    let mut filter = TestFilter {
        include_methods: patterns::gradle_tests(&task.include_tests),
        exclude_methods: patterns::gradle_tests(&task.exclude_tests),
        include_tags: task.include_tags.clone(),
        exclude_tags: task.exclude_tags.clone(),
        include_engines: task.include_engines.clone(),
        exclude_engines: task.exclude_engines.clone(),
        suite_files: task.suite_xml_files.clone(),
        listeners: task.listeners.clone(),
        ..TestFilter::default()
    };
    if task.suite_xml_files.is_empty() {
        filter.include_classes = patterns::gradle_files(&task.includes);
        filter.exclude_classes = [patterns::gradle_files(&task.excludes), filter.exclude_methods.clone()].concat();
    }
    let has_jar = |name: &str| {
        task.class_path.iter().any(|jar| jar.file_name().is_some_and(|file| file.to_string_lossy().starts_with(name)))
    };
    match &*task.framework {
        "junit4" => filter.include_engines = vec![JUNIT4_ENGINE.into()],
        "testng" => filter.include_engines = vec![TESTNG_ENGINE.into()],
        _ => {
            filter.exclude_engines.extend((!has_jar("junit-vintage-engine")).then(|| JUNIT4_ENGINE.into()));
            filter.exclude_engines.extend((!has_jar("testng-engine")).then(|| TESTNG_ENGINE.into()));
        }
    }
    filter
}
