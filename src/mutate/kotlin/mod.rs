//! What Kotlin's compiler records about the source, and the copies that it makes of inline functions.

mod inlining;
mod metadata;
mod source_map;

pub(super) use inlining::Inlining;
pub(super) use metadata::declared_functions;
pub(super) use source_map::{Origin, Origins};
