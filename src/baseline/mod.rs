//! The unmutated run: which tests there are, which pass, and what each one executes.

mod calls;
mod constants;
mod dispatch;
mod evidence;
mod focal;
mod footprint;
mod outside;
mod recording;
mod static_flow;
mod third_pass;
mod tree;
mod usage;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::bytes::Reader;
use crate::classfile::access;
use crate::exit::{Exit, no_tests};
use crate::jvm::protocol::{NodeId, Permits, Recording, Request};
use crate::jvm::{Death, Launcher, Worker};
use crate::project::Program;
pub use calls::CallGraph;
pub use constants::readers_of_constants;
use dispatch::Dispatch;
pub use evidence::Evidence;
pub use focal::FocalTests;
pub use footprint::{Footprint, Footprints};
pub use recording::Pass;
use recording::{Recordings, Suite};
pub use static_flow::StaticFlow;
pub use tree::{Health, Node, TestClass, Tree};
pub use usage::Usage;

/// The form that classes have when the baseline runs.
pub const UNMUTATED_FORM: usize = 0;
const FAILURES_SHOWN: usize = 3;
const REPEAT_SLACK: Duration = Duration::from_secs(10);

pub struct Baseline {
    pub tree: Tree,
    pub permits: Permits,
}

/// The baseline with what its probes saw, and the JVM that it warmed up if that is still fit.
pub struct Probed {
    pub baseline: Baseline,
    initializers: Vec<recording::Initializer>,
    pub worker: Option<Worker>,
}

/// What the code alone shows. It is read while the baseline runs.
pub struct Survey<'p> {
    pub footprints: Footprints<'p>,
    pub calls: CallGraph<'p>,
    pub oracles: focal::Oracles<'p>,
}

impl<'p> Survey<'p> {
    pub fn of(program: &'p Program<'p>) -> Self {
        let dispatch = &Dispatch::new(program);
        let calls = CallGraph::scan(dispatch);
        Self { footprints: Footprints::scan(dispatch), oracles: focal::Oracles::scan(dispatch, &calls), calls }
    }
}

/// Where code ran: in a node, or in a class initialiser that the node set off.
#[derive(Clone, Copy)]
pub struct Executor {
    pub id: Option<NodeId>,
    pub is_initializer: bool,
}

impl Probed {
    /// The methods and coverage probes that were executed in each place, by their counters.
    pub fn executions(&self, method_count: usize) -> impl Iterator<Item = (Executor, impl Iterator<Item = usize>)> {
        let nodes = self.baseline.tree.nodes.iter().enumerate();
        let of_nodes = nodes.flat_map(|(id, node)| {
            node.first_samples().map(move |sample| (Executor { id: Some(id), is_initializer: false }, sample))
        });
        let of_initializers = self
            .initializers
            .iter()
            .map(|initializer| (Executor { id: initializer.trigger, is_initializer: true }, &initializer.sample));
        of_nodes.chain(of_initializers).map(move |(node, sample)| {
            (node, sample.methods(method_count).chain(sample.covered.iter().map(|&counter| counter as usize)))
        })
    }
}

/// Earlier recordings of the classes that need not run, by their place among the candidates.
pub type Replayed = BTreeMap<usize, Vec<(Pass, Recording)>>;

/// Hears of the class that is running, and of each recording, both as the agent sent it and decoded.
#[derive(Clone, Copy)]
pub struct Listeners<'a> {
    pub on_class: &'a dyn Fn(&str),
    pub on_recording: OnRecording<'a>,
}

type OnRecording<'a> = &'a dyn Fn(&str, Pass, &[u8], &Recording);

struct Runner<'a> {
    launcher: &'a Launcher<'a>,
    classes: &'a [String],
    listeners: Listeners<'a>,
    replayed: Replayed,
    recordings: Recordings,
    first_times: Vec<Duration>,
    is_fit: bool,
    has_restarted: bool,
}

impl Baseline {
    /// One pass of unwoven classes: the reference that `verify` compares with.
    pub fn plain(launcher: &Launcher, classes: &[String]) -> Result<Self> {
        let mut runner =
            Runner::new(launcher, classes, 0, Listeners { on_class: &|_| (), on_recording: &|_, _, _, _| () });
        if launcher.forks_per_class {
            runner.forked_passes(None, |_, _, _| Ok(()))?;
        } else {
            runner.first_pass(None)?;
        }
        runner.retry_failures()?;
        runner.finish(&BTreeSet::new()).map(|probed| probed.baseline)
    }

    /// Runs the tests twice in one JVM, which exposes code that runs only once. Classes whose two
    /// runs differ get a third, which tells that from mere randomness. Classes with a failure are
    /// retried in a JVM of their own.
    pub fn probed(
        launcher: &Launcher,
        program: &Program,
        classes: &[String],
        first_coverage_counter: usize,
        replayed: Replayed,
        listeners: Listeners,
    ) -> Result<Probed> {
        let mut runner = Runner { replayed, ..Runner::new(launcher, classes, first_coverage_counter, listeners) };
        let cached_by_jdk = enum_values_counters(program);
        if runner.live_classes().is_empty() {
            return runner.finish(&cached_by_jdk);
        }

        let watch = &stateful_without_initializer(program);
        if launcher.forks_per_class {
            runner.forked_passes(Some(watch), |runner, worker, class| {
                runner.later_pass(worker, Pass::Second, class, &[])?;
                runner.third_pass(worker, class, &cached_by_jdk)
            })?;
            runner.retry_failures()?;
            return runner.finish(&cached_by_jdk);
        }
        let mut worker = runner.first_pass(Some(watch))?;
        let with_tests = runner.recordings.classes_where(Suite::has_content);
        with_tests.iter().try_for_each(|&class| runner.later_pass(&mut worker, Pass::Second, class, &[]))?;
        with_tests.iter().try_for_each(|&class| runner.third_pass(&mut worker, class, &cached_by_jdk))?;

        // The first JVM would keep its ports and its changes to files from the retries.
        let worker =
            (runner.is_fit && runner.recordings.classes_where(Suite::has_failure).is_empty()).then_some(worker);
        runner.retry_failures()?;
        Ok(Probed { worker, ..runner.finish(&cached_by_jdk)? })
    }
}

impl<'a> Runner<'a> {
    fn new(
        launcher: &'a Launcher<'a>,
        classes: &'a [String],
        first_coverage_counter: usize,
        listeners: Listeners<'a>,
    ) -> Self {
        Self {
            launcher,
            classes,
            listeners,
            replayed: Replayed::new(),
            recordings: Recordings::new(classes, first_coverage_counter),
            first_times: vec![Duration::ZERO; classes.len()],
            is_fit: true,
            has_restarted: false,
        }
    }

    fn live_classes(&self) -> Vec<usize> {
        (0..self.classes.len()).filter(|class| !self.replayed.contains_key(class)).collect()
    }

    /// A test that ends the JVM is left out, and the pass starts again.
    fn first_pass(&mut self, mut watch: Option<&[&str]>) -> Result<Worker> {
        let named = watch;
        'restart: loop {
            let mut worker = self.launcher.start(UNMUTATED_FORM)?;
            for class in self.live_classes() {
                if !self.recordings.is_abandoned(class) {
                    if let Err(death) = self.record(&mut worker, Some(Pass::First), class, &[], watch)? {
                        self.recordings.leave_out(class, Recording::running_id(&death.position), death.cause);
                        self.recordings.start_over();
                        (watch, self.is_fit) = (named, true);
                        continue 'restart;
                    }
                    watch = watch.map(|_| &[][..]);
                }
            }
            return Ok(worker);
        }
    }

    /// Gives each class a JVM of its own, for its first run and then for `repeat`.
    fn forked_passes(
        &mut self,
        watch: Option<&[&str]>,
        repeat: impl Fn(&mut Self, &mut Worker, usize) -> Result<()>,
    ) -> Result<()> {
        let launcher = self.launcher;
        let start = || launcher.start(UNMUTATED_FORM);
        let (mut worker, mut next) = (start()?, start()?);
        for class in self.live_classes() {
            while !self.recordings.is_abandoned(class) {
                let death = self.record(&mut worker, Some(Pass::First), class, &[], watch)?.err();
                let has_tests = self.recordings.holds_for(class, Suite::has_content);
                if has_tests {
                    self.has_restarted = false;
                    repeat(self, &mut worker, class)?;
                }
                if has_tests || death.is_some() {
                    worker = std::mem::replace(&mut next, start()?);
                }
                let Some(death) = death else { break };
                self.recordings.leave_out(class, Recording::running_id(&death.position), death.cause);
            }
        }
        Ok(())
    }

    fn retry_failures(&mut self) -> Result<()> {
        for class in self.recordings.classes_where(Suite::has_failure) {
            self.later_pass(&mut self.launcher.start(UNMUTATED_FORM)?, Pass::Alone, class, &[])?;
        }
        Ok(())
    }

    fn third_pass(&mut self, worker: &mut Worker, class: usize, ignored_counters: &BTreeSet<u32>) -> Result<()> {
        let spared = self.recordings.spared_by_third_pass(class, ignored_counters);
        spared.map_or(Ok(()), |spared| self.later_pass(worker, Pass::Third, class, &spared))
    }

    /// A class that ends its JVM, or blocks, fails that pass.
    fn later_pass(&mut self, worker: &mut Worker, pass: Pass, class: usize, spared: &[String]) -> Result<()> {
        // After a restart, a class has a first run to make up for before its second counts.
        let rehearsal = (self.has_restarted && pass != Pass::Alone).then_some(None);
        for counted_as in rehearsal.into_iter().chain([Some(pass)]) {
            if let Err(death) = self.record(worker, counted_as, class, spared, None)? {
                self.recordings.fail_class(class, pass, &death.cause);
                *worker = self.launcher.start(UNMUTATED_FORM)?;
                self.has_restarted = true;
                break;
            }
        }
        Ok(())
    }

    fn record(
        &mut self,
        worker: &mut Worker,
        pass: Option<Pass>,
        class: usize,
        spared: &[String],
        watch: Option<&[&str]>,
    ) -> Result<Result<(), Death>> {
        let start = Instant::now();
        // The first run has no limit, as in the build.
        let limit = (pass != Some(Pass::First)).then(|| {
            self.first_times[class] * 10 + self.first_times.iter().max().copied().unwrap_or_default() + REPEAT_SLACK
        });
        let keep_waiting = || {
            (self.listeners.on_class)(&self.classes[class]);
            limit.is_none_or(|limit| start.elapsed() < limit)
        };
        let skipped = &[&self.recordings.skipped(class), spared].concat();
        let request = Request::Record { class: &self.classes[class], skipped, watch };
        let decode = |reader: &mut Reader| {
            let sent = reader.rest();
            let recording = Recording::decode(reader)?;
            pass.into_iter()
                .for_each(|pass| (self.listeners.on_recording)(&self.classes[class], pass, sent, &recording));
            Ok(recording)
        };
        let reply = worker.ask(&request, decode, &keep_waiting)?;
        if pass == Some(Pass::First) {
            self.first_times[class] = start.elapsed();
        }
        self.is_fit &= worker.is_fit;
        Ok(reply.map(|recording| {
            if let Some(pass) = pass {
                self.recordings.add(class, pass, recording);
            }
        }))
    }

    fn finish(mut self, ignored_counters: &BTreeSet<u32>) -> Result<Probed> {
        for (class, passes) in self.replayed {
            passes.into_iter().for_each(|(pass, recording)| self.recordings.add(class, pass, recording));
        }
        let (mut tree, permits, initializers) = self.recordings.finish(ignored_counters);
        if self.launcher.forks_per_class {
            tree.isolate_all();
        }
        if let Some((name, failure)) = tree
            .set_aside()
            .find(|(_, failure)| failure.contains("java.lang.VerifyError") && failure.contains("mutabyte"))
        {
            anyhow::bail!("a woven class failed verification in {name}: {failure}");
        }
        if tree.usable_tests() > 0 {
            return Ok(Probed { baseline: Baseline { tree, permits }, initializers, worker: None });
        }
        let failures: Vec<String> =
            tree.set_aside().take(FAILURES_SHOWN).map(|(name, failure)| format!("\n{name}: {failure}")).collect();
        Err(match failures.first() {
            None => no_tests(format!(
                "found no tests in {} candidate classes. Check --test-classes, --target-tests and --exclude-tests, and that --classpath has the engine that the tests are written for.",
                self.classes.len()
            )),
            Some(first) => Exit::TestsCannotRun.because(format!(
                "no test passes without a mutant. {}{}",
                likely_cure(first),
                failures.concat()
            )),
        })
    }
}

fn likely_cure(failure: &str) -> &'static str {
    let cures = [
        ("UnsupportedClassVersionError", "The classes need a newer JVM: choose one with --java-home."),
        ("unaligned versions", "Use the junit-platform-launcher of the same version as junit-platform-engine."),
        (
            "NoSuchMethodError",
            "The class path mixes versions of a library. For JUnit, use the junit-platform-launcher of the same version as junit-platform-engine.",
        ),
        ("ClassNotFoundException", "A class is missing: add its jar to --classpath."),
        ("InaccessibleObjectException", "Pass the build's --add-opens flags with --jvm-arg."),
        ("FileNotFoundException", "Set --working-dir to where the build runs the tests."),
        ("NoSuchFileException", "Set --working-dir to where the build runs the tests."),
    ];
    let known = cures.iter().find(|(symptom, _)| failure.contains(symptom));
    known.map_or("Make them pass, or match the build's test JVM with --jvm-arg and --working-dir.", |(_, cure)| cure)
}

fn stateful_without_initializer<'p>(program: &'p Program) -> Vec<&'p str> {
    let has_variable = |class: &&crate::project::Class| {
        class.file.fields.iter().any(|field| field.is(access::STATIC) && !field.is(access::FINAL))
    };
    program
        .classes
        .iter()
        .filter(has_variable)
        .filter(|class| class.file.find_method(b"<clinit>", b"()V").is_none())
        .map(|class| &*class.stored.name)
        .collect()
}

/// The JDK calls an enum's `values` once and keeps the result, which says nothing about the tests.
fn enum_values_counters(program: &Program) -> BTreeSet<u32> {
    let enums = program.classes.iter().filter(|class| class.file.is_enum());
    enums
        .filter_map(|class| {
            Some(
                (class.first_method
                    + class
                        .file
                        .methods
                        .iter()
                        .position(|method| method.name == b"values" && method.descriptor.starts_with(b"()"))?)
                    as u32,
            )
        })
        .collect()
}
