//! The operators that change where a condition or a switch leads.

use super::arithmetic::is_boolean_not;
use crate::classfile::op::*;
use crate::classfile::{Insn, Operand, Switch};
use crate::mutate::order::{ANY, EQUAL, GREATER, LESS};
use crate::mutate::{Body, Infection, Mutation, Step};

/// In the order of the opcodes.
const RELATIONS: [(&str, u8); 6] =
    [("==", EQUAL), ("!=", LESS | GREATER), ("<", LESS), (">=", GREATER | EQUAL), (">", GREATER), ("<=", LESS | EQUAL)];

fn relation(op: u8) -> usize {
    usize::from(if op >= IFNULL { op - IFNULL } else { (op - IFEQ) % 6 })
}

/// The orders of its operands in which a conditional jump is taken.
pub fn taken_when(op: u8) -> u8 {
    RELATIONS[relation(op)].1
}

fn conditional(body: &Body, site: usize) -> Option<(u8, usize)> {
    let op = body.op(site);
    if is_conditional(op) { Some((op, body.target(site)?)) } else { None }
}

fn with_opcode((op, target): (u8, usize), other: u8, description: impl Into<String>) -> Mutation {
    let infection = match taken_when(op) ^ taken_when(other) {
        ANY => Infection::OtherBranch,
        orders => Infection::OperandsAre(orders),
    };
    Mutation::new(vec![Step::jump(other, target)], infection, description)
}

/// Names both operators as the source has them, which is mostly the opposite of the jump.
fn with_relation(body: &Body, site: usize, jump: (u8, usize), other: u8) -> Mutation {
    let symbol = |op| RELATIONS[relation(if body.conditions().jumps_when(site) { op } else { negated(op) })].0;
    with_opcode(jump, other, format!("replaced {} with {}", symbol(jump.0), symbol(other)))
}

fn tests_boolean(body: &Body, site: usize) -> bool {
    matches!(body.op(site), IFEQ | IFNE) && body.is_boolean_operand(site)
}

pub(super) fn move_boundary(body: &Body, site: usize) -> Option<Mutation> {
    let other = match body.op(site) {
        op @ (IFLT | IF_ICMPLT) => op + (IFLE - IFLT),
        op @ (IFLE | IF_ICMPLE) => op - (IFLE - IFLT),
        op @ (IFGE | IF_ICMPGE) => op + (IFGT - IFGE),
        op @ (IFGT | IF_ICMPGT) => op - (IFGT - IFGE),
        _ => return None,
    };
    Some(with_opcode(conditional(body, site)?, other, "changed conditional boundary"))
}

pub(super) fn negate(body: &Body, site: usize) -> Option<Mutation> {
    conditional(body, site).map(|jump| with_opcode(jump, negated(jump.0), "negated conditional"))
}

pub(super) fn negate_comparison(body: &Body, site: usize) -> Option<Mutation> {
    let jump = conditional(body, site).filter(|_| !tests_boolean(body, site))?;
    Some(with_relation(body, site, jump, negated(jump.0)))
}

pub(super) fn remove_not(body: &Body, site: usize) -> Option<Mutation> {
    if is_boolean_not(body, site) {
        return Some(Mutation::new(vec![Step::op(POP)], Infection::Always, "removed !"));
    }
    let jump = conditional(body, site).filter(|_| tests_boolean(body, site))?;
    ((jump.0 == IFEQ) == body.conditions().jumps_when(site)).then(|| with_opcode(jump, negated(jump.0), "removed !"))
}

pub(super) fn every_relation(body: &Body, site: usize) -> Option<Vec<Mutation>> {
    let jump = conditional(body, site).filter(|jump| jump.0 <= IF_ICMPLE && !body.is_boolean_operand(site))?;
    let first = jump.0 - relation(jump.0) as u8;
    let others = (first..first + 6).filter(|&other| other != jump.0);
    Some(others.map(|other| with_relation(body, site, jump, other).variant(other - first)).collect())
}

fn forced((op, target): (u8, usize), jumps: bool, description: String) -> Mutation {
    let mut replacement = vec![Step::op(if (IF_ICMPEQ..=IF_ACMPNE).contains(&op) { POP2 } else { POP })];
    if jumps {
        // After a `goto`, the verifier would want a frame for the code that has become dead.
        replacement.extend([Step::op(ICONST_0), Step::jump(IFEQ, target)]);
    }
    Mutation::new(replacement, Infection::OperandsAre(taken_when(op) ^ if jumps { ANY } else { 0 }), description)
}

pub(super) fn force<const ORDERED: bool, const JUMPS: bool>(body: &Body, site: usize) -> Option<Mutation> {
    let jump = conditional(body, site).filter(|jump| (relation(jump.0) >= 2) == ORDERED)?;
    let check = if ORDERED { "comparison" } else { "equality" };
    Some(forced(jump, JUMPS, format!("removed conditional - replaced {check} check with {}", !JUMPS)))
}

pub(super) fn remove_null_check(body: &Body, site: usize) -> Option<Mutation> {
    let jump = conditional(body, site)?;
    let is_null = |word| body.producer(site, word).is_some_and(|producer| body.op(producer) == ACONST_NULL);
    let checks = jump.0 >= IFNULL || jump.0 >= IF_ACMPEQ && (is_null(0) || is_null(1));
    checks.then(|| forced(jump, taken_when(jump.0) != EQUAL, "removed null check".into()))
}

/// The left operand now goes on to the right one where it cut short, and cuts short where it went on.
pub(super) fn swap_connective(body: &Body, site: usize) -> Option<Mutation> {
    let (op, near_exit) = conditional(body, site)?;
    let connective = body.conditions().after(site)?;
    // A variable that the skipped code assigns would be left without a value.
    if (connective.left[0]..connective.last).any(|position| matches!(body.op(position), ISTORE..=ASTORE)) {
        return None;
    }
    let redirect = |&jump: &usize| {
        let target = match body.target(jump)? {
            target if target == site + 1 => connective.far_exit,
            target if body.past_gotos(target) == body.past_gotos(near_exit) => site + 1,
            _ => return None,
        };
        Some((jump, vec![Step::jump(body.op(jump), target)]))
    };
    let description = if connective.is_and { "replaced && with ||" } else { "replaced || with &&" };
    Some(Mutation {
        further: connective.left.iter().filter(|&&jump| jump != site).filter_map(redirect).collect(),
        ..Mutation::new(vec![Step::jump(negated(op), connective.far_exit)], Infection::OtherBranch, description)
    })
}

fn switch_step(body: &Body, site: usize, switch: Switch) -> Vec<Step> {
    vec![Step::Insn(Insn::new(body.op(site), Operand::Switch(Box::new(switch))))]
}

pub(super) fn swap_default(body: &Body, site: usize) -> Option<Mutation> {
    let switch = body.switch(site)?;
    let first = switch.cases.iter().map(|case| case.1).find(|&target| target != switch.default)?;
    let swap = |&(key, target): &(i32, usize)| (key, if target == switch.default { first } else { switch.default });
    let swapped = Switch { default: first, cases: switch.cases.iter().map(swap).collect() };
    Some(Mutation::new(switch_step(body, site, swapped), Infection::Always, "Changed switch default to be first case"))
}

pub(super) fn remove_cases(body: &Body, site: usize) -> Option<Vec<Mutation>> {
    let switch = body.switch(site)?;
    let remove = |(index, &(key, _)): (usize, &(i32, usize))| {
        let description = format!("RemoveSwitch {index} (case value {key})");
        Mutation::new(vec![Step::WithoutCase(key)], Infection::KeyIs(key), description).variant(key)
    };
    Some(switch.cases.iter().enumerate().filter(|(_, case)| case.1 != switch.default).map(remove).collect())
}
