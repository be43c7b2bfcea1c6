//! `mutabyte verify`.

use std::collections::HashMap;
use std::io::{Write, stdout};
use std::num::NonZeroUsize;
use std::sync::Mutex;

use anyhow::Result;
use clap::Args;

use super::judging::WorkerArgs;
use super::load::{Tally, each_module, load_with_jvm, require_tests, unknown_id};
use super::output::create_log;
use super::project::ProjectArgs;
use crate::exit::{Exit, is_no_tests};
use crate::judge::{self, Verdict};
use crate::jvm::WorkerSettings;
use crate::mutate::{Mutant, MutantId};
use crate::outcome::{Change, Outcome, Status};
use crate::project::{Build, Program};
use crate::report::console::{Locator, printable};
use crate::report::{self, Format};

#[derive(Args)]
pub struct VerifyArgs {
    /// The mutants to judge
    #[arg(required_unless_present = "sample", value_name = "ID")]
    pub ids: Vec<MutantId>,
    /// Audit this many verdicts of the run in --report-dir, half of them undetected; exit 1 if any is wrong
    #[arg(long, conflicts_with = "ids", value_name = "N")]
    pub sample: Option<NonZeroUsize>,
    /// Chooses the sample
    #[arg(long, default_value_t = 0, requires = "sample")]
    pub seed: u64,
    #[command(flatten)]
    pub project: ProjectArgs,
    #[command(flatten)]
    pub workers: WorkerArgs,
}

/// The verdicts so far. One is printed once no later module's tests can change it.
struct Audit {
    descriptions: HashMap<MutantId, String>,
    claims: HashMap<MutantId, Status>,
    /// Mutants that are not detected yet, each with what is to be said of it.
    open: HashMap<MutantId, (Status, Vec<String>)>,
    errors: usize,
    wrong: usize,
}

pub fn verify(args: VerifyArgs) -> Result<Exit> {
    crate::interrupt::listen()?;
    let build = &args.project.into_build()?;
    require_tests(build)?;
    let claims = match args.sample {
        Some(size) => sample(&report::load(&Format::Json.path_in(&build.report_dir))?, size.get(), args.seed),
        None => Vec::new(),
    };
    let ids: Vec<MutantId> = args.ids.iter().copied().chain(claims.iter().map(|claim| claim.0)).collect();
    let open = ids.iter().map(|&id| (id, (Status::Survived, Vec::new()))).collect();
    let mut audit =
        Audit { descriptions: HashMap::new(), claims: claims.into_iter().collect(), open, errors: 0, wrong: 0 };
    each_module(build, |project, program, mutants| {
        let mut locator = Locator::new(&project.sources);
        let chosen = mutants.iter().filter(|mutant| audit.open.contains_key(&mutant.id));
        audit.descriptions.extend(chosen.map(|mutant| (mutant.id, locator.describe(&Change::of(mutant, program)))));
        Ok(())
    })?
    .require_some()?;
    if let Some(&id) = ids.iter().find(|id| !audit.descriptions.contains_key(id)) {
        return Err(unknown_id(id));
    }

    judge_with_each_suite(build, &args.workers, &mut audit)?;
    ids.iter().for_each(|&id| audit.close(id));
    if args.sample.is_some() {
        let confirmed = ids.len() - audit.wrong - audit.errors;
        let _ = writeln!(stdout(), "Fresh JVMs confirm {confirmed} of {} verdicts.", ids.len());
    }
    Ok(match (audit.errors, audit.wrong) {
        (1.., _) => Exit::Unjudged,
        (0, 1..) => Exit::GateFailed,
        (0, 0) => Exit::Done,
    })
}

fn judge_with_each_suite(build: &Build, args: &WorkerArgs, audit: &mut Audit) -> Result<()> {
    let log = create_log(build, "verify.log")?;
    let testers: Vec<_> = build.projects.iter().filter(|project| !project.test_classes.is_empty()).collect();
    for (index, tester) in testers.iter().enumerate() {
        let (owners, java, classes) = &load_with_jvm(build, tester)?;
        let program = &Program::parse(classes)?;
        let mutants = Tally::default().find(program, tester, owners)?;
        let mutants: Vec<&Mutant> = mutants.iter().filter(|mutant| audit.open.contains_key(&mutant.id)).collect();
        if mutants.is_empty() {
            continue;
        }
        let workers = WorkerSettings { max_memory: args.max_memory, log: Some(log.try_clone()?) };
        let audit = Mutex::new(&mut *audit);
        let hear = |mutant: &Mutant, verdict: Verdict, killer: Option<String>| {
            let mut audit = audit.lock().expect("no thread panics while it holds the lock");
            if verdict.status != Status::Survived {
                audit.open.insert(mutant.id, (verdict.status, killer.into_iter().chain(verdict.reason).collect()));
            }
            if verdict.status.is_detected() || index + 1 == testers.len() {
                audit.close(mutant.id);
            }
        };
        let verified = program.test_candidates(tester).and_then(|test_classes| {
            let reference = judge::Reference {
                project: tester,
                java,
                program,
                test_classes: &test_classes,
                settings: args.settings(),
            };
            reference.verify(&mutants, workers, |_| true, &hear)
        });
        match verified {
            Err(error) if is_no_tests(&error) && testers.len() > 1 => {}
            result => result?,
        }
    }
    Ok(())
}

impl Audit {
    fn close(&mut self, id: MutantId) {
        let Some((status, details)) = self.open.remove(&id) else { return };
        let contradicted =
            self.claims.get(&id).filter(|claim| status != Status::Error && claim.is_detected() != status.is_detected());
        self.errors += usize::from(status == Status::Error);
        self.wrong += usize::from(contradicted.is_some());
        let claim = contradicted.map_or_default(|claim| format!(", BUT THE RUN SAID {claim}"));
        let details = details.iter().map(|detail| format!("\n    {}", printable(detail))).collect::<Vec<_>>().concat();
        let _ = writeln!(stdout(), "{} [{id}]: {status}{claim}{details}", self.descriptions[&id]);
    }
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
