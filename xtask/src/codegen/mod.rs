//! The files that are made from the code: schemas, reference pages and snapshots.

mod comparison;
mod harness_page;
mod rust_api;
mod surface;

use std::fs;

use anyhow::ensure;

use crate::workspace;

#[derive(Debug, Default, clap::Args)]
pub(crate) struct Args {
    /// Change nothing, and fail if a file is stale
    #[arg(long)]
    check: bool,
}

impl Args {
    pub(crate) fn execute(self) -> anyhow::Result<()> {
        let mut stale = Vec::new();
        for (name, content) in generated()? {
            let path = workspace::root().join(&name);
            if fs::read_to_string(&path).is_ok_and(|current| current == content) {
                continue;
            }
            if !self.check {
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                fs::write(path, content)?;
                println!("wrote {name}");
            }
            stale.push(name);
        }
        if self.check {
            // A stale snapshot fails its test.
            ensure!(
                stale.is_empty(),
                "run `cargo xtask`; these files are stale:\n{}",
                stale.join("\n")
            );
            return Ok(());
        }
        workspace::run(workspace::cargo().env("INSTA_UPDATE", "always").args([
            "test",
            "--quiet",
            "--workspace",
            "--tests",
            "snapshot",
        ]))
    }
}

/// The path and the content of each file.
fn generated() -> anyhow::Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for (name, schema) in hookproof::schemas::all() {
        files.push((format!("schemas/{name}.json"), serde_json::to_string_pretty(&schema)? + "\n"));
    }
    let harnesses: Vec<_> = run_harness::Harness::names().filter_map(adapters::find).collect();
    files.push(("docs/harnesses/README.md".to_owned(), comparison::render(&harnesses)));
    for harness in harnesses {
        files.extend(
            harness_page::render(harness)
                .map(|page| (format!("docs/harnesses/{}.md", harness.name()), page)),
        );
    }
    files.push((
        "api/hookproof-cli.txt".to_owned(),
        surface::command_line(&hookproof::cli::command()),
    ));
    for package in workspace::published()? {
        let library = package.manifest_path.with_file_name("src/lib.rs");
        files.push((format!("api/{}.txt", package.name), rust_api::render(&library)?));
    }
    Ok(files)
}
