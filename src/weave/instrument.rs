//! What probes and schemas share: counting calls and loop iterations, and finding each mutant's sites.

use anyhow::Result;

use super::coverage::{Layout, MethodProbes};

use super::{Emitter, Numbered};
use crate::classfile::{ClassFile, TooLarge};
use crate::mutate::{Body, Edit};

/// The edits to one instruction, each with its mutant's number.
pub(super) type AtSite<'e> = [(usize, &'e Edit)];

/// Rewrites a method so that it counts its calls and, if `count_loops`, its loop iterations.
/// `at_site` emits each instruction that has mutants, or the mutants on entry. Returns whether the result fits.
pub(super) fn instrument(
    file: &mut ClassFile<'_>,
    body: &Body,
    counter: usize,
    count_loops: bool,
    mutants: &[Numbered],
    at_site: impl FnMut(&mut Emitter, Option<usize>, &AtSite) -> Result<()>,
) -> Result<bool> {
    rewrite(file, body, counter, count_loops, None, mutants, at_site)
}

/// As [`instrument`], with the method's coverage probes if it has room for them too.
pub(super) fn instrument_covering(
    file: &mut ClassFile<'_>,
    body: &Body,
    counter: usize,
    coverage: &Layout,
    mutants: &[Numbered],
    mut at_site: impl FnMut(&mut Emitter, Option<usize>, &AtSite) -> Result<()>,
) -> Result<bool> {
    let mut attempt = |probes: Option<&MethodProbes>| rewrite(file, body, counter, true, probes, mutants, &mut at_site);
    Ok(coverage.weave(body, counter, |probes| attempt(Some(probes)))? || attempt(None)?)
}

fn rewrite(
    file: &mut ClassFile<'_>,
    body: &Body,
    counter: usize,
    count_loops: bool,
    coverage: Option<&MethodProbes>,
    mutants: &[Numbered],
    mut at_site: impl FnMut(&mut Emitter, Option<usize>, &AtSite) -> Result<()>,
) -> Result<bool> {
    let (mut on_entry, mut by_site) = (Vec::new(), vec![Vec::new(); body.code.insns.len()]);
    for (number, edits) in mutants {
        for edit in edits {
            edit.site.map_or(&mut on_entry, |site| &mut by_site[site]).push((*number, edit));
        }
    }
    let is_initializer = body.method.name == b"<clinit>";
    let pool_size = file.pool.size();
    let mut emit = || {
        let mut emitter = Emitter::new(body, &mut file.pool);
        if is_initializer {
            emitter.call_with_class_name("initializerStarts")?;
        }
        emitter.call_with(counter, "enter", "(I)V")?;
        if !on_entry.is_empty() {
            at_site(&mut emitter, None, &on_entry)?;
        }
        for (site, insn) in body.code.insns.iter().enumerate() {
            match coverage {
                Some(probes) => probes.begin(&mut emitter, site)?,
                None => emitter.editor.begin(site),
            }
            if count_loops && insn.targets().any(|target| target <= site) {
                emitter.call("step", "()V")?;
            }
            if is_initializer && insn.op == crate::classfile::op::RETURN {
                emitter.call_with_class_name("initializerEnds")?;
            }
            if by_site[site].is_empty() {
                emitter.editor.keep();
            } else {
                at_site(&mut emitter, Some(site), &by_site[site])?;
            }
        }
        let code = emitter.finish()?;
        file.set_code(body.index, code)
    };
    match emit() {
        Err(error) if error.is::<TooLarge>() => {
            file.pool.truncate(pool_size);
            Ok(false)
        }
        result => result.map(|()| true),
    }
}

/// As [`instrument`] with no mutants, giving up the loop counts if they do not fit.
pub(super) fn count_steps(file: &mut ClassFile, body: &Body, counter: usize) -> Result<bool> {
    let mut attempt = |count_loops| instrument(file, body, counter, count_loops, &[], |_, _, _| Ok(()));
    Ok(attempt(true)? || attempt(false)?)
}
