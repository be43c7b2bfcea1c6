//! Where a test's two runs differ, a third tells a cache from randomness. Slow tests get one only if they need it.

use std::collections::BTreeSet;

use super::recording::{Observed, Pass, Sample};
use super::tree::SLOW;
use crate::jvm::protocol::NodeKind;

/// `None` if a class with these nodes needs no third run; else the tests to leave out of it.
pub(super) fn spared(nodes: &[Observed], ignored: &BTreeSet<u32>) -> Option<Vec<String>> {
    let is_uneven = |node: &Observed| Sample::differs(run(node, Pass::First), run(node, Pass::Second), ignored);
    // A container's counts include the making of each test.
    let may_spare = !nodes.iter().any(|node| node.kind != NodeKind::Test && is_uneven(node));
    let is_spared = |node: &&Observed| {
        may_spare
            && node.kind == NodeKind::Test
            && node.parent.is_some_and(|parent| nodes[parent].kind == NodeKind::Transparent)
            && run(node, Pass::Second).is_some_and(|second| second.time > SLOW)
            && (!is_uneven(node) || is_plainly_random(node))
    };
    let (spared, others): (Vec<_>, Vec<_>) = nodes.iter().partition(is_spared);
    others.into_iter().any(is_uneven).then(|| spared.into_iter().map(|node| node.id.clone()).collect())
}

fn run(node: &Observed, pass: Pass) -> Option<&Sample> {
    node.samples[pass as usize].as_ref()
}

/// No cache explains it: it changed no static state, and its second run did all that the first did, some of it more often.
fn is_plainly_random(node: &Observed) -> bool {
    run(node, Pass::First).zip(run(node, Pass::Second)).is_some_and(|(first, second)| {
        node.changed_state.is_empty()
            && first.counts.iter().all(|entry| second.count(entry.0 as usize) > 0)
            && second.beyond(Some(first)).any(|counter| first.count(counter) > 0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node(id: &str, kind: NodeKind, first: &[u32], second: &[u32]) -> Observed {
        let sample = |counts: &[u32]| Sample {
            time: SLOW * if id.starts_with("slow") { 2 } else { 0 },
            counts: (0..).zip(counts.iter().copied()).filter(|entry| entry.1 > 0).collect(),
            ..Sample::default()
        };
        Observed {
            id: id.into(),
            display_name: String::new(),
            kind,
            parent: (kind == NodeKind::Test).then_some(0),
            samples: [Some(sample(first)), Some(sample(second)), None, None],
            changed_state: BTreeSet::new(),
        }
    }

    fn test(id: &str, first: &[u32], second: &[u32]) -> Observed {
        node(id, NodeKind::Test, first, second)
    }

    fn spared_in(class: Observed, tests: impl IntoIterator<Item = Observed>) -> Option<Vec<String>> {
        spared(&[class].into_iter().chain(tests).collect::<Vec<_>>(), &BTreeSet::new())
    }

    fn plain() -> Observed {
        node("class", NodeKind::Transparent, &[1], &[1])
    }

    #[test]
    fn a_slow_test_that_is_even_or_plainly_random_does_not_run_again() {
        let slow = || [test("slow, even", &[5], &[5]), test("slow, random", &[90, 12], &[80, 20])];
        assert_eq!(spared_in(plain(), slow()), None);
        let with_cache = slow().into_iter().chain([test("quick, even", &[1], &[1]), test("lazy", &[1, 1], &[1, 0])]);
        assert_eq!(spared_in(plain(), with_cache).unwrap(), ["slow, even", "slow, random"]);
    }

    #[test]
    fn a_slow_test_runs_again_if_a_cache_could_explain_it() {
        let writer = Observed { changed_state: ["Memo".into()].into(), ..test("slow", &[90, 12], &[80, 20]) };
        let has_first_only_code = test("slow", &[90, 12, 1], &[80, 20, 0]);
        let only_saves_work = test("slow", &[90, 12], &[80, 12]);
        let gains_a_branch = test("slow", &[90, 0], &[80, 1]);
        for suspect in [writer, has_first_only_code, only_saves_work, gains_a_branch] {
            assert_eq!(spared_in(plain(), [suspect]), Some(vec![]));
        }
    }

    #[test]
    fn no_test_is_left_out_of_a_class_that_may_notice() {
        for class in [node("class", NodeKind::Atomic, &[1], &[1]), node("class", NodeKind::Transparent, &[2], &[1])] {
            assert_eq!(spared_in(class, [test("slow", &[90, 12], &[80, 20])]), Some(vec![]));
        }
    }
}
