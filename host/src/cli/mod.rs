//! The command line. Results go to stdout; progress and errors to stderr.

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::home::Home;

#[derive(Parser)]
#[command(name = "skipline", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {}

pub fn main() -> ExitCode {
    match run(Cli::parse().command) {
        Ok(code) => code,
        // `skipline … | head` is not a failure.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            report(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    let _home = Home::find()?;
    match command {}
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// One line: the error and its causes.
fn report(error: &anyhow::Error) {
    eprintln!("skipline: {error:#}");
}
