//! `skipline cache`: see and erase the watch history.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{Subcommand, ValueEnum};

use super::timeline::{clock, counted};
use crate::cache::{Cache, Privacy};
use crate::home::Home;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List the cached videos, the most recently used first
    List {
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
    },
    /// Erase one video
    Forget {
        #[arg(allow_hyphen_values = true)]
        video_id: String,
        /// Erase your corrections of it too
        #[arg(long)]
        corrections: bool,
    },
    /// Erase every video
    Clear {
        /// Erase all your corrections too
        #[arg(long)]
        corrections: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    /// One object a line
    Json,
}

pub fn run(args: Args, home: &Home) -> anyhow::Result<ExitCode> {
    let mut cache = Cache::new(home, Privacy::Normal);
    let outcome = act(args.action, &mut cache);
    cache.take_notes().iter().for_each(|note| eprintln!("skipline: {note}"));
    outcome.map(|()| ExitCode::SUCCESS)
}

fn act(action: Action, cache: &mut Cache) -> anyhow::Result<()> {
    match action {
        Action::List { format } => list(cache, format)?,
        Action::Forget { video_id, corrections } => {
            let forgotten = cache.forget(Some(&video_id), corrections)?;
            anyhow::ensure!(forgotten > 0 || corrections, "{video_id:?} is not in the cache");
        }
        Action::Clear { corrections } => eprintln!("Erased {}.", videos(cache.forget(None, corrections)?)),
    }
    Ok(())
}

fn list(cache: &mut Cache, format: Format) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for video in cache.list(0, u32::MAX)? {
        match format {
            Format::Json => writeln!(out, "{}", serde_json::to_string(&video)?)?,
            Format::Text => {
                let (length, skipped) = (clock(video.duration), clock(video.skippable));
                let line = format!(
                    "{:11}  {length:>8}  {skipped:>7} skipped  {}",
                    video.video_id,
                    video.title.unwrap_or_default()
                );
                // Ids and titles come from web pages, and must not steer the terminal.
                writeln!(out, "{}", line.trim_end().replace(char::is_control, " "))?;
            }
        }
    }
    out.flush()?;
    let (count, bytes) = cache.results.size()?;
    eprintln!("{}, {:.1} of {} MB", videos(count), bytes as f64 / 1e6, cache.results.cap_bytes / 1_000_000);
    Ok(())
}

fn videos(count: u32) -> String {
    counted(count as usize, "video")
}
