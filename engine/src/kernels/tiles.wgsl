// Workgroup memory that fragments are loaded from or stored to, addressed in vectors of four.
// NVIDIA is up to a third faster on arrays of vectors, but Metal takes only a pointer to a scalar.
// Every workgroup variable beside these must be a multiple of 16 bytes, or NVIDIA misaligns them.

#macro declare(name, type, vectors)
    #if scalar_tiles
var<workgroup> {{ name }}: array<{{ type }}, {{ 4 * vectors }}>;

fn get_{{ name }}(at: u32) -> vec4<{{ type }}> {
    return vec4({% for e in range(4) %}{{ name }}[4u * at + {{ e }}u], {% endfor %});
}

fn set_{{ name }}(at: u32, vector: vec4<{{ type }}>) {
        #for e in range(4)
    {{ name }}[4u * at + {{ e }}u] = vector[{{ e }}];
        #endfor
}
    #else
var<workgroup> {{ name }}: array<vec4<{{ type }}>, {{ vectors }}>;

fn get_{{ name }}(at: u32) -> vec4<{{ type }}> {
    return {{ name }}[at];
}

fn set_{{ name }}(at: u32, vector: vec4<{{ type }}>) {
    {{ name }}[at] = vector;
}
    #endif
    #if type == "f16"

// Eight halves, as they are fetched from a buffer.
fn stage_{{ name }}(at: u32, halves: vec4<u32>) {
    set_{{ name }}(at, bitcast<vec4<f16>>(halves.xy));
    set_{{ name }}(at + 1u, bitcast<vec4<f16>>(halves.zw));
}
    #endif
#endmacro

// The pointer and stride of the fragment at vector `first + offset`, in rows of `pitch` vectors.
#macro place(name, first, offset, pitch)
    #set unit = 4 if scalar_tiles else 1
    &{{ name }}[({{ first }} + {{ offset }}u) * {{ unit }}u], {{ pitch * unit }}u
#endmacro
