//! Ctrl-C, SIGTERM and `kill -9`. Each waits for a sign that the work is under way, not for a time.

use std::fs;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::{Ended, Sandbox, cells, number};

/// Work that would go on for hours.
const ENDLESS: &str = "patrol --agents 500 --threads 1 --ticks 100000000";
const SHORT: &str = "patrol --agents 500 --threads 1 --ticks 5";

struct Job(Option<Child>);

impl Job {
    fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut command = sandbox.command(arguments);
        Self(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    fn pid(&self) -> u32 {
        self.0.as_ref().unwrap().id()
    }

    fn has_ended(&mut self) -> bool {
        self.0.as_mut().unwrap().try_wait().unwrap().is_some()
    }

    fn until(mut self, is_under_way: impl Fn() -> bool) -> Self {
        while !is_under_way() {
            assert!(!self.has_ended(), "it ended by itself: {:?}", self.ended());
            std::thread::sleep(Duration::from_millis(2));
        }
        self
    }

    /// Until it has a worker beside its own two threads.
    fn until_simulating(self) -> Self {
        let threads = format!("/proc/{}/task", self.pid());
        self.until(|| fs::read_dir(&threads).unwrap().count() > 2)
    }

    fn send(self, signal: &str) -> Self {
        Sandbox::new().shell(&format!("kill -{signal} {}", self.pid()));
        self
    }

    fn ended(&mut self) -> Ended {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }

    fn stop(self, signal: &str) -> Ended {
        self.send(signal).ended().exits(130)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.iter_mut().for_each(|child| drop((child.kill(), child.wait())));
    }
}

fn lines(sandbox: &Sandbox, file: &str) -> usize {
    fs::read_to_string(sandbox.path(file)).map_or(0, |text| text.matches('\n').count())
}

fn ticking(sandbox: &Sandbox, options: &str) -> Job {
    let job = Job::start(sandbox, &format!("run {ENDLESS} --out out {options}"));
    job.until(|| lines(sandbox, "out/ticks.csv.partial") > 1)
}

#[test]
fn a_run_ends_with_a_tick_and_says_that_it_was_interrupted() {
    for signal in ["INT", "TERM"] {
        let sandbox = Sandbox::new();
        let ended = ticking(&sandbox, "--trace --save s --junit j.xml").stop(signal);
        assert!(ended.stdout.contains("interrupted"));
        let summary = sandbox.csv("out/summary.csv").remove(0);
        assert_eq!(summary["interrupted"], "true");
        assert_eq!(sandbox.csv("out/ticks.csv").len() as f64, number(&summary, "ticks"));
        assert!(!sandbox.path("j.xml").exists());
        sandbox.waybench("audit out/events.csv").exits(0);

        let as_far =
            format!("run patrol --agents 500 --ticks {} --force --out out", summary["ticks"]);
        for options in ["", "--resume s"] {
            sandbox.waybench(&format!("{as_far} {options}")).exits(0);
            let again = cells(&sandbox.csv("out/summary.csv"), "digest interrupted");
            assert_eq!(again, [format!("{} false", summary["digest"])]);
        }
    }
}

#[test]
fn an_interrupted_run_replaces_only_the_snapshot_that_it_went_on_from() {
    let sandbox = Sandbox::new();
    sandbox.waybench(&format!("run {SHORT} --save s")).exits(0);
    let earlier = sandbox.read("s");
    assert!(ticking(&sandbox, "--save s").stop("INT").stderr.contains("earlier snapshot"));
    assert_eq!(sandbox.read("s"), earlier);
    ticking(&sandbox, "--resume ./s --save s --force").stop("INT");
    assert_ne!(sandbox.read("s"), earlier);
}

#[test]
fn a_run_shares_its_files_with_no_other_and_harms_none_when_it_is_killed() {
    let sandbox = Sandbox::new();
    let short = format!("run {SHORT} --out out --force --save s");
    sandbox.waybench(&short).exits(0);
    let earlier = sandbox.files();
    let job = ticking(&sandbox, "--force --save s");
    assert!(sandbox.waybench(&short).exits(2).stderr.contains("another command is writing"));
    drop(job);
    let mut left = sandbox.files();
    left.retain(|name, _| !name.ends_with(".partial"));
    assert_eq!(left, earlier);
    sandbox.waybench(&short).exits(0);
    assert!(sandbox.files().keys().eq(earlier.keys()));
}

#[test]
fn an_interrupted_check_blesses_nothing() {
    let sandbox = Sandbox::new();
    sandbox.waybench(&format!("check --bless {SHORT}")).exits(0);
    let earlier = sandbox.files();
    for bless in ["--bless", ""] {
        let job = Job::start(&sandbox, &format!("check {bless} {ENDLESS} --markdown m.md"));
        assert!(job.until_simulating().stop("INT").stdout.contains("no verdict"));
        assert_eq!(sandbox.files(), earlier);
    }
}

#[test]
fn an_interrupted_campaign_keeps_its_whole_runs_and_is_not_merged() {
    for (command, file) in [
        ("sweep patrol --agents 50 --ticks 50 --seeds 1000000", "out/sweep.csv"),
        ("stress --pattern spread --agents 50 --ticks 50 --seconds 1000000", "out/stress.csv"),
    ] {
        let sandbox = Sandbox::new();
        let job = Job::start(&sandbox, &format!("{command} --threads 1 --out out"));
        assert!(
            job.until(|| lines(&sandbox, file) > 2).stop("TERM").stdout.contains("interrupted")
        );
        assert!(sandbox.csv(file).iter().all(|row| row["ticks"] == "50"));
        assert!(sandbox.waybench("merge out --out all").exits(2).stderr.contains("unfinished"));
    }
}

#[test]
fn a_campaign_does_not_wait_for_its_run_to_end() {
    let stress = "stress --pattern spread --agents 50 --threads 1 --ticks 100000000";
    for (command, file) in [(&*format!("sweep {ENDLESS}"), "sweep.csv"), (stress, "stress.csv")] {
        let sandbox = Sandbox::new();
        let job = Job::start(&sandbox, &format!("{command} --out ."));
        job.until(|| lines(&sandbox, file) == 1).until_simulating().stop("INT");
        assert_eq!(lines(&sandbox, file), 1);
    }
}

#[test]
fn an_interrupted_comparison_leaves_no_build_running() {
    let sandbox = Sandbox::new();
    sandbox.shell("printf '#!/bin/sh\necho $$ >> pids; exec sleep 600' > hung; chmod +x hung");
    let job = Job::start(&sandbox, "compare hung hung --timeout 600 --out out");
    job.until(|| lines(&sandbox, "pids") == 2).stop("TERM");
    sandbox.shell("for pid in $(cat pids); do [ ! -e /proc/$pid ]; done; [ ! -e out ]");
}

#[test]
fn an_interrupted_comparison_keeps_what_it_has_and_gives_no_verdict() {
    // The build hangs once it has been started so many times, which is twice for each pair.
    let interrupt = |starts: usize, options: &str| {
        let sandbox = Sandbox::new();
        let build = format!(
            "#!/bin/sh\necho >> starts; [ $(wc -l < starts) -gt {starts} ] && exec sleep 600\n\
             exec '{}' lockstep",
            env!("CARGO_BIN_EXE_waybench")
        );
        sandbox.write("text", build).shell("cp text build; chmod +x build");
        let options = format!("{SHORT} --timeout 600 --seconds 600 --out . {options}");
        let job = Job::start(&sandbox, &format!("compare build build {options}"));
        job.until(|| lines(&sandbox, "starts") > starts).stop("INT");
        sandbox
    };
    let sandbox = interrupt(8, "--junit j.xml");
    let rows = cells(&sandbox.csv("compare.csv"), "pairs verdict interrupted");
    assert_eq!(rows, ["2 inconclusive true"]);
    let reason = cells(&sandbox.csv("compare.csv"), "reason");
    assert_eq!(reason, ["it was interrupted, so there is no verdict"]);
    assert!(!sandbox.path("j.xml").exists());
    assert!(!interrupt(6, "--calibrate").path("calibration.csv").exists());
}

#[test]
fn a_second_signal_ends_what_cannot_get_to_the_end_of_a_tick() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkfifo stuck");
    let mut job = Job::start(&sandbox, "check patrol --baseline stuck");
    let _being_read = fs::File::create(sandbox.path("stuck")).unwrap();
    for sent in 0.. {
        if job.has_ended() {
            assert!(sent > 1);
            break;
        }
        job = job.send("INT");
        std::thread::sleep(Duration::from_millis(150));
    }
    job.ended().exits(130);
}

#[test]
fn a_command_with_nothing_to_keep_ends_at_the_first_signal() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkfifo stuck");
    let job = Job::start(&sandbox, "audit stuck");
    let _being_read = fs::File::create(sandbox.path("stuck")).unwrap();
    job.stop("TERM");
}
