// The same product as gemm.wgsl, on matrix units. Four subgroups each take a quarter of a square tile.
// If the driver picks narrower subgroups than `subgroup`, the extra ones repeat a quarter, which is still right.
#include "fragments.wgsl"
#include "epilogue.wgsl"
#set threads = 4 * subgroup
#set half = tile // 2
#set fragments = range(half // fragment)
#set fetches = range(8 * tile // threads)

const INPUT_STRIDE = {{ depth // 4 }}u;
const WEIGHT_STRIDE = {{ padded_columns // 4 }}u;
// Rows of the tiles are padded by 16 bytes against bank conflicts.
const INPUT_PITCH = 40u;
const WEIGHT_PITCH = {{ tile + 8 }}u;

@group(0) @binding(2) var<storage> input: array<vec4<f16>>;
@group(0) @binding(3) var<storage> weights: array<vec4<f16>>;

// Arrays of scalars, because Metal loads fragments through a scalar pointer.
var<workgroup> input_tile: array<f16, {{ tile }}u * INPUT_PITCH>;
var<workgroup> weight_tile: array<f16, 32u * WEIGHT_PITCH>;
// Fragments are opaque, so sums pass through here, one strip of each quarter at a time.
var<workgroup> strips: array<f32, {{ 2 * fragment * tile }}>;

@compute @workgroup_size({{ threads }})
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
    @builtin(subgroup_id) subgroup: u32,
) {
    let top = (slice.first_group + group.y) * {{ tile }}u;
    let lower = subgroup / 2u % 2u;
    let left = subgroup % 2u * {{ half }}u;

#for f in fetches
    let fetch{{ f }} = thread + {{ f * threads }}u;
    let input_place{{ f }} = vec2(fetch{{ f }} / 8u, fetch{{ f }} % 8u);
    let weight_place{{ f }} = vec2(fetch{{ f }} / {{ tile // 4 }}u, fetch{{ f }} % {{ tile // 4 }}u);
    let input_at{{ f }} = (top + input_place{{ f }}.x) * INPUT_STRIDE + input_place{{ f }}.y;
    let weights_at{{ f }} = weight_place{{ f }}.x * WEIGHT_STRIDE + group.x * {{ tile // 4 }}u + weight_place{{ f }}.y;
    var next_input{{ f }} = input[input_at{{ f }}];
    var next_weights{{ f }} = weights[weights_at{{ f }}];
#endfor
#for i in fragments
    #for j in fragments
    var sums{{ i }}_{{ j }} = Sums();
    #endfor
#endfor

    for (var done = 32u; done <= {{ depth }}u; done += 32u) {
#for f in fetches
    #for e in range(4)
        input_tile[dot(input_place{{ f }}, vec2(INPUT_PITCH, 4u)) + {{ e }}u] = next_input{{ f }}[{{ e }}];
        weight_tile[dot(weight_place{{ f }}, vec2(WEIGHT_PITCH, 4u)) + {{ e }}u] = next_weights{{ f }}[{{ e }}];
    #endfor
#endfor
        workgroupBarrier();

        if done < {{ depth }}u {
#for f in fetches
            next_input{{ f }} = input[input_at{{ f }} + done / 4u];
            next_weights{{ f }} = weights[weights_at{{ f }} + done * WEIGHT_STRIDE];
#endfor
        }

        for (var k = 0u; k < 32u; k += {{ fragment }}u) {
#for j in fragments
            let b{{ j }} = coopLoadT<Right>(&weight_tile[k * WEIGHT_PITCH + left + {{ j * fragment }}u], WEIGHT_PITCH);
#endfor
#for i in fragments
            let row{{ i }} = lower * {{ half }}u + {{ i * fragment }}u;
            let a{{ i }} = coopLoadT<Left>(&input_tile[row{{ i }} * INPUT_PITCH + k], INPUT_PITCH);
    #for j in fragments
            sums{{ i }}_{{ j }} = coopMultiplyAdd(a{{ i }}, b{{ j }}, sums{{ i }}_{{ j }});
    #endfor
#endfor
        }
        workgroupBarrier();
    }

#for i in fragments
    #for j in fragments
    coopStoreT(sums{{ i }}_{{ j }}, &strips[lower * {{ fragment * tile }}u + left + {{ j * fragment }}u], {{ tile }}u);
    #endfor
    workgroupBarrier();
    for (var at = 4u * thread; at < {{ 2 * fragment * tile }}u; at += {{ 4 * threads }}u) {
        let line = at / {{ tile }}u;
        let row = top + line / {{ fragment }}u * {{ half }}u + {{ i * fragment }}u + line % {{ fragment }}u;
        let sums = vec4(strips[at], strips[at + 1u], strips[at + 2u], strips[at + 3u]);
        finish(row, (group.x * {{ tile }}u + at % {{ tile }}u) / 4u, sums);
    }
    workgroupBarrier();
#endfor
}
