//! Whether two computations of one model differ by more than f16 rounding explains.

use skipline_models::Tensor;

use crate::Error;

/// Rounding leaves about 0.001 in pretrained models; a wrong mask, table or weight leaves over 0.05.
const MAX_ERROR: f32 = 0.01;
/// For the one worst token, so that a fault at a tile's edge is not averaged away.
const MAX_TOKEN_ERROR: f32 = 0.1;

/// Root-mean-square differences, as a share of the expected values' own.
#[derive(Debug)]
pub struct Disagreement {
    pub overall: f32,
    pub worst_token: f32,
}

impl Disagreement {
    pub fn between(found: &Tensor, expected: &Tensor) -> Self {
        if found.shape != expected.shape {
            return Self { overall: f32::INFINITY, worst_token: f32::INFINITY };
        }
        let rows = found.values.chunks(found.width()).zip(expected.values.chunks(found.width()));
        let squared = |(found, expected): (&[f32], &[f32])| -> f32 {
            found.iter().zip(expected).map(|(found, expected)| (found - expected).powi(2)).sum()
        };
        let errors = Vec::from_iter(rows.map(squared));
        let size: f32 = expected.values.iter().map(|value| value * value).sum();
        let worst = errors.iter().copied().fold(0.0, f32::max) * errors.len() as f32;
        Self { overall: (errors.iter().sum::<f32>() / size).sqrt(), worst_token: (worst / size).sqrt() }
    }

    /// `what` opens the error's sentence.
    pub(crate) fn check(&self, what: &str) -> Result<(), Error> {
        log::debug!("{self:?}");
        if self.overall <= MAX_ERROR && self.worst_token <= MAX_TOKEN_ERROR {
            return Ok(());
        }
        Err(Error::Wrong(format!("{what} (off by {:.3}, and {:.3} at worst)", self.overall, self.worst_token)))
    }
}
