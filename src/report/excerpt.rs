//! A mutant's source line, cut to a readable length, for reports in plain text.

use super::listing::Placed;
use super::text::{clipped, printable};

const CONTEXT: usize = 70;
const LONGEST: usize = 140;

/// Its parts are safe to print.
pub struct Excerpt {
    pub before: String,
    /// The whole line, if the column is uncertain.
    pub old: String,
    pub new: Option<String>,
    pub after: String,
    pub is_exact: bool,
}

impl Excerpt {
    pub fn of(placed: Placed) -> Option<Self> {
        let (line, columns) = (placed.source_line()?, placed.columns()?);
        let plain = |text: &str| printable(&text.replace('\t', " "));
        let before = line[..columns.start].trim_start();
        let cut = before.char_indices().rev().nth(CONTEXT).map(|(at, _)| format!("…{}", &before[at..]));
        Some(Self {
            before: plain(cut.as_deref().unwrap_or(before)),
            old: plain(&clipped(&line[columns.clone()], LONGEST)),
            new: placed.edit().map(|(_, new)| plain(&clipped(new, LONGEST))),
            after: plain(&clipped(line[columns.end..].trim_end(), CONTEXT)),
            is_exact: placed.mark.is_some(),
        })
    }

    pub fn with(&self, middle: &str) -> String {
        format!("{}{middle}{}", self.before, self.after)
    }
}
