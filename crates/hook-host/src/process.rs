//! The process of one hook.

use adapters::host::{Launch, Outcome};
use run_script::{CancelToken, Exit, RunOptions, run_script};

/// Runs a hook to its end. A failure to start is part of the outcome.
pub(super) fn start(launch: Launch, is_confined: bool, cancel: Option<&CancelToken>) -> Outcome {
    tracing::debug!(command = launch.command, "starting a hook");
    let mut options = RunOptions::new()
        .stdin(launch.stdin)
        .timeout(launch.timeout)
        .output_cap(launch.output_cap)
        .trusted(!is_confined)
        .keep_children(true);
    for (name, value) in launch.variables {
        options = match value {
            Some(value) => options.env(name, value),
            None => options.env_remove(name),
        };
    }
    if let Some(cwd) = launch.cwd {
        options = options.cwd(cwd);
    }
    if let Some(cancel) = cancel {
        options = options.cancel_token(cancel.clone());
    }

    let mut outcome = Outcome::default();
    match run_script(&launch.command, &options) {
        Ok(result) => {
            outcome.exit_code = result.exit.code();
            outcome.timed_out = result.exit == Exit::TimedOut;
            outcome.cancelled = result.exit == Exit::Cancelled;
            outcome.stdout = result.stdout.text().into_owned();
            outcome.stderr = result.stderr.text().into_owned();
            outcome.elapsed = result.elapsed;
        }
        Err(error) => outcome.spawn_error = Some(crate::launch::describe(&error)),
    }
    outcome
}
