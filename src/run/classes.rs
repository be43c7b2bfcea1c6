//! Describes the classes for the outcome: their coverage, complexity and focal tests.

use anyhow::Result;
use rayon::prelude::*;

use super::roster::Roster;
use crate::baseline::{FocalTests, Probed};
use crate::classfile::{access, text};
use crate::jvm::protocol::NodeId;
use crate::mutate::{Body, Mutant};
use crate::outcome::{Block, Class, Line, Method, TestSet};
use crate::project::{Program, Project, Selector};
use crate::weave::coverage::{Layout, is_made_by_compiler};

/// What the tests executed, by counter. Without tests it is empty.
#[derive(Default)]
pub struct Executed<'a> {
    was_hit: Vec<bool>,
    /// Kept for methods and for blocks.
    nodes: Vec<Vec<NodeId>>,
    tests: Option<(&'a Roster, &'a FocalTests)>,
}

/// The project's own classes that it wants mutated, and all of the other modules'.
pub fn to_cover(project: &Project, program: &Program, mutants: &[Mutant]) -> Result<Vec<usize>> {
    let selector = Selector::new(&project.target_classes, &project.exclude_classes)?;
    let mut has_mutants = vec![false; program.classes.len()];
    mutants.iter().for_each(|mutant| has_mutants[mutant.class] = true);
    let is_covered = |&index: &usize| {
        let class = &program.classes[index];
        let is_wanted = class.stored.module != project.module || selector.accepts(&class.name);
        has_mutants[index] || class.stored.is_main && class.file.access & access::SYNTHETIC == 0 && is_wanted
    };
    Ok((0..program.classes.len()).filter(is_covered).collect())
}

impl<'a> Executed<'a> {
    pub fn of(probed: &Probed, program: &Program, layout: &Layout, roster: &'a Roster, focal: &'a FocalTests) -> Self {
        let mut was_hit = vec![false; layout.counters.end];
        let mut nodes = vec![Vec::new(); if layout.has_blocks() { was_hit.len() } else { program.method_count }];
        for (node, counters) in probed.executions(program.method_count) {
            // A class initialiser runs for the tests that count too, even if one that does not set it off.
            let counts = node.is_initializer || node.id.is_some_and(|node| !roster.below(node).is_empty());
            for counter in counters.filter(|_| counts) {
                was_hit[counter] = true;
                if let Some(nodes) = nodes.get_mut(counter) {
                    nodes.extend(node.id);
                }
            }
        }
        Self { was_hit, nodes, tests: Some((roster, focal)) }
    }

    pub fn describe(&self, project: &Project, program: &Program, layout: &Layout) -> Result<Vec<Class>> {
        let describe = |&class: &usize| {
            let class = &program.classes[class];
            let bodies = Body::decode_all(&class.file).map_err(|error| class.unreadable(&error))?;
            let method = |body: &Body| {
                let number = class.first_method + body.index;
                let measured = layout.measure(class, body, |counter| self.was_hit.get(counter) == Some(&true));
                let lines = measured.lines.into_iter();
                Method {
                    name: text(body.method.name).into(),
                    descriptor: text(body.method.descriptor).into(),
                    complexity: measured.complexity,
                    lines: lines
                        .map(|(number, line)| Line { number, parts: line.parts, branches: line.branches })
                        .collect(),
                    tests: self.tests_at(number),
                    focal_tests: self
                        .tests
                        .map_or_default(|(roster, focal)| roster.set_of(focal.of(number).iter().copied())),
                }
            };
            let blocks = |body: &Body| {
                let method = [text(body.method.name), text(body.method.descriptor)].concat();
                layout.blocks(class, body).into_iter().zip(0..).map(move |(block, number)| Block {
                    method: method.clone(),
                    number,
                    lines: block.lines,
                    tests: self.tests_at(block.counter),
                })
            };
            Ok(Class {
                module: class.stored.module.clone(),
                name: class.name.clone(),
                file: class.source_path(),
                methods: bodies.iter().filter(|body| !is_made_by_compiler(body, &bodies)).map(method).collect(),
                blocks: bodies.iter().flat_map(blocks).collect(),
                is_borrowed: class.stored.module != project.module,
            })
        };
        let mut classes: Vec<Class> = layout.classes.par_iter().map(describe).collect::<Result<_>>()?;
        classes.retain(|class| !class.methods.is_empty() || !class.blocks.is_empty());
        Ok(classes)
    }

    fn tests_at(&self, counter: usize) -> TestSet {
        self.tests.map_or_default(|(roster, _)| roster.set_of(self.nodes[counter].iter().copied()))
    }
}
