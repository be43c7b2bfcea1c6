//! The exact confidence interval for a sample that is drawn without replacement.

/// The chance on each side of a 95% interval.
const TAIL: f64 = 0.025;

/// The fewest and the most hits that the population can plausibly have. Needs `hits <= size <= population`.
pub fn confidence_interval(hits: usize, size: usize, population: usize) -> (usize, usize) {
    let most = |hits: usize| {
        let (mut plausible, mut limit) = (hits, population - (size - hits));
        while plausible < limit {
            let middle = plausible + (limit - plausible).div_ceil(2);
            if chance_of_at_most(hits, size, middle, population) > TAIL {
                plausible = middle;
            } else {
                limit = middle - 1;
            }
        }
        plausible
    };
    (population - most(size - hits), most(hits))
}

/// The hypergeometric distribution, from the ratios of its neighbouring terms.
#[expect(clippy::cast_precision_loss, reason = "counts of mutants are far below 2^52")]
fn chance_of_at_most(hits: usize, size: usize, all_hits: usize, population: usize) -> f64 {
    let all_misses = population - all_hits;
    let fewest = size.saturating_sub(all_misses);
    let mut logarithms = vec![0.0];
    for drawn in fewest..size.min(all_hits) {
        let more = (all_hits - drawn) as f64 * (size - drawn) as f64;
        let fewer = (drawn + 1) as f64 * (all_misses - (size - drawn) + 1) as f64;
        logarithms.push(logarithms[drawn - fewest] + (more / fewer).ln());
    }
    let peak = logarithms.iter().copied().fold(0.0, f64::max);
    let weights = || logarithms.iter().map(|logarithm| (logarithm - peak).exp());
    weights().take((hits + 1).saturating_sub(fewest)).sum::<f64>() / weights().sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(from: usize, taken: usize) -> u128 {
        (0..taken).fold(1, |ways, step| ways * from.saturating_sub(step) as u128 / (step as u128 + 1))
    }

    #[test]
    fn at_least_95_of_100_samples_have_the_truth_in_their_interval() {
        let population = 60;
        for (size, truth) in [1, 7, 20, 59].into_iter().flat_map(|size| (0..=population).map(move |it| (size, it))) {
            let holds = |&hits: &usize| {
                let (low, high) = confidence_interval(hits, size, population);
                (low..=high).contains(&truth)
            };
            let ways = |hits| choose(truth, hits) * choose(population - truth, size - hits);
            let samples: u128 = (0..=size).filter(holds).map(ways).sum();
            assert!(samples * 100 >= choose(population, size) * 95, "{size} of {population}, with {truth} hits");
        }
    }

    #[test]
    fn it_is_the_binomial_interval_in_a_huge_population_and_a_point_in_a_census() {
        // With no hit in n draws the bound solves (1 - p)^n = 0.025, which for n = 10 is 0.30850.
        assert_eq!(confidence_interval(0, 10, 100_000_000).1 / 10_000, 3084);
        assert_eq!(
            confidence_interval(10, 10, 100_000_000),
            (100_000_000 - confidence_interval(0, 10, 100_000_000).1, 100_000_000)
        );
        assert_eq!(confidence_interval(30, 40, 40), (30, 30));
    }
}
