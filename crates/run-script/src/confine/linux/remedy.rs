//! Telling which of the many ways to forbid user namespaces a machine has taken.

use std::fs;

/// Kernel settings that forbid them, each with its forbidding value and one that does not.
const SETTINGS: [(&str, &str, &str); 3] = [
    ("user.max_user_namespaces", "0", "15000"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
];

/// What would give this process user namespaces, if the machine shows why it has none.
pub(super) fn for_namespaces() -> Option<String> {
    for (name, forbidding, allowing) in SETTINGS {
        let value = fs::read_to_string(format!("/proc/sys/{}", name.replace('.', "/")));
        if value.is_ok_and(|value| value.trim() == forbidding) {
            return Some(format!("run sysctl {name}={allowing}"));
        }
    }
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mode = status.lines().find_map(|line| line.strip_prefix("Seccomp:"))?;
    if mode.trim() == "0" {
        return None;
    }
    Some("run outside the container or sandbox whose seccomp filter this process is under".into())
}
