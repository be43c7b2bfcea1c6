//! Any bytes, through the reader, the operators, the filters and the weaver.

#![no_main]

#[path = "../../tests/end_to_end/support/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exercise::exercise(bytes));
