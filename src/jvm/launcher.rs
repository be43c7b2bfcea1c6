//! Prepares what all workers of a run share, and starts them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::host::Boot;
use super::log::Log;
use super::options::{OPTION_VARIABLES, UserOptions};
use super::protocol::Request;
use super::readings::{Reading, Readings};
use super::sharing::shared_packages;
use super::worker::{POSITION_FILE, READINGS_FILE};
use super::{Forms, Framework, JavaHome, WORKER_ARGUMENT, Worker, bundle};
use crate::exit::bad_input;
use crate::os;
use crate::project::{Program, Project};
use crate::weave::HOOKED_CLASSES;

const AGENT_JAR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/agent.jar"));
const DRIVERS_JAR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/drivers.jar"));

#[derive(Default)]
pub struct WorkerSettings {
    /// For each worker's whole process, in bytes.
    pub max_memory: Option<u64>,
    pub log: Option<File>,
}

pub struct Launcher<'p> {
    project: &'p Project,
    scratch: TempDir,
    library: PathBuf,
    options: Vec<String>,
    shared_packages: Vec<String>,
    counters: usize,
    max_memory: u64,
    log: Log,
    readings: Readings,
    /// If tests are watched for the cache: how many of the counters are methods'.
    watched_methods: Option<usize>,
    pub frameworks: Vec<Framework>,
    /// Whether a new class loader would lose the modules that the tests run in.
    pub uses_modules: bool,
    pub forks_per_class: bool,
    pub dropped_agents: Vec<String>,
}

impl<'p> Launcher<'p> {
    pub fn new(
        project: &'p Project,
        java: &JavaHome,
        program: &Program,
        classes: &[Forms],
        counters: usize,
        settings: WorkerSettings,
    ) -> Result<Self> {
        let user = UserOptions::of(project, java.release)?;
        let frameworks =
            Framework::find_all(&[&user.class_path[..], &user.module_path].concat(), &project.test_filter)?;
        let scratch = tempfile::tempdir().context("cannot make a temporary directory")?;
        let file = |name: &str, bytes: &[u8]| {
            let path = scratch.path().join(name);
            fs::write(&path, bytes)
                .with_context(|| format!("cannot write {}", path.display()))
                .map(|()| path.display().to_string())
        };
        file("classes", &bundle::encode(classes))?;
        let class_path = env::join_paths(&user.class_path)
            .map_err(|error| bad_input!("a class path entry cannot be given to a JVM ({error}). Rename it."))?;

        let mut options = vec![
            format!("-Xbootclasspath/a:{}", file("agent.jar", AGENT_JAR)?),
            format!("-javaagent:{}", file("drivers.jar", DRIVERS_JAR)?),
            format!("-Djava.class.path={}", class_path.display()),
            format!("-XX:ErrorFile={}/crash-%p.log", scratch.path().display()),
        ];
        options.extend(user.defaults(java.release).into_iter().map(String::from));
        // The heap fills before the process does, so that a greedy mutant gets a Java error.
        options.extend(settings.max_memory.map(|bytes| format!("-Xmx{}m", (bytes >> 20) / 2)));
        options.extend(user.flags.iter().cloned());
        options.extend((counters > 0).then(|| user.woven_stack()));
        Ok(Self {
            project,
            scratch,
            library: java.library.clone(),
            options,
            shared_packages: shared_packages(program),
            counters,
            // The JVM's own limit for its heap is a quarter.
            max_memory: settings
                .max_memory
                .unwrap_or_else(|| if user.has("-Xmx") { os::total_memory() / 4 * 3 } else { os::total_memory() / 2 }),
            log: Log::new(settings.log),
            readings: Readings::default(),
            watched_methods: None,
            frameworks,
            uses_modules: !user.module_path.is_empty(),
            forks_per_class: project.forks_per_class,
            dropped_agents: user.dropped_agents,
        })
    }

    /// Has later workers tell what they read, and which methods each trial runs.
    pub fn watch(&mut self, methods: usize) {
        self.watched_methods = Some(methods);
    }

    /// Of the workers that have ended.
    pub fn take_readings(&self) -> BTreeSet<Reading> {
        self.readings.take()
    }

    /// Returns at once; the JVM starts meanwhile. It loads each class in the given form.
    pub fn start(&self, form: usize) -> Result<Worker> {
        let home = tempfile::tempdir_in(self.scratch.path()).context("cannot make a worker's directory")?;
        let (temporary, position) = (home.path().join("tmp"), home.path().join(POSITION_FILE));
        let watching = self
            .watched_methods
            .map(|methods| [methods.to_string(), home.path().join(READINGS_FILE).display().to_string()]);
        fs::create_dir(&temporary)?;
        let (output, printed) = io::pipe()?;
        let mut command = Command::new(env::current_exe()?);
        command
            .arg(WORKER_ARGUMENT)
            .current_dir(&self.project.working_dir)
            .envs(os::TEMPORARY_VARIABLES.iter().map(|name| (name, &temporary)))
            .stdout(printed.try_clone()?)
            .stderr(printed);
        for (name, value) in &self.project.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        for variable in OPTION_VARIABLES {
            command.env_remove(variable);
        }
        let (child, channel) = os::spawn_worker(command).context("cannot start a worker process")?;
        let mut worker =
            Worker::new(child, channel, self.log.follow(output), self.readings.clone(), home, self.max_memory)?;

        let options = [&[format!("-Djava.io.tmpdir={}", temporary.display())], &self.options[..]].concat();
        let scratch = self.scratch.path().to_owned();
        worker.send_bytes(&serde_json::to_vec(&Boot {
            library: self.library.clone(),
            options,
            bundle: scratch.join("classes"),
            scratch,
        })?);
        let text = |path: &Path| path.display().to_string();
        worker.send(&Request::Configure {
            counters: self.counters,
            form,
            drivers: &self.frameworks.iter().map(|framework| framework.driver()).collect::<Vec<_>>(),
            driver_settings: &[
                self.project.test_filter.settings(),
                vec![
                    ("sharedPackages", &self.shared_packages[..]),
                    ("watching", watching.as_ref().map_or(&[], |watching| &watching[..])),
                ],
            ]
            .concat(),
            position_file: &text(&position),
            temporary_directory: &text(&temporary),
            hooked_classes: &HOOKED_CLASSES,
        });
        Ok(worker)
    }
}
