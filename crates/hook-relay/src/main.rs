//! The `hook-relay` command.

fn main() -> std::process::ExitCode {
    hook_relay::cli::main()
}
