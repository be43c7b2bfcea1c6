//! The mutation operators, and how users choose among them.

mod arithmetic;
mod branches;
mod calls;
mod catalog;
mod constants;
mod library;
mod methods;
mod returns;
mod variables;

use anyhow::Result;

use super::{Body, Mutation};
use crate::exit::bad_input;
pub use branches::taken_when;
pub use catalog::{GROUPS, OPERATORS};

const PITEST_MUTATORS: &str = "org.pitest.mutationtest.engine.gregor.mutators";
/// The group that is used when none is named.
pub const STANDARD: &str = "standard";
pub const EVERYTHING: &str = "everything";

pub struct Operator {
    pub name: &'static str,
    /// Below Pitest's package of mutators. Empty if Pitest has no such operator.
    pub pitest_class: &'static str,
    /// One line.
    pub explanation: &'static str,
    /// Some source, before and after.
    pub example: (&'static str, &'static str),
    pub(super) changes: Changes,
    apply: Apply,
}

/// What an operator replaces, which tells what work its mutants can leave undone.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Changes {
    Value,
    VoidCall,
    Call,
    FieldWrite,
    /// Its steps run on entry to the method, in place of no instruction.
    Argument,
    /// Likewise.
    WholeMethod,
}

#[derive(Clone, Copy)]
enum Apply {
    One(fn(&Body, usize) -> Option<Mutation>),
    Many(fn(&Body, usize) -> Option<Vec<Mutation>>),
}

pub struct Group {
    pub name: &'static str,
    pub explanation: &'static str,
    members: Members,
}

enum Members {
    /// Operators and other groups.
    Named(&'static [&'static str]),
    Those(fn(&Operator) -> bool),
}

impl Operator {
    pub fn named(name: &str) -> Option<&'static Self> {
        OPERATORS.iter().find(|operator| operator.name.eq_ignore_ascii_case(name))
    }

    pub(super) fn each_mutation(&self, body: &Body, site: usize, visit: impl FnMut(Mutation)) {
        match self.apply {
            _ if site > 0 && self.is_at_entry() => {}
            Apply::One(apply) => apply(body, site).into_iter().for_each(visit),
            Apply::Many(apply) => apply(body, site).into_iter().flatten().for_each(visit),
        }
    }

    pub(super) fn mutate(&self, body: &Body, site: usize, variant: i32) -> Option<Mutation> {
        let mut found = None;
        self.each_mutation(body, site, |mutation| {
            found = found.take().or(Some(mutation).filter(|it| it.variant == variant));
        });
        found
    }

    /// Grows with its place in [`OPERATORS`].
    pub(super) fn rank(&'static self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub(super) fn is_at_entry(&self) -> bool {
        matches!(self.changes, Changes::Argument | Changes::WholeMethod)
    }

    /// Whether `name` is this operator's, or that of a group with it.
    pub fn answers_to(&self, name: &str) -> bool {
        let is_group = |group: &Group| group.name.eq_ignore_ascii_case(name) && group.holds(self);
        self.name.eq_ignore_ascii_case(name) || GROUPS.iter().any(is_group)
    }
}

impl Group {
    pub fn holds(&self, operator: &Operator) -> bool {
        match self.members {
            Members::Named(names) => names.iter().any(|name| operator.answers_to(name)),
            Members::Those(holds) => holds(operator),
        }
    }
}

/// The full name of the mutator's class in Pitest's reports, for a mutant's operator and description.
/// Our own operators are `mutabyte.NAME`.
pub fn pitest_mutator(operator: &str, description: &str) -> String {
    match Operator::named(operator).map(|operator| operator.pitest_class) {
        None | Some("") => format!("mutabyte.{operator}"),
        Some(class) if operator == "REMOVE_SWITCH" => {
            format!("{PITEST_MUTATORS}.{class}_{}", description.split(' ').nth(1).unwrap_or_default())
        }
        Some(class) => format!("{PITEST_MUTATORS}.{class}"),
    }
}

pub(super) fn require_known(name: &str) -> Result<()> {
    let names = || OPERATORS.iter().map(|operator| operator.name).chain(GROUPS.iter().map(|group| group.name));
    if names().any(|known| known.eq_ignore_ascii_case(name)) {
        return Ok(());
    }
    let distance = |known: &&str| strsim::damerau_levenshtein(&known.to_uppercase(), &name.to_uppercase());
    let nearest = names().min_by_key(distance).unwrap_or_default();
    Err(bad_input!("there is no operator {name}. Use {nearest}, or another that `mutabyte operators` lists."))
}

/// The operators named, less those named with a minus sign. With only the latter, the other standard ones.
pub fn select_operators(names: &[String]) -> Result<Vec<&'static Operator>> {
    let removed: Vec<&str> = names.iter().filter_map(|name| name.strip_prefix('-')).collect();
    let mut added: Vec<&str> = names.iter().map(String::as_str).filter(|name| !name.starts_with('-')).collect();
    added.iter().chain(&removed).try_for_each(|name| require_known(name))?;
    if added.is_empty() {
        added.push(STANDARD);
    }
    let named = |names: &[&str], operator: &Operator| names.iter().any(|name| operator.answers_to(name));
    Ok(OPERATORS.iter().filter(|operator| named(&added, operator) && !named(&removed, operator)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(names: &str) -> Vec<&'static str> {
        let names: Vec<String> = names.split_whitespace().map(String::from).collect();
        select_operators(&names).unwrap().iter().map(|operator| operator.name).collect()
    }

    #[test]
    fn groups_name_only_what_exists() {
        for group in &GROUPS {
            if let Members::Named(names) = group.members {
                names.iter().for_each(|name| require_known(name).unwrap());
            }
        }
    }

    #[test]
    fn pitests_groups_hold_what_they_hold_there() {
        assert_eq!(chosen("").len(), 11);
        assert_eq!(chosen("DEFAULTS -standard"), ["REMOVE_CONDITIONALS_EQUAL_ELSE", "REMOVE_CONDITIONALS_ORDER_ELSE"]);
        assert_eq!(chosen("standard -defaults"), ["NEGATE_CONDITIONALS"]);
        assert_eq!(
            chosen("STRONGER -DEFAULTS"),
            ["REMOVE_CONDITIONALS_EQUAL_IF", "REMOVE_CONDITIONALS_ORDER_IF", "EXPERIMENTAL_SWITCH"]
        );
        assert_eq!(chosen("ALL").len(), 26);
        assert_eq!(chosen("-MATH -RETURNS").len(), 5);
    }

    #[test]
    fn each_case_of_a_switch_has_its_own_class_in_pitest() {
        assert!(pitest_mutator("REMOVE_SWITCH", "RemoveSwitch 12 (case value 3)").ends_with(".RemoveSwitchMutator_12"));
        assert_eq!(pitest_mutator("AND_OR", "replaced && with ||"), "mutabyte.AND_OR");
    }
}
