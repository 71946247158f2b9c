//! waybench, timed by its own clocks.

use glam::DVec3;
use waybench::{EventKind, Simulation};

use super::{Side, Tick};

impl Side for Simulation {
    fn tick(&mut self) -> Tick {
        let stats = self.step().unwrap();
        let (patrol, drive, detect) = (stats.patrol_ns, stats.drive_ns, stats.detect_ns);
        let logged = self.events().iter().filter(|event| {
            matches!(event.kind, EventKind::Node { .. } | EventKind::Checkpoint { .. })
        });
        let other = stats.total_ns - patrol - drive - detect;
        Tick { patrol, drive, detect, other, events: logged.count() }
    }

    fn positions(&mut self) -> Vec<DVec3> {
        self.entities().map(|id| self.state(id).position.into()).collect()
    }
}
