//! The `raygauge` command.

fn main() -> std::process::ExitCode {
    raygauge::command_line()
}
