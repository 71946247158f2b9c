//! What a scenario may say, and seldom means.

use super::Compiler;
use crate::model::{InputError, lookalikes};
use crate::scenario::blueprint::{ActionSpec, Preset, Spec};
use crate::scenario::group::EntityKind;

impl Compiler<'_> {
    pub(super) fn warn_of_doubts(&mut self, spec: &Spec) {
        let routes = self.raw_maps.iter().flat_map(|map| &map.routes);
        let waypoints = self.raw_maps.iter().flat_map(|map| map.waypoints.all());
        let entities = self.groups.iter().flat_map(|it| it.member_names.iter().chain([&it.name]));
        let on_maps = lookalikes("routes", routes.map(|route| route.name.as_str()))
            .or_else(|| lookalikes("waypoints", waypoints.map(|point| point.name.as_str())));
        let alike = [
            on_maps,
            lookalikes("entities", entities.map(String::as_str)),
            lookalikes("checkpoints", spec.checkpoints.iter().map(|it| it.name.as_str())),
            lookalikes("flags", self.names.flags.iter().map(String::as_str)),
        ];
        self.warnings.extend(alike.into_iter().flatten());

        // Checkpoints are in metres, from an origin that the user cannot otherwise know.
        let is_needed = spec.geo_origin.is_none() && !spec.checkpoints.is_empty();
        self.warnings.extend(self.plane.origin().filter(|_| is_needed).map(|origin| {
            format!(
                "x and y are metres east and north of the first row in degrees; to fix that place, \
                 set geo_origin = {origin:?}"
            )
        }));
    }

    /// Warns if no map has a route for the agents. If that is because the map's layers are empty, and
    /// nothing else can happen, a run would prove nothing: this returns the reason to refuse one.
    pub(super) fn check_something_to_claim(
        &mut self,
        spec: &Spec,
        preset: Option<Preset>,
    ) -> Option<InputError> {
        let is_there = |kind| self.groups.iter().any(|it| it.kind() == kind && it.count > 0);
        let wants_routes = is_there(EntityKind::Agent) || preset == Some(Preset::Map);
        let has_routes = self.raw_maps.iter().any(|map| map.size().0 > 0);
        let mut actions = spec.scripts.iter().flat_map(|script| &script.actions);
        let are_sent =
            actions.any(|it| matches!(it, ActionSpec::MoveTo { .. } | ActionSpec::Teleport { .. }));
        if !wants_routes || has_routes || preset == Some(Preset::Problems) || are_sent {
            return None;
        }
        let Some([cause, help]) = &self.raw_maps[0].why_empty else {
            let warning =
                "there is no route, so nothing to claim; add [[routes]], or a [map] that has some";
            self.warnings.push(warning.into());
            return None;
        };
        let cause = format!("there is nothing to claim: {cause}");
        self.warnings.push(format!("{cause}; {help}"));
        let is_all = !is_there(EntityKind::Vehicle)
            && !is_there(EntityKind::Trigger)
            && spec.scripts.is_empty();
        let error = InputError::new(cause).with_help(help);
        is_all.then(|| self.root.field("map").field("file").blame(error))
    }
}
