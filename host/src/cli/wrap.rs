//! `skipline wrap`: plain passages in, broken lines out.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::AtomicBool;

use anyhow::Context;
use clap::ValueEnum;
use skipline_linebreak::{wrap, wrap_greedy};

use super::options::{DeviceOption, LayoutOptions};
use crate::files::{read_input, shown};
use crate::home::Home;
use crate::pipeline::Pipeline;

#[derive(clap::Args)]
pub struct Args {
    /// Text with one passage a line
    #[arg(default_value = "-")]
    file: PathBuf,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    layout: LayoutOptions,
    #[command(flatten)]
    device: DeviceOption,
    /// Decode left to right as the published model does, with no search and no rules on top
    #[arg(long)]
    greedy: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A blank line between passages
    Text,
    /// One array of lines per passage
    Json,
}

pub fn run(args: Args, home: &Home) -> anyhow::Result<ExitCode> {
    let read = || anyhow::Ok(skipline_captions::decode(&read_input(&args.file)?, None)?.into_owned());
    let text = read().with_context(|| shown(&args.file))?;
    let passages = Vec::from_iter(text.lines());

    let mut pipeline = Pipeline::new(home, args.device.device());
    let breaker = pipeline.line_breakers.load(&args.layout.line_model, passages.iter().copied())?;
    let decode = if args.greedy { wrap_greedy } else { wrap };
    let wrapped = breaker.lay_out(&AtomicBool::new(false), |model| decode(&passages, args.layout.width, model))?;
    breaker.notes().iter().for_each(|note| eprintln!("skipline: {note}"));

    let mut stdout = BufWriter::new(io::stdout().lock());
    for (at, lines) in wrapped.iter().enumerate() {
        match args.format {
            Format::Text => writeln!(stdout, "{}{}", if at == 0 { "" } else { "\n" }, lines.join("\n"))?,
            Format::Json => writeln!(stdout, "{}", serde_json::to_string(lines)?)?,
        }
    }
    stdout.flush()?;
    Ok(ExitCode::SUCCESS)
}
