//! Plug-ins with one subtle bug each, through the public API.

use std::panic::{AssertUnwindSafe, catch_unwind};

use waybench::{
    AuditLevel, AuditedSimulation, Blueprint, ClaimStrategy, Claims, Detection, Detector, Error,
    Grant, Grants, Options, Promise, Round, Routes, Rule, Run, Sweeps, VehicleGroup, Workers,
    assert_sound_claims, assert_sound_detection,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum ClaimBug {
    None,
    IgnoresFree,
    KeepsOldLength,
    LaterTie,
    IgnoresHeight,
    ByteIndex,
    PanicsInTick2,
}

struct Scan {
    bug: ClaimBug,
    free: Vec<bool>,
    rounds: u32,
}

fn scan(bug: ClaimBug) -> Claims {
    Claims::new("mine", move || Scan { bug, free: Vec::new(), rounds: 0 })
}

impl ClaimStrategy for Scan {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, _: &Routes, free: &[bool], _: &Workers) {
        let old = self.free.len();
        self.free = free.iter().map(|&free| free || self.bug == ClaimBug::IgnoresFree).collect();
        if self.bug == ClaimBug::KeepsOldLength && old > 0 {
            self.free.iter_mut().skip(old).for_each(|free| *free = false);
        }
    }

    fn release(&mut self, _: &Routes, route: usize) {
        self.free[if self.bug == ClaimBug::ByteIndex { route % 256 } else { route }] = true;
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        self.rounds += 1;
        assert!(self.bug != ClaimBug::PanicsInTick2 || self.rounds < 3, "planted");
        for (turn, waiter) in round.queue.iter().enumerate() {
            let mut best = None;
            for (route, nodes) in round.routes.iter().enumerate().filter(|it| self.free[it.0]) {
                for (node, &at) in nodes.iter().enumerate() {
                    let flat = self.bug == ClaimBug::IgnoresHeight;
                    let distance = waiter.distance_squared(if flat {
                        at.with_z(waiter.position.z)
                    } else {
                        at
                    });
                    let wins = |least| {
                        distance < least || distance == least && self.bug == ClaimBug::LaterTie
                    };
                    if best.is_none_or(|(least, _, _)| wins(least)) {
                        best = Some((distance, route, node));
                    }
                }
            }
            let Some((_, route, node)) = best else { return };
            self.free[route] = false;
            grants.push(Grant::new(turn, route, node));
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum DetectorBug {
    None,
    StrictPlane,
    StrictRim,
    TwoWayGate,
    OneSidedCull,
    LaterTie,
}

/// The textbook formulas, in f32.
struct Textbook(DetectorBug);

impl Textbook {
    fn hit(
        &self,
        checkpoint: &waybench::Checkpoint,
        path: [waybench::Vec3; 2],
        after: f32,
    ) -> Option<f32> {
        let ([from, to], squared) =
            (path.map(|at| at - checkpoint.centre), checkpoint.radius.powi(2));
        let within =
            |length: f32| length < squared || length == squared && self.0 != DetectorBug::StrictRim;
        let step = to - from;
        if let Some(normal) = checkpoint.normal {
            let (start, end) = (from.dot(normal), to.dot(normal));
            let crosses = match self.0 {
                DetectorBug::StrictPlane => start < 0.0 && end > 0.0,
                DetectorBug::TwoWayGate => (start < 0.0) != (end < 0.0),
                _ => start < 0.0 && end >= 0.0,
            };
            let at = start / (start - end);
            return (crosses && at >= after && within((from + step * at).length_squared()))
                .then_some(at);
        }
        if within((from + step * after).length_squared()) {
            return Some(after);
        }
        let (a, b, c) = (step.length_squared(), from.dot(step), from.length_squared() - squared);
        let at = (-b - (b * b - a * c).sqrt()) / a;
        (after..=1.0).contains(&at).then_some(at)
    }
}

impl Detector for Textbook {
    fn detect(&self, chunk: &mut Sweeps<'_>) {
        for row in 0..chunk.len() {
            let (mut sweep, mut after) = (chunk.row(row), 0.0);
            let [from, to] = sweep.poses().map(|pose| pose.position);
            let reach = from.distance(to) + sweep.wheels()[0].length();
            loop {
                let mut first = None;
                for target in sweep.targets() {
                    let checkpoint = &target.checkpoint;
                    if self.0 == DetectorBug::OneSidedCull
                        && from.distance(checkpoint.centre) > 1.01 * (reach + checkpoint.radius)
                    {
                        continue;
                    }
                    for at in sweep
                        .corners()
                        .into_iter()
                        .filter_map(|path| self.hit(checkpoint, path, after))
                    {
                        if first.is_none_or(|(_, first)| {
                            at < first || at == first && self.0 == DetectorBug::LaterTie
                        }) {
                            first = Some((target, at));
                        }
                    }
                }
                match first {
                    Some((target, at)) if sweep.credit(target, at) => after = at,
                    _ => break,
                }
            }
        }
    }
}

fn failure(check: impl FnOnce()) -> String {
    *catch_unwind(AssertUnwindSafe(check)).expect_err("the bug is caught").downcast().unwrap()
}

#[test]
fn each_bug_in_a_strategy_is_caught_with_a_short_scenario_that_shows_its_cause() {
    assert_sound_claims(scan(ClaimBug::None));
    for (bug, cause) in [
        (ClaimBug::IgnoresFree, "--resume"),
        (ClaimBug::KeepsOldLength, "change_map"),
        (ClaimBug::LaterTie, "a tie goes to"),
        (ClaimBug::IgnoresHeight, "not-nearest"),
        (ClaimBug::ByteIndex, "count = "),
    ] {
        let message = failure(|| assert_sound_claims(scan(bug)));
        assert!(message.contains(cause) && message.lines().count() < 80, "{bug:?}: {message}");
    }
}

#[test]
fn each_bug_in_a_detector_is_caught_and_the_textbook_formulas_pass() {
    use DetectorBug::*;
    assert_sound_detection(Detection::new("mine", Textbook(None)));
    for bug in [StrictPlane, StrictRim, TwoWayGate, OneSidedCull, LaterTie] {
        let message = failure(|| assert_sound_detection(Detection::new("mine", Textbook(bug))));
        assert_eq!(message.matches("[[vehicles]]").count(), 1, "{bug:?}: {message}");
    }
}

#[test]
fn a_panic_in_a_run_names_the_plug_in_and_the_tick() {
    let mut options = Options::default();
    options.claims = scan(ClaimBug::PanicsInTick2);
    let scenario =
        Blueprint::open("scarce").unwrap().agent_count(500).route_count(2).build().unwrap();
    let Err(Error::PlugIn(message)) = Run::new(scenario).options(options).execute() else {
        panic!("no verdict")
    };
    assert_eq!(message, "in tick 2, claim strategy `mine` panicked: planted");
}

#[test]
fn a_panic_after_a_violation_names_that_too() {
    let mut options = Options::default();
    options.claims = scan(ClaimBug::PanicsInTick2);
    // `faulty-centre` misses the wheel that starts in the sphere.
    options.detection = Detection::named("faulty-centre").unwrap();
    let scenario = r#"
agents = [{ name = "a", at = [0, 0], speed = 0 }]
checkpoints = [{ name = "A", at = [1.4, 0.8], radius = 0.5 }]
race = { lap = ["A"] }
vehicles = [{ name = "car", poses = [{ at = [0, 0] }, { at = [0, 0] }, { at = [0, 0] }, { at = [0, 0] }] }]
"#;
    let run = Run::new(Blueprint::from_toml(scenario).unwrap().ticks(5).build().unwrap());
    let message = run.options(options).execute().unwrap_err().to_string();
    assert!(message.contains("planted; the first violation was in tick 0 missed"), "{message}");
}

#[test]
fn a_simulation_that_the_caller_steps_and_steers_is_audited() {
    let rules = |bug| {
        let scenario = Blueprint::new("strip")
            .gate("finish", [0.0, 0.0], 4.0, [1.0, 0.0, 0.0])
            .lap(["finish"])
            .vehicles(VehicleGroup::external("car").at([-8.0, 0.0]));
        let mut options = Options::default();
        options.detection = Detection::new("mine", Textbook(bug));
        let mut audited =
            AuditedSimulation::new(scenario.build().unwrap(), &options, AuditLevel::Full).unwrap();
        let car = audited.simulation().entity("car").unwrap();
        // It jumps past the gate, and then reverses through it.
        audited.supply_jump(car, [8.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]).unwrap();
        assert_eq!(audited.step().unwrap().violations, Some(0));
        audited.supply_pose(car, [-8.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]).unwrap();
        Vec::from_iter(audited.step().unwrap().first_violations.iter().map(|it| it.rule))
    };
    assert_eq!(rules(DetectorBug::None), []);
    assert_eq!(rules(DetectorBug::TwoWayGate), [Rule::PhantomCheckpoint]);
}
