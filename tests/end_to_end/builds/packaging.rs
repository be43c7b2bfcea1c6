//! Installing outside the checkout.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::project::{Project, Tool, VERSION, assert_says};
use crate::support::{files_in, succeed};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_plugins_have_the_binarys_version() {
    let read = |file: &str| fs::read_to_string(Path::new(CHECKOUT).join(file)).unwrap();
    assert_says(&read("plugins/maven/pom.xml"), &[&format!("</artifactId>\n  <version>{VERSION}</version>")]);
    assert_says(&read("plugins/gradle/build.gradle"), &[&format!("version = '{VERSION}'")]);
}

#[test]
#[ignore = "builds the binary twice"]
fn installed_from_the_package_or_from_git_it_runs_the_demo_without_its_sources() {
    let project = Project::empty(Tool::Maven);
    let demo = Path::new(CHECKOUT).join("demo");
    for file in files_in(&demo.join("src")).into_iter().chain([demo.join("pom.xml")]) {
        project.write(file.strip_prefix(&demo).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    let (clone, build) = (project.path("../clone"), project.path("../build"));
    succeed(Command::new("git").args(["clone", "--quiet", CHECKOUT]).arg(&clone));
    let cargo = |arguments: &[&str]| {
        let mut command = Command::new("cargo");
        command.current_dir(&clone).env("CARGO_TARGET_DIR", &build).args(arguments).arg("--locked");
        command
    };
    succeed(&mut cargo(&["package", "--no-verify"]));
    succeed(
        Command::new("tar").arg("-xf").arg(build.join(format!("package/mutabyte-{VERSION}.crate"))).current_dir(&build),
    );
    let url = format!("file://{}", clone.display()).replace(' ', "%20");
    let unpacked = build.join(format!("mutabyte-{VERSION}"));
    let sources = [("from-git", ["--git", &url]), ("from-package", ["--path", unpacked.to_str().unwrap()])];
    for (root, source) in &sources {
        succeed(cargo(&["install", "--debug"]).args(source).arg("--root").arg(project.path(&format!("../{root}"))));
    }
    fs::remove_dir_all(clone).unwrap();
    fs::remove_dir_all(&build).unwrap();
    for (root, _) in sources {
        let said =
            succeed(project.command(project.path(&format!("../{root}/bin/mutabyte"))).args(["run", "--no-cache"]));
        assert_says(&said, &["Account.java:16: changed conditional boundary", "Score: 62.5%"]);
    }
}
