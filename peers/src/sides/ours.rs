//! waybench. Its own clocks share the time out among the phases.

use glam::DVec3;
use waybench::{EventKind, Simulation, TickStats};

use super::{Side, Tick, nanoseconds};
use crate::game::Event;

impl Side for Simulation {
    fn tick(&mut self) -> Tick {
        let mut stats = TickStats::default();
        let whole = nanoseconds(|| stats = self.step().unwrap());
        let TickStats { patrol_ns, drive_ns: drive, detect_ns: detect, total_ns, .. } = stats;
        // Its clocks leave out handing the tick to its threads, which the peers pay for.
        let patrol = patrol_ns + (whole - total_ns);
        Tick { patrol, drive, detect, other: whole - patrol - drive - detect }
    }

    fn events(&mut self) -> Vec<Event> {
        let events = Simulation::events(self).iter().filter_map(|event| {
            let target = match event.kind {
                EventKind::Node { node, .. } => node,
                EventKind::Checkpoint { checkpoint, .. } => checkpoint.index() as u32,
                _ => return None,
            };
            Some(Event { time: event.time, entity: event.entity.index() as u32, target })
        });
        events.collect()
    }

    fn positions(&mut self) -> Vec<DVec3> {
        self.entities().map(|id| self.state(id).position.into()).collect()
    }
}
