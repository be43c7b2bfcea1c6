//! Finds the mutants of a program, and labels the junk and the equivalent ones.

mod body;
mod conditions;
mod filters;
mod finally;
mod flow;
mod id;
mod mutant;
mod mutation;
mod number;
mod operators;
mod pitest_position;
mod types;

use anyhow::Result;
use rayon::prelude::*;

use crate::classfile::{access, text};
use crate::project::{Program, Project, Selector};
pub use body::Body;
pub use filters::{FilterKind, Filtered, declarations, is_logger, javac};
pub use finally::Copies;
pub use id::MutantId;
pub use mutant::{Edit, Mutant};
pub use mutation::{Infection, Mutation, Step, order};
pub use number::Number;
pub use operators::{GROUPS, Group, OPERATORS, Operator, STANDARD, pitest_mutator, select_operators};
pub use pitest_position::{PitestPosition, of_each_instruction as pitest_positions};

/// The mutants that the project asks for, by class, method and position.
pub fn find_mutants(program: &Program, project: &Project) -> Result<Vec<Mutant>> {
    let operators = select_operators(&project.operators)?;
    let classes = Selector::new(&project.target_classes, &project.exclude_classes)?;
    let methods = Selector::new(&[], &project.exclude_methods)?;
    let is_wanted = |class: usize| classes.accepts(&program.classes[class].name);

    // Ids are numbered across a class and those nested in it, whichever of them are wanted.
    // The length sorts `Outer$9` before `Outer$10`, as the source does.
    let is_own = |&class: &usize| {
        let stored = program.classes[class].stored;
        stored.is_main && stored.module == project.module
    };
    let top_level = |&class: &usize| program.classes[class].top_level_name();
    let mut main: Vec<usize> = (0..program.classes.len()).filter(is_own).collect();
    main.sort_by_key(|class| (top_level(class), program.classes[*class].name.len()));
    let nests =
        main.par_chunk_by(|a, b| top_level(a) == top_level(b)).filter(|nest| nest.iter().copied().any(is_wanted));
    let find_in_nest = |nest: &[usize]| {
        let mut ids = id::Numbering::default();
        let mut mutants = Vec::new();
        for &class in nest {
            let found = find_in_class(program, project, class, &operators, &mut ids)
                .map_err(|error| program.classes[class].unreadable(&error))?;
            let method_name = |mutant: &Mutant| text(program.classes[class].file.methods[mutant.method].name);
            if is_wanted(class) {
                mutants.extend(found.into_iter().filter(|mutant| methods.accepts(&method_name(mutant))));
            }
        }
        Ok(mutants)
    };
    let mut mutants: Vec<Mutant> = nests.map(find_in_nest).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    if project.no_filters {
        mutants.iter_mut().for_each(|mutant| mutant.filtered = None);
    }
    Ok(mutants)
}

fn find_in_class(
    program: &Program,
    project: &Project,
    class: usize,
    operators: &[&'static Operator],
    ids: &mut id::Numbering,
) -> Result<Vec<Mutant>> {
    let file = &program.classes[class].file;
    let bodies = Body::decode_all(file)?;
    let hosts = body::source_methods(file, &bodies);
    let mut mutants = Vec::new();
    for body in bodies.iter().filter(|body| !body.method.is(access::SYNTHETIC) || body.is_lambda()) {
        let mut found = Vec::new();
        for site in 0..body.len() {
            for &operator in operators {
                operator.each_mutation(body, site, |mutation| found.push((site, operator, mutation)));
            }
        }
        if found.is_empty() {
            continue;
        }
        let host = &file.methods[hosts[body.index]];
        let scope = id::scope(program, project, class, host);
        let filters = filters::Filters::scan(program, body, host, &bodies);
        let copies = finally::Copies::find(body);
        let positions = pitest_position::of_each_instruction(&body.code);
        for (site, operator, mutation) in found {
            let Some(sites) = copies.starting_with(site) else { continue };
            mutants.push(Mutant {
                id: ids.next(&scope, operator, mutation.variant, body, site),
                variant: mutation.variant,
                copies: Vec::new(),
                source_file: None,
                is_apparently_dead: false,
                class,
                method: body.index,
                pitest_positions: sites.iter().map(|&site| positions[site]).collect(),
                operator,
                line: body.line(site),
                filtered: filters.label(site, operator, &mutation),
                description: mutation.description,
                sites,
            });
        }
    }
    Ok(mutants)
}
