//! The settings of the user's tools, less their secrets.
//!
//! A package manager files its cache under the registry that it came from, and a shim needs to know
//! which version to start. The files that say so also hold tokens, so a confined hook gets a version
//! with only the keys that are listed here.

use std::env;
use std::path::{Path, PathBuf};

use run_script::Entry;
use toml::{Table, Value};

use crate::project::read_text;

/// A file of settings, by its path from the home.
struct Settings {
    path: &'static str,
    format: Format,
    keys: &'static [&'static str],
}

enum Format {
    /// The keys are those at the top, and are kept with what lies below them.
    Toml,
    /// Lines of `key = value`. A key counts with its section, and without a scope before `:`.
    Ini,
}

const CARGO: &[&str] = &["alias", "build", "profile", "registries", "resolver", "source", "target"];
const UV: &[&str] = &["extra-index-url", "index", "index-url", "python-preference"];

const FILES: &[Settings] = &[
    Settings { path: ".cargo/config", format: Format::Toml, keys: CARGO },
    Settings { path: ".cargo/config.toml", format: Format::Toml, keys: CARGO },
    Settings {
        path: ".config/mise/config.toml",
        format: Format::Toml,
        keys: &["alias", "plugins", "settings", "tool_alias", "tools"],
    },
    Settings { path: ".config/uv/uv.toml", format: Format::Toml, keys: UV },
    Settings { path: ".gitconfig", format: Format::Ini, keys: &["user.email", "user.name"] },
    Settings { path: ".npmrc", format: Format::Ini, keys: &["prefix", "registry"] },
];

/// The variables that choose a registry.
const VARIABLES: &[&str] = &[
    "NPM_CONFIG_REGISTRY",
    "UV_DEFAULT_INDEX",
    "UV_EXTRA_INDEX_URL",
    "UV_INDEX",
    "UV_INDEX_URL",
    "npm_config_registry",
];

/// A key with one of these in its name is dropped, wherever it stands.
const SECRET_WORDS: &[&str] = &["auth", "credential", "env", "key", "password", "secret", "token"];

/// The files to stage in the private version of `home`.
pub(super) fn files(home: &Path) -> Vec<(PathBuf, Entry)> {
    let mut files = Vec::new();
    for settings in FILES {
        let path = home.join(settings.path);
        let Ok(text) = read_text(&path) else { continue };
        let kept = match settings.format {
            Format::Toml => filter_toml(&text, settings.keys),
            Format::Ini => filter_ini(&text, settings.keys),
        };
        if !kept.is_empty() {
            files.push((path, Entry::file(kept)));
        }
    }
    // Pnpm cannot link from its private store into the project. Left to choose, it would take
    // another store, and want to install everything again.
    let store = pnpm_home(home).join("store");
    if store.is_dir() {
        let line = format!("store-dir={}\n", store.display());
        files.push((home.join(".config/pnpm/rc"), Entry::file(line)));
    }
    files
}

fn pnpm_home(home: &Path) -> PathBuf {
    let data =
        env::var_os("XDG_DATA_HOME").map_or_else(|| home.join(".local/share"), PathBuf::from);
    env::var_os("PNPM_HOME").map_or_else(|| data.join("pnpm"), PathBuf::from)
}

pub(super) fn variables() -> impl Iterator<Item = (&'static str, String)> {
    VARIABLES.iter().filter_map(|name| Some((*name, without_logins(&env::var(name).ok()?))))
}

fn filter_toml(text: &str, keys: &[&str]) -> String {
    let Ok(mut table) = text.parse::<Table>() else { return String::new() };
    table.retain(|key, _| keys.contains(&key));
    for (_, value) in &mut table {
        drop_secrets(value);
    }
    table.to_string()
}

fn drop_secrets(value: &mut Value) {
    match value {
        Value::String(text) => *text = without_logins(text),
        Value::Array(values) => values.iter_mut().for_each(drop_secrets),
        Value::Table(table) => {
            table.retain(|key, _| !is_secret(key));
            for (_, value) in table {
                drop_secrets(value);
            }
        }
        _ => {}
    }
}

fn is_secret(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    let mut words = key.split(['-', '_']).map(|word| word.trim_end_matches('s'));
    words.any(|word| SECRET_WORDS.contains(&word))
}

fn filter_ini(text: &str, keys: &[&str]) -> String {
    let (mut kept, mut section) = (Vec::new(), None);
    for line in text.lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            section = Some(header.trim_end_matches(']').to_ascii_lowercase());
        } else if let Some((key, value)) = line.split_once('=') {
            let key = key.trim();
            let unscoped = if key.starts_with('@') { key.rsplit(':').next() } else { Some(key) };
            let name = unscoped.unwrap_or(key).to_ascii_lowercase();
            let (header, name) = match &section {
                Some(section) => (format!("[{section}]\n"), format!("{section}.{name}")),
                None => (String::new(), name),
            };
            if keys.contains(&name.as_str()) {
                kept.push(format!("{header}{key}={}\n", without_logins(value.trim())));
            }
        }
    }
    kept.concat()
}

/// `text` without the user, password and query of each address in it.
fn without_logins(text: &str) -> String {
    let mut words = Vec::new();
    for word in text.split(' ') {
        words.push(match word.split_once("://") {
            Some((scheme, rest)) => {
                let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                let host = authority.rsplit('@').next().unwrap_or(authority);
                let address = format!("{scheme}://{host}{path}");
                address.split('?').next().unwrap_or_default().to_owned()
            }
            None => word.to_owned(),
        });
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_registry_stays_and_its_token_goes() {
        let cargo = "[registry]\ntoken = 'DECOY'\n[env]\nA = 'DECOY'\n[registries.own]\n\
                     index = 'sparse+https://me:DECOY@own.invalid/?t=DECOY'\ntoken = 'DECOY'\n";
        assert_eq!(
            filter_toml(cargo, CARGO),
            "[registries.own]\nindex = \"sparse+https://own.invalid/\"\n"
        );
        let npm = "@own:registry=https://own.invalid/\r\n//own.invalid/:_authToken=DECOY\r\n";
        assert_eq!(filter_ini(npm, &["registry"]), "@own:registry=https://own.invalid/\n");
        let git = "[User]\n\tname = A B\n[github]\n\tname = DECOY\n";
        assert_eq!(filter_ini(git, &["user.name"]), "[user]\nname=A B\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_password_of_an_address_is_kept(
            before in "([a-z]{1,4}=| |https://a\\.invalid/b )?",
            user in "[a-z:@%]{0,6}",
            after in "(/[a-z@]{0,4}){0,3}",
        ) {
            let kept = without_logins(&format!("{before}https://{user}DECOY@own.invalid{after}"));
            prop_assert_eq!(kept, format!("{before}https://own.invalid{after}"));
        }
    }
}
