//! A case, spelled out as the events that a harness sends and the files that are there by then.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::vocabulary::Fact;
use adapters::{Harness, Session};
use hook_protocol::HookInput;
use run_hook::{FileToolOptions, file_tool_events};
use serde_json::{Map, Value};

use super::format::Case;
use super::report::Spelling;

/// The fields of a tool's input that make a call a file event.
pub(super) const PATH_FIELDS: [&str; 2] = ["file_path", "notebook_path"];

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// One run of a case.
#[derive(Debug)]
pub(super) struct Scene<'a> {
    pub(super) case: &'a Case,
    pub(super) spelling: Option<Spelling>,
    pub(super) event: HookInput,
    pub(super) files: BTreeMap<PathBuf, String>,
    pub(super) env: BTreeMap<String, String>,
    /// The file of the project that the call has just written, if the event follows a write.
    pub(super) written: Option<(PathBuf, String)>,
}

/// The marks in a case that stand for the places of a session.
pub(super) fn placeholders(session: &Session) -> [(&'static str, &str); 2] {
    [("{{project}}", &session.project), ("{{home}}", &session.home)]
}

/// `fields`, with `change` made to every string in them.
pub(super) fn map_strings(
    fields: &Map<String, Value>,
    change: &impl Fn(&str) -> String,
) -> Map<String, Value> {
    fn map(value: &Value, change: &impl Fn(&str) -> String) -> Value {
        match value {
            Value::String(text) => change(text).into(),
            Value::Array(items) => items.iter().map(|item| map(item, change)).collect(),
            Value::Object(fields) => map_strings(fields, change).into(),
            other => other.clone(),
        }
    }
    fields.iter().map(|(name, value)| (name.clone(), map(value, change))).collect()
}

impl<'a> Scene<'a> {
    /// The runs of `case`: two for a file event, and one for any other.
    pub(super) fn all_of(case: &'a Case, session: &Session) -> Vec<Self> {
        let fill = |text: &str| {
            placeholders(session)
                .iter()
                .fold(text.to_owned(), |text, (mark, place)| text.replace(mark, place))
        };
        let (input, fields) = (map_strings(&case.input, &fill), map_strings(&case.fields, &fill));
        let written = written_file(case, &input, session.project.as_ref());
        let scene = |(spelling, mut event): (_, HookInput)| {
            for (key, value) in fields.clone() {
                event = if case.is_shared {
                    case.harness().with_field_like(event, &key, value)
                } else {
                    event.with(&key, value)
                };
            }
            Self {
                case,
                spelling,
                written: written
                    .clone()
                    .filter(|_| case.harness().field(Fact::Response, &event).is_some()),
                event,
                files: case
                    .files
                    .iter()
                    .map(|(path, text)| (fill(path).into(), fill(text)))
                    .collect(),
                env: case.env.iter().map(|(name, value)| (name.clone(), fill(value))).collect(),
            }
        };
        events(case, input, session).into_iter().map(scene).collect()
    }

    pub(super) fn timeout(&self) -> Duration {
        self.case.timeout.map_or(DEFAULT_TIMEOUT, Duration::from_secs_f64)
    }
}

fn written_file(
    case: &Case,
    input: &Map<String, Value>,
    project: &Path,
) -> Option<(PathBuf, String)> {
    let path = project.join(Harness::file_in(case.tool.as_deref(), input)?);
    let content = Harness::content_in(input)?;
    path.starts_with(project).then(|| (path, content.to_owned()))
}

fn events(
    case: &Case,
    input: Map<String, Value>,
    session: &Session,
) -> Vec<(Option<Spelling>, HookInput)> {
    let harness = case.harness();
    let Some(path) = Harness::file_in(case.tool.as_deref(), &input) else {
        let input = (!input.is_empty()).then(|| input.into());
        return vec![(None, harness.tool_event(&case.event, case.tool.as_deref(), input, session))];
    };
    let mut options =
        FileToolOptions::new().harness(harness).root(&session.project).event(&case.event);
    if let Some(tool) = &case.tool {
        options = options.tool(tool);
    }
    let options =
        input.iter().fold(options, |options, (field, value)| options.input(field, value.clone()));
    let [relative, absolute] = file_tool_events(path, &options);
    if case.absolute_only || relative == absolute {
        vec![(None, absolute)]
    } else {
        vec![(Some(Spelling::Relative), relative), (Some(Spelling::Absolute), absolute)]
    }
}
