//! Finds the mutants of a program, and labels the junk and the equivalent ones.

mod body;
mod conditions;
mod declared;
mod duplicates;
mod filters;
mod finally;
mod find;
mod flow;
mod id;
mod kotlin;
mod mutant;
mod mutation;
mod number;
mod operators;
mod pitest_position;
mod proofs;
mod types;
mod unused;

pub use body::Body;
pub use declared::{Declarations, IgnoreFile};
pub use filters::{FilterKind, Filtered, declarations, is_logger, javac};
pub use finally::Copies;
pub use find::find_mutants;
pub use id::MutantId;
pub use mutant::{Edit, Mutant};
pub use mutation::{Infection, Mutation, Step, order};
pub use number::Number;
pub use operators::{
    EVERYTHING, GROUPS, Group, OPERATORS, Operator, STANDARD, pitest_mutator, select_operators, taken_when,
};
pub use pitest_position::{PitestPosition, of_each_instruction as pitest_positions};
