//! Waypoints from a store of your own: `cargo run --example waypoint_source`.

use waybench::{
    AgentGroup, Blueprint, Error, InputError, RouteGroup, Run, WaypointSource, Waypoints,
};

/// A level drawn in text, in which each letter is a waypoint. Yours might be a database.
struct TextLevel(&'static [&'static str]);

const TILE: f64 = 16.0;

impl WaypointSource for TextLevel {
    fn waypoints(&self) -> Result<Vec<(String, [f64; 3])>, InputError> {
        let middle = |tile: usize| (tile as f64 + 0.5) * TILE;
        let letters = self.0.iter().enumerate().flat_map(|(y, row)| {
            let letters = row.match_indices(char::is_alphabetic);
            letters.map(move |(x, letter)| (letter.to_owned(), [middle(x), middle(y), 0.0]))
        });
        Ok(letters.collect())
    }

    fn tile_size(&self) -> Option<[f64; 2]> {
        Some([TILE; 2])
    }
}

fn main() -> Result<(), Error> {
    let mut waypoints = Waypoints::default();
    waypoints.load(&TextLevel(&["A......B", "...G....", "D......C"]))?;
    for waypoint in waypoints.all() {
        println!("{} is at {:?}, in tile {:?}", waypoint.name, waypoint.position, waypoint.tile);
    }

    let scenario = Blueprint::new("keep")
        .waypoints(waypoints)
        .routes(RouteGroup::drawn("wall", ["A", "B", "C", "D"]))
        .agents(AgentGroup::new("guard", 40.0).count(3).at("G").hold(2.0))
        .build()?;
    println!("the wall was claimed {} times", Run::new(scenario).execute()?.totals.grants);
    Ok(())
}
