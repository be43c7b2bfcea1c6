//! Where a test's two runs differ, a third tells a cache from randomness. A slow test whose runs agree sits it out.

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
            && !is_uneven(node)
    };
    nodes.iter().any(is_uneven).then(|| nodes.iter().filter(is_spared).map(|node| node.id.clone()).collect())
}

fn run(node: &Observed, pass: Pass) -> Option<&Sample> {
    node.samples[pass as usize].as_ref()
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
    fn only_a_slow_test_whose_runs_agree_is_left_out() {
        let even = || [test("slow, even", &[5], &[5]), test("quick, even", &[1], &[1])];
        assert_eq!(spared_in(plain(), even()), None);
        let with_uneven = even().into_iter().chain([test("slow, random and cached", &[90, 12, 2], &[80, 20, 1])]);
        assert_eq!(spared_in(plain(), with_uneven).unwrap(), ["slow, even"]);
    }

    #[test]
    fn no_test_is_left_out_of_a_class_that_may_notice() {
        for class in [node("class", NodeKind::Atomic, &[1], &[1]), node("class", NodeKind::Transparent, &[2], &[1])] {
            assert_eq!(spared_in(class, [test("slow", &[5], &[5]), test("lazy", &[1], &[0])]), Some(vec![]));
        }
    }
}
