//! The `mutabyte` command.

fn main() -> std::process::ExitCode {
    mutabyte::cli::main()
}
