// How `tuned` and `screened` go through a tile. A branch-free filter marks 32 triangles at a time in
// a mask for each ray. Only the survivors meet the kernel and its branches.
//
// The including file supplies `clearance`, which is negative for a pair that the filter rejects.

void visit_tile(uint first, uint count) {
    for (uint slot = 0u; slot < count; slot += 32u) {
        // Shifting sign bits in from the last triangle down leaves triangle j at bit j.
        uint marked = min(count - slot, 32u), masks[RAYS];
        [[unroll]] for (uint k = 0u; k < RAYS; k++) masks[k] = 0u;
        for (uint end = (marked + UNROLL - 1u) / UNROLL * UNROLL; end > 0u; end -= UNROLL) {
            [[unroll]] for (uint back = 1u; back <= UNROLL; back++) {
                [[unroll]] for (uint k = 0u; k < RAYS; k++) {
                    masks[k] = (masks[k] << 1) + (floatBitsToUint(clearance(k, slot + end - back)) >> 31);
                }
            }
        }
        [[unroll]] for (uint k = 0u; k < RAYS; k++) enqueue(k, first + slot, ~masks[k] & (0xffffffffu >> (32u - marked)));
    }
}
