//! Reads from one method of the tests which calls its assertions check.
//!
//! One pass in the order of the code follows where each value came from. That is no proof, and need
//! not be: only the order of tests, and selections that the user asks for, rest on it.

use std::collections::HashMap;

use super::Resolver;
use crate::baseline::calls::{Fields, called};
use crate::classfile::op::*;
use crate::classfile::{MemberRef, descriptor, duplication, effect, stack_depths};
use crate::mutate::Body;

const MAX_ORIGINS: usize = 12;
/// How far back the last change to an object is looked for, in calls.
const MAX_LOOK_BACK: usize = 200;
const ORACLE_NAMES: [&[u8]; 6] = [b"assert", b"verify", b"fail", b"should", b"expect", b"then"];
const ORACLE_PACKAGES: [&[u8]; 5] =
    [b"org/assertj/", b"com/google/common/truth/", b"org/spockframework/runtime/", b"io/kotest/", b"strikt/"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link<'p> {
    /// A method of the program. One of the tests' own stands for what it returns.
    Method(usize),
    /// What the tests store in a field of theirs.
    Field(&'p [u8]),
}

#[derive(Default)]
pub struct Checks<'p> {
    pub name: &'p [u8],
    pub checked: Vec<Link<'p>>,
    pub has_oracle: bool,
    /// It asserts that objects are equal or not, which calls their `equals`.
    pub compares_objects: bool,
    /// What it hands to each helper, which is checked if the helper has an oracle.
    pub handed: Vec<(usize, Vec<Link<'p>>)>,
    pub returned: Vec<Link<'p>>,
    pub stored: Vec<(&'p [u8], Vec<Link<'p>>)>,
    /// Its last call of the code under test.
    pub last_call: Vec<Link<'p>>,
}

/// The origins that a value depends on.
type Value = Vec<usize>;

/// A call, a new object, or a field of the tests.
#[derive(Default)]
struct Origin<'p> {
    links: Vec<Link<'p>>,
    /// What a library or a helper made it from.
    parts: Value,
    /// For a call of the code under test.
    receiver: Value,
    arguments: Value,
    reads: Fields,
    /// The fields of its receiver that it may change.
    changes: Fields,
    is_for_effect: bool,
}

struct Scan<'s, 'p> {
    resolver: &'s Resolver<'s, 'p>,
    body: &'s Body<'p>,
    /// In the order of the code.
    origins: Vec<Origin<'p>>,
    locals: HashMap<u16, Value>,
    fields: HashMap<&'p [u8], Value>,
    last_call: Value,
    /// What the jumps of the latest line with any depend on.
    condition: (u16, Value),
    checks: Checks<'p>,
}

pub fn scan<'p>(resolver: &Resolver<'_, 'p>, body: &Body<'p>, handles: &[Vec<MemberRef<'p>>]) -> Checks<'p> {
    let (origins, locals, fields, last_call, condition) = Default::default();
    let checks = Checks { name: body.method.name, ..Checks::default() };
    let mut scan = Scan { resolver, body, origins, locals, fields, last_call, condition, checks };
    let mut stack: Vec<Value> = Vec::new();
    for (position, depth) in stack_depths(&body.code, &body.class.pool).into_iter().enumerate() {
        let Some(depth) = depth else { continue };
        stack.resize(depth, Value::new());
        let insn = &body.code.insns[position];
        if let Some((copied, under)) = duplication(insn.op) {
            let (copy, at) = (stack[depth.saturating_sub(copied)..].to_vec(), depth.saturating_sub(copied + under));
            stack.splice(at..at, copy);
            continue;
        }
        let (popped, pushed) = effect(insn, &body.class.pool);
        let operands = stack.split_off(depth.saturating_sub(popped));
        let result = scan.step(position, &operands, handles);
        stack.extend(std::iter::repeat_n(result, descriptor::words(pushed)));
    }
    scan.checks.last_call = scan.last_call.iter().flat_map(|&call| scan.origins[call].links.clone()).collect();
    if body.is_lambda() && scan.checks.returned.is_empty() {
        scan.checks.returned.clone_from(&scan.checks.last_call);
    }
    scan.checks.checked.sort_unstable();
    scan.checks.checked.dedup();
    scan.checks
}

fn join<'v>(values: impl IntoIterator<Item = &'v Value>) -> Value {
    let mut joined: Value = values.into_iter().flatten().copied().collect();
    joined.sort_unstable_by(|a, b| b.cmp(a));
    joined.dedup();
    joined.truncate(MAX_ORIGINS);
    joined
}

impl<'p> Scan<'_, 'p> {
    /// Gives the value that the instruction pushes.
    fn step(&mut self, position: usize, operands: &[Value], handles: &[Vec<MemberRef<'p>>]) -> Value {
        let (body, inputs) = (self.body, join(operands));
        let local = body.local(position).unwrap_or_default();
        match body.op(position) {
            ILOAD..=ALOAD => return self.locals.get(&local).cloned().unwrap_or_default(),
            ISTORE..=ASTORE => drop(self.locals.insert(local, inputs.clone())),
            // A comparison becomes a boolean by jumping to one of two constants.
            ICONST_0 | ICONST_1 if body.is_jump_target(position) && body.op(position.wrapping_sub(1)) == GOTO => {
                return self.condition.1.clone();
            }
            op if is_conditional(op) => {
                let earlier = (self.condition.0 == body.line(position)).then_some(&self.condition.1);
                self.condition = (body.line(position), join(earlier.into_iter().chain([&inputs])));
            }
            NEW | NEWARRAY | ANEWARRAY | MULTIANEWARRAY => return self.add(Origin::default()),
            IASTORE..=SASTORE => self.build(operands.first(), &inputs, &[]),
            IRETURN..=ARETURN => self.checks.returned.extend(self.behind(&inputs)),
            op @ GETSTATIC..=PUTFIELD if self.resolver.is_of_tests(body.member(position).owner) => {
                let name = body.member(position).name;
                if matches!(op, PUTSTATIC | PUTFIELD) {
                    let value = operands.last().cloned().unwrap_or_default();
                    self.checks.stored.push((name, self.behind(&value)));
                    self.fields.insert(name, value);
                } else if !self.fields.contains_key(name) {
                    let field = self.add(Origin { links: vec![Link::Field(name)], ..Origin::default() });
                    self.fields.insert(name, field);
                }
                return self.fields[name].clone();
            }
            INVOKEVIRTUAL..=INVOKEDYNAMIC => return self.call(position, operands, inputs, handles),
            _ => {}
        }
        inputs
    }

    fn call(&mut self, position: usize, operands: &[Value], inputs: Value, handles: &[Vec<MemberRef<'p>>]) -> Value {
        let (body, resolver) = (self.body, self.resolver);
        let (op, callee) = (body.op(position), body.member(position));
        let targets: Vec<usize> =
            called(body, position, handles).into_iter().flat_map(|(op, callee)| resolver.targets(op, callee)).collect();
        let links: Vec<Link> = targets.iter().copied().map(Link::Method).collect();
        let is_under_test = op != INVOKEDYNAMIC && resolver.is_under_test(callee.owner);
        if op != INVOKEDYNAMIC && !is_under_test && is_oracle(callee) {
            self.checks.has_oracle = true;
            // These judge what has happened, not a value.
            let is_after_the_fact = [&b"fail"[..], b"verify", b"then"].iter().any(|name| callee.name.starts_with(name));
            let checked =
                if is_after_the_fact { join([&inputs, &self.last_call, &self.condition.1]) } else { inputs.clone() };
            self.checks.checked.extend(self.behind(&checked));
            self.checks.compares_objects |= (callee.name.ends_with(b"Equals") || callee.name.ends_with(b"EqualTo"))
                && descriptor::parameters(callee.descriptor).any(|taken| taken == b"Ljava/lang/Object;");
            return inputs;
        }
        if is_under_test && is_named_after(body.method.name, callee.name) {
            self.checks.checked.extend(links.iter().cloned());
        }
        let is_for_effect =
            descriptor::return_type(callee.descriptor) == b"V" || matches!(body.op(position + 1), POP | POP2);
        if let [helper, ..] = targets[..]
            && is_for_effect
            && resolver.is_of_tests(callee.owner)
        {
            self.checks.handed.push((helper, self.behind(&inputs)));
        }
        if callee.name == b"<init>" {
            self.build(operands.first(), if is_under_test { &[] } else { &inputs }, &links);
            if is_under_test {
                self.last_call = operands.first().cloned().unwrap_or_default();
            }
            return Value::new();
        }
        let receivers = usize::from(!matches!(op, INVOKESTATIC | INVOKEDYNAMIC)).min(operands.len());
        let (receiver, arguments) = (join(&operands[..receivers]), join(&operands[receivers..]));
        let (reads, written) = resolver.fields_used(&targets);
        // Adding to a collection that a field holds only reads the field.
        let changes = if is_for_effect { reads } else { written };
        let parts = if is_under_test { Value::new() } else { inputs };
        let call = self.add(Origin { links, parts, receiver, arguments, reads, changes, is_for_effect });
        if is_under_test {
            self.last_call.clone_from(&call);
        }
        call
    }

    fn add(&mut self, origin: Origin<'p>) -> Value {
        self.origins.push(origin);
        vec![self.origins.len() - 1]
    }

    fn build(&mut self, object: Option<&Value>, parts: &[usize], links: &[Link<'p>]) {
        for &object in object.into_iter().flatten() {
            let origin = &mut self.origins[object];
            origin.parts = join([&origin.parts, &parts.to_vec()]);
            origin.links.extend_from_slice(links);
        }
    }

    /// The calls that decided a value: those that returned it, and the last to change what those read.
    fn behind(&self, value: &Value) -> Vec<Link<'p>> {
        let (mut pending, mut seen, mut links) = (value.clone(), value.clone(), Vec::new());
        while let Some(index) = pending.pop().filter(|_| seen.len() < MAX_LOOK_BACK) {
            let origin = &self.origins[index];
            links.extend(origin.links.iter().cloned());
            links.extend(self.last_change(index, self.origins.len(), Fields::MAX).into_iter().flatten().cloned());
            let mut sources = origin.parts.clone();
            for &receiver in &origin.receiver {
                match self.last_change(receiver, index, origin.reads) {
                    Some(change) => links.extend(change.iter().cloned()),
                    None => sources.push(receiver),
                }
            }
            sources.retain(|source| !seen.contains(source));
            seen.extend(&sources);
            pending.extend(sources);
        }
        links.sort_unstable();
        links.dedup();
        links
    }

    /// The last call before `end` that may change these fields of an object, or is given it for effect.
    fn last_change(&self, object: usize, end: usize, fields: Fields) -> Option<&[Link<'p>]> {
        let holds = |&given: &usize| given == object || self.origins[given].parts.contains(&object);
        let changes = |call: &&Origin| {
            call.receiver.contains(&object) && call.changes & fields != 0
                || call.is_for_effect && !call.links.is_empty() && call.arguments.iter().any(holds)
        };
        Some(&self.origins.get(object + 1..end)?.iter().rev().take(MAX_LOOK_BACK).find(changes)?.links)
    }
}

fn is_oracle(callee: MemberRef) -> bool {
    ORACLE_NAMES.iter().any(|name| callee.name.starts_with(name)) && !callee.owner.starts_with(b"java/")
        || ORACLE_PACKAGES.iter().any(|package| callee.owner.starts_with(package))
        || callee.owner == b"java/lang/AssertionError"
}

/// As `testParseEmpty` and `parse_fails` are after `parse`.
fn is_named_after(test: &[u8], method: &[u8]) -> bool {
    let test = test.strip_prefix(b"test").unwrap_or(test);
    let test = test.strip_prefix(b"_").unwrap_or(test);
    let method = if method == b"<init>" { b"constructor" } else { method };
    test.split_at_checked(method.len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(method) && rest.first().is_none_or(|next| !next.is_ascii_lowercase())
    })
}
