//! The probe form: the original behaviour, plus counts of what each mutant would have changed.

use std::collections::HashMap;

use anyhow::Result;

use super::coverage::Layout;
use super::effects::Effects;
use super::infection;
use super::{Counters, Numbered, count_steps, in_method, instrument_covering};

use crate::mutate::{Body, Infection};
use crate::project::Class;

/// How a mutant's two counters tell whether it infected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    /// Every time it was reached. The signal, if any, counts a jump not taken.
    WhenReached,
    WhenSignalled,
    /// The signal counts the times that a call which can only throw gave what its removal gives.
    UnlessSignalled,
    /// Its method had no room for probes, so each call of the method counts.
    WhenMethodRuns,
}

impl Probe {
    pub fn infected(self, reached: u32, signal: u32) -> bool {
        match self {
            Self::WhenReached | Self::WhenMethodRuns => reached != 0,
            Self::WhenSignalled => signal != 0,
            Self::UnlessSignalled => reached != signal,
        }
    }
}

pub(super) fn weave(
    class: &Class,
    bodies: &[Body],
    mutants: &[Numbered],
    counters: Counters,
    effects: &Effects,
    coverage: &Layout,
) -> Result<(Vec<u8>, HashMap<usize, Probe>)> {
    let mut file = class.file.clone();
    let mut probes = HashMap::new();
    for body in bodies {
        let (counter, mutants) = (class.first_method + body.index, in_method(mutants, body));
        let fits = instrument_covering(&mut file, body, counter, coverage, &mutants, |emitter, site, mutations| {
            for (number, mutation) in mutations {
                emitter.call_with(counters.reached(*number), "count", "(I)V")?;
                let probe = match &mutation.infection {
                    Infection::CallHasEffect if effects.can_only_throw(body, site) => Probe::UnlessSignalled,
                    test => infection::before(emitter, test, &mutation.replacement, counters.signal(*number))?,
                };
                probes.insert(*number, probe);
            }
            emitter.editor.keep();
            mutations.iter().try_for_each(|(number, mutation)| {
                infection::after(emitter, &mutation.infection, probes[number], counters.signal(*number))
            })
        })?;
        if !fits {
            probes.retain(|number, _| mutants.iter().all(|mutant| mutant.0 != *number));
            if count_steps(&mut file, body, counter)? {
                probes.extend(mutants.iter().map(|mutant| (mutant.0, Probe::WhenMethodRuns)));
            }
        }
    }
    Ok((file.to_bytes(), probes))
}
