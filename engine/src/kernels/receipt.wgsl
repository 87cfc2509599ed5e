// Counts the passes that ran to their end. Metal can abort one and report no error.
@group(0) @binding(1) var<storage, read_write> receipts: u32;

@compute @workgroup_size(1)
fn main() {
    receipts += 1u;
}
