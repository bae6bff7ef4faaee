//! Ending runs from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Ends every run that was given a clone of it.
///
/// ```
/// use run_script::{CancelToken, Exit, RunOptions, run_script};
///
/// let token = CancelToken::new();
/// let options = RunOptions::new().cancel_token(token.clone());
/// let run = std::thread::spawn(move || run_script("sleep 60", &options));
/// token.cancel();
/// assert_eq!(run.join().unwrap()?.exit, Exit::Cancelled);
/// # Ok::<(), run_script::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Ends the runs in progress and keeps later ones from starting. Safe in a signal handler.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called on any clone.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
