//! The flags that say how mutants are judged.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::Args;

use crate::judge::Settings;
use crate::plan::Selection;

const MIN_MEMORY: u64 = 256 << 20;
const MAX_TIMEOUT: Duration = Duration::from_hours(24);

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct WorkerArgs {
    /// How many JVMs judge at once [default: as many as pay, up to one per core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Seconds that a test may block, beyond twice its usual time
    #[arg(long, default_value = "5", value_parser = parse_seconds, value_name = "SECONDS")]
    timeout: Duration,
    /// The memory limit of each JVM, as in 2g or 512m; half of it is heap [default: half the machine's]
    #[arg(long, value_parser = parse_memory, value_name = "SIZE")]
    pub max_memory: Option<u64>,
    /// Judge the mutants in the opposite order, which must change no verdict
    #[arg(long, hide = true)]
    reverse_order: bool,
}

/// Those that `run` has, and `verify` has not.
#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct JudgingArgs {
    #[command(flatten)]
    pub workers: WorkerArgs,
    /// Which tests each mutant faces
    #[arg(long, default_value = "covering")]
    selection: Selection,
    /// Record every test that kills each mutant, which shows redundant tests and subsumed mutants
    #[arg(long)]
    matrix: bool,
    /// Seconds for the rerun that finds the values behind survivors; 0 for none [default: 5% of the run]
    #[arg(long, value_parser = parse_seconds_or_zero, value_name = "SECONDS")]
    explain_for: Option<Duration>,
}

impl WorkerArgs {
    pub fn settings(&self) -> Settings {
        Settings {
            jobs: self.jobs.map(NonZeroUsize::get),
            timeout: self.timeout,
            reversed: self.reverse_order,
            selection: Selection::default(),
            names_tests_by_block: false,
            wants_every_killer: false,
            explain_for: None,
        }
    }
}

impl JudgingArgs {
    pub fn settings(&self) -> Settings {
        Settings {
            selection: self.selection,
            wants_every_killer: self.matrix,
            explain_for: self.explain_for,
            ..self.workers.settings()
        }
    }
}

fn parse_seconds_or_zero(text: &str) -> Result<Duration, String> {
    let duration =
        text.trim_end_matches('s').parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| *duration <= MAX_TIMEOUT)
        .ok_or_else(|| "give seconds, up to a day, as in 5 or 0.5".into())
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    parse_seconds_or_zero(text)
        .ok()
        .filter(|duration| !duration.is_zero())
        .ok_or_else(|| "give seconds, above zero and up to a day, as in 5 or 0.5".into())
}

fn parse_memory(text: &str) -> Result<u64, String> {
    let text = text.to_ascii_lowercase();
    let in_unit = |unit: char, bytes: u64| {
        text.trim_end_matches('b').strip_suffix(unit)?.trim().parse::<u64>().ok()?.checked_mul(bytes)
    };
    in_unit('m', 1 << 20)
        .or(in_unit('g', 1 << 30))
        .filter(|&bytes| bytes >= MIN_MEMORY)
        .ok_or_else(|| format!("give at least {}m, as in 512m or 2g", MIN_MEMORY >> 20))
}
