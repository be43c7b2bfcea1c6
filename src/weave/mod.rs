//! Turns a class and its mutants into bytes: with probes, with switches, or as one plain mutant.
//!
//! No form adds a field, a method or an interface, so that any can be hot-swapped for another and
//! reflection sees nothing new.

mod effects;
mod emit;
mod hooks;
mod probes;
mod schema;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::classfile::{ClassFile, TooLarge};
use crate::mutate::{Body, Mutant, Mutation};
use crate::project::Program;
use emit::Emitter;
pub use hooks::{HOOKED_CLASSES, hook_jdk_class};
pub use probes::Probe;

/// A mutant with its number, which both its switch and its counters go by.
type Numbered<'m> = (usize, &'m Mutant);

/// The probes' counters: one for each method of the program, then two for each mutant.
#[derive(Clone, Copy)]
pub struct Counters {
    pub methods: usize,
    mutants: usize,
}

impl Counters {
    pub fn total(self) -> usize {
        self.reached(self.mutants)
    }

    pub fn reached(self, mutant: usize) -> usize {
        self.methods + 2 * mutant
    }

    /// Its meaning depends on the mutant's [`Probe`].
    pub fn signal(self, mutant: usize) -> usize {
        self.reached(mutant) + 1
    }

    pub fn mutant_of(self, counter: usize) -> Option<usize> {
        Some(counter.checked_sub(self.methods)? / 2)
    }
}

pub struct Woven {
    pub counters: Counters,
    /// For each class its probe form, then its schemas. One without mutants needs no schema.
    pub forms: Vec<Vec<Vec<u8>>>,
    /// For each mutant; `None` if its method is too close to the JVM's size limit.
    pub placements: Vec<Option<Placement>>,
}

#[derive(Clone, Copy)]
pub struct Placement {
    pub probe: Probe,
    /// Which of its class's forms holds its switch.
    pub form: usize,
}

pub fn weave_program(program: &Program, mutants: &[&Mutant]) -> Result<Woven> {
    let counters = Counters { methods: program.method_count, mutants: mutants.len() };
    let mut by_class: Vec<Vec<Numbered>> = vec![Vec::new(); program.classes.len()];
    mutants.iter().enumerate().for_each(|(number, &mutant)| by_class[mutant.class].push((number, mutant)));
    let effects = effects::Effects::new(program);

    let weave_class = |class: usize| {
        let bodies = Body::decode_all(&program.classes[class].file)?;
        let (probed, probes) = probes::weave(&program.classes[class], &bodies, &by_class[class], counters, &effects)?;
        let (schemas, forms) = schema::weave(&program.classes[class], &bodies, &by_class[class])?;
        let place = |&(number, _): &Numbered| {
            Some((number, Placement { probe: *probes.get(&number)?, form: 1 + forms.get(&number)? }))
        };
        Ok(([vec![probed], schemas].concat(), by_class[class].iter().filter_map(place).collect::<Vec<_>>()))
    };
    let weave_or_explain = |class: usize| weave_class(class).map_err(|error| program.classes[class].unreadable(&error));
    let classes: Vec<_> = (0..program.classes.len()).into_par_iter().map(weave_or_explain).collect::<Result<_>>()?;

    let mut woven = Woven { counters, forms: Vec::new(), placements: vec![None; mutants.len()] };
    for (forms, placements) in classes {
        woven.forms.push(forms);
        placements.into_iter().for_each(|(number, placement)| woven.placements[number] = Some(placement));
    }
    Ok(woven)
}

/// The class as it would be with that one edit made.
pub fn plain(program: &Program, mutant: &Mutant) -> Result<Vec<u8>> {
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

fn mutation(mutant: &Mutant, body: &Body, site: usize) -> Result<Mutation> {
    mutant.operator.mutate(body, site).context("an operator does not apply to a copy of its site")
}

fn in_method<'m>(mutants: &[Numbered<'m>], body: &Body) -> Vec<Numbered<'m>> {
    mutants.iter().copied().filter(|(_, mutant)| mutant.method == body.index).collect()
}

/// Rewrites a method so that it counts its calls and, if `count_loops`, its loop iterations.
/// `at_site` emits each instruction that has mutants. Returns whether the result fits.
fn instrument(
    file: &mut ClassFile<'_>,
    body: &Body,
    counter: usize,
    count_loops: bool,
    mutants: &[Numbered],
    mut at_site: impl FnMut(&mut Emitter, usize, &[(usize, Mutation)]) -> Result<()>,
) -> Result<bool> {
    let mut mutations: Vec<Vec<(usize, Mutation)>> = body.code.insns.iter().map(|_| Vec::new()).collect();
    for &(number, mutant) in mutants {
        for &site in &mutant.sites {
            mutations[site].push((number, mutation(mutant, body, site)?));
        }
    }
    let is_initializer = body.method.name == b"<clinit>";
    let mut rewrite = || {
        let mut emitter = Emitter::new(body, &mut file.pool);
        if is_initializer {
            emitter.call_with_class_name("initializerStarts")?;
        }
        emitter.call_with(counter, "enter", "(I)V")?;
        for (site, insn) in body.code.insns.iter().enumerate() {
            emitter.editor.begin(site);
            if count_loops && insn.targets().any(|target| target <= site) {
                emitter.call("step", "()V")?;
            }
            if is_initializer && insn.op == crate::classfile::op::RETURN {
                emitter.call_with_class_name("initializerEnds")?;
            }
            if mutations[site].is_empty() {
                emitter.editor.keep();
            } else {
                at_site(&mut emitter, site, &mutations[site])?;
            }
        }
        let code = emitter.finish()?;
        file.set_code(body.index, code)
    };
    match rewrite() {
        Err(error) if error.is::<TooLarge>() => Ok(false),
        result => result.map(|()| true),
    }
}

/// As [`instrument`] with no mutants, giving up the loop counts if they do not fit.
fn count_steps(file: &mut ClassFile, body: &Body, counter: usize) -> Result<bool> {
    let mut attempt = |count_loops| instrument(file, body, counter, count_loops, &[], |_, _, _| Ok(()));
    Ok(attempt(true)? || attempt(false)?)
}
