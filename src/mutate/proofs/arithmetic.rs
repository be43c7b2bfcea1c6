//! Operations that a constant operand makes the same.

use super::Proofs;
use crate::classfile::op::*;
use crate::mutate::{Number, Step};

/// What an operation comes to, whatever its other operand is.
#[derive(PartialEq)]
enum Reduced {
    Left,
    Right,
    NegatedLeft,
    Constant(i64),
}

impl Proofs<'_> {
    pub(super) fn is_neutral(&self, site: usize, steps: &[Step]) -> bool {
        let Some((family, kind)) = binary(self.body.op(site)) else { return false };
        let right_words = if (ISHL..=IUSHR).contains(&family) { 1 } else { 1 + usize::from(kind % 2) };
        let right = self.number(site, 0);
        let other = match steps {
            [Step::Insn(only)] => binary(only.op).map_or(POP, |other| other.0),
            _ => SWAP,
        };
        if kind >= 2 {
            // Even adding zero can change a floating-point number's sign.
            let scales = |op| matches!(op, IMUL | IDIV);
            return scales(family) && scales(other) && right.is_some_and(|right| right.is(1) || right.is(-1));
        }
        let (left, right) = (self.number(site, right_words).and_then(Number::whole), right.and_then(Number::whole));
        reduce(family, left, right).is_some_and(|original| Some(original) == reduce(other, left, right))
    }
}

/// For whole numbers. `POP` stands for keeping the left operand, and `SWAP` for keeping the right.
fn reduce(family: u8, left: Option<i64>, right: Option<i64>) -> Option<Reduced> {
    let reduced = match (family, left, right) {
        (POP, ..)
        | (IADD | ISUB | IOR | IXOR | ISHL | ISHR | IUSHR, _, Some(0))
        | (IMUL | IDIV, _, Some(1))
        | (IAND, _, Some(-1)) => Reduced::Left,
        (SWAP, ..) | (IADD | IOR | IXOR, Some(0), _) | (IMUL, Some(1), _) | (IAND, Some(-1), _) => Reduced::Right,
        (IMUL | IAND, _, Some(0)) | (IMUL | IAND | ISHL | ISHR | IUSHR, Some(0), _) | (IREM, _, Some(1 | -1)) => {
            Reduced::Constant(0)
        }
        (IMUL | IDIV, _, Some(-1)) => Reduced::NegatedLeft,
        _ => return None,
    };
    Some(match reduced {
        Reduced::Left => left.map_or(reduced, Reduced::Constant),
        Reduced::Right => right.map_or(reduced, Reduced::Constant),
        _ => reduced,
    })
}
