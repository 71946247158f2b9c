//! One build as a running process, which may die, hang or talk nonsense, and is never left behind.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::protocol::{COMMAND, MARK, Proof, Ran, Ready, Reply, Request, Start, VERSION};
use crate::harness::interrupt::Interrupt;
use crate::model::InputError;

const LONGEST_LINE: u64 = 4 << 20;
/// How many of the last lines that a build printed are quoted when it fails.
const QUOTED: usize = 5;
/// An hour. It keeps every sum of times far from overflow.
const LONGEST_PHASE_NS: u64 = 3_600_000_000_000;

pub(super) struct Child {
    /// `OLD` or `NEW`.
    side: &'static str,
    binary: PathBuf,
    process: process::Child,
    /// Its standard output and error together.
    lines: Receiver<String>,
    last_words: VecDeque<String>,
    timeout: Duration,
    interrupt: Interrupt,
    phases: usize,
}

impl Child {
    pub fn spawn(
        side: &'static str,
        binary: &Path,
        timeout: Duration,
        interrupt: Interrupt,
    ) -> Result<Self, InputError> {
        let (process, output) = launch(binary).map_err(|error| {
            InputError::new(format!("cannot run {side} ({}): {error}", binary.display()))
                .with_help("give the path of a waybench binary, or of your own built on its `Cli`")
        })?;
        let (lines, last_words) = (read_lines(output), VecDeque::new());
        Ok(Self {
            side,
            binary: binary.into(),
            process,
            lines,
            last_words,
            timeout,
            interrupt,
            phases: 0,
        })
    }

    /// Agrees on the protocol and sets it loading. [`ready`](Self::ready) waits for that.
    pub fn start(&mut self, start: Start) -> Result<(), InputError> {
        let not_ours = "both builds must be waybench, or binaries that call `waybench::Cli`";
        match self.receive().map_err(|error| error.with_help(not_ours))? {
            Reply::Hello { protocols } if protocols.contains(&VERSION) => {
                self.send(&Request::Start(Start { protocol: VERSION, ..start }));
                Ok(())
            }
            Reply::Hello { protocols } => Err(self
                .fault(format!("speaks protocols {protocols:?}, and this waybench {VERSION}"))
                .with_help("run `compare` from the newer of the two builds")),
            _ => Err(self.out_of_turn()),
        }
    }

    pub fn ready(&mut self) -> Result<Ready, InputError> {
        let Reply::Ready(ready) = self.receive()? else { return Err(self.out_of_turn()) };
        self.phases = ready.phases.len();
        Ok(ready)
    }

    /// The answer to a [`Request::Run`] of `asked` ticks.
    pub fn ran(&mut self, asked: usize) -> Result<Ran, InputError> {
        let Reply::Ran(ran) = self.receive()? else { return Err(self.out_of_turn()) };
        let count = ran.ticks.len();
        if count > asked || count < asked && !ran.over {
            return Err(self.fault(format!("ran {count} ticks when asked for {asked}")));
        }
        let possible = |tick: &Vec<u64>| {
            tick.len() == self.phases && tick.iter().all(|&time| time <= LONGEST_PHASE_NS)
        };
        match ran.ticks.iter().all(possible) {
            true => Ok(ran),
            false => Err(self.fault("reported impossible timings")),
        }
    }

    /// The answer to a [`Request::Prove`].
    pub fn proof(&mut self) -> Result<Proof, InputError> {
        let Reply::Proof(proof) = self.receive()? else { return Err(self.out_of_turn()) };
        Ok(proof)
    }

    /// If the build has gone, the wait for its reply says how.
    pub fn send(&mut self, request: &Request) {
        let line = serde_json::to_string(request).expect("a request is plain data") + "\n";
        self.process.stdin.as_mut().expect("it is piped").write_all(line.as_bytes()).ok();
    }

    pub fn fault(&self, what: impl Display) -> InputError {
        InputError::new(format!("{} ({}) {what}", self.side, self.binary.display()))
    }

    fn out_of_turn(&self) -> InputError {
        self.fault("answered out of turn")
    }

    fn receive(&mut self) -> Result<Reply, InputError> {
        let asked = Instant::now();
        while let Some(left) = self.timeout.checked_sub(asked.elapsed()) {
            if self.interrupt.is_raised() {
                return Err(self.fault("was interrupted"));
            }
            let line = match self.lines.recv_timeout(left.min(Interrupt::POLL_INTERVAL)) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Err(self.died()),
            };
            match line.split_once(MARK).map(|(_, json)| serde_json::from_str(json)) {
                Some(Ok(Reply::Failed { error })) => {
                    return Err(self.fault(format!("failed: {error}")));
                }
                Some(Ok(reply)) => return Ok(reply),
                Some(Err(error)) => return Err(self.fault(format!("sent a bad reply: {error}"))),
                None => self.overhear(&line),
            }
        }
        Err(self
            .fault(format!("gave no answer for {:?}{}", self.timeout, self.quote()))
            .with_help("if it is only slow, raise --timeout"))
    }

    fn overhear(&mut self, line: &str) {
        if !line.trim().is_empty() {
            self.last_words.push_back(line.trim_end().chars().take(200).collect());
            self.last_words.drain(..self.last_words.len().saturating_sub(QUOTED));
        }
    }

    fn quote(&self) -> String {
        self.last_words.iter().map(|line| format!("\n> {line}")).collect()
    }

    fn died(&mut self) -> InputError {
        let status = self.stop().map_or_else(|error| error.to_string(), |ended| ended.to_string());
        self.fault(format!("ended without answering ({status}){}", self.quote()))
    }

    /// Ends it, and whatever it has started. Only the first call sends a signal, since the
    /// process's number may be another's once it has been waited for.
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

impl Drop for Child {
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
        while output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|n| n > 0)
            && sender.send(String::from_utf8_lossy(&line).into_owned()).is_ok()
        {
            line.clear();
        }
    });
    lines
}
