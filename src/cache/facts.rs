//! Facts: hashes of methods and of classes' shapes. What rests on some facts holds while the program has them all.
//!
//! Lines play no part, so a comment costs nothing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use rayon::prelude::*;

use super::declarations::{Digest, classes_in};
use crate::classfile::op::{INVOKEDYNAMIC, LDC, LDC_W};
use crate::classfile::{Constant, Nesting, Operand, access, descriptor};
use crate::mutate::{Body, Mutant};
use crate::project::Program;
use crate::weave::Woven;

const MAX_NESTING: usize = 64;

pub type Fact = u64;

/// A counter, by its method and its place among that method's counters.
pub type CounterName = (Fact, u32);

pub struct Facts {
    /// By program-wide number.
    pub of_method: Vec<Fact>,
    /// For each class, all that reflection can learn from it.
    pub of_class: Vec<Fact>,
    /// Changes when a class comes or goes.
    pub class_names: Fact,
    /// The class initialisers, by program-wide number.
    pub initializers: HashSet<usize>,
    /// Changes with any other.
    pub everything: Fact,
    /// Each counter's name.
    pub names: Vec<CounterName>,
    counters: HashMap<Fact, Vec<u32>>,
    all: HashSet<Fact>,
}

pub fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// For each class, with its supertypes.
struct Shapes<'p> {
    program: &'p Program<'p>,
    /// What using it depends on: its kind, its fields, and whether it has an initialiser.
    linked: Vec<u64>,
    /// With its methods, and all that its declarations lead to.
    reflected: Vec<u64>,
}

impl Facts {
    pub fn of(program: &Program, mutants: &[&Mutant], woven: &Woven) -> Result<Self> {
        let shapes = Shapes::of(program);
        let number = |(class, method): (usize, usize)| program.classes[class].first_method + method;
        // A recording is of use only with the same probes.
        let mut probes: Vec<u64> = vec![0; program.method_count];
        let mut counters: Vec<Vec<u32>> = (0..program.method_count)
            .map(|method| {
                [method, woven.counters.discarded(method), woven.counters.reflected(method)]
                    .map(|counter| counter as u32)
                    .into()
            })
            .collect();
        for (index, mutant) in mutants.iter().enumerate() {
            let probe = woven.placements[index].as_ref().map(|placement| placement.gauge.probe as u8);
            let change = (mutant.operator.name, &mutant.description, &mutant.sites, probe);
            mutant
                .methods()
                .into_iter()
                .map(number)
                .for_each(|method| probes[method] = hash_of((probes[method], change)));
            let own = [woven.counters.reached(index), woven.counters.signal(index)];
            counters[number((mutant.class, mutant.method))].extend(own.map(|counter| counter as u32));
        }
        for (method, counters) in counters.iter_mut().enumerate() {
            counters.extend(woven.coverage.counters_of(method).map(|counter| counter as u32));
        }

        let of_methods = |index: usize| -> Result<Vec<Fact>> {
            let class = &program.classes[index];
            let method = |method: usize| {
                let (declared, number) = (&class.file.methods[method], class.first_method + method);
                let code = Body::decode(&class.file, method)?.map(|body| shapes.code(&body));
                // An object can be reflected on, and a new override changes what calls to it do.
                let is_born = declared.name == b"<init>" || declared.name == b"<clinit>" && class.file.is_enum();
                let own = if is_born { shapes.reflected[index] } else { shapes.linked[index] };
                let mut digest = Digest::new(&class.file);
                digest.member(declared);
                digest.add((own, code, probes[number], counters[number].len(), woven.coverage.has_blocks()));
                Ok(digest.hasher.finish())
            };
            (0..class.file.methods.len()).map(method).collect()
        };
        let of_method =
            (0..program.classes.len()).into_par_iter().map(of_methods).collect::<Result<Vec<_>>>()?.concat();
        let mut names = vec![(0, 0); woven.coverage.counters.end];
        for (&fact, counters) in of_method.iter().zip(&counters) {
            counters.iter().zip(0..).for_each(|(&counter, place)| names[counter as usize] = (fact, place));
        }
        let class_names = hash_of(program.classes.iter().map(|class| &class.name).collect::<Vec<_>>());
        let initializers = (0..program.classes.len())
            .filter_map(|class| Some(number((class, program.classes[class].file.find_method(b"<clinit>", b"()V")?))));
        let everything = hash_of((&of_method, &shapes.reflected));
        Ok(Self {
            all: of_method.iter().chain(&shapes.reflected).chain([&everything, &class_names]).copied().collect(),
            counters: of_method.iter().copied().zip(counters).collect(),
            of_method,
            of_class: shapes.reflected,
            class_names,
            initializers: initializers.collect(),
            everything,
            names,
        })
    }

    pub fn hold<'f>(&self, facts: impl IntoIterator<Item = &'f Fact>) -> bool {
        facts.into_iter().all(|fact| self.all.contains(fact))
    }

    pub fn counter(&self, (method, place): CounterName) -> Option<u32> {
        self.counters.get(&method)?.get(place as usize).copied()
    }
}

impl<'p> Shapes<'p> {
    fn of(program: &'p Program<'p>) -> Self {
        let declared = |class: &'p crate::project::Class| {
            let file = &class.file;
            let mut digest = Digest::new(file);
            digest.add((
                file.major,
                file.access,
                file.name(),
                file.super_name(),
                file.interface_names().collect::<Vec<_>>(),
            ));
            // Compilers add fields of their own as the methods' code asks for them.
            file.fields.iter().filter(|field| !field.is(access::SYNTHETIC)).for_each(|field| digest.member(field));
            // A new initialiser is in no recording, and runs for whoever uses the class.
            digest.add(file.find_method(b"<clinit>", b"()V").is_some());
            let linked = digest.hasher.finish();
            digest.attributes(&file.attributes);
            file.methods.iter().filter(|method| !method.is(access::SYNTHETIC)).for_each(|method| digest.member(method));
            for field in file.fields.iter().filter(|field| !field.is(access::STATIC)) {
                digest.named.extend(classes_in(file.signature(field).unwrap_or(field.descriptor)));
            }
            let named: BTreeSet<usize> = digest.named.iter().filter_map(|name| program.find(name)).collect();
            ((linked, digest.hasher.finish()), named)
        };
        let (own, mut named): (Vec<(u64, u64)>, Vec<BTreeSet<usize>>) =
            program.classes.par_iter().map(declared).unzip();
        let outer_of = |&class: &usize| match program.classes[class].file.nesting() {
            Nesting::Member { outer, .. } => program.find(outer),
            _ => None,
        };
        for index in 0..named.len() {
            // Broken class files could enclose each other.
            for outer in std::iter::successors(outer_of(&index), outer_of).take(MAX_NESTING) {
                named[outer].insert(index);
            }
        }
        let lineages: Vec<Vec<usize>> =
            program.classes.par_iter().map(|class| program.lineage(class.file.name())).collect();
        let with_supertypes = |part: fn(&(u64, u64)) -> u64| -> Vec<u64> {
            lineages
                .iter()
                .map(|lineage| hash_of(lineage.iter().map(|&class| part(&own[class])).collect::<Vec<_>>()))
                .collect()
        };
        let (linked, whole) = (with_supertypes(|own| own.0), with_supertypes(|own| own.1));
        // A mapper or an injector goes on to the types of the fields, and a test framework to annotations and nested classes.
        let reflected = |index: usize| {
            let next = lineages[index].iter().flat_map(|&class| &named[class]);
            let after_next = next.clone().flat_map(|&class| &named[class]);
            let reached: BTreeSet<usize> = next.chain(after_next).copied().collect();
            hash_of((whole[index], reached.into_iter().map(|class| whole[class]).collect::<Vec<_>>()))
        };
        Self { program, reflected: (0..own.len()).into_par_iter().map(reflected).collect(), linked }
    }

    fn code(&self, body: &Body) -> u64 {
        let mut digest = Digest::new(body.class);
        for (position, insn) in body.code.insns.iter().enumerate() {
            let op = if insn.op == LDC_W { LDC } else { insn.op };
            digest.add((op, position > 0 && body.line(position) == body.line(position - 1)));
            match &insn.operand {
                Operand::None => {}
                Operand::Int(value) => digest.add(value),
                Operand::Increment { local, by } => digest.add((local, by)),
                Operand::Target(target) => digest.add(target),
                Operand::Switch(switch) => digest.add((switch.default, &switch.cases)),
                Operand::Local(local) => {
                    // Explanations show it, and so do the JVM's messages.
                    digest
                        .add((local, body.code.variable_name(*local, position).map(|name| body.class.pool.utf8(name))));
                }
                Operand::Pool(index) => digest.constant(*index, 0),
                Operand::PoolAndCount(index, count) => {
                    digest.add(count);
                    digest.constant(*index, 0);
                }
            }
            if body.is_call(position) {
                let target = self.program.resolve_method(body.member(position));
                digest.add(target.map(|(class, method)| {
                    (&self.program.classes[class].name, self.program.classes[class].file.methods[method].access)
                }));
            }
            if op == INVOKEDYNAMIC {
                // A lambda has no constructor to answer for the methods that it inherits.
                let made = classes_in(descriptor::return_type(body.member(position).descriptor)).next();
                digest.add(made.and_then(|name| self.program.find(name)).map(|class| self.reflected[class]));
            }
            let is_literal = op == LDC && matches!(body.constant(position), Constant::Class(_));
            self.add_named(&mut digest, if is_literal { &self.reflected } else { &self.linked });
        }
        for handler in &body.code.handlers {
            digest.add((handler.start, handler.end, handler.target));
            digest.constant(handler.catch_type, 0);
        }
        self.add_named(&mut digest, &self.linked);
        digest.hasher.finish()
    }

    fn add_named(&self, digest: &mut Digest, shapes: &[u64]) {
        for name in std::mem::take(&mut digest.named) {
            let element = if name.starts_with(b"[") { classes_in(name).next().unwrap_or_default() } else { name };
            digest.add(self.program.find(element).map(|class| shapes[class]));
        }
    }
}
