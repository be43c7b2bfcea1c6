//! The probe form: the original behaviour, plus counts of what each mutant would have changed.
//!
//! A probe has no branch, never throws and never calls the user's code.

use std::collections::HashMap;

use anyhow::Result;

use super::effects::Effects;
use super::{Counters, Emitter, Numbered, count_steps, in_method, instrument};
use crate::classfile::descriptor::words;
use crate::classfile::op::*;
use crate::mutate::{Body, Infection};
use crate::project::Class;

/// How a mutant's two counters tell whether it infected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    /// Every time it was reached. The signal, if any, counts a jump not taken.
    WhenReached,
    WhenSignalled,
    /// The signal counts normal returns from a call that can do nothing but throw.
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
) -> Result<(Vec<u8>, HashMap<usize, Probe>)> {
    let mut file = class.file.clone();
    let mut probes = HashMap::new();
    for body in bodies {
        let (counter, mutants) = (class.first_method + body.index, in_method(mutants, body));
        let fits = instrument(&mut file, body, counter, true, &mutants, |emitter, site, mutations| {
            let mut signals_after = Vec::new();
            for (number, mutation) in mutations {
                let signal = counters.signal(*number);
                emitter.call_with(counters.reached(*number), "count", "(I)V")?;
                let probe = match &mutation.infection {
                    Infection::CallHasEffect if effects.can_only_throw(body, site) => Probe::UnlessSignalled,
                    infection => compare(emitter, body.op(site), infection, signal)?,
                };
                if probe == Probe::UnlessSignalled || mutation.infection == Infection::OtherBranch {
                    signals_after.push(signal);
                }
                probes.insert(*number, probe);
            }
            emitter.editor.keep();
            signals_after.into_iter().try_for_each(|signal| emitter.call_with(signal, "count", "(I)V"))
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

/// Emits the test of the operands that are on the stack, and leaves them there.
fn compare(emitter: &mut Emitter, op: u8, infection: &Infection, signal: usize) -> Result<Probe> {
    match infection {
        Infection::Always | Infection::OtherBranch | Infection::CallHasEffect => return Ok(Probe::WhenReached),
        Infection::OperandsEqual => {
            let copy: &[u8] = if op <= IFLE { &[DUP, ICONST_0] } else { &[DUP2] };
            copy.iter().for_each(|&op| emitter.op(op));
            emitter.call_with(signal, "countIfEqual", "(III)V")?;
        }
        Infection::ValueIsNot(value, constant) => {
            emitter.op(if words(value) == 2 { DUP2 } else { DUP });
            emitter.steps(constant)?;
            count_if_different(emitter, value[0], signal)?;
        }
        Infection::OtherResultFrom(other) => compare_results(emitter, op, *other, signal)?,
    }
    Ok(Probe::WhenSignalled)
}

fn compare_results(emitter: &mut Emitter, op: u8, other: u8, signal: usize) -> Result<()> {
    // Opcode families list their types in the same order: int, long, float, double.
    let left = if op <= DREM { (op - IADD) % 4 } else { (op - ISHL) % 2 };
    let right = if (ISHL..=LUSHR).contains(&op) { 0 } else { left };
    let load_operands = |emitter: &mut Emitter| {
        emitter.scratch(ILOAD + left, 0);
        emitter.scratch(ILOAD + right, 2);
    };
    emitter.scratch(ISTORE + right, 2);
    emitter.scratch(ISTORE + left, 0);
    for op in [op, other] {
        load_operands(emitter);
        match op {
            IDIV | IREM => emitter.call_with(signal, "safeDivisor", "(II)I")?,
            LDIV | LREM => emitter.call_with(signal, "safeDivisor", "(JI)J")?,
            _ => {}
        }
        emitter.op(op);
    }
    count_if_different(emitter, b"IJFD"[usize::from(left)], signal)?;
    load_operands(emitter);
    Ok(())
}

fn count_if_different(emitter: &mut Emitter, type_letter: u8, signal: usize) -> Result<()> {
    let descriptor = match type_letter {
        b'I' => "(III)V",
        b'J' => "(JJI)V",
        b'F' => "(FFI)V",
        b'D' => "(DDI)V",
        _ => "(Ljava/lang/Object;Ljava/lang/Object;I)V",
    };
    emitter.call_with(signal, "countIfDifferent", descriptor)
}
