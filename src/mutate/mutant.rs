//! One mutant, and the edits that make it.

use anyhow::{Context, Result};

use super::operators::Changes;
use super::{Body, Filtered, Infection, MutantId, Mutation, Operator, PitestPosition, Step};

pub struct Mutant {
    pub id: MutantId,
    pub class: usize,
    pub method: usize,
    /// The instructions replaced: one for each copy of a `finally` block.
    pub sites: Vec<usize>,
    pub(super) variant: i32,
    /// Where Kotlin's compiler has inlined the site.
    pub(super) copies: Vec<InlinedSite>,
    pub pitest_positions: Vec<PitestPosition>,
    pub operator: &'static Operator,
    /// Below the source root. Only where the class names another file than the one with this line.
    pub source_file: Option<String>,
    /// Zero without debug information.
    pub line: u16,
    pub description: String,
    pub filtered: Option<Filtered>,
    /// Its method is private and nothing calls it, though reflection may.
    pub is_apparently_dead: bool,
}

#[derive(Clone)]
pub(super) struct InlinedSite {
    pub class: usize,
    pub method: usize,
    pub edit: Edit,
}

/// What a mutant does to one place in a method.
#[derive(Clone)]
pub struct Edit {
    /// The instruction replaced; `None` for steps that run on entry.
    pub site: Option<usize>,
    pub replacement: Vec<Step>,
    pub infection: Infection,
}

impl Edit {
    pub(super) fn all_of(mutation: Mutation, site: Option<usize>) -> impl Iterator<Item = Self> {
        let further = mutation.further.into_iter().map(|(site, replacement)| Self {
            site: Some(site),
            replacement,
            infection: Infection::Always,
        });
        further.chain([Self { site, replacement: mutation.replacement, infection: mutation.infection }])
    }
}

impl Mutant {
    /// Each class and method that it changes, its own first.
    pub fn methods(&self) -> Vec<(usize, usize)> {
        let own = (self.class, self.method);
        let mut methods: Vec<_> = self.copies.iter().map(|copy| (copy.class, copy.method)).chain([own]).collect();
        methods.sort_unstable_by_key(|&method| (method != own, method));
        methods.dedup();
        methods
    }

    /// At one of its `sites`, in its own method.
    pub fn mutation(&self, body: &Body, site: usize) -> Result<Mutation> {
        self.operator.mutate(body, site, self.variant).context("an operator does not apply to a copy of its site")
    }

    /// What it does to a method of `class`.
    pub fn edits(&self, class: usize, body: &Body) -> Result<Vec<Edit>> {
        let copies = self.copies.iter().filter(|copy| (copy.class, copy.method) == (class, body.index));
        let mut edits: Vec<Edit> = copies.map(|copy| copy.edit.clone()).collect();
        for &site in self.sites.iter().filter(|_| (self.class, self.method) == (class, body.index)) {
            edits.extend(Edit::all_of(self.mutation(body, site)?, (!self.operator.is_at_entry()).then_some(site)));
        }
        if !self.copies.is_empty() {
            // All places share two counters, which must mean the same in each.
            let tested = edits.iter_mut().filter(|edit| edit.infection != Infection::OtherBranch);
            tested.for_each(|edit| edit.infection = Infection::Always);
        }
        Ok(edits)
    }

    /// Whether it drops, repeats or alters a call, a write to a field or a whole body, and not just a value.
    pub fn drops_writes(&self) -> bool {
        !matches!(self.operator.changes, Changes::Value | Changes::Argument)
    }

    /// Whether it drops, repeats or alters the call at this position of its method, whatever that returns.
    pub fn drops_call_at(&self, position: usize) -> bool {
        match self.operator.changes {
            Changes::VoidCall | Changes::Call => self.sites.contains(&position),
            Changes::WholeMethod => true,
            Changes::Value | Changes::FieldWrite | Changes::Argument => false,
        }
    }

    /// Whether it changes a value, by which it can steer its method around other calls.
    pub fn can_steer(&self) -> bool {
        self.operator.changes != Changes::VoidCall
    }
}
