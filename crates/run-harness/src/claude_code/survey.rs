//! The control requests with which Claude Code shows the hooks that it has loaded.

use serde_json::{Value, json};

use super::stream;
use crate::console::Gone;
use crate::survey::{Inspector, Link, ListedHook, Listing, items, text};

#[derive(Debug, Default)]
pub(super) struct ControlClient {
    /// The message with which the last turn began.
    announcement: Value,
}

impl Inspector for ControlClient {
    fn list(&mut self, link: &mut Link<'_>) -> Result<Listing, Gone> {
        // Either request makes it read the settings again. The first takes longer.
        let has_plugins = !link.session.plan.setup.plugins.is_empty();
        self.control(link, if has_plugins { "reload_plugins" } else { "get_settings" })?;
        let answer = self.control(link, "get_hooks_listing")?;
        // A version that lacks the request must not pass for one that has loaded nothing.
        let hooks = answer["hooks"].as_array().ok_or(Gone { status: Some(1) })?;

        let mut listing = Listing::default();
        listing.hooks.extend(hooks.iter().map(|hook| ListedHook {
            event: text(&hook["event"]),
            text: text(&hook["commandText"]),
            is_enabled: hook["disabled"] != true,
        }));
        for error in items(&answer["errors"]) {
            let [file, path, message] = ["file", "path", "message"].map(|key| text(&error[key]));
            listing.errors.push(format!("{file}: {path}: {message}"));
        }
        for error in items(&self.announcement["plugin_errors"]) {
            listing.errors.push(text(&error["message"]));
            listing.lacks_plugin |= error["type"] == "dependency-unsatisfied";
        }
        listing.tools.extend(items(&self.announcement["tools"]).iter().map(text));
        Ok(listing)
    }

    fn prompt(&mut self, link: &mut Link<'_>, prompt: &str) -> Result<(), Gone> {
        self.control(link, "reload_skills")?;
        link.send(&json!({"type": "user", "message": {"role": "user", "content": prompt}}))?;
        self.read_until(link, "result").map(drop)
    }
}

impl ControlClient {
    fn control(&mut self, link: &mut Link<'_>, request: &str) -> Result<Value, Gone> {
        if !link.is_running {
            link.start(&format!("{} {}", stream::command(link.session), stream::STREAMING))?;
        }
        let request = json!({"subtype": request});
        link.send(&json!({"type": "control_request", "request_id": "survey", "request": request}))?;
        Ok(self.read_until(link, "control_response")?["response"]["response"].take())
    }

    fn read_until(&mut self, link: &mut Link<'_>, kind: &str) -> Result<Value, Gone> {
        loop {
            let message = link.receive()?;
            if message["type"] == kind {
                return Ok(message);
            } else if message["subtype"] == "init" {
                self.announcement = message;
            }
        }
    }
}
