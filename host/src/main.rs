use std::process::ExitCode;

fn main() -> ExitCode {
    skipline::cli::main()
}
