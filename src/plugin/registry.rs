//! The claim strategies, detectors and pathfinders that a command line knows by name.

use super::{Claims, Detection, Pathfinding};
use crate::model::InputError;

/// The first of each kind is the default.
#[derive(Clone, Debug)]
pub(crate) struct Registry {
    pub claims: Vec<Claims>,
    pub detections: Vec<Detection>,
    pub pathfinders: Vec<Pathfinding>,
}

impl Default for Registry {
    fn default() -> Self {
        let mut claims: Vec<Claims> = Claims::sound().chain(Claims::planted()).collect();
        claims.sort_by_key(|claims| claims.name() != Claims::default().name());
        let pathfinders = Pathfinding::sound().chain(Pathfinding::planted()).collect();
        Self { claims, detections: Detection::built_in(), pathfinders }
    }
}

impl Registry {
    pub fn claims(&self, name: Option<&str>) -> Result<Claims, InputError> {
        Claims::find(name.unwrap_or(self.claims[0].name()), &self.claims)
    }

    /// The user's own strategies.
    pub fn user_claims(&self) -> &[Claims] {
        &self.claims[..self.claims.len() - Self::default().claims.len()]
    }

    /// What `stress` runs by default: the user's own strategies, or else the sound built-in ones.
    pub fn stress_claims(&self) -> Vec<Claims> {
        match self.user_claims() {
            [] => Claims::sound().collect(),
            own => own.to_vec(),
        }
    }

    pub fn user_detections(&self) -> &[Detection] {
        &self.detections[..self.detections.len() - Self::default().detections.len()]
    }

    pub fn detection(&self, name: Option<&str>) -> Result<Detection, InputError> {
        Detection::find(name.unwrap_or(self.detections[0].name()), &self.detections)
    }

    pub fn user_pathfinders(&self) -> &[Pathfinding] {
        &self.pathfinders[..self.pathfinders.len() - Self::default().pathfinders.len()]
    }

    pub fn pathfinding(&self, name: Option<&str>) -> Result<Pathfinding, InputError> {
        Pathfinding::find(name.unwrap_or(self.pathfinders[0].name()), &self.pathfinders)
    }
}
