//! The `coact` command.

fn main() -> std::process::ExitCode {
    coact::run_command_line()
}
