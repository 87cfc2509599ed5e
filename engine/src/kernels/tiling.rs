//! The kernels' parameters that suit one adapter better than another.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tiling {
    pub gemm: GemmTiling,
    pub attention: AttentionTiling,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GemmTiling {
    /// The side of a workgroup's square of outputs.
    pub tile: usize,
    #[serde(flatten)]
    pub sharing: Sharing,
}

/// Who shares the work of a GEMM's tile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Sharing {
    /// Each keeps `thread_rows` rows of eight outputs.
    Threads { thread_rows: usize },
    /// They stage a depth of `step` at a time.
    Subgroups {
        subgroups: usize,
        step: usize,
        #[serde(flatten)]
        units: MatrixUnits,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttentionTiling {
    pub queries: usize,
    #[serde(flatten)]
    pub units: Option<MatrixUnits>,
}

/// Cooperative matrices that multiply f16 into f32.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatrixUnits {
    /// The side of one matrix.
    pub fragment: usize,
    /// The threads that a subgroup is taken to have. Fewer cost time; more fail the self-test.
    pub subgroup: usize,
    /// Whether fragments can only be loaded from arrays of scalars.
    pub scalar_tiles: bool,
}

impl Tiling {
    /// Needs no optional feature, and fits WebGPU's default limits.
    pub const PORTABLE: Self = Self {
        gemm: GemmTiling { tile: 64, sharing: Sharing::Threads { thread_rows: 8 } },
        attention: AttentionTiling { queries: 32, units: None },
    };
}

impl GemmTiling {
    pub fn candidates(units: &[MatrixUnits], workgroup_bytes: usize) -> Vec<Self> {
        let portable = [(64, 8), (64, 4), (128, 8)]
            .map(|(tile, thread_rows)| Self { tile, sharing: Sharing::Threads { thread_rows } });
        let cooperative = units.iter().flat_map(|&units| {
            let shapes = [(128, 8, 64), (128, 4, 32), (64, 2, 32), (64, 4, 32)].into_iter();
            let fitting = shapes.filter(move |&(tile, subgroups, step)| {
                let staged = 2 * tile * (step + 8) + 2 * step * (tile + 8);
                let sums = 4 * subgroups * units.fragment * (units.fragment + 2);
                // Over 16 fragments of sums would not stay in a subgroup's registers.
                staged + sums <= workgroup_bytes && (tile / units.fragment).pow(2) <= 16 * subgroups
            });
            fitting.map(move |(tile, subgroups, step)| Self {
                tile,
                sharing: Sharing::Subgroups { subgroups, step, units },
            })
        });
        portable.into_iter().chain(cooperative).collect()
    }

    pub fn units(&self) -> Option<MatrixUnits> {
        match self.sharing {
            Sharing::Threads { .. } => None,
            Sharing::Subgroups { units, .. } => Some(units),
        }
    }
}

impl AttentionTiling {
    pub fn candidates(units: &[MatrixUnits], workgroup_bytes: usize) -> Vec<Self> {
        let mut candidates = vec![Tiling::PORTABLE.attention];
        if workgroup_bytes >= 32 << 10 {
            candidates.push(Self { queries: 64, units: None });
            candidates.extend(units.iter().map(|&units| Self { queries: 64, units: Some(units) }));
        }
        candidates
    }
}

impl fmt::Display for Tiling {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = |units: Option<MatrixUnits>| if units.is_some() { "on matrix units" } else { "portable" };
        let Self { gemm, attention } = self;
        let (gemm_path, attention_path) = (path(gemm.units()), path(attention.units));
        write!(formatter, "GEMM {0}x{0} {gemm_path}, attention {1}x32 {attention_path}", gemm.tile, attention.queries)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_tiling_reads_back_the_same() {
        let units = &[MatrixUnits { fragment: 16, subgroup: 32, scalar_tiles: false }];
        for gemm in GemmTiling::candidates(units, 48 << 10) {
            for attention in AttentionTiling::candidates(units, 48 << 10) {
                let tiling = Tiling { gemm, attention };
                assert_eq!(serde_json::from_str::<Tiling>(&serde_json::to_string(&tiling).unwrap()).unwrap(), tiling);
            }
        }
    }
}
