//! What the coordinator asks of the agent.

use std::time::Duration;

use super::NodeId;
use crate::bytes::Put;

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
    /// Runs a class unmutated; the reply is a [`super::Recording`]. `watch` turns on the search for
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
    /// The reply is a [`super::TrialReport`].
    Trial {
        slot: Slot,
        renew: bool,
        /// What a new loader in [`Slot::Fresh`] loads in place of these classes' last forms.
        own_classes: &'a [(&'a str, Vec<u8>)],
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
    /// The reply is the [`super::Sightings`] since the last such request.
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
    /// Whether an invocation may be called so too, with the arguments that it had in the baseline.
    pub replays: bool,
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

fn class_files(out: &mut Vec<u8>, classes: &[(&str, Vec<u8>)]) {
    out.list(classes, |out, (name, bytes)| {
        out.blob(name.as_bytes());
        out.blob(bytes);
    });
}

fn numbers(out: &mut Vec<u8>, numbers: &[usize]) {
    out.list(numbers, |out, &number| out.u32(number as u32));
}

impl Request<'_> {
    pub fn encode(&self) -> Vec<u8> {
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
            Self::Trial { slot, renew, own_classes, needs_turn, mutant, limits, masked, launches } => {
                out.raw(&[5, slot as u8, renew.into()]);
                class_files(out, own_classes);
                out.u8(needs_turn.into());
                out.u32(mutant.map_or(u32::MAX, |mutant| mutant as u32));
                out.raw(&[limits.shortcuts.into(), limits.replays.into()]);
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
                class_files(out, classes);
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
