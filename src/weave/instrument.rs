//! What probes and schemas share: counting calls and loop iterations, and finding each mutant's sites.

use anyhow::Result;

use super::calls::CallProbes;
use super::coverage::{Layout, MethodProbes};
use super::loops::LoopWatch;
use super::{Emitter, Numbered, arguments};
use crate::classfile::{ClassFile, TooLarge};
use crate::mutate::{Body, Edit};

/// The edits to one instruction, each with its mutant's number.
pub(super) type AtSite<'e> = [(usize, &'e Edit)];

/// A method, and what is added to it beside its mutants.
#[derive(Clone, Copy)]
pub(super) struct Method<'m> {
    pub body: &'m Body<'m>,
    pub counter: usize,
    pub loops: &'m LoopWatch,
    /// Only in the form that the baseline runs.
    pub calls: Option<&'m CallProbes<'m>>,
}

/// Rewrites a method so that it counts its calls and its loop iterations. `at_site` emits each
/// instruction that has mutants, or the mutants on entry. Returns whether the result fits.
pub(super) fn instrument(
    file: &mut ClassFile<'_>,
    method: Method,
    mutants: &[Numbered],
    at_site: impl FnMut(&mut Emitter, Option<usize>, &AtSite) -> Result<()>,
) -> Result<bool> {
    rewrite(file, method, true, None, mutants, at_site)
}

/// As [`instrument`], with the method's coverage probes if it has room for them too.
pub(super) fn instrument_covering(
    file: &mut ClassFile<'_>,
    method: Method,
    coverage: &Layout,
    mutants: &[Numbered],
    mut at_site: impl FnMut(&mut Emitter, Option<usize>, &AtSite) -> Result<()>,
) -> Result<bool> {
    let mut attempt = |probes: Option<&MethodProbes>| rewrite(file, method, true, probes, mutants, &mut at_site);
    Ok(coverage.weave(method.body, method.counter, |probes| attempt(Some(probes)))? || attempt(None)?)
}

fn rewrite(
    file: &mut ClassFile<'_>,
    Method { body, counter, loops, calls }: Method,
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
        loops.on_entry(&mut emitter)?;
        calls.map_or(Ok(()), |_| arguments::on_entry(&mut emitter))?;
        if !on_entry.is_empty() {
            at_site(&mut emitter, None, &on_entry)?;
        }
        for (site, insn) in body.code.insns.iter().enumerate() {
            match coverage {
                Some(probes) => probes.begin(&mut emitter, site)?,
                None => emitter.editor.begin(site),
            }
            loops.before(&mut emitter, counter, site)?;
            calls.map_or(Ok(()), |calls| calls.before(&mut emitter, counter, site))?;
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

/// As [`instrument`] with no mutants, giving up all else, and then the loop counts, if they do not fit.
pub(super) fn count_steps(file: &mut ClassFile, method: Method) -> Result<bool> {
    let mut attempt = |method, count_loops| rewrite(file, method, count_loops, None, &[], |_, _, _| Ok(()));
    let bare = Method { loops: &LoopWatch::blind(), calls: None, ..method };
    Ok(attempt(method, true)? || attempt(bare, true)? || attempt(bare, false)?)
}
