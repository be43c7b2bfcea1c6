//! Turns a class and its mutants into bytes: with probes, with switches, or as one plain mutant.
//!
//! No form adds a field, a method or an interface, so that any can be hot-swapped for another and
//! reflection sees nothing new.

mod arguments;
mod calls;
pub mod coverage;
mod effects;
mod emit;
mod hooks;
mod infection;
mod instrument;
mod lean;
mod loops;
mod plain;
mod probes;
mod schema;
pub mod watch;

use anyhow::Result;
use rayon::prelude::*;

use crate::mutate::{Body, Edit, Mutant};
use crate::project::Program;
pub use calls::reads_field;
use emit::Emitter;
pub use hooks::{HOOKED_CLASSES, hook_jdk_class};
use instrument::{Method, count_steps, instrument, instrument_covering};
pub use lean::Soloist;
use loops::LoopWatch;
pub use plain::plain;
pub use probes::{Gauge, Probe};

/// A mutant's number, which both its switch and its counters go by, and its edits to one method.
type Numbered = (usize, Vec<Edit>);

/// The probes' counters: one for each method of the program, then two for each mutant, then two more for each method.
#[derive(Clone, Copy)]
pub struct Counters {
    pub methods: usize,
    mutants: usize,
}

impl Counters {
    pub fn total(self) -> usize {
        self.reflected(self.methods)
    }

    pub fn reached(self, mutant: usize) -> usize {
        self.methods + 2 * mutant
    }

    /// Its meaning depends on the mutant's [`Probe`].
    pub fn signal(self, mutant: usize) -> usize {
        self.reached(mutant) + 1
    }

    /// Of the method's calls, those whose result was dropped.
    pub fn discarded(self, method: usize) -> usize {
        self.reached(self.mutants) + method
    }

    /// The static fields that the method read by reflection.
    pub fn reflected(self, method: usize) -> usize {
        self.discarded(self.methods) + method
    }
}

pub struct Woven {
    pub counters: Counters,
    /// Its counters come after the others.
    pub coverage: coverage::Layout,
    /// For each class its probe form, then its schemas, then its lean form. One without mutants has only the first.
    pub forms: Vec<Vec<Vec<u8>>>,
    /// For each mutant; `None` if its method is too close to the JVM's size limit.
    pub placements: Vec<Option<Placement>>,
}

#[derive(Clone)]
pub struct Placement {
    pub gauge: Gauge,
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
    let mut by_method: Vec<Vec<usize>> = vec![Vec::new(); program.method_count];
    for (number, mutant) in mutants.iter().enumerate() {
        for (class, method) in mutant.methods() {
            by_method[program.classes[class].first_method + method].push(number);
        }
    }
    let effects = &effects::Effects::new(program);
    let sight = &loops::Sight::new(program);
    let calls = &calls::CallProbes { program, effects, counters, mutants: &by_method };

    let has_one_method = |number: usize| mutants[number].methods().len() == 1;

    let weave_class = |index: usize| {
        let class = &program.classes[index];
        let bodies = Body::decode_all(&class.file)?;
        let edits_to = |body: &Body| {
            let numbers = by_method[class.first_method + body.index].iter();
            numbers.map(|&number| Ok((number, mutants[number].edits(index, body)?))).collect::<Result<Vec<Numbered>>>()
        };
        let edits: Vec<Vec<Numbered>> = bodies.iter().map(edits_to).collect::<Result<_>>()?;
        let loops: Vec<_> = bodies.iter().map(|body| LoopWatch::new(sight, body)).collect();
        let methods: Vec<_> = bodies
            .iter()
            .zip(&loops)
            .map(|(body, loops)| Method { body, counter: class.first_method + body.index, loops, calls: None })
            .collect();
        let (schemas, forms) = schema::weave(class, &methods, &edits)?;
        let lean = (!schemas.is_empty()).then(|| lean::weave(class, &methods)).transpose()?;
        // Only a class without a schema keeps its probes while mutants run.
        let unwatched = &LoopWatch::default();
        let methods: Vec<_> = methods
            .iter()
            .map(|&method| Method {
                loops: if schemas.is_empty() { method.loops } else { unwatched },
                calls: Some(calls),
                ..method
            })
            .collect();
        let (probed, gauges) = probes::weave(class, &methods, &edits, counters, effects, &coverage, has_one_method)?;
        let numbers = edits.iter().flatten().map(|numbered| numbered.0);
        let places =
            numbers.zip(gauges.into_iter().zip(forms)).map(|(number, (gauge, form))| (number, gauge.zip(form)));
        Ok(([probed].into_iter().chain(schemas).chain(lean).collect::<Vec<_>>(), places.collect::<Vec<_>>()))
    };
    let weave_or_explain = |class: usize| weave_class(class).map_err(|error| program.classes[class].unreadable(&error));
    let classes: Vec<_> = (0..program.classes.len()).into_par_iter().map(weave_or_explain).collect::<Result<_>>()?;

    let mut woven = Woven { counters, coverage, forms: Vec::new(), placements: vec![None; mutants.len()] };
    let mut is_placed = vec![false; mutants.len()];
    for (class, (forms, places)) in classes.into_iter().enumerate() {
        woven.forms.push(forms);
        for (number, place) in places {
            let here = place.map(|(gauge, schema)| Placement { gauge, forms: vec![(class, 1 + schema)] });
            let placement = &mut woven.placements[number];
            *placement = if std::mem::replace(&mut is_placed[number], true) {
                Placement::join(placement.take(), here)
            } else {
                here
            };
        }
    }
    Ok(woven)
}

impl Placement {
    /// Of a mutant in two methods. Both must count alike, and one class can have only one form at a time.
    fn join(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        let (mut first, second) = (first?, second?);
        first.forms.extend(second.forms);
        first.forms.dedup();
        let agree = first.gauge == second.gauge;
        (agree && first.forms.is_sorted_by(|a, b| a.0 < b.0)).then_some(first)
    }
}
