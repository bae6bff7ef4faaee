//! Follows a page of the manual from top to bottom, in an empty directory.
//!
//! A block marked `file:PATH` is appended to that file. In a `console` block the `$` lines are run
//! as one script, which must end with 0 or the block's `status:N`. The other lines must be among
//! what it prints on either stream, in order.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

/// Follows `page` with `program` on the PATH. `set_up` gets each shell, and the directory.
///
/// # Panics
///
/// A session ends or prints otherwise than the page says, or the page has none.
pub fn follow(page: &str, program: &str, set_up: impl Fn(&mut Command, &Path)) {
    let directory = tempfile::tempdir().unwrap();
    let programs = Path::new(program).parent().unwrap().display();
    let path = format!("{programs}:{}", std::env::var("PATH").unwrap());
    let mut sessions = 0;
    let blocks = page.split("```").skip(1).step_by(2);
    for (info, body) in blocks.filter_map(|block| block.split_once('\n')) {
        if let Some((_, file)) = info.split_once("file:") {
            append(&directory.path().join(file), body);
        } else if info.starts_with("console") {
            let status = info.split_once("status:").map_or(0, |(_, code)| code.parse().unwrap());
            let mut shell = Command::new("sh");
            shell.env("HOOKPROOF_CACHE_DIR", "");
            set_up(shell.current_dir(&directory).env("PATH", &path), directory.path());
            replay(&mut shell, body, status);
            sessions += 1;
        }
    }
    assert!(sessions > 0, "the page has no console block");
}

fn append(file: &Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    let mut file = File::options().create(true).append(true).open(file).unwrap();
    file.write_all(text.as_bytes()).unwrap();
}

fn replay(shell: &mut Command, session: &str, status: i32) {
    let script: Vec<_> = session.lines().filter_map(|line| line.strip_prefix("$ ")).collect();
    let output =
        shell.arg("-ec").arg(format!("exec 2>&1\n{}", script.join("\n"))).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(status), "{session}printed\n{printed}");
    let mut lines = printed.lines();
    for expected in session.lines().filter(|line| !line.starts_with("$ ")) {
        assert!(lines.any(|line| line == expected), "no {expected:?} in\n{printed}");
    }
}
