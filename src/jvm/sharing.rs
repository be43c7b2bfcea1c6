//! The packages that all class loaders share. Their static state outlives a loader, so no mutant may reach it.

use crate::classfile::access;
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
        let is_tools = |name: &[u8]| name.starts_with(package.as_bytes());
        program.classes.iter().any(|class| {
            // AssertJ cannot make a proxy for another loader's class, unless that is public.
            class.stored.is_main && class.file.pool.class_names().any(is_tools)
                || class.file.access & access::PUBLIC == 0 && is_tools(class.file.super_name())
        })
    };
    let tools = TOOLS.into_iter().filter(|packages| !packages.iter().any(is_in_use)).flatten();
    FRAMEWORKS.iter().chain(tools).map(ToString::to_string).collect()
}
