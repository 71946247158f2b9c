//! The plug-ins that a program says it has.

use std::sync::Arc;

use super::claims::RemoteStrategy;
use super::detector::RemoteDetector;
use super::pathfinder::RemotePathfinder;
use super::wire::{Malformed, Reply};
use super::{Connection, Program};
use crate::model::{Features, Limits, Promise};
use crate::plugin::{Claims, Detection, Pathfinding};

#[derive(PartialEq)]
pub(super) struct Offer {
    kind: Kind,
    name: String,
    pub promise: Promise,
    pub supports: Features,
    pub factor: Option<f64>,
    ticks: Option<u32>,
    pub counters: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Claims,
    Detector,
    Pathfinder,
}

impl Offer {
    pub fn read_all(reply: &mut Reply<'_>) -> Result<Vec<Self>, Malformed> {
        let offers = reply.each(Self::read)?;
        if offers.is_empty() { Err(Malformed("it has no plug-in".into())) } else { Ok(offers) }
    }

    fn read(reply: &mut Reply<'_>) -> Result<Self, Malformed> {
        let kind = one_of("kind", &[Kind::Claims, Kind::Detector, Kind::Pathfinder], reply)?;
        let name = reply.text()?.to_owned();
        let promise = one_of("promise", &[Promise::Exact, Promise::Racing, Promise::Loose], reply)?;
        let supports = Features::from_bits(reply.get()?);
        let factor = Some(reply.get::<f64>()?).filter(|&factor| factor != 0.0);
        let ticks = Some(reply.get()?).filter(|&ticks| ticks != u32::MAX);
        let counters = reply.each(|reply| reply.text().map(String::from))?;
        if name.is_empty() || name.contains(|it: char| it == ',' || it.is_control()) {
            return Err(Malformed(format!("the name {name:?} cannot be given in a list of names")));
        } else if let Some(factor) = factor.filter(|it| !(1.0..=f32::MAX.into()).contains(it)) {
            return Err(Malformed(format!("`{name}` has a factor of {factor}, and not 1 or more")));
        }
        Ok(Self { kind, name, promise, supports, factor, ticks, counters })
    }

    pub fn limits(&self) -> Limits {
        Limits { factor: self.factor.map(|factor| factor as f32), ticks: self.ticks }
    }
}

fn one_of<T: Copy>(what: &str, known: &[T], reply: &mut Reply<'_>) -> Result<T, Malformed> {
    let number: u32 = reply.get()?;
    let unknown = || Malformed(format!("there is no {what} {number}"));
    known.get(number as usize).copied().ok_or_else(unknown)
}

/// In the program's order.
#[derive(Default)]
pub(in crate::plugin) struct Offered {
    pub claims: Vec<Claims>,
    pub detections: Vec<Detection>,
    pub pathfinders: Vec<Pathfinding>,
}

impl Offered {
    pub(super) fn by(program: &Arc<Program>) -> Self {
        let mut offered = Self::default();
        for (index, Offer { kind, name, .. }) in program.offers.iter().enumerate() {
            let (own, program) = (Arc::clone(program), Some(program));
            let connect = move || Connection::new(&own, index);
            match kind {
                Kind::Claims => {
                    let claims = Claims::new(name, move || RemoteStrategy::new(connect()));
                    offered.claims.push(claims.served_by(program));
                }
                Kind::Detector => {
                    let detection = Detection::new(name, RemoteDetector::new(connect()));
                    offered.detections.push(detection.served_by(program));
                }
                Kind::Pathfinder => {
                    let paths = Pathfinding::new(name, move || RemotePathfinder::new(connect()));
                    offered.pathfinders.push(paths.served_by(program));
                }
            }
        }
        offered
    }
}
