//! The schema form: every mutant of a class behind a switch on the active mutant's number.

use std::collections::HashMap;

use anyhow::Result;

use super::{Emitter, Numbered, count_steps, in_method, instrument};
use crate::classfile::op::{GOTO, IF_ICMPNE, falls_through};
use crate::classfile::{Insn, Operand};
use crate::mutate::{Body, Mutation, Step};
use crate::project::Class;

type Bytes = Vec<u8>;

/// The schemas of a class, and which one holds each mutant. There is more than one only where a
/// method cannot hold all its switches at once.
pub(super) fn weave(
    class: &Class,
    bodies: &[Body],
    mutants: &[Numbered],
) -> Result<(Vec<Bytes>, HashMap<usize, usize>)> {
    let mut waiting: Vec<Vec<Numbered>> = bodies.iter().map(|body| in_method(mutants, body)).collect();
    let (mut schemas, mut placed) = (Vec::new(), HashMap::new());
    while waiting.iter().any(|mutants| !mutants.is_empty()) {
        let mut file = class.file.clone();
        for (body, waiting) in bodies.iter().zip(&mut waiting) {
            let counter = class.first_method + body.index;
            let mut taken = waiting.len();
            while taken > 0 && !instrument(&mut file, body, counter, true, &waiting[..taken], switch)? {
                taken /= 2;
            }
            if taken == 0 {
                count_steps(&mut file, body, counter)?;
                waiting.clear();
            }
            placed.extend(waiting.drain(..taken).map(|(number, _)| (number, schemas.len())));
        }
        schemas.push(file.to_bytes());
    }
    Ok((schemas, placed))
}

/// The original comes last, so that the frame after the switch takes its types.
fn switch(emitter: &mut Emitter, site: usize, mutations: &[(usize, Mutation)]) -> Result<()> {
    for (number, mutation) in mutations {
        let next = emitter.editor.label();
        emitter.active_mutant()?;
        emitter.int(*number)?;
        emitter.editor.jump(IF_ICMPNE, next);
        emitter.call("reach", "()V")?;
        emitter.steps(&mutation.replacement)?;
        match mutation.replacement.last() {
            Some(Step::Insn(last)) if !falls_through(last.op) => {}
            Some(Step::WithoutCase(_)) => {}
            _ => emitter.editor.push(Insn::new(GOTO, Operand::Target(site + 1))),
        }
        emitter.editor.bind(next);
    }
    emitter.editor.keep();
    Ok(())
}
