//! Hashes what a class declares, by meaning: an edit elsewhere in it shifts every pool index.

use std::hash::{DefaultHasher, Hash};

use anyhow::{Result, ensure};

use crate::bytes::Reader;
use crate::classfile::{Attribute, ClassFile, Constant, Member};

/// Deeper constants and annotations than any compiler writes can only be circular.
const MAX_DEPTH: usize = 32;

/// Those that hold nothing but pool indexes and counts, with the bytes to skip before the indexes.
const INDEX_LISTS: [(&[u8], usize); 4] =
    [(b"Signature", 0), (b"ConstantValue", 0), (b"Exceptions", 2), (b"PermittedSubclasses", 2)];
/// Those that are rare enough to be hashed as they are, with the whole pool.
const OPAQUE: [&[u8]; 2] = [b"RuntimeVisibleTypeAnnotations", b"Module"];

pub struct Digest<'c> {
    pub file: &'c ClassFile<'c>,
    pub hasher: DefaultHasher,
    /// The classes that the hashed constants name.
    pub named: Vec<&'c [u8]>,
}

impl<'c> Digest<'c> {
    pub fn new(file: &'c ClassFile<'c>) -> Self {
        Self { file, hasher: DefaultHasher::new(), named: Vec::new() }
    }

    pub fn add(&mut self, value: impl Hash) {
        value.hash(&mut self.hasher);
    }

    pub fn constant(&mut self, index: u16, depth: usize) {
        let constant = self.file.pool.get(index);
        self.add(std::mem::discriminant(constant));
        let parts = match *constant {
            _ if depth > MAX_DEPTH => vec![],
            Constant::Class(name) => {
                self.named.push(self.file.pool.utf8(name));
                vec![name]
            }
            Constant::String(text) | Constant::MethodType(text) | Constant::Module(text) | Constant::Package(text) => {
                vec![text]
            }
            Constant::Field(a, b)
            | Constant::Method(a, b)
            | Constant::InterfaceMethod(a, b)
            | Constant::NameAndType(a, b) => vec![a, b],
            Constant::MethodHandle(kind, member) => {
                self.add(kind);
                vec![member]
            }
            Constant::Dynamic(bootstrap, site) | Constant::InvokeDynamic(bootstrap, site) => {
                [self.file.bootstrap(bootstrap).unwrap_or_default(), vec![site]].concat()
            }
            _ => return self.add(constant),
        };
        parts.into_iter().for_each(|part| self.constant(part, depth + 1));
    }

    pub fn member(&mut self, member: &Member) {
        self.add((member.access, member.name, member.descriptor));
        self.attributes(&member.attributes);
    }

    /// All that reflection can see of them.
    pub fn attributes(&mut self, attributes: &[Attribute]) {
        let file = self.file;
        let read = |name: &[u8]| file.attribute(attributes, name).map(Reader::new);
        for (name, skipped) in INDEX_LISTS {
            let indexes = file.attribute(attributes, name).and_then(|data| data.get(skipped..)).unwrap_or_default();
            self.add(indexes.len());
            indexes.as_chunks().0.iter().for_each(|&index| self.constant(u16::from_be_bytes(index), 0));
        }
        let results = [
            read(b"RuntimeVisibleAnnotations").map(|mut reader| self.annotations(&mut reader)),
            read(b"RuntimeVisibleParameterAnnotations")
                .map(|mut reader| (0..reader.u8()?).try_for_each(|_| self.annotations(&mut reader))),
            read(b"AnnotationDefault").map(|mut reader| self.element(&mut reader, 0)),
            read(b"MethodParameters").map(|mut reader| {
                (0..reader.u8()?).try_for_each(|_| {
                    self.constant(reader.u16()?, 0);
                    reader.u16().map(|flags| self.add(flags))
                })
            }),
        ];
        let is_malformed = results.iter().flatten().any(Result::is_err);
        let opaque = OPAQUE.map(|name| file.attribute(attributes, name));
        if is_malformed || opaque.iter().any(Option::is_some) {
            self.add(opaque);
            // The index after a long or a double is unusable too.
            let is_end =
                |index: u16| (index..=index.saturating_add(1)).all(|index| *file.pool.get(index) == Constant::Unusable);
            (1..u16::MAX).take_while(|&index| !is_end(index)).for_each(|index| self.add(file.pool.get(index)));
        }
    }

    fn annotations(&mut self, reader: &mut Reader) -> Result<()> {
        let count = reader.u16()?;
        self.add(count);
        (0..count).try_for_each(|_| self.annotation(reader, 0))
    }

    fn annotation(&mut self, reader: &mut Reader, depth: usize) -> Result<()> {
        self.descriptor(reader.u16()?);
        (0..reader.u16()?).try_for_each(|_| {
            self.constant(reader.u16()?, 0);
            self.element(reader, depth)
        })
    }

    /// JVMS 4.7.16.1.
    fn element(&mut self, reader: &mut Reader, depth: usize) -> Result<()> {
        ensure!(depth < MAX_DEPTH, "an annotation is nested too deeply");
        let tag = reader.u8()?;
        self.add(tag);
        match tag {
            b'@' => self.annotation(reader, depth + 1)?,
            b'[' => (0..reader.u16()?).try_for_each(|_| self.element(reader, depth + 1))?,
            b'e' => {
                self.descriptor(reader.u16()?);
                self.constant(reader.u16()?, 0);
            }
            b'c' => self.descriptor(reader.u16()?),
            _ => self.constant(reader.u16()?, 0),
        }
        Ok(())
    }

    fn descriptor(&mut self, index: u16) {
        let descriptor = self.file.pool.utf8(index);
        self.add(descriptor);
        self.named.extend(classes_in(descriptor));
    }
}

/// In a descriptor or a generic signature. A name that is no class's only finds nothing.
pub fn classes_in(descriptor: &[u8]) -> impl Iterator<Item = &[u8]> {
    descriptor
        .split(|byte| b";<".contains(byte))
        .filter_map(|part| Some(&part[part.iter().position(|&byte| byte == b'L')? + 1..]))
}
