// Flash attention for any adapter: its two products are register-tiled GEMMs through workgroup memory.
// Eight threads share four queries: thread (x, y) has queries y + i * STEP, keys x + 8 * j, and every eighth
// vector of the output.
#include "band.wgsl"
#set four = range(4)
#set parts = range(head_size // 32)

const STEP = QUERIES / 4u;
const VECTORS = HEAD / 4u;

@group(0) @binding(2) var<storage> qkv: array<vec2<u32>>;

var<workgroup> query_tile: array<vec2<u32>, VECTORS * QUERIES>; // [vector][query]
var<workgroup> key_tile: array<vec4<f32>, VECTORS * 32u>; // keys, then values
var<workgroup> weight_tile: array<vec2<u32>, 8u * QUERIES>; // [x][query]
var<workgroup> exchange: array<vec4<f32>, THREADS>;

// `part` is 0 for a query, 1 for a key, 2 for a value.
fn fetch(row: u32, part: u32, head: u32, vector: u32) -> vec2<u32> {
    return qkv[((3u * row + part) * WIDTH + head) / 4u + vector];
}

// Each key's vectors are shifted by its index, so that neither rows nor columns conflict on a bank.
fn slot(key: u32, vector: u32) -> u32 {
    return key * VECTORS + (vector + key) % VECTORS;
}

fn stage(thread: u32, first_key: u32, part: u32, head: u32) {
#for f in range(4 * head_size // queries)
    let at{{ f }} = thread + {{ f }}u * THREADS;
    let fetched{{ f }} = fetch(first_key + at{{ f }} / VECTORS, part, head, at{{ f }} % VECTORS);
    key_tile[slot(at{{ f }} / VECTORS, at{{ f }} % VECTORS)] = widen(fetched{{ f }});
#endfor
}

// One vector of each of the four keys of the threads in column `x`.
fn four_keys(x: u32, vector: u32) -> mat4x4<f32> {
    return mat4x4({% for j in four %}key_tile[slot(x + {{ 8 * j }}u, vector)], {% endfor %});
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = tiles[slice.first_group + group.y];
    let head = group.x * HEAD;
    let x = thread % 8u;
    let y = thread / 8u;
    for (var at = thread; at < VECTORS * QUERIES; at += THREADS) {
        query_tile[at % VECTORS * QUERIES + at / VECTORS] = fetch(tile.first + at / VECTORS, 0u, head, at % VECTORS);
    }

    // One component per query. Each thread sums its own keys; the eight are added at the end.
    var maximum = vec4(LOWEST);
    var total = vec4(0.0);
#for i in four
    #for part in parts
    var out{{ i }}_{{ part }} = vec4(0.0);
    #endfor
#endfor

    let reached = band(tile, tile.first, QUERIES);
    for (var first_key = reached.x; first_key < reached.y; first_key += 32u) {
        stage(thread, first_key, 1u, head);
        workgroupBarrier();
#for i in four
        var scores{{ i }} = vec4(0.0);
#endfor
        for (var vector = 0u; vector < VECTORS; vector++) {
            let across_keys = transpose(four_keys(x, vector));
#for i in four
            let query{{ i }} = widen(query_tile[vector * QUERIES + y + {{ i }}u * STEP]);
            scores{{ i }} = multiply_add(scores{{ i }}, across_keys, query{{ i }});
#endfor
        }

        let keys = first_key + x + vec4(0u, 8u, 16u, 24u);
#for i in four
        scores{{ i }} = within(band(tile, tile.first + y + {{ i }}u * STEP, 1u), keys, scores{{ i }} * SCALE);
#endfor
        exchange[thread] = vec4(largest(scores0), largest(scores1), largest(scores2), largest(scores3));
        workgroupBarrier();

        let previous = maximum;
#for lane in range(8)
        maximum = max(maximum, exchange[8u * y + {{ lane }}u]);
#endfor
        let decay = exp2(previous - maximum);
#for i in four
        let weights{{ i }} = exp2(scores{{ i }} - maximum[{{ i }}]);
    #for part in parts
        out{{ i }}_{{ part }} *= decay[{{ i }}];
    #endfor
#endfor
        total = total * decay + vec4(1.0) * mat4x4(weights0, weights1, weights2, weights3);

        stage(thread, first_key, 2u, head);
#for i in four
        weight_tile[x * QUERIES + y + {{ i }}u * STEP] = narrow(weights{{ i }});
#endfor
        workgroupBarrier();
        for (var column = 0u; column < 8u; column++) {
#for part in parts
            let values{{ part }} = four_keys(column, x + {{ 8 * part }}u);
#endfor
#for i in four
            let share{{ i }} = widen(weight_tile[column * QUERIES + y + {{ i }}u * STEP]);
    #for part in parts
            out{{ i }}_{{ part }} = multiply_add(out{{ i }}_{{ part }}, values{{ part }}, share{{ i }});
    #endfor
#endfor
        }
        workgroupBarrier();
    }

    exchange[thread] = total;
    workgroupBarrier();
    let sum = exchange[8u * y]{% for lane in range(1, 8) %} + exchange[8u * y + {{ lane }}u]{% endfor %};
#for i in four
    let query{{ i }} = tile.first + y + {{ i }}u * STEP;
    if query{{ i }} < tile.sequence_end {
    #for part in parts
        output[(query{{ i }} * WIDTH + head) / 4u + x + {{ 8 * part }}u] = narrow(out{{ i }}_{{ part }} / sum[{{ i }}]);
    #endfor
    }
#endfor
}
