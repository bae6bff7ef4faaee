//! The steps of `action.yml`, run as a runner would run them.

use std::collections::BTreeMap;
use std::process::Output;

use anyhow::{Context, ensure};
use serde::Deserialize;

use super::Scratch;
use crate::workspace;

#[derive(Deserialize)]
struct Action {
    inputs: BTreeMap<String, Input>,
    runs: Runs,
}

#[derive(Deserialize)]
struct Input {
    default: String,
}

#[derive(Deserialize)]
struct Runs {
    steps: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Step {
    run: String,
    working_directory: Option<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
}

/// Runs the action on the example with its default inputs, and returns how its last step ended.
pub(super) fn run_on_shop(scratch: &Scratch) -> anyhow::Result<Output> {
    let action: Action = serde_saphyr::from_str(include_str!("../../../action.yml"))?;
    let expand = |text: &str| {
        let text = text.replace("${{ github.action_path }}", &workspace::root().to_string_lossy());
        action.inputs.iter().fold(text, |text, (name, input)| {
            text.replace(&format!("${{{{ inputs.{name} }}}}"), &input.default)
        })
    };
    let run = |step: &Step| {
        let directory = expand(step.working_directory.as_deref().unwrap_or_default());
        scratch
            .command("bash", &scratch.join("shop").join(directory))
            .args(["-eo", "pipefail", "-c", &step.run])
            .envs([("RUNNER_TEMP", scratch.join("")), ("GITHUB_PATH", scratch.join("path"))])
            .envs(step.env.iter().map(|(name, value)| (name, expand(value))))
            .output()
    };
    let (last, earlier) = action.runs.steps.split_last().context("the action has no steps")?;
    for step in earlier {
        let output = run(step)?;
        ensure!(output.status.success(), "a step failed: {output:?}");
    }
    Ok(run(last)?)
}
