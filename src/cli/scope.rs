//! The flags that narrow a run to some of its mutants.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{ArgGroup, Args};

use super::earlier;
use super::load::{Tally, load_with_jvm, unknown_id};
use super::project::note;
use crate::judge::Settings;
use crate::mutate::MutantId;
use crate::outcome::Shard;
use crate::project::{Build, Program};
use crate::report::console::counted;
use crate::scope::{Chooser, Chosen, Request};

#[derive(Args)]
#[command(next_help_heading = "Part of the mutants")]
#[command(group = ArgGroup::new("scope").args(["since", "diff", "only", "survivors", "sample"]))]
pub struct ScopeArgs {
    /// Judge what changed since the merge base with this Git commit, uncommitted work included
    #[arg(long, value_name = "REF", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    since: Option<String>,
    /// Judge what this unified diff changed
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
    /// Judge only these mutants
    #[arg(long, value_delimiter = ',', value_name = "IDS")]
    only: Vec<MutantId>,
    /// Judge only the mutants that the last run left undetected
    #[arg(long)]
    survivors: bool,
    /// Estimate the score from this many mutants, chosen at random
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Chooses the mutants of --sample [default: 0]
    #[arg(long, requires = "sample", value_name = "NUMBER")]
    seed: Option<u64>,
    /// Judge the Kth of N shares, from 1/N to N/N, and write to shard-K-of-N in the report folder
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
}

impl ScopeArgs {
    fn request(&self, build: &Build) -> Result<Request> {
        Ok(match self {
            Self { since: Some(reference), .. } => Request::since(reference, build)?,
            Self { diff: Some(file), .. } => Request::diff(file, build)?,
            Self { survivors: true, .. } => Request::Ids(earlier::undetected(&build.report_dir)?),
            Self { sample: Some(size), seed, .. } => Request::Sample { size: size.get(), seed: seed.unwrap_or(0) },
            Self { only, .. } if only.is_empty() => Request::All,
            Self { only, .. } => Request::Ids(only.iter().copied().collect()),
        })
    }

    pub fn choose(&self, build: &Build, settings: Settings, killers: &HashMap<MutantId, String>) -> Result<Chosen> {
        let request = self.request(build)?;
        if matches!(request, Request::All) && self.shard.is_none() {
            return Ok(Chosen::default());
        }
        let mut chooser = Chooser::new(build, request, self.shard);
        for tester in &build.projects {
            let (owners, java, classes) = &load_with_jvm(build, tester)?;
            let program = &Program::parse(classes)?;
            chooser.see(tester, java.release, program, &Tally::default().find(program, tester, owners)?);
        }
        let unknown = chooser.unknown_ids();
        if let Some(&id) = self.only.iter().find(|id| unknown.contains(id)) {
            return Err(unknown_id(id));
        }
        if !unknown.is_empty() {
            let gone = counted(unknown.len(), "earlier survivor");
            note(&format!("Left out {gone} that the code or the flags no longer give. Changed code has new mutants."));
        }
        if let strays @ [first, ..] = &chooser.stray_files()[..] {
            let (count, first) = (counted(strays.len(), "changed source file"), first.display());
            note(&format!("Left out {count} that no class of this run was compiled from, such as {first}."));
        }
        Ok(chooser.choose(settings, killers))
    }

    /// Where this run's reports and log go. Shards may run side by side, so each has a folder.
    pub fn output_dir(&self, report_dir: &Path) -> PathBuf {
        match self.shard {
            Some(Shard { number, count }) => report_dir.join(format!("shard-{number}-of-{count}")),
            None => report_dir.to_owned(),
        }
    }
}
