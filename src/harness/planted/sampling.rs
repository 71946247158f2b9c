//! What the sampled audit sees, and what it says that it saw.

use glam::Vec3;

use super::{Outcome, TamperedTick, judge};
use crate::audit::AuditLevel::{self, Full, Sampled};
use crate::model::Rule;
use crate::plugin::Claims;
use crate::sim::Options;

const CROWD: &str = r#"
routes = [{ name = "block", count = 1000, area = [[0, 0], [900, 900]] }]
agents = [{ name = "a", count = 1000, speed = 0, hold = 50 }]
"#;

fn crowd(level: AuditLevel, tamper: impl Fn(&mut TamperedTick<'_>)) -> Outcome {
    judge(CROWD, &Options::default(), level, 60, tamper)
}

#[test]
fn coverage_says_how_much_was_checked() {
    let [full, sampled] = [Full, Sampled].map(|level| crowd(level, |_| {}));
    assert_eq!((full.rules, sampled.rules), (vec![], vec![]));
    let (full, sampled) = (full.coverage, sampled.coverage);
    for coverage in [full, sampled] {
        assert_eq!((coverage.events, coverage.grants, coverage.moves), (3000, 2000, 60_000));
    }
    assert_eq!((full.grants_checked, full.moves_checked), (2000, 60_000));
    assert!((100..=2 * 64).contains(&sampled.grants_checked), "{sampled:?}");
    assert!((60 * 128..=60 * 256).contains(&sampled.moves_checked), "{sampled:?}");
}

#[test]
fn one_entity_that_is_always_wrong_has_its_turn() {
    for culprit in [0, 333, 666, 999] {
        assert_eq!(crowd(Sampled, |tick| tick.shift(culprit, Vec3::X)).rules, [Rule::TooFast]);
    }
}

#[test]
fn a_strategy_that_is_always_wrong_is_caught_at_once() {
    let claims = Claims::named("faulty-farthest").unwrap();
    let verdict = judge(CROWD, &Options { claims, ..Options::default() }, Sampled, 60, |_| {});
    assert_eq!((verdict.tick, verdict.rules), (0, vec![Rule::NotNearest]));
}

#[test]
fn bookkeeping_is_never_sampled() {
    for culprit in [0, 333, 666, 999] {
        let verdict = crowd(Sampled, |tick| {
            let lost = tick.now.tick == 50;
            tick.events.retain(|event| !lost || event.entity.0 != culprit);
        });
        assert_eq!(verdict.tick, 50);
        assert!(verdict.rules.contains(&Rule::Leak));
    }
}
