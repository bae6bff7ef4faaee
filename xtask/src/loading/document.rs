//! The documents of each harness, and the project in which one of them is put to the test.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, bail};
use run_harness::{Ended, Harness, Setup, Survey};
use serde_json::{Map, Value, json};

use super::sketch::{Field, Object, Sketch};
use super::typescript::interface;
use crate::workspace;

/// The command of the hook whose fate shows whether a document was taken.
pub(super) const WITNESS: &str = "true witness";

/// The folder of a project that is loaded as a plugin.
pub(super) const PLUGIN: &str = "plugin";

const OWN_TYPES: &str = include_str!("types.d.ts");
/// The agent SDK, whose last number is that of the Claude Code that it goes with.
const SDK: &str = "@anthropic-ai/claude-agent-sdk@0.3";
const CODEX_CONFIG: &str = ".codex/config.toml";

/// The texts of a project's files, by their paths.
pub(super) type Files = BTreeMap<String, String>;

/// One kind of config, such as the settings or a handler.
pub(super) struct Document {
    /// The name under which the adapter asks for its form.
    pub(super) name: &'static str,
    pub(super) sketch: Sketch,
    /// The project that has this value for the document, and a witness. `None` if its format
    /// cannot hold the value.
    pub(super) project: fn(&Value) -> Option<Files>,
}

/// The documents of `harness`, with what its published types or the binary itself say of them.
pub(super) fn all(harness: &Harness) -> anyhow::Result<Vec<Document>> {
    match harness.name() {
        "claude-code" => of_claude_code(&sdk_types(&harness.version()?)?),
        "codex" => of_codex(harness),
        other => bail!("the documents of {other} are not described"),
    }
}

fn of_claude_code(sdk_types: &str) -> anyhow::Result<Vec<Document>> {
    let mut settings = interface(sdk_types, "Settings")?;
    let handler = handler_in(&settings).context("the settings have no handlers")?.clone();
    settings.objects[0].fields.retain(|field| field.name != "hooks");
    Ok(vec![
        Document {
            name: "settings",
            sketch: settings,
            project: |settings| Some(files([(".claude/settings.json", with_witness(settings))])),
        },
        Document {
            name: "handler",
            sketch: handler,
            project: |handler| Some(files([(".claude/settings.json", guarded_by(handler))])),
        },
        Document {
            name: "hooks-file",
            sketch: interface(OWN_TYPES, "ClaudeCodeHooksFile")?,
            project: |file| Some(files([("plugin/hooks/hooks.json", with_witness(file))])),
        },
        Document {
            name: "manifest",
            sketch: interface(OWN_TYPES, "ClaudeCodeManifest")?,
            project: |manifest| Some(plugin("plugin/.claude-plugin/plugin.json", manifest)),
        },
    ])
}

fn handler_in(settings: &Sketch) -> Option<&Sketch> {
    let groups = settings.field("hooks")?.objects.first()?.others.as_ref()?;
    groups.items.as_ref()?.field("hooks")?.items.as_deref()
}

/// The declarations in the agent SDK that goes with this `version` of Claude Code.
fn sdk_types(version: &str) -> anyhow::Result<String> {
    let patch = version.rsplit('.').next().unwrap_or_default();
    let folder = workspace::root().join(format!("target/record/sdk-{version}"));
    let types = folder.join("package/sdk.d.ts");
    if !types.exists() {
        fs::create_dir_all(&folder)?;
        let package = format!("{SDK}.{patch}");
        let archive = workspace::stdout(
            Command::new("npm").args(["pack", "--silent", &package]).current_dir(&folder),
        )?;
        workspace::run(
            Command::new("tar")
                .args(["-xzf", archive.trim(), "package/sdk.d.ts"])
                .current_dir(&folder),
        )?;
    }
    Ok(fs::read_to_string(types)?)
}

fn of_codex(harness: &Harness) -> anyhow::Result<Vec<Document>> {
    let mut config = harness.survey(&Setup::new(), |survey| known_keys(survey, &[]))?;
    for table in interface(OWN_TYPES, "CodexTables")?.objects.swap_remove(0).fields {
        config.fields.retain(|field| field.name != table.name);
        config.fields.push(table);
    }
    config.fields.retain(|field| field.name != "hooks");
    let handlers = interface(OWN_TYPES, "CodexHandlers")?;
    Ok(vec![
        Document {
            name: "config",
            sketch: Sketch { objects: vec![config], ..Sketch::default() },
            project: |config| {
                let mut project = files([(".codex/hooks.json", with_witness(&json!({})))]);
                project.insert(CODEX_CONFIG.to_owned(), toml::to_string(config).ok()?);
                Some(project)
            },
        },
        Document {
            name: "handler",
            sketch: handlers.field("handler").context("the types have no handler")?.clone(),
            project: |handler| Some(files([(".codex/hooks.json", guarded_by(handler))])),
        },
        Document {
            name: "hooks-file",
            sketch: interface(OWN_TYPES, "CodexHooksFile")?,
            project: |file| Some(files([(".codex/hooks.json", with_witness(file))])),
        },
        Document {
            name: "manifest",
            sketch: interface(OWN_TYPES, "CodexManifest")?,
            project: |manifest| Some(plugin("plugin/.codex-plugin/plugin.json", manifest)),
        },
    ])
}

/// The keys that Codex shows in the table at `path` once that is there, empty.
fn known_keys(survey: &mut Survey<'_>, path: &[&str]) -> Result<Object, Ended> {
    // Further down there are only the bindings of keys.
    const DEPTH: usize = 2;
    let header = if path.is_empty() { String::new() } else { format!("[{}]", path.join(".")) };
    survey.write(CODEX_CONFIG, &header)?;
    let config = survey.effective_config()?;
    let table = path.iter().fold(&config, |table, key| &table[key]);
    let mut keys: Vec<_> = table.as_object().into_iter().flat_map(Map::keys).collect();
    // What the session itself has set, such as the path of its project, is no key of the config.
    keys.retain(|key| key.chars().all(|char| char.is_ascii_alphanumeric() || char == '_'));
    keys.sort();

    let mut object = Object { fields: Vec::new(), others: Some(Sketch::guess()) };
    for key in keys {
        let mut sketch = Sketch::guess();
        if path.len() < DEPTH {
            sketch.objects.push(known_keys(survey, &[path, &[key.as_str()]].concat())?);
        }
        object.fields.push(Field { name: key.clone(), is_required: false, sketch });
    }
    Ok(object)
}

fn files<const N: usize>(documents: [(&str, Value); N]) -> Files {
    documents.into_iter().map(|(path, value)| (path.to_owned(), value.to_string())).collect()
}

fn with_witness(document: &Value) -> Value {
    let mut document = document.clone();
    if let Value::Object(fields) = &mut document {
        let witness = json!({"type": "command", "command": WITNESS});
        fields.insert("hooks".to_owned(), json!({"SessionStart": [{"hooks": [witness]}]}));
    }
    document
}

/// Under this event, a handler that is refused costs the whole file.
fn guarded_by(handler: &Value) -> Value {
    let mut file = with_witness(&json!({}));
    file["hooks"]["PreToolUse"] = json!([{"hooks": [handler]}]);
    file
}

fn plugin(manifest_path: &str, manifest: &Value) -> Files {
    files([
        (manifest_path, manifest.clone()),
        ("plugin/hooks/hooks.json", with_witness(&json!({}))),
    ])
}

/// Writes `files` below `root`, and returns the setup of a session there.
pub(super) fn set_up(files: &Files, root: &Path) -> anyhow::Result<Setup> {
    for (path, text) in files {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::write(path, text)?;
    }
    let (setup, plugin) = (Setup::new().project(root), root.join(PLUGIN));
    Ok(if plugin.is_dir() { setup.plugin(plugin) } else { setup })
}
