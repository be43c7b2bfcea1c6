//! Finds the copies of an inline function's instructions, so that a mutant can change them all.
//!
//! An instruction is known by its source line and its shape. Where a line has several of one
//! shape, their order tells them apart.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use super::{Origin, Origins};
use crate::classfile::descriptor;
use crate::classfile::op::*;
use crate::mutate::mutant::InlinedSite;
use crate::mutate::{Body, Edit, Infection, Mutation, Operator, Step, id};
use crate::project::Program;

/// A method that holds inlined code.
struct Caller<'p> {
    class: usize,
    body: Body<'p>,
    is_in_copied_class: bool,
    /// By the class and the line that they come from.
    positions: BTreeMap<(usize, u16), Vec<usize>>,
}

pub struct Inlining<'p> {
    callers: Vec<Caller<'p>>,
    /// For each class, the callers with some of its code.
    callers_of: BTreeMap<usize, Vec<usize>>,
}

impl<'p> Inlining<'p> {
    /// Looks through all classes, the tests included.
    pub fn find(program: &'p Program<'p>) -> Result<Self> {
        let in_class =
            |class: usize| callers_in(program, class).map_err(|error| program.classes[class].unreadable(&error));
        let callers: Vec<Vec<Caller>> =
            (0..program.classes.len()).into_par_iter().map(in_class).collect::<Result<_>>()?;
        let callers: Vec<Caller> = callers.into_iter().flatten().collect();
        let mut callers_of: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (index, caller) in callers.iter().enumerate() {
            caller.positions.keys().for_each(|&(class, _)| callers_of.entry(class).or_default().push(index));
        }
        callers_of.values_mut().for_each(Vec::dedup);
        Ok(Self { callers, callers_of })
    }

    /// The edits to every copy of a mutant's sites; `None` if some copy cannot be given the same change.
    pub(in crate::mutate) fn copies(
        &self,
        (class, body): (usize, &Body),
        sites: &[usize],
        operator: &Operator,
        mutation: &Mutation,
    ) -> Option<Vec<InlinedSite>> {
        let mut copies = Vec::new();
        let mut is_inlined = false;
        for caller in self.callers_of.get(&class).into_iter().flatten().map(|&caller| &self.callers[caller]) {
            let count = caller.copies_of(class, body);
            if count == 0 {
                continue;
            }
            is_inlined = true;
            let pairing = Pairing { class, body, caller, count };
            // Another constant, or a changed variable, might have decided a test that is gone from the copy.
            let may_decide = body.number(sites[0]).is_some() || body.local(sites[0]).is_some();
            if may_decide && !operator.is_at_entry() && pairing.has_lost_a_test() {
                return None;
            }
            for &site in sites {
                let edits = match body.op(site) {
                    _ if operator.is_at_entry() && caller.is_in_copied_class => {
                        Edit::all_of(operator.mutate(&caller.body, 0, mutation.variant)?, None).collect()
                    }
                    _ if operator.is_at_entry() => return None,
                    IRETURN..=ARETURN if !caller.is_in_copied_class => pairing.replace_result(site, mutation)?,
                    _ => pairing.repeat(site, operator, mutation.variant)?,
                };
                let (class, method) = (caller.class, caller.body.index);
                copies.extend(edits.into_iter().map(|edit| InlinedSite { class, method, edit }));
            }
        }
        (!is_inlined || !copies.is_empty()).then_some(copies)
    }
}

fn callers_in<'p>(program: &'p Program<'p>, class: usize) -> Result<Vec<Caller<'p>>> {
    let file = &program.classes[class].file;
    let find = |name: &str| program.find(name.as_bytes()).filter(|&class| program.classes[class].stored.is_main);
    let Some(origins) = Origins::of(program, file).filter(|origins| origins.classes().any(|name| find(name).is_some()))
    else {
        return Ok(Vec::new());
    };
    let caller = |body: Body<'p>| {
        let mut positions: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for position in 0..body.len() {
            if let Origin::Inlined { class, line } = origins.at(&body, position)
                && let Some(class) = find(class)
            {
                positions.entry((class, line)).or_default().push(position);
            }
        }
        (!positions.is_empty()).then(|| Caller {
            class,
            body,
            is_in_copied_class: origins.is_copied_class(),
            positions,
        })
    };
    Ok(Body::decode_all(file)?.into_iter().filter_map(caller).collect())
}

/// The name in the variable that marks a function's copies, which has no suffix for mangling or defaults.
fn plain_name(name: &[u8]) -> &[u8] {
    name.split(|byte| b"$-\\".contains(byte)).next().unwrap_or_default()
}

impl Caller<'_> {
    fn copies_of(&self, class: usize, function: &Body) -> usize {
        let lines = || (0..function.len()).filter_map(|at| self.positions.get(&(class, function.line(at))));
        if self.is_in_copied_class && self.body.method.name == function.method.name {
            return usize::from(lines().next().is_some());
        }
        // A suspension splits a scope, but only its first part follows the store to the variable.
        let is_copy = |scope: &std::ops::Range<usize>| {
            scope.start >= 2
                && self.body.matches(scope.start - 2, &[ICONST_0, ISTORE])
                && lines().flatten().any(|position| scope.contains(position))
        };
        self.scopes_of(function).filter(is_copy).count()
    }

    fn scopes_of(&self, function: &Body) -> impl Iterator<Item = std::ops::Range<usize>> {
        let name = plain_name(function.method.name);
        let scopes = self.body.inline_scopes();
        scopes.filter(move |scope| scope.0.strip_prefix(b"$i$f$").map(plain_name) == Some(name)).map(|scope| scope.1)
    }
}

/// An inline function, and a caller that holds `count` copies of it.
struct Pairing<'a> {
    class: usize,
    body: &'a Body<'a>,
    caller: &'a Caller<'a>,
    count: usize,
}

impl Pairing<'_> {
    fn counterparts(&self, site: usize) -> Option<Vec<usize>> {
        let (body, copy) = (self.body, &self.caller.body);
        let (line, wanted) = (body.line(site), shape(body, site)?);
        let is_alike = |body: &Body, position: usize| {
            body.op(position) == self.body.op(site) || matches!(body.op(position), LDC | LDC_W)
        } && shape(body, position).as_ref() == Some(&wanted);
        let alike: Vec<usize> = (0..body.len()).filter(|&at| body.line(at) == line && is_alike(body, at)).collect();
        let on_line = self.caller.positions.get(&(self.class, line)).into_iter().flatten();
        let mut found: Vec<usize> = on_line.copied().filter(|&at| is_alike(copy, at)).collect();
        // A copy may lie in a lambda in the middle of another.
        found.sort_by_cached_key(|at| self.caller.scopes_of(body).filter(|scope| scope.contains(at)).count());
        // The compiler drops what constant arguments make dead, which does no harm. But it also
        // drops the tests that they decide, the calls of lambdas, and boxing.
        let may_be_dead =
            alike.len() == 1 && found.len() < self.count && !body.is_call(site) && body.target(site).is_none();
        let rank = alike.iter().position(|&at| at == site)?;
        (found.len() == alike.len() * self.count || may_be_dead)
            .then(|| found.into_iter().skip(rank).step_by(alike.len()).collect())
    }

    fn has_lost_a_test(&self) -> bool {
        let is_own_test = |&at: &usize| {
            is_conditional(self.body.op(at)) && self.caller.positions.contains_key(&(self.class, self.body.line(at)))
        };
        (0..self.body.len()).filter(is_own_test).any(|test| self.counterparts(test).is_none())
    }

    fn repeat(&self, site: usize, operator: &Operator, variant: i32) -> Option<Vec<Edit>> {
        let edits = |at: usize| Some(Edit::all_of(operator.mutate(&self.caller.body, at, variant)?, Some(at)));
        Some(
            self.counterparts(site)?
                .into_iter()
                .map(edits)
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect(),
        )
    }

    /// A copy has no return instruction, so the value is replaced where it is made.
    fn replace_result(&self, site: usize, mutation: &Mutation) -> Option<Vec<Edit>> {
        let (body, copy) = (self.body, &self.caller.body);
        // A copy whose test the compiler has decided may have lost its result too.
        let replacing = mutation.replacement.split_last().filter(|_| !self.has_lost_a_test())?.1;
        let returned = descriptor::return_type(body.method.descriptor);
        let mut edits = Vec::new();
        for producer in body.values().producers(site, 0) {
            // The caller's frames may name a narrower class than the function declares.
            let fits = body.op(site) != ARETURN
                || replacing.last() == Some(&Step::op(ACONST_NULL))
                || body.pushed_type(producer) == returned
                    && (body.op(producer) != ALOAD
                        || returned.starts_with(b"Ljava/lang/") && returned != b"Ljava/lang/Iterable;");
            body.consumer(producer).filter(|_| fits && body.op(producer) != NEW)?;
            let found = self.counterparts(producer).filter(|found| !found.is_empty())?;
            edits.extend(found.into_iter().map(|at| Edit {
                site: Some(at),
                replacement: [&[copy.step(at)], replacing].concat(),
                infection: Infection::Always,
            }));
        }
        Some(edits)
    }
}

/// `None` for the markers of inlined code, and for the locals that the compiler adds.
fn shape(body: &Body, position: usize) -> Option<Vec<u8>> {
    let name = |at: usize, scope_at: usize| body.variable_name(body.local(at)?, scope_at);
    let stored = (body.op(position + 1) == ISTORE).then(|| name(position + 1, position + 2)).flatten();
    if position >= body.len() || stored.is_some_and(|name| name.starts_with(b"$i$")) {
        return None;
    }
    let mut shape = Vec::new();
    if matches!(body.op(position), GETFIELD | PUTFIELD) {
        // The class may be a copy, with a name of its own.
        shape.extend(body.member(position).name);
    } else {
        id::describe(&mut shape, body, position);
    }
    if body.local(position).is_some() {
        // A copy's `this` is `this_$iv`, and its other variables only gain the suffix.
        let mut name = name(position, position)?;
        while let Some(shorter) = name.strip_suffix(b"$iv").or(name.strip_suffix(b"_")) {
            name = shorter;
        }
        shape.extend(name);
    }
    Some(shape)
}
