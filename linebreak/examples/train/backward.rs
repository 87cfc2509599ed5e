//! Gradients: of the loss by the network's outputs, and of those by its weights and inputs.

use skipline_linebreak::training::matrix::{View, add_product};
use skipline_linebreak::training::network::{
    BlockTrace, HIDDEN, Hidden, LEFTWARD, Layer, Network, Outputs, RIGHTWARD, STATE, State, Trace, add,
};
use skipline_linebreak::training::terms::{CLAUSE_END, Frame, SENTENCE_END, TRAINED_WIDTH, Term};
use skipline_linebreak::training::{Step, normalise};

use crate::examples::{Example, Mark};

/// The negative log likelihood of an example's lines, plus that of its lost punctuation. Adds the loss's gradients.
pub fn loss(
    network: &Network,
    example: &Example,
    outputs: &[Outputs],
    by_output: &mut [Outputs],
    by_table: &mut [f32],
) -> f64 {
    let units = &example.passage.units;
    let frame = Frame::new(units, example.passage.writing, TRAINED_WIDTH);
    let mut all = frame.weighed_steps(network, outputs);
    // Passages of one line were left out of the data, which is no evidence against them.
    all.retain(|step| step.positions() != (0, 0, units.len()));
    let is_right = |step: &&Step| {
        let (from, split, to) = step.positions();
        example.breaks[to] && (from..to).all(|at| example.breaks[at] == (at == from || at == split))
    };
    let mut right: Vec<Step> = all.iter().filter(is_right).copied().collect();
    let mut loss = normalise(&mut all) - normalise(&mut right);
    for (steps, sign) in [(all, 1.0), (right, -1.0)] {
        for step in steps.into_iter().filter(|step| step.score > 1e-5) {
            frame.terms(step, |term| match term {
                Term::Output { position, channel, factor } => {
                    by_output[position][channel] += sign * step.score * factor
                }
                Term::Table(index) => by_table[index] += sign * step.score,
            });
        }
    }
    for (position, &mark) in (1..units.len()).zip(&example.marks) {
        for (channel, is_there) in [(SENTENCE_END, mark == Mark::Sentence), (CLAUSE_END, mark >= Mark::Clause)] {
            let error = 1.0 / (1.0 + (-outputs[position][channel]).exp()) - f32::from(is_there);
            by_output[position][channel] += error;
            loss -= f64::from((-error.abs().min(0.999_999)).ln_1p());
        }
    }
    loss
}

/// Adds a layer's gradient, and returns the gradient by its inputs.
fn layer<const IN: usize, const OUT: usize>(
    layer: &Layer<IN, OUT>,
    gradient: &mut Layer<IN, OUT>,
    inputs: View,
    by_output: &[[f32; OUT]],
) -> Vec<[f32; IN]> {
    add_product(&mut gradient.weights, inputs.transposed(), View::of(by_output));
    by_output.iter().for_each(|row| add(&mut gradient.bias, row));
    let mut by_input = vec![[0.0; IN]; by_output.len()];
    add_product(&mut by_input, View::of(by_output), View::of(&layer.weights).transposed());
    by_input
}

/// Back through a rectifier, and a dropout that multiplied what it kept by `scale`.
fn rectifier(by_hidden: &mut [Hidden], hidden: &[Hidden], scale: f32) {
    for (gradient, value) in by_hidden.as_flattened_mut().iter_mut().zip(hidden.as_flattened()) {
        *gradient *= if *value > 0.0 { scale } else { 0.0 };
    }
}

/// The gradients by overlapping windows of states, summed for each state.
fn overlap<const WINDOW: usize>(by_window: &[[f32; WINDOW]]) -> Vec<State> {
    let mut by_state = vec![[0.0; STATE]; by_window.len() + WINDOW / STATE - 1];
    by_window.iter().enumerate().for_each(|(at, window)| add(by_state[at..].as_flattened_mut(), window));
    by_state
}

/// The gradients by the values and by the gates before their sigmoid.
fn running_averages(trace: &BlockTrace, by_average: &[State]) -> (Vec<State>, Vec<State>) {
    let count = by_average.len();
    let (mut by_value, mut by_gate) = (vec![[0.0; STATE]; count], vec![[0.0; STATE]; count]);
    let mut carried = [0.0; STATE];
    for step in (0..count).rev() {
        let mirrored = count - 1 - step;
        for (at, before, channels) in [(step, step.wrapping_sub(1), RIGHTWARD), (mirrored, mirrored + 1, LEFTWARD)] {
            let before = trace.averages.get(before).unwrap_or(&[0.0; STATE]);
            for channel in channels {
                let (total, gate) = (carried[channel] + by_average[at][channel], trace.gates[at][channel]);
                let flatness = 4.0 * gate * (1.0 - gate);
                by_value[at][channel] = total * (1.0 - gate);
                by_gate[at][channel] =
                    total * (before[channel] - trace.values[at][channel]) * 0.5 * flatness * flatness.abs().sqrt();
                carried[channel] = total * gate;
            }
        }
    }
    (by_value, by_gate)
}

/// Adds the network's gradient, and returns the gradient by the embedded units.
pub fn network(
    network: &Network,
    gradient: &mut Network,
    trace: &Trace,
    by_output: &[Outputs],
    scale: f32,
) -> Vec<State> {
    let mut by_hidden = layer(&network.output, &mut gradient.output, View::of(&trace.hidden), by_output);
    rectifier(&mut by_hidden, &trace.hidden, scale);
    let mut by_state =
        overlap(&layer(&network.neighbours, &mut gradient.neighbours, View::windows(&trace.states, 2), &by_hidden));
    for ((block, gradient), trace) in network.blocks.iter().zip(&mut gradient.blocks).zip(&trace.blocks).rev() {
        let (by_value, by_gate) = running_averages(trace, &by_state);
        let mut by_hidden: Vec<[f32; HIDDEN]> =
            layer(&block.value, &mut gradient.value, View::of(&trace.hidden), &by_value);
        add(
            by_hidden.as_flattened_mut(),
            layer(&block.gate, &mut gradient.gate, View::of(&trace.hidden), &by_gate).as_flattened(),
        );
        rectifier(&mut by_hidden, &trace.hidden, scale);
        let by_input =
            overlap(&layer(&block.convolution, &mut gradient.convolution, View::windows(&trace.inputs, 3), &by_hidden));
        add(by_state.as_flattened_mut(), by_input[1..].as_flattened());
    }
    by_state
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use skipline_linebreak::training::Writing;
    use skipline_linebreak::training::terms::OUTPUTS;

    use super::*;
    use crate::examples::Origin;

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let lines = ["when the dough has risen", "knock it back and shape it", "then wait"].map(String::from);
        let marks = vec![Mark::Clause; 13];
        let example = Example::new(&lines.join(" "), &lines, Writing::Spaced, marks, Origin::Prose).unwrap();
        let mut rng = Rng::with_seed(7);
        let mut weights: Box<Network> = bytemuck::zeroed_box();
        weights.parameters().fill_with(|| 0.3 * (rng.f32() - 0.5));
        let states: Vec<State> = (0..15).map(|_| std::array::from_fn(|_| rng.f32() - 0.5)).collect();
        let evaluate = |weights: &Network| {
            let trace = weights.forward(states.clone(), |_| {});
            let (mut gradient, mut by_output) = (bytemuck::zeroed_box::<Network>(), vec![[0.0; OUTPUTS]; 14]);
            let loss = loss(weights, &example, &trace.outputs, &mut by_output, &mut gradient.table);
            network(weights, &mut gradient, &trace, &by_output, 1.0);
            (loss, gradient.parameters().to_vec())
        };
        let (_, gradient) = evaluate(&weights);
        // Each stretch of parameters is moved along its own gradient, so that no layer's error hides behind another's.
        for (index, stretch) in gradient.chunks(1_000).enumerate() {
            let slope = stretch.iter().map(|value| value * value).sum::<f32>().sqrt();
            let loss_after = |distance: f32| {
                let mut moved = weights.clone();
                let steps: Vec<f32> = stretch.iter().map(|value| distance * value / slope).collect();
                add(&mut moved.parameters()[index * 1_000..], &steps);
                evaluate(&moved).0 as f32
            };
            let measured = (loss_after(0.002) - loss_after(-0.002)) / 0.004;
            assert!((measured - slope).abs() < 0.05 * slope + 0.003, "stretch {index}: {measured} against {slope}");
        }
    }
}
