//! Checks where entities start, and where teleports and resets put them.

use glam::Vec3;

use super::vehicle::check_facing;
use crate::audit::findings::Findings;
use crate::audit::shadow::ShadowWorld;
use crate::model::{EntityId, Pose, Rule, TickView};

/// An agent or vehicle that has been put somewhere in this tick.
#[derive(Clone, Copy)]
pub(in crate::audit) struct Placed {
    pub id: EntityId,
    pub at: Vec3,
    /// The point that a driver must face.
    pub faces: Option<Vec3>,
}

/// Each entity's last placement, in id order.
pub(super) fn latest(mut placed: Vec<Placed>) -> Vec<Placed> {
    placed.reverse();
    placed.sort_by_key(|placed| placed.id);
    placed.dedup_by_key(|placed| placed.id);
    placed
}

impl Placed {
    /// Returns the entity's actual pose.
    pub(super) fn check(
        &self,
        shadow: &ShadowWorld,
        view: &dyn TickView,
        findings: &mut Findings,
    ) -> Pose {
        let (pose, at, (group, index)) =
            (view.pose(self.id), self.at.as_dvec3(), shadow.group(self.id));
        let (off, slack) = (at.distance(pose.position.as_dvec3()), shadow.rounding(at));
        let checked = if off.is_nan() || off > slack {
            Err((Rule::OffPath, format!("it is {off:.6} from where it should have been put")))
        } else if let Some(goal) = self.faces {
            check_facing(
                pose.rotation,
                Some(goal.as_dvec3() - at),
                shadow.rounding(goal.as_dvec3()),
            )
        } else if let Some(recording) = group.recording(index)
            && recording.pose(0, &shadow.scenario.space).rotation != pose.rotation
        {
            Err((Rule::WrongRotation, "it does not start with its recorded rotation".into()))
        } else {
            Ok(())
        };
        if let Err((rule, detail)) = checked {
            findings.add(shadow, rule, self.id, &[], detail);
        }
        pose
    }
}
