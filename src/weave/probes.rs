//! The probe form: the original behaviour, plus counts of what each mutant would have changed.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::coverage::Layout;
use super::effects::Effects;
use super::instrument::Method;
use super::{Counters, Numbered, count_steps, infection, instrument_covering};
use crate::mutate::Infection;
use crate::project::Class;

/// How a mutant's two counters tell whether it infected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    /// Every time it was reached. The signal, if any, counts a jump not taken.
    WhenReached,
    WhenSignalled,
    /// As `WhenSignalled`, but it changes only a result, which callers may [discard](super::Counters::discarded).
    WhenResultDiffers,
    /// The signal counts the times that a call which can only throw gave what its removal gives.
    UnlessSignalled,
    /// Its method had no room for probes, so each call of the method counts.
    WhenMethodRuns,
}

impl Probe {
    pub fn infected(self, reached: u32, signal: u32) -> bool {
        match self {
            Self::WhenReached | Self::WhenMethodRuns => reached != 0,
            Self::WhenSignalled | Self::WhenResultDiffers => signal != 0,
            Self::UnlessSignalled => reached != signal,
        }
    }
}

/// A mutant's probe, with the counter of the times that it was reached.
#[derive(Clone, Copy, PartialEq)]
pub struct Gauge {
    pub probe: Probe,
    pub reached: usize,
}

/// The class, and for each of each method's mutants its gauge, if the method has room for any.
/// The mutants that lie only at one and the same instruction count their visits together.
pub(super) fn weave(
    class: &Class,
    methods: &[Method],
    mutants: &[Vec<Numbered>],
    counters: Counters,
    effects: &Effects,
    coverage: &Layout,
    has_one_method: impl Fn(usize) -> bool,
) -> Result<(Vec<u8>, Vec<Option<Gauge>>)> {
    let mut file = class.file.clone();
    let mut all = Vec::new();
    for (&method, mutants) in methods.iter().zip(mutants) {
        let (body, mut gauges) = (method.body, HashMap::new());
        let edited_once = mutants.iter().filter(|(number, edits)| edits.len() == 1 && has_one_method(*number));
        let can_share: HashSet<usize> = edited_once.map(|(number, _)| *number).collect();
        let fits = instrument_covering(&mut file, method, coverage, mutants, |emitter, site, edits| {
            let can_only_throw = LazyCell::new(|| site.is_some_and(|site| effects.can_only_throw(body, site)));
            let mut shared = None;
            for &(number, edit) in edits {
                let own = counters.reached(number);
                let reached = if can_share.contains(&number) { *shared.get_or_insert(own) } else { own };
                if reached == own {
                    emitter.call_with(own, "count", "(I)V")?;
                }
                let probe = match edit.infection {
                    Infection::CallHasEffect if *can_only_throw => Probe::UnlessSignalled,
                    _ => infection::before(emitter, edit, counters.signal(number))?,
                };
                gauges.insert(number, Gauge { probe, reached });
            }
            if site.is_some() {
                emitter.editor.keep();
            }
            edits.iter().try_for_each(|&(number, edit)| {
                infection::after(emitter, &edit.infection, gauges[&number].probe, counters.signal(number))
            })
        })?;
        let by_method = Gauge { probe: Probe::WhenMethodRuns, reached: method.counter };
        let otherwise = (!fits && count_steps(&mut file, method)?).then_some(by_method);
        all.extend(mutants.iter().map(|(number, _)| if fits { gauges.get(number).copied() } else { otherwise }));
    }
    Ok((file.to_bytes(), all))
}
