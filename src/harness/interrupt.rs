//! A request, from another thread or a signal handler, that a job end early.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The default is never raised.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interrupt(pub Arc<AtomicBool>);

impl Interrupt {
    /// How often a job checks the flag while it waits for another process.
    #[cfg(feature = "cli")]
    pub const POLL_INTERVAL: std::time::Duration = std::time::Duration::from_millis(50);

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}
