//! Finds the methods that a call can run.

use foldhash::HashMap;

use crate::classfile::op::*;
use crate::classfile::{MemberRef, access};
use crate::project::Program;

/// A class of the program, a name and a descriptor.
type Signature<'p> = (usize, &'p [u8], &'p [u8]);

pub struct Dispatch<'p> {
    pub program: &'p Program<'p>,
    /// The methods that override each one, in the classes below its own.
    overrides: HashMap<Signature<'p>, Vec<usize>>,
}

impl<'p> Dispatch<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        let mut overrides: HashMap<_, Vec<usize>> = HashMap::default();
        for class in &program.classes {
            let ancestors = program.lineage(class.file.name());
            for (index, method) in
                class.file.methods.iter().enumerate().filter(|(_, method)| !method.is(access::STATIC | access::PRIVATE))
            {
                for &ancestor in ancestors.iter().skip(1).filter(|_| method.name != b"<init>") {
                    overrides
                        .entry((ancestor, method.name, method.descriptor))
                        .or_default()
                        .push(class.first_method + index);
                }
            }
        }
        Self { program, overrides }
    }

    pub fn targets(&self, op: u8, callee: MemberRef<'p>) -> impl Iterator<Item = usize> {
        let declared = self
            .program
            .resolve_method(callee)
            .map(|(class, method)| self.program.classes[class].first_method + method);
        let owner = self.program.find(callee.owner).filter(|_| matches!(op, INVOKEVIRTUAL | INVOKEINTERFACE));
        declared.into_iter().chain(
            owner
                .and_then(|owner| self.overrides.get(&(owner, callee.name, callee.descriptor)))
                .into_iter()
                .flatten()
                .copied(),
        )
    }
}
