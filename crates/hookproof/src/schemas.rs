//! The JSON Schemas of what hookproof reads and writes.

use adapters::{hari_seldon, namzu};
use schemars::{Schema, schema_for};

use crate::dispatch_result::{Answer, HostedResult};

/// Each schema, with its name.
pub fn all() -> Vec<(&'static str, Schema)> {
    vec![
        ("hook-input", schema_for!(hook_protocol::HookInput)),
        ("hook-output", schema_for!(hook_protocol::HookOutput)),
        ("predict-scenario", schema_for!(crate::predict::Scenario)),
        ("predict-result", output_schema::<crate::predict::Prediction>()),
        ("dispatch-result", output_schema::<Answer<HostedResult>>()),
        ("dispatch-namzu-event", schema_for!(namzu::ShellHookInput)),
        ("dispatch-namzu-result", output_schema::<Answer<namzu::HookResult>>()),
        ("dispatch-hari-seldon-event", schema_for!(hari_seldon::HookInput)),
        ("dispatch-hari-seldon-result", output_schema::<Answer<hari_seldon::HookTriggerResult>>()),
        ("run-report", output_schema::<crate::run_report::RunReport>()),
        ("check-report", output_schema::<crate::check::Report>()),
        ("guard-report", output_schema::<crate::guard::Report>()),
        ("suite", schema_for!(crate::suite::File)),
        ("test-report", output_schema::<crate::suite::Report>()),
    ]
}

fn output_schema<T: schemars::JsonSchema>() -> Schema {
    schemars::generate::SchemaSettings::default()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<T>()
}
