//! Connecting with the credentials that the `nats` command-line client would use.

use std::env;
use std::path::PathBuf;

use async_nats::{Client, ConnectOptions, ServerAddr};

use crate::names::NATS_VARIABLES;
use crate::store::interface::StoreResult;

const USER: &str = NATS_VARIABLES[0];
const PASSWORD: &str = NATS_VARIABLES[1];
const TOKEN: &str = NATS_VARIABLES[2];
const CREDS: &str = NATS_VARIABLES[3];
const NKEY: &str = NATS_VARIABLES[4];
const CA: &str = NATS_VARIABLES[5];
const CERT: &str = NATS_VARIABLES[6];
const KEY: &str = NATS_VARIABLES[7];

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn read_file(name: &str) -> StoreResult<Option<String>> {
    let read = |path| std::fs::read_to_string(&path).map_err(|e| format!("{name}={path}: {e}"));
    Ok(variable(name).map(read).transpose()?)
}

pub(super) async fn connect(servers: &[ServerAddr]) -> StoreResult<Client> {
    let mut options = ConnectOptions::new().name("hook-relay");
    options = match login(servers) {
        (Some(user), Some(password)) => options.user_and_password(user, password),
        (Some(token), None) => options.token(token),
        (None, _) => options,
    };
    if let Some(credentials) = read_file(CREDS)? {
        options = options.credentials(&credentials).map_err(|error| format!("{CREDS}: {error}"))?;
    }
    if let Some(seed) = read_file(NKEY)? {
        options = options.nkey(seed.trim().to_owned());
    }
    if let Some(authority) = variable(CA) {
        options = options.add_root_certificates(authority.into()).require_tls(true);
    }
    match (variable(CERT).map(PathBuf::from), variable(KEY).map(PathBuf::from)) {
        (Some(cert), Some(key)) => {
            options = options.add_client_certificate(cert, key).require_tls(true);
        }
        (None, None) => {}
        _ => return Err(format!("{CERT} and {KEY} must be set together").into()),
    }
    Ok(options.connect(servers).await?)
}

/// The user and password, from a URL or else the environment. A user alone is a token.
fn login(servers: &[ServerAddr]) -> (Option<String>, Option<String>) {
    let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    match servers.iter().find(|server| server.has_user_pass()) {
        Some(server) => (server.username().map(decode), server.password().map(decode)),
        None if variable(TOKEN).is_some() => (variable(TOKEN), None),
        None => (variable(USER), variable(PASSWORD)),
    }
}
