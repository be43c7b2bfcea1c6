//! Lossless reading, editing and writing of class files (JVMS chapter 4).
//!
//! What is not edited is written back byte for byte: the pool only grows, attributes stay opaque
//! until asked for, and any version is accepted.

mod attributes;
mod code;
pub mod descriptor;
mod edit;
mod encode;
mod frame;
mod insn;
pub mod op;
mod pool;
mod stack;
mod typing;
mod values;

use std::borrow::Cow;

use anyhow::{Result, ensure};

use crate::bytes::{Put, Reader};
pub use attributes::Nesting;
pub use code::{Code, Handler};
pub use edit::{Editor, Label};
pub use encode::TooLarge;
pub use insn::{Insn, Operand, Switch};
pub use pool::{Constant, MemberRef, Pool, text};
pub use stack::{duplication, effect, stack_depths};
pub use typing::local_kinds;
pub use values::{Consumer, Values};

const MAGIC: u32 = 0xCAFE_BABE;

pub mod access {
    pub const PUBLIC: u16 = 0x0001;
    pub const PRIVATE: u16 = 0x0002;
    pub const STATIC: u16 = 0x0008;
    pub const FINAL: u16 = 0x0010;
    pub const SYNCHRONIZED: u16 = 0x0020;
    pub const VOLATILE: u16 = 0x0040;
    pub const NATIVE: u16 = 0x0100;
    pub const INTERFACE: u16 = 0x0200;
    pub const ABSTRACT: u16 = 0x0400;
    pub const SYNTHETIC: u16 = 0x1000;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute<'a> {
    name: u16,
    data: Cow<'a, [u8]>,
}

impl<'a> Attribute<'a> {
    fn read_table(reader: &mut Reader<'a>) -> Result<Vec<Self>> {
        reader.table(|reader| Ok(Self { name: reader.u16()?, data: reader.blob()?.into() }))
    }

    fn write_table(out: &mut Vec<u8>, attributes: &[Self]) {
        out.table(attributes, |out, attribute| {
            out.u16(attribute.name);
            out.blob(&attribute.data);
        });
    }
}

/// A field or a method.
#[derive(Clone)]
pub struct Member<'a> {
    pub access: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    name_index: u16,
    descriptor_index: u16,
    pub attributes: Vec<Attribute<'a>>,
}

impl<'a> Member<'a> {
    pub fn is(&self, flags: u16) -> bool {
        self.access & flags != 0
    }

    fn read(reader: &mut Reader<'a>, pool: &Pool<'a>) -> Result<Self> {
        let (access, name_index, descriptor_index) = (reader.u16()?, reader.u16()?, reader.u16()?);
        Ok(Self {
            access,
            name: pool.original_utf8(name_index)?,
            descriptor: pool.original_utf8(descriptor_index)?,
            name_index,
            descriptor_index,
            attributes: Attribute::read_table(reader)?,
        })
    }

    fn write(out: &mut Vec<u8>, member: &Self) {
        out.u16(member.access);
        out.u16(member.name_index);
        out.u16(member.descriptor_index);
        Attribute::write_table(out, &member.attributes);
    }
}

#[derive(Clone)]
pub struct ClassFile<'a> {
    minor: u16,
    pub major: u16,
    pub pool: Pool<'a>,
    pub access: u16,
    this_class: u16,
    super_class: u16,
    interfaces: Vec<u16>,
    pub fields: Vec<Member<'a>>,
    pub methods: Vec<Member<'a>>,
    pub attributes: Vec<Attribute<'a>>,
}

impl<'a> ClassFile<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let reader = &mut Reader::new(bytes);
        ensure!(reader.u32()? == MAGIC, "it does not start as a class file does");
        let (minor, major) = (reader.u16()?, reader.u16()?);
        let pool = Pool::read(reader)?;
        let class = Self {
            minor,
            major,
            access: reader.u16()?,
            this_class: reader.u16()?,
            super_class: reader.u16()?,
            interfaces: reader.table(Reader::u16)?,
            fields: reader.table(|reader| Member::read(reader, &pool))?,
            methods: reader.table(|reader| Member::read(reader, &pool))?,
            attributes: Attribute::read_table(reader)?,
            pool,
        };
        ensure!(reader.rest().is_empty(), "it has bytes after its end");
        ensure!(!class.name().is_empty(), "it has no name");
        Ok(class)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        out.u32(MAGIC);
        out.u16(self.minor);
        out.u16(self.major);
        self.pool.write(&mut out);
        out.u16(self.access);
        out.u16(self.this_class);
        out.u16(self.super_class);
        out.table(&self.interfaces, |out, &interface| out.u16(interface));
        out.table(&self.fields, Member::write);
        out.table(&self.methods, Member::write);
        Attribute::write_table(&mut out, &self.attributes_with_new_bootstraps());
        out
    }

    /// The internal name, such as `java/util/Map$Entry`.
    pub fn name(&self) -> &[u8] {
        self.pool.class_name(self.this_class)
    }

    /// Empty for `Object` and for modules.
    pub fn super_name(&self) -> &[u8] {
        self.pool.class_name(self.super_class)
    }

    pub fn is_enum(&self) -> bool {
        self.super_name() == b"java/lang/Enum"
    }

    pub fn interface_names(&self) -> impl Iterator<Item = &[u8]> {
        self.interfaces.iter().map(|&index| self.pool.class_name(index))
    }

    pub fn find_method(&self, name: &[u8], descriptor: &[u8]) -> Option<usize> {
        self.methods.iter().position(|method| method.name == name && method.descriptor == descriptor)
    }

    /// The decoded body of a method; `None` if it is abstract or native.
    pub fn code(&self, method: usize) -> Result<Option<Code>> {
        let data = self.attribute(&self.methods[method].attributes, b"Code");
        data.map(|data| Code::decode(data, &self.pool)).transpose()
    }

    /// Replaces a method's body, adding the stack map frames and wide jumps that it needs.
    pub fn set_code(&mut self, method: usize, code: Code) -> Result<()> {
        let encoded = encode::encode(self, method, code)?;
        let mut attributes = self.methods[method].attributes.iter_mut();
        if let Some(attribute) = attributes.find(|attribute| self.pool.utf8(attribute.name) == b"Code") {
            attribute.data = encoded.into();
        }
        Ok(())
    }
}
