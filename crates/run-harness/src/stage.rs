//! The private view of the machine that a confined harness gets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use run_script::{Entry, RunOptions, Rung};

use crate::setup::Setup;

/// The loopback ports of a session's servers, which are all that the harness can reach.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ports {
    pub(crate) http: u16,
    pub(crate) stand_in: u16,
}

#[derive(Debug)]
pub(crate) struct Stage {
    pub(crate) home: PathBuf,
    pub(crate) ports: Ports,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) login_shell: Option<PathBuf>,
    /// A program of the system, and the script that takes its place.
    pub(crate) replaced_program: Option<(PathBuf, String)>,
    entries: Vec<(PathBuf, Entry)>,
}

impl Stage {
    pub(crate) fn new(ports: Ports) -> Self {
        let home = run_script::confined_home();
        Self {
            home,
            ports,
            env: BTreeMap::new(),
            login_shell: None,
            replaced_program: None,
            entries: Vec::new(),
        }
    }

    pub(crate) fn file(&mut self, path: impl Into<PathBuf>, content: impl Into<Vec<u8>>) {
        self.entries.push((path.into(), Entry::file(content)));
    }

    pub(crate) fn executable(&mut self, path: impl Into<PathBuf>, content: impl Into<Vec<u8>>) {
        self.entries.push((path.into(), Entry::executable(content)));
    }

    pub(crate) fn set(&mut self, name: &str, value: impl Into<String>) {
        self.env.insert(name.to_owned(), value.into());
    }

    /// The options for a confined run of `program`. Our files and variables outrank the caller's.
    pub(crate) fn into_options(self, program: &Path, setup: &Setup) -> RunOptions {
        let options = confined(program, setup)
            .allow_egress("127.0.0.1", self.ports.http)
            .allow_egress("127.0.0.1", self.ports.stand_in)
            .envs(&setup.env)
            .envs(self.env);
        let options = setup.plugins.iter().fold(options, RunOptions::expose);
        let options = self.login_shell.into_iter().fold(options, RunOptions::login_shell);
        let options = match self.replaced_program {
            Some((program, script)) => options.replace_program(program, script),
            None => options,
        };
        let files = setup.files.iter().map(|(path, entry)| (path.clone(), entry.clone()));
        files.chain(self.entries).fold(options, |options, (path, entry)| options.stage(path, entry))
    }
}

/// A path for a file of ours, under `~/.hookproof` in the session's private home.
pub(crate) fn private(name: impl AsRef<Path>) -> PathBuf {
    run_script::confined_home().join(".hookproof").join(name)
}

/// The options that confine `program` in the project of a resolved setup, with no network at all.
pub(crate) fn confined(program: &Path, setup: &Setup) -> RunOptions {
    RunOptions::new()
        .rung(Rung::Namespaces)
        .project(setup.directory())
        .timeout(setup.timeout)
        .expose(installation(program))
}

/// What must be readable for `program` to run: its npm tree, its package, or just itself.
fn installation(program: &Path) -> &Path {
    let npm_tree = program.ancestors().filter(|path| path.ends_with("node_modules")).last();
    let package = || program.ancestors().take(3).find(|path| path.join("codex-path").is_dir());
    npm_tree.or_else(package).unwrap_or(program)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_outside_a_package_exposes_nothing_beside_it() {
        let program = Path::new("/home/user/claude");
        assert_eq!(installation(program), program);
    }

    #[test]
    fn a_program_from_npm_exposes_the_packages_that_it_may_need() {
        let program = Path::new("/opt/lib/node_modules/@openai/codex/node_modules/x/bin/codex");
        assert_eq!(installation(program), Path::new("/opt/lib/node_modules"));
    }
}
