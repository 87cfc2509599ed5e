// Attention's two products as register-tiled GEMMs through workgroup memory, for any adapter.
#set four = range(4)
#set parts = range(head_size // 32)

#macro declarations()
const VECTORS = HEAD / 4u;

@group(0) @binding(2) var<storage> qkv: array<vec2<u32>>;

var<workgroup> query_tile: array<vec2<u32>, VECTORS * QUERIES>; // [vector][query]
var<workgroup> key_tile: array<vec4<f32>, VECTORS * 32u>; // keys, then values
var<workgroup> weight_tile: array<vec2<u32>, 8u * QUERIES>; // [x][query]

// `part` is 0 for a query, 1 for a key, 2 for a value. Rows past a sequence's end exist and are finite.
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
#endmacro

#macro load_queries()
    for (var at = thread; at < VECTORS * QUERIES; at += THREADS) {
        query_tile[at % VECTORS * QUERIES + at / VECTORS] = fetch(tile.first + at / VECTORS, 0u, head, at % VECTORS);
    }
#endmacro

#macro score()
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
#endmacro

#macro weigh_values()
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
#endmacro
