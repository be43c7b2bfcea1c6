//! The constant pool. Entries keep their indexes, and text stays in modified UTF-8.

use std::borrow::Cow;
use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use super::TooLarge;
use crate::bytes::{Put, Reader};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant<'a> {
    /// Index 0, and the index after a long or a double.
    Unusable,
    Utf8(Cow<'a, [u8]>),
    Integer(u32),
    Float(u32),
    Long(u64),
    Double(u64),
    Class(u16),
    String(u16),
    Field(u16, u16),
    Method(u16, u16),
    InterfaceMethod(u16, u16),
    NameAndType(u16, u16),
    MethodHandle(u8, u16),
    MethodType(u16),
    Dynamic(u16, u16),
    InvokeDynamic(u16, u16),
    Module(u16),
    Package(u16),
}

/// A field, method or dynamic call site. The last has no owner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemberRef<'a> {
    pub owner: &'a [u8],
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

/// Look-ups give an empty result for an index of the wrong kind: judging that is the JVM's job.
#[derive(Clone)]
pub struct Pool<'a> {
    entries: Vec<Constant<'a>>,
    appended: HashMap<Constant<'a>, u16>,
    /// Rows for the class's table of bootstrap methods, which appended constants refer to.
    pub(super) new_bootstraps: Vec<Vec<u16>>,
}

/// Decodes modified UTF-8.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    simd_cesu8::mutf8::decode_lossy(bytes)
}

impl<'a> Pool<'a> {
    pub(super) fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let count = usize::from(reader.u16()?);
        let mut entries = Vec::with_capacity(count.min(reader.rest().len()) + 1);
        entries.push(Constant::Unusable);
        while entries.len() < count {
            let constant = match reader.u8()? {
                1 => {
                    let length = reader.u16()?;
                    Constant::Utf8(reader.take(length.into())?.into())
                }
                3 => Constant::Integer(reader.u32()?),
                4 => Constant::Float(reader.u32()?),
                5 => Constant::Long(reader.u64()?),
                6 => Constant::Double(reader.u64()?),
                7 => Constant::Class(reader.u16()?),
                8 => Constant::String(reader.u16()?),
                9 => Constant::Field(reader.u16()?, reader.u16()?),
                10 => Constant::Method(reader.u16()?, reader.u16()?),
                11 => Constant::InterfaceMethod(reader.u16()?, reader.u16()?),
                12 => Constant::NameAndType(reader.u16()?, reader.u16()?),
                15 => Constant::MethodHandle(reader.u8()?, reader.u16()?),
                16 => Constant::MethodType(reader.u16()?),
                17 => Constant::Dynamic(reader.u16()?, reader.u16()?),
                18 => Constant::InvokeDynamic(reader.u16()?, reader.u16()?),
                19 => Constant::Module(reader.u16()?),
                20 => Constant::Package(reader.u16()?),
                tag => bail!("its constant pool has the unknown tag {tag}"),
            };
            let wide = matches!(constant, Constant::Long(_) | Constant::Double(_));
            entries.push(constant);
            if wide {
                entries.push(Constant::Unusable);
            }
        }
        ensure!(entries.len() == count, "its constant pool has the wrong size");
        Ok(Self { entries, appended: HashMap::new(), new_bootstraps: Vec::new() })
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) {
        let indexes = |out: &mut Vec<u8>, tag, indexes: &[u16]| {
            out.u8(tag);
            indexes.iter().for_each(|&index| out.u16(index));
        };
        let value = |out: &mut Vec<u8>, tag, bytes: &[u8]| {
            out.u8(tag);
            out.raw(bytes);
        };
        out.u16(self.entries.len() as u16);
        for constant in &self.entries {
            match *constant {
                Constant::Unusable => {}
                Constant::Utf8(ref bytes) => {
                    indexes(out, 1, &[bytes.len() as u16]);
                    out.raw(bytes);
                }
                Constant::Integer(bits) => value(out, 3, &bits.to_be_bytes()),
                Constant::Float(bits) => value(out, 4, &bits.to_be_bytes()),
                Constant::Long(bits) => value(out, 5, &bits.to_be_bytes()),
                Constant::Double(bits) => value(out, 6, &bits.to_be_bytes()),
                Constant::Class(name) => indexes(out, 7, &[name]),
                Constant::String(text) => indexes(out, 8, &[text]),
                Constant::Field(owner, member) => indexes(out, 9, &[owner, member]),
                Constant::Method(owner, member) => indexes(out, 10, &[owner, member]),
                Constant::InterfaceMethod(owner, member) => indexes(out, 11, &[owner, member]),
                Constant::NameAndType(name, descriptor) => indexes(out, 12, &[name, descriptor]),
                Constant::MethodHandle(kind, member) => {
                    value(out, 15, &[kind]);
                    out.u16(member);
                }
                Constant::MethodType(descriptor) => indexes(out, 16, &[descriptor]),
                Constant::Dynamic(bootstrap, member) => indexes(out, 17, &[bootstrap, member]),
                Constant::InvokeDynamic(bootstrap, member) => indexes(out, 18, &[bootstrap, member]),
                Constant::Module(name) => indexes(out, 19, &[name]),
                Constant::Package(name) => indexes(out, 20, &[name]),
            }
        }
    }

    pub fn get(&self, index: u16) -> &Constant<'a> {
        self.entries.get(usize::from(index)).unwrap_or(&Constant::Unusable)
    }

    pub fn utf8(&self, index: u16) -> &[u8] {
        match self.get(index) {
            Constant::Utf8(bytes) => bytes,
            _ => b"",
        }
    }

    pub(super) fn original_utf8(&self, index: u16) -> Result<&'a [u8]> {
        match self.get(index) {
            Constant::Utf8(Cow::Borrowed(bytes)) => Ok(bytes),
            _ => bail!("its constant {index} should be text"),
        }
    }

    pub fn class_name(&self, index: u16) -> &[u8] {
        match *self.get(index) {
            Constant::Class(name) => self.utf8(name),
            _ => b"",
        }
    }

    pub fn class_names(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.entries.len() as u16).map(|index| self.class_name(index)).filter(|name| !name.is_empty())
    }

    pub fn methods(&self) -> impl Iterator<Item = MemberRef<'_>> {
        let is_method = |&index: &u16| matches!(self.get(index), Constant::Method(..) | Constant::InterfaceMethod(..));
        (0..self.entries.len() as u16).filter(is_method).map(|index| self.member(index))
    }

    /// The name and descriptor.
    pub fn name_and_type(&self, index: u16) -> (&[u8], &[u8]) {
        match *self.get(index) {
            Constant::NameAndType(name, descriptor) => (self.utf8(name), self.utf8(descriptor)),
            _ => (b"", b""),
        }
    }

    pub fn member(&self, index: u16) -> MemberRef<'_> {
        let (owner, member) = match *self.get(index) {
            Constant::Field(owner, member)
            | Constant::Method(owner, member)
            | Constant::InterfaceMethod(owner, member) => (owner, member),
            Constant::Dynamic(_, member) | Constant::InvokeDynamic(_, member) => (0, member),
            _ => (0, 0),
        };
        let (name, descriptor) = self.name_and_type(member);
        MemberRef { owner: self.class_name(owner), name, descriptor }
    }

    /// How many of its 65,535 indexes are taken.
    pub fn size(&self) -> usize {
        self.entries.len()
    }

    /// Takes back the constants that were appended since it had this size.
    pub fn truncate(&mut self, size: usize) {
        self.new_bootstraps.retain(|row| row.iter().all(|&index| usize::from(index) < size));
        for constant in self.entries.drain(size..) {
            self.appended.remove(&constant);
        }
    }

    /// Appends a constant, unless it has been appended before.
    pub fn add(&mut self, constant: Constant<'a>) -> Result<u16> {
        if let Some(&index) = self.appended.get(&constant) {
            return Ok(index);
        }
        let wide = matches!(constant, Constant::Long(_) | Constant::Double(_));
        ensure!(self.entries.len() + usize::from(wide) < usize::from(u16::MAX), TooLarge);
        let index = self.entries.len() as u16;
        self.entries.push(constant.clone());
        self.entries.extend(wide.then_some(Constant::Unusable));
        self.appended.insert(constant, index);
        Ok(index)
    }

    /// Appends a handle with its arguments to a table of `existing` bootstrap methods, and gives its number.
    pub fn add_bootstrap(&mut self, existing: u16, row: Vec<u16>) -> Result<u16> {
        ensure!(usize::from(existing) + self.new_bootstraps.len() < usize::from(u16::MAX), TooLarge);
        self.new_bootstraps.push(row);
        Ok(existing + (self.new_bootstraps.len() - 1) as u16)
    }

    pub fn add_utf8(&mut self, bytes: impl Into<Cow<'a, [u8]>>) -> Result<u16> {
        let bytes = bytes.into();
        ensure!(u16::try_from(bytes.len()).is_ok(), TooLarge);
        self.add(Constant::Utf8(bytes))
    }

    pub fn add_class(&mut self, name: impl Into<Cow<'a, [u8]>>) -> Result<u16> {
        let name = self.add_utf8(name)?;
        self.add(Constant::Class(name))
    }

    /// `kind` is [`Constant::Field`], [`Constant::Method`] or [`Constant::InterfaceMethod`].
    pub fn add_member(
        &mut self,
        kind: fn(u16, u16) -> Constant<'a>,
        owner: &'a str,
        name: &'a str,
        descriptor: &'a str,
    ) -> Result<u16> {
        let owner = self.add_class(owner.as_bytes())?;
        let member = Constant::NameAndType(self.add_utf8(name.as_bytes())?, self.add_utf8(descriptor.as_bytes())?);
        let member = self.add(member)?;
        self.add(kind(owner, member))
    }
}
