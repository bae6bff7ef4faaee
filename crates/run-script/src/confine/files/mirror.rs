//! A real directory that stands in for the view, on the rungs that cannot mount one.
//!
//! The project, home and temp directory lie in it at their own paths, so `/work/app` becomes
//! `MIRROR/work/app`, and what is readable is linked at its path too.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::copy::copy_project;
use super::effects::Effects;
use super::stage::{lay, stage};
use super::translate::{Translator, translate_entry};
use super::{Baseline, Ground};
use crate::confine::Request;
use crate::confine::readable::{Readable, needed_links};
use crate::error::During;
use crate::{Entry, Error, ScriptResult};

/// It has no character that a shell, JSON or a pattern would read as syntax.
const PREFIX: &str = "hookproof_mirror_";

/// Removed when dropped.
#[derive(Debug)]
pub(crate) struct Mirror<'a> {
    request: Request<'a>,
    readable: &'a Readable,
    pub(crate) ground: Ground,
    pub(crate) translator: Translator,
}

impl<'a> Mirror<'a> {
    /// An empty mirror.
    pub(crate) fn create(request: &Request<'a>, readable: &'a Readable) -> Result<Self, Error> {
        let view = request.view;
        let is_plain = |path: &PathBuf| {
            let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-".contains(byte);
            path.as_os_str().as_bytes().iter().all(plain) && !path.starts_with(&view.project)
        };
        let parent = std::env::temp_dir().canonicalize().ok().filter(is_plain);
        let root = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent.as_ref().unwrap_or(&view.temp))
            .during("make a directory for the copy of the project")?
            .keep();

        let is_private = |path: &Path| view.private_roots().contains(&path);
        let aliases = view.aliases.iter().filter(|(_, real)| is_private(real));
        let mirrored = view.private_roots().into_iter().chain(aliases.map(|(at, _)| at.as_path()));
        let kept = readable.paths.iter().chain(&view.exposed).map(PathBuf::as_path);
        let translator = Translator::new(&root, mirrored, kept);
        Ok(Self { request: *request, readable, ground: Ground(root), translator })
    }

    /// Every real path that the command may read.
    pub(crate) fn readable_paths(&self) -> impl Iterator<Item = &'a Path> {
        let view = self.request.view;
        self.readable.paths.iter().chain(&view.exposed).chain([&view.project]).map(PathBuf::as_path)
    }

    /// Whether the command may read `place`, which has no links in it.
    #[cfg(target_os = "linux")]
    pub(crate) fn shows(&self, place: &Path) -> bool {
        place.starts_with(&self.ground.0)
            || (self.readable_paths().any(|shown| place.starts_with(shown))
                && !Readable::is_hidden(place))
    }

    /// What stands in the mirror for an absolute `path` that the command cannot use as it is.
    #[cfg(target_os = "linux")]
    pub(crate) fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let (view, root) = (self.request.view, &self.ground.0);
        let path = crate::confine::view::normalize(path);
        let mut private = view.writable_roots();
        let leads_to_mirror =
            path.starts_with(root) || (root.starts_with(&path) && path != view.temp);
        let is_usable =
            || leads_to_mirror || self.readable_paths().any(|shown| path.starts_with(shown));
        (private.any(|private| path.starts_with(private)) && !is_usable())
            .then(|| self.ground.locate(&path))
    }

    /// The command's variables.
    pub(crate) fn env(&self) -> impl Iterator<Item = (OsString, OsString)> {
        let variables = self.request.view.env.iter();
        variables.map(|(name, value)| (name.clone(), self.translator.inward_os(value)))
    }

    /// Copies the project, links what is readable, and stages the caller's entries.
    pub(crate) fn populate(&self) -> Result<Baseline, Error> {
        let Request { view, options, .. } = self.request;
        let mut baseline = Baseline::default();
        for root in view.writable_roots() {
            lay(root, Entry::Directory, &self.ground, &mut baseline)
                .during("lay out the mirror")?;
        }
        let retarget = |target: &Path| self.translator.inward_os(target).into();
        copy_project(&view.project, &view.project, &retarget, &self.ground, &mut baseline)?;

        self.link_readable(&mut baseline).during("lay out the mirror")?;

        for (path, entry) in &options.staged {
            let inward = |entry| translate_entry(entry, |text| self.translator.inward(text));
            stage(path, entry.as_ref().map(inward), view, &self.ground, &mut baseline)?;
        }
        Ok(baseline)
    }

    fn link_readable(&self, baseline: &mut Baseline) -> io::Result<()> {
        let view = self.request.view;
        let aliases = needed_links(view, self.readable).into_iter();
        let aliases = aliases.map(|(at, to)| (at.to_owned(), self.translator.inward_os(to).into()));
        let shown = self.readable.paths.iter().chain(&view.exposed);
        let mut pending: Vec<(PathBuf, PathBuf)> =
            aliases.chain(shown.map(|path| (path.clone(), path.clone()))).collect();
        while let Some((at, to)) = pending.pop() {
            // What lies behind an earlier link is shown already, and must not be written to.
            if at == view.project
                || at.ancestors().any(|above| self.ground.locate(above).is_symlink())
            {
                continue;
            }
            if !self.ground.locate(&at).exists() {
                lay(&at, Entry::Symlink(to), &self.ground, baseline)?;
            } else if at == to {
                // It holds something of ours, such as the project, so link what lies around that.
                let entries = fs::read_dir(&at).into_iter().flatten().flatten();
                pending.extend(entries.map(|entry| (entry.path(), entry.path())));
            }
        }
        Ok(())
    }

    /// Lists what differs from `baseline`.
    pub(crate) fn record_writes(&self, baseline: &Baseline, result: &mut ScriptResult) {
        let mut effects = Effects::new(baseline);
        effects.compare(Path::new("/"), &self.ground.0, false);
        effects.finish(self.request.view, result);
    }

    /// Turns the mirror's paths in the output and in written files back into the real ones.
    pub(crate) fn translate_back(&self, result: &mut ScriptResult) {
        let outward = |text: &[u8]| self.translator.outward(text);
        for output in [&mut result.stdout, &mut result.stderr] {
            output.kept = outward(&output.kept);
        }
        for entry in result.writes.iter_mut().flatten().flat_map(|write| &mut write.entry) {
            *entry = translate_entry(entry, outward);
        }
        for program in result.calls.iter_mut().flat_map(|calls| &mut calls.programs) {
            for argument in &mut program.args {
                *argument = String::from_utf8_lossy(&outward(argument.as_bytes())).into_owned();
            }
        }
    }

    /// Removes the mirror, whatever the command did to its permissions.
    pub(crate) fn remove(&self) {
        let root = &self.ground.0;
        if fs::remove_dir_all(root).is_ok() || !root.exists() {
            return;
        }
        let mut pending = vec![root.clone()];
        while let Some(directory) = pending.pop() {
            let _ = fs::set_permissions(&directory, Permissions::from_mode(0o700));
            let entries = fs::read_dir(&directory).into_iter().flatten().flatten();
            let below = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            pending.extend(below.map(|entry| entry.path()));
        }
        // Nobody is left to tell, and the directory is a temporary one.
        let _ = fs::remove_dir_all(root);
    }
}

impl Drop for Mirror<'_> {
    fn drop(&mut self) {
        self.remove();
    }
}

/// Whether `path` is some run's mirror, which a project that is the temp directory must not copy.
pub(super) fn is_mirror(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_bytes().starts_with(PREFIX.as_bytes()))
}
