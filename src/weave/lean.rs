//! The forms for fresh state, which serves one mutant. They load, compile and run faster than schemas.

use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};

use super::instrument::Method;
use super::loops::{LoopWatch, Sight};
use super::{Woven, count_steps, instrument, schema};
use crate::classfile::{ClassFile, TooLarge};
use crate::mutate::{Body, Mutant};
use crate::project::{Class, Program};

/// The class with its steps counted, and no switch.
pub(super) fn weave(class: &Class, methods: &[Method]) -> Result<Vec<u8>> {
    let mut file = class.file.clone();
    for &method in methods {
        count_steps(&mut file, method)?;
    }
    Ok(file.to_bytes())
}

/// Adds one mutant's switch to the lean forms of its classes.
pub struct Soloist<'p> {
    program: &'p Program<'p>,
    mutants: &'p [&'p Mutant],
    woven: &'p Woven,
    sight: OnceLock<Sight<'p>>,
}

impl<'p> Soloist<'p> {
    pub fn new(program: &'p Program<'p>, mutants: &'p [&'p Mutant], woven: &'p Woven) -> Self {
        Self { program, mutants, woven, sight: OnceLock::new() }
    }

    /// Each class that the mutant changes, by its internal name.
    pub fn classes(&self, mutant: usize) -> Result<Vec<(&'p str, Vec<u8>)>> {
        let places = self.woven.placements[mutant].iter().flat_map(|placement| &placement.forms);
        let weave = |&(class, schema): &(usize, usize)| {
            let bytes = match self.class(mutant, class) {
                // The lean form's constant pool may be full, where the schema's was not yet.
                Err(error) if error.is::<TooLarge>() => self.woven.forms[class][schema].clone(),
                result => result?,
            };
            Ok((&*self.program.classes[class].stored.name, bytes))
        };
        places.map(weave).collect()
    }

    fn class(&self, number: usize, index: usize) -> Result<Vec<u8>> {
        let (mutant, class) = (self.mutants[number], &self.program.classes[index]);
        let mut file = ClassFile::parse(self.woven.forms[index].last().context("a class has no lean form")?)?;
        for (_, method) in mutant.methods().into_iter().filter(|&(other, _)| other == index) {
            let body = &Body::decode(&class.file, method)?.context("a mutant lies in a method without code")?;
            let loops = &LoopWatch::new(self.sight.get_or_init(|| Sight::new(self.program)), body);
            let method = Method { body, counter: class.first_method + method, loops, calls: None };
            ensure!(instrument(&mut file, method, &[(number, mutant.edits(index, body)?)], schema::switch)?, TooLarge);
        }
        Ok(file.to_bytes())
    }
}
