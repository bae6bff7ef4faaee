//! The options of a plugin, which its user sets on enabling it. We take the defaults.

use crate::config::node::Node;
use crate::config::{ConfigFile, ConfiguredHook, Fault};

const OPENING: &str = "${user_config.";

/// Gives the hooks of `file` the options that a manifest has `declared`.
pub(super) fn apply(file: &mut ConfigFile, declared: Option<&Node>) {
    let mut lacking = Vec::new();
    for option in declared.into_iter().flat_map(Node::members) {
        let name = format!("CLAUDE_PLUGIN_OPTION_{}", option.key.to_uppercase());
        match default_of(&option.value) {
            Some(value) => file.env.push((name, value)),
            None => lacking.push((name, &option.key)),
        }
    }
    for hook in &mut file.hooks {
        if let Some((_, key)) = lacking.iter().find(|(name, _)| hook.handler.command.contains(name))
        {
            hook.unknowable = Some(needs(key));
        }
        let fault = fill_in(hook, declared).err();
        file.faults.extend(fault.map(|fault| fault.within(&hook.span)));
    }
}

fn needs(key: &str) -> String {
    format!("it needs the plugin's option `{key}`, which has no default")
}

fn default_of(option: &Node) -> Option<String> {
    let as_text =
        |value: &Node| value.text().map_or_else(|| value.to_value().to_string(), str::to_owned);
    Some(option.get("default")?.one_or_many().iter().map(as_text).collect::<Vec<_>>().join(","))
}

/// Replaces each `${user_config.KEY}` in the command and its arguments.
fn fill_in(hook: &mut ConfiguredHook, declared: Option<&Node>) -> Result<(), Box<Fault>> {
    let keys: Vec<_> = hook.words().flat_map(|word| keys_in(word)).map(str::to_owned).collect();
    for key in keys {
        if hook.args.is_none() {
            let message = "a shell line that uses `${user_config.…}` is not started";
            let fix = format!(
                "read \"$CLAUDE_PLUGIN_OPTION_{}\", or give the handler `args`",
                key.to_uppercase()
            );
            return Err(hook.unsupported("command", message, &fix).into());
        }
        let Some(option) = declared.and_then(|declared| declared.get(&key)) else {
            let message = format!("the manifest has no option `{key}`, so the hook is not started");
            return Err(hook.unsupported("args", message, "declare it in `userConfig`").into());
        };
        let Some(value) = default_of(option) else {
            hook.unknowable = Some(needs(&key));
            continue;
        };
        for word in std::iter::once(&mut hook.handler.command).chain(hook.args.iter_mut().flatten())
        {
            *word = word.replace(&format!("{OPENING}{key}}}"), &value);
        }
    }
    Ok(())
}

fn keys_in(word: &str) -> impl Iterator<Item = &str> {
    word.split(OPENING).skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}
