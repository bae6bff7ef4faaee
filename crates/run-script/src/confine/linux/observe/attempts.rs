//! The files that a command tries to change.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use nix::libc;

use super::file_calls::{FileCall, Intent, WRITING};
use super::{Address, Call};
use crate::confine::files::Activity;
use crate::{Limit, ScriptResult};

/// The bytes of paths that one run's record keeps.
const MAX_BYTES: usize = 8 << 20;

/// Where a path that a command names leads.
#[derive(Debug)]
pub(crate) struct Destination {
    /// As a result spells it.
    pub(crate) path: PathBuf,
    /// Where we can look at it.
    pub(crate) place: PathBuf,
    pub(crate) writable: bool,
}

/// Finds the destination of an absolute path, following a final link or not.
pub(crate) type Locate<'a> = &'a dyn Fn(&Path, bool) -> Option<Destination>;

#[derive(Debug, Default)]
pub(crate) struct Attempts {
    /// The command's root, as `/proc` shows it to us.
    pub(crate) root: PathBuf,
    allowed: BTreeSet<PathBuf>,
    refused: BTreeSet<PathBuf>,
    bytes: usize,
    pub(super) activity: Activity,
    incomplete: bool,
}

impl Attempts {
    pub(crate) fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), ..Self::default() }
    }

    pub(super) fn record(&mut self, call: &Call<'_>, locate: Locate<'_>) {
        // A bad pointer or descriptor fails the call itself; only a closed door loses something.
        let recorded = self.try_record(call, locate);
        self.incomplete |= recorded.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied);
    }

    fn try_record(&mut self, call: &Call<'_>, locate: Locate<'_>) -> io::Result<()> {
        let writes = |flags| call.int(flags).cast_unsigned() & WRITING != 0;
        let file_call =
            FileCall::find(call.number).filter(|found| found.open_flags.is_none_or(writes));
        if file_call.is_none() && call.number != libc::SYS_bind {
            return Ok(());
        }
        if is_hard_link(call) {
            self.activity = Activity::HardLinks;
        } else if self.activity == Activity::None {
            self.activity = Activity::Writes;
        }
        let (intent, targets) = match file_call {
            Some(file_call) => (file_call.intent, file_call.targets(call)?),
            None => match call.peer()? {
                Some(Address::Path(path)) => (Intent::Make, vec![(libc::AT_FDCWD, path)]),
                Some(Address::Inet(_)) | None => return Ok(()),
            },
        };
        for (directory, path) in targets {
            let path = call.absolute(directory, &path, &self.root)?;
            if !is_pseudo_file(&path)
                && let Some(destination) = locate(&path, intent == Intent::Change)
            {
                self.note(intent, destination);
            }
        }
        Ok(())
    }

    fn note(&mut self, intent: Intent, Destination { path, place, writable }: Destination) {
        let now = place.symlink_metadata().ok();
        // `mkdir -p` and `rm -f` try what they know may be done already.
        let is_idle = match intent {
            Intent::Make => now.is_some(),
            Intent::Remove => now.is_none(),
            Intent::Change | Intent::Move => writable && now.is_some_and(|now| now.is_dir()),
        };
        if is_idle || is_pseudo_file(&path) {
            return;
        }
        let (list, length) =
            (if writable { &mut self.allowed } else { &mut self.refused }, path.as_os_str().len());
        if self.bytes > MAX_BYTES {
            self.incomplete = true;
        } else if list.insert(path) {
            self.bytes += length;
        }
    }

    /// Lists the attempts that are not among the result's writes.
    pub(super) fn finish(mut self, result: &mut ScriptResult) {
        for written in result.writes.iter().flatten().flat_map(|write| write.path.ancestors()) {
            self.allowed.remove(written);
        }
        result.refused_writes = Some(self.refused.into_iter().collect());
        result.transient_writes = Some(self.allowed.into_iter().collect());
        if self.incomplete {
            result.reach(Limit::Record);
        }
    }
}

fn is_hard_link(call: &Call<'_>) -> bool {
    #[cfg(target_arch = "x86_64")]
    if call.number == libc::SYS_link {
        return true;
    }
    call.number == libc::SYS_linkat
}

/// Writing to `/dev/null` or `/dev/stderr` changes no file.
pub(super) fn is_pseudo_file(path: &Path) -> bool {
    (path.starts_with("/dev") && !path.starts_with("/dev/shm")) || path.starts_with("/proc/self")
}
