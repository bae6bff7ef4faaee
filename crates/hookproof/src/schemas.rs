//! The JSON Schemas of what hookproof reads and writes.

use schemars::{Schema, schema_for};

/// Each schema, with its name.
pub fn all() -> Vec<(&'static str, Schema)> {
    vec![
        ("hook-input", schema_for!(hook_protocol::HookInput)),
        ("hook-output", schema_for!(hook_protocol::HookOutput)),
        ("predict-scenario", schema_for!(crate::predict::Scenario)),
        ("predict-result", output_schema::<crate::predict::Prediction>()),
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
