//! The harness's own list of the hooks that it has loaded, against ours.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use adapters::config::{ConfigFile, FaultKind};
use run_harness::{Ended, ListedHook, Listing, Setup, Survey};
use serde_json::Value;

use super::{Finding, Verdict, is_replayable};
use crate::project::{Hook, Project};
use crate::terminal::{inert, shortened};

/// The most of the harness's words that a finding quotes.
const MAX_QUOTED: usize = 600;

/// A harness, a config file, and where a hook starts in it.
type Place = (&'static str, PathBuf, usize);

/// What became of each hook in its real harness.
#[derive(Debug, Default)]
pub(super) struct Census(HashMap<Place, Result<Presence, String>>);

#[derive(Debug, Clone)]
enum Presence {
    /// It is loaded. The tools are those of the session, if the harness names them.
    Loaded { tools: Vec<String> },
    /// It is not, while a control was. These are the harness's words on the config.
    Missing { errors: Vec<String> },
}

impl Census {
    /// Asks each of `binaries` once for each folder in which a session can start.
    pub(super) fn take(
        project: &Project,
        binaries: &HashMap<&'static str, Result<run_harness::Harness, String>>,
    ) -> Self {
        let mut sessions: HashMap<_, Vec<_>> = HashMap::new();
        for hook in project.hooks().filter(|hook| is_replayable(*hook)) {
            sessions.entry((hook.harness.name(), hook.project)).or_default().push(hook);
        }
        let mut census = Self::default();
        for ((name, folder), hooks) in sessions {
            let binary = binaries[name].as_ref().map_err(String::clone);
            if binary.as_ref().is_ok_and(|binary| !binary.lists_hooks()) {
                continue;
            }
            let found = binary.and_then(|binary| presences(binary, folder, &hooks));
            if let Err(cause) = &found {
                eprintln!("warning: {name} was not asked what it loads: {}", inert(cause));
            }
            for (index, hook) in hooks.iter().enumerate() {
                let presence =
                    found.as_ref().map_err(String::clone).and_then(|all| all[index].clone());
                census.0.insert(place(*hook), presence);
            }
        }
        census
    }

    /// Gives a fault, in the harness's words, to each hook that we took for loaded and is not.
    pub(super) fn drop_unloaded(&self, project: &mut Project) {
        for (harness, file) in project.configs_mut() {
            let (mut lost, mut said) = (Vec::new(), String::new());
            for (index, hook) in file.hooks.iter().enumerate() {
                let presence = self.0.get(&(harness.name(), file.path.clone(), hook.span.start));
                if let (None, Some(Ok(Presence::Missing { errors }))) = (hook.dropped, presence) {
                    lost.push(index);
                    said = quotation(errors, file);
                }
            }
            file.refuse(
                &lost,
                &format!("the real {} did not load this, and {said}", harness.title),
            );
        }
    }

    /// Whether `hook` never runs as `finding` says, if the list can tell.
    pub(super) fn verdict(&self, finding: &Finding, hook: Hook<'_>) -> Option<Verdict> {
        let is_about_tools = finding.rule == "tool-not-offered";
        if hook.config.dropped.is_none() && !is_about_tools {
            return None;
        }
        Some(match self.0.get(&place(hook))? {
            Err(reason) => Err(reason.clone()),
            Ok(Presence::Missing { .. }) => Ok(true),
            // The harness lists such a hook, and only fails to start it.
            Ok(_) if hook.config.dropped == Some(FaultKind::Unsupported) => return None,
            Ok(Presence::Loaded { tools }) if is_about_tools => lacks_tools(hook, tools),
            Ok(Presence::Loaded { .. })
                if hook.config.kind == "command" && hook.command().trim().is_empty() =>
            {
                Err("an empty command does nothing, whether it is loaded or not".to_owned())
            }
            Ok(Presence::Loaded { .. }) => Ok(false),
        })
    }
}

fn place(hook: Hook<'_>) -> Place {
    (hook.harness.name(), hook.file.path.clone(), hook.config.span.start)
}

/// What became of each of `hooks` in a session that starts in `folder`.
fn presences(
    binary: &run_harness::Harness,
    folder: &Path,
    hooks: &[Hook<'_>],
) -> Result<Vec<Result<Presence, String>>, String> {
    let mut plugins: Vec<_> = hooks.iter().filter_map(|hook| hook.plugin_root()).collect();
    plugins.sort_unstable();
    plugins.dedup();
    let together = list(binary, folder, &plugins)?;

    let mut alone = HashMap::new();
    let mut is_list_proven = !together.hooks.is_empty();
    let mut presences = Vec::new();
    for hook in hooks {
        let mut listing = &together;
        // Of two plugins with one name the harness loads one, so a lost plugin gets its own start.
        if let Some(plugin) = hook.plugin_root()
            && plugins.len() > 1
            && !is_listed(*hook, listing)
        {
            if !alone.contains_key(plugin) {
                alone.insert(plugin, list(binary, folder, &[plugin])?);
            }
            listing = &alone[plugin];
        }
        if !is_list_proven {
            prove_list(binary, *hook)?;
            is_list_proven = true;
        }
        presences.push(presence(*hook, hooks, listing));
    }
    Ok(presences)
}

fn list(
    binary: &run_harness::Harness,
    folder: &Path,
    plugins: &[&Path],
) -> Result<Listing, String> {
    let setup = plugins.iter().fold(Setup::new().project(folder), Setup::plugin);
    binary.survey(&setup, greet_and_list).map_err(|error| error.to_string())
}

/// A harness names its tools and the errors of its plugins only once it has a prompt.
fn greet_and_list(survey: &mut Survey<'_>) -> Result<Listing, Ended> {
    survey.prompt("Hello.")?;
    survey.list()
}

/// The control for an empty list: in an empty project, the harness lists a hook of ours.
fn prove_list(binary: &run_harness::Harness, like: Hook<'_>) -> Result<(), String> {
    let event = super::replay::start_event(like)?;
    let setup = Setup::new().hook(event, super::replay::group("", "true"));
    let listing = binary.survey(&setup, greet_and_list).map_err(|error| error.to_string())?;
    if listing.hooks.is_empty() {
        return Err("the harness does not list even a control hook".to_owned());
    }
    Ok(())
}

fn presence(hook: Hook<'_>, all: &[Hook<'_>], listing: &Listing) -> Result<Presence, String> {
    let is_in_marketplace = |other: &Hook<'_>| {
        other.file.owner == hook.file.owner && other.file.path.ends_with("marketplace.json")
    };
    if all.iter().any(is_in_marketplace) {
        return Err("its plugin would have to be installed from the marketplace".to_owned());
    }
    if !is_listed(hook, listing) {
        if listing.lacks_plugin && hook.plugin_root().is_some() {
            return Err("its plugin needs another, which is not here".to_owned());
        }
        return Ok(Presence::Missing { errors: listing.errors.clone() });
    }
    let is_loaded_double = |other: &Hook<'_>| {
        other.config.dropped.is_none()
            && other.event().eq_ignore_ascii_case(hook.event())
            && shown_text(*other) == shown_text(hook)
    };
    if hook.config.dropped.is_some() && all.iter().any(is_loaded_double) {
        return Err("the harness's list cannot tell it from another hook".to_owned());
    }
    Ok(Presence::Loaded { tools: listing.tools.clone() })
}

fn is_listed(hook: Hook<'_>, listing: &Listing) -> bool {
    let text = shown_text(hook);
    let is_it = |listed: &ListedHook| {
        listed.is_enabled
            && listed.event.eq_ignore_ascii_case(hook.event())
            && (shows(&listed.text, &text)
                || hook.config.kind == "mcp_tool" && listed.text.contains(&text))
    };
    listing.hooks.iter().any(is_it)
}

/// The text by which a harness lists `hook`.
fn shown_text(hook: Hook<'_>) -> String {
    let key = match hook.config.kind.as_str() {
        "command" => "command",
        "http" => "url",
        "mcp_tool" => "tool",
        _ => "prompt",
    };
    let first = hook.config.options.get(key).and_then(Value::as_str).unwrap_or_default();
    let written = hook.config.options.get("args").filter(|_| hook.config.args.is_some());
    let arguments =
        written.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    std::iter::once(first).chain(arguments).collect::<Vec<_>>().join(" ")
}

/// Whether `listed` is `text`, in which the harness may have filled in variables and spelt out
/// unusual characters.
fn shows(listed: &str, text: &str) -> bool {
    let is_unusual = |c: char| !c.is_ascii() || c.is_ascii_control();
    if !text.contains("${") && !text.contains(is_unusual) {
        return listed.trim() == text.trim();
    }
    let mut pieces = text.split("${");
    let first = pieces.next().into_iter();
    let literal = first.chain(pieces.map(|piece| piece.split_once('}').map_or(piece, |it| it.1)));
    literal.flat_map(|piece| piece.split(is_unusual)).all(|part| listed.contains(part.trim()))
}

/// The harness's words on `file`, or else on the whole config.
fn quotation(errors: &[String], file: &ConfigFile) -> String {
    let path = file.path.to_string_lossy();
    let own: Vec<_> = errors.iter().filter_map(|error| error.strip_prefix(&*path)).collect();
    let words = if own.is_empty() {
        errors.join("; ")
    } else {
        own.iter().map(|it| it.trim_start_matches([':', ' '])).collect::<Vec<_>>().join("; ")
    };
    if words.is_empty() {
        return "gave no reason".to_owned();
    }
    format!("says: {}", shortened(&words, MAX_QUOTED))
}

/// Whether the session has none of the tools that `hook` waits for. Its other tools are the control.
fn lacks_tools(hook: Hook<'_>, tools: &[String]) -> Verdict {
    let Some(source) = &hook.config.handler.matcher else {
        return Err("it has no matcher to try on the session's tools".to_owned());
    };
    if tools.is_empty() {
        return Err("the harness does not name its tools".to_owned());
    }
    let matcher = hook.harness.protocol.matcher.parse(source).map_err(|error| error.to_string())?;
    Ok(tools.iter().all(|tool| matcher.matches(tool) == Ok(false)))
}

#[cfg(test)]
mod tests {
    use super::shows;

    #[test]
    fn a_plain_command_must_be_listed_whole() {
        assert!(shows("./lint.sh", "./lint.sh"));
        assert!(!shows("./lint.sh --all", "./lint.sh"));
    }

    #[test]
    fn variables_and_unusual_characters_may_be_spelt_otherwise() {
        assert!(shows("sh /cache/p/g.sh", "sh ${PLUGIN_ROOT}/g.sh"));
        assert!(shows("echo a\\u{200B}b", "echo a\u{200b}b"));
        assert!(!shows("sh /cache/p/other.sh", "sh ${PLUGIN_ROOT}/g.sh"));
    }
}
