//! Random scenario files that mix every feature.

use super::dice::Dice;
use super::scripts::{Cast, scripts};
use crate::support::Sandbox;

/// Laps with a repeated checkpoint, and with nested, reused, opening and closing branches.
const LAPS: [&str; 7] = [
    r#"["a", "b", "h"]"#,
    r#"["a", "h"]"#,
    r#"["a", "b", "a", "g", "h"]"#,
    r#"["a", ["left", "right"], "g", "h"]"#,
    r#"[["left", "right"], "a", ["right", "left"], "h"]"#,
    r#"["h", "a", ["left", "right"]]"#,
    r#"["a", ["left", "right"], "a", ["in", "out"], "h"]"#,
];

/// Writes `world.toml` and the files that it names.
pub fn write_world(dice: &Dice, sandbox: &Sandbox) -> String {
    let mut cast = Cast::default();
    let (seed, rate) = (dice.roll(0..=999), dice.pick(&[1.0, 4.0, 7.5, 10.0, 10.0, 60.0]));
    let mut text = format!("seed = {seed}\ntick_rate = {rate}\n[waypoints]\n");
    text += &dice.some(3..=3, "", |index| format!("w{index} = {:?}\n", dice.point()));
    if dice.chance(85) {
        text += &patrols(dice, &mut cast);
    }
    if cast.agents.is_empty() || dice.chance(75) {
        text += &race(dice, sandbox, &mut cast);
    }
    text += &dice.some(0..=3, "", |index| triggers(dice, index, &mut cast));
    if dice.chance(35) {
        text += &dice.some(1..=3, "", |_| observer(dice, &cast));
    }
    text += &scripts(dice, &cast);
    sandbox.write("other.tmx", other_map(dice)).write("world.toml", &text);
    text
}

fn place(dice: &Dice) -> String {
    if dice.chance(25) {
        format!("\"w{}\"", dice.roll(0..=2))
    } else {
        format!("{:?}", dice.point())
    }
}

fn placement(dice: &Dice) -> String {
    if dice.chance(50) {
        format!("at = {}\n", place(dice))
    } else {
        format!("area = {}\n", dice.area())
    }
}

fn speed(dice: &Dice) -> String {
    let speeds = ["0", "10", "20", "40", "100", "[5, 60]", "[20, 200]", "[300, 2500]"];
    format!("speed = {}\n", dice.pick(&speeds))
}

fn status(dice: &Dice) -> String {
    [
        dice.maybe(8, "hidden = true\n"),
        dice.maybe(8, "uncollidable = true\n"),
        dice.maybe(20, "always_active = true\n"),
        dice.maybe(20, format!("existence_flag = \"f{}\"\n", dice.roll(0..=1))),
    ]
    .concat()
}

fn patrols(dice: &Dice, cast: &mut Cast) -> String {
    let drawn = dice.some(1..=6, "", |index| {
        let nodes = dice.some(1..=4, ", ", |_| place(dice));
        format!("[[routes]]\nname = \"route{index}\"\nnodes = [{nodes}]\n")
    });
    let (count, area) = (dice.roll(1..=40), dice.area());
    let generated = format!("[[routes]]\nname = \"block\"\ncount = {count}\narea = {area}\n");
    let agents = dice.some(1..=3, "", |index| {
        let (name, count) = (format!("agent{index}"), dice.pick(&[1, 2, 5, 9, 23]));
        let seconds = || dice.pick(&["0", "0.5", "1", "3", "[0, 4]"]);
        cast.agents.push(name.clone());
        [
            format!("[[agents]]\nname = \"{name}\"\ncount = {count}\n"),
            placement(dice),
            speed(dice),
            dice.maybe(75, format!("hold = {}\n", seconds())),
            dice.maybe(50, format!("rest = {}\n", seconds())),
            status(dice),
        ]
        .concat()
    });
    drawn + &dice.maybe(50, generated) + &agents
}

fn race(dice: &Dice, sandbox: &Sandbox, cast: &mut Cast) -> String {
    // Round a ring, so that most gates face the way in which they are reached.
    let scatter = dice.pick(&[0.0, 8.0, 8.0, 40.0]);
    let ring = [(30, 0), (20, 20), (0, 30), (-20, 20), (-30, 0), (-20, -20), (0, -30), (20, -20)]
        .map(|(x, y)| (dice.point_near([x.into(), y.into()], scatter), [-y, x]));
    let on_track = dice.chance(25);
    let mut text = String::new();
    if on_track {
        let rows = ring.map(|([x, y, z], _)| format!("{x},{y},{z},{},3\n", dice.roll(1..=6)));
        sandbox.write("track.csv", format!("x,y,z,right,left\n{}", rows.concat()));
        text += &format!("[race]\ntrack = \"track.csv\"\ngates = {}\n", dice.roll(2..=12));
        cast.checkpoints = vec!["gate-1", "gate-2"];
    } else {
        for (name, (at, normal)) in ('a'..).zip(ring) {
            let radius = dice.pick(&[1, 5, 10, 10, 30]);
            text +=
                &format!("[[checkpoints]]\nname = \"{name}\"\nat = {at:?}\nradius = {radius}\n");
            text += &dice.maybe(45, format!("normal = {normal:?}\n"));
        }
        let left = dice.pick(&[r#"["b", ["in", "out"]]"#, r#"[["in", "out"], "f"]"#]);
        let lap = dice.pick(&LAPS);
        text += &format!("[race]\nlap = {lap}\n");
        text += &format!(
            "branches = {{ left = {left}, right = [\"c\"], in = [\"d\"], out = [\"e\", \"d\"] }}\n"
        );
        cast.checkpoints = vec!["a", "h"];
        cast.checkpoints.extend(["d", "c", "e"].iter().filter(|_| lap.contains("left")));
    }
    text +=
        &dice.maybe(35, format!("rolling_start = \"{}\"\n", if on_track { "gate-2" } else { "g" }));
    text += &format!("laps = {}\n", dice.pick(&[0, 1, 2, 3, 9]));
    text += &dice.maybe(25, "ends = \"first\"\n");
    text += &dice.some(1..=3, "", |index| drivers(dice, index, on_track, cast));
    if dice.chance(50) {
        sandbox.write("drive.csv", drive(dice, &ring.map(|(at, _)| at)));
        text += "[[vehicles]]\nname = \"ghost\"\ncount = 2\ndrive = \"drive.csv\"\n";
        text += &(wheels(dice) + &status(dice));
        cast.recorded.push("ghost".into());
    }
    text
}

fn drivers(dice: &Dice, index: u32, on_track: bool, cast: &mut Cast) -> String {
    let (name, count) = (format!("car{index}"), dice.pick(&[1, 2, 5, 11]));
    let branches =
        dice.pick(&[r#"["left"]"#, r#"["out", "right"]"#, r#"[["right"], ["left", "in"]]"#]);
    cast.drivers.push(name.clone());
    [
        format!("[[vehicles]]\nname = \"{name}\"\ncount = {count}\n"),
        speed(dice),
        dice.maybe(40, placement(dice)),
        dice.maybe(50, format!("spread = {}\n", dice.pick(&[0.3, 1.0]))),
        dice.maybe(if on_track { 0 } else { 40 }, format!("branches = {branches}\n")),
        wheels(dice),
        status(dice),
    ]
    .concat()
}

fn wheels(dice: &Dice) -> String {
    let sizes = [
        "",
        "wheelbase = 0\naxle = 0\n",
        "wheelbase = 10\naxle = 4\n",
        "wheels = [[2, 1, -0.5], [2, -1, -0.5], [-1, 1.5], [-1, -1.5, 1]]\n",
    ];
    dice.pick(&sizes).into()
}

/// Two vehicles that go roughly round the `ring`, and now and then stop, turn back or jump.
fn drive(dice: &Dice, ring: &[[f64; 3]; 8]) -> String {
    let (columns, angles) = dice.pick(&[("", 0), (",yaw", 1), (",qx,qy,qz,qw", 4)]);
    let mut text = format!("vehicle,time,x,y,z,teleport{columns}\n");
    for vehicle in 0..2 {
        let (mut time, mut corner) = (dice.pick(&[0.0, 0.0, 1.3]), 7);
        for _ in 0..dice.roll(2..=40) {
            let [x, y, z] = ring[corner];
            let (x, y, jump) =
                (x + dice.offset(3.0), y + dice.offset(3.0), u8::from(dice.chance(8)));
            let mut turn: Vec<f64> = (0..angles).map(|_| dice.roll(1..=6).into()).collect();
            let length = turn.iter().map(|part| part * part).sum::<f64>().sqrt();
            turn.iter_mut().filter(|_| angles == 4).for_each(|part| *part /= length);
            let turn: String = turn.iter().map(|part| format!(",{part}")).collect();
            text += &format!("ghost#{vehicle},{time},{x},{y},{z},{jump}{turn}\n");
            time += dice.pick(&[0.03, 0.25, 0.5, 1.0]);
            corner = (corner + dice.pick(&[1, 1, 1, 1, 1, 2, 0, 7])) % 8;
        }
    }
    text
}

fn triggers(dice: &Dice, index: u32, cast: &mut Cast) -> String {
    let name = format!("trigger{index}");
    let size = dice.pick(&["[20, 20]", "[0.01, 60]", "[10, 10, 4]", "[40, 20]"]);
    let (follows, count) = (dice.chance(35), dice.roll(1..=4));
    let shape = match (follows, dice.chance(50)) {
        (true, true) => format!("follow = \"{}#0\"\nsize = {size}\n", cast.mover(dice)),
        (true, false) => format!("follow = \"{}\"\nsize = {size}\n", cast.mover(dice)),
        (false, true) => format!("area = {}\n", dice.area()),
        (false, false) => format!("{}size = {size}\n", placement(dice)),
    };
    if follows { &mut cast.followers } else { &mut cast.triggers }.push(name.clone());
    format!("[[triggers]]\nname = \"{name}\"\ncount = {count}\n{shape}{}", status(dice))
}

fn observer(dice: &Dice, cast: &Cast) -> String {
    let view = match dice.chance(60) {
        true => format!("follow = \"{}#0\"\nsize = [40, 60]", cast.mover(dice)),
        false => format!("area = {}", dice.area()),
    };
    format!("[[observers]]\n{view}\nmargin = {}\n", dice.pick(&[0, 10, 20]))
}

/// It lacks the waypoint `w2`, so that some actions have to be skipped.
fn other_map(dice: &Dice) -> String {
    let object = |id: u32, name: String, shape: &str| {
        let [x, y, _] = dice.point();
        format!(r#"<object id="{id}" name="{name}" x="{x}" y="{y}">{shape}</object>"#)
    };
    let points = dice.some(2..=2, "", |index| object(index + 1, format!("w{index}"), "<point/>"));
    let routes = dice.some(0..=9, "", |index| {
        object(index + 3, format!("aisle{index}"), r#"<polygon points="0,0 10,0 10,20"/>"#)
    });
    format!(r#"<map><objectgroup name="Routes">{points}{routes}</objectgroup></map>"#)
}
