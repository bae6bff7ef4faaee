//! The map from events to groups of handlers, which the harnesses share.

use std::collections::HashMap;

use hook_protocol::Handler;

use super::form::Form;
use super::node::{Member, Node};
use super::{ConfigFile, ConfiguredHook, Fault, FaultKind, Repair, Span};
use crate::Harness;
use crate::object::take_field;
use crate::spelling::folded;

const SHAPE: &str =
    r#"write it as [{"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}]"#;

/// An option of a handler, what it must be, and the test for that.
pub(crate) type OptionType = (&'static str, &'static str, fn(&Node) -> bool);

/// How one harness treats the entries of the map.
pub(crate) struct EventRules<'a> {
    pub(crate) harness: &'a Harness,
    /// Each `type` of handler, with the option that it needs.
    pub(crate) kinds: &'static [(&'static str, &'static str)],
    pub(crate) option_types: &'static [OptionType],
    /// The measured form of a handler, which is checked after the types above.
    pub(crate) form: Option<&'a Form>,
    /// Whether a bad entry under this event costs the whole file.
    pub(crate) is_strict: fn(&str) -> bool,
    /// A group needs `hooks`, and `null` is no way to leave an option out.
    pub(crate) is_exacting: bool,
    /// Amends a hook, and finds what else the harness has against it.
    pub(crate) inspect: fn(&mut ConfiguredHook, &super::Owner) -> Vec<Fault>,
}

impl ConfigFile {
    /// Loads the hooks of the event map `events`.
    pub(crate) fn load_events(&mut self, events: &Node, rules: &EventRules<'_>) {
        if !events.is_object() {
            let fix = format!(
                "make it an object that maps each event to its groups; for each event, {SHAPE}"
            );
            let message = "`hooks` is not an object of events, so the whole file is dropped";
            return self.faults.push(Fault::new(
                FaultKind::BadEntry,
                events.span.clone(),
                message,
                fix,
            ));
        }
        for event in self.set_hidden_aside(events, rules, Self::load_event) {
            self.load_event(event, rules);
        }
    }

    /// Loads the hooks of `events`, a map that the harness does not read for the reason given.
    pub(crate) fn load_unread(&mut self, events: &Node, rules: &EventRules<'_>, fault: Fault) {
        let (hooks, faults) = (self.hooks.len(), self.faults.len());
        self.load_events(events, rules);
        self.faults.truncate(faults);
        if self.hooks.len() > hooks {
            self.faults.push(fault);
        }
    }

    /// Loads the `hooks` key of `root`. Events that stand beside that key are not read.
    pub(crate) fn load_wrapped(&mut self, root: &Node, rules: &EventRules<'_>) {
        let title = rules.harness.title;
        let load_hidden = |file: &mut Self, member: &Member, rules: &EventRules<'_>| {
            if member.key == "hooks" {
                file.load_events(&member.value, rules);
            }
        };
        for member in self.set_hidden_aside(root, rules, load_hidden) {
            let is_event = rules.harness.events().any(|event| event == member.key);
            if is_event {
                let before = self.faults.len();
                self.load_event(member, rules);
                self.faults.truncate(before);
                let message = format!(
                    "`{}` stands outside `hooks`, where {title} does not read it",
                    member.key
                );
                let fault = Fault::new(
                    FaultKind::Unread,
                    member.key_span.clone(),
                    message,
                    r#"move it into a top-level "hooks" object"#,
                );
                self.push_entry_fault(fault, &member.key, &member.extent(), rules);
            }
        }
        self.load_misspelt_hooks_keys(root, rules);
        if let Some(events) = root.get("hooks") {
            self.load_events(events, rules);
        }
    }

    /// Loads the members of `root` that have a name such as `Hooks`, which is not read.
    pub(crate) fn load_misspelt_hooks_keys(&mut self, root: &Node, rules: &EventRules<'_>) {
        for member in root.members() {
            if member.key != "hooks" && matches!(folded(&member.key).as_str(), "hooks" | "hook") {
                let message =
                    format!("{} reads `hooks`, not `{}`", rules.harness.title, member.key);
                let span = member.key_span.clone();
                let fault = Fault::new(FaultKind::Unread, span, message, "rename it to `hooks`");
                self.load_unread(&member.value, rules, fault.within(&member.extent()));
            }
        }
    }

    /// Returns the members of `object` that count. Those that a later one of their name hides are
    /// given to `load`, and are a fault if they hold hooks.
    fn set_hidden_aside<'a>(
        &mut self,
        object: &'a Node,
        rules: &EventRules<'_>,
        load: fn(&mut Self, &Member, &EventRules<'_>),
    ) -> Vec<&'a Member> {
        let last: HashMap<_, _> =
            object.members().iter().map(|member| (&member.key, &member.key_span)).collect();
        let (counted, hidden): (Vec<_>, Vec<_>) =
            object.members().iter().partition(|member| *last[&member.key] == member.key_span);
        for member in hidden {
            let (hooks, faults) = (self.hooks.len(), self.faults.len());
            load(self, member, rules);
            self.faults.truncate(faults);
            if self.hooks.len() == hooks {
                continue;
            }
            let message = format!(
                "`{}` is a duplicate key, and only the last of its name counts",
                member.key
            );
            let fault = Fault::new(
                FaultKind::DuplicateKey,
                member.key_span.clone(),
                message,
                "merge the two into one",
            );
            self.faults.push(if rules.is_exacting {
                fault.within(&member.extent())
            } else {
                whole_file(fault)
            });
        }
        counted
    }

    fn load_event(&mut self, event: &Member, rules: &EventRules<'_>) {
        if event.key == "hooks" {
            let fault = Fault::new(
                FaultKind::Unread,
                event.key_span.clone(),
                "`hooks` is nested in `hooks`, where it is not read",
                "remove one level",
            );
            let is_strict = rules.is_exacting
                && event.value.members().iter().any(|inner| (rules.is_strict)(&inner.key));
            return self.load_unread(
                &event.value,
                rules,
                if is_strict { whole_file(fault) } else { fault.within(&event.extent()) },
            );
        }
        let (hooks, faults) = (self.hooks.len(), self.faults.len());
        if !event.value.is_array() {
            self.push_bad_entry(
                &event.key,
                &event.value.span,
                &event.extent(),
                &format!("`{}` is not an array of groups", event.key),
                SHAPE,
                rules,
            );
        }
        for (index, group) in event.value.one_or_many().iter().enumerate() {
            self.load_group(&event.key, index, group, rules);
        }
        if rules.harness.events().all(|known| known != event.key) {
            self.faults.truncate(faults);
            if event.value.is_array() || event.value.is_object() {
                self.faults.extend(
                    (self.hooks.len() > hooks).then(|| self.unknown_event(event, rules.harness)),
                );
            } else {
                self.hooks.truncate(hooks);
            }
        }
    }

    fn unknown_event(&self, event: &Member, harness: &Harness) -> Fault {
        let meant = harness.event_meant_by(&event.key);
        let fix = meant.map_or_else(
            || {
                format!(
                    "use one of its events: {}",
                    harness.events().collect::<Vec<_>>().join(", ")
                )
            },
            |meant| format!("rename it to `{meant}`"),
        );
        let message = format!("{} has no event `{}`", harness.title, event.key);
        let mut fault = Fault::new(FaultKind::UnknownEvent, event.key_span.clone(), message, fix)
            .within(&event.extent());
        if let Some(meant) = meant.filter(|meant| folded(meant) == folded(&event.key)) {
            fault.repair =
                Some(Repair::rename_key(self, event.key_span.clone(), &event.key, meant));
        }
        fault
    }

    fn load_group(&mut self, event: &str, index: usize, group: &Node, rules: &EventRules<'_>) {
        if let Some(matcher) = group
            .get("matcher")
            .filter(|m| m.text().is_none() && (rules.is_exacting || !m.is_null()))
        {
            let names: Vec<_> = matcher.items().iter().filter_map(Node::text).collect();
            let example = if names.is_empty() { "Edit|Write".to_owned() } else { names.join("|") };
            self.push_bad_entry(
                event,
                &matcher.span,
                &group.span,
                "`matcher` is not a string",
                &format!("write it as \"{example}\""),
                rules,
            );
        }
        match group.get("hooks") {
            Some(handlers) if handlers.is_array() => {}
            Some(other) => self.push_bad_entry(
                event,
                &other.span,
                &group.span,
                "a group's `hooks` is not an array",
                SHAPE,
                rules,
            ),
            None if rules.is_exacting || !group.is_object() => {
                self.push_bad_entry(
                    event,
                    &group.span,
                    &group.span,
                    "the entry has no `hooks` array",
                    SHAPE,
                    rules,
                );
            }
            None => {
                let message = "the handler is not inside a group's `hooks` array, so it is ignored";
                self.faults.push(
                    Fault::new(FaultKind::BadEntry, group.span.clone(), message, SHAPE)
                        .within(&group.span),
                );
            }
        }
        for (position, handler) in
            group.get("hooks").unwrap_or(group).one_or_many().iter().enumerate()
        {
            let mut hook = configured(event, group, handler, rules.harness);
            hook.position = (index, position);
            if group.get("hooks").is_some() {
                self.check_handler(event, handler, rules);
            }
            let mut faults = (rules.inspect)(&mut hook, &self.owner);
            if handler.text_of("command").is_some_and(|command| command.trim().is_empty()) {
                let (message, fix) = ("the command is empty", "give it one, or remove the handler");
                faults.push(Fault::new(FaultKind::BadEntry, hook.span_of("command"), message, fix));
            }
            self.faults.extend(faults.into_iter().map(|fault| fault.within(&handler.span)));
            self.hooks.push(hook);
        }
    }

    fn check_handler(&mut self, event: &str, handler: &Node, rules: &EventRules<'_>) {
        let kinds = || {
            rules.kinds.iter().map(|(kind, _)| format!("\"{kind}\"")).collect::<Vec<_>>().join(", ")
        };
        let given =
            |key: &str| handler.get(key).filter(|value| rules.is_exacting || !value.is_null());
        let mistyped = rules.option_types.iter().find_map(|(key, wanted, fits)| {
            Some((key, wanted, given(key).filter(|value| !fits(value))?))
        });
        let needs = rules.kinds.iter().find(|(kind, _)| handler.text_of("type") == Some(kind));
        let (place, problem, fix) = match (handler.get("type"), needs, mistyped) {
            (None, ..) => (
                handler,
                "the handler has no `type`".to_owned(),
                r#"write it as {"type": "command", "command": "…"}"#.to_owned(),
            ),
            (Some(kind), None, _) => (
                kind,
                format!("{} has no handler of type {}", rules.harness.title, kind.to_value()),
                format!("use one of {}", kinds()),
            ),
            (_, Some((_, needed)), _)
                if !needed.is_empty() && handler.text_of(needed).is_none() =>
            {
                (
                    handler.get(needed).unwrap_or(handler),
                    format!("`{needed}` is missing or not a string"),
                    format!("give the handler a `{needed}` that is one string"),
                )
            }
            (_, _, Some((key, wanted, value))) => {
                (value, format!("`{key}` is not {wanted}"), format!("make it {wanted}"))
            }
            (_, _, None) => {
                let misfits = rules.form.map(|form| form.misfits(handler, "the handler"));
                if let Some(misfit) = misfits.iter().flatten().next() {
                    self.push_bad_entry(
                        event,
                        &misfit.span,
                        &handler.span,
                        &misfit.problem,
                        &misfit.fix,
                        rules,
                    );
                }
                return;
            }
        };
        self.push_bad_entry(event, &place.span, &handler.span, &problem, &fix, rules);
    }

    fn push_bad_entry(
        &mut self,
        event: &str,
        span: &Span,
        entry: &Span,
        problem: &str,
        fix: &str,
        rules: &EventRules<'_>,
    ) {
        let mut fault = Fault::new(FaultKind::BadEntry, span.clone(), problem, fix);
        if !(rules.is_strict)(event) {
            fault.message += ", so the entry is dropped";
        }
        self.push_entry_fault(fault, event, entry, rules);
    }

    fn push_entry_fault(
        &mut self,
        fault: Fault,
        event: &str,
        entry: &Span,
        rules: &EventRules<'_>,
    ) {
        self.faults.push(if (rules.is_strict)(event) {
            whole_file(fault)
        } else {
            fault.within(entry)
        });
    }
}

fn whole_file(mut fault: Fault) -> Fault {
    fault.message += ", so the whole file is dropped";
    fault
}

fn configured(event: &str, group: &Node, handler: &Node, harness: &Harness) -> ConfiguredHook {
    let mut options = handler.to_map();
    if let Some(command) = handler.text() {
        options.insert("command".to_owned(), command.into());
    }
    let own_matcher =
        take_field(&mut options, "matcher").filter(|_| group.get("matcher").is_none());
    options.extend(group.get("matcher").map(|matcher| ("matcher".to_owned(), matcher.to_value())));
    let mut ignored = Handler::default();
    ignored.matcher = own_matcher.and_then(|matcher| Some(matcher.as_str()?.to_owned()));
    ignored.condition = match harness.protocol.condition {
        Some(_) => group.text_of("if").filter(|_| handler.get("if").is_none()),
        None => handler.text_of("if").or(group.text_of("if")),
    }
    .map(str::to_owned);
    let members = group.members().iter().chain(handler.members());
    ConfiguredHook {
        event: event.to_owned(),
        kind: handler.text_of("type").unwrap_or("command").to_owned(),
        handler: harness.read_handler(event, &options),
        args: None,
        ignored_filter: (ignored != Handler::default()).then_some(ignored),
        options,
        span: handler.span.clone(),
        dropped: None,
        unknowable: None,
        position: (0, 0),
        option_spans: members
            .map(|member| (member.key.clone(), member.value.span.clone()))
            .collect(),
    }
}
