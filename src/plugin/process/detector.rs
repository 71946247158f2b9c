//! A program's detector. It has the whole course, so it needs no message to learn the targets that
//! follow a credit.

use std::sync::Mutex;

use bytemuck::cast;
use glam::Vec3;

use super::wire::{Malformed, Request};
use super::{Connection, lock};
use crate::model::Features;
use crate::race::{Detector, Sweeps};
use crate::scenario::{EntityKind, START, Scenario};

pub(super) struct RemoteDetector(Mutex<(Connection, Vec<[u32; 3]>)>);

impl RemoteDetector {
    pub fn new(connection: Connection) -> Self {
        Self(Mutex::new((connection, Vec::new())))
    }
}

impl Detector for RemoteDetector {
    fn supports(&self) -> Features {
        lock(&self.0).0.offer().supports
    }

    fn detect(&self, chunk: &mut Sweeps<'_>) {
        let ((connection, credits), scenario) = (&mut *lock(&self.0), chunk.context.scenario);
        if connection.child().offer.is_none() {
            connection.make(Features::NONE, &[]);
        }
        let fingerprint = scenario.fingerprint.whole;
        if connection.child().course.replace(fingerprint) != Some(fingerprint) {
            connection.tell(b"RACE", |request| write_course(request, scenario));
        }
        let (mut counters, mut opened) = (std::mem::take(chunk.context.counters), 0_u32);
        let (rows, nodes) = (chunk.len() as u32, scenario.race().nodes.len() as u32);
        connection.ask(
            b"MOVE",
            |request| write_moves(request, chunk),
            |reply| {
                credits.clear();
                credits.extend(reply.list::<[u32; 3]>()?);
                let is_wild =
                    |&&[row, node, _]: &&[u32; 3]| row >= rows || node == START || node >= nodes;
                if let Some([row, node, _]) = credits.iter().find(is_wild) {
                    let what =
                        format!("it credits row {row} of {rows} with node {node} of {nodes}");
                    return Err(Malformed(what));
                }
                opened = reply.get()?;
                reply.counts(|name, amount| counters.add(name, amount))
            },
        );
        // A detector is never dropped, and the process must be idle to be finished.
        connection.give_back();

        let exact_tests = *chunk.context.exact_tests + u64::from(opened);
        for &[row, node, at] in &*credits {
            chunk.row(row as usize).credit_node(node, f32::from_bits(at));
        }
        (*chunk.context.exact_tests, *chunk.context.counters) = (exact_tests, counters);
    }

    fn counters(&self) -> Vec<String> {
        lock(&self.0).0.offer().counters.clone()
    }
}

fn write_course(request: &mut Request, scenario: &Scenario) {
    request.list(scenario.groups.iter().map(|group| match group.kind() {
        EntityKind::Vehicle => group.wheels().map(|wheel| wheel.to_array()),
        _ => Default::default(),
    }));
    let nodes = &scenario.race().nodes;
    request.list(nodes.iter().map(|node| {
        let it = node.checkpoint;
        let flags = flags([it.normal.is_some(), node.ends_lap, it.half_size.is_some()]);
        let ([_, left, up], half_size) = (it.axes(), it.half_size.unwrap_or_default());
        let vectors = [it.centre, it.normal.unwrap_or_default(), half_size, left, up];
        let [centre, normal, half_size, left, up] = vectors.map(|it| cast(it.to_array()));
        [[it.id.0, flags, it.radius.to_bits()], centre, normal, half_size, left, up]
    }));
    nodes.iter().for_each(|node| request.slice(&node.targets));
}

fn write_moves(request: &mut Request, chunk: &Sweeps<'_>) {
    let (course, tick) = (chunk.context.scenario.race(), chunk.context.now.tick);
    request.put(chunk.threads as u32);
    chunk.centres().as_flattened().iter().for_each(|column| request.slice(column));
    request.list(chunk.race_states.iter().zip(chunk.orientation).map(|(state, orientation)| {
        let ([before, after], jumped) = orientation.poses(tick, [Vec3::ZERO; 2]);
        let progress = &state.progress;
        let flags = flags([jumped, progress.finished, course.is_last_lap(progress.laps)]);
        let [before, after] = [before, after].map(|pose| cast(pose.rotation.to_array()));
        [[state.vehicle.0, state.group, progress.node, flags], before, after]
    }));
}

/// The first is the lowest bit.
fn flags<const N: usize>(bits: [bool; N]) -> u32 {
    bits.into_iter().rfold(0, |higher, bit| higher << 1 | u32::from(bit))
}
