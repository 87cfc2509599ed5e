//! Each kernel against its CPU twin on awkward sizes, in every tiling that the adapter offers.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use skipline_engine::seeded::{Seeded, heads};
use skipline_engine::{Disagreement, Error, Gpu, GpuModel, GpuOptions, Program, Sharing, Tiling, twin};
use skipline_models::{Activation, Attention, Encoder, Linear, Norm, Step};

const VOCABULARY: usize = 50;
const AWKWARD: &[usize] = &[1, 63, 65, 129, 2047];
const SHORT: &[usize] = &[1, 63, 65, 129];

fn open(baseline: bool) -> Arc<Gpu> {
    let gpu = Gpu::open(GpuOptions { software: true, baseline }).unwrap();
    Arc::new(gpu.expect("no adapter: install mesa-vulkan-drivers and libvulkan1"))
}

/// The portable tiling under WebGPU's default limits with all checks on, then every candidate as users run it, and
/// the last of them as Metal does.
static TARGETS: LazyLock<Vec<(Arc<Gpu>, Tiling)>> = LazyLock::new(|| {
    let gpu = open(false);
    let (gemms, attentions) = (gpu.gemm_tilings(), gpu.attention_tilings());
    let mut on_metal = Tiling { gemm: *gemms.last().unwrap(), attention: *attentions.last().unwrap() };
    if let Sharing::Subgroups { units, .. } = &mut on_metal.gemm.sharing {
        units.scalar_tiles = true;
    }
    on_metal.attention.units.iter_mut().for_each(|units| units.scalar_tiles = true);
    let tilings = gemms.into_iter().zip(attentions.into_iter().cycle());
    let tilings =
        tilings.map(|(gemm, attention)| Tiling { gemm, attention }).chain(on_metal.gemm.units().and(Some(on_metal)));
    [(open(true), Tiling::PORTABLE)].into_iter().chain(tilings.map(|tiling| (Arc::clone(&gpu), tiling))).collect()
});

fn encoder(width: usize, steps: impl FnOnce(&mut Seeded) -> Vec<Step>) -> Encoder {
    let mut seeded = Seeded::new(width as u64);
    let steps = steps(&mut seeded);
    seeded.encoder(VOCABULARY, width, 2048, steps)
}

fn assert_matches_twin(encoder: &Encoder, lengths: &[usize], targets: &[(Arc<Gpu>, Tiling)]) {
    assert_near_twin(0.001, encoder, lengths, targets);
}

/// The sequences are packed together, and then the first is run alone over what that left in the buffers.
fn assert_near_twin(tolerance: f32, encoder: &Encoder, lengths: &[usize], targets: &[(Arc<Gpu>, Tiling)]) {
    let ids = Vec::from_iter(lengths.iter().map(|&length| Seeded::new(length as u64).ids(length, VOCABULARY)));
    let packed = Vec::from_iter(ids.iter().map(Vec::as_slice));
    let runs = [&packed[..], &packed[..1]].map(|sequences| (sequences, twin::forward(encoder, sequences)));
    let program = Program::compile(encoder).unwrap();
    for (gpu, tiling) in targets {
        let mut model = GpuModel::new(Arc::clone(gpu), &program, *tiling).unwrap();
        for (sequences, expected) in &runs {
            let off = Disagreement::between(&model.run(sequences, &AtomicBool::new(false)).unwrap(), expected);
            assert!(off.overall < tolerance && off.worst_token < 3.0 * tolerance, "{tiling:?}: {off:?}");
        }
    }
}

#[test]
fn embedding_with_positions_over_several_batches() {
    let encoder = Encoder { positions: Some(Seeded::new(0).numbers(2048 * 260, 0.0, 1.0)), ..encoder(260, |_| vec![]) };
    assert_matches_twin(&encoder, &[1, 2047, 2048, 63, 65, 129, 2047], &TARGETS[..2]);
}

#[test]
fn norm_on_narrow_and_wide_rows_with_a_large_mean() {
    for width in [4, 384, 1024, 2624] {
        let shift = |seeded: &mut Seeded| Norm { bias: Some(vec![100.0; width]), ..seeded.norm(width) };
        let encoder = encoder(width, |seeded| vec![Step::Norm(shift(seeded)), Step::Norm(seeded.norm(width))]);
        assert_matches_twin(&encoder, AWKWARD, &TARGETS[..2]);
    }
}

#[test]
fn gemm_with_bias_and_each_activation() {
    use Activation::{Gelu, GeluTanh, None, Relu};
    for (columns, activation, lengths) in
        [(5, None, AWKWARD), (129, Relu, AWKWARD), (63, Gelu, SHORT), (1, GeluTanh, SHORT)]
    {
        let encoder = encoder(96, |seeded| vec![Step::Dense { linear: seeded.linear(96, columns), activation }]);
        let targets = if lengths == AWKWARD { &TARGETS[..] } else { &TARGETS[..2] };
        assert_matches_twin(&encoder, lengths, targets);
    }
}

#[test]
fn activations_stay_finite_far_from_zero() {
    for activation in [Activation::Gelu, Activation::GeluTanh] {
        let bias = Some(Seeded::new(0).numbers(32, 0.0, 3000.0));
        let dense =
            |seeded: &mut Seeded| vec![Step::Dense { linear: Linear { bias, ..seeded.linear(32, 32) }, activation }];
        assert_matches_twin(&encoder(32, dense), &[3], &TARGETS[..1]);
    }
}

#[test]
fn gated_feed_forward_at_the_large_models_width() {
    assert_matches_twin(&encoder(64, |seeded| vec![seeded.gated(64, 2624)]), SHORT, &TARGETS);
    assert_matches_twin(&encoder(32, |seeded| vec![seeded.gated(32, 2624)]), AWKWARD, &TARGETS[..1]);
}

#[test]
fn attention_global_and_banded_with_and_without_rope() {
    let cases = [
        (64, None, Some(2048), AWKWARD),
        (64, Some(64), Some(2048), AWKWARD),
        (32, None, None, SHORT),
        (32, Some(5), Some(2048), SHORT),
    ];
    for (head_size, reach, rotated, lengths) in cases {
        // Sharper than a real model's, so that a wrong key shows.
        let attention = Attention { scale: 0.25, ..heads(head_size, reach, rotated) };
        let width = if reach.is_none() { 64 } else { 128 };
        assert_matches_twin(
            &encoder(width, |seeded| vec![seeded.attention(width, None, attention)]),
            lengths,
            &TARGETS,
        );
    }
}

#[test]
fn attention_whose_scores_outgrow_a_half_along_the_keys() {
    let attention = Attention { scale: 1.0, ..heads(64, None, Some(2048)) };
    let encoder = encoder(64, |seeded| vec![seeded.attention(64, None, attention)]);
    // Scores this large magnify the rounding of queries and keys.
    assert_near_twin(0.003, &encoder, &[200], &TARGETS);
}

#[test]
fn bad_ids_and_lengths_are_refused_and_a_cancel_leaves_the_model_usable() {
    let (gpu, tiling) = TARGETS[1].clone();
    let mut model = GpuModel::new(gpu, &Program::compile(&encoder(4, |_| vec![])).unwrap(), tiling).unwrap();
    let go = AtomicBool::new(false);
    assert!(matches!(model.run(&[&[VOCABULARY as u32]], &go), Err(Error::Gpu(_))));
    assert!(matches!(model.run(&[&[0; 2049]], &go), Err(Error::Gpu(_))));
    assert!(matches!(model.run(&[&[0]], &AtomicBool::new(true)), Err(Error::Cancelled)));
    assert_eq!(model.run(&[&[0], &[], &[1, 2]], &go).unwrap().shape, [3, 4]);
}

#[test]
#[ignore = "needs an adapter with cooperative matrices"]
fn matrix_units_are_among_the_tested_tilings() {
    assert!(TARGETS.iter().any(|(_, tiling)| tiling.gemm.units().is_some()));
    assert!(TARGETS.iter().any(|(_, tiling)| tiling.attention.units.is_some()));
}
