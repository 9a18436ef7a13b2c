//! Any text, which mostly tries the parser.
#![no_main]

mod exercise;

libfuzzer_sys::fuzz_target!(|text: &str| exercise::exercise(text));
