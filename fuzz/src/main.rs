//! Gives libFuzzer's inputs to the target that `FUZZ_TARGET` names, and starts `FUZZ_CORPUS` with its seeds.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use hexshard_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("FUZZ_TARGET names a target")
});

fn sow() {
    let Some(corpus) = std::env::var_os("FUZZ_CORPUS") else { return };
    for (number, seed) in (TARGET.seeds)().into_iter().enumerate() {
        std::fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: sow(), |input: &[u8]| {
    (TARGET.run)(input);
});
