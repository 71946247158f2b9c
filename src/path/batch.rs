//! Puts one tick's questions to a pathfinder, on all threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::corners::is_straight;
use super::pathfinder::BoxedPathfinder;
use super::paths::Paths;
use crate::model::{Cell, InputError, PlugInFault, TickError, Walls, Workers};

/// A thread takes this many single searches at a time.
const SEARCHED_TOGETHER: usize = 16;
/// Memory is checked after this many jobs.
const JOBS_TOGETHER: usize = 256;

/// Questions sort by their goal, so that a crowd's are together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Question {
    pub goal: Cell,
    pub start: Cell,
}

/// Sorted questions that all differ, and a path for each, as [`Paths::push`] takes it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Batch {
    pub questions: Vec<Question>,
    pub paths: Paths,
}

/// A loaded pathfinder, and a clone of it for each thread.
pub(crate) struct Searchers {
    loaded: Mutex<Box<dyn BoxedPathfinder>>,
    idle: Mutex<Vec<Box<dyn BoxedPathfinder>>>,
    /// Whether it must be called from the thread that runs the tick.
    is_serial: bool,
}

/// Some questions that one thread answers. An error says what the pathfinder did wrong.
struct Job<'a> {
    questions: &'a [Question],
    paths: Result<Paths, String>,
}

impl Searchers {
    pub fn new(pathfinder: Box<dyn BoxedPathfinder>, is_serial: bool) -> Self {
        Self { loaded: Mutex::new(pathfinder), idle: Mutex::default(), is_serial }
    }

    pub fn load(&mut self, walls: &Walls, workers: &Workers) {
        lock(&self.idle).clear();
        let load = || lock(&self.loaded).load(walls);
        if self.is_serial {
            load()
        } else {
            workers.install(load)
        }
        lock(&self.idle).resize_with(workers.threads(), || lock(&self.loaded).clone());
    }

    /// Fills in the batch's paths. Now and then it tells `make_room` how many cells they have so far.
    pub fn answer(
        &self,
        walls: &Walls,
        workers: &Workers,
        batch: &mut Batch,
        make_room: &mut dyn FnMut(usize) -> Result<(), InputError>,
    ) -> Result<(), TickError> {
        let job = |questions| Job { questions, paths: Ok(Paths::default()) };
        let by_goal = batch.questions.chunk_by(|one, next| one.goal == next.goal);
        let mut crowds = Vec::from_iter(by_goal.filter(|it| it.len() > 1).map(job));
        self.work(workers, &mut crowds, batch.questions.len(), &|it, all| crowd(it, walls, all));
        crowds.retain(|job| !job.paths.as_ref().is_ok_and(|paths| paths.len() == 0));

        let (mut jobs, mut rest) = (Vec::new(), &batch.questions[..]);
        for crowd in crowds {
            let before = rest.partition_point(|it| *it < crowd.questions[0]);
            jobs.extend(rest[..before].chunks(SEARCHED_TOGETHER).map(job));
            rest = &rest[before + crowd.questions.len()..];
            jobs.push(crowd);
        }
        jobs.extend(rest.chunks(SEARCHED_TOGETHER).map(job));
        for jobs in jobs.chunks_mut(JOBS_TOGETHER) {
            self.work(workers, jobs, batch.questions.len(), &|it, all| singly(it, walls, all));
            for job in jobs {
                let paths = std::mem::replace(&mut job.paths, Ok(Paths::default()));
                batch.paths.append(&paths.map_err(bad_path)?);
            }
            make_room(batch.paths.cells.len())?;
        }
        Ok(())
    }

    /// Does each job that has no answer yet.
    fn work(&self, workers: &Workers, jobs: &mut [Job<'_>], questions: usize, search: &Search<'_>) {
        let work = |job: &mut Job<'_>| {
            if job.paths.as_ref().is_ok_and(|paths| paths.len() == 0) {
                let idle = lock(&self.idle).pop();
                let mut pathfinder = idle.unwrap_or_else(|| lock(&self.loaded).clone());
                job.paths = search(&mut *pathfinder, job.questions);
                lock(&self.idle).push(pathfinder);
            }
        };
        match !self.is_serial
            && workers.threads() > 1
            && jobs.len() > 1
            && questions > SEARCHED_TOGETHER
        {
            true => workers.install(|| jobs.par_iter_mut().for_each(work)),
            false => jobs.iter_mut().for_each(work),
        }
    }
}

type Search<'a> =
    dyn Fn(&mut dyn BoxedPathfinder, &[Question]) -> Result<Paths, String> + Sync + 'a;

fn crowd(
    pathfinder: &mut dyn BoxedPathfinder,
    walls: &Walls,
    questions: &[Question],
) -> Result<Paths, String> {
    let (starts, goal) = (Vec::from_iter(questions.iter().map(|it| it.start)), questions[0].goal);
    let mut paths = Paths::default();
    pathfinder.find_many(walls, &starts, goal, &mut paths);
    if paths.len() != 0 && paths.len() != starts.len() {
        return Err(format!("gave {} paths to {goal} for {} starts", paths.len(), starts.len()));
    }
    (0..paths.len()).try_for_each(|index| check(walls, questions[index], paths.get(index)))?;
    Ok(paths)
}

fn singly(
    pathfinder: &mut dyn BoxedPathfinder,
    walls: &Walls,
    questions: &[Question],
) -> Result<Paths, String> {
    let (mut paths, mut path) = (Paths::default(), Vec::with_capacity(64));
    for &question in questions {
        path.clear();
        pathfinder.find(walls, question.start, question.goal, &mut path);
        check(walls, question, &path)?;
        if let Some(&last) = path.last().filter(|&&last| last != question.goal) {
            return Err(question.fault(&format!("ends at {last}")));
        }
        let is_kept = |&at: &usize| {
            at == 0 || at + 1 == path.len() || !is_straight([path[at - 1], path[at], path[at + 1]])
        };
        paths.cells.extend((0..path.len()).filter(is_kept).map(|at| path[at]));
        paths.ends.push(paths.cells.len());
    }
    Ok(paths)
}

/// Only what would make a path impossible to walk: the rest is for the audit to find.
fn check(walls: &Walls, question: Question, path: &[Cell]) -> Result<(), String> {
    if let Some(first) = path.first().filter(|&&first| first != question.start) {
        return Err(question.fault(&format!("begins at {first}")));
    }
    let outside = path.iter().find(|&&cell| walls.index(cell).is_none());
    outside.map_or(Ok(()), |cell| Err(question.fault(&format!("has {cell}, outside the grid"))))
}

impl Question {
    /// Sorts as the question does, with one comparison.
    #[inline]
    pub fn key(self) -> u128 {
        let parts = [self.goal.x, self.goal.y, self.start.x, self.start.y];
        parts.into_iter().fold(0, |key, part| key << 32 | u128::from(part as u32))
    }

    pub fn fault(self, what: &str) -> String {
        format!("gave a path from {} to {} that {what}", self.start, self.goal)
    }
}

/// `what` says what the pathfinder did wrong.
pub(super) fn bad_path(what: String) -> TickError {
    TickError::PlugIn(PlugInFault::BadPath(what))
}

/// Ignores poisoning: a plug-in's panic is reported where it happens.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
