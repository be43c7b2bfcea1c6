//! The packages that all class loaders share. Their static state outlives a loader, so no mutant may reach it.

use crate::project::Program;

const FRAMEWORKS: [&str; 8] = [
    "java.",
    "mutabyte.",
    "junit.",
    "org.junit.",
    "org.opentest4j.",
    "org.apiguardian.",
    "org.hamcrest.",
    "org.testng.",
];
/// Each takes far longer to load than most tests take to run. Its first package comes with those that it needs.
const TOOLS: [&[&str]; 2] = [&["org.mockito.", "net.bytebuddy.", "org.objenesis."], &["org.assertj.core."]];

/// A tool of testing is shared unless the code under test uses it too.
pub fn shared_packages(program: &Program) -> Vec<String> {
    let is_in_use = |package: &&str| {
        let package = package.replace('.', "/");
        let main = program.classes.iter().filter(|class| class.stored.is_main);
        main.flat_map(|class| class.file.pool.class_names()).any(|name| name.starts_with(package.as_bytes()))
    };
    let tools = TOOLS.into_iter().filter(|packages| !packages.iter().any(is_in_use)).flatten();
    FRAMEWORKS.iter().chain(tools).map(ToString::to_string).collect()
}
