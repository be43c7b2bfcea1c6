//! Recognises the private methods that nothing calls.

use std::collections::HashSet;

use super::Body;
use crate::classfile::{MemberRef, access};
use crate::project::{Program, top_level_name};

const CALLED_BY_SERIALIZATION: [&[u8]; 5] =
    [b"writeObject", b"readObject", b"readObjectNoData", b"writeReplace", b"readResolve"];

/// The members that a top-level class and those nested in it refer to.
pub(super) struct References<'p>(HashSet<MemberRef<'p>>);

impl<'p> References<'p> {
    pub fn within(program: &'p Program<'p>, nest: &[usize]) -> Self {
        let members = nest.iter().flat_map(|&class| program.classes[class].file.pool.methods());
        let top_level = nest.first().map_or("", |&class| &program.classes[class].stored.name);
        let top_level = top_level_name(top_level).as_bytes();
        Self(members.filter(|member| member.owner.starts_with(top_level)).collect())
    }

    pub fn is_apparently_dead(&self, body: &Body) -> bool {
        let (name, descriptor) = (body.method.name, body.method.descriptor);
        body.method.is(access::PRIVATE)
            && !CALLED_BY_SERIALIZATION.contains(&name)
            && !self.0.contains(&MemberRef { owner: body.class.name(), name, descriptor })
    }
}
