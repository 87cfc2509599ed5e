//! Options that several commands share.

use clap::ValueEnum;
use clap::builder::RangedU64ValueParser;
use skipline_engine::Device;
use skipline_linebreak::{DEFAULT_WIDTH, MAX_WIDTH, MIN_WIDTH};

use crate::pipeline::{Choice, Options};
use crate::sponsor::DEFAULT_SENSITIVITY;

#[derive(clap::Args)]
pub struct ModelOptions {
    /// The detector; a folder is laid out like the published repository
    #[arg(long, value_name = "auto|builtin|base|large|DIR", default_value = "auto")]
    model: Choice,
    #[command(flatten)]
    pub sensitivity: SensitivityOption,
    #[command(flatten)]
    layout: LayoutOptions,
    #[command(flatten)]
    pub device: DeviceOption,
}

impl ModelOptions {
    pub fn options(&self) -> Options {
        let (model, line_model) = (self.model.clone(), self.layout.line_model.clone());
        Options { model, line_model, width: self.layout.width, ..Options::default() }
    }

    /// The same settings for another run of this program.
    pub fn arguments(&self) -> Vec<String> {
        let name = |choice: &Choice| if *choice == Choice::Auto { "auto".into() } else { choice.name() };
        vec![
            format!("--model={}", name(&self.model)),
            format!("--sensitivity={}", self.sensitivity.sensitivity),
            format!("--line-model={}", name(&self.layout.line_model)),
            format!("--width={}", self.layout.width),
            format!("--device={}", self.device.name()),
        ]
    }
}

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
    /// The CPU alone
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
