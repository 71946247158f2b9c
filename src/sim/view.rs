//! What the audit reads of a simulation.

use glam::{Quat, Vec3};

use super::columns::{Due, POSITION, STEP};
use super::rows::{Vectors, column, having, load};
use super::simulation::Simulation;
use crate::model::{
    EntityId, EntityRecord, Event, LapTimes, PathView, Pose, PoseColumns, TickView, Turn,
};
use crate::race::{Orientation, VehicleProgress};

impl TickView for Simulation {
    fn events(&self) -> &[Event] {
        &self.state.out.events
    }

    fn pose(&self, mover: EntityId) -> Pose {
        let entities = &self.state.entities;
        Pose { position: entities.position(mover), rotation: entities.rotation(mover) }
    }

    fn with_columns(&self, read: &mut dyn FnMut(&dyn PoseColumns)) {
        let guards: Vec<_> = having::<Due>(&self.state.entities.world)
            .map(|(archetype, len)| {
                let turns = archetype.has::<Orientation>();
                let orientation = turns.then(|| column::<Orientation>(archetype));
                let vectors = (Vectors::<POSITION>::of(archetype), Vectors::<STEP>::of(archetype));
                (&archetype.ids()[..len], vectors, orientation)
            })
            .collect();
        let tables = guards.iter().map(|(ids, (position, step), orientation)| Table {
            ids,
            position: position.axes(ids.len()),
            step: step.axes(ids.len()),
            orientation: orientation.as_deref().unwrap_or_default(),
        });
        read(&Tables { rows: &self.state.entities.rows, tables: tables.collect() });
    }

    fn record(&self, id: EntityId) -> EntityRecord {
        self.state.record(id)
    }

    fn granted(&self, holder: EntityId) -> u32 {
        self.state.claiming.granted(holder)
    }

    fn lap_times(&self, vehicle: EntityId) -> LapTimes {
        let VehicleProgress { laps, cur, clock_start, total_time, best_lap, .. } =
            self.progress(vehicle).expect("it is a vehicle");
        LapTimes { laps, cur, clock_start, total_time, best_lap }
    }

    fn ranking(&self) -> Vec<EntityId> {
        self.bare_standings().map(|standing| standing.vehicle).collect()
    }

    fn paths(&self) -> &dyn PathView {
        self.state.pathing.as_ref().expect("the map has walls")
    }

    fn turns(&self) -> &[Turn] {
        &self.state.out.turns
    }
}

/// The columns of one archetype of movers.
struct Table<'a> {
    ids: &'a [u32],
    position: [&'a [f32]; 3],
    step: [&'a [f32]; 3],
    orientation: &'a [Orientation],
}

struct Tables<'a> {
    /// By id.
    rows: &'a [u32],
    tables: Vec<Table<'a>>,
}

impl Tables<'_> {
    #[inline(always)]
    fn gather<T>(&self, ids: &[EntityId], out: &mut [T], value: impl Fn(&Table<'_>, usize) -> T) {
        let Some(mut table) = self.tables.first() else { return };
        for index in 0..ids.len() {
            let (id, row) = (ids[index].0, self.rows[ids[index].index()] as usize);
            let has = |table: &&Table<'_>| table.ids.get(row) == Some(&id);
            if !has(&table) {
                table = self.tables.iter().find(has).expect("the entity moves");
            }
            out[index] = value(table, row);
        }
    }
}

impl PoseColumns for Tables<'_> {
    fn positions(&self, movers: &[EntityId], out: &mut [Vec3]) {
        self.gather(movers, out, |table, row| load(&table.position, row));
    }

    fn rotations(&self, vehicles: &[EntityId], out: &mut [Quat]) {
        self.gather(vehicles, out, |table, row| {
            table.orientation[row].rotation_at(load(&table.step, row))
        });
    }
}
