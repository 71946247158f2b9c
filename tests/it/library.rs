//! The library: waypoints, and what a caller can see of and do to a vehicle.

use waybench::{
    AgentGroup, Blueprint, Engine, EntityId, EventKind, InputError, Marker, Options, Simulation,
    WaypointSource, Waypoints,
};

use crate::support::Sandbox;

struct Store(&'static [(&'static str, [f64; 3])]);

impl WaypointSource for Store {
    fn waypoints(&self) -> Result<Vec<(String, [f64; 3])>, InputError> {
        Ok(self.0.iter().map(|&(name, at)| (name.into(), at)).collect())
    }
}

#[test]
fn waypoints_are_looked_up_listed_replaced_and_reset() {
    let mut waypoints = Waypoints::default();
    const STORE: Store =
        Store(&[("gate", [320.0, 240.0, 1.0]), ("twin", [0.0; 3]), ("twin", [0.0; 3])]);
    waypoints.load(&STORE).unwrap();
    let gate = waypoints.get("gate").unwrap();
    assert_eq!((gate.position, gate.tile), ([320.0, 240.0, 1.0], [10, 7]));
    assert!(waypoints.get("Gate").is_err() && waypoints.get("twin").is_err());
    assert!(waypoints.load(&Store(&[("lost", [f64::NAN; 3])])).is_err());
    assert_eq!(waypoints.all().len(), 3);

    let agent = AgentGroup::new("guard", 1.0).at("gate");
    let scenario =
        Blueprint::new("keep").waypoints(waypoints.clone()).agents(agent).build().unwrap();
    let simulation = Simulation::new(scenario, &Options::default()).unwrap();
    assert_eq!(simulation.state(simulation.entity("guard").unwrap()).position, [320.0, 240.0, 1.0]);

    let sandbox = Sandbox::new();
    sandbox.write("spots.csv", "name,x,y\nwell,-1,-33\n");
    waypoints.load(sandbox.path("spots.csv").as_path()).unwrap();
    assert_eq!((waypoints.all().len(), waypoints.get("well").unwrap().tile), (1, [-1, -2]));
    waypoints.reset();
    assert!(waypoints.all().is_empty());
}

const COURSE: &str = r#"
tick_rate = 1
ticks = 100
checkpoints = [
  { name = "A", at = [10, 0], radius = 2, normal = [1, 0] },
  { name = "L", at = [20, 10], radius = 2 },
  { name = "R", at = [20, -10], radius = 2 },
  { name = "S", at = [0, 0], radius = 2 },
]
race = { lap = ["A", ["left", "right"], "S"], laps = 2, branches = { left = ["L"], right = ["R"] } }
"#;

const DRIVEN: &str = r#"speed = 4, branches = ["left"]"#;
const LEVEL: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

struct Race {
    simulation: Simulation,
    car: EntityId,
    blueprint: Blueprint,
}

impl Race {
    fn on_both_engines(keys: &str, test: impl Fn(Self)) {
        for engine in [Engine::Batch, Engine::Reference] {
            let vehicles = format!(r#"vehicles = [{{ name = "car", wheelbase = 2, {keys} }}]"#);
            let blueprint = Blueprint::from_toml(&(COURSE.to_owned() + &vehicles)).unwrap();
            let mut options = Options::default();
            options.engine = engine;
            let simulation = Simulation::new(blueprint.build().unwrap(), &options).unwrap();
            test(Self { car: simulation.entity("car").unwrap(), simulation, blueprint });
        }
    }

    /// The checkpoints credited, and the resets, in so many more ticks.
    fn step(&mut self, ticks: u32) -> String {
        let mut credited = String::new();
        for _ in 0..ticks {
            self.simulation.step().unwrap();
            credited.extend(self.simulation.events().iter().map(|event| match event.kind {
                EventKind::Checkpoint { checkpoint, .. } => {
                    self.simulation.scenario().checkpoint_name(checkpoint)
                }
                EventKind::Reset(_) => "!",
                _ => "",
            }));
        }
        credited
    }

    /// Its lap, its `cur` and where it is.
    fn state(&self) -> (u32, i32, [f64; 3]) {
        let progress = self.simulation.progress(self.car).unwrap();
        (progress.lap, progress.cur, self.simulation.state(self.car).position)
    }

    fn reset(&mut self, checkpoint: Option<&str>) -> Result<(), InputError> {
        self.simulation.reset_vehicle(self.car, checkpoint)
    }

    fn save_and_resume(&mut self) {
        let sandbox = Sandbox::new();
        let (path, digest) = (sandbox.path("snapshot"), self.simulation.digest());
        self.simulation.save(&path).unwrap();
        let scenario = self.blueprint.build().unwrap();
        self.simulation = Simulation::resume(scenario, &Options::default(), &path).unwrap();
        assert_eq!(self.simulation.digest(), digest);
    }
}

#[test]
fn progress_has_markers_and_then_times() {
    Race::on_both_engines(DRIVEN, |mut race| {
        assert_eq!(race.step(3), "A");
        let progress = race.simulation.progress(race.car).unwrap();
        let name = |checkpoint| race.simulation.scenario().checkpoint_name(checkpoint);
        let markers: Vec<_> = progress.markers.iter().map(|&(at, mode)| (name(at), mode)).collect();
        assert_eq!(markers, [("L", Marker::Branch), ("R", Marker::Branch), ("S", Marker::Next)]);
        assert_eq!((progress.cur, progress.next, progress.total_time), (1, 2, None));

        assert_eq!(race.step(40), "LSALS");
        let progress = race.simulation.progress(race.car).unwrap();
        assert!(
            progress.laps == 2 && progress.total_time.unwrap() >= 2.0 * progress.best_lap.unwrap()
        );
        assert!(race.reset(None).is_err());
    });
}

#[test]
fn a_reset_credits_nothing_on_the_way_and_never_adds_a_lap() {
    Race::on_both_engines(DRIVEN, |mut race| {
        assert_eq!(race.step(1), "");
        race.reset(None).unwrap();
        assert_eq!(race.state(), (1, 0, [0.0; 3]));
        race.reset(Some("R")).unwrap();
        assert_eq!(race.state(), (1, 2, [20.0, -10.0, 0.0]));
        race.save_and_resume();
        assert_eq!(race.step(1), "!!");
        race.reset(None).unwrap();
        assert_eq!(race.state(), (1, 2, [20.0, -10.0, 0.0]));
        race.reset(Some("S")).unwrap();
        assert_eq!(race.state(), (1, 0, [0.0; 3]));
        assert!(race.reset(Some("Z")).is_err());
        assert_eq!(race.step(40), "!!ALSALS");
    });
}

#[test]
fn a_driver_takes_the_branches_chosen_for_it() {
    Race::on_both_engines(DRIVEN, |mut race| {
        assert_eq!(race.step(3), "A");
        assert!(race.simulation.choose_branches(race.car, &["middle"]).is_err());
        race.simulation.choose_branches(race.car, &["right"]).unwrap();
        race.save_and_resume();
        assert_eq!(race.step(40), "RSARS");
    });
    Race::on_both_engines(r#"speed = 4, branches = [["right"], ["left"]]"#, |mut race| {
        assert_eq!(race.step(40), "ARSALS");
        assert!(race.simulation.supply_pose(race.car, [0.0; 3], LEVEL).is_err());
    });
}

#[test]
fn supplied_poses_are_swept_and_jumps_are_not() {
    Race::on_both_engines("external = true", |mut race| {
        let car = race.car;
        race.simulation.supply_jump(car, [15.0, 0.0, 0.0], LEVEL).unwrap();
        assert_eq!((race.step(3), race.state()), (String::new(), (1, 0, [15.0, 0.0, 0.0])));
        race.simulation.supply_pose(car, [1.0, 0.0, 0.0], LEVEL).unwrap();
        assert_eq!(race.step(1), "");
        race.simulation.supply_pose(car, [17.0, 0.0, 0.0], LEVEL).unwrap();
        race.save_and_resume();
        assert_eq!(race.step(1), "A");
        assert_eq!(race.simulation.events()[0].time, 4.5);

        assert!(race.simulation.supply_pose(car, [f64::NAN; 3], LEVEL).is_err());
        assert!(race.simulation.supply_pose(car, [0.0; 3], [0.0; 4]).is_err());
        assert!(race.simulation.choose_branches(car, &["left"]).is_err());
    });
}

#[test]
fn a_flat_trigger_is_at_height_0_in_a_world_that_is_not_flat() {
    let text = "routes = [{ name = 'ramp', nodes = [[0, 0, 0], [9, 0, 8]] }]
                triggers = [{ name = 'mud', area = [[0, 0], [2, 4]] }]";
    let scenario = Blueprint::from_toml(text).unwrap().build().unwrap();
    let simulation = Simulation::new(scenario, &Options::default()).unwrap();
    assert_eq!(simulation.state(simulation.entity("mud").unwrap()).position, [1.0, 2.0, 0.0]);
}

#[test]
fn a_state_gives_the_speed_and_the_nodes_of_the_route() {
    let text = "routes = [{ name = 'far', nodes = [[900, 0], [901, 0], [902, 0]] },
                          { name = 'wall', nodes = [[500, 2], [508, 2, 1]] }]
                agents = [{ name = 'guard', at = [500, 0], speed = 3 }]
                triggers = [{ name = 'mud', area = [[0, 0], [2, 4]] }]";
    let scenario = Blueprint::from_toml(text).unwrap().build().unwrap();
    let mut simulation = Simulation::new(scenario, &Options::default()).unwrap();
    simulation.step().unwrap();
    let [guard, mud] =
        ["guard", "mud"].map(|name| simulation.state(simulation.entity(name).unwrap()));
    assert_eq!((guard.speed, mud.speed), (Some(3.0), None));
    let nodes: Vec<_> = simulation.route_nodes(guard.route.unwrap()).collect();
    assert_eq!(nodes, [[500.0, 2.0, 0.0], [508.0, 2.0, 1.0]]);
}
