//! The probe form: the original behaviour, plus counts of what each mutant would have changed.

use std::cell::LazyCell;
use std::collections::HashMap;

use anyhow::Result;

use super::coverage::Layout;
use super::effects::Effects;
use super::infection;
use super::instrument::Method;
use super::{Counters, Numbered, count_steps, instrument_covering};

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

/// The class, and for each of each method's mutants its probe, if the method has room for any.
pub(super) fn weave(
    class: &Class,
    methods: &[Method],
    mutants: &[Vec<Numbered>],
    counters: Counters,
    effects: &Effects,
    coverage: &Layout,
) -> Result<(Vec<u8>, Vec<Option<Probe>>)> {
    let mut file = class.file.clone();
    let mut all = Vec::new();
    for (&method, mutants) in methods.iter().zip(mutants) {
        let (body, mut probes) = (method.body, HashMap::new());
        let fits = instrument_covering(&mut file, method, coverage, mutants, |emitter, site, edits| {
            let can_only_throw = LazyCell::new(|| site.is_some_and(|site| effects.can_only_throw(body, site)));
            for &(number, edit) in edits {
                emitter.call_with(counters.reached(number), "count", "(I)V")?;
                let probe = match edit.infection {
                    Infection::CallHasEffect if *can_only_throw => Probe::UnlessSignalled,
                    _ => infection::before(emitter, edit, counters.signal(number))?,
                };
                probes.insert(number, probe);
            }
            if site.is_some() {
                emitter.editor.keep();
            }
            edits.iter().try_for_each(|&(number, edit)| {
                infection::after(emitter, &edit.infection, probes[&number], counters.signal(number))
            })
        })?;
        let otherwise = (!fits && count_steps(&mut file, method)?).then_some(Probe::WhenMethodRuns);
        all.extend(mutants.iter().map(|(number, _)| if fits { probes.get(number).copied() } else { otherwise }));
    }
    Ok((file.to_bytes(), all))
}
