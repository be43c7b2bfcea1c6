//! The schema form: every mutant of a class behind a switch on the active mutant's number.

use anyhow::Result;

use super::instrument::{AtSite, Method};
use super::{Emitter, Numbered, count_steps, instrument, loops};
use crate::classfile::Insn;
use crate::classfile::op::{GOTO, IF_ICMPGT, IF_ICMPLT, IF_ICMPNE, NOP, falls_through};
use crate::mutate::{Body, Step};
use crate::project::Class;

type Bytes = Vec<u8>;

/// The schemas of a class, and for each of each method's mutants the one that holds it. There is more
/// than one only where a method cannot hold all its switches at once.
pub(super) fn weave(
    class: &Class,
    methods: &[Method],
    mutants: &[Vec<Numbered>],
) -> Result<(Vec<Bytes>, Vec<Option<usize>>)> {
    let mut placed: Vec<Vec<Option<usize>>> = vec![Vec::new(); methods.len()];
    // How many fitted last time is the best guess for the next.
    let mut batches: Vec<usize> = mutants.iter().map(Vec::len).collect();
    let mut schemas = Vec::new();
    while placed.iter().zip(mutants).any(|(placed, mutants)| placed.len() < mutants.len()) {
        let (mut file, mut holds_any) = (class.file.clone(), false);
        for (index, &method) in methods.iter().enumerate() {
            let (placed, batch) = (&mut placed[index], &mut batches[index]);
            let waiting = &mutants[index][placed.len()..];
            *batch = waiting.len().min(*batch);
            while *batch > 0 && !instrument(&mut file, method, &waiting[..*batch], switch)? {
                *batch /= 2;
            }
            placed.resize(placed.len() + *batch, Some(schemas.len()));
            if *batch == 0 {
                count_steps(&mut file, method)?;
                // Earlier methods may have filled the pool, and then a later schema has room.
                if holds_any {
                    *batch = waiting.len();
                } else {
                    placed.resize(mutants[index].len(), None);
                }
            } else {
                holds_any = true;
            }
        }
        schemas.push(file.to_bytes());
    }
    Ok((schemas, placed.concat()))
}

/// The original comes last, so that the frame after the switch takes its types.
pub(super) fn switch(emitter: &mut Emitter, site: Option<usize>, edits: &AtSite) -> Result<()> {
    let original = emitter.editor.label();
    if let [(first, _), _, .., (last, _)] = *edits {
        // Mutants come in the order of their numbers, so two comparisons pass by any number of them.
        for (bound, is_beyond) in [(first, IF_ICMPLT), (last, IF_ICMPGT)] {
            emitter.active_mutant()?;
            emitter.int(bound)?;
            emitter.editor.jump(is_beyond, original);
        }
    }
    for &(number, edit) in edits {
        let next = emitter.editor.label();
        emitter.active_mutant()?;
        emitter.int(number)?;
        emitter.editor.jump(IF_ICMPNE, next);
        emitter.call("reach", "()V")?;
        if site.is_some_and(|site| edit.replacement.iter().any(|step| starts_loop(emitter.body, site, step))) {
            emitter.call("step", "()V")?;
        }
        loops::before_replacement(emitter, &edit.replacement)?;
        emitter.steps(&edit.replacement)?;
        match edit.replacement.last() {
            Some(Step::Insn(last)) if !falls_through(last.op) => {}
            Some(Step::WithoutCase(_)) => {}
            _ => emitter.steps(&[Step::jump(GOTO, site.map_or(0, |site| site + 1))])?,
        }
        emitter.editor.bind(next);
    }
    emitter.editor.bind(original);
    match site {
        Some(_) => emitter.editor.keep(),
        None => emitter.op(NOP),
    }
    Ok(())
}

/// Whether a step jumps back where the original does not, so that nothing counts the iterations yet.
fn starts_loop(body: &Body, site: usize, step: &Step) -> bool {
    let jumps_back = |insn: &Insn| insn.targets().any(|target| target <= site);
    matches!(step, Step::Insn(insn) if jumps_back(insn)) && !jumps_back(&body.code.insns[site])
}
