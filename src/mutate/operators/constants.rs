//! The operators that change a constant.

use crate::classfile::text;
use crate::mutate::{Body, Infection, Mutation, Number, Step};

const MAX_CHARACTERS_SHOWN: usize = 40;
const FILLER: &str = "mutabyte";

fn substitute(old: Number, new: Number) -> Mutation {
    Mutation::new(vec![new.push()], Infection::Always, format!("Substituted {old} with {new}"))
}

pub(super) fn next(body: &Body, site: usize) -> Option<Mutation> {
    let old = body.number(site)?;
    let new = match old {
        Number::Int(1) => Number::Int(0),
        Number::Int(largest @ (127 | 32767)) => Number::Int(!largest),
        Number::Int(_) | Number::Long(_) => old.plus(1),
        Number::Float(_) | Number::Double(_) => Number::of(old.descriptor(), if old.is(1) { 2 } else { 1 }),
    };
    Some(substitute(old, new))
}

pub(super) fn every_neighbour(body: &Body, site: usize) -> Option<Vec<Mutation>> {
    let old = body.number(site)?;
    let range = match body.pushed_type(site) {
        b"Z" => 0..=1,
        b"B" => -128..=127,
        b"S" => -32768..=32767,
        b"C" => 0..=65535,
        _ => i64::MIN..=i64::MAX,
    };
    let small = |value| Number::of(old.descriptor(), value);
    let candidates = [small(0), small(1), small(-1), old.negated(), old.plus(1), old.plus(-1)];
    let is_new = |&(index, new): &(usize, &Number)| {
        *new != old && !candidates[..index].contains(new) && new.whole().is_none_or(|value| range.contains(&value))
    };
    let chosen = candidates.iter().enumerate().filter(is_new);
    Some(chosen.map(|(index, &new)| substitute(old, new).variant(index as i32)).collect())
}

pub(super) fn other_string(body: &Body, site: usize) -> Option<Mutation> {
    let old = text(body.string(site)?);
    let new = if old.is_empty() { FILLER } else { "" };
    let shown: String = old.chars().take(MAX_CHARACTERS_SHOWN).collect();
    let cut = if shown.len() < old.len() { "..." } else { "" };
    Some(Mutation::new(vec![Step::String(new)], Infection::Always, format!("replaced {shown:?}{cut} with {new:?}")))
}
