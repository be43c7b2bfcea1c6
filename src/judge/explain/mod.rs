//! Says why each survivor survived. The baseline alone gives each an explanation; a rerun within a
//! budget adds the values. Nothing here changes a verdict.

mod operands;
mod traces;

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::bench::{Place, Switch};
use super::rules::Judge;
use super::{Case, Verdict, is_ours, limits, share_out};
use crate::jvm::protocol::NodeId;
use crate::mutate::Body;
use crate::outcome::{Explanation, Status};
use crate::plan::{Rung, Stage, launches};
use crate::weave::watch::Operands;

/// The default budget, as a share of the time that the run has taken, and the least that is of any use.
const SHARE_OF_RUN: f64 = 0.05;
const MIN_BUDGET: Duration = Duration::from_millis(200);

/// The least budget that pays for a new JVM or a new class loader.
const COLD_START: Duration = Duration::from_secs(1);

/// A survivor that no test infects.
struct Uninfected {
    mutant: usize,
    operands: Operands,
}

#[derive(Clone, Copy)]
enum Rerun {
    Traces,
    Operands,
}

/// Traces go first, because the forms that watch operands count no steps.
const RERUNS: [Rerun; 2] = [Rerun::Traces, Rerun::Operands];

/// `judges` are the lanes for the rerun, if there is to be one.
pub(super) fn explain(case: &Case, mut judges: Vec<Judge>, verdicts: &mut [Option<Verdict>]) -> Result<()> {
    let (mut uninfected, mut infected) = (Vec::new(), Vec::new());
    let mut decoded: Option<((usize, usize), Option<Body>)> = None;
    for (mutant, verdict) in verdicts.iter_mut().enumerate() {
        let Some(verdict) = verdict.as_mut().filter(|verdict| verdict.status == Status::Survived && !verdict.is_reused)
        else {
            continue;
        };
        let change = case.mutants[mutant];
        verdict.explanation = Some(if !case.planner.left_out(mutant).is_empty() {
            Explanation::TestsLeftOut
        } else if case.planner.infects(mutant) {
            // Only what was judged warm is known to behave in warm state as it does in the suite.
            infected.extend((verdict.rung == Some(Rung::Warm)).then_some(mutant));
            Explanation::Unchecked { difference: None }
        } else {
            let method = (change.class, change.method);
            decoded.take_if(|(known, _)| *known != method);
            let (_, body) = decoded.get_or_insert_with(|| (method, body_of(case, mutant)));
            let operands = body.as_ref().map(|body| Operands::of(change, body));
            let lack = operands.as_ref().and_then(|operands| operands.lack.clone());
            uninfected
                .extend(operands.filter(Operands::can_be_watched).map(|operands| Uninfected { mutant, operands }));
            Explanation::NoValueThatMatters { lack, seen: Vec::new(), is_sample: false }
        });
    }

    let budget =
        case.settings.explain_for.unwrap_or_else(|| case.started.elapsed().mul_f64(SHARE_OF_RUN).max(MIN_BUDGET));
    judges.sort_by_key(|judge| !judge.bench.is_warm());
    let warm_lanes = judges.iter().filter(|judge| judge.bench.is_warm()).count();
    let lanes = match warm_lanes {
        _ if budget.is_zero() => 0,
        0 => usize::from(budget >= COLD_START),
        _ => warm_lanes.min(RERUNS.len()),
    };
    judges.truncate(lanes);
    let verdicts = Mutex::new(verdicts);
    let improve = |mutant: usize, explanation| {
        if let Some(verdict) = &mut verdicts.lock().unwrap_or_else(PoisonError::into_inner)[mutant] {
            verdict.explanation = Some(explanation);
        }
    };
    let (halfway, end) = (Instant::now() + budget / 2, Instant::now() + budget);
    // Each gets half the budget, or all of it if the other has no work. On one lane the second gets what is left.
    let traces_end = if uninfected.is_empty() { end } else { halfway };
    let operands_end = if infected.is_empty() || lanes == 1 { end } else { halfway };
    let result = share_out(judges, RERUNS.to_vec(), |judge, rerun| match rerun {
        Rerun::Traces => judge.trace(&infected, traces_end, &improve),
        Rerun::Operands => judge.watch_operands(&uninfected, operands_end, &improve),
    });
    result.or_else(|error| if is_ours(&error) { Ok(()) } else { Err(error) })
}

fn body_of<'a>(case: &Case<'a>, mutant: usize) -> Option<Body<'a>> {
    let change = case.mutants[mutant];
    Body::decode(&case.program.classes[change.class].file, change.method).ok()?
}

impl Judge<'_> {
    /// Whether all the tests ran in warm state, and passed.
    fn rerun(&mut self, mutant: Option<Switch>, tests: &[NodeId]) -> Result<bool> {
        let launches = launches(self.tree, &Stage::new(Rung::Warm, tests.to_vec()));
        let limits = limits::hasty(self.case.settings.timeout, self.case.warm_up());
        let report = self.run(Place::Warm, mutant, limits, &launches)?;
        Ok(report.setback.is_none() && report.missing.is_empty())
    }
}
