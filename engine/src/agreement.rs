//! Whether two computations of one model differ by more than f16 rounding explains.

use skipline_models::Tensor;

use crate::Error;

/// Rounding leaves about 0.001, in pretrained models too.
const MAX_ERROR: f32 = 0.01;
/// In pretrained ModernBERT about one token in a thousand magnifies rounding a hundredfold, in any runtime.
const SENSITIVE_SHARE: f32 = 0.02;

/// Root-mean-square differences, as a share of the expected values' own.
#[derive(Debug)]
pub struct Disagreement {
    pub overall: f32,
    pub worst_token: f32,
    /// Without the few worst tokens.
    pub typical: f32,
}

impl Disagreement {
    pub fn between(found: &Tensor, expected: &Tensor) -> Self {
        if found.shape != expected.shape || found.values.is_empty() {
            return Self { overall: f32::INFINITY, worst_token: f32::INFINITY, typical: f32::INFINITY };
        }
        let rows = found.values.chunks(found.width()).zip(expected.values.chunks(found.width()));
        let squared = |(found, expected): (&[f32], &[f32])| -> f32 {
            found.iter().zip(expected).map(|(found, expected)| (found - expected).powi(2)).sum()
        };
        let mut errors = Vec::from_iter(rows.map(squared));
        errors.sort_by(|a, b| b.total_cmp(a));
        let size = expected.values.iter().map(|value| value * value).sum::<f32>() / errors.len() as f32;
        let share = |errors: &[f32]| (errors.iter().sum::<f32>() / errors.len() as f32 / size).sqrt();
        let sensitive = (errors.len() as f32 * SENSITIVE_SHARE) as usize;
        Self { overall: share(&errors), worst_token: share(&errors[..1]), typical: share(&errors[sensitive..]) }
    }

    /// For seeded weights, where even one token that is off means a fault at a tile's edge.
    pub(crate) fn check_kernels(&self) -> Result<(), Error> {
        check(self.worst_token, "the GPU fails the kernels' self-test")
    }

    /// For trained weights. A wrong import changes nearly every token.
    pub(crate) fn check_import(&self) -> Result<(), Error> {
        check(self.typical, "the GPU's numbers differ from the graph's own")
    }
}

fn check(error: f32, failure: &str) -> Result<(), Error> {
    if error <= MAX_ERROR { Ok(()) } else { Err(Error::Wrong(format!("{failure} (by {:.1}%)", 100.0 * error))) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_wrong_tokens(count: usize) -> Disagreement {
        let tensor = |wrong| Tensor {
            shape: vec![200, 1],
            values: (0..200).map(|at| if at < wrong { 1.5 } else { 1.0 }).collect(),
        };
        Disagreement::between(&tensor(count), &tensor(0))
    }

    #[test]
    fn a_few_sensitive_tokens_fail_the_kernels_but_not_an_import() {
        assert!(with_wrong_tokens(0).check_kernels().is_ok() && with_wrong_tokens(1).check_kernels().is_err());
        assert!(with_wrong_tokens(4).check_import().is_ok() && with_wrong_tokens(5).check_import().is_err());
    }
}
