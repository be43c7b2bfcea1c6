//! The messages between the coordinator and the agent, whose side is in `java-agent`.

use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::bytes::{Put, Reader};

/// A test or a container of tests, numbered across the whole suite.
pub type NodeId = usize;

pub enum Request<'a> {
    Configure {
        counters: usize,
        form: usize,
        drivers: &'a [&'a str],
        driver_settings: &'a [(&'a str, &'a [String])],
        position_file: &'a str,
        temporary_directory: &'a str,
        hooked_classes: &'a [&'a str],
    },
    /// Runs a class unmutated; the reply is a [`Recording`]. `watch` turns on the search for
    /// changes to static state, and names further classes that have no initialiser.
    Record {
        class: &'a str,
        skipped: &'a [String],
        watch: Option<&'a [&'a str]>,
    },
    /// Hot-swaps every copy of these classes, and sets the form that later copies load in.
    Swap {
        classes: &'a [&'a str],
        form: usize,
    },
    Describe {
        root: NodeId,
        class: &'a str,
        driver: usize,
        skipped: &'a [String],
        nodes: &'a [NodeDescription<'a>],
    },
    Permit(&'a Permits),
    /// The reply is a [`TrialReport`].
    Trial {
        slot: Slot,
        renew: bool,
        /// Whether to wait, from the start, for a turn at the outside world.
        needs_turn: bool,
        mutant: Option<usize>,
        limits: &'a Limits,
        masked: &'a [NodeId],
        launches: &'a [Launch],
    },
    /// Hot-swaps every copy of these classes for the given bytes, for good.
    Define(&'a [(&'a str, Vec<u8>)]),
    /// Starts to trace the calls of one method, and with `deeply` the state that they leave.
    Trace {
        method: usize,
        deeply: bool,
    },
    /// The reply is the [`Sightings`] since the last such request.
    Collect,
}

pub struct NodeDescription<'a> {
    pub node: NodeId,
    pub id: &'a str,
    pub display_name: &'a str,
    pub steps: u64,
    pub time: Duration,
    pub arguments: &'a [u8],
}

/// What the baseline did to files, and so what a mutant may do.
#[derive(Default)]
pub struct Permits {
    pub files: Vec<String>,
    pub trees: Vec<String>,
    /// Relative to the temporary directory: what the tests write each time, and all that they write.
    pub rewritten_temporary_files: Vec<String>,
    pub temporary_files: Vec<String>,
}

/// The states that a worker keeps side by side. All but the first have a loader of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    Application,
    Warm,
    Fresh,
}

/// When a test counts as hung. Factors apply to what that test took in the baseline.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Whether plain tests may be called without their framework.
    pub shortcuts: bool,
    /// Zero for no limit on steps.
    pub step_factor: u64,
    pub step_slack: u64,
    /// Past its step limit, a test must also pass one of these two.
    pub step_ceiling: u64,
    pub cpu: Duration,
    pub clock_factor: u64,
    pub clock_slack: Duration,
    /// Whether `clock_slack` is one limit for the whole trial.
    pub one_clock: bool,
}

/// Tests of one class that go to their framework together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Launch {
    pub root: NodeId,
    pub selected: Vec<NodeId>,
}

fn texts(out: &mut Vec<u8>, texts: &[impl AsRef<str>]) {
    out.list(texts, |out, text| out.blob(text.as_ref().as_bytes()));
}

fn numbers(out: &mut Vec<u8>, numbers: &[usize]) {
    out.list(numbers, |out, &number| out.u32(number as u32));
}

fn number(reader: &mut Reader) -> Result<usize> {
    Ok(reader.u32()? as usize)
}

impl Request<'_> {
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut message = Vec::new();
        let out = &mut message;
        match *self {
            Self::Configure {
                counters,
                form,
                drivers,
                driver_settings,
                position_file,
                temporary_directory,
                hooked_classes,
            } => {
                out.u8(0);
                out.u32(counters as u32);
                out.u32(form as u32);
                texts(out, drivers);
                out.list(driver_settings, |out, (name, values)| {
                    out.blob(name.as_bytes());
                    texts(out, values);
                });
                out.blob(position_file.as_bytes());
                out.blob(temporary_directory.as_bytes());
                texts(out, hooked_classes);
            }
            Self::Record { class, skipped, watch } => {
                out.u8(1);
                out.blob(class.as_bytes());
                texts(out, skipped);
                out.u8(watch.is_some().into());
                texts(out, watch.unwrap_or_default());
            }
            Self::Swap { classes, form } => {
                out.u8(2);
                texts(out, classes);
                out.u32(form as u32);
            }
            Self::Describe { root, class, driver, skipped, nodes } => {
                out.u8(3);
                out.u32(root as u32);
                out.blob(class.as_bytes());
                out.u32(driver as u32);
                texts(out, skipped);
                out.list(nodes, |out, node| {
                    out.u32(node.node as u32);
                    out.blob(node.id.as_bytes());
                    out.blob(node.display_name.as_bytes());
                    out.u64(node.steps);
                    out.u64(node.time.as_nanos() as u64);
                    out.blob(node.arguments);
                });
            }
            Self::Permit(permits) => {
                out.u8(4);
                [&permits.files, &permits.trees, &permits.rewritten_temporary_files, &permits.temporary_files]
                    .into_iter()
                    .for_each(|paths| texts(out, paths));
            }
            Self::Trial { slot, renew, needs_turn, mutant, limits, masked, launches } => {
                out.raw(&[5, slot as u8, renew.into(), needs_turn.into()]);
                out.u32(mutant.map_or(u32::MAX, |mutant| mutant as u32));
                out.u8(limits.shortcuts.into());
                let (cpu, clock_slack) = (limits.cpu.as_nanos() as u64, limits.clock_slack.as_nanos() as u64);
                [limits.step_factor, limits.step_slack, limits.step_ceiling, cpu, limits.clock_factor, clock_slack]
                    .into_iter()
                    .for_each(|limit| out.u64(limit));
                out.u8(limits.one_clock.into());
                numbers(out, masked);
                out.list(launches, |out, launch| {
                    out.u32(launch.root as u32);
                    numbers(out, &launch.selected);
                });
            }
            Self::Define(classes) => {
                out.u8(6);
                out.list(classes, |out, (name, bytes)| {
                    out.blob(name.as_bytes());
                    out.blob(bytes);
                });
            }
            Self::Trace { method, deeply } => {
                out.raw(&[7, deeply.into()]);
                out.u32(method as u32);
            }
            Self::Collect => out.u8(8),
        }
        message
    }
}

/// See `Driver.Kind`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeKind {
    Test,
    Container,
    Atomic,
    Transparent,
}

pub enum Event {
    Started {
        id: String,
        display_name: String,
        kind: NodeKind,
    },
    Finished {
        id: String,
        failure: Option<String>,
        /// As `Arguments.java` encodes them; empty unless it is an invocation that can be replayed.
        arguments: Vec<u8>,
    },
    InitializerStarts(String),
    InitializerEnds(String),
    /// What ran since the event before: pairs of a counter and its count.
    Counts {
        steps: u64,
        time: Duration,
        counts: Vec<(u32, u32)>,
    },
    /// The classes whose static state has changed since the last check; an empty name is the JDK.
    StateChecked(Vec<String>),
}

pub struct Recording {
    /// Whether the tests bound a fixed port or changed a file outside the temporary directory.
    pub used_shared: bool,
    pub changed_files: Vec<String>,
    /// New files outside the working directory, which are not removed.
    pub new_files: Vec<String>,
    pub temporary_files: Vec<String>,
    pub events: Vec<Event>,
}

impl Recording {
    pub fn decode(reader: &mut Reader) -> Result<Self> {
        let used_shared = reader.u8()? != 0;
        let (changed_files, new_files, temporary_files) =
            (reader.list(Reader::text)?, reader.list(Reader::text)?, reader.list(Reader::text)?);
        let mut events = Vec::new();
        while !reader.rest().is_empty() {
            events.push(Event::decode(reader)?);
        }
        Ok(Self { used_shared, changed_files, new_files, temporary_files, events })
    }

    /// The id of the node that a dead worker had started and not finished, if it is known.
    pub fn running_id(position: &[u8]) -> Option<String> {
        Reader::new(position).text().ok().filter(|id| !id.is_empty())
    }
}

impl Event {
    fn decode(reader: &mut Reader) -> Result<Self> {
        let kinds = [NodeKind::Test, NodeKind::Container, NodeKind::Atomic, NodeKind::Transparent];
        Ok(match reader.u8()? {
            0 => Self::Started {
                id: reader.text()?,
                display_name: reader.text()?,
                kind: *kinds.get(usize::from(reader.u8()?)).context("unknown kind of test")?,
            },
            1 => Self::Finished {
                id: reader.text()?,
                failure: Some(reader.text()?).filter(|failure| !failure.is_empty()),
                arguments: reader.blob()?.to_vec(),
            },
            2 => Self::InitializerStarts(reader.text()?),
            3 => Self::InitializerEnds(reader.text()?),
            4 => Self::Counts {
                steps: reader.u64()?,
                time: Duration::from_nanos(reader.u64()?),
                counts: reader.list(|reader| Ok((reader.u32()?, reader.u32()?)))?,
            },
            5 => Self::StateChecked(reader.list(Reader::text)?),
            tag => bail!("unknown event {tag}"),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Failed,
    OutOfSteps,
    OutOfTime,
    /// The JVM exited, crashed or outgrew its memory.
    Died,
}

/// The first test of a trial that did not pass.
#[derive(Clone, Debug)]
pub struct Setback {
    pub ending: Ending,
    pub launch: usize,
    pub node: NodeId,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct TrialReport {
    pub setback: Option<Setback>,
    pub reached: bool,
    /// What the tests were not allowed to do to a file.
    pub refusal: Option<String>,
    pub tests_run: usize,
    /// Selected nodes that passed without executing the mutant.
    pub unreached: Vec<NodeId>,
    /// Selected nodes that did not run, or not with the arguments that they had in the baseline.
    pub missing: Vec<NodeId>,
    /// The methods that ran, if the launcher watches for the cache.
    pub executed: Vec<usize>,
    /// Masked nodes that failed within their limits.
    pub masked_failures: Vec<NodeId>,
}

impl TrialReport {
    pub fn decode(reader: &mut Reader) -> Result<Self> {
        let endings = [None, Some(Ending::Failed), Some(Ending::OutOfSteps), Some(Ending::OutOfTime)];
        let ending = endings.get(usize::from(reader.u8()?)).context("unknown ending")?;
        let (launch, node, message) = (number(reader)?, number(reader)?, reader.text()?);
        Ok(Self {
            setback: ending.map(|ending| Setback { ending, launch, node, message }),
            reached: reader.u8()? != 0,
            refusal: Some(reader.text()?).filter(|refusal| !refusal.is_empty()),
            tests_run: number(reader)?,
            unreached: reader.list(number)?,
            missing: reader.list(number)?,
            executed: reader.list(|reader| number(reader).and_then(|method| reader.u32().map(|_count| method)))?,
            masked_failures: reader.list(number)?,
        })
    }

    /// `None` if the worker died before it had started a test of these launches.
    pub fn of_death(
        death: super::Death,
        launches: &[Launch],
        root_of: impl Fn(NodeId) -> Option<NodeId>,
    ) -> Option<Self> {
        let position = &mut Reader::new(&death.position);
        let (launch, node) = (number(position).ok()?, number(position).ok()?);
        let setback = Setback { ending: Ending::Died, launch, node, message: death.cause };
        (root_of(node)? == launches.get(launch)?.root).then(|| Self {
            setback: Some(setback),
            reached: true,
            tests_run: 1,
            ..Self::default()
        })
    }
}

/// What the watching forms have reported. Values are written as in Java.
#[derive(Default)]
pub struct Sightings {
    pub operands: Vec<OperandsSeen>,
    pub trace: Trace,
}

pub struct OperandsSeen {
    pub number: usize,
    /// Whether there were more than were kept.
    pub is_sample: bool,
    /// The distinct sets of operands.
    pub values: Vec<Vec<String>>,
}

/// The outermost calls of the traced method.
#[derive(Default, PartialEq)]
pub struct Trace {
    /// Whether each call returned, on one thread, and all the state that it left could be read.
    pub is_complete: bool,
    pub steps: u64,
    /// Of each call's result and state, in order.
    pub fingerprint: u64,
    /// The first calls' results. An object that is no plain value is shown by its class, in angle brackets.
    pub results: Vec<String>,
}

impl Sightings {
    pub fn decode(reader: &mut Reader) -> Result<Self> {
        let operands = reader.list(|reader| {
            Ok(OperandsSeen {
                number: number(reader)?,
                is_sample: reader.u8()? != 0,
                values: reader.list(|reader| reader.list(Reader::text))?,
            })
        })?;
        let trace = Trace {
            is_complete: reader.u8()? != 0,
            steps: reader.u64()?,
            fingerprint: reader.u64()?,
            results: reader.list(Reader::text)?,
        };
        Ok(Self { operands, trace })
    }
}
