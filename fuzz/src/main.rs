//! One program for all targets, so that there is one instrumented build. `FUZZ_TARGET` picks.

#![no_main]
#![allow(unsafe_code, reason = "libFuzzer finds the target by its unmangled name")]

use std::sync::LazyLock;

use hermes_fuzz::{TARGETS, Target};

static CHOSEN: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|(known, _)| *known == name).expect("FUZZ_TARGET names a target").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    CHOSEN(&String::from_utf8_lossy(bytes));
});
