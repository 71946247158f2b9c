//! Walls as a user meets them: in scenarios, bare maps and `.scen` files, and with a pathfinder of
//! one's own.

use waybench::{
    AgentGroup, Blueprint, Cell, Claims, Error, Features, Options, Pathfinder, Pathfinding, Paths,
    RouteGroup, Run, Simulation, Walls,
};

use crate::support::{Sandbox, cells};

const MAP: &str = "type octile\nheight 3\nwidth 5\nmap\n.@.@.\n.@.@@\n.....\n";
const SCEN: &str =
    "version 1\n0\tmaps/yard.map\t5\t3\t0\t0\t2\t0\t6\n0\tmaps/yard.map\t5\t3\t4\t2\t4\t2\t0\n";

/// Tiles of 10 by 20, of which column 1 is a wall but for its last row.
const LEVEL: &str = r#"<map orientation="orthogonal" width="3" height="3" tilewidth="10" tileheight="20">
<layer name="Collision" width="3" height="3"><data encoding="csv">0,1,0,0,1,0,0,0,0</data></layer>
<objectgroup name="Waypoints">
<object id="1" name="west" x="5" y="10"><point/></object>
<object id="2" name="east" x="25" y="10"><point/></object>
</objectgroup></map>"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("yard.map", MAP).write("yard.map.scen", SCEN).write("level.tmx", LEVEL);
    sandbox
}

fn events(sandbox: &Sandbox, kinds: &str) -> Vec<String> {
    let rows = sandbox.csv("out/events.csv");
    cells(
        rows.iter().filter(|row| kinds.split(' ').any(|kind| kind == row["event"])),
        "event entity target detail",
    )
}

#[test]
fn a_scen_file_runs_until_all_have_arrived() {
    let sandbox = sandbox();
    sandbox.waybench("run yard.map.scen --trace --out out").exits(0);
    let expected = [
        "path query#0 goal#0 6",
        "path query#1 goal#1 0",
        "arrive query#1 goal#1 ",
        "arrive query#0 goal#0 ",
    ];
    assert_eq!(events(&sandbox, "path arrive"), expected);
    let last = sandbox.csv("out/events.csv").pop().unwrap()["tick"].parse::<u32>().unwrap();
    assert_eq!(
        cells(&sandbox.csv("out/summary.csv"), "ticks audited_paths"),
        [format!("{} 2", last + 1)]
    );
}

#[test]
fn a_length_must_be_the_scen_files_within_its_rounding() {
    for (length, status) in [("6.00005", 0), ("5.99995", 0), ("6.0001", 1), ("5.9999", 1)] {
        let sandbox = sandbox();
        sandbox.write("yard.map.scen", SCEN.replace("\t6\n", &format!("\t{length}\n")));
        sandbox.waybench("run yard.map.scen --out out").exits(status);
        let found = cells(&sandbox.csv("out/violations.csv"), "rule entity");
        assert_eq!(found, ["path-length query#0"][..status as usize]);
    }
}

#[test]
fn older_scen_files_have_two_decimals_and_a_zero_for_no_path() {
    for (goal, length, status) in [
        ("1 1", "1.41", 0),
        ("1 1", "1.42", 1),
        ("1 1", "1.410", 1),
        ("3 0", "0", 0),
        ("3 0", "3", 1),
        ("1 1", "0", 1),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("m.map", "type octile\nheight 2\nwidth 4\nmap\n..@.\n..@.\n");
        sandbox.write("m.scen", format!("version 1.0\n0 m.map 4 2 0 0 {goal} {length}\n"));
        sandbox.waybench("run m.scen").exits(status);
    }
}

#[test]
fn a_scen_file_that_does_not_fit_its_map_is_refused() {
    for (scen, said) in [
        (SCEN.replace("\t5\t3\t", "\t5\t4\t"), "this is for 5 by 4 cells, and the map is 5 by 3"),
        (SCEN.replace("\t2\t0\t6", "\t1\t0\t6"), "the goal (1, 0) is blocked"),
        (SCEN.replace("yard", "lost"), "its map `lost.map` is not beside it"),
    ] {
        let ended = sandbox().write("other.scen", scen).waybench("run other.scen").exits(2);
        assert!(ended.stderr.contains(said), "{}", ended.stderr);
    }
    assert!(
        sandbox().waybench("run yard.map.scen --agents 5").exits(2).stderr.contains("--agents")
    );
}

#[test]
fn a_bare_map_has_walls_only_if_they_are_asked_for() {
    let sandbox = sandbox();
    let searches = |input: &str| {
        let ended = sandbox.waybench(&format!("run {input} --out out --force")).exits(0);
        (
            sandbox.csv("out/summary.csv")[0]["searches"] != "0",
            ended.stderr.contains("--walls \"Collision\""),
        )
    };
    assert_eq!(searches("level.tmx"), (false, true));
    assert_eq!(searches("level.tmx --walls collision"), (true, false));
    assert_eq!(searches("yard.map"), (true, false));
    sandbox.write("empty.tmx", LEVEL.replace("Waypoints", "Notes"));
    assert_eq!(searches("empty.tmx --walls Collision"), (true, false));
    assert!(
        sandbox.waybench("run empty.tmx").exits(2).stderr.contains("add --walls \"Collision\"")
    );
    let ended = sandbox.waybench("run level.tmx --pathfinder faulty-unreachable").exits(0);
    assert!(ended.stderr.contains("--pathfinder does nothing"), "{}", ended.stderr);
}

#[test]
fn tiles_of_any_shape_and_flipped_maps_give_one_path() {
    for flip_y in [false, true] {
        let text = format!(
            r#"map = {{ file = "level.tmx", flip_y = {flip_y} }}
            walls = {{ layers = ["Collision"] }}
            agents = [{{ name = "a", at = "west", speed = 25 }}]
            scripts = [{{ on = {{ tick = 0 }}, do = [{{ action = "move_to", entity = "a", waypoint = "east" }}] }}]"#
        );
        let sandbox = sandbox();
        sandbox.write("s.toml", text).waybench("run s.toml --trace --out out").exits(0);
        assert_eq!(events(&sandbox, "path"), ["path a east 6"]);
        assert_eq!(cells(sandbox.csv("out/events.csv").last(), "event time"), ["arrive 4"]);
    }
}

#[test]
fn a_new_map_brings_its_own_walls() {
    let text = r#"
    walls = { file = "yard.map" }
    waypoints = { home = [0.5, 0.5], far = [4.5, 0.5] }
    agents = [{ name = "a", at = "home", speed = 100 }]
    [[scripts]]
    on = { tick = 0 }
    do = [
      { action = "move_to", entity = "a", waypoint = "far" }, { action = "wait_for_movement" },
      { action = "change_map", waypoints = { home = [0.5, 0.5], far = [4.5, 0.5] }, spawn_waypoint = "home", walls = { rows = ["....."] } },
      { action = "move_to", entity = "a", waypoint = "far" }, { action = "wait_for_movement" },
      { action = "change_map", waypoints = { home = [0.5, 0.5], far = [4.5, 0.5] }, spawn_waypoint = "home" },
      { action = "move_to", entity = "a", waypoint = "far" },
    ]"#;
    let sandbox = sandbox();
    sandbox.write("s.toml", text).waybench("run s.toml --trace --out out").exits(0);
    let expected = ["unreachable a far ", "path a far 4", "arrive a far ", "arrive a far "];
    assert_eq!(events(&sandbox, "path unreachable arrive"), expected);
}

#[test]
fn what_cannot_be_walked_is_refused_with_its_line() {
    let agent = "agents = [{ name = \"a\", at = [0.5, 0.5], speed = 1 }]";
    let script = |action: &str| {
        format!("scripts = [{{ on = {{ tick = 1 }}, do = [{{ action = {action} }}] }}]\n{agent}")
    };
    for (line, said) in [
        (agent.replace("[0.5,", "[1.5,"), "`a`, at (1.5, 0.5), is inside a wall"),
        (agent.replace("[0.5,", "[-1,"), "`a`, at (-1, 0.5), is outside the walls' grid"),
        (
            agent.replace("at = [0.5, 0.5]", "area = [[1.1, 0], [1.9, 1.9]]"),
            "the area of `a` has no open cell",
        ),
        (
            "routes = [{ name = \"r\", nodes = [[0, 0], [3.5, 1]] }]".into(),
            "node 1 of route `r`, at (3.5, 1), is inside a wall",
        ),
        (
            "routes = [{ name = \"r\", nodes = [[0, 0], [4.5, 0]] }]".into(),
            "walls cut node 1 of route `r` off from node 0",
        ),
        (
            "routes = [{ name = \"r\", count = 1, area = [[7, 0], [9, 9]] }]".into(),
            "the area of `r` has no open cell",
        ),
        (
            script("\"teleport\", entity = \"a\", waypoint = \"wall\""),
            "`a`, at (1.5, 1.5), is inside a wall",
        ),
        ("scripts = [{ on = { flag = \"f\" }, do = [{ action = \"teleport\", waypoint = \"wall\" }] }]".into(), "the end of the teleport, at (1.5, 1.5), is inside a wall"),
(
            script("\"spawn\", entity = \"a\", at = \"wall\""),
            "`a`, at (1.5, 1.5), is inside a wall",
        ),
    ] {
        let text = format!(
            "walls = {{ file = \"yard.map\" }}\nwaypoints = {{ wall = [1.5, 1.5] }}\n{line}"
        );
        let ended = sandbox().write("s.toml", text).waybench("run s.toml").exits(2);
        assert!(
            ended.stderr.contains(said) && ended.stderr.contains("s.toml:3"),
            "{}",
            ended.stderr
        );
    }
    for (walls, said) in [
        ("{}", "missing key `file`"),
        ("{ rows = [] }", "the walls are 0 by 0 cells"),
        ("{ rows = [\"..\", \".\"] }", "this row has 1 cells, and the first has 2"),
        ("{ rows = [\".x\"] }", "a row of the walls has `x`"),
        ("{ rows = [\".\"], moves = 6 }", "`moves` cannot be 6"),
        ("{ rows = [\".\"], file = \"yard.map\" }", "`file` cannot go with `rows`"),
    ] {
        let ended =
            sandbox().write("s.toml", format!("walls = {walls}")).waybench("run s.toml").exits(2);
        assert!(ended.stderr.contains(said), "{}", ended.stderr);
    }
}

/// Rooms of 7 by 7 cells. Those of the last column are sealed.
fn rooms() -> (Walls, Blueprint) {
    let is_open = |cell: usize| {
        let (x, y) = (cell % 64, cell / 64);
        (x % 8 != 7 || y % 8 == 3 && x < 55) && (y % 8 != 7 || x % 8 == 3 && x < 55)
    };
    let walls = Walls::new(64, (0..64 * 64).map(is_open).collect(), true);
    let area = [[0.0, 0.0], [64.0, 64.0]];
    let blueprint = Blueprint::new("rooms").walls(&walls).tick_rate(2.0).ticks(60);
    let agents = AgentGroup::new("a", [2.0, 9.0]).count(600).area(area).hold([0.5, 2.0]);
    (walls, blueprint.routes(RouteGroup::generated("r", 500, area)).agents(agents))
}

#[test]
fn generated_agents_and_nodes_are_on_open_cells() {
    let (walls, blueprint) = rooms();
    let simulation = Simulation::new(blueprint.build().unwrap(), &Options::default()).unwrap();
    let region = |[x, y, _]: [f64; 3]| walls.region(Cell::new(x as i32, y as i32)).unwrap();
    let regions = simulation.entities().map(|id| region(simulation.state(id).position));
    assert_eq!(std::collections::HashSet::<_>::from_iter(regions).len(), 9);
    for route in simulation.scenario().routes() {
        let regions = Vec::from_iter(simulation.route_nodes(route).map(region));
        assert_eq!(regions, [regions[0]; 4]);
    }
}

#[test]
fn freeing_old_paths_threads_and_resuming_change_nothing() {
    let (sandbox, (_, blueprint)) = (Sandbox::new(), rooms());
    let run = |ticks, threads| {
        let mut options = Options::default();
        options.threads = threads;
        Run::new(blueprint.clone().ticks(ticks).build().unwrap()).options(options)
    };
    let whole = run(120, 1).execute().unwrap();
    assert!(whole.totals.searches > 15_000 && whole.violations == Some(0), "{whole:?}");
    run(70, 2).save(sandbox.path("snapshot")).execute().unwrap();
    let resumed = run(120, 3).resume(sandbox.path("snapshot")).execute().unwrap();
    assert_eq!((resumed.digest, resumed.violations), (whole.digest, Some(0)));
}

#[test]
fn a_strategy_must_know_of_walls_only_if_they_divide_the_map() {
    let mut options = Options::default();
    options.claims = Claims::named("faulty-idle").unwrap();
    let divided = rooms().1.build().unwrap();
    assert_eq!(divided.features(), Features::WALLS);
    let error = Simulation::new(divided, &options).unwrap_err().to_string();
    assert!(
        error.contains("does not support `walls`") && error.contains("Features::WALLS"),
        "{error}"
    );
    let area = [[0.0, 0.0], [55.0, 64.0]];
    let joined =
        Blueprint::new("joined").walls(&rooms().0).routes(RouteGroup::generated("r", 9, area));
    let joined = joined.agents(AgentGroup::new("a", 1.0).count(9).area(area)).build().unwrap();
    assert_eq!(joined.features(), Features::NONE);
}

/// Answers by a function of the start and goal, singly or for a crowd.
#[derive(Clone)]
struct Scripted(fn(Cell, Cell) -> Vec<Cell>, usize);

impl Pathfinder for Scripted {
    fn find(&mut self, _: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        *path = self.0(start, goal);
    }

    fn find_many(&mut self, _: &Walls, starts: &[Cell], goal: Cell, paths: &mut Paths) {
        starts.iter().take(self.1).for_each(|&start| paths.push(&self.0(start, goal)));
    }
}

#[test]
fn an_answer_that_cannot_be_walked_names_the_pathfinder() {
    let text = r#"
    walls = { rows = ["...."] }
    waypoints = { end = [0.5, 0.5] }
    agents = [{ name = "a", count = 30, area = [[1, 0], [4, 1]], speed = 1 }]
    scripts = [{ on = { tick = 2 }, do = [{ action = "move_to", entity = "a", waypoint = "end" }] }]"#;
    let run = |scripted: Scripted| {
        let mut options = Options::default();
        options.pathfinding = Pathfinding::new("mine", move || scripted.clone());
        Run::new(Blueprint::from_toml(text).unwrap().build().unwrap()).options(options).execute()
    };
    let one_step = |start: Cell, _| vec![start, Cell::new(start.x - 1, 0)];
    assert_eq!(run(Scripted(one_step, 3)).unwrap().violations, Some(0));
    for (scripted, said) in [
        (Scripted(one_step, 0), "gave a path from (2, 0) to (0, 0) that ends at (1, 0)"),
        (Scripted(one_step, 2), "gave 2 paths to (0, 0) for 3 starts"),
        (
            Scripted(|start, _| vec![start], 3),
            "gave a path from (1, 0) to (0, 0) that ends at (1, 0), which no earlier one lists",
        ),
        (
            Scripted(|_, goal| vec![goal], 0),
            "gave a path from (1, 0) to (0, 0) that begins at (0, 0)",
        ),
        (
            Scripted(|start, goal| vec![start, Cell::new(0, -1), goal], 0),
            "gave a path from (1, 0) to (0, 0) that has (0, -1), outside the grid",
        ),
        (Scripted(|_, _| panic!("lost"), 0), "panicked: lost"),
    ] {
        let Err(Error::PlugIn(message)) = run(scripted) else { panic!("{said}") };
        assert_eq!(message, format!("in tick 2, pathfinder `mine` {said}"));
    }
}

#[test]
fn inspect_lists_and_draws_the_walls() {
    let sandbox = sandbox();
    let listed = sandbox.waybench("inspect level.tmx --walls Collision --csv").exits(0).stdout;
    assert!(listed.ends_with("wall,,0,15,10,0,1,0\nwall,,1,15,30,0,1,1\n"), "{listed}");
    let shown =
        sandbox.waybench("inspect yard.map.scen --svg yard.svg --agent query#0").exits(0).stdout;
    assert!(shown.contains("5 by 3 cells, 5 blocked · 2 regions · 8 moves"), "{shown}");
    let svg = String::from_utf8(sandbox.read("yard.svg")).unwrap();
    assert!(svg.contains(r#"d="M1 0h1v1h-1zM3 0h1v1h-1zM1 1h1v1h-1zM3 1h2v1h-2z""#), "{svg}");
    let path = svg.split(r#"<path class="path" d="M"#).nth(1).unwrap().split('"').next().unwrap();
    let mut points = Vec::from_iter(path.split('L'));
    points.dedup();
    assert_eq!(points.len(), 4, "{path}");
    let ended = sandbox.waybench("inspect town --svg town.svg --agent curier").exits(2);
    assert!(ended.stderr.contains("did you mean `courier`?"), "{}", ended.stderr);
}

#[test]
fn an_agents_path_is_what_it_has_yet_to_walk() {
    let sandbox = sandbox();
    let scenario = Blueprint::open(sandbox.path("yard.map.scen")).unwrap().tick_rate(1.0).build();
    let mut simulation = Simulation::new(scenario.unwrap(), &Options::default()).unwrap();
    let agent = simulation.entity("query#0").unwrap();
    let mut after = |ticks| {
        (0..ticks).for_each(|_| _ = simulation.step().unwrap());
        Vec::from_iter(simulation.path(agent).into_iter().map(|[x, y, _]| (x, y)))
    };
    // It walks 0.8 a tick.
    assert_eq!(after(1), [(0.5, 2.5), (2.5, 2.5), (2.5, 0.5), (2.5, 0.5)]);
    assert_eq!(after(2), [(2.5, 2.5), (2.5, 0.5), (2.5, 0.5)]);
    assert_eq!(after(5), []);
}

#[test]
fn each_planted_pathfinder_is_caught_in_the_town_and_shrunk_to_a_few_cells() {
    for (fault, rule, most_cells) in [
        ("through-wall", "through-wall", 9),
        ("cut-corner", "cut-corner", 6),
        ("not-shortest", "not-shortest", 49),
        ("unreachable", "false-unreachable", 12),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .waybench(&format!("run town --ticks 2 --pathfinder faulty-{fault} --out town"))
            .exits(1);
        assert!(
            sandbox.csv("town/violations.csv").iter().all(|row| row["rule"] == rule),
            "{fault}"
        );
        sandbox.waybench(&format!("stress --pathfinder faulty-{fault} --out out")).exits(1);
        assert_eq!(
            cells(&sandbox.csv("out/stress.csv"), "pathfinder rule"),
            [format!("faulty-{fault} {rule}")]
        );
        let repro = String::from_utf8(sandbox.read("out/repro.toml")).unwrap();
        let rows = repro.split("rows = ").nth(1).unwrap().split(']').next().unwrap();
        assert!(rows.matches(['.', '#']).count() <= most_cells, "{repro}");
        sandbox.waybench(&format!("run out/repro.toml --pathfinder faulty-{fault}")).exits(1);
        sandbox.waybench("run out/repro.toml").exits(0);
    }
}

#[test]
fn the_built_in_pathfinders_pass_stress_and_reach_every_situation() {
    waybench::assert_sound_pathfinding(Pathfinding::named("astar").unwrap());
    let ended = Sandbox::new().waybench("stress --pathfinder jps --seeds 1 --threads 2").exits(0);
    assert!(!ended.stdout.contains("Not reached"), "{}", ended.stdout);
}

#[test]
fn stress_takes_the_users_walls_and_tries_claims_across_walls() {
    let sandbox = sandbox();
    sandbox
        .waybench(
            "stress level.tmx --walls Collision --pathfinder astar --seeds 1 --threads 1 --out own",
        )
        .exits(0);
    assert_eq!(cells(&sandbox.csv("own/stress.csv"), "pattern outcome"), ["crowds pass"]);
    sandbox.waybench("stress --claims faulty-walls --pattern regions --out out").exits(1);
    assert_eq!(cells(&sandbox.csv("out/stress.csv"), "rule"), ["not-open"]);
}

#[test]
fn a_sweep_has_a_row_for_each_pathfinder() {
    let sandbox = sandbox();
    sandbox.waybench("sweep yard.map.scen --pathfinder jps,astar --out out").exits(0);
    assert_eq!(cells(&sandbox.csv("out/sweep.csv"), "pathfinder searches"), ["jps 1", "astar 1"]);
}

#[test]
fn agents_that_are_scattered_along_an_edge_claim_only_what_they_can_reach() {
    let text = r###"
    walls = { rows = [".#.", "##."] }
    routes = [{ name = "post", count = 40, area = [[2, 0], [3, 2]], nodes_each = 1, size = 0 }]
    agents = [{ name = "a", count = 20, area = [[0, 1], [3, 1]], speed = 1 }]"###;
    let summary = Run::new(Blueprint::from_toml(text).unwrap().build().unwrap()).execute().unwrap();
    assert_eq!((summary.violations, summary.totals.arrivals), (Some(0), summary.totals.grants));
    assert!(summary.waiting > 0);
}

/// A change to a built-in pathfinder must keep its choice among paths of one length.
#[test]
fn the_town_keeps_its_digests() {
    for (name, digest) in [("jps", "v1-20b4cdb831780141"), ("astar", "v1-e8a878bf9e87672e")] {
        let mut options = Options::default();
        options.pathfinding = Pathfinding::named(name).unwrap();
        let run = Run::new(Blueprint::open("town").unwrap().build().unwrap()).options(options);
        assert_eq!(run.execute().unwrap().digest.to_string(), digest);
    }
}
