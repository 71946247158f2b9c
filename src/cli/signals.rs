//! Ctrl-C, and the SIGTERM with which CI and Slurm cancel a job.

use std::io;
use std::sync::Arc;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::console::Exit;
use crate::harness::Interrupt;

static INTERRUPT: LazyLock<Interrupt> = LazyLock::new(Interrupt::default);
/// Whether a signal ends the process. It does while a command has nothing to keep.
static AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));

pub(super) fn listen() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, Exit::Interrupted as i32, AT_ONCE.clone())?;
        flag::register(signal, INTERRUPT.0.clone())?;
    }
    // Caught, it turns `ulimit -f` into a failed write, which is cleaned up and reported.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    heed_the_second()
}

/// From now on the first signal only raises this, and the command must end by itself.
pub(super) fn defer() -> Interrupt {
    AT_ONCE.store(false, SeqCst);
    INTERRUPT.clone()
}

#[cfg(unix)]
fn heed_the_second() -> io::Result<()> {
    /// `timeout` and other wrappers deliver one signal twice, to the process and to its group.
    const ECHO: std::time::Duration = std::time::Duration::from_millis(100);

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    let wait = move || {
        signals.forever().next();
        std::thread::sleep(ECHO);
        AT_ONCE.store(true, SeqCst);
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

#[cfg(not(unix))]
fn heed_the_second() -> io::Result<()> {
    flag::register(SIGINT, AT_ONCE.clone()).map(drop)
}
