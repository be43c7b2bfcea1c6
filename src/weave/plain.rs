//! The plain form: one mutant, and nothing else.

use anyhow::{Context, Result};

use super::Emitter;
use crate::mutate::{Body, Mutant, Step};
use crate::project::Program;

/// Each class that the mutant changes, as it would be with that one edit made.
pub fn plain(program: &Program, mutant: &Mutant) -> Result<Vec<(usize, Vec<u8>)>> {
    let mut methods = mutant.methods();
    methods.sort_by_key(|&(class, _)| (class != mutant.class, class));
    let edit_class = |methods: &[(usize, usize)]| {
        let class = methods[0].0;
        Ok((class, edit(program, mutant, methods).map_err(|error| program.classes[class].unreadable(&error))?))
    };
    methods.chunk_by(|a, b| a.0 == b.0).map(edit_class).collect()
}

/// The methods are of one class.
fn edit(program: &Program, mutant: &Mutant, methods: &[(usize, usize)]) -> Result<Vec<u8>> {
    let original = &program.classes[methods[0].0].file;
    let mut file = original.clone();
    for &(class, method) in methods {
        let body = Body::decode(original, method)?.context("a mutant lies in a method without code")?;
        let edits = mutant.edits(class, &body)?;
        let replacement = |site| edits.iter().find(|edit| edit.site == site).map(|edit| &edit.replacement[..]);
        let mut emitter = Emitter::new(&body, &mut file.pool);
        emitter.steps(replacement(None).unwrap_or_default())?;
        for site in 0..body.code.insns.len() {
            emitter.editor.begin(site);
            emitter.steps(replacement(Some(site)).unwrap_or_default())?;
            if matches!(replacement(Some(site)), None | Some([Step::WithoutCase(_)])) {
                emitter.editor.keep();
            }
        }
        let code = emitter.finish()?;
        file.set_code(method, code)?;
    }
    Ok(file.to_bytes())
}
