//! `mutabyte merge`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use walkdir::WalkDir;

use super::earlier::publish_keeping;
use super::output::create_output_directory;
use super::project::default_report_dir;
use super::publish::PublishArgs;
use super::results::SavedArgs;
use crate::exit::{Exit, bad_input};
use crate::outcome::{Outcome, Scope, ShardRun};
use crate::project::{Build, Project};
use crate::report::Format;

const MOST_NAMED: usize = 20;

#[derive(Args)]
pub struct MergeArgs {
    /// The shards' mutabyte.json files, or folders to search for them [default: the report folder]
    #[arg(value_name = "PATHS")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    saved: SavedArgs,
    #[command(flatten)]
    publish: PublishArgs,
}

/// The shards so far, by number.
#[derive(Default)]
struct Roll(BTreeMap<usize, (PathBuf, ShardRun)>);

pub fn merge(args: MergeArgs) -> Result<Exit> {
    let publisher = args.publish.check()?;
    let here = std::env::current_dir()?;
    let usual = default_report_dir(&here);
    let directory = args.saved.report_dir.as_deref().unwrap_or(usual.strip_prefix(&here).unwrap_or(&usual));
    let given = if args.shards.is_empty() { vec![directory.to_owned()] } else { args.shards };

    let (mut roll, mut merged) = (Roll::default(), None::<Outcome>);
    for place in &given {
        for path in results_in(place)? {
            let (_, mut outcome) = args.saved.load(Some(&path))?;
            match (outcome.part.shard.take(), &mut merged) {
                // A folder may also hold what an earlier merge wrote.
                (None, _) if place.is_dir() => {}
                (None, _) => {
                    return Err(bad_input!("{} is no shard. Give results of `run --shard K/N`.", path.display()));
                }
                (Some(shard), merged) => {
                    roll.add(path, shard)?;
                    match merged {
                        Some(merged) => join(merged, outcome),
                        None => *merged = Some(outcome),
                    }
                }
            }
        }
    }
    let mut outcome = merged.ok_or_else(|| {
        bad_input!("found no shard in {}. Give the folders that `run --shard K/N` wrote.", given[0].display())
    })?;
    roll.require_all()?;
    outcome.mutants.sort_by_cached_key(|mutant| {
        let change = &mutant.change;
        (change.module.clone(), change.class.clone(), change.line, change.indexes.first().copied(), change.id)
    });

    let sources = outcome.modules.iter().flat_map(|module| &module.sources).map(|root| outcome.root.join(root));
    let projects = vec![Project { sources: sources.collect(), ..Project::default() }];
    create_output_directory(directory, &Build { projects, ..Build::default() })?;
    let first = roll.0.values().next().map_or_default(|(path, _)| path.clone());
    if let Some((path, _)) = roll.0.values().find(|(path, _)| is_same(path, &Format::Json.path_in(directory))) {
        return Err(bad_input!("the merged result would replace {}. Choose another --report-dir.", path.display()));
    }
    publish_keeping(&publisher.for_saved(&outcome, &first, directory)?, outcome, directory)
}

fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

fn results_in(place: &Path) -> Result<Vec<PathBuf>> {
    let mut results = Vec::new();
    for entry in WalkDir::new(place).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| bad_input!("cannot look for shards: {error}. Check the path."))?;
        let is_result = entry.depth() == 0 || entry.file_name().to_str() == Format::Json.file_name();
        results.extend((is_result && !entry.file_type().is_dir()).then(|| entry.into_path()));
    }
    Ok(results)
}

fn join(merged: &mut Outcome, mut shard: Outcome) {
    if let (Scope::Changes { through_tests, .. }, Scope::Changes { through_tests: more, .. }) =
        (&mut merged.part.scope, &mut shard.part.scope)
    {
        through_tests.append(more);
    }
    let known: BTreeSet<String> = merged.modules.iter().map(|module| module.name.clone()).collect();
    merged.modules.extend(shard.modules.drain(..).filter(|module| !known.contains(&module.name)));
    merged.absorb(shard);
}

impl Roll {
    fn add(&mut self, path: PathBuf, shard: ShardRun) -> Result<()> {
        let (place, name) = (shard.place, path.display());
        if !shard.is_finished {
            return Err(bad_input!("shard {place} in {name} was stopped before its end. Run it again."));
        }
        if let Some((other_path, other)) = self.0.values().next() {
            let other_name = other_path.display();
            if other.place.count != place.count {
                return Err(bad_input!(
                    "{other_name} is shard {}, and {name} is shard {place}. Remove the shards of the earlier run.",
                    other.place
                ));
            }
            let kinds = shard.inputs.keys().chain(other.inputs.keys()).map(String::as_str);
            let differing: BTreeSet<&str> =
                kinds.filter(|&kind| shard.inputs.get(kind) != other.inputs.get(kind)).collect();
            if !differing.is_empty() {
                return Err(bad_input!(
                    "{other_name} and {name} come from different inputs: {}. Run every shard on the same commit, with the same flags.",
                    Vec::from_iter(differing).join("; ")
                ));
            }
        }
        if let Some((other_path, _)) = self.0.get(&place.number) {
            return Err(bad_input!(
                "shard {place} is repeated, in {} and in {name}. Give each shard once.",
                other_path.display()
            ));
        }
        self.0.insert(place.number, (path, shard));
        Ok(())
    }

    fn require_all(&self) -> Result<()> {
        let count = self.0.values().next().map_or(0, |(_, shard)| shard.place.count);
        let missing = (1..=count).filter(|number| !self.0.contains_key(number));
        let named: Vec<String> = missing.take(MOST_NAMED).map(|number| format!("{number}/{count}")).collect();
        if named.is_empty() {
            return Ok(());
        }
        let more = if count - self.0.len() > MOST_NAMED { ", …" } else { "" };
        Err(bad_input!("shards are missing: {}{more}. Run them, and give all {count}.", named.join(", ")))
    }
}
