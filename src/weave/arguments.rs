//! Has a parameterised test tell the baseline its arguments, where all are strings or primitives.

use anyhow::Result;

use super::Emitter;
use crate::classfile::op::*;
use crate::classfile::{access, descriptor};
use crate::mutate::Step;

const ARGUMENTS: &str = "mutabyte/agent/Arguments";
const PARAMETERIZED_TEST: &[u8] = b"Lorg/junit/jupiter/params/ParameterizedTest;";

pub(super) fn on_entry(emitter: &mut Emitter) -> Result<()> {
    let (class, method) = (emitter.body.class, emitter.body.method);
    if method.is(access::STATIC)
        || !descriptor::takes_only_values(method.descriptor)
        || !class.annotations(&method.attributes).contains(&PARAMETERIZED_TEST)
    {
        return Ok(());
    }
    let mut local = 1;
    for parameter in descriptor::parameters(method.descriptor) {
        emitter.steps(&[Step::local(ILOAD + descriptor::kind(parameter), local)])?;
        local += descriptor::words(parameter) as u16;
        match parameter {
            b"J" => {}
            b"D" => emitter.steps(&[Step::call("java/lang/Double", "doubleToRawLongBits", "(D)J")])?,
            b"F" => emitter.steps(&[Step::call("java/lang/Float", "floatToRawIntBits", "(F)I"), Step::op(I2L)])?,
            [_] => emitter.op(I2L),
            _ => {
                emitter.steps(&[Step::call(ARGUMENTS, "note", "(Ljava/lang/String;)V")])?;
                continue;
            }
        }
        emitter.int(parameter[0].into())?;
        emitter.steps(&[Step::call(ARGUMENTS, "note", "(JI)V")])?;
    }
    Ok(())
}
