//! The claim strategies, detectors and pathfinders that a command line knows by name.

use super::{Claims, Detection, Launch, Pathfinding, Program};
use crate::model::InputError;
use crate::scenario::{EntityKind, Scenario};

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
    /// Starts a program, and puts its plug-ins before the others.
    pub fn add_program(&mut self, launch: Launch) -> Result<(), InputError> {
        let command = launch.command.clone();
        let offered = Program::start(launch)?;
        let added = prepend(&mut self.claims, offered.claims, Claims::name)
            .and_then(|()| prepend(&mut self.detections, offered.detections, Detection::name))
            .and_then(|()| prepend(&mut self.pathfinders, offered.pathfinders, Pathfinding::name));
        added.map_err(|name| {
            InputError::new(format!(
                "the plug-in `{command}` offers `{name}`, and that name is taken"
            ))
            .with_help("give it a name of its own")
        })
    }

    /// Refuses a program that offers nothing for such work, since a pass would say nothing of it.
    pub fn check_programs_have_work(
        &self,
        claims: bool,
        detection: bool,
        paths: bool,
    ) -> Result<(), InputError> {
        let offers = (self.claims.iter().map(|it| (it.program(), claims)))
            .chain(self.detections.iter().map(|it| (it.program(), detection)))
            .chain(self.pathfinders.iter().map(|it| (it.program(), paths)));
        let offers = Vec::from_iter(
            offers.filter_map(|(program, is_used)| Some((program?.command(), is_used))),
        );
        let idle = offers.iter().find(|(command, _)| !offers.contains(&(command, true)));
        let Some((command, _)) = idle else { return Ok(()) };
        let help = "give it an input or a pattern of its kind: a strategy needs agents, a detector \
                    vehicles, and a pathfinder walls, as in `town`";
        Err(InputError::new(format!("the plug-in `{command}` would never be called"))
            .with_help(help))
    }

    /// The same, for these scenarios together.
    pub fn check_programs_are_called<'a>(
        &self,
        scenarios: impl Iterator<Item = &'a Scenario> + Clone,
    ) -> Result<(), InputError> {
        let has = |kind| scenarios.clone().any(|it| it.has(kind));
        let has_walls = scenarios.clone().any(Scenario::has_walls);
        self.check_programs_have_work(has(EntityKind::Agent), has(EntityKind::Vehicle), has_walls)
    }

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

/// The error is a name that would be there twice.
fn prepend<T>(known: &mut Vec<T>, new: Vec<T>, name: fn(&T) -> &str) -> Result<(), String> {
    for plug_in in new.into_iter().rev() {
        if known.iter().any(|it| name(it) == name(&plug_in)) {
            return Err(name(&plug_in).into());
        }
        known.insert(0, plug_in);
    }
    Ok(())
}
