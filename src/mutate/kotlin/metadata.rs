//! Reads the names of a class's functions from its `@Metadata`, which holds protocol buffers as text.

use crate::classfile::{ClassFile, text};

const CLASS: u32 = 1;
const FILE: u32 = 2;
const PART_OF_FILE: u32 = 5;
/// Field numbers in Kotlin's `metadata.proto`.
const FUNCTION_OF_CLASS: usize = 9;
const FUNCTION_OF_FILE: usize = 3;
const NAME_OF_FUNCTION: usize = 2;

/// The functions that the source declares, as opposed to the accessors of its properties.
pub fn declared_functions<'c>(class: &'c ClassFile) -> Option<Vec<&'c [u8]>> {
    let element = |name: &[u8]| class.annotation_element(b"Lkotlin/Metadata;", name);
    let field = match *class.pool.get(*element(b"k")?.first()?) {
        crate::classfile::Constant::Integer(CLASS) => FUNCTION_OF_CLASS,
        crate::classfile::Constant::Integer(FILE | PART_OF_FILE) => FUNCTION_OF_FILE,
        _ => return None,
    };
    let characters: String = element(b"d1")?.into_iter().map(|part| text(class.pool.utf8(part))).collect();
    let bytes: Vec<u8> = characters.strip_prefix('\0')?.chars().map(|character| character as u8).collect();
    let mut message = &bytes[..];
    let string_table = number(&mut message)?;
    let strings = element(b"d2")?;
    let name = |function: &[u8]| {
        let (_, index, _) = fields(function).find(|field| field.0 == NAME_OF_FUNCTION)?;
        Some(class.pool.utf8(*strings.get(index)?))
    };
    fields(message.get(string_table..)?).filter(|entry| entry.0 == field).map(|entry| name(entry.2)).collect()
}

fn number(bytes: &mut &[u8]) -> Option<usize> {
    let digits = bytes.split_off(..=bytes.iter().position(|byte| byte & 0x80 == 0)?)?;
    Some(digits.iter().rev().fold(0, |value, digit| value << 7 | usize::from(digit & 0x7F)))
}

/// Each field's number, and its value as a number or as bytes.
fn fields(mut message: &[u8]) -> impl Iterator<Item = (usize, usize, &[u8])> {
    std::iter::from_fn(move || {
        let (tag, value) = (number(&mut message)?, number(&mut message)?);
        match tag % 8 {
            0 => Some((tag / 8, value, &[][..])),
            2 => Some((tag / 8, 0, message.split_off(..value)?)),
            _ => None,
        }
    })
}
