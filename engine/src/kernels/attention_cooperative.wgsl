// Attention's two products on matrix units. A subgroup takes strips of queries and reads keys and values straight
// from the buffer. Fragments are opaque, so results pass through workgroup memory to the threads that own them.
#set four = range(4)
#set parts = range(head_size // 32)
#set subgroups = [queries // fragment, 2 * queries // subgroup] | min
#set strips = range(queries // fragment // subgroups)
#set head_fragments = range(head_size // fragment)
#set key_fragments = range(32 // fragment)

#macro declarations()
const STRIDE = 3u * WIDTH;
// Rows are padded against bank conflicts.
const PITCH = HEAD + 8u;
const WEIGHT_PITCH = 40u;

// Rows past a sequence's end exist and are finite.
@group(0) @binding(2) var<storage> qkv: array<f16>;

var<workgroup> products: array<f32, QUERIES * PITCH>;
var<workgroup> weight_tile: array<f16, QUERIES * WEIGHT_PITCH>;
#endmacro

#macro load_queries()
    #for s in strips
    let strip{{ s }} = (subgroup % {{ subgroups }}u + {{ s * subgroups }}u) * {{ fragment }}u;
        #for d in head_fragments
    let q{{ s }}_{{ d }} = coopLoadT<Left>(&qkv[(tile.first + strip{{ s }}) * STRIDE + head + {{ d * fragment }}u], STRIDE);
        #endfor
    #endfor
#endmacro

#macro score()
    #for k in key_fragments
        {
            let at = (first_key + {{ k * fragment }}u) * STRIDE + WIDTH + head;
        #for d in head_fragments
            // Loading by columns transposes the keys.
            let k{{ d }} = coopLoad<Right>(&qkv[at + {{ d * fragment }}u], STRIDE);
        #endfor
        #for s in strips
            var sums{{ s }} = Sums();
            #for d in head_fragments
            sums{{ s }} = coopMultiplyAdd(q{{ s }}_{{ d }}, k{{ d }}, sums{{ s }});
            #endfor
            coopStoreT(sums{{ s }}, &products[strip{{ s }} * PITCH + {{ k * fragment }}u], PITCH);
        #endfor
        }
    #endfor
        workgroupBarrier();
    #for i in four
        let own{{ i }} = (y + {{ i }}u * STEP) * PITCH;
        var scores{{ i }} = vec4({% for j in four %}products[own{{ i }} + x + {{ 8 * j }}u], {% endfor %});
    #endfor
#endmacro

#macro weigh_values()
    #for i in four
        #for j in four
        weight_tile[(y + {{ i }}u * STEP) * WEIGHT_PITCH + x + {{ 8 * j }}u] = f16(weights{{ i }}[{{ j }}]);
        #endfor
    #endfor
        workgroupBarrier();
    #for s in strips
        #for k in key_fragments
        let p{{ s }}_{{ k }} = coopLoadT<Left>(&weight_tile[strip{{ s }} * WEIGHT_PITCH + {{ k * fragment }}u], WEIGHT_PITCH);
        #endfor
    #endfor
    #for d in head_fragments
        {
            let at = first_key * STRIDE + 2u * WIDTH + head + {{ d * fragment }}u;
        #for k in key_fragments
            let v{{ k }} = coopLoadT<Right>(&qkv[at + {{ k * fragment }}u * STRIDE], STRIDE);
        #endfor
        #for s in strips
            var sums{{ s }} = Sums();
            #for k in key_fragments
            sums{{ s }} = coopMultiplyAdd(p{{ s }}_{{ k }}, v{{ k }}, sums{{ s }});
            #endfor
            coopStoreT(sums{{ s }}, &products[strip{{ s }} * PITCH + {{ d * fragment }}u], PITCH);
        #endfor
        }
    #endfor
        workgroupBarrier();
    #for i in four
        #for part in parts
        out{{ i }}_{{ part }} += vec4({% for e in four %}products[own{{ i }} + 4u * x + {{ 32 * part + e }}u], {% endfor %});
        #endfor
    #endfor
#endmacro
