//! When a test counts as hung. Steps are counted, so that machine load decides nothing; the clock
//! is only the backstop for blocking and for loops inside libraries.

use std::time::Duration;

use crate::jvm::protocol::Limits;

const STEP_FACTOR: u64 = 100;
const STEP_CEILING: u64 = 200_000_000;
const CPU_CEILING: Duration = Duration::from_secs(1);
const CLOCK_FACTOR: u64 = 2;

/// What a test may take beyond its own work, when it is the first to run in fresh state.
#[derive(Clone, Copy, Default)]
pub struct WarmUp {
    pub time: Duration,
    pub steps: u64,
}

/// The limits that decide a verdict.
pub fn patient(timeout: Duration, warm_up: WarmUp) -> Limits {
    Limits {
        shortcuts: true,
        replays: true,
        step_factor: STEP_FACTOR,
        step_slack: warm_up.steps * 2,
        step_ceiling: STEP_CEILING,
        cpu: CPU_CEILING,
        clock_factor: CLOCK_FACTOR,
        clock_slack: timeout + warm_up.time * 2,
        one_clock: false,
    }
}

/// Outside a new JVM the clock only raises a suspicion, and need not wait long after the steps would have told.
pub fn with_early_clock(limits: Limits, warm_up: WarmUp) -> Limits {
    Limits { clock_slack: limits.clock_slack.min((CPU_CEILING + warm_up.time) * 2), ..limits }
}

/// Limits that only raise a suspicion, so that other tests get their chance to fail first.
pub fn hasty(timeout: Duration, warm_up: WarmUp) -> Limits {
    Limits { step_factor: 10, step_ceiling: 0, ..patient(timeout.min(Duration::from_millis(500)), warm_up) }
}

/// For `verify`: no counting, no shortcuts, and one clock for the whole suite.
pub fn reference(timeout: Duration, suite: Duration) -> Limits {
    Limits {
        shortcuts: false,
        step_factor: 0,
        clock_slack: suite * CLOCK_FACTOR as u32 + timeout,
        one_clock: true,
        ..patient(timeout, WarmUp::default())
    }
}
