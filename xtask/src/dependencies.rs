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
    "fancy-regex",
    "hookproof-hook-delivery",
    "hookproof-hook-protocol",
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

/// The most packages that a library may need without its default features. It counts itself, and
/// what only its build needs.
const LEAN_LIMITS: [(&str, usize); 3] =
    [("hookproof-adapters", 60), ("hookproof-hook-host", 75), ("hookproof-hook-relay", 190)];

/// The libraries that are `hookproof` itself, and so turn on every feature.
const WHOLE: [&str; 2] = ["hookproof", "hookproof-hook-check"];

/// Holds each library to its limit, and to leaving `serde_json` as its user has it.
pub(crate) fn check_lean_forms() -> anyhow::Result<()> {
    for workspace::Package { name, .. } in workspace::published()? {
        if WHOLE.contains(&name.as_str()) {
            continue;
        }
        let tree = workspace::stdout(workspace::cargo().args([
            "tree",
            "--quiet",
            "--locked",
            "--no-default-features",
            "--edges=normal,build",
            "--prefix=none",
            "--format={p} [{f}]",
            "--package",
            &name,
        ]))?;
        let limit = LEAN_LIMITS.iter().find(|(limited, _)| *limited == name).map(|(_, it)| *it);
        let count = count_lean(&tree, limit).with_context(|| format!("{name} is not lean"))?;
        println!("{name}: {count} packages");
    }
    Ok(())
}

/// The number of packages in `tree`, whose lines each have a name, a version and features.
fn count_lean(tree: &str, limit: Option<usize>) -> anyhow::Result<usize> {
    let mut packages = BTreeSet::new();
    for line in tree.lines() {
        let changes_order = line.starts_with("serde_json ") && line.contains("preserve_order");
        ensure!(!changes_order, "it turns on `preserve_order` of serde_json");
        packages.insert(line.split(' ').take(2).collect::<Vec<_>>());
    }
    let (count, limit) = (packages.len(), limit.unwrap_or(usize::MAX));
    ensure!(count <= limit, "it needs {count} packages, and its limit is {limit}");
    Ok(count)
}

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
    fn a_tree_over_its_limit_or_with_ordered_maps_is_not_lean() {
        let tree = "syn v2.0.0 [full]\nsyn v3.0.0 []\nsyn v3.0.0 [] (*)\nserde_json v1.0.0 [std]\n";
        assert_eq!(count_lean(tree, Some(3)).unwrap(), 3);
        assert!(count_lean(tree, Some(2)).is_err());
        assert!(count_lean(&tree.replace("std", "preserve_order,std"), None).is_err());
    }

    #[test]
    fn an_unlisted_dependency_is_named() {
        let error = ensure_free_of_io(&["serde", "tokio"].into()).unwrap_err();
        assert!(error.to_string().ends_with(r#"["tokio"]"#), "{error}");
    }
}
