//! The cost of dispatching an event to a host's hooks.

use std::hint::black_box;

use run_hook::host::hari_seldon::{HookDefinition, HookEvent, HookInput, HooksConfig};
use run_hook::host::namzu::{ShellHookEvent, ShellHookInput, ShellHooksConfig};
use run_hook::host::{Dialect, Dispatcher};
use serde_json::json;

use super::measure::{self, Target};

pub(super) fn run() -> anyhow::Result<()> {
    let tools: Vec<_> = (0..1000).map(|number| format!("tool{number}x")).collect();
    let entries: Vec<_> = tools
        .iter()
        .map(|tool| json!({"command": "true", "matcher": format!("{tool}*")}))
        .collect();
    let config = ShellHooksConfig::from_json(&json!({"pre_tool_use": entries}).to_string())?;
    compare("namzu", &Dispatcher::new(config), |tool| {
        let mut event = ShellHookInput::new(ShellHookEvent::PreToolUse, ".", "session");
        event.tool_name = Some(tool.to_owned());
        event
    })?;

    let config = tools.iter().try_fold(HooksConfig::default(), |config, tool| {
        let mut hook = HookDefinition::new(tool, HookEvent::PreToolUse, "true");
        hook.tools.push(format!("{tool}*"));
        config.with_hook(hook)
    })?;
    compare("Hari Seldon", &Dispatcher::new(config), |tool| {
        let mut event = HookInput::new(HookEvent::PreToolUse);
        event.tool_name = Some(tool.to_owned());
        event
    })
}

fn compare<D: Dialect>(
    name: &str,
    dispatcher: &Dispatcher<D>,
    event: impl Fn(&str) -> D::Event,
) -> anyhow::Result<()> {
    let dispatch = |tool| {
        let event = event(tool);
        move || {
            black_box(dispatcher.dispatch(&event));
            Ok(())
        }
    };
    let [spawn, hit, miss] = measure::interleaved(
        500,
        [&mut measure::plain_spawn, &mut dispatch("tool7x"), &mut dispatch("other")],
    )?;
    measure::report(
        &format!("{name}: one hook of 1,000 over a plain spawn ({spawn:.0?})"),
        hit.div_duration_f64(spawn),
        Target::AtMost(1.15),
    );
    measure::report(
        &format!("{name}: none of 1,000 over a plain spawn"),
        miss.div_duration_f64(spawn),
        Target::AtMost(0.05),
    );
    Ok(())
}
