//! The command line. Results go to stdout; progress and errors to stderr.

mod analyze;
mod bench;
mod cache;
mod completions;
mod doctor;
mod format;
mod install;
mod models;
mod options;
mod output;
mod play;
mod show;
mod timeline;
mod uninstall;
mod wrap;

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
    /// Find the sponsor reads in caption files or an archive, and break the captions into lines
    Analyze(analyze::Args),
    /// Break plain text into subtitle lines
    Wrap(wrap::Args),
    /// Print a video's result from the cache, with no track and no model
    Show(show::Args),
    /// Play a downloaded video in mpv, with its sponsor reads skipped
    Play(play::Args),
    /// List or erase the cached videos
    Cache(cache::Args),
    /// List, download or delete the published models
    Models(models::Args),
    /// Set Skipline up for your browsers, or upgrade it
    Install(install::Args),
    /// Remove what `install` put in place, and keep your cache and corrections
    Uninstall(uninstall::Args),
    /// Check the browsers, the models, the cache and the GPU, and say how to mend what fails
    Doctor(doctor::Args),
    /// Time the models and kernels on this machine
    Bench(bench::Args),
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
        Command::Analyze(args) => analyze::run(args, &home),
        Command::Wrap(args) => wrap::run(args, &home),
        Command::Show(args) => show::run(args, &home),
        Command::Play(args) => play::run(args, &home),
        Command::Cache(args) => cache::run(args, &home),
        Command::Models(args) => models::run(args, &home),
        Command::Install(args) => install::run(args, &home),
        Command::Uninstall(args) => uninstall::run(args, &home),
        Command::Doctor(args) => doctor::run(args, &home),
        Command::Bench(args) => bench::run(args, &home),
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

/// For what clap cannot check by itself. Exits with 2.
fn usage_error(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}
