//! Reads a simple expression back from the instructions that compute it.

use crate::classfile::op::*;
use crate::classfile::{descriptor, text};
use crate::mutate::Body;

const MAX_DEPTH: usize = 6;
const MAX_LENGTH: usize = 60;

pub struct Expression {
    pub text: String,
    /// Its first instruction.
    pub start: usize,
    pub is_constant: bool,
    is_operation: bool,
}

/// The value on top of the stack just before `end`. `None` for all that is not plainly that.
pub fn ending_at(body: &Body, end: usize) -> Option<Expression> {
    read(body, end, MAX_DEPTH).filter(|expression| expression.text.len() <= MAX_LENGTH)
}

fn read(body: &Body, end: usize, depth: usize) -> Option<Expression> {
    let (at, depth) = (end.checked_sub(1).filter(|_| !body.is_jump_target(end))?, depth.checked_sub(1)?);
    if let Some(text) = body.number(at).map(|number| number.to_string()) {
        return Some(Expression { text, start: at, is_constant: true, is_operation: false });
    }
    let mut start = at;
    let mut operand = || {
        let inner = read(body, start, depth)?;
        start = inner.start;
        Some(if inner.is_operation { format!("({})", inner.text) } else { inner.text })
    };
    let member_of = |owner: String| {
        let name = text(body.member(at).name);
        if owner == "this" || owner.is_empty() { name.into_owned() } else { format!("{owner}.{name}") }
    };
    let class = || {
        let owner = body.member(at).owner;
        let simple_name = owner.rsplit(|byte| b"/$".contains(byte)).next().filter(|_| owner != body.class.name());
        text(simple_name.unwrap_or_default()).into_owned()
    };
    let op = body.op(at);
    let text = match op {
        ILOAD..=ALOAD => text(body.class.pool.utf8(body.code.variable_name(body.local(at)?, at)?)).into_owned(),
        // The source need not show a conversion that keeps the value.
        I2L | I2D | F2D => return read(body, at, depth),
        INVOKEVIRTUAL if is_unboxing(body, at) => return read(body, at, depth),
        GETSTATIC => member_of(class()),
        GETFIELD => member_of(operand()?),
        ARRAYLENGTH => format!("{}.length", operand()?),
        IALOAD..=SALOAD => {
            let index = operand()?;
            format!("{}[{index}]", operand()?)
        }
        IADD..=DREM => {
            let right = operand()?;
            format!("{} {} {right}", operand()?, ["+", "-", "*", "/", "%"][usize::from(op - IADD) / 4])
        }
        INVOKEVIRTUAL..=INVOKEINTERFACE if descriptor::return_type(body.member(at).descriptor) != b"V" => {
            let parameters = descriptor::parameters(body.member(at).descriptor);
            let mut arguments = parameters.map(|_| operand()).collect::<Option<Vec<_>>>()?;
            arguments.reverse();
            format!("{}({})", member_of(if op == INVOKESTATIC { class() } else { operand()? }), arguments.join(", "))
        }
        _ => return None,
    };
    Some(Expression { text, start, is_constant: false, is_operation: (IADD..=DREM).contains(&op) })
}

fn is_unboxing(body: &Body, at: usize) -> bool {
    let method = body.member(at);
    matches!(
        (method.owner, method.name),
        (b"java/lang/Integer", b"intValue") | (b"java/lang/Long", b"longValue") | (b"java/lang/Double", b"doubleValue")
    )
}
