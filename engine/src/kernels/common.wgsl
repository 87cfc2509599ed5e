// Every kernel works on a run of row groups, so that a long dispatch can be spread over submissions.
// Mirrors `Slice` in gpu/model.rs.
struct Slice {
    first_group: u32,
    rows: u32,
}

@group(0) @binding(0) var<uniform> slice: Slice;

// Halves are kept in pairs as u32, which needs no `shader-f16`.
fn widen(halves: vec2<u32>) -> vec4<f32> {
    return vec4(unpack2x16float(halves.x), unpack2x16float(halves.y));
}

// Some GPUs pack by truncation, a bias that adds up over layers, so round to 10 bits first.
fn narrow(values: vec4<f32>) -> vec2<u32> {
    let bits = bitcast<vec4<u32>>(clamp(values, vec4(-65504.0), vec4(65504.0)));
    let rounded = bitcast<vec4<f32>>((bits + vec4(0x1000u)) & vec4(0xffffe000u));
    return vec2(pack2x16float(rounded.xy), pack2x16float(rounded.zw));
}

// sum + m * v, as exactly 16 fused multiply-adds.
fn multiply_add(sum: vec4<f32>, m: mat4x4<f32>, v: vec4<f32>) -> vec4<f32> {
    return fma(m[3], v.wwww, fma(m[2], v.zzzz, fma(m[1], v.yyyy, fma(m[0], v.xxxx, sum))));
}
