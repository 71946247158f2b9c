//! Puts random walls, and claim rules, into a random world.

use waybench::Scenario;

use super::dice::Dice;
use super::world::write_world;
use crate::support::Sandbox;

/// Enough for every place of a world.
const SIDE: usize = 101;

pub fn write_walled_world(dice: &Dice, sandbox: &Sandbox) -> String {
    let mut text = write_world(dice, sandbox);
    let rules = [
        ("[[routes]]\n", "walk = \"back-and-forth\"\n"),
        ("name = \"block\"\n", "capacity = 3\n"),
        ("name = \"agent1\"\n", "priority = 1\npreempts = true\n"),
        ("name = \"agent0\"\n", "search_radius = 30\n"),
        ("\"other.tmx\", ", "walls = { file = \"other.map\" }, "),
    ];
    for (place, key) in rules.into_iter().filter(|_| dice.chance(40)) {
        text = text.replace(place, &format!("{place}{key}"));
    }
    text += &format!("[walls]\nfile = \"world.map\"\nmoves = {}\n", dice.pick(&[4, 8, 8]));
    // Something may be inside a wall, so it takes a few tries.
    let suits = |&tries: &u32| {
        sandbox.write("world.toml", &text);
        sandbox.write("world.map", map(dice, tries)).write("other.map", map(dice, tries / 2));
        Scenario::load(sandbox.path("world.toml")).is_ok()
    };
    (0..=30).rev().find(suits).expect("a map with no walls suits every world");
    text
}

/// Long walls with a few gaps, closed rooms, and rubble.
fn map(dice: &Dice, count: u32) -> String {
    let mut rows = vec![vec![b'.'; SIDE]; SIDE];
    let roll = |most: usize| dice.roll(0..=most as u32) as usize;
    for _ in 0..count.div_ceil(2) {
        let (x, y, kind) = (roll(80), roll(80), roll(3));
        let [width, height] =
            [[roll(60), 0], [0, roll(60)], [roll(25), roll(25)], [roll(9); 2]][kind];
        for (y_in, row) in rows[y..].iter_mut().take(height + 1).enumerate() {
            for (x_in, cell) in row[x..].iter_mut().take(width + 1).enumerate() {
                let is_edge = [0, width].contains(&x_in) || [0, height].contains(&y_in);
                if [dice.chance(95), dice.chance(95), is_edge, dice.chance(40)][kind] {
                    *cell = b'@';
                }
            }
        }
    }
    let rows = String::from_utf8(rows.join(&b'\n')).unwrap();
    format!("type octile\nheight {SIDE}\nwidth {SIDE}\nmap\n{rows}\n")
}
