// Layer norm of the f32 stream into the halves that the next GEMM reads, a workgroup per token.
// The row is read once and stays in registers. With no epsilon, it is only narrowed.
#include "common.wgsl"
#set loads = range((width + 255) // 256)

const VECTORS = {{ width // 4 }}u;

@group(0) @binding(1) var<storage, read_write> stream: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read_write> narrowed: array<vec2<u32>>;

#if epsilon is not none
@group(0) @binding(3) var<storage> affine: array<vec4<f32>>; // the scale, then the bias

var<workgroup> partial_sums: array<f32, 128>;

// Each use has its own part of `partial_sums`, so one barrier is enough.
fn row_mean(part: u32, thread: u32, values: vec4<f32>) -> f32 {
    partial_sums[part * 64u + thread] = dot(values, vec4(1.0));
    workgroupBarrier();
    var sum = 0.0;
    #for i in range(64)
    sum += partial_sums[part * 64u + {{ i }}u];
    #endfor
    return sum / {{ width }}.0;
}
#endif

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let row = (slice.first_group + group.y) * VECTORS;
#for i in loads
    let at{{ i }} = thread + {{ i * 64 }}u;
    var x{{ i }} = vec4(0.0);
    if at{{ i }} < VECTORS { x{{ i }} = stream[row + at{{ i }}]; }
#endfor

#if epsilon is not none
    let mean = row_mean(0u, thread, x0{% for i in loads[1:] %} + x{{ i }}{% endfor %});
    var squares = vec4(0.0);
    #for i in loads
    x{{ i }} -= mean;
    if at{{ i }} < VECTORS { squares += x{{ i }} * x{{ i }}; }
    #endfor
    let inverse_deviation = inverseSqrt(row_mean(1u, thread, squares) + {{ epsilon }});
#endif

#for i in loads
    if at{{ i }} < VECTORS {
    #if epsilon is not none
        x{{ i }} = x{{ i }} * inverse_deviation * affine[at{{ i }}] + affine[VECTORS + at{{ i }}];
    #endif
    #if in_place
        stream[row + at{{ i }}] = x{{ i }};
    #endif
        narrowed[row + at{{ i }}] = narrow(x{{ i }});
    }
#endfor
}
