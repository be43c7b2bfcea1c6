//! Applies the operators to a program, and labels what they find.

use anyhow::Result;
use rayon::prelude::*;

use super::declared::Declarations;
use super::duplicates::{self, Effect};
use super::filters::{ClassFilters, holds_source_code};
use super::kotlin::{Inlining, Origin, Origins};
use super::proofs::Proofs;
use super::unused::References;
use super::{Body, Copies, Filtered, Mutant, Mutation, Operator, body, id, pitest_positions, select_operators};
use crate::classfile::{Member, text};
use crate::project::{Program, Project, Selector, folder_of};

/// The mutants that the project asks for, by class, method and position.
pub fn find_mutants(program: &Program, project: &Project) -> Result<Vec<Mutant>> {
    let classes = Selector::new(&project.target_classes, &project.exclude_classes)?;
    let methods = Selector::new(&[], &project.exclude_methods)?;
    let is_wanted = |class: usize| classes.accepts(&program.classes[class].name);
    let search = Search {
        program,
        project,
        operators: select_operators(&project.operators)?,
        inlining: Inlining::find(program)?,
    };
    let declarations = Declarations::read(project)?;

    // Ids are numbered across a class and those nested in it, whichever of them are wanted.
    // The length sorts `Outer$9` before `Outer$10`, as the source does.
    let is_own = |&class: &usize| {
        let stored = program.classes[class].stored;
        stored.is_main && stored.module == project.module
    };
    let top_level = |&class: &usize| program.classes[class].top_level_name();
    let mut main: Vec<usize> = (0..program.classes.len()).filter(is_own).collect();
    main.sort_by_cached_key(|class| (top_level(class), program.classes[*class].name.len()));
    let nests =
        main.par_chunk_by(|a, b| top_level(a) == top_level(b)).filter(|nest| nest.iter().copied().any(is_wanted));
    let find_in_nest = |classes: &[usize]| {
        let mut nest = Nest {
            ids: id::Numbering::default(),
            references: References::within(program, classes),
            mutants: Vec::new(),
        };
        for &class in classes {
            search.in_class(class, &mut nest).map_err(|error| program.classes[class].unreadable(&error))?;
        }
        let mut last = None;
        nest.mutants.retain(|mutant| {
            let (method, file) = ((mutant.class, mutant.method), &program.classes[mutant.class].file);
            let is_kept = || is_wanted(mutant.class) && methods.accepts(&text(file.methods[mutant.method].name));
            last.take_if(|last: &mut (_, bool)| last.0 != method);
            last.get_or_insert_with(|| (method, is_kept())).1
        });
        for mutant in &mut nest.mutants {
            if project.no_filters {
                mutant.filtered = None;
            } else if mutant.filtered.is_none() {
                mutant.filtered = declarations.label(program, mutant);
            }
        }
        Ok(nest.mutants)
    };
    let by_nest: Vec<Vec<Mutant>> = nests.map(find_in_nest).collect::<Result<_>>()?;
    let mut mutants = Vec::with_capacity(by_nest.iter().map(Vec::len).sum());
    by_nest.into_iter().for_each(|found| mutants.extend(found));
    Ok(mutants)
}

struct Search<'p> {
    program: &'p Program<'p>,
    project: &'p Project,
    operators: Vec<&'static Operator>,
    inlining: Inlining<'p>,
}

/// A top-level class with those nested in it.
struct Nest<'p> {
    ids: id::Numbering,
    references: References<'p>,
    mutants: Vec<Mutant>,
}

/// A class that is being searched.
struct Class<'c> {
    index: usize,
    filters: ClassFilters<'c>,
    origins: Option<Origins<'c>>,
}

impl Search<'_> {
    fn in_class(&self, index: usize, nest: &mut Nest) -> Result<()> {
        let file = &self.program.classes[index].file;
        let bodies = Body::decode_all(file)?;
        let hosts = body::source_methods(file, &bodies);
        let class = Class {
            index,
            filters: ClassFilters::new(self.program, &bodies),
            origins: Origins::of(self.program, file),
        };
        let is_from_source = |body: &&Body| body.is_in_source() || holds_source_code(body);
        for body in bodies.iter().filter(is_from_source) {
            let mut found = Vec::new();
            for site in 0..body.len() {
                for &operator in &self.operators {
                    operator.each_mutation(body, site, |mutation| found.push((site, operator, mutation)));
                }
            }
            if !found.is_empty() {
                self.label(&class, body, &file.methods[hosts[body.index]], found, nest);
            }
        }
        Ok(())
    }

    /// Makes mutants of a method's mutations. `host` is the method that the source shows.
    fn label<'c>(
        &self,
        class: &Class<'c>,
        body: &'c Body<'c>,
        host: &Member,
        found: Vec<(usize, &'static Operator, Mutation)>,
        nest: &mut Nest,
    ) {
        let scope = id::scope(self.program, self.project, class.index, host);
        let (filters, proofs, copies) = (class.filters.scan(body, host), Proofs::new(body), Copies::find(body));
        let positions = pitest_positions(&body.code);
        let is_apparently_dead = nest.references.is_apparently_dead(body);
        let (first, mut effects) = (nest.mutants.len(), Vec::with_capacity(found.len()));
        for (site, operator, mut mutation) in found {
            let sites = if operator.is_at_entry() { Some(vec![site]) } else { copies.starting_with(site) };
            let Some(sites) = sites else { continue };
            let at_copy = |&copy: &usize| Some((copy, operator.mutate(body, copy, mutation.variant)?));
            let Some(at_copies) = sites[1..].iter().map(at_copy).collect::<Option<Vec<_>>>() else { continue };
            let id = nest.ids.next(&scope, operator, mutation.variant, body, site);
            let shown = if operator.is_at_entry() { body.first_with_line() } else { site };
            let origin = class.origins.as_ref().map(|origins| origins.at(body, shown));
            let Origin::Own { line, file } = origin.unwrap_or(Origin::Own { line: body.line(shown), file: None })
            else {
                continue;
            };

            let holds_in_copies =
                |_: &Filtered| at_copies.iter().all(|(copy, it)| proofs.label(*copy, operator, it).is_some());
            let inlined = self.inlining.copies((class.index, body), &sites, operator, &mutation);
            let filtered = filters
                .label(site, operator, &mutation)
                .or_else(|| proofs.label(site, operator, &mutation).filter(holds_in_copies))
                .or_else(|| {
                    inlined
                        .is_none()
                        .then(|| Filtered::ignored("Kotlin compiled it away where the function is inlined"))
                });
            let mutant = Mutant {
                id,
                class: class.index,
                method: body.index,
                pitest_positions: sites.iter().map(|&site| positions[site]).collect(),
                sites,
                variant: mutation.variant,
                copies: inlined.unwrap_or_default(),
                operator,
                source_file: file
                    .map(|file| [folder_of(&self.program.classes[class.index].stored.name), file].concat()),
                line,
                description: std::mem::take(&mut mutation.description),
                filtered,
                is_apparently_dead,
            };
            effects.push(Effect::of(body, &mutant, mutation));
            nest.mutants.push(mutant);
        }
        duplicates::label(&mut nest.mutants[first..], &effects);
    }
}
