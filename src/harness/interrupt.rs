//! A request, from another thread or a signal handler, that a job end early.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The default is never raised.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interrupt(pub Arc<AtomicBool>);

impl Interrupt {
    /// How long a job that waits for another process goes without looking.
    pub const POLL_INTERVAL: Duration = Duration::from_millis(50);

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}
