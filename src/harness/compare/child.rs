//! One build as a child process. It may crash, hang or send bad replies, and is killed on drop.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use super::Compare;
use super::protocol::{COMMAND, MARK, Proof, Ran, Ready, Reply, Request, Start, VERSION};
use crate::harness::interrupt::Interrupt;
use crate::model::{InputError, quoted_lines};
use crate::results::HandicapKind;

const MAX_LINE_BYTES: u64 = 4 << 20;
/// How many of a build's last output lines are quoted when it fails.
const QUOTED_LINES: usize = 5;
/// An hour. This limit keeps sums of times from overflowing.
const MAX_PHASE_NS: u64 = 3_600_000_000_000;

pub(super) struct Child<'a> {
    job: &'a Compare,
    /// 0 for OLD, 1 for NEW.
    side: usize,
    process: process::Child,
    /// The process's standard output and standard error together.
    lines: Receiver<String>,
    recent_output: VecDeque<String>,
    phases: usize,
}

impl<'a> Child<'a> {
    pub fn spawn(job: &'a Compare, side: usize) -> Result<Self, InputError> {
        let (process, output) = launch(&job.builds[side]).map_err(|error| {
            InputError::new(format!("cannot run {}: {error}", job.label(side)))
                .with_help("give the path of a waybench binary, or of your own built on its `Cli`")
        })?;
        let lines = read_lines(output);
        Ok(Self { job, side, process, lines, recent_output: VecDeque::new(), phases: 0 })
    }

    /// Checks the protocol version, and returns the kinds of handicap that the build has.
    pub fn greet(&mut self) -> Result<Vec<HandicapKind>, InputError> {
        let not_ours = "both builds must be waybench, or binaries that call `waybench::Cli`";
        match self.receive().map_err(|error| error.with_help(not_ours))? {
            Reply::Hello { protocols, handicap_kinds } if protocols.contains(&VERSION) => {
                let known = handicap_kinds.iter().filter_map(|kind| kind.parse().ok());
                Ok(known.chain([HandicapKind::Steady]).collect())
            }
            Reply::Hello { protocols, .. } => Err(self
                .error(format!("speaks protocols {protocols:?}, and this waybench {VERSION}"))
                .with_help("run `compare` from the newer of the two builds")),
            _ => Err(self.unexpected_reply()),
        }
    }

    /// Asks the build to load. [`ready`](Self::ready) waits for it.
    pub fn start(&mut self, start: Start) -> Result<(), InputError> {
        if !self.greet()?.contains(&start.handicap_kind) {
            let error = self.error(format!("has no `{}` handicap", start.handicap_kind));
            return Err(error.with_help("build it with a newer waybench"));
        }
        self.send(&Request::Start(Start { protocol: VERSION, ..start }));
        Ok(())
    }

    pub fn ready(&mut self) -> Result<Ready, InputError> {
        let Reply::Ready(ready) = self.receive()? else { return Err(self.unexpected_reply()) };
        self.phases = ready.phases.len();
        Ok(ready)
    }

    /// Runs `asked` ticks, or fewer at the scenario's end.
    pub fn run(&mut self, asked: usize) -> Result<Ran, InputError> {
        self.send(&Request::Run { ticks: asked });
        let Reply::Ran(ran) = self.receive()? else { return Err(self.unexpected_reply()) };
        let count = ran.ticks.len();
        if count > asked || count < asked && !ran.over {
            return Err(self.error(format!("ran {count} ticks when asked for {asked}")));
        }
        let possible = |tick: &Vec<u64>| {
            tick.len() == self.phases && tick.iter().all(|&time| time <= MAX_PHASE_NS)
        };
        match ran.ticks.iter().all(possible) {
            true => Ok(ran),
            false => Err(self.error("reported impossible timings")),
        }
    }

    /// The answer to a [`Request::Prove`].
    pub fn proof(&mut self) -> Result<Proof, InputError> {
        let Reply::Proof(proof) = self.receive()? else { return Err(self.unexpected_reply()) };
        Ok(proof)
    }

    /// Ignores write errors: if the build has exited, the next `receive` reports why.
    pub fn send(&mut self, request: &Request) {
        let line = serde_json::to_string(request).expect("a request is plain data") + "\n";
        self.process.stdin.as_mut().expect("it is piped").write_all(line.as_bytes()).ok();
    }

    pub fn error(&self, what: impl Display) -> InputError {
        InputError::new(format!("{} {what}", self.job.label(self.side)))
    }

    fn unexpected_reply(&self) -> InputError {
        self.error("answered out of turn")
    }

    fn receive(&mut self) -> Result<Reply, InputError> {
        let asked = Instant::now();
        while let Some(left) = self.job.timeout.checked_sub(asked.elapsed()) {
            if self.job.interrupt.is_raised() {
                return Err(self.error("was interrupted"));
            }
            let line = match self.lines.recv_timeout(left.min(Interrupt::POLL_INTERVAL)) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Err(self.died()),
            };
            match line.split_once(MARK).map(|(_, json)| serde_json::from_str(json)) {
                Some(Ok(Reply::Failed { error })) => {
                    return Err(self.error(format!("failed: {error}")));
                }
                Some(Ok(reply)) => return Ok(reply),
                Some(Err(error)) => return Err(self.error(format!("sent a bad reply: {error}"))),
                None => self.keep_output(&line),
            }
        }
        let cause = format!("gave no answer for {:?}{}", self.job.timeout, self.quoted_output());
        Err(self.error(cause).with_help("if it is only slow, raise --timeout"))
    }

    fn keep_output(&mut self, line: &str) {
        if !line.trim().is_empty() {
            self.recent_output.push_back(line.trim_end().chars().take(200).collect());
            self.recent_output.drain(..self.recent_output.len().saturating_sub(QUOTED_LINES));
        }
    }

    fn quoted_output(&self) -> String {
        quoted_lines(&self.recent_output)
    }

    fn died(&mut self) -> InputError {
        let status = self.stop().map_or_else(|error| error.to_string(), |ended| ended.to_string());
        self.error(format!("ended without answering ({status}){}", self.quoted_output()))
    }

    /// Kills the process and its descendants. Only the first call sends a signal, since the process
    /// id may be reused once it has been waited for.
    fn stop(&mut self) -> io::Result<process::ExitStatus> {
        if let Some(_open_until_killed) = self.process.stdin.take() {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                kill_process_group(Pid::from_child(&self.process), Signal::KILL).ok();
            }
            self.process.kill().ok();
        }
        self.process.wait()
    }
}

impl Drop for Child<'_> {
    fn drop(&mut self) {
        self.stop().ok();
    }
}

fn launch(binary: &Path) -> io::Result<(process::Child, PipeReader)> {
    let (output, writer) = io::pipe()?;
    // A bare name means the file here if there is one, and else a command on the PATH.
    let mut command =
        Command::new(if binary.is_file() { Path::new(".").join(binary) } else { binary.into() });
    command.arg(COMMAND).stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    Ok((command.spawn()?, output))
}

fn read_lines(output: PipeReader) -> Receiver<String> {
    let (sender, lines) = mpsc::sync_channel(16);
    thread::spawn(move || {
        let (mut output, mut line) = (BufReader::new(output), Vec::new());
        while output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|n| n > 0)
            && sender.send(String::from_utf8_lossy(&line).into_owned()).is_ok()
        {
            line.clear();
        }
    });
    lines
}
