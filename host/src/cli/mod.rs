//! The command line. Results go to stdout; progress and errors to stderr.

mod completions;
mod install;
mod models;
mod uninstall;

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
enum Command {
    /// List, download or delete the published models
    Models(models::Args),
    /// Set Skipline up for your browsers, or upgrade it
    Install(install::Args),
    /// Remove what `install` put in place, and keep your cache and corrections
    Uninstall(uninstall::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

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
    let home = Home::find()?;
    match command {
        Command::Models(args) => models::run(args, &home),
        Command::Install(args) => install::run(args, &home),
        Command::Uninstall(args) => uninstall::run(args, &home),
        Command::Completions(args) => completions::run(args),
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// One line: the error and its causes.
fn report(error: &anyhow::Error) {
    eprintln!("skipline: {error:#}");
}
