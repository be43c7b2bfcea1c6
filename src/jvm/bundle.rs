//! The file of woven classes. The coordinator writes it once and every worker maps it.

use std::collections::HashMap;

use anyhow::Result;

use crate::bytes::{Put, Reader};

/// A class's internal name, and the forms that a worker can load in its place.
pub type Forms<'a> = (&'a str, &'a [Vec<u8>]);

/// A class that lacks a form gives its last one.
pub const LAST_FORM: usize = i32::MAX as usize;

pub fn encode(classes: &[Forms]) -> Vec<u8> {
    let mut out = Vec::new();
    out.list(classes, |out, (name, forms)| {
        // The JVM asks by its own encoding of the name.
        out.blob(&simd_cesu8::mutf8::encode(name));
        out.list(forms, |out, form| out.blob(form));
    });
    out
}

pub fn decode(bundle: &[u8]) -> Result<HashMap<&[u8], Vec<&[u8]>>> {
    Ok(Reader::new(bundle).list(|reader| Ok((reader.blob()?, reader.list(Reader::blob)?)))?.into_iter().collect())
}
