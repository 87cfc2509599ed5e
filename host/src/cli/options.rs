//! Options and input that several commands share.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use clap::ValueEnum;
use clap::builder::RangedU64ValueParser;
use skipline_captions::MAX_TRACK_BYTES;
use skipline_engine::Device;
use skipline_linebreak::{DEFAULT_WIDTH, MAX_WIDTH, MIN_WIDTH};

use crate::pipeline::Choice;
use crate::sponsor::DEFAULT_SENSITIVITY;

#[derive(clap::Args)]
pub struct LayoutOptions {
    /// The line breaker; a folder is laid out like the published repository
    #[arg(long, value_name = "auto|builtin|bilingual|DIR", default_value = "auto")]
    pub line_model: Choice,
    /// The most columns in a line; a CJK character counts 2
    #[arg(long, value_name = "COLUMNS", default_value_t = DEFAULT_WIDTH, value_parser = width_parser())]
    pub width: usize,
}

pub fn width_parser() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(MIN_WIDTH as u64..=MAX_WIDTH as u64)
}

#[derive(clap::Args)]
pub struct SensitivityOption {
    /// From 0 (rather hear a second of advertising) to 1 (rather lose a second of content)
    #[arg(long, value_name = "0..1", default_value_t = DEFAULT_SENSITIVITY, value_parser = fraction)]
    pub sensitivity: f64,
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("not a number from 0 to 1")
}

#[derive(clap::Args)]
pub struct DeviceOption {
    /// Where the models run
    #[arg(long, value_enum, default_value_t = DeviceName::Auto)]
    device: DeviceName,
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceName {
    /// A hardware GPU if there is one that works, else the CPU
    Auto,
    /// Any GPU adapter, software too; never falls back
    Gpu,
    Cpu,
}

impl DeviceOption {
    pub fn name(&self) -> String {
        self.device.to_possible_value().expect("no name is hidden").get_name().into()
    }

    pub fn device(&self) -> Device {
        match self.device {
            DeviceName::Auto => Device::Auto,
            DeviceName::Gpu => Device::Gpu,
            DeviceName::Cpu => Device::Cpu,
        }
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// One byte past the limit at most, which is enough for the reader to refuse it.
pub fn read_input(path: &Path) -> io::Result<Vec<u8>> {
    let input: Box<dyn Read> = if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    input.take(MAX_TRACK_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
