//! Makes a random world odd: of any scale, with checkpoints of every shape, some far wider than the world.

use waybench::Scenario;

use super::dice::Dice;
use super::world::write_world;
use crate::support::Sandbox;

const LENGTHS: [&str; 7] = ["speed", "radius", "size", "margin", "wheelbase", "axle", "wheels"];

/// Some are refused, as too slow or too fast for their scale, so it takes a few tries.
pub fn write_odd_world(dice: &Dice, sandbox: &Sandbox) -> String {
    let odd = || {
        let text = with_any_shapes(dice, &with_any_end(dice, write_world(dice, sandbox)));
        String::from_iter(text.lines().map(|line| scaled(line, dice.exponent) + "\n"))
    };
    let loads = |text: &String| {
        Scenario::load(sandbox.write("world.toml", text).path("world.toml")).is_ok()
    };
    std::iter::repeat_with(odd).take(100).find(loads).expect("most worlds load")
}

fn with_any_end(dice: &Dice, text: String) -> String {
    let is_ordinary = |line: &&str| !line.starts_with("laps =") && !line.starts_with("ends =");
    let ends = dice.pick(&["all", "first", "flag", "flag"]);
    let length = dice.pick(&["closed = false", "laps = 1", "laps = 2", "laps = 3", "laps = 0"]);
    let text = Vec::from_iter(text.lines().filter(is_ordinary)).join("\n");
    text.replace("[race]\n", &format!("[race]\n{length}\nends = '{ends}'\n"))
}

fn with_any_shapes(dice: &Dice, text: &str) -> String {
    let side = || dice.pick(&[1, 4, 10, 20, 20, 60, 20_000]);
    let mut lines = Vec::from_iter(text.lines().map(String::from));
    for row in 1..lines.len() {
        if !lines[row].starts_with("radius =") {
            continue;
        }
        match (dice.chance(50), lines[row + 1].starts_with("normal =")) {
            (true, true) => lines[row] = format!("size = [{}, {}]", side(), side()),
            (true, false) if dice.chance(50) => {
                (lines[row - 1], lines[row]) = (format!("area = {}", dice.area()), String::new());
            }
            _ => lines[row] = format!("radius = {}", side()),
        }
    }
    lines.join("\n")
}

fn scaled(line: &str, exponent: i32) -> String {
    let Some((key, value)) = line.split_once(" = ").filter(|(key, _)| LENGTHS.contains(key)) else {
        return line.into();
    };
    let parts = value.split_inclusive([',', ']']).map(|part| {
        let (number, rest) = part.split_at(part.trim_end_matches([',', ']']).len());
        if number.is_empty() { rest.into() } else { format!("{number}e{exponent}{rest}") }
    });
    format!("{key} = {}", String::from_iter(parts))
}
