//! Choosing the stand-ins for the programs that a hook lacks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Planner;
use crate::failure::{Failure, Obstacle};
use crate::report::ReasonCode;
use crate::source::{Language, SiteKind};
use crate::text::{base_name, is_identifier};
use crate::tools::{Purpose, Tool, can_stand_in, is_launch, is_launcher, launcher_in};
use crate::trace::{Access, FileUse};
use crate::trial::Trial;
use crate::world::{StandIn, Supplied};

impl Planner<'_> {
    /// The launchers that the hook names and that could not work here: one that is absent, or one
    /// that would have to fetch its packages.
    pub(super) fn launchers_to_replace(&self) -> BTreeMap<String, StandIn> {
        let (hook, disk) = (self.bench.hook, self.bench.disk);
        let has_packages = disk.kind(&hook.project.join("node_modules")).is_some();
        let mut launchers = BTreeMap::new();
        for site in self.code.scripts.iter().flat_map(|(_, script)| &script.sites) {
            if let SiteKind::Starts(words) = &site.kind
                && let Some(name) = launcher_in(words)
                && !name.contains('/')
                && site.scope.tests().all(|test| !test.contains("command -v"))
                && (!disk.is_installed(name) || (name == "npx" && !has_packages))
            {
                launchers.insert(name.clone(), StandIn::Launches);
            }
        }
        launchers
    }

    /// The stand-ins for the programs that the hook starts only to install packages, which could
    /// not work without the network.
    pub(super) fn installers_to_replace(&self) -> BTreeMap<String, StandIn> {
        let mut tools = Vec::new();
        for site in self.code.scripts.iter().flat_map(|(_, script)| &script.sites) {
            if let SiteKind::Starts(words) = &site.kind {
                tools.extend(Tool::started_by(words));
            }
        }
        let (installers, others): (Vec<_>, Vec<_>) =
            tools.into_iter().partition(|tool| tool.purpose() == Purpose::Installs);
        let mut stand_ins = BTreeMap::new();
        for tool in installers.iter().filter(|it| !it.program.contains('/')) {
            if !is_launcher(tool.name()) && others.iter().all(|it| it.name() != tool.name()) {
                stand_ins.extend(self.replacing(tool, StandIn::Passes));
            }
        }
        stand_ins
    }

    pub(super) fn needed_programs(&self, trial: &Trial) -> BTreeMap<String, StandIn> {
        let trace = &trial.trace;
        let mut names: Vec<_> = trace.missing.iter().map(|(_, name, _)| name.clone()).collect();
        for file in trace.files.iter().filter(|file| !file.exists && is_program_path(file)) {
            names.push(file.path.display().to_string());
        }
        let mut programs = BTreeMap::new();
        if let Some(Failure::Obstacle(obstacle)) = &trial.failure {
            names.extend(obstacle.lacks.clone().filter(|_| {
                obstacle.code != ReasonCode::NeedsModule
                    && obstacle.code != ReasonCode::NeedsVariable
            }));
            if let Some(tool) = hindered_tool(trial, obstacle) {
                programs.extend(self.replacing(&tool, StandIn::Passes));
                names.retain(|name| self.code.mentions(base_name(name)));
            } else if obstacle.code == ReasonCode::NeedsNetwork {
                names.extend(trace.starts.iter().filter_map(|it| launcher_in(&it.words)).cloned());
            }
        }
        // Python hides from the trace whether a module failed or is absent.
        if let Some((tool, start)) = trial.failed_tool()
            && tool.is_module
            && !start.is_stand_in
            && trial.is_idle()
            && tool.purpose() == Purpose::Formats
        {
            programs.extend(self.replacing(&tool, StandIn::Passes));
        }
        // Only a stand-in shows whether `xargs` gave a formatter any file.
        for (tool, start) in trace.tools().filter(|_| trial.outcome().is_none()) {
            if tool.purpose() == Purpose::Formats && base_name(&start.words[0]) == "xargs" {
                programs.extend(self.replacing(&tool, StandIn::Passes));
            }
        }
        for name in names.iter().filter(|name| can_stand_in(name)) {
            let stand_in = if self.launches(name) { StandIn::Launches } else { StandIn::Passes };
            programs.extend(self.program_key(trial, name).map(|key| (key, stand_in)));
        }
        programs.retain(|key, _| !trial.setup.stand_ins.contains_key(key));
        programs
    }

    /// The module that the trial lacks only because a stand-in has taken the place of `uv`.
    pub(super) fn needed_module(&self, trial: &Trial) -> Option<Supplied> {
        let Some(Failure::Obstacle(obstacle)) = &trial.failure else {
            return None;
        };
        let name = obstacle.lacks.as_deref().filter(|name| is_identifier(name))?;
        let mut scripts = self.code.scripts.iter().map(|(_, script)| &script.text);
        let is_declared = scripts.any(|text| text.contains("# /// script"));
        let is_replaced = trial.setup.stand_ins.get("uv") == Some(&StandIn::Launches);
        (obstacle.code == ReasonCode::NeedsModule && is_declared && is_replaced)
            .then(|| Supplied::module(name, &self.bench.lab.temp()))
    }

    fn launches(&self, name: &str) -> bool {
        let mut sites = self.code.scripts.iter().flat_map(|(_, script)| &script.sites);
        is_launcher(name)
            || sites.any(|site| {
                matches!(&site.kind, SiteKind::Starts(words) if words[0] == name
                    && words.get(1).is_some_and(|next| is_launch(name, next)))
            })
    }

    /// The stand-ins that replace `tool`, and the launcher that would look for the real one.
    pub(super) fn replacing(&self, tool: &Tool, stand_in: StandIn) -> BTreeMap<String, StandIn> {
        let Some(key) = self.key_of(tool) else {
            return BTreeMap::new();
        };
        let launcher =
            tool.launcher.iter().map(|name| (base_name(name).to_owned(), StandIn::Launches));
        launcher.chain([(key, stand_in)]).collect()
    }

    /// The key of the stand-in for `tool`. None can be laid over a program outside the project, or
    /// over a script of the hook.
    pub(super) fn key_of(&self, tool: &Tool) -> Option<String> {
        if tool.is_module {
            return Some(format!("{}.py", tool.program));
        }
        if !tool.program.contains('/') || tool.program.starts_with('@') {
            return Some(tool.name().to_owned());
        }
        let path = Path::new(&tool.program);
        let inner = path.strip_prefix(self.bench.hook.project).unwrap_or(path);
        let is_own = self.code.paths().any(|own| own == self.bench.hook.project.join(inner));
        (inner.is_relative() && !is_own).then(|| inner.display().to_string())
    }

    /// The key of the stand-in for the absent `program`, if one can be laid where the hook looks for it.
    fn program_key(&self, trial: &Trial, program: &str) -> Option<String> {
        if !program.contains('/') {
            return Some(program.to_owned());
        }
        let path: PathBuf = trial.setup.cwd.join(program).components().collect();
        let inner = path.strip_prefix(self.bench.hook.project).ok()?;
        let is_built = is_in_bin(inner) && inner.iter().count() > 2;
        (is_built && Language::of_path(inner).is_none()).then(|| inner.display().to_string())
    }
}

/// The real tool that met `obstacle`, for example because it is slow or needs the network.
fn hindered_tool(trial: &Trial, obstacle: &Obstacle) -> Option<Tool> {
    let is_own_lack = obstacle
        .lacks
        .as_deref()
        .is_some_and(|name| trial.trace.missing.iter().any(|(_, missing, _)| missing == name));
    let (tool, _) = trial.trace.tools().filter(|(_, start)| !start.is_stand_in).last()?;
    (!is_own_lack && !trial.setup.stand_ins.contains_key(tool.name())).then_some(tool)
}

/// Whether the hook looks for a program of an installed package at this path.
pub(super) fn is_program_path(file: &FileUse) -> bool {
    let is_started = is_in_bin(&file.path) && file.access != Access::Reads;
    (file.access == Access::Runs || is_started) && Language::of_path(&file.path).is_none()
}

fn is_in_bin(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with(".bin") || folder.ends_with("bin"))
}
