//! What a process prints. It is read as it comes, or a full pipe would stop the process.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::ChildStderr;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::lock;

const KEPT_BYTES: usize = 64 << 10;
const QUOTED_LINES: usize = 20;
const QUOTED_WIDTH: usize = 200;
/// A process that has left the group may keep the pipe open.
const DRAIN_TIME: Duration = Duration::from_secs(1);

pub(super) struct Stderr {
    sink: Sink,
    /// Disconnected at the end of the pipe.
    reading: Receiver<()>,
}

#[derive(Clone)]
enum Sink {
    Echoed,
    Kept(Arc<Mutex<VecDeque<u8>>>),
}

impl Stderr {
    pub fn read(mut pipe: ChildStderr, echoes: bool) -> Self {
        let sink = if echoes { Sink::Echoed } else { Sink::Kept(Arc::default()) };
        let (own, (running, reading)) = (sink.clone(), channel());
        thread::spawn(move || {
            let (_running, mut buffer) = (running, [0; 8192]);
            while let Ok(bytes @ 1..) = pipe.read(&mut buffer) {
                own.add(&buffer[..bytes]);
            }
        });
        Self { sink, reading }
    }

    /// For what it printed to standard output before its greeting.
    pub fn add(&self, bytes: &[u8]) {
        self.sink.add(bytes);
    }

    /// The lines to quote, once the process has ended. None if they were echoed.
    pub fn end(&self) -> Vec<String> {
        self.reading.recv_timeout(DRAIN_TIME).ok();
        let Sink::Kept(kept) = &self.sink else { return Vec::new() };
        excerpt(&String::from_utf8_lossy(lock(kept).make_contiguous()))
    }
}

impl Sink {
    fn add(&self, bytes: &[u8]) {
        let Self::Kept(kept) = self else { return drop(io::stderr().write_all(bytes)) };
        let mut kept = lock(kept);
        kept.extend(bytes);
        let excess = kept.len().saturating_sub(KEPT_BYTES);
        kept.drain(..excess);
    }
}

/// The last lines. But a sanitizer's report says most at its start, and ends in a dump of memory.
fn excerpt(text: &str) -> Vec<String> {
    let mut lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let is_summary = |line: &&str| line.starts_with("SUMMARY: ");
    let is_title = |line: &&str| {
        (line.contains("Sanitizer: ") || line.contains(": runtime error: ")) && !is_summary(line)
    };
    if let Some(title) = lines.iter().position(is_title) {
        let summary = lines.iter().copied().rfind(is_summary);
        let report = lines[title..].iter().copied().take_while(|line| !is_summary(line));
        lines = report.take(QUOTED_LINES - 1).chain(summary).collect();
    }
    let plain = |line: &&str| line.replace('\t', "    ").chars().take(QUOTED_WIDTH).collect();
    lines[lines.len().saturating_sub(QUOTED_LINES)..].iter().map(plain).collect()
}
