//! Has a build tool compile its project and describe it, with no edit to the build.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use super::{Request, Tool};
use crate::exit::bad_input;
use crate::{interrupt, os};

const DESCRIBERS_JAR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/describers.jar"));
const INIT_SCRIPT: &str = include_str!("../../plugins/gradle/describe.init.gradle");
const LINES_SHOWN: usize = 60;

/// One JSON text for each module.
pub fn describe(request: &Request) -> Result<Vec<String>> {
    let scratch = tempfile::tempdir().context("cannot make a temporary directory")?;
    let (jar, folder) = (scratch.path().join("describers.jar"), scratch.path().join("descriptions"));
    fs::write(&jar, DESCRIBERS_JAR)?;
    fs::create_dir(&folder)?;

    let mut command = command(request.tool, request.root)?;
    command.current_dir(request.root).env("MUTABYTE_DESCRIPTIONS", &folder).args(request.arguments);
    match request.tool {
        Tool::Maven => {
            if std::env::var_os("MAVEN_OPTS").is_none() {
                command.env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1");
            }
            command.arg(format!("-Dmaven.ext.class.path={}", jar.display()));
            command.args(["--batch-mode", "--quiet", "process-test-classes"]);
        }
        Tool::Gradle => {
            let script = scratch.path().join("describe.init.gradle");
            fs::write(&script, INIT_SCRIPT)?;
            command.env("MUTABYTE_DESCRIBER", &jar).env("MUTABYTE_TEST_TASKS", request.test_tasks.join(","));
            // An entry in the configuration cache could never be used again.
            command.arg("--init-script").arg(script);
            command.args(["--quiet", "--console=plain", "--no-configuration-cache", "describeForMutabyte"]);
        }
    }
    let output = command.stdin(Stdio::null()).output();
    interrupt::check()?;
    let tool = request.tool;
    let output = output.map_err(|error| {
        bad_input!("cannot start {}: {error}. Repair it, or give --classes.", command.get_program().display())
    })?;
    let mut files: Vec<PathBuf> = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    if !output.status.success() || files.is_empty() {
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let plain = anstream::adapter::strip_str(&said).to_string();
        let lines: Vec<&str> = plain.lines().filter(|line| !line.trim().is_empty()).collect();
        return Err(bad_input!(
            "{tool} could not compile the project and its tests. Make that work first; --build-arg passes profiles and properties. It said:\n{}",
            lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n").replace('\t', "  ")
        ));
    }
    files.sort();
    files.iter().map(|file| Ok(fs::read_to_string(file)?)).collect()
}

/// The project's wrapper, which a module finds above itself, or else the installed tool.
fn command(tool: Tool, root: &Path) -> Result<Command> {
    if let Some(wrapper) = tool.wrapper(root) {
        return Ok(os::script_command(&wrapper));
    }
    let name = tool.executable();
    let installed = which::which(name)
        .map_err(|_| bad_input!("this is a {tool} project, but it has no wrapper and `{name}` is not on PATH. Install {tool}, or give --classes."))?;
    Ok(Command::new(installed))
}
