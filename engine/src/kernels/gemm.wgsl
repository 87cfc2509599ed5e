// input (rows x depth) times weights (depth x columns), both halves, summed in f32, for any adapter.
// A workgroup takes a square tile; a thread keeps `thread_rows` x 8 sums in registers. The next slice of 16 is
// fetched while this one is multiplied. Buffers are padded to whole tiles, so no load needs a check.
#include "epilogue.wgsl"
#set across = tile // 8
#set down = tile // thread_rows
#set threads = across * down
#set fetches = range(2 * tile // threads)

const INPUT_STRIDE = {{ depth // 8 }}u;
const WEIGHT_STRIDE = {{ padded_columns // 8 }}u;

@group(0) @binding(2) var<storage> input: array<vec4<u32>>;
@group(0) @binding(3) var<storage> weights: array<vec4<u32>>;

// Neighbouring threads read neighbouring vectors of each, which avoids bank conflicts.
var<workgroup> input_tile: array<vec4<f32>, {{ 4 * tile }}>; // [depth / 4][row]
var<workgroup> weight_tile: array<vec4<f32>, {{ 4 * tile }}>; // [depth][column / 4]

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let top = (slice.first_group + group.y) * {{ tile }}u;
    let x = thread % {{ across }}u;
    let y = thread / {{ across }}u;

#for f in fetches
    let fetch{{ f }} = thread + {{ f * threads }}u;
    let input_at{{ f }} = (top + fetch{{ f }} / 2u) * INPUT_STRIDE + fetch{{ f }} % 2u;
    let weights_at{{ f }} = fetch{{ f }} / {{ across }}u * WEIGHT_STRIDE + group.x * {{ across }}u + x;
    var next_input{{ f }} = input[input_at{{ f }}];
    var next_weights{{ f }} = weights[weights_at{{ f }}];
#endfor
#for row in range(thread_rows)
    var left{{ row }} = vec4(0.0);
    var right{{ row }} = vec4(0.0);
#endfor

    for (var done = 16u; done <= {{ depth }}u; done += 16u) {
#for f in fetches
        let input_slot{{ f }} = fetch{{ f }} % 2u * {{ 2 * tile }}u + fetch{{ f }} / 2u;
        input_tile[input_slot{{ f }}] = widen(next_input{{ f }}.xy);
        input_tile[input_slot{{ f }} + {{ tile }}u] = widen(next_input{{ f }}.zw);
        weight_tile[2u * fetch{{ f }}] = widen(next_weights{{ f }}.xy);
        weight_tile[2u * fetch{{ f }} + 1u] = widen(next_weights{{ f }}.zw);
#endfor
        workgroupBarrier();

        if done < {{ depth }}u {
#for f in fetches
            next_input{{ f }} = input[input_at{{ f }} + done / 8u];
            next_weights{{ f }} = weights[weights_at{{ f }} + done * WEIGHT_STRIDE];
#endfor
        }

        for (var k = 0u; k < 4u; k++) {
            let at = k * {{ tile }}u;
#for side, offset in [("left", 0), ("right", across)]
            let {{ side }}_weights = mat4x4(
    #for step in range(4)
                weight_tile[at + x + {{ step * 2 * across + offset }}u],
    #endfor
            );
#endfor
#for row in range(thread_rows)
            let input{{ row }} = input_tile[at + y + {{ row * down }}u];
            left{{ row }} = multiply_add(left{{ row }}, left_weights, input{{ row }});
            right{{ row }} = multiply_add(right{{ row }}, right_weights, input{{ row }});
#endfor
        }
        workgroupBarrier();
    }

    let column = group.x * {{ 2 * across }}u + x;
#for row in range(thread_rows)
    finish(top + y + {{ row * down }}u, column, left{{ row }});
    finish(top + y + {{ row * down }}u, column + {{ across }}u, right{{ row }});
#endfor
}
