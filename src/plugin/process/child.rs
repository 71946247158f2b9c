//! One process of a program. It may crash, hang or talk nonsense, and is killed on drop.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{self, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::Launch;
use super::group::{Group, is_killed};
use super::offer::Offer;
use super::stderr::Stderr;
use super::wire::{HEADER_BYTES, Malformed, Reply};
use crate::model::{InputError, PlugInFault, TickError, quoted_lines};

const GREETING: &str = "waybench plug-in ";
const VERSION: &str = "1";
/// What a program may print before its greeting.
const MAX_PREAMBLE_BYTES: u64 = 1 << 20;
const MAX_REPLY_BYTES: u32 = 1 << 30;
/// How long a process has to exit once its input or its output is closed.
const EXIT_TIME: Duration = Duration::from_secs(5);
/// A coarse clock may add this much to the time that a program reports.
const CLOCK_STEP: Duration = Duration::from_millis(20);
/// By default these two report and go on, so no case could be blamed.
const SANITIZERS: [(&str, &str); 2] =
    [("UBSAN_OPTIONS", "halt_on_error=1:print_stacktrace=1"), ("TSAN_OPTIONS", "halt_on_error=1")];
const HOW_TO_START: &str = "give an executable and its arguments in one pair of quotes, as in --plugin \
                            \"python3 mine.py\"; no shell runs, so `~` and `NAME=VALUE` mean nothing";
const USE_AN_ADAPTER: &str = "build it on a file from adapters/, and have it call `serve`";

pub(super) struct Child {
    command: String,
    process: process::Child,
    group: Arc<Group>,
    output: BufReader<ChildStdout>,
    stderr: Stderr,
    /// The body of the latest reply.
    reply: Vec<u8>,
    /// The plug-in of which it has an instance.
    pub offer: Option<usize>,
    /// The fingerprint of the scenario whose course its detector has.
    pub course: Option<u64>,
    /// Of that instance's calls that have returned.
    slowest_call: Duration,
}

pub(super) enum NoReply {
    Ended,
    Malformed(Malformed),
}

impl From<io::Error> for NoReply {
    fn from(_: io::Error) -> Self {
        Self::Ended
    }
}

impl Child {
    pub fn start(launch: &Launch) -> Result<(Self, Vec<Offer>), InputError> {
        let Launch { command, timeout, echoes } = launch.clone();
        let mut parsed = parse(&command)?;
        let (group, mut process) = Group::spawn(&mut parsed).map_err(|error| {
            let program = parsed.get_program().display();
            InputError::new(format!("cannot start the plug-in `{command}`: {program}: {error}"))
                .with_help(HOW_TO_START)
        })?;
        let output = BufReader::new(process.stdout.take().expect("it is piped"));
        let stderr = Stderr::read(process.stderr.take().expect("it is piped"), echoes);
        let (group, (reply, offer, course, slowest_call)) = (Arc::new(group), Default::default());
        let mut child =
            Self { command, process, group, output, stderr, reply, offer, course, slowest_call };

        let (group, (greeting, greeted)) = (child.group(), channel::<()>());
        let timer = thread::spawn(move || {
            let is_late = greeted.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout);
            is_late.then(|| group.kill()).is_some()
        });
        let offers = child.greet();
        drop(greeting);
        if timer.join().unwrap_or(false) {
            let error = child.stop_for(format!("sent no greeting in {} s", timeout.as_secs_f64()));
            return Err(error.with_help(format!("{USE_AN_ADAPTER}, or raise --timeout")));
        }
        offers.map(|offers| (child, offers))
    }

    fn greet(&mut self) -> Result<Vec<Offer>, InputError> {
        let (mut preamble, mut line) = (self.output.by_ref().take(MAX_PREAMBLE_BYTES), Vec::new());
        let mut version = None;
        while version.is_none() && preamble.read_until(b'\n', &mut line).is_ok_and(|it| it > 0) {
            let text = String::from_utf8_lossy(&line);
            let is_number = |text: &str| text.trim().parse::<u32>().is_ok();
            let (printed, greeting) =
                text.rsplit_once(GREETING).filter(|it| is_number(it.1)).unzip();
            self.stderr.add(printed.unwrap_or(&text).as_bytes());
            version = greeting.map(|version| version.trim().to_owned());
            line.clear();
        }
        let received = match version {
            Some(version) if version == VERSION => self.receive(b"OFFR"),
            Some(other) => {
                let cause = format!("speaks protocol {other}, and not {VERSION}");
                return Err(self.stop_for(cause).with_help("copy the adapter of this waybench"));
            }
            None if preamble.limit() == 0 => {
                return Err(self
                    .stop_for("prints, and sends no greeting")
                    .with_help(USE_AN_ADAPTER));
            }
            None => Err(NoReply::Ended),
        };
        match received.and_then(|()| self.read_body(Offer::read_all).map_err(NoReply::Malformed)) {
            Ok((_, offers)) => Ok(offers),
            Err(NoReply::Malformed(Malformed(what))) => {
                Err(self.stop_for(format!("sent a bad offer: {what}")))
            }
            Err(NoReply::Ended) => {
                let status = self.wait();
                let error = self.stop_for(format!("{} before it offered anything", ended(status)));
                let is_fine = status.is_some_and(|status| status.success());
                Err(if is_fine { error.with_help(USE_AN_ADAPTER) } else { error })
            }
        }
    }

    pub fn group(&self) -> Arc<Group> {
        Arc::clone(&self.group)
    }

    /// Notes that it is about to make a new instance.
    pub fn begin(&mut self, offer: usize) {
        (self.offer, self.course, self.slowest_call) = (Some(offer), None, Duration::ZERO);
    }

    /// Sends a request and waits for its reply. Returns how long that took.
    pub fn exchange(&mut self, request: &[u8]) -> Result<Duration, NoReply> {
        let started = Instant::now();
        // If it has ended, the read says so.
        self.process.stdin.as_mut().expect("it is piped").write_all(request).ok();
        #[cfg(unix)]
        self.poll_briefly();
        self.receive(&request[..4]).map(|()| started.elapsed())
    }

    /// Most replies come sooner than a core that has gone to sleep would wake. Idle rayon workers spin as long.
    #[cfg(unix)]
    fn poll_briefly(&self) {
        let until = Instant::now() + Duration::from_micros(100);
        while rustix::io::ioctl_fionread(self.output.get_ref()) == Ok(0) && Instant::now() < until {
            thread::yield_now();
        }
    }

    fn receive(&mut self, tag: &[u8]) -> Result<(), NoReply> {
        let malformed = |what| Err(NoReply::Malformed(Malformed(what)));
        // Checked before the header is whole, since a short print would never fill it.
        let start = self.output.fill_buf()?;
        if start.iter().zip(tag).any(|(got, wanted)| got != wanted) {
            return malformed(format!(
                "it begins \"{}\"",
                start[..start.len().min(40)].escape_ascii()
            ));
        }
        let mut header = [0; HEADER_BYTES];
        self.output.read_exact(&mut header)?;
        let [_, size]: [u32; 2] = bytemuck::cast(header);
        if size > MAX_REPLY_BYTES {
            return malformed(format!("it has {size} bytes, and the limit is {MAX_REPLY_BYTES}"));
        }
        self.reply.clear();
        let read = self.output.by_ref().take(size.into()).read_to_end(&mut self.reply)?;
        if read == size as usize { Ok(()) } else { Err(NoReply::Ended) }
    }

    /// Reads the reply of an [exchange](Self::exchange), and returns the time that it reports.
    pub fn decode(
        &mut self,
        tag: &[u8; 4],
        exchanged: Result<Duration, NoReply>,
        read: impl FnOnce(&mut Reply<'_>) -> Result<(), Malformed>,
    ) -> Result<Duration, TickError> {
        let decoded = exchanged.and_then(|took| {
            self.slowest_call = self.slowest_call.max(took);
            let (spent, ()) = self.read_body(read).map_err(NoReply::Malformed)?;
            let impossible = || Malformed(format!("it reports {spent:?} for a call of {took:?}"));
            let is_possible = spent <= took * 2 + CLOCK_STEP;
            if is_possible { Ok(spent) } else { Err(NoReply::Malformed(impossible())) }
        });
        decoded.map_err(|no_reply| match no_reply {
            NoReply::Ended => {
                let ended = ended(self.wait());
                TickError::PlugIn(PlugInFault::Crash {
                    ended,
                    is_at_exit: false,
                    stderr: self.stop(),
                })
            }
            NoReply::Malformed(Malformed(what)) => {
                let cause = format!("sent a bad reply to {}: {what}", tag.escape_ascii());
                self.stop_for(cause).with_help("docs/protocol.md has the messages").into()
            }
        })
    }

    fn read_body<T>(
        &self,
        read: impl FnOnce(&mut Reply<'_>) -> Result<T, Malformed>,
    ) -> Result<(Duration, T), Malformed> {
        let mut reply = Reply(&self.reply);
        let body = (Duration::from_nanos(reply.get()?), read(&mut reply)?);
        if reply.0.is_empty() { Ok(body) } else { Err(Malformed("it is too long".into())) }
    }

    pub fn hung(&mut self, limit: Duration) -> PlugInFault {
        // It may have died long ago, while a process that it started kept its output open.
        let (died, stderr) = (self.wait().filter(|&status| !is_killed(status)), self.stop());
        match died {
            None => PlugInFault::Killed { limit, slowest_call: self.slowest_call, stderr },
            Some(_) => PlugInFault::Crash { ended: ended(died), is_at_exit: false, stderr },
        }
    }

    /// Closes its input. One that then lingers has answered everything, and is only killed.
    pub fn finish(mut self) -> Result<(), PlugInFault> {
        self.process.stdin = None;
        match self.wait().filter(|status| !status.success()) {
            None => Ok(()),
            failed => Err(PlugInFault::Crash {
                ended: ended(failed),
                is_at_exit: true,
                stderr: self.stop(),
            }),
        }
    }

    pub fn error(&self, what: impl Display) -> InputError {
        InputError::new(format!("the plug-in `{}` {what}", self.command))
    }

    fn stop_for(&mut self, what: impl Display) -> InputError {
        let stderr = quoted_lines(&self.stop());
        self.error(format!("{what}{stderr}"))
    }

    /// `None` if it is still running after [`EXIT_TIME`].
    fn wait(&mut self) -> Option<ExitStatus> {
        let started = Instant::now();
        while started.elapsed() < EXIT_TIME && self.process.try_wait().ok()?.is_none() {
            thread::sleep(started.elapsed() / 8);
        }
        self.process.try_wait().ok()?
    }

    /// Returns the end of its standard error.
    fn stop(&mut self) -> Vec<String> {
        self.group.kill();
        self.process.kill().ok();
        self.process.wait().ok();
        self.stderr.end()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.stop();
    }
}

/// The words are split as a Unix shell would, but no shell runs.
fn parse(line: &str) -> Result<Command, InputError> {
    let words = match Path::new(line).is_file() {
        true => Some(vec![line.to_owned()]),
        false if cfg!(windows) => shlex::split(&line.replace('\\', "/")),
        false => shlex::split(line),
    };
    let Some([program, arguments @ ..]) = words.as_deref() else {
        let what = if words.is_some() { "is empty" } else { "has a quote that is not closed" };
        return Err(InputError::new(format!("the plug-in's command `{line}` {what}")));
    };
    // A bare name means the file here if there is one, and else a command on the PATH.
    let program = Path::new(program);
    let mut command =
        Command::new(if program.is_file() { Path::new(".").join(program) } else { program.into() });
    command.args(arguments).env("WAYBENCH_PLUGIN", VERSION);
    for (variable, ours) in SANITIZERS {
        // The user's come last, and so win.
        command.env(variable, format!("{ours}:{}", env::var(variable).unwrap_or_default()));
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Ok(command)
}

fn ended(status: Option<ExitStatus>) -> String {
    status.map_or("closed its standard output".into(), |status| format!("ended ({status})"))
}
