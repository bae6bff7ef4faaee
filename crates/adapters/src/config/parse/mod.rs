//! The formats of config files, each parsed into a [`Node`](super::node::Node).

mod front_matter;
mod json;
mod toml;

pub(crate) use self::json::Bom;

const BOM: char = '\u{feff}';
