//! What the sampled audit catches, and the coverage that it reports.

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

fn judge_crowd(level: AuditLevel, tamper: impl Fn(&mut TamperedTick<'_>)) -> Outcome {
    judge(CROWD, &Options::default(), level, 60, tamper)
}

#[test]
fn coverage_says_how_much_was_checked() {
    let [full, sampled] = [Full, Sampled].map(|level| judge_crowd(level, |_| {}));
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
fn one_entity_that_is_always_wrong_is_sampled_in_the_end() {
    for culprit in [0, 333, 666, 999] {
        let outcome = judge_crowd(Sampled, |tick| tick.shift(culprit, Vec3::X));
        assert_eq!(outcome.rules, [Rule::TooFast]);
    }
}

#[test]
fn a_strategy_that_is_always_wrong_is_caught_at_once() {
    let claims = Claims::named("faulty-farthest").unwrap();
    let outcome = judge(CROWD, &Options { claims, ..Options::default() }, Sampled, 60, |_| {});
    assert_eq!((outcome.tick, outcome.rules), (0, vec![Rule::NotNearest]));
}

#[test]
fn bookkeeping_is_never_sampled() {
    for culprit in [0, 333, 666, 999] {
        let outcome = judge_crowd(Sampled, |tick| {
            let lost = tick.now.tick == 50;
            tick.events.retain(|event| !lost || event.entity.0 != culprit);
        });
        assert_eq!(outcome.tick, 50);
        assert!(outcome.rules.contains(&Rule::Leak));
    }
}
