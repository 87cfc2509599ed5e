// The same product as gemm.wgsl, on matrix units. Subgroups, two across, share out a square tile.
// If the driver picks narrower subgroups than `subgroup`, the extra ones repeat a share, which is still right.
#include "fragments.wgsl"
#include "epilogue.wgsl"
#from "tiles.wgsl" import declare, place
#set threads = subgroups * subgroup
#set share_rows = 2 * tile // subgroups
#set down = range(share_rows // fragment)
#set across = range(tile // 2 // fragment)
#set step = step if depth % step == 0 else 32
#set fetches = range(tile * step // 8 // threads)
// Each fetch of the workgroup covers this many rows of the input, and of the weights.
#set input_rows = 8 * threads // step
#set weight_rows = 8 * threads // tile
// In vectors of four. Rows are padded by 16 bytes against bank conflicts.
#set input_pitch = step // 4 + 2
#set weight_pitch = tile // 4 + 2
#set sums_pitch = fragment // 2 + 1

const INPUT_STRIDE = {{ depth // 8 }}u;
const WEIGHT_STRIDE = {{ padded_columns // 8 }}u;

@group(0) @binding(2) var<storage> input: array<vec4<u32>>;
@group(0) @binding(3) var<storage> weights: array<vec4<u32>>;

{{ declare("input_tile", "f16", tile * input_pitch) }}
{{ declare("weight_tile", "f16", step * weight_pitch) }}
// Fragments are opaque, so sums pass through here, one fragment of each share at a time.
{{ declare("sums_tile", "f32", subgroups // 2 * fragment * sums_pitch) }}

@compute @workgroup_size({{ threads }})
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
    @builtin(subgroup_id) subgroup: u32,
) {
    let top = (slice.first_group + group.y) * {{ tile }}u;
    let share = vec2(subgroup % 2u, subgroup / 2u % {{ subgroups // 2 }}u);
    let own_input = share.y * {{ share_rows * input_pitch }}u;
    let own_weights = share.x * {{ tile // 8 }}u;

    let input_place = vec2(thread % {{ step // 8 }}u, thread / {{ step // 8 }}u);
    let weight_place = vec2(thread % {{ tile // 8 }}u, thread / {{ tile // 8 }}u);
    let input_at = (top + input_place.y) * INPUT_STRIDE + input_place.x;
    let weights_at = weight_place.y * WEIGHT_STRIDE + group.x * {{ tile // 8 }}u + weight_place.x;
    let input_slot = input_place.y * {{ input_pitch }}u + 2u * input_place.x;
    let weight_slot = weight_place.y * {{ weight_pitch }}u + 2u * weight_place.x;
#for f in fetches
    var next_input{{ f }} = input[input_at + {{ f * input_rows }}u * INPUT_STRIDE];
    var next_weights{{ f }} = weights[weights_at + {{ f * weight_rows }}u * WEIGHT_STRIDE];
#endfor
#for i in down
    #for j in across
    var sums{{ i }}_{{ j }} = Sums();
    #endfor
#endfor

    for (var done = {{ step }}u; done <= {{ depth }}u; done += {{ step }}u) {
#for f in fetches
        stage_input_tile(input_slot + {{ f * input_rows * input_pitch }}u, next_input{{ f }});
        stage_weight_tile(weight_slot + {{ f * weight_rows * weight_pitch }}u, next_weights{{ f }});
#endfor
        workgroupBarrier();

        // The last step fetches itself again, which spares a branch.
        let ahead = min(done, {{ depth - step }}u);
#for f in fetches
        next_input{{ f }} = input[input_at + {{ f * input_rows }}u * INPUT_STRIDE + ahead / 8u];
        next_weights{{ f }} = weights[weights_at + ({{ f * weight_rows }}u + ahead) * WEIGHT_STRIDE];
#endfor

#for k in range(0, step, fragment)
        {
    #for j in across
        #set offset = k * weight_pitch + j * fragment // 4
            let b{{ j }} = coopLoadT<Right>({{ place("weight_tile", "own_weights", offset, weight_pitch) }});
    #endfor
    #for i in down
        #set offset = i * fragment * input_pitch + k // 4
            let a{{ i }} = coopLoadT<Left>({{ place("input_tile", "own_input", offset, input_pitch) }});
        #for j in across
            sums{{ i }}_{{ j }} = coopMultiplyAdd(a{{ i }}, b{{ j }}, sums{{ i }}_{{ j }});
        #endfor
    #endfor
        }
#endfor
        workgroupBarrier();
    }

    let own_sums = share.y * {{ fragment * sums_pitch }}u + share.x * {{ fragment // 4 }}u;
#for i in down
    #for j in across
    coopStoreT(sums{{ i }}_{{ j }}, {{ place("sums_tile", "own_sums", 0, sums_pitch) }});
    finish_fragments(thread, top + {{ i * fragment }}u, group.x * {{ tile // 4 }}u + {{ j * fragment // 4 }}u);
    #endfor
#endfor
}

// `row` and `column` are those of the first share's fragment.
fn finish_fragments(thread: u32, row: u32, column: u32) {
    workgroupBarrier();
#set vectors = subgroups * fragment * fragment // 4
#for first in range(0, vectors, threads)
    if thread < {{ vectors }}u {
        let at = vec2(thread % {{ fragment // 2 }}u, (thread + {{ first }}u) / {{ fragment // 2 }}u);
        let size = vec2({{ fragment // 4 }}u, {{ fragment }}u);
        let offset = at / size * vec2({{ tile // 8 }}u, {{ share_rows }}u) + at % size;
        finish(row + offset.y, column + offset.x, get_sums_tile(at.y * {{ sums_pitch }}u + at.x));
    }
#endfor
    workgroupBarrier();
}
