//! A method body, with every byte offset turned into a position in its instruction list.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use super::attributes::skip_annotation;
use super::frame::Frame;
use super::{Attribute, Insn, Pool};
use crate::bytes::{Put, Reader};

#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    pub max_stack: u16,
    pub max_locals: u16,
    pub insns: Vec<Insn>,
    pub handlers: Vec<Handler>,
    /// By the pool index of each one's name.
    pub(super) tables: Vec<(u16, Table)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handler {
    pub start: usize,
    pub end: usize,
    pub target: usize,
    /// Zero catches everything.
    pub catch_type: u16,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Table {
    Lines(Vec<(usize, u16)>),
    Variables(Vec<Variable>),
    GenericVariables(Vec<Variable>),
    Frames(Vec<Frame>),
    TypeAnnotations(Vec<TypeAnnotation>),
    Opaque(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Variable {
    start: usize,
    end: usize,
    /// Empty in a type annotation.
    name_and_type: Vec<u16>,
    local: u16,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct TypeAnnotation {
    kind: u8,
    ranges: Vec<Variable>,
    instruction: Option<usize>,
    rest: Vec<u8>,
}

/// How a table uses a position, which decides where it goes when code is inserted there.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// Control arrives here, or a protected range starts or ends.
    Flow,
    /// A line or a variable's range starts or ends.
    Debug,
    /// The `new` instruction behind an uninitialised type.
    New,
    /// The instruction that a type annotation describes.
    Annotated,
}

const LOCAL_VARIABLE_TARGETS: [u8; 2] = [0x40, 0x41];

impl Code {
    pub(super) fn decode(data: &[u8], pool: &Pool) -> Result<Self> {
        let reader = &mut Reader::new(data);
        let (max_stack, max_locals) = (reader.u16()?, reader.u16()?);
        let bytes = reader.blob()?;
        ensure!((1..=0xFFFF).contains(&bytes.len()), "a method has {} bytes of code", bytes.len());
        let mut position_at = vec![None; bytes.len() + 1];
        let mut insns = Vec::with_capacity(bytes.len() * 2 / 3 + 2);
        let stream = &mut Reader::new(bytes);
        while !stream.rest().is_empty() {
            let offset = bytes.len() - stream.rest().len();
            position_at[offset] = Some(insns.len() as u16);
            insns.push(Insn::read(stream, offset)?);
        }
        position_at[bytes.len()] = Some(insns.len() as u16);

        let handlers = reader.table(|reader| {
            let (start, end, target) = (reader.u16()?.into(), reader.u16()?.into(), reader.u16()?.into());
            Ok(Handler { start, end, target, catch_type: reader.u16()? })
        })?;
        let tables = Attribute::read_table(reader)?
            .iter()
            .map(|attribute| Ok((attribute.name, Table::read(attribute, pool)?)))
            .collect::<Result<_>>()?;
        let mut code = Self { max_stack, max_locals, insns, handlers, tables };

        let mut sound = true;
        code.relocate(|offset, usage| {
            let exact = position_at.get(offset).copied().flatten();
            // The JVM tolerates debug entries inside an instruction, and some tools leave them.
            sound &= exact.is_some() || matches!(usage, Use::Debug | Use::Annotated);
            let next = || position_at[offset.min(bytes.len())..].iter().find_map(|&position| position);
            exact.or_else(next).unwrap_or_default().into()
        });
        let end = code.insns.len();
        ensure!(
            sound && code.jump_targets().all(|target| target < end),
            "a jump or a frame points between instructions"
        );
        ensure!(code.frames().iter().all(|frame| frame.at < end), "a frame lies past its method");
        Ok(code)
    }

    /// Writes everything that follows the instructions. Positions must be byte offsets by now.
    pub(super) fn write_tables(&self, out: &mut Vec<u8>) {
        out.table(&self.handlers, |out, handler| {
            [handler.start, handler.end, handler.target].iter().for_each(|&offset| out.u16(offset as u16));
            out.u16(handler.catch_type);
        });
        out.table(&self.tables, |out, (name, table)| {
            out.u16(*name);
            out.blob(&table.to_bytes());
        });
    }

    /// Rewrites every position that the instructions and tables hold.
    pub(super) fn relocate(&mut self, mut map: impl FnMut(usize, Use) -> usize) {
        let mut visit = |position: &mut usize, usage| *position = map(*position, usage);
        self.insns.iter_mut().flat_map(Insn::targets_mut).for_each(|target| visit(target, Use::Flow));
        for handler in &mut self.handlers {
            [&mut handler.start, &mut handler.end, &mut handler.target]
                .into_iter()
                .for_each(|position| visit(position, Use::Flow));
        }
        for (_, table) in &mut self.tables {
            table.visit_positions(&mut visit);
        }
    }

    pub fn jump_targets(&self) -> impl Iterator<Item = usize> {
        self.insns.iter().flat_map(Insn::targets).chain(self.handlers.iter().map(|handler| handler.target))
    }

    /// For each position, whether a jump, range, line or frame refers to it.
    pub fn referenced_positions(&self) -> Vec<bool> {
        let mut referenced = vec![false; self.insns.len() + 1];
        self.clone().relocate(|position, usage| {
            referenced[position] |= usage != Use::Annotated;
            position
        });
        referenced
    }

    pub(super) fn frames(&self) -> &[Frame] {
        let frames = self.tables.iter().find_map(|(_, table)| match table {
            Table::Frames(frames) => Some(&frames[..]),
            _ => None,
        });
        frames.unwrap_or_default()
    }

    pub fn frame_positions(&self) -> impl Iterator<Item = usize> {
        self.frames().iter().map(|frame| frame.at)
    }

    /// The line table: where each line starts, in the order stored.
    pub fn line_starts(&self) -> impl Iterator<Item = (usize, u16)> {
        self.tables
            .iter()
            .flat_map(|(_, table)| match table {
                Table::Lines(lines) => &lines[..],
                _ => &[],
            })
            .copied()
    }

    /// The pool index of the name that the source gives `local` at `position`, if recorded.
    pub fn variable_name(&self, local: u16, position: usize) -> Option<u16> {
        self.variable(local, position).map(|variable| variable.name_and_type[0])
    }

    /// Likewise, of its descriptor.
    pub fn variable_type(&self, local: u16, position: usize) -> Option<u16> {
        self.variable(local, position).map(|variable| variable.name_and_type[1])
    }

    /// The pool index of each variable's name, and where it is in scope.
    pub fn variable_scopes(&self) -> impl Iterator<Item = (u16, Range<usize>)> {
        self.variables().map(|variable| (variable.name_and_type[0], variable.start..variable.end))
    }

    fn variable(&self, local: u16, position: usize) -> Option<&Variable> {
        self.variables().find(|variable| variable.local == local && (variable.start..variable.end).contains(&position))
    }

    fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.tables.iter().flat_map(|(_, table)| match table {
            Table::Variables(entries) => &entries[..],
            _ => &[],
        })
    }
}

impl Table {
    fn read(attribute: &Attribute, pool: &Pool) -> Result<Self> {
        let reader = &mut Reader::new(&attribute.data);
        Ok(match pool.utf8(attribute.name) {
            b"LineNumberTable" => Self::Lines(reader.table(|reader| Ok((reader.u16()?.into(), reader.u16()?)))?),
            b"LocalVariableTable" => Self::Variables(reader.table(|reader| Variable::read(reader, 2))?),
            b"LocalVariableTypeTable" => Self::GenericVariables(reader.table(|reader| Variable::read(reader, 2))?),
            b"StackMapTable" => Self::Frames(Frame::read_table(reader)?),
            b"RuntimeVisibleTypeAnnotations" | b"RuntimeInvisibleTypeAnnotations" => {
                // Some compilers write malformed ones, and the JVM never reads them.
                Self::TypeAnnotations(reader.table(TypeAnnotation::read).unwrap_or_default())
            }
            _ => Self::Opaque(attribute.data.to_vec()),
        })
    }

    fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        match self {
            Self::Lines(lines) => out.table(lines, |out, &(offset, line)| {
                out.u16(offset as u16);
                out.u16(line);
            }),
            Self::Variables(entries) | Self::GenericVariables(entries) => out.table(entries, Variable::write),
            Self::Frames(frames) => Frame::write_table(&mut out, frames),
            Self::TypeAnnotations(annotations) => out.table(annotations, TypeAnnotation::write),
            Self::Opaque(data) => out.raw(data),
        }
        out
    }

    fn visit_positions(&mut self, visit: &mut impl FnMut(&mut usize, Use)) {
        let mut ranges = Vec::new();
        match self {
            Self::Lines(lines) => lines.iter_mut().for_each(|line| visit(&mut line.0, Use::Debug)),
            Self::Variables(entries) | Self::GenericVariables(entries) => ranges.extend(entries),
            Self::Frames(frames) => {
                for frame in frames {
                    visit(&mut frame.at, Use::Flow);
                    frame.uninitialized_mut().for_each(|position| visit(position, Use::New));
                }
            }
            Self::TypeAnnotations(annotations) => {
                for annotation in annotations {
                    annotation.instruction.iter_mut().for_each(|position| visit(position, Use::Annotated));
                    ranges.extend(&mut annotation.ranges);
                }
            }
            Self::Opaque(_) => {}
        }
        for range in ranges {
            visit(&mut range.start, Use::Debug);
            visit(&mut range.end, Use::Debug);
        }
    }
}

impl Variable {
    fn read(reader: &mut Reader, names: usize) -> Result<Self> {
        let start = usize::from(reader.u16()?);
        let end = start + usize::from(reader.u16()?);
        Ok(Self { start, end, name_and_type: reader.repeat(names, Reader::u16)?, local: reader.u16()? })
    }

    fn write(out: &mut Vec<u8>, variable: &Self) {
        out.u16(variable.start as u16);
        out.u16((variable.end - variable.start) as u16);
        variable.name_and_type.iter().for_each(|&index| out.u16(index));
        out.u16(variable.local);
    }
}

impl TypeAnnotation {
    fn read(reader: &mut Reader) -> Result<Self> {
        let kind = reader.u8()?;
        let (ranges, instruction) = match kind {
            _ if LOCAL_VARIABLE_TARGETS.contains(&kind) => (reader.table(|reader| Variable::read(reader, 0))?, None),
            0x42 => (vec![], None),
            0x43..=0x4B => (vec![], Some(reader.u16()?.into())),
            _ => bail!("a type annotation has the unknown target {kind}"),
        };
        let rest = reader.rest();
        reader.take(match kind {
            0x42 => 2,
            0x47.. => 1,
            _ => 0,
        })?;
        let path_length = reader.u8()?;
        reader.take(2 * usize::from(path_length))?;
        skip_annotation(reader, 0).context("a type annotation is malformed")?;
        Ok(Self { kind, ranges, instruction, rest: rest[..rest.len() - reader.rest().len()].to_vec() })
    }

    fn write(out: &mut Vec<u8>, annotation: &Self) {
        out.u8(annotation.kind);
        if LOCAL_VARIABLE_TARGETS.contains(&annotation.kind) {
            out.table(&annotation.ranges, Variable::write);
        }
        annotation.instruction.iter().for_each(|&offset| out.u16(offset as u16));
        out.raw(&annotation.rest);
    }
}
