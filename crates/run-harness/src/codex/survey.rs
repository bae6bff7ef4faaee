//! The requests with which Codex's app server shows the hooks that it has loaded.

use serde_json::{Value, json};

use super::config;
use crate::console::{Gone, quote};
use crate::survey::{Inspector, Link, ListedHook, Listing, items, text};

#[derive(Debug)]
pub(super) struct AppServerClient;

impl Inspector for AppServerClient {
    fn list(&mut self, link: &mut Link<'_>) -> Result<Listing, Gone> {
        let setup = &link.session.plan.setup;
        // It reads the project for each request, but a plugin only once.
        if link.is_running && !setup.plugins.is_empty() {
            link.stop()?;
        }
        let answer = request(link, "hooks/list", &json!({"cwds": [setup.workspace()]}))?;
        let project = &answer["data"][0];
        let hooks = project["hooks"].as_array().ok_or(Gone { status: Some(1) })?;

        let mut listing = Listing::default();
        listing.hooks.extend(hooks.iter().map(|hook| ListedHook {
            event: text(&hook["eventName"]),
            text: text(hook.get("command").unwrap_or(&hook["tool"])),
            is_enabled: hook["enabled"] != false,
        }));
        listing
            .errors
            .extend(items(&project["errors"]).iter().map(|error| text(&error["message"])));
        listing.errors.extend(items(&project["warnings"]).iter().map(text));
        Ok(listing)
    }

    fn effective_config(&mut self, link: &mut Link<'_>) -> Result<Value, Gone> {
        let project = link.session.plan.setup.workspace();
        Ok(request(link, "config/read", &json!({"cwd": project}))?["config"].take())
    }
}

fn request(link: &mut Link<'_>, method: &str, params: &Value) -> Result<Value, Gone> {
    if !link.is_running {
        for plugin in &link.session.plan.setup.plugins {
            link.console.succeed(&config::install_plugin(plugin))?;
        }
        link.start(&format!("{} app-server", quote(link.session.program)))?;
        request(link, "initialize", &json!({"clientInfo": {"name": "hookproof", "version": "1"}}))?;
    }
    link.send(&json!({"id": 1, "method": method, "params": params}))?;
    loop {
        let mut message = link.receive()?;
        if message["id"] == 1 && message.get("method").is_none() {
            return Ok(message["result"].take());
        }
    }
}
