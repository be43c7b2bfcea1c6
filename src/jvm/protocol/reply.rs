//! What the agent answers.

use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::{Launch, NodeId};
use crate::bytes::Reader;
use crate::jvm::Death;

fn number(reader: &mut Reader) -> Result<usize> {
    Ok(reader.u32()? as usize)
}

/// See `Driver.Kind`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeKind {
    Test,
    Container,
    Atomic,
    Transparent,
    Audited,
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
    /// Whether the tests bound a fixed port or changed one of the `changed_files`.
    pub used_shared: bool,
    /// Changed or made outside the temporary directory, and to be put back.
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
        let kinds = [NodeKind::Test, NodeKind::Container, NodeKind::Atomic, NodeKind::Transparent, NodeKind::Audited];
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
    pub fn of_death(death: Death, launches: &[Launch], root_of: impl Fn(NodeId) -> Option<NodeId>) -> Option<Self> {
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
