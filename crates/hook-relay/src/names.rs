//! The names by which harnesses and shells know the relay.

/// The MCP server's name, in the handshake and in a harness's config.
pub(crate) const SERVER_NAME: &str = "hook-relay";

pub(crate) const NAME_VARIABLE: &str = "HOOK_RELAY_NAME";
pub(crate) const STORE_VARIABLE: &str = "HOOK_RELAY_STORE";

/// The options that say which peer a command is, on which store. Each takes a value.
pub(crate) const IDENTITY_OPTIONS: [&str; 3] = ["--store", "--name", "--default-name"];

/// The variables that a connection to NATS reads. They are those of the `nats` client.
pub(crate) const NATS_VARIABLES: [&str; 8] = [
    "NATS_USER",
    "NATS_PASSWORD",
    "NATS_TOKEN",
    "NATS_CREDS",
    "NATS_NKEY",
    "NATS_CA",
    "NATS_CERT",
    "NATS_KEY",
];

/// How all that the relay tells a model begins. A prompt that holds it is not the user's.
pub(crate) const MARK: &str = "[hook-relay:";
