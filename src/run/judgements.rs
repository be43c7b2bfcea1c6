//! Turns verdicts into the outcome's judgements.

use super::roster::Roster;
use crate::judge::{Case, Verdict};
use crate::mutate::Mutant;
use crate::outcome::{Change, Explanation, Judgement, MatrixRow, State, Status};
use crate::plan::Rung;
use crate::project::Program;

const CLOSEST_TESTS: usize = 3;

pub fn filtered(mutant: &Mutant) -> Option<Verdict> {
    mutant.filtered.as_ref().map(|filtered| Verdict::new(filtered.kind.into(), Some(filtered.reason.to_string())))
}

/// A judgement, with all that names tests.
pub fn with_tests(case: &Case, roster: &Roster, mutant: usize, verdict: Verdict) -> Judgement {
    let planner = case.planner;
    let mut closest_tests = Vec::new();
    if verdict.status == Status::Survived {
        for test in planner.closest(mutant).into_iter().flat_map(|node| roster.below(node).iter()) {
            closest_tests.extend((!closest_tests.contains(&test)).then_some(test));
            if closest_tests.len() == CLOSEST_TESTS {
                break;
            }
        }
    }
    let has_row =
        case.settings.wants_every_killer && (verdict.status.is_detected() || verdict.status == Status::Survived);
    let matrix = has_row.then(|| {
        let killers = roster.set_of(verdict.killers.iter().copied());
        let untried = roster.set_of(verdict.untried.iter().copied().chain(planner.left_out(mutant))).without(&killers);
        Box::new(MatrixRow { killers, covering: roster.set_of(planner.covering(mutant)), untried })
    });
    let by_accident = matrix.as_ref().filter(|row| !row.killers.is_empty()).map_or(verdict.by_accident, |row| {
        let focal = roster.set_of(planner.focal_tests(mutant).iter().copied());
        !focal.is_empty() && focal.is_disjoint(&row.killers) && focal.is_disjoint(&row.untried)
    });
    let detected_by = verdict.killer.map(|node| planner.tree.name(node));
    Judgement {
        detected_by,
        closest_tests,
        by_accident,
        matrix,
        ..judgement(case.mutants[mutant], case.program, verdict)
    }
}

pub fn judgement(mutant: &Mutant, program: &Program, verdict: Verdict) -> Judgement {
    let is_dead = verdict.status == Status::NoCoverage && mutant.is_apparently_dead;
    let state = verdict.rung.map(|rung| match rung {
        Rung::Warm => State::Warm,
        Rung::Loader | Rung::LoaderInOrder => State::NewLoader,
        Rung::Jvm | Rung::WholeSuite => State::NewJvm,
    });

    Judgement {
        change: Change::of(mutant, program),
        status: verdict.status,
        reason: verdict
            .reason
            .or_else(|| is_dead.then(|| "apparently dead: the method is private, and nothing calls it".into())),
        detected_by: None,
        tests_run: verdict.tests_run,
        state,
        seconds: verdict.time.as_secs_f64(),
        explanation: verdict
            .explanation
            .or((verdict.status == Status::NoCoverage).then_some(Explanation::NeverExecuted)),
        closest_tests: Vec::new(),
        by_accident: false,
        matrix: None,
    }
}
