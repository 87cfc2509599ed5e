// What both attention kernels share. A workgroup takes one head and a tile of queries from one sequence, and
// walks 32 keys at a time through the band that those queries reach. Scores are never written out.
#include "common.wgsl"

const QUERIES = {{ queries }}u;
const THREADS = 2u * QUERIES;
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
// Binding 2 is the queries, keys and values. Rows past a sequence's end exist and are finite.
@group(0) @binding(3) var<storage> tiles: array<Tile>;

// The first key that `count` queries reach, and the one after their last.
fn band(tile: Tile, first: u32, count: u32) -> vec2<u32> {
    return vec2(max(first, tile.sequence_start + REACH) - REACH, min(first + count + REACH, tile.sequence_end));
}

// Four keys' scores, hidden where the key lies outside a query's band.
fn within(shown: vec2<u32>, keys: vec4<u32>, scores: vec4<f32>) -> vec4<f32> {
    return select(vec4(HIDDEN), scores, (keys >= shown.xxxx) & (keys < shown.yyyy));
}

fn largest(values: vec4<f32>) -> f32 {
    return max(max(values.x, values.y), max(values.z, values.w));
}
