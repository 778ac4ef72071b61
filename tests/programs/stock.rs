//! The `porepinn` command.

fn main() -> std::process::ExitCode {
    porepinn::cli::main()
}
