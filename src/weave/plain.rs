//! The plain form: one mutant, and nothing else.

use anyhow::{Context, Result};

use super::Emitter;
use crate::mutate::{Body, Mutant, Mutation};
use crate::project::Program;

/// Each class that the mutant changes, as it would be with that one edit made.
pub fn plain(program: &Program, mutant: &Mutant) -> Result<Vec<(usize, Vec<u8>)>> {
    let bytes = edit(program, mutant).map_err(|error| program.classes[mutant.class].unreadable(&error))?;
    Ok(vec![(mutant.class, bytes)])
}

fn edit(program: &Program, mutant: &Mutant) -> Result<Vec<u8>> {
    let original = &program.classes[mutant.class].file;
    let body = Body::decode(original, mutant.method)?.context("a mutant lies in a method without code")?;
    let mut file = original.clone();
    let mut emitter = Emitter::new(&body, &mut file.pool);
    for site in 0..body.code.insns.len() {
        emitter.editor.begin(site);
        if mutant.sites.contains(&site) {
            emitter.steps(&mutation(mutant, &body, site)?.replacement)?;
        } else {
            emitter.editor.keep();
        }
    }
    let code = emitter.finish()?;
    file.set_code(mutant.method, code)?;
    Ok(file.to_bytes())
}

pub(super) fn mutation(mutant: &Mutant, body: &Body, site: usize) -> Result<Mutation> {
    mutant.operator.mutate(body, site).context("an operator does not apply to a copy of its site")
}
