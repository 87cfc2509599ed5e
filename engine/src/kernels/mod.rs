//! The kernels, and the WGSL that is made for each. The `.wgsl` files are Jinja templates with `#` statements:
//! shapes are baked in and inner loops unrolled here, because naga emits loops that drivers may not unroll.

mod tiling;

use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use serde::{Deserialize, Serialize};
use skipline_models::Activation;

pub use tiling::{AttentionTiling, GemmTiling, MatrixUnits, Sharing, Tiling};

/// Weight columns and activation rows are padded to this, the largest tile.
pub const PADDING: usize = 128;
/// A GEMM's depth must be a multiple of this.
pub const DEPTH_STEP: usize = 32;
pub const HEAD_SIZES: [usize; 2] = [32, 64];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kernel", rename_all = "snake_case")]
pub enum Kernel {
    Embed { width: usize, positioned: bool },
    Norm { width: usize, epsilon: Option<f32>, in_place: bool },
    Gemm { depth: usize, columns: usize, rotated_head: Option<usize>, activation: Activation, store: Store },
    Attention { heads: usize, head_size: usize, scale: f32, reach: Option<usize> },
    Receipt,
}

/// How a GEMM's sums are written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Store {
    Halves,
    /// Each pair of columns becomes one half: the first activated, times the second.
    Gated,
    /// As the new f32 stream.
    Replace,
    /// Onto the f32 stream.
    Add,
}

macro_rules! templates {
    ($($name:literal),*) => { [$(($name, include_str!($name))),*] };
}

pub const TEMPLATES: [(&str, &str); 12] = templates![
    "attention.wgsl",
    "attention_cooperative.wgsl",
    "band.wgsl",
    "common.wgsl",
    "embed.wgsl",
    "epilogue.wgsl",
    "fragments.wgsl",
    "gemm.wgsl",
    "gemm_cooperative.wgsl",
    "norm.wgsl",
    "receipt.wgsl",
    "tiles.wgsl"
];

static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().line_statement_prefix("#").keep_trailing_newline(true).build();
    environment.set_syntax(syntax.expect("the prefix is valid"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    for (name, source) in TEMPLATES {
        environment.add_template(name, source).expect("the kernel templates parse");
    }
    environment
});

impl Kernel {
    pub fn source(&self, tiling: &Tiling) -> String {
        let (template, tiles) = match self {
            Self::Embed { .. } => ("embed.wgsl", context! {}),
            Self::Receipt => ("receipt.wgsl", context! {}),
            Self::Norm { .. } => ("norm.wgsl", context! {}),
            Self::Gemm { columns, .. } => (
                if tiling.gemm.units().is_some() { "gemm_cooperative.wgsl" } else { "gemm.wgsl" },
                context! { padded_columns => columns.next_multiple_of(PADDING), ..Value::from(Serde(tiling.gemm)) },
            ),
            Self::Attention { .. } => (
                if tiling.attention.units.is_some() { "attention_cooperative.wgsl" } else { "attention.wgsl" },
                Value::from(Serde(tiling.attention)),
            ),
        };
        let parameters = context! { ..Value::from(Serde(self)), ..tiles };
        let source = ENVIRONMENT.get_template(template).and_then(|template| template.render(parameters));
        source.expect("the kernel templates render")
    }

    /// A short name for profiles and GPU debuggers.
    pub fn label(&self) -> String {
        match self {
            Self::Embed { .. } => "embed".into(),
            Self::Receipt => "receipt".into(),
            Self::Norm { .. } => "norm".into(),
            Self::Gemm { depth, columns, store, rotated_head, .. } => {
                let rope = if rotated_head.is_some() { " rope" } else { "" };
                format!("gemm {depth}x{columns} {store:?}{rope}").to_lowercase()
            }
            Self::Attention { reach: Some(reach), .. } => format!("attention band {reach}"),
            Self::Attention { reach: None, .. } => "attention global".into(),
        }
    }

    /// Multiplications and additions in matrix products, for one sequence.
    pub fn flops(&self, tokens: usize) -> u64 {
        match *self {
            Self::Embed { .. } | Self::Norm { .. } | Self::Receipt => 0,
            Self::Gemm { depth, columns, .. } => 2 * tokens as u64 * (depth * columns) as u64,
            Self::Attention { heads, head_size, reach, .. } => {
                let hidden = reach.map_or(0, |reach| tokens.saturating_sub(reach)) as u64;
                4 * (heads * head_size) as u64 * ((tokens as u64).pow(2) - hidden * hidden.saturating_sub(1))
            }
        }
    }

    /// The least that must cross the memory bus: each input read and each output written once.
    pub fn bytes(&self, tokens: usize) -> u64 {
        let (per_token, weights) = match *self {
            Self::Embed { width, positioned } => (width * if positioned { 10 } else { 6 }, 0),
            Self::Receipt => (0, 0),
            Self::Norm { width, in_place, .. } => (width * if in_place { 10 } else { 6 }, 0),
            Self::Attention { heads, head_size, .. } => (8 * heads * head_size, 0),
            Self::Gemm { depth, columns, store, .. } => {
                let per_column = match store {
                    Store::Gated => 1,
                    Store::Halves => 2,
                    Store::Replace => 4,
                    Store::Add => 8,
                };
                (2 * depth + per_column * columns, 2 * depth * columns)
            }
        };
        (tokens * per_token + weights) as u64
    }
}

#[cfg(test)]
mod tests {
    use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;
    use crate::Program;
    use crate::seeded::Seeded;

    /// No software adapter has NVIDIA's or AMD's matrices, so without a GPU their kernels can only be validated.
    #[test]
    fn every_vendors_tilings_give_valid_wgsl_that_fits_its_workgroup_memory() {
        let plan = Program::compile(&Seeded::new(0).modern_bert(128, 192, 2)).unwrap().plan;
        for (fragment, subgroup, limit) in
            [(16, 32, 48 << 10), (16, 64, 64 << 10), (16, 32, 32 << 10), (8, 32, 32 << 10)]
        {
            let units = &[MatrixUnits { fragment, subgroup, scalar_tiles: fragment == 8 }];
            let attentions = AttentionTiling::candidates(units, limit).into_iter().cycle();
            for (gemm, attention) in GemmTiling::candidates(units, limit).into_iter().zip(attentions) {
                for dispatch in &plan.dispatches {
                    let source = dispatch.kernel.source(&Tiling { gemm, attention });
                    let module = wgpu::naga::front::wgsl::parse_str(&source).unwrap();
                    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
                    let shared = module.global_variables.iter().map(|(_, variable)| variable);
                    let shared = shared.filter(|variable| variable.space == wgpu::naga::AddressSpace::WorkGroup);
                    let sizes = Vec::from_iter(shared.map(|of| module.types[of.ty].inner.size(module.to_ctx())));
                    assert!(sizes.iter().all(|size| size % 16 == 0), "{sizes:?} would misalign a fragment");
                    let bytes: u32 = sizes.iter().sum();
                    assert!(bytes as usize <= limit, "{gemm:?} {attention:?}: {bytes} bytes");
                }
            }
        }
    }
}
