//! The hooks that nobody waits for.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use run_script::CancelToken;

/// The hooks that run in the background. Dropping it kills them.
#[derive(Debug, Default)]
pub(super) struct Background {
    shared: Arc<Shared>,
    pub(super) cancel: CancelToken,
}

#[derive(Debug, Default)]
struct Shared {
    progress: Mutex<Progress>,
    one_ended: Condvar,
}

#[derive(Debug, Default)]
struct Progress {
    running: usize,
    /// The text for the model that nobody has taken yet.
    texts: Vec<String>,
}

/// Counts a hook as running for as long as it lives, however its thread ends.
struct Running(Arc<Shared>);

impl Background {
    /// Calls `run` on a thread of its own, and keeps the texts that it returns.
    pub(super) fn start(
        &self,
        run: impl FnOnce() -> Vec<String> + Send + 'static,
    ) -> io::Result<()> {
        self.shared.progress().running += 1;
        let running = Running(Arc::clone(&self.shared));
        thread::Builder::new().spawn(move || {
            let texts = run();
            running.0.progress().texts.extend(texts);
        })?;
        Ok(())
    }

    /// Takes the texts of the hooks that have ended, after up to `patience` for all to end.
    pub(super) fn take_texts(&self, patience: Duration) -> Vec<String> {
        let Shared { one_ended, .. } = &*self.shared;
        let waited = one_ended.wait_timeout_while(self.shared.progress(), patience, is_busy);
        let (mut progress, _) = waited.unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut progress.texts)
    }
}

fn is_busy(progress: &mut Progress) -> bool {
    progress.running > 0
}

impl Shared {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.progress().running -= 1;
        self.0.one_ended.notify_all();
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.cancel.cancel();
        // A program that exits next would otherwise leave their processes behind.
        drop(self.shared.one_ended.wait_while(self.shared.progress(), is_busy));
    }
}
