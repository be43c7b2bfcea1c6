//! Mutant ids. Users store them, so an edit elsewhere must neither change one nor pass it on.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Body, Operator};
use crate::bytes::Put;
use crate::classfile::{Constant, Member, Nesting, Operand, op};
use crate::project::{Program, Project};

const HEX_DIGITS: usize = 16;
const MAX_NESTING: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct MutantId(u64);

impl fmt::Display for MutantId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:0HEX_DIGITS$x}", self.0)
    }
}

impl FromStr for MutantId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let id = u64::from_str_radix(text, 16).ok().filter(|_| text.len() == HEX_DIGITS);
        id.map(Self).ok_or_else(|| format!("an id has {HEX_DIGITS} hexadecimal digits, as `mutabyte list` prints them"))
    }
}

impl From<MutantId> for String {
    fn from(id: MutantId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for MutantId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// Tells apart mutants that look the same, by their order.
#[derive(Default)]
pub(super) struct Numbering {
    /// How many there have been, by the id of the first.
    seen: HashMap<MutantId, u32>,
    key: Vec<u8>,
}

impl Numbering {
    pub fn next(&mut self, scope: &[u8], operator: &Operator, variant: i32, body: &Body, site: usize) -> MutantId {
        let key = &mut self.key;
        key.clear();
        key.raw(scope);
        key.blob(operator.name.as_bytes());
        if variant != 0 {
            key.u32(variant as u32);
        }
        if !operator.is_at_entry() {
            (site.saturating_sub(2)..=site).for_each(|position| describe(key, body, position));
        }
        let length = key.len();
        let mut id_of = |occurrence: u32| {
            key.truncate(length);
            key.u32(occurrence);
            let hash = blake3::hash(key);
            MutantId(u64::from_be_bytes(std::array::from_fn(|index| hash.as_bytes()[index])))
        };
        let first = id_of(1);
        match *self.seen.entry(first).and_modify(|count| *count += 1).or_insert(1) {
            1 => first,
            occurrence => id_of(occurrence),
        }
    }
}

/// Names a source method, by way of the methods that enclose an anonymous or local class.
pub(super) fn scope(program: &Program, project: &Project, class: usize, method: &Member) -> Vec<u8> {
    let mut scope = Vec::with_capacity(256);
    // Otherwise an id is the same whether its module is run alone or with the others.
    if project.namesakes.contains(&program.classes[class].stored.name) {
        scope.blob(project.module.as_bytes());
    }
    let file = |class: usize| &program.classes[class].file;
    [file(class).name(), method.name, method.descriptor].iter().for_each(|name| put_unnumbered(&mut scope, name));
    let mut inner = Some(class);
    for _ in 0..MAX_NESTING {
        inner = match inner.map(|class| file(class).nesting()) {
            Some(Nesting::InMethod(method)) => {
                [method.name, method.descriptor].iter().for_each(|name| put_unnumbered(&mut scope, name));
                program.find(method.owner)
            }
            Some(Nesting::Member { outer, .. }) => program.find(outer),
            Some(Nesting::TopLevel) | None => break,
        };
    }
    scope
}

/// Leaves out the numbers that a compiler hands out, as in `Outer$1` and `access$000`.
fn put_unnumbered(out: &mut Vec<u8>, name: &[u8]) {
    for part in name.split(|&byte| byte == b'$') {
        out.blob(&part[part.iter().take_while(|byte| byte.is_ascii_digit()).count()..]);
    }
}

/// An instruction without pool indexes, local slots or offsets, which other edits shift.
pub(super) fn describe(out: &mut Vec<u8>, body: &Body, position: usize) {
    let insn = &body.code.insns[position];
    out.u8(match insn.op {
        op::LDC_W => op::LDC,
        op => op,
    });
    if let Operand::Int(value) | Operand::Increment { by: value, .. } = insn.operand {
        out.u16(value as u16);
    }
    let member = body.member(position);
    match *body.constant(position) {
        Constant::Integer(bits) | Constant::Float(bits) => out.u32(bits),
        Constant::Long(bits) | Constant::Double(bits) => out.u64(bits),
        Constant::String(text) => out.blob(body.class.pool.utf8(text)),
        Constant::Class(name) => put_unnumbered(out, body.class.pool.utf8(name)),
        Constant::Unusable => {}
        _ => [member.owner, member.name, member.descriptor].iter().for_each(|name| put_unnumbered(out, name)),
    }
}
