//! What `ARCHITECTURE.md` says of the crates is true of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use toml::Table;

const MAP: &str = include_str!("../../../ARCHITECTURE.md");

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(relative)
}

fn read(relative: &str) -> String {
    fs::read_to_string(path(relative)).unwrap()
}

fn captures<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|it| it.get(1).unwrap().as_str()).collect()
}

/// The crates, in the order of the table.
fn crates() -> Vec<&'static str> {
    let (_, rest) = MAP.split_once("## Crates").unwrap();
    captures(r"(?m)^\| `([a-z-]+)` \|", rest.split_once("\n## ").unwrap().0)
}

fn manifest(name: &str) -> Table {
    read(&format!("crates/{name}/Cargo.toml")).parse().unwrap()
}

fn dependencies(name: &str) -> BTreeSet<String> {
    let manifest = manifest(name);
    let targets = manifest.get("target").into_iter().flat_map(|it| it.as_table().unwrap().values());
    let tables = targets.filter_map(|it| it.get("dependencies")).chain([&manifest["dependencies"]]);
    tables.flat_map(|table| table.as_table().unwrap().keys().cloned()).collect()
}

fn users_of(dependency: &str) -> Vec<&'static str> {
    crates().into_iter().filter(|name| dependencies(name).contains(dependency)).collect()
}

#[test]
fn the_table_has_every_crate_and_dependencies_point_up_it() {
    let crates = crates();
    for entry in fs::read_dir(path("crates")).unwrap() {
        let name = entry.unwrap().file_name();
        assert!(crates.contains(&name.to_str().unwrap()), "the table lacks {}", name.display());
    }
    for (index, name) in crates.iter().enumerate() {
        let dependencies = dependencies(name);
        let later = crates[index..].iter().find(|later| dependencies.contains(**later));
        assert_eq!(later, None, "{name} depends on a crate below it");
    }
}

#[test]
fn what_measures_and_what_confines_know_no_tables() {
    let ours = |name| {
        crates().into_iter().filter(|it| dependencies(name).contains(*it)).collect::<Vec<_>>()
    };
    assert_eq!(ours("run-script"), [""; 0]);
    assert_eq!(ours("run-harness"), ["run-script"]);
}

#[test]
fn the_first_four_crates_are_under_the_lint_against_io() {
    let ban = read("crates/hook-protocol/clippy.toml");
    assert!(ban.contains("std::process::Command") && ban.contains("std::fs::File"));
    for name in &crates()[..4] {
        assert_eq!(read(&format!("crates/{name}/clippy.toml")), ban, "{name}");
    }
}

#[test]
fn every_crate_but_run_script_forbids_unsafe() {
    for name in crates() {
        let forbids =
            read(&format!("crates/{name}/src/lib.rs")).contains("#![forbid(unsafe_code)]");
        assert_eq!(forbids, name != "run-script", "{name}");
        assert_eq!(manifest(name)["lints"]["workspace"].as_bool(), Some(true), "{name}");
    }
}

#[test]
fn only_the_relay_has_an_async_runtime_and_no_api_is_async() {
    assert_eq!(users_of("tokio"), ["hook-relay"]);
    for name in crates() {
        assert!(!snapshot(name).contains("async fn"), "{name}");
    }
}

#[test]
fn the_regex_engines_are_those_of_the_matchers() {
    let lock = read("Cargo.lock");
    let engines = captures(r#"(?m)^name = "(.*(?:regex|regress|pcre|onig).*)""#, &lock);
    assert_eq!(engines, ["fancy-regex", "regex", "regex-automata", "regex-syntax", "regress"]);
}

#[test]
fn every_path_that_the_map_names_exists() {
    let named = captures(r"`([\w.-]+/[\w./-]*)`", MAP);
    assert!(named.len() > 15);
    for named in named {
        let mut places = ["", "crates/", "tests/tests/"].iter();
        assert!(places.any(|place| path(&format!("{place}{named}")).exists()), "{named}");
    }
}

fn snapshot(name: &str) -> String {
    read(&format!("api/{}.txt", manifest(name)["package"]["name"].as_str().unwrap()))
}

#[test]
fn each_library_gives_a_path_to_the_types_in_its_signatures() {
    let snapshots: BTreeMap<_, _> = crates().into_iter().map(|it| (it, snapshot(it))).collect();
    let mut types = BTreeMap::from([("serde_json".to_owned(), vec!["Map", "Value"])]);
    for (name, snapshot) in &snapshots {
        let declared = captures(r"(?m)^pub (?:struct|enum|trait|type) (\w+)", snapshot);
        types.insert(name.replace('-', "_"), declared);
    }
    // Variants and attributes name no types, and a signature names each after one of these marks.
    let mention = r"(?:[<&\[]|: |-> |impl |dyn |, |&'\w+ )([A-Z]\w+)";
    for (name, snapshot) in snapshots.iter().filter(|(name, _)| **name != "hook-check") {
        let mut exported = captures(r"(?m)^crate::(?:\w+::)*(\w+)$", snapshot);
        for library in exported.clone() {
            exported.extend(types.get(library).into_iter().flatten());
        }
        let signatures = snapshot.lines().filter(|line| !line.trim_start().starts_with('#'));
        let signatures = signatures.collect::<Vec<_>>().join("\n").replace("impl Error for", "");
        for mentioned in captures(mention, &signatures) {
            let is_known = dependencies(name).iter().any(|library| {
                types.get(&library.replace('-', "_")).is_some_and(|it| it.contains(&mentioned))
            });
            assert!(!is_known || exported.contains(&mentioned), "{name} hides {mentioned}");
        }
    }
}
