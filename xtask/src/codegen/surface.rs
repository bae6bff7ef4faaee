//! Snapshots of what others build on, so that a break shows in review.

/// One line for each subcommand and argument of `command`.
pub(super) fn command_line(command: &clap::Command) -> String {
    let mut command = command.clone();
    command.build();
    let mut lines = Vec::new();
    describe(&command, command.get_name(), &mut lines);
    lines.concat()
}

fn describe(command: &clap::Command, path: &str, lines: &mut Vec<String>) {
    lines.push(format!("{path}\n"));
    for argument in command.get_arguments().filter(|argument| argument.get_id() != "help") {
        let values: Vec<_> = argument
            .get_possible_values()
            .iter()
            .map(|value| value.get_name().to_owned())
            .collect();
        let defaults: Vec<_> =
            argument.get_default_values().iter().map(|value| value.to_string_lossy()).collect();
        let takes_value = argument.get_action().takes_values();
        let details = [
            argument.get_short().map(|short| format!("-{short}")),
            argument.is_required_set().then(|| "required".to_owned()),
            (takes_value && !values.is_empty()).then(|| format!("one of {}", values.join("|"))),
            (takes_value && !defaults.is_empty())
                .then(|| format!("default {}", defaults.join(" "))),
            argument.get_env().map(|name| format!("env {}", name.display())),
        ];
        let words: Vec<_> = std::iter::once(format!("{path} {argument}"))
            .chain(details.into_iter().flatten())
            .collect();
        lines.push(words.join(", ") + "\n");
    }
    for subcommand in command.get_subcommands().filter(|subcommand| subcommand.get_name() != "help")
    {
        describe(subcommand, &format!("{path} {}", subcommand.get_name()), lines);
    }
}
