//! `mutabyte verify`.

use std::collections::HashMap;
use std::io::{Write, stdout};
use std::sync::Mutex;

use anyhow::Result;

use super::args::VerifyArgs;
use super::{find_some_mutants, load_with_jvm, with_ids, worker_settings};
use crate::exit::Exit;
use crate::judge;
use crate::mutate::MutantId;
use crate::outcome::{Change, Outcome, Status};
use crate::project::Program;
use crate::report::console::{Locator, printable};
use crate::report::{self, Format};

pub fn verify(args: VerifyArgs) -> Result<Exit> {
    let project = &args.project.into_project()?;
    let (java, classes) = &load_with_jvm(project)?;
    let program = &Program::parse(classes)?;
    let mutants = find_some_mutants(program, project)?;
    let claims = match args.sample {
        Some(size) => sample(&report::load(&Format::Json.path_in(&args.workers.report_dir))?, size.get(), args.seed),
        None => Vec::new(),
    };
    let ids: Vec<MutantId> = args.ids.iter().copied().chain(claims.iter().map(|claim| claim.0)).collect();
    let claims: HashMap<MutantId, Status> = claims.into_iter().collect();

    let tally = Mutex::new((Locator::new(&project.sources), 0, 0));
    let workers = worker_settings(&args.workers, project, "verify.log")?;
    judge::verify(
        project,
        java,
        program,
        &with_ids(&mutants, &ids)?,
        args.workers.settings(),
        workers,
        &|mutant, verdict, killer| {
            let (locator, errors, wrong) = &mut *tally.lock().expect("no thread panics while it holds the lock");
            let contradicted = claims
                .get(&mutant.id)
                .filter(|claim| verdict.status != Status::Error && claim.is_detected() != verdict.status.is_detected());
            *errors += usize::from(verdict.status == Status::Error);
            *wrong += usize::from(contradicted.is_some());
            let claim = contradicted.map(|claim| format!(", BUT THE RUN SAID {claim}")).unwrap_or_default();
            let details = killer
                .into_iter()
                .chain(verdict.reason)
                .map(|detail| format!("\n    {}", printable(&detail)))
                .collect::<Vec<_>>()
                .concat();
            let _ = writeln!(
                stdout(),
                "{} [{}]: {}{claim}{details}",
                locator.describe(&Change::of(mutant, program)),
                mutant.id,
                verdict.status
            );
        },
    )?;

    let (_, errors, wrong) = tally.into_inner().expect("the workers have finished");
    if args.sample.is_some() {
        let _ = writeln!(stdout(), "Fresh JVMs confirm {} of {} verdicts.", ids.len() - wrong - errors, ids.len());
    }
    Ok(match (errors, wrong) {
        (1.., _) => Exit::Unjudged,
        (0, 1..) => Exit::GateFailed,
        (0, 0) => Exit::Done,
    })
}

/// Half undetected, as far as there are enough. Survivors go before uncovered mutants, because
/// far more can go wrong with them.
fn sample(outcome: &Outcome, size: usize, seed: u64) -> Vec<(MutantId, Status)> {
    let shuffled = |holds: fn(Status) -> bool| {
        let mut claims: Vec<_> = outcome
            .mutants
            .iter()
            .filter(|mutant| holds(mutant.status))
            .map(|mutant| (mutant.change.id, mutant.status))
            .collect();
        claims.sort_by_cached_key(|(id, status)| {
            (*status == Status::NoCoverage, *blake3::hash(format!("{seed} {id}").as_bytes()).as_bytes())
        });
        claims
    };
    let (mut undetected, mut detected) = (shuffled(Status::is_undetected), shuffled(Status::is_detected));
    undetected.truncate(size.div_ceil(2).max(size.saturating_sub(detected.len())));
    detected.truncate(size - undetected.len());
    [undetected, detected].concat()
}
