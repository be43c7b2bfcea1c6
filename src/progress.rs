//! Progress on standard error: a bar on a terminal, and now and then a plain line elsewhere.

use std::io::{Write, stderr};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::outcome::Status;
use crate::report::console::printable;

const LINE_INTERVAL: Duration = Duration::from_secs(10);
const BAR: &str = "{wide_bar} {pos}/{len} mutants, {msg}, {eta} left";

pub struct Progress {
    bar: ProgressBar,
    survivors: AtomicUsize,
    last_line: Mutex<Instant>,
}

impl Progress {
    pub fn new() -> Self {
        let in_ci = std::env::var_os("CI").is_some();
        let bar = if in_ci { ProgressBar::hidden() } else { ProgressBar::new_spinner() }
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(200));
        Self { bar, survivors: AtomicUsize::new(0), last_line: Mutex::new(Instant::now()) }
    }

    pub fn note(&self, text: &str) {
        // Nobody may be listening, and the run must go on.
        let _ = self.bar.suspend(|| writeln!(stderr(), "{}", printable(text)));
    }

    pub fn testing(&self, class: &str) {
        self.bar.set_message(printable(class));
        self.now_and_then(|| format!("Running {class}"));
    }

    pub fn judging(&self, mutants: usize) {
        self.bar.reset();
        self.bar.set_length(mutants as u64);
        self.bar.set_message("0 survived");
        self.bar.set_style(ProgressStyle::with_template(BAR).expect("the template is well formed"));
    }

    pub fn judged(&self, status: Status) {
        if status == Status::Survived {
            self.bar.set_message(format!("{} survived", self.survivors.fetch_add(1, Ordering::Relaxed) + 1));
        }
        self.bar.inc(1);
        self.now_and_then(|| {
            format!(
                "{}/{} mutants, {}, {} left",
                self.bar.position(),
                self.bar.length().unwrap_or_default(),
                self.bar.message(),
                HumanDuration(self.bar.eta())
            )
        });
    }

    fn now_and_then(&self, line: impl Fn() -> String) {
        if let (true, Ok(mut last)) = (self.bar.is_hidden(), self.last_line.lock())
            && last.elapsed() >= LINE_INTERVAL
        {
            *last = Instant::now();
            self.note(&line());
        }
    }
}
