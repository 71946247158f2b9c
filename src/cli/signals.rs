//! Ctrl-C, and the SIGTERM with which CI and Slurm cancel a job.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::console::Exit;
use crate::harness::Interrupt;

static INTERRUPT: LazyLock<Interrupt> = LazyLock::new(Interrupt::default);
/// Whether a signal ends the process at once. True until a command has partial results to save.
static EXIT_NOW: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));

pub(super) fn listen() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, Exit::Interrupted as i32, EXIT_NOW.clone())?;
        flag::register(signal, INTERRUPT.0.clone())?;
    }
    // Catch SIGXFSZ, so that exceeding `ulimit -f` is a failed write, cleaned up and reported.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    exit_on_second_signal()
}

/// From now on, the first signal only raises the returned flag, and the command must stop itself.
pub(super) fn defer() -> Interrupt {
    EXIT_NOW.store(false, SeqCst);
    INTERRUPT.clone()
}

#[cfg(unix)]
fn exit_on_second_signal() -> io::Result<()> {
    /// A signal this soon after the first is ignored: `timeout` and other wrappers deliver one
    /// signal twice, to the process and to its group.
    const DEBOUNCE: std::time::Duration = std::time::Duration::from_millis(100);

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    let wait = move || {
        signals.forever().next();
        std::thread::sleep(DEBOUNCE);
        EXIT_NOW.store(true, SeqCst);
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

#[cfg(not(unix))]
fn exit_on_second_signal() -> io::Result<()> {
    flag::register(SIGINT, EXIT_NOW.clone()).map(drop)
}
