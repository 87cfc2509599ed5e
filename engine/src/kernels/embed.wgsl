// stream = embeddings[id] + positions[position], a workgroup per token.
#include "common.wgsl"

const VECTORS = {{ width // 4 }}u;

@group(0) @binding(1) var<storage, read_write> stream: array<vec4<f32>>;
@group(0) @binding(2) var<storage> tokens: array<vec2<u32>>; // id, position
@group(0) @binding(3) var<storage> embeddings: array<vec2<u32>>;
#if positioned
@group(0) @binding(4) var<storage> positions: array<vec4<f32>>;
#endif

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let row = slice.first_group + group.y;
    let token = tokens[row];
    for (var at = thread; at < VECTORS; at += 64u) {
        var value = widen(embeddings[token.x * VECTORS + at]);
#if positioned
        value += positions[token.y * VECTORS + at];
#endif
        stream[row * VECTORS + at] = value;
    }
}
