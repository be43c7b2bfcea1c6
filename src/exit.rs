//! Exit codes, and how an error chooses one.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Done = 0,
    /// A check that the user asked for did not hold.
    GateFailed = 1,
    BadInput = 2,
    TestsCannotRun = 3,
    Unjudged = 4,
    Internal = 70,
    Interrupted = 130,
}

/// An error whose cause is known. Any other error is ours, and exits with [`Exit::Internal`].
#[derive(Debug)]
struct Stop {
    exit: Exit,
    message: String,
    found_no_tests: bool,
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Stop {}

impl Exit {
    pub fn because(self, message: impl Into<String>) -> anyhow::Error {
        Stop { exit: self, message: message.into(), found_no_tests: false }.into()
    }

    pub fn of(error: &anyhow::Error) -> Self {
        error.downcast_ref::<Stop>().map_or(Self::Internal, |stop| stop.exit)
    }
}

/// There is nothing to run. In a build of several modules, that need not be an error.
pub fn no_tests(message: String) -> anyhow::Error {
    Stop { exit: Exit::TestsCannotRun, message, found_no_tests: true }.into()
}

pub fn is_no_tests(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Stop>().is_some_and(|stop| stop.found_no_tests)
}

/// An error that names what is wrong with the user's input, and the cure.
macro_rules! bad_input {
    ($($message:tt)*) => { $crate::exit::Exit::BadInput.because(format!($($message)*)) };
}
pub(crate) use bad_input;
