//! Which mutants a run takes: those of a change, of an earlier result, of a sample or of a shard.

mod changes;
mod deal;
mod diff;
mod git;
mod inputs;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;

use crate::classfile::text;
use crate::judge::Settings;
use crate::mutate::{Mutant, MutantId};
use crate::outcome::{Class, Outcome, Part, Scope, Shard, ShardRun};
use crate::project::{Build, Program, Project};
use changes::Changes;
use deal::Card;
use inputs::Inputs;

pub enum Request {
    All,
    Changes { source: String, changes: Changes },
    Ids(HashSet<MutantId>),
    Sample { size: usize, seed: u64 },
}

/// Sees the mutants of each test suite, and then chooses among them all.
pub struct Chooser<'a> {
    build: &'a Build,
    request: Request,
    shard: Option<(Shard, Inputs)>,
    cards: BTreeMap<MutantId, Card>,
    on_changed_lines: HashSet<MutantId>,
    changed_tests: Vec<HashSet<String>>,
    test_classes: HashSet<String>,
}

/// The default is a whole run.
#[derive(Default)]
pub struct Chosen {
    /// `None` for all.
    wanted: Option<HashSet<MutantId>>,
    /// Those to judge as well, if a changed test executes them.
    pub if_covered: HashSet<MutantId>,
    /// The changed test classes of each project. Empty for a whole run.
    pub changed_tests: Vec<HashSet<String>>,
    changes: Option<Changes>,
    pub part: Part,
}

impl Request {
    pub fn since(reference: &str, build: &Build) -> Result<Self> {
        let (base, files) = git::changes_since(reference, &build.root)?;
        Ok(Self::Changes { source: format!("since {base}"), changes: Changes::new(files, build) })
    }

    pub fn diff(file: &Path, build: &Build) -> Result<Self> {
        let files = diff::changes_in(file, &build.root)?;
        Ok(Self::Changes { source: format!("in {}", file.display()), changes: Changes::new(files, build) })
    }
}

impl<'a> Chooser<'a> {
    pub fn new(build: &'a Build, request: Request, shard: Option<Shard>) -> Self {
        let shard = shard.map(|place| (place, Inputs::default()));
        Self {
            build,
            request,
            shard,
            cards: BTreeMap::new(),
            on_changed_lines: HashSet::new(),
            changed_tests: vec![],
            test_classes: HashSet::new(),
        }
    }

    /// For each project, in the build's order.
    pub fn see(&mut self, tester: &Project, java_release: u32, program: &Program, mutants: &[Mutant]) {
        for mutant in mutants {
            let class = &program.classes[mutant.class];
            self.cards.entry(mutant.id).or_insert_with(|| Card {
                class: class.top_level_name().into(),
                is_filtered: mutant.filtered.is_some(),
                method: text(class.file.methods[mutant.method].name).into(),
                operator: mutant.operator.name,
                id: mutant.id,
            });
        }
        if let Request::Changes { changes, .. } = &mut self.request {
            changes.claim_strays(program);
            self.on_changed_lines.extend(changes.mutants_on_changed_lines(program, mutants));
            self.changed_tests.push(changes.test_classes(program));
            self.test_classes
                .extend(program.classes.iter().filter(|class| class.stored.is_test).map(|class| class.name.clone()));
        }
        if let Some((_, inputs)) = &mut self.shard {
            inputs.add_project(tester, self.build, java_release);
        }
    }

    /// The ids that were asked for, and that no mutant has.
    pub fn unknown_ids(&self) -> Vec<MutantId> {
        let Request::Ids(ids) = &self.request else { return Vec::new() };
        ids.iter().copied().filter(|id| !self.cards.contains_key(id)).collect()
    }

    /// The changed source files that no class was compiled from.
    pub fn stray_files(&self) -> Vec<&Path> {
        let Request::Changes { changes, .. } = &self.request else { return Vec::new() };
        changes.strays.iter().map(AsRef::as_ref).collect()
    }

    /// Whether the test of this name, which starts with its class, has been changed or removed.
    fn is_altered(&self, test: &str) -> bool {
        let prefixes = test.match_indices('.').map(|(end, _)| &test[..end]).chain([test]);
        let class = prefixes.rev().find(|prefix| self.test_classes.contains(*prefix));
        class.is_none_or(|class| self.changed_tests.iter().any(|changed| changed.contains(class)))
    }

    /// `killers` are from the result that a gate compares with. What a changed test killed, it may no longer execute.
    pub fn choose(self, settings: Settings, killers: &HashMap<MutantId, String>) -> Chosen {
        let cards = &self.cards;
        let is_orphan = |id: &MutantId| {
            !self.on_changed_lines.contains(id) && killers.get(id).is_some_and(|test| self.is_altered(test))
        };
        let orphans: BTreeSet<MutantId> = cards.keys().copied().filter(is_orphan).collect();
        let unfiltered = || cards.values().filter(|card| !card.is_filtered).map(|card| card.id);
        let (scope, mut wanted, changes) = match self.request {
            Request::All => (Scope::Whole, cards.keys().copied().collect(), None),
            Request::Ids(ids) => (Scope::Rerun { earlier: None }, ids, None),
            Request::Sample { size, seed } => {
                (Scope::Sample { population: unfiltered().count(), seed }, deal::sample(unfiltered(), size, seed), None)
            }
            Request::Changes { source, changes } => {
                let wanted = self.on_changed_lines.into_iter().chain(orphans.iter().copied()).collect();
                (Scope::Changes { source, through_tests: orphans }, wanted, Some(changes))
            }
        };
        wanted.retain(|id| cards.contains_key(id));
        let has_changed_tests = self.changed_tests.iter().any(|classes| !classes.is_empty());
        let mut if_covered: HashSet<_> = unfiltered().filter(|id| has_changed_tests && !wanted.contains(id)).collect();

        let shard = self.shard.map(|(place, mut inputs)| {
            let is_wanted = |card: &&Card| wanted.contains(&card.id);
            inputs.add("versions of Mutabyte", &env!("CARGO_PKG_VERSION"));
            inputs.add("mutants", &cards.values().map(|card| (card.id, card.is_filtered)).collect::<Vec<_>>());
            inputs.add("choices of mutants", &cards.values().filter(is_wanted).map(|it| it.id).collect::<Vec<_>>());
            inputs.add("choices of mutants", &changes.as_ref().map(Changes::describe));
            inputs.add("choices of mutants", &std::mem::discriminant(&scope));
            let Settings { timeout, selection, wants_every_killer, names_tests_by_block, .. } = settings;
            inputs.add("--timeout, --selection or --matrix", &(timeout, selection, wants_every_killer));
            inputs.add("--format", &names_tests_by_block);
            for ids in [&mut wanted, &mut if_covered] {
                *ids = deal::shard(ids.iter().map(|id| &cards[id]), place);
            }
            ShardRun { place, is_finished: false, inputs: inputs.finish() }
        });
        let changed_tests = self.changed_tests;
        Chosen { wanted: Some(wanted), if_covered, changed_tests, changes, part: Part { scope, shard } }
    }
}

impl Chosen {
    pub fn wants(&self, id: MutantId) -> bool {
        self.wanted.as_ref().is_none_or(|wanted| wanted.contains(&id))
    }

    pub fn has_changes(&self) -> bool {
        self.changes.is_some()
    }

    /// Leaves the coverage that the result is to show.
    pub fn narrow(&self, classes: &mut Vec<Class>) {
        self.changes.iter().for_each(|changes| changes.narrow(classes));
    }

    /// Makes an outcome say what part it is.
    pub fn label(&self, outcome: &mut Outcome, is_finished: bool) {
        self.narrow(&mut outcome.classes);
        outcome.part = self.part.clone();
        let judged: HashSet<MutantId> = outcome.mutants.iter().map(|mutant| mutant.change.id).collect();
        let missing = self.wanted.iter().flatten().filter(|id| !judged.contains(id)).count();
        outcome.unjudged = outcome.unjudged.max(missing);
        if let Scope::Changes { through_tests, .. } = &mut outcome.part.scope {
            through_tests.extend(judged.intersection(&self.if_covered));
        }
        outcome.part.shard.iter_mut().for_each(|shard| shard.is_finished = is_finished);
    }
}
