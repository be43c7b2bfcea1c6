//! The result that lies in the report folder before a run: a partial run reads it, and must not lose it.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::Result;

use super::project::note;
use super::publish::Publisher;
use crate::exit::{Exit, bad_input};
use crate::mutate::MutantId;
use crate::outcome::{Outcome, Scope};
use crate::report::{self, Format};

const WHOLE: &str = "whole.json";
const PARTIAL: &str = "partial.json";

/// Those of the last run that was not itself a rerun.
pub fn undetected(directory: &Path) -> Result<HashSet<MutantId>> {
    let mut outcome = report::load(&Format::Json.path_in(directory))?;
    if let Scope::Rerun { earlier } = &outcome.part.scope {
        let name = [WHOLE, PARTIAL].into_iter().find(|&name| earlier.as_deref() == Some(name)).ok_or_else(|| {
            bad_input!("{} has only the result of --only. Run without --survivors first.", directory.display())
        })?;
        outcome = report::load(&directory.join(name))?;
    }
    if outcome.unjudged > 0 {
        note("The last run was stopped, so some of its survivors may be missing.");
    }
    let undetected = outcome.mutants.iter().filter(|mutant| mutant.status.is_undetected());
    Ok(undetected.map(|mutant| mutant.change.id).collect())
}

/// Writes the reports. A result that says more than the new one is first copied out of its way.
pub fn publish_keeping(publisher: &Publisher, mut outcome: Outcome, directory: &Path) -> Result<Exit> {
    let path = Format::Json.path_in(directory);
    let may_lose = (!outcome.part.is_whole() || outcome.unjudged > 0)
        && outcome.part.shard.is_none()
        && publisher.writes(Format::Json);
    if let Some(replaced) = may_lose.then(|| report::load(&path).ok()).flatten() {
        let keep = |name: &str| -> Result<String> {
            let copy = directory.join(name);
            report::save(&copy, |out| Ok(io::copy(&mut File::open(&path)?, out).map(drop)?))?;
            note(&format!("The earlier result is kept as {}.", copy.display()));
            Ok(name.into())
        };
        let is_finished = replaced.unjudged == 0;
        match (&mut outcome.part.scope, replaced.part.scope) {
            (Scope::Rerun { earlier }, Scope::Rerun { earlier: known }) => *earlier = known,
            (Scope::Rerun { earlier }, Scope::Whole) if is_finished => *earlier = Some(keep(WHOLE)?),
            (Scope::Rerun { earlier }, _) => *earlier = Some(keep(PARTIAL)?),
            (_, Scope::Whole) if is_finished => drop(keep(WHOLE)?),
            _ => {}
        }
    }
    publisher.publish(&outcome, directory)
}
