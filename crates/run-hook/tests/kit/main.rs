//! The test kit, as a hook's author uses it.

mod assertions;
mod contracts;
mod events;
mod guard;
mod property;

use run_hook::{HookInput, HookOptions, HookRun, run_hook};

fn run(command: &str, event: &HookInput) -> HookRun {
    run_hook(command, event, &options()).unwrap()
}

/// The defaults, with a deadline that a busy machine meets.
fn options() -> HookOptions<'static> {
    HookOptions::new().timeout(std::time::Duration::from_secs(120))
}
