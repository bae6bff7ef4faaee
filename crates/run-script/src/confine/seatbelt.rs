//! The macOS backend: a deny-by-default profile for `sandbox-exec`, in a mirror.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::files::{Activity, Method, Mirror, Style};
use super::{Failure, Request, canary};
use crate::process::{require_directory, run_in_group};
use crate::{Error, Rung, ScriptResult, Unavailable};

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

/// What every program needs. Metadata is open because paths cannot be resolved without it; the one
/// service answers `getpwuid`.
const BASE_PROFILE: &str = r#"(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os") (sysctl-name-prefix "kern.max")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.usrstack64" "kern.version" "vm.loadavg"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow ipc-posix-sem)
(allow file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom")
  (subpath "/System/Library") (subpath "/System/Cryptexes") (subpath "/System/Volumes/Preboot")
  (subpath "/Library/Apple") (subpath "/Library/Developer") (subpath "/Library/Frameworks")
  (subpath "/Applications/Xcode.app") (subpath "/private/var/db/dyld")
  (subpath "/private/var/db/timezone") (subpath "/private/var/select"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow file-read* file-write* (subpath (param "MIRROR")))
"#;

pub(super) fn run(request: &Request<'_>) -> Result<ScriptResult, Failure> {
    static PROOF: OnceLock<Result<(), Unavailable>> = OnceLock::new();
    // A profile that is refused looks like a command that failed, so the canary goes first.
    let proof = PROOF.get_or_init(|| canary::prove(Rung::Seatbelt, |_, canary| launch(canary)));
    proof.clone().map_err(Failure::Rung)?;
    launch(request)
}

fn launch(request: &Request<'_>) -> Result<ScriptResult, Failure> {
    let Request { command, options, view } = *request;
    let ports = loopback_ports(&options.routes)?;
    let mut mirror = Mirror::obtain(request, Style { method: Method::Linking, original: None })?;
    let baseline = mirror.populate()?;
    let cwd = PathBuf::from(mirror.translator().inward_os(&view.cwd));
    require_directory(&cwd)?;

    let mut sandbox = Command::new(SANDBOX_EXEC);
    sandbox
        .args(arguments(&mirror.ground.0, mirror.readable_paths(), &view.concealed, &ports))
        .arg(mirror.translator().inward_os(&options.shell))
        .arg("-c")
        .arg(mirror.translator().inward_os(command))
        .current_dir(cwd)
        .env_clear()
        .envs(mirror.env());
    let mut result = run_in_group(sandbox, &mirror.translator().inward(&options.stdin), options)?;
    result.confinement = Some(Rung::Seatbelt.confinement());
    let root = mirror.ground.0.clone();
    mirror.conclude(&baseline, &root, Activity::Writes, &mut result)?;
    Ok(result)
}

/// A profile can name no host but the local one.
fn loopback_ports(routes: &[(String, u16)]) -> Result<Vec<u16>, Error> {
    let port = |(host, port): &(String, u16)| match host.as_str() {
        "localhost" | "127.0.0.1" | "::1" => Ok(*port),
        _ => Err(Error::Invalid(format!("macOS allows routes to loopback only, not to {host}"))),
    };
    routes.iter().map(port).collect()
}

/// Paths are passed as parameters, so that none can be read as part of the profile.
fn arguments<'a>(
    mirror: &Path,
    readable: impl Iterator<Item = &'a Path>,
    concealed: &[PathBuf],
    ports: &[u16],
) -> Vec<OsString> {
    let mut profile = BASE_PROFILE.to_owned();
    let mut arguments = Vec::new();
    let mut define = |name: &str, path: &Path| {
        let mut definition = OsString::from(format!("{name}="));
        definition.push(path);
        arguments.extend(["-D".into(), definition]);
    };
    define("MIRROR", mirror);
    for (index, path) in readable.enumerate() {
        define(&format!("READ{index}"), path);
        let _ = writeln!(profile, r#"(allow file-read* (subpath (param "READ{index}")))"#);
    }
    // The last rule that matches decides.
    for (index, path) in concealed.iter().enumerate() {
        define(&format!("HIDE{index}"), path);
        let _ = writeln!(profile, r#"(deny file-read* (subpath (param "HIDE{index}")))"#);
    }
    for port in ports {
        let _ = writeln!(profile, r#"(allow network-outbound (remote tcp "localhost:{port}"))"#);
    }
    arguments.extend(["-p".into(), profile.into(), "--".into()]);
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_never_becomes_part_of_the_profile() {
        let path = r#"/a")) (allow default) (("#;
        let arguments = arguments("/m".as_ref(), [Path::new(path)].into_iter(), &[], &[8080]);
        assert_eq!(arguments[..5], ["-D", "MIRROR=/m", "-D", &format!("READ0={path}"), "-p"]);
        let profile = arguments[5].to_str().unwrap();
        assert!(!profile.contains("(allow default)"));
        assert!(profile.ends_with("(remote tcp \"localhost:8080\"))\n"));
    }

    #[test]
    fn a_route_to_another_host_is_refused() {
        assert_eq!(loopback_ports(&[("localhost".into(), 1)]).unwrap(), [1]);
        assert!(loopback_ports(&[("example.invalid".into(), 443)]).is_err());
    }
}
