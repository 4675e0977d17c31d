// Nothing but independent multiply-adds: the most arithmetic that the device can do. Each
// invocation does STEPS of them in each turn.

layout(local_size_x = WORKGROUP_SIZE) in;
layout(std430, set = 0, binding = 0) writeonly buffer Sums { float sums[]; };
layout(push_constant) uniform Burst { float factor; float term; uint turns; } burst;

const uint CHAINS = 16u;

void main() {
    float factor = burst.factor, term = burst.term;
    float chain[CHAINS];
    [[unroll]] for (uint k = 0u; k < CHAINS; k++) chain[k] = float(gl_GlobalInvocationID.x + k);
    for (uint turn = 0u; turn < burst.turns; turn++) {
        [[unroll]] for (uint step = 0u; step < STEPS; step++) {
            chain[step % CHAINS] = fma(chain[step % CHAINS], factor, term);
        }
    }
    float sum = 0.0;
    [[unroll]] for (uint k = 0u; k < CHAINS; k++) sum += chain[k];
    sums[gl_GlobalInvocationID.x] = sum;
}
