//! Gathers the agent's events, pass by pass, into samples for each test and class initialiser.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use super::third_pass;
use super::tree::Tree;
use crate::jvm::protocol::{Event, NodeId, NodeKind, Permits, Recording};

#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Pass {
    First,
    Second,
    Third,
    /// The class by itself, in a new JVM.
    Alone,
}

/// What one node, without its children, or one initialiser executed in one pass.
#[derive(Default)]
pub struct Sample {
    pub steps: u64,
    pub time: Duration,
    /// Sorted by counter.
    pub counts: Vec<(u32, u32)>,
    /// The coverage probes that were hit, kept apart so that they bear on no verdict. Empty in a repeated pass.
    pub covered: Vec<u32>,
    pub failure: Option<String>,
    pub arguments: Vec<u8>,
}

impl Sample {
    pub fn count(&self, counter: usize) -> u32 {
        self.counts.binary_search_by_key(&(counter as u32), |entry| entry.0).map_or(0, |index| self.counts[index].1)
    }

    /// The methods' counters come first.
    pub fn methods(&self, method_count: usize) -> impl Iterator<Item = usize> {
        self.counts.iter().map(|entry| entry.0 as usize).take_while(move |&counter| counter < method_count)
    }

    pub fn differs(a: Option<&Self>, b: Option<&Self>, ignored: &BTreeSet<u32>) -> bool {
        let counted = |entry: &&(u32, u32)| !ignored.contains(&entry.0);
        match (a, b) {
            (Some(a), Some(b)) => {
                a.counts != b.counts && !a.counts.iter().filter(counted).eq(b.counts.iter().filter(counted))
            }
            _ => a.is_some() != b.is_some(),
        }
    }

    /// Whether each run did more of something, and the last one less of nothing, as when a list grows with each.
    pub fn grows(runs: [Option<&Self>; 3]) -> bool {
        let [Some(first), Some(second), Some(third)] = runs else { return false };
        let of_three =
            |&(counter, count): &(u32, u32)| [first.count(counter as usize), count, third.count(counter as usize)];
        let mut counts = second.counts.iter().map(of_three);
        counts.clone().all(|[_, b, c]| b <= c) && counts.any(|[a, b, c]| a < b && b < c)
    }

    fn add(&mut self, steps: u64, time: Duration, counts: Vec<(u32, u32)>, covered: Vec<u32>) {
        self.covered.extend(covered);
        self.steps += steps;
        self.time += time;
        let needs_merging = !self.counts.is_empty() && !counts.is_empty();
        self.counts.extend(counts);
        if needs_merging {
            self.counts.sort_by_key(|entry| entry.0);
            self.counts.dedup_by(|later, kept| {
                let same = later.0 == kept.0;
                kept.1 = kept.1.saturating_add(if same { later.1 } else { 0 });
                same
            });
        }
    }
}

pub struct Observed {
    pub id: String,
    pub display_name: String,
    pub kind: NodeKind,
    /// Within its suite.
    pub parent: Option<usize>,
    /// By [`Pass`].
    pub samples: [Option<Sample>; 4],
    /// The classes whose static state changed around the time that it first ran.
    pub changed_state: BTreeSet<String>,
}

/// One test class under one driver. Its first node is the class.
#[derive(Default)]
pub struct Suite {
    pub nodes: Vec<Observed>,
    by_id: HashMap<String, usize>,
    changes_shared: bool,
    /// What only its first run makes, such as a cache of fonts, is there from then on, and does not count.
    makes_kept_files: bool,
}

pub struct Initializer {
    pub class: String,
    /// The classes whose initialisers were under way around it.
    pub within: Vec<String>,
    /// The test during which it ran; numbered once the tree is built.
    pub trigger: Option<NodeId>,
    place: (SuiteKey, usize),
    pub sample: Sample,
}

/// A test class and a driver.
type SuiteKey = (usize, usize);

/// What ended a JVM with no mutant on.
#[derive(Clone, Default)]
pub struct Crashes {
    /// Test ids, with the cause.
    pub tests: Vec<(String, String)>,
    pub whole_class: Option<String>,
}

#[derive(Default)]
pub struct Recordings {
    classes: Vec<String>,
    first_coverage_counter: usize,
    crashes: Vec<Crashes>,
    suites: BTreeMap<SuiteKey, Suite>,
    initializers: Vec<Initializer>,
    changed_files: BTreeSet<String>,
    new_files: BTreeSet<String>,
    temporary_files: [BTreeSet<String>; 4],
}

impl Suite {
    pub fn uses_shared(&self) -> bool {
        self.changes_shared || self.makes_kept_files
    }

    /// A class whose tests are all skipped counts, since a mutant may let them run. So does one that has only set
    /// something up for the others.
    pub fn has_content(&self) -> bool {
        // Each engine of the JUnit Platform starts for any class.
        let is_engine = |node: &Observed| node.id.starts_with("[engine:") && !node.id.contains("]/[");
        self.has_failure()
            || self.nodes.iter().skip(1).any(|node| !is_engine(node))
            || self.nodes.iter().flat_map(|node| node.samples.iter().flatten()).any(|sample| !sample.counts.is_empty())
    }

    pub fn has_failure(&self) -> bool {
        self.nodes.iter().flat_map(|node| node.samples.iter().flatten()).any(|sample| sample.failure.is_some())
    }

    fn start(&mut self, id: String, display_name: String, kind: NodeKind, parent: Option<usize>) -> usize {
        let Some(&known) = self.by_id.get(&id) else {
            self.by_id.insert(id.clone(), self.nodes.len());
            self.nodes.push(Observed {
                id,
                display_name,
                kind,
                parent,
                samples: Default::default(),
                changed_state: BTreeSet::new(),
            });
            return self.nodes.len() - 1;
        };
        // Arguments that change from run to run cannot be chosen by their number.
        if let Some(parent) = parent.filter(|_| self.nodes[known].display_name != display_name) {
            self.nodes[parent].kind = NodeKind::Atomic;
        }
        known
    }

    fn sample(&mut self, node: usize, pass: Pass) -> &mut Sample {
        self.nodes[node].samples[pass as usize].get_or_insert_default()
    }
}

impl Recordings {
    pub fn new(classes: &[String], first_coverage_counter: usize) -> Self {
        Self {
            classes: classes.to_vec(),
            first_coverage_counter,
            crashes: vec![Crashes::default(); classes.len()],
            ..Self::default()
        }
    }

    pub fn is_abandoned(&self, class: usize) -> bool {
        self.crashes[class].whole_class.is_some()
    }

    pub fn skipped(&self, class: usize) -> Vec<String> {
        self.crashes[class].tests.iter().map(|(id, _)| id.clone()).collect()
    }

    /// Leaves out the test that ended the JVM or, failing that, its class.
    pub fn leave_out(&mut self, class: usize, id: Option<String>, cause: String) {
        // A root's id is its driver's number.
        match id.filter(|id| id.parse::<usize>().is_err() && !self.skipped(class).contains(id)) {
            Some(id) => self.crashes[class].tests.push((id, cause)),
            None => self.crashes[class] = Crashes { tests: vec![], whole_class: Some(cause) },
        }
    }

    pub fn start_over(&mut self) {
        self.suites.clear();
        self.initializers.clear();
    }

    pub fn fail_class(&mut self, class: usize, pass: Pass, cause: &str) {
        for (_, suite) in self.suites.range_mut((class, 0)..(class + 1, 0)).filter(|(_, suite)| suite.has_content()) {
            suite.sample(0, pass).failure = Some(cause.to_owned());
        }
    }

    pub fn holds_for(&self, class: usize, holds: impl Fn(&Suite) -> bool) -> bool {
        self.suites.range((class, 0)..(class + 1, 0)).any(|(_, suite)| holds(suite))
    }

    /// `None` if the class needs no third run; else the tests to leave out of it.
    pub fn spared_by_third_pass(&self, class: usize, ignored: &BTreeSet<u32>) -> Option<Vec<String>> {
        let suites = self.suites.range((class, 0)..(class + 1, 0));
        suites
            .filter(|(_, suite)| suite.has_content())
            .filter_map(|(_, suite)| third_pass::spared(&suite.nodes, ignored))
            .reduce(|a, b| [a, b].concat())
    }

    pub fn classes_where(&self, holds: impl Fn(&Suite) -> bool) -> Vec<usize> {
        let mut classes: Vec<usize> =
            self.suites.iter().filter(|(_, suite)| holds(suite)).map(|(key, _)| key.0).collect();
        classes.dedup();
        classes
    }

    pub fn add(&mut self, class: usize, pass: Pass, recording: Recording) {
        let makes_kept_files = !recording.new_files.is_empty();
        self.changed_files.extend(recording.changed_files);
        self.new_files.extend(recording.new_files);
        self.temporary_files[pass as usize].extend(recording.temporary_files);

        let mut key = (class, 0);
        let (mut open, mut unchecked, mut initializing) = (Vec::<usize>::new(), Vec::new(), Vec::<usize>::new());
        for event in recording.events {
            if let (Event::Started { id, .. }, None) = (&event, open.last()) {
                key.1 = id.parse().unwrap_or_default();
                unchecked.clear();
            }
            let suite = self.suites.entry(key).or_default();
            suite.changes_shared |= recording.used_shared;
            suite.makes_kept_files = makes_kept_files || suite.makes_kept_files && pass != Pass::Second;
            match event {
                Event::Started { id, display_name, kind } => {
                    // An initialiser that threw never reports its end.
                    initializing.clear();
                    open.push(suite.start(id, display_name, kind, open.last().copied()));
                }
                Event::Finished { id, failure, arguments } => {
                    initializing.clear();
                    let Some(&node) = suite.by_id.get(&id) else { continue };
                    let sample = suite.sample(node, pass);
                    sample.failure = sample.failure.take().or(failure);
                    sample.arguments = arguments;
                    // A launch that is cut short leaves its inner nodes open.
                    open.retain(|&other| other != node && node != 0);
                    unchecked.push(node);
                }
                Event::InitializerStarts(class) => {
                    let within = initializing.iter().map(|&outer| self.initializers[outer].class.clone()).collect();
                    initializing.push(self.initializers.len());
                    self.initializers.push(Initializer {
                        class,
                        within,
                        trigger: None,
                        place: (key, open.last().copied().unwrap_or_default()),
                        sample: Sample::default(),
                    });
                }
                Event::InitializerEnds(class) => initializing.retain(|&index| self.initializers[index].class != class),
                Event::Counts { steps, time, mut counts } => {
                    let others = counts.partition_point(|entry| (entry.0 as usize) < self.first_coverage_counter);
                    let is_repeat = matches!(pass, Pass::Second | Pass::Third);
                    let covered = counts.drain(others..).filter(|_| !is_repeat).map(|entry| entry.0).collect();
                    match (initializing.last(), open.last()) {
                        (Some(&initializer), _) => {
                            self.initializers[initializer].sample.add(steps, time, counts, covered);
                        }
                        (None, Some(&node)) => suite.sample(node, pass).add(steps, time, counts, covered),
                        (None, None) => {}
                    }
                }
                Event::StateChecked(changed) => {
                    for node in unchecked.drain(..).chain(open.iter().copied()) {
                        suite.nodes[node].changed_state.extend(changed.iter().cloned());
                    }
                }
            }
        }
    }

    pub fn finish(mut self, ignored_counters: &BTreeSet<u32>) -> (Tree, Permits, Vec<Initializer>) {
        let mut tree = Tree::default();
        let mut roots = HashMap::new();
        for (class, crashes) in self.classes.iter().zip(&self.crashes) {
            tree.crashed.extend(crashes.whole_class.iter().map(|cause| (class.clone(), cause.clone())));
            tree.crashed.extend(crashes.tests.iter().map(|(id, cause)| (format!("{class}.{id}"), cause.clone())));
        }
        for (key, suite) in std::mem::take(&mut self.suites).into_iter().filter(|(_, suite)| suite.has_content()) {
            roots.insert(
                key,
                tree.add_suite(self.classes[key.0].clone(), key.1, self.skipped(key.0), suite, ignored_counters),
            );
        }
        for initializer in &mut self.initializers {
            initializer.trigger = roots.get(&initializer.place.0).map(|root| root + initializer.place.1);
        }
        let [first, second, ..] = &self.temporary_files;
        // The deepest first, so that a folder is empty when its turn comes.
        let temporary_files: Vec<String> = first.iter().rev().filter(|file| !file.is_empty()).cloned().collect();
        let permits = Permits {
            files: self.changed_files.into_iter().collect(),
            trees: self.new_files.into_iter().collect(),
            rewritten_temporary_files: temporary_files.iter().filter(|file| second.contains(*file)).cloned().collect(),
            temporary_files,
        };
        (tree, permits, self.initializers)
    }
}
