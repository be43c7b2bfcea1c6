//! Forms for the rerun that explains survivors. They only report to the agent's `Watch`.

mod operands;
mod source;

use anyhow::{Context, Result};

use super::Emitter;
use crate::classfile::op::*;
use crate::classfile::{ClassFile, Constant, Insn, Operand, access, descriptor};
use crate::mutate::{Body, Step};
pub use operands::Operands;

const WATCH: &str = "mutabyte/agent/Watch";
const WITH_OBJECT: &str = "(Ljava/lang/Object;I)V";

/// A method whose calls are to be traced.
pub struct Traced<'a> {
    pub method: usize,
    /// What the agent knows it by.
    pub number: usize,
    /// The static fields of its class that hold objects which it may change.
    pub statics: &'a [usize],
}

/// The original class, reporting the operands of some instructions under the given numbers.
pub fn watch_operands(original: &ClassFile, watched: &[(usize, &Operands)]) -> Result<Vec<u8>> {
    let mut file = original.clone();
    for in_method in watched.chunk_by(|a, b| a.1.method == b.1.method) {
        let body = decode(original, in_method[0].1.method)?;
        let mut emitter = Emitter::new(&body, &mut file.pool);
        for site in 0..body.code.insns.len() {
            emitter.editor.begin(site);
            for (number, operands) in in_method.iter().filter(|(_, operands)| operands.positions.contains(&site)) {
                report_operands(&mut emitter, &operands.types, *number)?;
            }
            emitter.editor.keep();
        }
        let code = emitter.finish()?;
        file.set_code(body.index, code)?;
    }
    Ok(file.to_bytes())
}

fn report_operands(emitter: &mut Emitter, types: &[u8], number: usize) -> Result<()> {
    let offset = |letter: u8| descriptor::kind(&[letter]);
    let slots = || types.iter().copied().zip([0, 2]).collect::<Vec<_>>().into_iter();
    slots().rev().for_each(|(letter, word)| emitter.scratch(ISTORE + offset(letter), word));
    for (letter, word) in slots() {
        emitter.scratch(ILOAD + offset(letter), word);
        emitter.steps(boxing(letter).as_slice())?;
    }
    emitter.int(number)?;
    let descriptor = if types.len() == 1 { WITH_OBJECT } else { "(Ljava/lang/Object;Ljava/lang/Object;I)V" };
    emitter.steps(&[Step::call(WATCH, "sees", descriptor)])?;
    slots().for_each(|(letter, word)| emitter.scratch(ILOAD + offset(letter), word));
    Ok(())
}

/// A schema whose methods also report what they are given, and what they return. None is a constructor.
pub fn trace_calls(schema: &[u8], traced: &[Traced]) -> Result<Vec<u8>> {
    let schema = ClassFile::parse(schema)?;
    let mut file = schema.clone();
    for &Traced { method, number, statics } in traced {
        let body = decode(&schema, method)?;
        let mut held = Vec::new();
        for field in statics.iter().map(|&field| &schema.fields[field]) {
            let (owner, name, descriptor) =
                (str::from_utf8(schema.name())?, str::from_utf8(field.name)?, str::from_utf8(field.descriptor)?);
            held.push(Insn::new(
                GETSTATIC,
                Operand::Pool(file.pool.add_member(Constant::Field, owner, name, descriptor)?),
            ));
        }
        let receiver = (!body.method.is(access::STATIC)).then_some(&b"L"[..]);
        let mut local = 0;
        for parameter in receiver.into_iter().chain(descriptor::parameters(body.method.descriptor)) {
            held.extend(matches!(parameter[0], b'L' | b'[').then(|| Insn::new(ALOAD, Operand::Local(local))));
            local += descriptor::words(parameter) as u16;
        }

        let mut emitter = Emitter::new(&body, &mut file.pool);
        let tell = |emitter: &mut Emitter, name, descriptor| {
            emitter.int(number)?;
            emitter.steps(&[Step::call(WATCH, name, descriptor)])
        };
        tell(&mut emitter, "enters", "(I)V")?;
        for load in held {
            emitter.editor.push(load);
            tell(&mut emitter, "holds", WITH_OBJECT)?;
        }
        let result = descriptor::return_type(body.method.descriptor);
        for site in 0..body.code.insns.len() {
            emitter.editor.begin(site);
            if is_return(body.op(site)) {
                emitter.op([ACONST_NULL, DUP, DUP2][descriptor::words(result)]);
                emitter.steps(result.first().and_then(|&letter| boxing(letter)).as_slice())?;
                tell(&mut emitter, "returns", WITH_OBJECT)?;
            }
            emitter.editor.keep();
        }
        let code = emitter.finish()?;
        file.set_code(method, code)?;
    }
    Ok(file.to_bytes())
}

fn decode<'c>(class: &'c ClassFile<'c>, method: usize) -> Result<Body<'c>> {
    Body::decode(class, method)?.context("a mutant lies in a method without code")
}

/// By the first letter of a descriptor.
fn boxing(letter: u8) -> Option<Step> {
    let (owner, descriptor) = match letter {
        b'Z' => ("java/lang/Boolean", "(Z)Ljava/lang/Boolean;"),
        b'C' => ("java/lang/Character", "(C)Ljava/lang/Character;"),
        b'B' | b'S' | b'I' => ("java/lang/Integer", "(I)Ljava/lang/Integer;"),
        b'J' => ("java/lang/Long", "(J)Ljava/lang/Long;"),
        b'F' => ("java/lang/Float", "(F)Ljava/lang/Float;"),
        b'D' => ("java/lang/Double", "(D)Ljava/lang/Double;"),
        _ => return None,
    };
    Some(Step::call(owner, "valueOf", descriptor))
}
