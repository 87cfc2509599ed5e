// What both GEMMs do with four neighbouring sums before they leave the registers: bias, RoPE, activation,
// gate, residual. Weights are packed so that RoPE partners, and gate and value, are neighbours.
#include "common.wgsl"

const VECTORS = {{ (columns + 3) // 4 }}u;

#if store == "halves"
@group(0) @binding(1) var<storage, read_write> output: array<vec2<u32>>;
#elif store == "gated"
@group(0) @binding(1) var<storage, read_write> output: array<u32>;
#else
@group(0) @binding(1) var<storage, read_write> output: array<vec4<f32>>;
#endif
@group(0) @binding(4) var<storage> bias: array<vec4<f32>>;
#if rotated_head is not none
@group(0) @binding(5) var<storage> tokens: array<vec2<u32>>; // id, position
@group(0) @binding(6) var<storage> rotation: array<vec4<f32>>; // cos, sin, cos, sin
#endif

fn activate(x: vec4<f32>) -> vec4<f32> {
#if activation == "relu"
    return max(x, vec4(0.0));
#elif activation == "gelu"
    // WGSL has no erf. Abramowitz and Stegun's 7.1.26 is within 1.5e-7 of it.
    let z = abs(x) * 0.70710678;
    let t = 1.0 / (1.0 + 0.3275911 * z);
    let series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
    return max(x, vec4(0.0)) - 0.5 * abs(x) * series * exp(-z * z);
#elif activation == "gelu_tanh"
    // Metal's tanh gives NaN for large arguments.
    return 0.5 * x * (1.0 + tanh(clamp(0.79788456 * (x + 0.044715 * x * x * x), vec4(-9.0), vec4(9.0))));
#else
    return x;
#endif
}

// `column` counts vectors of four.
fn finish(row: u32, column: u32, sums: vec4<f32>) {
    if row >= slice.rows || column >= VECTORS { return; }
    let at = row * VECTORS + column;
    var x = sums + bias[column];
#if rotated_head is not none
    // Queries and keys stay interleaved: their product does not depend on the order.
    if column < VECTORS / 3u * 2u {
        let turn = rotation[tokens[row].y * {{ rotated_head // 4 }}u + column % {{ rotated_head // 4 }}u];
        x = x * turn.xxzz + vec4(-x.y, x.x, -x.w, x.z) * turn.yyww;
    }
#endif
#if store == "halves"
    output[at] = narrow(activate(x));
#elif store == "gated"
    output[at] = narrow(activate(x.xzxz) * x.ywyw).x;
#elif store == "replace"
    output[at] = activate(x);
#else
    output[at] += x;
#endif
}
