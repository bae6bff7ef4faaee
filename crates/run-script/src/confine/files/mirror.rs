//! A real directory that stands in for the view, where that cannot be mounted.
//!
//! The project, home and temp directory lie in it at their own paths, so `/work/app` becomes
//! `MIRROR/work/app`, and what is readable is linked at its path too.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::copies::{COPYING, ProjectCopy, Style, too_large};
use super::effects::Effects;
use super::recipe::Method;
use super::replica::{Need, Survey};
use super::site::remove_tree;
use super::stage::{lay, stage};
use super::translate::{Translator, translate_entry};
use super::{Baseline, Ground};
use crate::confine::readable::needed_links;
use crate::confine::{Failure, Request};
use crate::error::During;
use crate::options::Staged;
use crate::{Entry, Error, Exit, Limit, ScriptResult, Write};

/// A copy has other inodes than git's index remembers, so git would read every file in every run.
const GIT_SETTINGS: [(&str, &str); 5] = [
    ("GIT_CONFIG_COUNT", "2"),
    ("GIT_CONFIG_KEY_0", "core.checkStat"),
    ("GIT_CONFIG_VALUE_0", "minimal"),
    ("GIT_CONFIG_KEY_1", "core.trustctime"),
    ("GIT_CONFIG_VALUE_1", "false"),
];

/// One run's use of a copy. Dropping it removes the copy, or hands it on to the next run.
#[derive(Debug)]
pub(crate) struct Mirror<'a> {
    pub(super) request: Request<'a>,
    pub(super) style: Style,
    pub(crate) ground: Ground,
    /// `None` only while it is dropped.
    copy: Option<ProjectCopy>,
    is_restored: bool,
}

/// What a backend knows of a run's writes before any file is looked at.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Activity {
    /// The command made no call that can change a file.
    #[default]
    None,
    Writes,
    /// It made a hard link, through which a file changes without its directory being told.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    HardLinks,
}

impl<'a> Mirror<'a> {
    /// A mirror that holds the project and nothing else.
    pub(crate) fn obtain(request: &Request<'a>, style: Style) -> Result<Self, Failure> {
        let copy = match &request.options.copies {
            Some(copies) => copies.take(request.view, style)?,
            None => ProjectCopy::make(request.view, style)?,
        };
        let ground = Ground(copy.site.root.clone());
        Ok(Self { request: *request, style, ground, copy: Some(copy), is_restored: false })
    }

    pub(super) fn copy(&self) -> &ProjectCopy {
        self.copy.as_ref().expect("the copy stays until the mirror is dropped")
    }

    pub(crate) fn translator(&self) -> &Translator {
        &self.copy().translator
    }

    /// Every real path that the command may read.
    pub(crate) fn readable_paths(&self) -> impl Iterator<Item = &Path> {
        let view = self.request.view;
        let shown = self.copy().readable.paths.iter().chain(&view.exposed);
        shown.chain(&view.trees).map(PathBuf::as_path)
    }

    /// The command's variables.
    pub(crate) fn env(&self) -> Vec<(OsString, OsString)> {
        let mut variables = Vec::new();
        let given = &self.request.view.env;
        if !given.contains_key(std::ffi::OsStr::new(GIT_SETTINGS[0].0)) {
            variables.extend(GIT_SETTINGS.map(|(name, value)| (name.into(), value.into())));
        }
        for (name, value) in given {
            variables.push((name.clone(), self.translator().inward_os(value)));
        }
        variables
    }

    /// Makes the private directories, links what is readable, and stages the caller's entries.
    pub(crate) fn populate(&self) -> Result<Baseline, Error> {
        let view = self.request.view;
        let mut baseline = Baseline::default();
        for tree in &self.copy().replica.borrow().recipe.trees {
            for above in tree.ancestors().skip(1).filter(|above| above.parent().is_some()) {
                baseline.lay(above, Entry::Directory);
            }
        }
        for root in view.writable_roots() {
            self.provide(&self.ground, root, Need::Outline)?;
            lay(root, Entry::Directory, &self.ground, &mut baseline).during(LAYING_OUT)?;
        }
        let is_confined = self.style.method != Method::Whole;
        if is_confined {
            self.link_readable(&mut baseline).during(LAYING_OUT)?;
        }
        self.stage_all(&self.ground, &mut baseline)?;
        if !is_confined {
            self.link_surroundings(&mut baseline).during(LAYING_OUT)?;
        }
        Ok(baseline)
    }

    /// Stages the caller's entries in `ground`, which shows the copy, and readies the working
    /// directory.
    pub(crate) fn stage_all(&self, ground: &Ground, baseline: &mut Baseline) -> Result<(), Error> {
        let Request { view, options, .. } = self.request;
        for Staged { path, entry, follows_link } in &options.staged {
            let full = view.project.join(path);
            if *follows_link || view.is_in_tree(&full) || !baseline.has_laid_parent_of(&full) {
                self.provide(ground, &full, Need::Outline)?;
            }
            let inward = |entry| translate_entry(entry, |text| self.translator().inward(text));
            let entry = entry.as_ref().map(inward);
            let translated = Staged { path: path.clone(), entry, follows_link: *follows_link };
            let staged = stage(translated, view, ground, baseline)?;
            if baseline.masked.contains(&staged) {
                self.copy().replica.borrow_mut().abandon(&staged);
            }
        }
        self.provide(ground, &view.cwd, Need::Outline)
    }

    /// Has a lazy copy hold what a command needs at `path`, and on the way there through `ground`.
    pub(crate) fn provide(&self, ground: &Ground, path: &Path, need: Need) -> Result<(), Error> {
        let mut replica = self.copy().replica.borrow_mut();
        if replica.is_complete() {
            return Ok(());
        }
        // In a mirror, a link to a real path leads out of it. A mounted view has no outside.
        let is_root = self.style.original.is_some();
        let mut visit = |reached: &Path, is_last| {
            replica.provide(reached, if is_last { need } else { Need::Outline })
        };
        match ground.follow(path, is_root, &mut visit) {
            Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                Err(too_large(&self.request.view.project))
            }
            provided => provided.during(COPYING),
        }
    }

    fn link_readable(&self, baseline: &mut Baseline) -> io::Result<()> {
        let view = self.request.view;
        let shown = self.copy().readable.paths.iter().chain(&view.exposed);
        self.link(shown.cloned().collect(), baseline)
    }

    /// Shows an unconfined command the rest of the home, and what lies around the project.
    fn link_surroundings(&self, baseline: &mut Baseline) -> io::Result<()> {
        let view = self.request.view;
        let mut shown = vec![view.home.clone()];
        for tree in &view.trees {
            let is_near = |above: &&Path| !view.temp.starts_with(above);
            shown.extend(tree.ancestors().skip(1).filter(is_near).last().map(Path::to_owned));
        }
        shown.sort();
        shown.dedup_by(|below, above| below.starts_with(above));
        self.link(shown, baseline)
    }

    /// Links the aliases, and each real path in `shown` to itself.
    fn link(&self, shown: Vec<PathBuf>, baseline: &mut Baseline) -> io::Result<()> {
        let view = self.request.view;
        let mut pending: Vec<(PathBuf, PathBuf)> = Vec::new();
        pending.extend(shown.into_iter().map(|path| (path.clone(), path)));
        for (at, to) in needed_links(view, &self.copy().readable) {
            pending.insert(0, (at.to_owned(), self.translator().inward_os(to).into()));
        }
        let trees = &self.copy().replica.borrow().recipe.trees;
        while let Some((at, to)) = pending.pop() {
            // What lies behind an earlier link is shown already, and must not be written to.
            let is_behind_link = at.ancestors().any(|above| baseline.is_link(above));
            if is_behind_link || trees.iter().any(|tree| at.starts_with(tree)) {
                continue;
            }
            if !baseline.laid.contains_key(&at) {
                lay(&at, Entry::Symlink(to), &self.ground, baseline)?;
            } else if at == to && at != view.temp {
                // It holds something of ours, such as the project, so link what lies around that.
                for entry in fs::read_dir(&at).into_iter().flatten().flatten() {
                    // Git would take the copy for that repository's files, and commit it there.
                    if entry.file_name() != ".git" && entry.path() != self.ground.0 {
                        pending.push((entry.path(), entry.path()));
                    }
                }
            }
        }
        Ok(())
    }

    /// Lists in `result` what differs from `baseline`, turns the mirror's paths back into the real
    /// ones, and readies the copy for another run. What lies outside the copy is found at `rest`.
    pub(crate) fn conclude(
        &mut self,
        baseline: &Baseline,
        rest: &Path,
        activity: Activity,
        result: &mut ScriptResult,
    ) -> Result<(), Error> {
        let Request { view, options, .. } = self.request;
        if activity != Activity::None {
            let room = self.copy().site.ensure_not_full();
            room.during("let the command write in the temp directory")?;
        }
        let staged = baseline.laid.keys().chain(&baseline.masked).map(PathBuf::as_path);
        let mut replica = self.copy().replica.borrow_mut();
        let has_staged = staged.clone().any(|path| replica.holds(path));
        let survey = match activity {
            Activity::None if !has_staged || options.copies.is_none() => Survey::default(),
            _ => (replica.survey(&staged.collect(), activity != Activity::HardLinks))
                .during("look for changes to the copy of the project")?,
        };

        result.writes = Some(Vec::new());
        if activity != Activity::None {
            let mut effects = Effects::new(baseline);
            effects.compare_copy(&self.ground, &replica.recipe.trees, &survey);
            effects.compare(Path::new("/"), rest, false);
            effects.finish(view, result);
        }
        if result.confinement.is_some() && self.met_size_cap(result) {
            result.reach(Limit::Disk);
        }
        self.translate_back(result);

        // A process that we could not kill might go on writing there.
        let may_have_survivors = result.leftovers.outlived
            && !result.confinement.as_ref().is_some_and(crate::Confinement::ends_every_process);
        let is_restored = options.copies.is_some()
            && !may_have_survivors
            && self.clear_around(&replica.recipe.trees).is_ok()
            && replica.restore(&survey).is_ok();
        drop(replica);
        self.is_restored = is_restored;
        Ok(())
    }

    /// Whether a file of the command's has grown as large as a file may.
    fn met_size_cap(&self, result: &ScriptResult) -> bool {
        let Request { view, options, .. } = self.request;
        let is_full = |write: &Write| {
            let file = self.ground.locate(&view.project.join(&write.path)).symlink_metadata();
            file.is_ok_and(|file| file.is_file() && file.len() == options.disk_cap)
        };
        result.exit == Exit::Signal(nix::libc::SIGXFSZ)
            || result.writes.iter().flatten().any(is_full)
    }

    /// Removes everything but the `trees` and the directories that they lie in.
    fn clear_around(&self, trees: &[PathBuf]) -> io::Result<()> {
        let mut pending = vec![PathBuf::from("/")];
        while let Some(directory) = pending.pop() {
            for entry in fs::read_dir(self.ground.locate(&directory))? {
                let entry = entry?;
                let path = directory.join(entry.file_name());
                if !entry.file_type()?.is_dir() {
                    fs::remove_file(entry.path())?;
                } else if !trees.iter().any(|tree| tree.starts_with(&path)) {
                    remove_tree(&entry.path())?;
                } else if !trees.contains(&path) {
                    pending.push(path);
                }
            }
        }
        fs::set_permissions(&self.ground.0, Permissions::from_mode(0o700))
    }

    fn translate_back(&self, result: &mut ScriptResult) {
        let outward = |text: &[u8]| self.translator().outward(text);
        for output in [&mut result.stdout, &mut result.stderr] {
            output.kept = outward(&output.kept);
        }
        for entry in result.writes.iter_mut().flatten().flat_map(|write| &mut write.entry) {
            *entry = translate_entry(entry, outward);
        }
    }

    /// Turns the mirror's paths in the arguments of recorded programs back into the real ones.
    #[cfg(target_os = "linux")]
    pub(crate) fn translate_arguments(&self, result: &mut ScriptResult) {
        let outward = |text: &[u8]| self.translator().outward(text);
        for program in result.calls.iter_mut().flat_map(|calls| &mut calls.programs) {
            for argument in &mut program.args {
                *argument = String::from_utf8_lossy(&outward(argument.as_bytes())).into_owned();
            }
        }
    }
}

/// What the `landlock` backend asks of a mirror while the command runs.
#[cfg(target_os = "linux")]
impl Mirror<'_> {
    /// Whether the command may read `place`, which has no links in it.
    pub(crate) fn shows(&self, place: &Path) -> bool {
        use crate::confine::readable::Readable;
        place.starts_with(&self.ground.0)
            || (self.readable_paths().any(|shown| place.starts_with(shown))
                && !Readable::is_hidden(place, self.request.view))
    }

    /// Whether `path` lies below another spelling of something readable, such as `/lib`.
    pub(crate) fn is_alias(&self, path: &Path) -> bool {
        self.copy().readable.links.keys().any(|link| path.starts_with(link))
    }

    /// What stands in the mirror for an absolute `path` that the command cannot use as it is.
    pub(crate) fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let (view, root) = (self.request.view, &self.ground.0);
        if path.starts_with(root) && !path.iter().any(|name| name == "..") {
            return None;
        }
        let path = crate::confine::view::normalize(path);
        if path.starts_with(root) || (root.starts_with(&path) && path != view.temp) {
            return None;
        }
        let replica = self.copy().replica.borrow();
        let is_ours = if replica.holds(&path) {
            !path.ancestors().any(|above| replica.recipe.borrows(above))
        } else {
            view.writable_roots().any(|private| path.starts_with(private))
                && !self.readable_paths().any(|shown| path.starts_with(shown))
        };
        if is_ours { Some(self.ground.locate(&path)) } else { None }
    }

    /// The Landlock ruleset for this mirror, which `build` makes for its first run.
    pub(crate) fn ruleset<E>(
        &self,
        build: impl FnOnce() -> Result<std::os::fd::OwnedFd, E>,
    ) -> Result<&std::os::fd::OwnedFd, E> {
        let kept = &self.copy().ruleset;
        if let Some(ruleset) = kept.get() {
            return Ok(ruleset);
        }
        let ruleset = build()?;
        Ok(kept.get_or_init(|| ruleset))
    }

    /// If we die, the mirror is removed once every holder of this descriptor has closed it.
    pub(crate) fn lease(&self) -> std::os::fd::BorrowedFd<'_> {
        self.copy().site.lease()
    }

    /// The directories that are copied.
    pub(crate) fn trees(&self) -> Vec<PathBuf> {
        self.copy().replica.borrow().recipe.trees.clone()
    }

    /// Whether files are copied only as the command names them.
    pub(crate) fn is_lazy(&self) -> bool {
        self.style.method == Method::Lazy
    }
}

const LAYING_OUT: &str = "lay out the command's files in the temp directory";

impl Drop for Mirror<'_> {
    fn drop(&mut self) {
        if let Some((copy, copies)) = self.copy.take().zip(self.request.options.copies.as_ref()) {
            copies.give_back(copy, self.is_restored);
        }
    }
}
