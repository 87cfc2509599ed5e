// Flash attention on matrix units. A subgroup multiplies strips of queries; for the softmax, two threads share a
// query's 32 scores through workgroup memory.
//
// Fragments are opaque, so rescaling the output by rows takes a trip through that memory too. Weights are therefore
// taken against a `level` that may lag behind the query's maximum, and is raised only before they outgrow a half.
#include "fragments.wgsl"
#include "band.wgsl"
#from "tiles.wgsl" import declare, place
#set four = range(4)
#set subgroups = [queries // fragment, 2 * queries // subgroup] | min
#set strips = range(queries // fragment // subgroups)
#set head_fragments = range(head_size // fragment)
#set key_fragments = range(32 // fragment)
#set fetch_rows = 16 * queries // head_size
#set fetches = range(32 // fetch_rows)
// In vectors of four. Rows are padded by 16 bytes against bank conflicts.
#set pitch = head_size // 4 + 1
#set key_pitch = head_size // 4 + 2
#set weight_pitch = 10
// The offset of the fragment that is `down` and `across` from the first.
#macro at(down, across, pitch)
    {{ fragment * (4 * down * pitch + across) // 4 -}}
#endmacro

const STRIDE = 3u * WIDTH / 8u;
const MAX_LAG = 12.0;

@group(0) @binding(2) var<storage> qkv: array<vec4<u32>>;

{{ declare("key_tile", "f16", 64 * key_pitch) }} // the queries at first, then 32 keys and 32 values
{{ declare("products", "f32", queries * pitch) }}
{{ declare("weight_tile", "f16", queries * weight_pitch) }}
var<workgroup> exchange: array<f32, THREADS>;
var<workgroup> lagging: vec4<u32>;

// The value of the other thread that has this query.
fn partner(thread: u32, value: f32) -> f32 {
    exchange[thread] = value;
    workgroupBarrier();
    return exchange[thread ^ QUERIES];
}

#macro store_output()
    #for s in strips
        #for d in head_fragments
    coopStoreT(out{{ s }}_{{ d }}, {{ place("products", "own_products", at(s, d, pitch), pitch) }});
        #endfor
    #endfor
#endmacro

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
    @builtin(subgroup_id) subgroup: u32,
) {
    let tile = tiles[slice.first_group + group.y];
    let first_strip = subgroup % {{ subgroups }}u * {{ queries // subgroups }}u;
    let own_queries = first_strip * {{ key_pitch }}u;
    let own_products = first_strip * {{ pitch }}u;
    let own_weights = first_strip * {{ weight_pitch }}u;
    let row = thread % QUERIES;
    let side = thread / QUERIES;

    let fetched = vec2(thread % (HEAD / 8u), thread / (HEAD / 8u));
    let fetch_at = fetched.y * STRIDE + group.x * HEAD / 8u + fetched.x;
    let slot = fetched.y * {{ key_pitch }}u + 2u * fetched.x;
#for first in range(0, queries, fetch_rows)
    stage_key_tile(slot + {{ first * key_pitch }}u, qkv[fetch_at + (tile.first + {{ first }}u) * STRIDE]);
#endfor
    let keys = band(tile, tile.first, QUERIES);
#for f in fetches
    let keys_at{{ f }} = fetch_at + {{ f * fetch_rows }}u * STRIDE + WIDTH / 8u;
    var next_keys{{ f }} = qkv[keys_at{{ f }} + keys.x * STRIDE];
    var next_values{{ f }} = qkv[keys_at{{ f }} + keys.x * STRIDE + WIDTH / 8u];
#endfor
    lagging.x = 0u;
    workgroupBarrier();
#for s in strips
    #for d in head_fragments
    let q{{ s }}_{{ d }} = coopLoadT<Left>({{ place("key_tile", "own_queries", at(s, d, key_pitch), key_pitch) }});
    var out{{ s }}_{{ d }} = Sums();
    #endfor
#endfor

    // A query past the end sees nothing, or it could raise the levels and so change the others' rounding.
    let shown = select(vec2(0u), band(tile, tile.first + row, 1u), tile.first + row < tile.sequence_end);
    var level = LOWEST;
    var total = vec4(0.0);
    for (var first_key = keys.x; first_key < keys.y; first_key += 32u) {
        workgroupBarrier();
#for f in fetches
        stage_key_tile(slot + {{ f * fetch_rows * key_pitch }}u, next_keys{{ f }});
        stage_key_tile(slot + {{ (f * fetch_rows + 32) * key_pitch }}u, next_values{{ f }});
#endfor
        workgroupBarrier();
#for f in fetches
        next_keys{{ f }} = qkv[keys_at{{ f }} + (first_key + 32u) * STRIDE];
        next_values{{ f }} = qkv[keys_at{{ f }} + (first_key + 32u) * STRIDE + WIDTH / 8u];
#endfor

#for k in key_fragments
        {
    #for d in head_fragments
            // Loading by columns transposes the keys.
            let k{{ d }} = coopLoad<Right>({{ place("key_tile", "0u", at(k, d, key_pitch), key_pitch) }});
    #endfor
    #for s in strips
            var sums{{ s }} = Sums();
        #for d in head_fragments
            sums{{ s }} = coopMultiplyAdd(q{{ s }}_{{ d }}, k{{ d }}, sums{{ s }});
        #endfor
            coopStoreT(sums{{ s }}, {{ place("products", "own_products", at(s, k, pitch), pitch) }});
    #endfor
        }
#endfor
        workgroupBarrier();

#for v in four
        var scores{{ v }} = get_products(row * {{ pitch }}u + 4u * side + {{ v }}u) * SCALE;
#endfor
        let key = first_key + 16u * side;
        if key < shown.x || key + 16u > shown.y {
#for v in four
            scores{{ v }} = within(shown, key + {{ 4 * v }}u + vec4(0u, 1u, 2u, 3u), scores{{ v }});
#endfor
        }
        let peak = largest(max(max(scores0, scores1), max(scores2, scores3)));
        if peak > level + MAX_LAG { lagging.x = 1u; }

        if workgroupUniformLoad(&lagging).x != 0u {
            lagging.x = 0u;
            {{ store_output() }}
            let raised = max(level, max(peak, partner(thread, peak)));
            let decay = exp2(level - raised);
            level = raised;
            total *= decay;
#for v in range(head_size // 8)
            let scaled{{ v }} = row * {{ pitch }}u + side * HEAD / 8u + {{ v }}u;
            set_products(scaled{{ v }}, get_products(scaled{{ v }}) * decay);
#endfor
            workgroupBarrier();
#for s in strips
    #for d in head_fragments
            out{{ s }}_{{ d }} = coopLoadT<Sums>({{ place("products", "own_products", at(s, d, pitch), pitch) }});
    #endfor
#endfor
        }

#for v in four
        let weights{{ v }} = exp2(scores{{ v }} - level);
        total += weights{{ v }};
        set_weight_tile(row * {{ weight_pitch }}u + 4u * side + {{ v }}u, vec4<f16>(weights{{ v }}));
#endfor
        workgroupBarrier();

#for k in key_fragments
        {
    #for s in strips
            let p{{ s }} = coopLoadT<Left>({{ place("weight_tile", "own_weights", at(s, k, weight_pitch), weight_pitch) }});
    #endfor
    #for d in head_fragments
            let v{{ d }} = coopLoadT<Right>({{ place("key_tile", 32 * key_pitch, at(k, d, key_pitch), key_pitch) }});
        #for s in strips
            out{{ s }}_{{ d }} = coopMultiplyAdd(p{{ s }}, v{{ d }}, out{{ s }}_{{ d }});
        #endfor
    #endfor
        }
#endfor
    }

    {{ store_output() }}
    exchange[thread] = dot(total, vec4(1.0));
    workgroupBarrier();
    for (var vector = thread; vector < QUERIES * HEAD / 4u; vector += THREADS) {
        let at = vec2(vector % (HEAD / 4u), vector / (HEAD / 4u));
        if tile.first + at.y < tile.sequence_end {
            let mean = get_products(at.y * {{ pitch }}u + at.x) / (exchange[at.y] + exchange[at.y + QUERIES]);
            output[((tile.first + at.y) * WIDTH + group.x * HEAD) / 4u + at.x] = narrow(mean);
        }
    }
}
