//! Turns a class and its mutants into bytes: with probes, with switches, or as one plain mutant.
//!
//! No form adds a field, a method or an interface, so that any can be hot-swapped for another and
//! reflection sees nothing new.

pub mod coverage;
mod effects;
mod emit;
mod hooks;
mod infection;
mod instrument;
mod plain;
mod probes;
mod schema;
pub mod watch;

use anyhow::Result;
use rayon::prelude::*;

use crate::mutate::{Body, Mutant};
use crate::project::Program;
use emit::Emitter;
pub use hooks::{HOOKED_CLASSES, hook_jdk_class};
use instrument::{count_steps, in_method, instrument, instrument_covering};
pub use plain::plain;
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
    /// Its counters come after the others.
    pub coverage: coverage::Layout,
    /// For each class its probe form, then its schemas. One without mutants needs no schema.
    pub forms: Vec<Vec<Vec<u8>>>,
    /// For each mutant; `None` if its method is too close to the JVM's size limit.
    pub placements: Vec<Option<Placement>>,
}

#[derive(Clone)]
pub struct Placement {
    pub probe: Probe,
    /// Each class that it changes, with the form that holds its switch.
    pub forms: Vec<(usize, usize)>,
}

/// With every kind of probe in every class.
pub fn weave_program(program: &Program, mutants: &[&Mutant]) -> Result<Woven> {
    weave_covering(program, mutants, (0..program.classes.len()).collect(), true)
}

/// Only the classes that are `covered` get coverage probes, and only `by_block` those of Pitest's blocks.
pub fn weave_covering(program: &Program, mutants: &[&Mutant], covered: Vec<usize>, by_block: bool) -> Result<Woven> {
    let counters = Counters { methods: program.method_count, mutants: mutants.len() };
    let coverage = coverage::Layout::new(program, covered, counters.total(), by_block)?;
    let mut by_class: Vec<Vec<Numbered>> = vec![Vec::new(); program.classes.len()];
    mutants.iter().enumerate().for_each(|(number, &mutant)| by_class[mutant.class].push((number, mutant)));
    let effects = effects::Effects::new(program);

    let weave_class = |class: usize| {
        let bodies = Body::decode_all(&program.classes[class].file)?;
        let (probed, probes) =
            probes::weave(&program.classes[class], &bodies, &by_class[class], counters, &effects, &coverage)?;
        let (schemas, forms) = schema::weave(&program.classes[class], &bodies, &by_class[class])?;
        let place = |&(number, _): &Numbered| {
            Some((number, Placement { probe: *probes.get(&number)?, forms: vec![(class, 1 + forms.get(&number)?)] }))
        };
        Ok(([vec![probed], schemas].concat(), by_class[class].iter().filter_map(place).collect::<Vec<_>>()))
    };
    let weave_or_explain = |class: usize| weave_class(class).map_err(|error| program.classes[class].unreadable(&error));
    let classes: Vec<_> = (0..program.classes.len()).into_par_iter().map(weave_or_explain).collect::<Result<_>>()?;

    let mut woven = Woven { counters, coverage, forms: Vec::new(), placements: vec![None; mutants.len()] };
    for (forms, placements) in classes {
        woven.forms.push(forms);
        placements.into_iter().for_each(|(number, placement)| woven.placements[number] = Some(placement));
    }
    Ok(woven)
}
