//! Readers for the attributes that describe a class. A malformed one reads as absent.

use anyhow::{Result, bail, ensure};

use super::{Attribute, ClassFile, Constant, Member, MemberRef};
use crate::bytes::{Put, Reader};

const MAX_ANNOTATION_DEPTH: usize = 64;

/// Where a class was declared.
pub enum Nesting<'a> {
    TopLevel,
    Member {
        outer: &'a [u8],
        access: u16,
    },
    /// Anonymous or local. The method's name is empty for an initialiser.
    InMethod(MemberRef<'a>),
}

impl ClassFile<'_> {
    pub fn attribute<'s>(&self, attributes: &'s [Attribute], name: &[u8]) -> Option<&'s [u8]> {
        attributes.iter().find(|attribute| self.pool.utf8(attribute.name) == name).map(|attribute| &*attribute.data)
    }

    fn read<T>(&self, attributes: &[Attribute], name: &[u8], read: impl FnOnce(&mut Reader) -> Result<T>) -> Option<T> {
        read(&mut Reader::new(self.attribute(attributes, name)?)).ok()
    }

    pub fn source_file(&self) -> Option<&[u8]> {
        self.read(&self.attributes, b"SourceFile", |reader| Ok(self.pool.utf8(reader.u16()?)))
    }

    /// A member's descriptor with its generic types, if it has any.
    pub fn signature(&self, member: &Member) -> Option<&[u8]> {
        self.read(&member.attributes, b"Signature", |reader| Ok(self.pool.utf8(reader.u16()?)))
    }

    /// The pool indexes of the constants in one element of a visible annotation on the class.
    pub fn annotation_element(&self, annotation: &[u8], element: &[u8]) -> Option<Vec<u16>> {
        let constant = |reader: &mut Reader| reader.take(1).and_then(|_| reader.u16());
        self.read(&self.attributes, b"RuntimeVisibleAnnotations", |reader| {
            for _ in 0..reader.u16()? {
                let is_wanted = self.pool.utf8(reader.u16()?) == annotation;
                for _ in 0..reader.u16()? {
                    if self.pool.utf8(reader.u16()?) == element && is_wanted {
                        return if reader.u8()? == b'[' { reader.table(constant) } else { Ok(vec![reader.u16()?]) };
                    }
                    skip_element(reader, 0)?;
                }
            }
            bail!("no such element")
        })
    }

    /// The type descriptors of the annotations on a declaration.
    pub fn annotations(&self, attributes: &[Attribute]) -> Vec<&[u8]> {
        let read =
            |name: &[u8]| self.read(attributes, name, |reader| reader.table(|reader| skip_annotation(reader, 0)));
        let types = [read(b"RuntimeVisibleAnnotations"), read(b"RuntimeInvisibleAnnotations")];
        types.into_iter().flatten().flatten().map(|index| self.pool.utf8(index)).collect()
    }

    /// The type descriptors of the annotations on a method's return type itself.
    pub fn return_type_annotations(&self, method: &Member) -> Vec<&[u8]> {
        const RETURN_TYPE: u8 = 0x14;
        let annotations = self.read(&method.attributes, b"RuntimeVisibleTypeAnnotations", |reader| {
            reader.table(|reader| {
                let target = reader.u8()?;
                reader.take(match target {
                    0x01 | 0x16 => 1,
                    0x12 | 0x17 => 2,
                    _ => 0,
                })?;
                let path_length = reader.u8()?;
                let path = reader.take(2 * usize::from(path_length))?;
                // A step of kind 1 only moves on to an inner class.
                let on_return_type = target == RETURN_TYPE && path.chunks(2).all(|step| step[0] == 1);
                Ok(on_return_type.then_some(skip_annotation(reader, 0)?))
            })
        });
        annotations.into_iter().flatten().flatten().map(|index| self.pool.utf8(index)).collect()
    }

    pub fn nesting(&self) -> Nesting<'_> {
        let in_method = self.read(&self.attributes, b"EnclosingMethod", |reader| {
            let owner = self.pool.class_name(reader.u16()?);
            let (name, descriptor) = self.pool.name_and_type(reader.u16()?);
            Ok(Nesting::InMethod(MemberRef { owner, name, descriptor }))
        });
        let member = || {
            let read_row = |reader: &mut Reader| Ok([reader.u16()?, reader.u16()?, reader.u16()?, reader.u16()?]);
            let rows = self.read(&self.attributes, b"InnerClasses", |reader| reader.table(read_row))?;
            let [_, outer, _, access] = rows.into_iter().find(|row| self.pool.class_name(row[0]) == self.name())?;
            Some(Nesting::Member { outer: self.pool.class_name(outer), access })
        };
        in_method.or_else(member).unwrap_or(Nesting::TopLevel)
    }

    /// The pool indexes of a bootstrap method's handle, and then of its arguments.
    pub fn bootstrap(&self, index: u16) -> Option<Vec<u16>> {
        self.read(&self.attributes, b"BootstrapMethods", |reader| {
            ensure!(index < reader.u16()?, "no such bootstrap method");
            for _ in 0..index {
                reader.u16()?;
                let arguments = reader.u16()?;
                reader.take(2 * usize::from(arguments))?;
            }
            Ok([vec![reader.u16()?], reader.table(Reader::u16)?].concat())
        })
    }

    pub fn bootstrap_count(&self) -> u16 {
        let table = self.attribute(&self.attributes, b"BootstrapMethods").unwrap_or_default();
        Reader::new(table).u16().unwrap_or_default()
    }

    pub(super) fn attributes_with_new_bootstraps(&self) -> Vec<Attribute<'_>> {
        let mut attributes = self.attributes.clone();
        let table = attributes.iter_mut().find(|attribute| self.pool.utf8(attribute.name) == b"BootstrapMethods");
        if let Some(table) = table.filter(|_| !self.pool.new_bootstraps.is_empty()) {
            let mut data = Vec::new();
            data.u16(self.bootstrap_count() + self.pool.new_bootstraps.len() as u16);
            data.raw(&table.data[2..]);
            for row in &self.pool.new_bootstraps {
                data.u16(row[0]);
                data.table(&row[1..], |data, &argument| data.u16(argument));
            }
            table.data = data.into();
        }
        attributes
    }

    /// For each bootstrap method, the members that it and its arguments refer to.
    pub fn bootstrap_handles(&self) -> Vec<Vec<MemberRef<'_>>> {
        let handle = |index| match *self.pool.get(index) {
            Constant::MethodHandle(_, member) => Some(self.pool.member(member)),
            _ => None,
        };
        let read_row = |reader: &mut Reader| {
            let method = reader.u16()?;
            Ok([method].into_iter().chain(reader.table(Reader::u16)?).filter_map(handle).collect())
        };
        self.read(&self.attributes, b"BootstrapMethods", |reader| reader.table(read_row)).unwrap_or_default()
    }
}

/// Returns the pool index of the annotation's type.
pub(super) fn skip_annotation(reader: &mut Reader, depth: usize) -> Result<u16> {
    let annotation_type = reader.u16()?;
    reader.table(|reader| {
        reader.u16()?;
        skip_element(reader, depth)
    })?;
    Ok(annotation_type)
}

fn skip_element(reader: &mut Reader, depth: usize) -> Result<()> {
    ensure!(depth < MAX_ANNOTATION_DEPTH, "annotations nest too deeply");
    match reader.u8()? {
        b'@' => skip_annotation(reader, depth + 1).map(drop),
        b'[' => reader.table(|reader| skip_element(reader, depth + 1)).map(drop),
        b'e' => reader.take(4).map(drop),
        _ => reader.take(2).map(drop),
    }
}
