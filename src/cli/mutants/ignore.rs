//! `mutabyte ignore`, and the check that declarations still match.

use std::collections::BTreeMap;
use std::io::{Write, stdout};

use anyhow::Result;
use clap::Args;

use crate::cli::load::{each_module, unknown_id};
use crate::cli::project::{ProjectArgs, note};
use crate::exit::{Exit, bad_input};
use crate::mutate::{Declarations, EVERYTHING, IgnoreFile, MutantId};
use crate::outcome::Change;
use crate::project::{Build, Project};
use crate::report::console::{counted, printable};

#[derive(Args)]
pub struct IgnoreArgs {
    /// The mutants that no test can kill
    #[arg(required = true, value_name = "ID")]
    ids: Vec<MutantId>,
    /// Why not, for whoever reviews the file
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn ignore(args: IgnoreArgs) -> Result<Exit> {
    let reason = printable(&args.reason.split_whitespace().collect::<Vec<_>>().join(" "));
    if reason.is_empty() {
        return Err(bad_input!("--reason is empty. Say why no test can kill the mutant."));
    }
    let mut build = args.project.into_build()?;
    build.projects.iter_mut().for_each(|project| project.operators = vec![EVERYTHING.into()]);
    let mut changes = BTreeMap::new();
    each_module(&build, |_, program, mutants| {
        let chosen = mutants.iter().filter(|mutant| args.ids.contains(&mutant.id));
        changes.extend(chosen.map(|mutant| (mutant.id, Change::of(mutant, program))));
        Ok(())
    })?;
    if let Some(&id) = args.ids.iter().find(|id| !changes.contains_key(id)) {
        return Err(unknown_id(id));
    }

    let file = IgnoreFile::read(&build.root)?;
    let mut entries = Vec::new();
    for (id, Change { class, method, line, description, .. }) in changes {
        match file.reason_for(id) {
            Some(earlier) => {
                note(&format!("{id} is declared already, as \"{earlier}\". Edit the file to change that."));
            }
            None => entries.push((id, printable(&class), printable(&format!("{method}, line {line}: {description}")))),
        }
    }
    if !entries.is_empty() {
        file.append(&entries, &reason)?;
    }
    writeln!(stdout(), "Added {} to {}.", counted(entries.len(), "mutant"), file.path.display())?;
    Ok(Exit::Done)
}

/// Warns of each declaration that no mutant of any operator matches. Without declarations it reads no class.
pub fn warn_of_stale_declarations(build: &Build) -> Result<()> {
    let mut declaring = Build { projects: Vec::new(), ..build.clone() };
    let mut declarations = Vec::new();
    for project in build.modules() {
        let found = Declarations::read(project)?;
        if !found.is_empty() {
            // The check finds the mutants that it needs itself.
            declaring.projects.push(Project { exclude_classes: vec!["*".into()], ..project.clone() });
            declarations.push(found);
        }
    }
    let (mut declarations, mut is_matched) = (declarations.iter(), BTreeMap::<String, bool>::new());
    each_module(&declaring, |project, program, _| {
        let checked = declarations.next().map(|found| found.check(program, project)).transpose()?;
        checked.into_iter().flatten().for_each(|(place, matches)| *is_matched.entry(place).or_default() |= matches);
        Ok(())
    })?;
    for (place, _) in is_matched.iter().filter(|(_, matches)| !**matches) {
        note(&format!(
            "WARNING: {place}: this declaration matches no mutant any more. Remove it, or bring it up to date."
        ));
    }
    Ok(())
}
