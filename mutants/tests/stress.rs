//! The only tests, so that a mutant counts as caught only if `stress` catches it.

use std::path::Path;
use std::process::Command;

fn stress(option: &str, name: &str) {
    let status = Command::new(env!("CARGO_BIN_EXE_mutants"))
        .args(["stress", option, name, "--force", "--out"])
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name))
        .status()
        .expect("the binary should start");
    assert!(status.success(), "stress {option} {name}: {status}");
}

#[test]
fn grid() {
    stress("--claims", "grid");
}

#[test]
fn culling() {
    stress("--detector", "culling");
}
