//! Stack map frames as they are stored: each relative to the one before (JVMS 4.7.4).

use anyhow::{Result, bail};

use crate::bytes::{Put, Reader};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Top,
    Int,
    Float,
    Double,
    Long,
    Null,
    UninitializedThis,
    /// A class in the pool.
    Object(u16),
    /// The position of the `new` instruction.
    Uninitialized(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Locals {
    Same,
    Chop(u8),
    Append(Vec<Type>),
    Full(Vec<Type>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub at: usize,
    pub locals: Locals,
    pub stack: Vec<Type>,
}

impl Type {
    fn read(reader: &mut Reader) -> Result<Self> {
        Ok(match reader.u8()? {
            0 => Self::Top,
            1 => Self::Int,
            2 => Self::Float,
            3 => Self::Double,
            4 => Self::Long,
            5 => Self::Null,
            6 => Self::UninitializedThis,
            7 => Self::Object(reader.u16()?),
            8 => Self::Uninitialized(reader.u16()?.into()),
            tag => bail!("a stack map frame has the unknown type {tag}"),
        })
    }

    fn write(out: &mut Vec<u8>, this: &Self) {
        let (tag, index) = match *this {
            Self::Top => (0, None),
            Self::Int => (1, None),
            Self::Float => (2, None),
            Self::Double => (3, None),
            Self::Long => (4, None),
            Self::Null => (5, None),
            Self::UninitializedThis => (6, None),
            Self::Object(class) => (7, Some(class)),
            Self::Uninitialized(offset) => (8, Some(offset as u16)),
        };
        out.u8(tag);
        if let Some(index) = index {
            out.u16(index);
        }
    }
}

impl Locals {
    /// Turns the locals of the frame before into this frame's.
    pub fn apply_to(&self, declared: &mut Vec<Type>) {
        match self {
            Self::Same => {}
            Self::Chop(count) => declared.truncate(declared.len().saturating_sub((*count).into())),
            Self::Append(types) => declared.extend(types),
            Self::Full(types) => declared.clone_from(types),
        }
    }
}

impl Frame {
    /// The positions of the `new` instructions that this frame names.
    pub fn uninitialized_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let locals = match &mut self.locals {
            Locals::Append(types) | Locals::Full(types) => &mut types[..],
            Locals::Same | Locals::Chop(_) => &mut [],
        };
        locals.iter_mut().chain(&mut self.stack).filter_map(|entry| match entry {
            Type::Uninitialized(position) => Some(position),
            _ => None,
        })
    }

    /// Reads frames whose positions are byte offsets.
    pub fn read_table(reader: &mut Reader) -> Result<Vec<Self>> {
        let mut next = 0;
        reader.table(|reader| {
            let tag = reader.u8()?;
            let delta = match tag {
                0..128 => u16::from(tag % 64),
                128..247 => bail!("a stack map frame has the unknown kind {tag}"),
                247.. => reader.u16()?,
            };
            let (locals, stack) = match tag {
                64..128 | 247 => (Locals::Same, vec![Type::read(reader)?]),
                248..=250 => (Locals::Chop(251 - tag), vec![]),
                252..255 => (Locals::Append(reader.repeat((tag - 251).into(), Type::read)?), vec![]),
                255 => (Locals::Full(reader.table(Type::read)?), reader.table(Type::read)?),
                _ => (Locals::Same, vec![]),
            };
            let at = next + usize::from(delta);
            next = at + 1;
            Ok(Self { at, locals, stack })
        })
    }

    /// Writes frames whose positions are byte offsets.
    pub fn write_table(out: &mut Vec<u8>, frames: &[Self]) {
        let mut next = 0;
        out.table(frames, |out, frame| {
            let delta = (frame.at - next) as u16;
            next = frame.at + 1;
            let tag = match (&frame.locals, frame.stack.len()) {
                (Locals::Same, 0) if delta < 64 => delta as u8,
                (Locals::Same, 0) => 251,
                (Locals::Same, _) if delta < 64 => 64 + delta as u8,
                (Locals::Same, _) => 247,
                (Locals::Chop(count), _) => 251 - count,
                (Locals::Append(types), _) => 251 + types.len() as u8,
                (Locals::Full(_), _) => 255,
            };
            out.u8(tag);
            if tag >= 247 {
                out.u16(delta);
            }
            match &frame.locals {
                Locals::Full(types) => {
                    out.table(types, Type::write);
                    out.table(&frame.stack, Type::write);
                }
                Locals::Append(types) => types.iter().for_each(|entry| Type::write(out, entry)),
                Locals::Same | Locals::Chop(_) => frame.stack.iter().for_each(|entry| Type::write(out, entry)),
            }
        });
    }
}
