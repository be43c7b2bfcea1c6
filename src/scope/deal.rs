//! Shards and samples. Both follow from the mutants alone, so every machine makes the same choice.

use std::collections::HashSet;

use crate::mutate::MutantId;
use crate::outcome::Shard;

/// A mutant. The order of the fields puts those that are likely to cost the same side by side.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Card {
    pub class: String,
    pub is_filtered: bool,
    pub method: String,
    pub operator: &'static str,
    pub id: MutantId,
}

fn scramble(text: &str) -> u64 {
    let mut bytes = [0; 8];
    blake3::Hasher::new().update(text.as_bytes()).finalize_xof().fill(&mut bytes);
    u64::from_be_bytes(bytes)
}

/// Deals out each class in turn, so that every shard has its share of each slow method. Where the deal starts
/// depends only on the class's name: an edit moves no other class's mutants away from their shard's cache.
pub fn shard<'a>(cards: impl IntoIterator<Item = &'a Card>, place: Shard) -> HashSet<MutantId> {
    let mut cards: Vec<&Card> = cards.into_iter().collect();
    cards.sort_unstable();
    let hands = cards.chunk_by(|a, b| a.class == b.class).flat_map(|class| {
        let first_shard = (scramble(&class[0].class) % place.count as u64) as usize;
        class.iter().skip((place.count + place.number - 1 - first_shard) % place.count).step_by(place.count)
    });
    hands.map(|card| card.id).collect()
}

/// A simple random sample. With the same seed, a larger one holds the smaller.
pub fn sample(ids: impl IntoIterator<Item = MutantId>, size: usize, seed: u64) -> HashSet<MutantId> {
    let mut ids: Vec<MutantId> = ids.into_iter().collect();
    ids.sort_by_cached_key(|&id| (scramble(&format!("{seed} {id}")), id));
    ids.into_iter().take(size).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn id(number: usize) -> MutantId {
        format!("{number:016x}").parse().unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), ..ProptestConfig::default() })]

        #[test]
        fn shards_share_each_class_evenly_whatever_the_others_hold(
            places in prop::collection::vec((0..4, 0..3, any::<bool>()), 0..60),
            count in 1..9_usize,
        ) {
            let card = |(number, (class, method, is_filtered)): (usize, (i32, i32, bool))| {
                Card { class: class.to_string(), is_filtered, method: method.to_string(), operator: "", id: id(number) }
            };
            let cards: Vec<Card> = places.into_iter().enumerate().map(card).collect();
            let class: Vec<&Card> = cards.iter().rev().filter(|card| card.class == "0").collect();
            let mut dealt = Vec::new();
            for place in (1..=count).map(|number| Shard { number, count }) {
                let (hand, of_class) = (shard(&cards, place), shard(class.iter().copied(), place));
                prop_assert!(of_class.is_subset(&hand));
                prop_assert!((class.len() / count..=class.len().div_ceil(count)).contains(&of_class.len()));
                dealt.extend(hand);
            }
            dealt.sort_unstable();
            prop_assert_eq!(dealt, (0..cards.len()).map(id).collect::<Vec<_>>());
        }
    }

    #[test]
    fn each_mutant_is_as_likely_to_be_sampled_as_any_other() {
        let mut times = [0; 10];
        for seed in 0..1000 {
            let drawn = sample((0..10).map(id), 3, seed);
            assert!(drawn.is_subset(&sample((0..10).rev().map(id), 5, seed)));
            (0..10).filter(|&number| drawn.contains(&id(number))).for_each(|number| times[number] += 1);
        }
        // 300 are expected, with a standard deviation of 14.5.
        assert!(times.iter().all(|count| (250..350).contains(count)), "{times:?}");
    }
}
