//! Files stored by earlier releases still open, and give what they gave then.

use waybench::{AuditLevel, Run, Scenario};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");
const DIGEST_V1: &str = "v1-7d9746d7ed289c3c";

fn world_v1() -> Run {
    Run::new(Scenario::load(format!("{STORED}/world-v1.toml")).unwrap()).audit(AuditLevel::Full)
}

#[test]
fn a_format_1_scenario_keeps_its_digest() {
    let summary = world_v1().execute().unwrap();
    assert_eq!((summary.digest.to_string().as_str(), summary.violations), (DIGEST_V1, Some(0)));
}

#[test]
fn a_format_1_snapshot_resumes_to_the_same_digest() {
    let summary = world_v1().resume(format!("{STORED}/world-v1.snapshot")).execute().unwrap();
    assert_eq!(summary.first_tick, 100);
    assert_eq!((summary.digest.to_string().as_str(), summary.violations), (DIGEST_V1, Some(0)));
}
