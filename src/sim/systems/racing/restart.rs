//! A vehicle that begins its race again. Only the replay for a game's log does that.

use super::Racing;
use crate::model::{Controller, EntityId, Progress};
use crate::race::{Orientation, RaceState};
use crate::sim::columns::{Due, Home, NextTestTick};
use crate::sim::context::TickContext;
use crate::sim::entities::Entities;

impl Racing {
    pub fn restart(&mut self, cx: &TickContext, entities: &mut Entities, id: EntityId, time: f64) {
        // A race that has ended stays so for each of the others, until that one restarts too.
        if std::mem::take(&mut self.closed) {
            for &other in &self.vehicles {
                entities.get::<&mut RaceState>(other).progress.finished = true;
            }
        }
        let tick = entities.local_tick(id, cx.tick);
        entities.get::<&mut RaceState>(id).progress = Progress::new(tick, time);
        self.is_flag_out =
            self.is_flag_out && self.vehicles.iter().any(|&it| entities.progress(it).finished);
        if let Some(choices) = self.choices.get_mut(&id) {
            choices.laps = 0;
            choices.taken.clear();
        }
        let Controller::Recording { index, start } = entities.read(id) else {
            let home = entities.get::<&Home>(id).0;
            return self.redirect(cx, entities, id, Some(home));
        };
        // It stood still if it had finished, while its recording went on.
        let recording = cx.group(id).recording(index).expect("it is recorded");
        let pose = recording.pose(tick - start, &cx.scenario.space);
        entities.stop(id, Some(pose.position));
        let (due, next_test, orientation) =
            entities.get::<(&mut Due, &mut NextTestTick, &mut Orientation)>(id);
        (due.0, next_test.0, orientation.rotation) = (tick, 0, pose.rotation);
    }
}
