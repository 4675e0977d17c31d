// Nothing but independent multiply-adds: the most arithmetic that the device can do. It counts
// CEILING_STEP of them for each triangle in the range.

const uint CHAINS = 16u;

void main() {
    float factor = control.frame_centre.x, term = control.frame_centre.y;
    float chain[CHAINS];
    [[unroll]] for (uint k = 0u; k < CHAINS; k++) chain[k] = float(gl_GlobalInvocationID.x + k);
    for (uint i = control.first_triangle; i < control.end_triangle; i++) {
        [[unroll]] for (uint step = 0u; step < CEILING_STEP; step++) {
            chain[step % CHAINS] = fma(chain[step % CHAINS], factor, term);
        }
    }
    float sum = 0.0;
    [[unroll]] for (uint k = 0u; k < CHAINS; k++) sum += chain[k];
    hits[gl_GlobalInvocationID.x].t = sum;
}
