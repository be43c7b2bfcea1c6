//! Percentages, compared without floating point.

use std::fmt;
use std::str::FromStr;

use crate::outcome::Covered;

/// A decimal number, held exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Percent {
    digits: u64,
    places: u32,
}

impl Percent {
    const MAX_PLACES: usize = 12;

    /// Half up, but never up to 100; and nothing out of nothing is 100.
    pub fn rounded_as_pitest(Covered { covered, total }: Covered, places: u32) -> Self {
        let (covered, total, full) = (covered as u128, total as u128, 100 * 10_u128.pow(places));
        let digits = if covered == total { full } else { ((2 * full * covered + total) / (2 * total)).min(full - 1) };
        Self { digits: digits as u64, places }
    }

    pub fn is_below(self, other: Self) -> bool {
        u128::from(self.digits) * 10_u128.pow(other.places) < u128::from(other.digits) * 10_u128.pow(self.places)
    }

    pub fn is_whole(self) -> bool {
        self.places == 0
    }

    /// Nothing out of nothing meets any.
    pub fn is_met_by(self, actual: Covered) -> bool {
        actual.covered as u128 * 100 * 10_u128.pow(self.places) >= u128::from(self.digits) * actual.total as u128
    }

    /// A fraction as a percentage with as many decimals, rounded down.
    pub fn in_like_digits(self, actual: Covered) -> String {
        let digits = (actual.covered as u128 * 100 * 10_u128.pow(self.places)).checked_div(actual.total as u128);
        Self { digits: digits.unwrap_or_default() as u64, ..self }.to_string()
    }
}

impl FromStr for Percent {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_suffix('%').unwrap_or(text);
        let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
        let decimals = decimals.trim_end_matches('0');
        let digits = format!("{whole}{decimals}").parse().ok().filter(|_| decimals.len() <= Self::MAX_PLACES);
        (digits.map(|digits| Self { digits, places: decimals.len() as u32 }))
            .filter(|percent| percent.is_met_by(Covered { covered: 1, total: 1 }))
            .ok_or("give a percentage from 0 to 100, such as 80 or 92.5")
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (unit, places) = (10_u64.pow(self.places), self.places as usize);
        write!(formatter, "{}", self.digits / unit)?;
        if self.is_whole() { Ok(()) } else { write!(formatter, ".{:0places$}", self.digits % unit) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::gates::Limit;

    #[test]
    fn percentages_are_compared_exactly() {
        for (minimum, covered, total, expected) in [
            ("80", 4, 5, true),
            ("80", 79_999, 100_000, false),
            ("66.666666666666", 2, 3, true),
            ("66.666666666667", 2, 3, false),
            ("57.0%", 57, 100, true),
            ("0.05", 1, 2000, true),
            ("100", 0, 0, true),
        ] {
            assert_eq!(
                minimum.parse::<Percent>().unwrap().is_met_by(Covered { covered, total }),
                expected,
                "{minimum}"
            );
        }
        assert_eq!("0.050".parse::<Percent>().unwrap().to_string(), "0.05");
        for text in ["", "100.1", "-1", "1e2", "NaN", "8 0", "1.2.3", "method=3", "class="] {
            assert!(text.parse::<Limit<Percent>>().is_err(), "{text}");
        }
    }
}
