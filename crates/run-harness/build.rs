//! Compiles the stand-in shell, which the library embeds so that users need no second binary.

use std::env;
use std::ffi::OsString;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=stand-in");
    let from_cargo = |name| env::var_os(name).unwrap_or_else(|| panic!("cargo sets {name}"));
    let mut rustc = Command::new(from_cargo("RUSTC"));
    rustc
        .args(["stand-in/main.rs", "--crate-name=stand_in", "--edition=2024"])
        .args(["-Copt-level=s", "-Cpanic=abort", "-Cstrip=symbols"])
        .arg("--target")
        .arg(from_cargo("TARGET"))
        .arg("--out-dir")
        .arg(from_cargo("OUT_DIR"));
    if let Some(linker) = env::var_os("RUSTC_LINKER") {
        rustc.arg([OsString::from("-Clinker="), linker].into_iter().collect::<OsString>());
    }
    let status = rustc.status().expect("rustc starts");
    assert!(status.success(), "the stand-in shell does not compile");
}
