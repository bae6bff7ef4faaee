//! What the workspace may depend on.

use std::collections::BTreeSet;

use anyhow::{Context, ensure};

use crate::workspace;

/// None of these is copyleft.
const PERMITTED_LICENCES: &[&str] = &[
    "Apache-2.0",
    "Apache-2.0 WITH LLVM-exception",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "ISC",
    "MIT",
    "Unicode-3.0",
    "Zlib",
];

/// All that hook-delivery may link. None opens a file or a socket, or starts a process.
const FREE_OF_IO: &[&str] = &[
    "aho-corasick",
    "bit-set",
    "bit-vec",
    "dyn-clone",
    "equivalent",
    "fancy-regex",
    "foldhash",
    "hashbrown",
    "hookproof-hook-delivery",
    "hookproof-hook-protocol",
    "indexmap",
    "itoa",
    "memchr",
    "ref-cast",
    "regex",
    "regex-automata",
    "regex-syntax",
    "regress",
    "schemars",
    "serde",
    "serde_core",
    "serde_json",
    "thiserror",
    "zmij",
];

pub(crate) fn ensure_free_of_io(linked: &BTreeSet<&str>) -> anyhow::Result<()> {
    let unknown: Vec<_> = linked.iter().filter(|name| !FREE_OF_IO.contains(name)).collect();
    ensure!(unknown.is_empty(), "these are not on the list of crates that do no I/O: {unknown:?}");
    Ok(())
}

/// Checks every package in the lock file, whatever platform or feature needs it.
pub(crate) fn check_licences() -> anyhow::Result<()> {
    let packages = workspace::packages("--all-features")?;
    let mut refused = Vec::new();
    for package in &packages {
        let name = &package.name;
        let licence = package.license.as_ref().with_context(|| format!("{name} has no licence"))?;
        if !is_permitted(licence) {
            refused.push(format!("{name} {}: {licence}", package.version));
        }
    }
    ensure!(refused.is_empty(), "these licences are not permitted:\n{}", refused.join("\n"));
    println!("all {} packages have a permitted licence", packages.len());
    Ok(())
}

fn is_permitted(licence: &str) -> bool {
    // Older crates write `MIT/Apache-2.0`.
    spdx::Expression::parse_mode(licence, spdx::ParseMode::LAX).is_ok_and(|expression| {
        expression.evaluate(|term| PERMITTED_LICENCES.contains(&term.to_string().as_str()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copyleft_passes_only_as_one_of_several_choices() {
        for licence in ["MIT/Apache-2.0", "MIT OR LGPL-2.1-or-later", "(ISC OR MPL-2.0) AND MIT"] {
            assert!(is_permitted(licence), "{licence}");
        }
        for licence in ["MPL-2.0", "MIT AND GPL-3.0-only", "see the file"] {
            assert!(!is_permitted(licence), "{licence}");
        }
    }

    #[test]
    fn an_unlisted_dependency_is_named() {
        let error = ensure_free_of_io(&["serde", "tokio"].into()).unwrap_err();
        assert!(error.to_string().ends_with(r#"["tokio"]"#), "{error}");
    }
}
