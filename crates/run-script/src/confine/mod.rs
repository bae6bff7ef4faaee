//! Choosing a backend and running a command on it.

mod caches;
mod canary;
mod files;
mod in_copy;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux;
mod readable;
mod repository;
mod seatbelt;
mod view;

use std::fmt::Display;
use std::sync::OnceLock;

pub use files::ProjectCopies;
pub use repository::repository_root;
pub use view::{confined_home, confined_path, confined_temp};

use self::readable::Readable;
use self::view::View;
use crate::{Error, RunOptions, Rung, ScriptResult, Support, Surroundings, Unavailable};

/// The variable that forces a backend.
const CHOICE: &str = "HOOKPROOF_CONFINEMENT";

/// The backends of this system, best first.
const LADDER: &[Rung] =
    if cfg!(target_os = "macos") { &[Rung::Seatbelt] } else { &[Rung::Namespaces, Rung::Landlock] };

/// Which backend this machine gives, and why not a better one.
///
/// The first call has each backend confine a canary, a command that goes for a decoy, until one
/// holds. That takes a few milliseconds, and the answer is cached.
///
/// ```
/// let support = run_script::confinement_support();
/// match support.rung {
///     Some(rung) => println!("untrusted commands run on {rung}"),
///     None => println!("untrusted commands are refused:\n{support}"),
/// }
/// ```
pub fn confinement_support() -> &'static Support {
    static SUPPORT: OnceLock<Support> = OnceLock::new();
    SUPPORT.get_or_init(|| {
        let mut unavailable = Vec::new();
        for &rung in LADDER {
            match permitted(rung).and_then(|()| canary::prove(rung, run_on)) {
                Ok(()) => return Support { rung: Some(rung), unavailable, unwatched: unwatched() },
                Err(refusal) => unavailable.push(refusal),
            }
        }
        Support { rung: None, unavailable, unwatched: None }
    })
}

/// Why the runs so far could not have their system calls watched.
fn unwatched() -> Option<String> {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    if let Some(obstacle) = linux::oversight::obstacle() {
        return Some(obstacle.into());
    }
    None
}

/// Whether [`RunOptions::allow_egress`] works on this machine.
///
/// The first call routes a confined command to a server of its own on the loopback interface. It
/// contacts no other host, so it does not tell whether any can be reached. The answer is cached.
pub fn egress_routes() -> bool {
    static ROUTES: OnceLock<bool> = OnceLock::new();
    *ROUTES.get_or_init(|| confinement_support().rung.is_some_and(canary::reaches_its_route))
}

/// Runs a command that is confined, or works in a copy.
pub(crate) fn run(command: &str, options: &RunOptions) -> Result<ScriptResult, Error> {
    let view = View::new(options)?;
    let request = Request { command, options, view: &view };
    let outcome = if options.is_confined() { climb(&request) } else { in_copy::run(&request) };
    match outcome {
        Ok(result) => Ok(result),
        // The project alone may still fit.
        Err(Failure::TooLarge(_)) if view.trees != [view.project.as_path()] => {
            run(command, &options.clone().show_repository(false))
        }
        Err(Failure::Run(error) | Failure::TooLarge(error)) => Err(error),
        Err(Failure::Rung(refusal)) => Err(no_confinement(vec![refusal])),
    }
}

pub(crate) fn surroundings(options: &RunOptions) -> Result<Surroundings, Error> {
    let view = View::new(options)?;
    let readable = Readable::find(&view);
    let description = format!("{view:?} {readable:?} {:?}", options.staged);
    let mut shown: Vec<_> = view.all_trees().map(std::path::Path::to_owned).collect();
    shown.extend(readable.paths.into_iter().chain(view.layout.exposed));
    Ok(Surroundings { description, shown })
}

/// Runs the request on the first backend that works.
fn climb(request: &Request<'_>) -> Result<ScriptResult, Failure> {
    let asked = request.options.rung;
    let forced = asked.or(chosen().ok().flatten());
    let mut unavailable = Vec::new();
    for &rung in forced.as_ref().map_or(LADDER, std::slice::from_ref) {
        let permitted = if asked.is_some() { Ok(()) } else { permitted(rung) };
        match permitted.map_err(Failure::Rung).and_then(|()| run_on(rung, request)) {
            Err(Failure::Rung(refusal)) => unavailable.push(refusal),
            outcome => return outcome,
        }
    }
    Err(no_confinement(unavailable).into())
}

fn no_confinement(unavailable: Vec<Unavailable>) -> Error {
    Error::NoConfinement(Support { rung: None, unavailable, unwatched: None })
}

/// A command to confine.
#[derive(Debug, Clone, Copy)]
struct Request<'a> {
    command: &'a str,
    options: &'a RunOptions,
    view: &'a View,
}

/// Why a backend gave no result.
#[derive(Debug)]
enum Failure {
    /// The backend does not work. The command has not started, so the next backend may be tried.
    Rung(Unavailable),
    /// No other backend would do better, or the command has already started.
    Run(Error),
    /// There is more to copy than the limits allow. The command has not started.
    TooLarge(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Run(error)
    }
}

fn run_on(rung: Rung, request: &Request<'_>) -> Result<ScriptResult, Failure> {
    match rung {
        #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
        Rung::Namespaces => linux::namespaces::run(request),
        #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
        Rung::Landlock => linux::landlock::run(request),
        Rung::Seatbelt if cfg!(target_os = "macos") => seatbelt::run(request),
        _ => Err(Failure::Rung(Unavailable {
            rung,
            is_temporary: false,
            reason: "it does not exist on this system".into(),
            remedy:
                "use Linux on x86-64 or AArch64 for namespaces and landlock, macOS for seatbelt"
                    .into(),
        })),
    }
}

/// The backend that the environment forces, if any, or else the value that names none.
fn chosen() -> Result<Option<Rung>, String> {
    let value = std::env::var_os(CHOICE).unwrap_or_default();
    let value = value.to_string_lossy();
    let named = Rung::ALL.into_iter().find(|rung| value.trim().eq_ignore_ascii_case(rung.name()));
    if named.is_some() || value.is_empty() { Ok(named) } else { Err(value.into_owned()) }
}

fn permitted(rung: Rung) -> Result<(), Unavailable> {
    let value = match chosen() {
        Ok(Some(other)) if other != rung => other.name().to_owned(),
        Ok(_) => return Ok(()),
        Err(value) => value,
    };
    Err(Unavailable {
        rung,
        is_temporary: false,
        reason: format!("{CHOICE} is {value:?}"),
        remedy: format!("unset it or set it to {:?}", rung.name()),
    })
}

/// Says that `rung` does not work here, with the usual fix.
fn unavailable(rung: Rung, reason: impl Display) -> Unavailable {
    let remedy = match rung {
        Rung::Namespaces => {
            "allow unprivileged user namespaces on Linux 5.12 or later (on Ubuntu: sysctl \
             kernel.apparmor_restrict_unprivileged_userns=0)"
        }
        Rung::Landlock => "use Linux 6.2 or later with `landlock` in its `lsm=` list",
        Rung::Seatbelt => "run outside any other sandbox, with /usr/bin/sandbox-exec present",
    };
    Unavailable { rung, reason: reason.to_string(), remedy: remedy.into(), is_temporary: false }
}
