//! Real commands, run unconfined and on each Linux backend, as root and as an ordinary user.
//!
//! Each trial runs in a process of its own, which has a decoy home, a decoy secret in its
//! environment and, where the machine allows it, a network that leads nowhere.

#[cfg(target_os = "linux")]
mod linux;

#[cfg(target_os = "linux")]
fn main() -> std::process::ExitCode {
    linux::main()
}

#[cfg(not(target_os = "linux"))]
fn main() {
    use libtest_mimic::{Arguments, Trial};
    let trial = Trial::test("these trials need Linux", || Err("not on Linux".into()));
    libtest_mimic::run(&Arguments::from_args(), vec![trial.with_ignored_flag(true)]).exit();
}
