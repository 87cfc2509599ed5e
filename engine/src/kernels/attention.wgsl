// Flash attention. A workgroup takes one head and a tile of queries from one sequence, and walks 32 keys at a
// time through the band that those queries reach. Scores are never written out.
//
// Eight threads share four queries: thread (x, y) has queries y + i * STEP, keys x + 8 * j, and every eighth
// vector of the output. The two products come from an include, with or without matrix units.
#if fragment is defined
    #include "fragments.wgsl"
#endif
#include "common.wgsl"
#set four = range(4)
#set parts = range(head_size // 32)

const QUERIES = {{ queries }}u;
const THREADS = 2u * QUERIES;
const STEP = QUERIES / 4u;
const HEAD = {{ head_size }}u;
const WIDTH = {{ heads * head_size }}u;
const REACH = {{ 1000000 if reach is none else reach }}u;
const SCALE = {{ scale }} * 1.4426950409; // log2(e), for exp2
// Finite, because Metal's fast math assumes no infinities. A hidden score stays far below the lowest maximum.
const LOWEST = -1e30;
const HIDDEN = -2e30;

// Mirrors `Tile` in gpu/batch.rs.
struct Tile {
    first: u32,
    sequence_start: u32,
    sequence_end: u32,
}

@group(0) @binding(1) var<storage, read_write> output: array<vec2<u32>>;
@group(0) @binding(3) var<storage> tiles: array<Tile>;

var<workgroup> exchange: array<vec4<f32>, THREADS>;

#set products = "attention_cooperative.wgsl" if fragment is defined else "attention_portable.wgsl"
#from products import declarations, load_queries, score, weigh_values
{{ declarations() }}

fn largest(values: vec4<f32>) -> f32 {
    return max(max(values.x, values.y), max(values.z, values.w));
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
#if fragment is defined
    @builtin(subgroup_id) subgroup: u32,
#endif
) {
    let tile = tiles[slice.first_group + group.y];
    let head = group.x * HEAD;
    let x = thread % 8u;
    let y = thread / 8u;
    {{ load_queries() }}

    // One component per query. Each thread sums its own keys; the eight are added at the end.
    var maximum = vec4(LOWEST);
    var total = vec4(0.0);
#for i in four
    #for part in parts
    var out{{ i }}_{{ part }} = vec4(0.0);
    #endfor
#endfor

    let band_start = max(tile.first, tile.sequence_start + REACH) - REACH;
    let band_end = min(tile.first + QUERIES + REACH, tile.sequence_end);
    for (var first_key = band_start; first_key < band_end; first_key += 32u) {
        {{ score() }}

        let keys = first_key + x + vec4(0u, 8u, 16u, 24u);
#for i in four
        var shown{{ i }} = keys < vec4(band_end);
    #if reach is not none
        shown{{ i }} &= abs(vec4<i32>(keys) - i32(tile.first + y + {{ i }}u * STEP)) <= vec4(i32(REACH));
    #endif
        scores{{ i }} = select(vec4(HIDDEN), scores{{ i }} * SCALE, shown{{ i }});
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

        {{ weigh_values() }}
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
