//! The `waybench` command.

fn main() -> std::process::ExitCode {
    waybench::Cli::new().main()
}
