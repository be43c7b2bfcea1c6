//! The values that a mutated instruction works on, and which of them the tests lack.

use super::source::{Expression, ending_at};
use crate::classfile::op::*;
use crate::classfile::{descriptor, text};
use crate::mutate::{Body, Infection, Mutant, order};

pub struct Operands {
    pub(super) method: usize,
    /// The instructions that take them from the stack.
    pub(super) positions: Vec<usize>,
    /// The first letter of each one's descriptor, with `L` for arrays too. Empty if there is nothing to watch.
    pub(super) types: Vec<u8>,
    /// Each one's value, where the code fixes it.
    pub constants: Vec<Option<String>>,
    /// The mutant differs from the original only when the two sides of a comparison are equal.
    pub needs_equality: bool,
    /// What no test does, given that none infects the mutant.
    pub lack: Option<String>,
}

impl Operands {
    pub fn of(mutant: &Mutant, body: &Body) -> Self {
        let site = mutant.sites[0];
        let follows_comparison = (IFEQ..=IFLE).contains(&body.op(site))
            && !body.is_jump_target(site)
            && site.checked_sub(1).is_some_and(|previous| (LCMP..=DCMPG).contains(&body.op(previous)));
        let back = usize::from(follows_comparison);
        // Inlined copies would go unwatched.
        let is_watchable = mutant.methods().len() == 1
            && mutant.edits(mutant.class, body).is_ok_and(|edits| edits.iter().all(|edit| edit.site.is_some()));
        let types = if is_watchable { types_taken(body, site - back) } else { Vec::new() };

        let last = ending_at(body, site - back);
        let operands = match types.len() {
            0 => Vec::new(),
            1 => vec![last],
            _ => vec![last.as_ref().and_then(|last| ending_at(body, last.start)), last],
        };
        let infection = mutant.mutation(body, site).ok().map(|mutation| mutation.infection);
        let needs_equality = matches!(infection, Some(Infection::OperandsAre(order::EQUAL)))
            && (IFEQ..=IF_ICMPLE).contains(&body.op(site));
        let lack = if needs_equality {
            Some(lack_of_equality(&operands))
        } else {
            matches!(infection, Some(Infection::CallHasEffect)).then(|| {
                format!(
                    "in no test does the call to `{}` throw, or make another difference",
                    text(body.member(site).name)
                )
            })
        };
        let constant =
            |operand: &Option<Expression>| Some(operand.as_ref().filter(|known| known.is_constant)?.text.clone());
        Self {
            method: mutant.method,
            positions: mutant.sites.iter().map(|site| site - back).collect(),
            types,
            constants: operands.iter().map(constant).collect(),
            needs_equality,
            lack,
        }
    }

    pub fn can_be_watched(&self) -> bool {
        !self.types.is_empty()
    }
}

fn lack_of_equality(operands: &[Option<Expression>]) -> String {
    let shown =
        |operand: &Expression| if operand.is_constant { operand.text.clone() } else { format!("`{}`", operand.text) };
    match operands {
        [Some(only)] => format!("no test has {} equal to 0", shown(only)),
        [Some(left), Some(right)] if left.is_constant => {
            format!("no test has {} equal to {}", shown(right), shown(left))
        }
        [Some(left), Some(right)] => format!("no test has {} equal to {}", shown(left), shown(right)),
        [None, Some(right)] => format!("no test has the left side equal to {}", shown(right)),
        _ => "no test has both sides equal".into(),
    }
}

fn types_taken(body: &Body, position: usize) -> Vec<u8> {
    let op = body.op(position);
    let numeric = |offset: u8| descriptor::NUMERIC[usize::from(offset)][0];
    match op {
        IFEQ..=IFLE | TABLESWITCH | LOOKUPSWITCH => vec![b'I'],
        IF_ICMPEQ..=IF_ICMPLE => vec![b'I'; 2],
        IFNULL | IFNONNULL | ARETURN => vec![b'L'],
        LCMP => vec![b'J'; 2],
        FCMPL | FCMPG => vec![b'F'; 2],
        DCMPL | DCMPG => vec![b'D'; 2],
        IADD..=DREM => vec![numeric((op - IADD) % 4); 2],
        INEG..=DNEG => vec![numeric(op - INEG)],
        ISHL..=LUSHR => vec![numeric((op - ISHL) % 2), b'I'],
        IAND..=LXOR => vec![numeric((op - IAND) % 2); 2],
        _ if is_return(op) && op != RETURN => {
            descriptor::return_type(body.method.descriptor).iter().copied().take(1).collect()
        }
        _ => Vec::new(),
    }
}
