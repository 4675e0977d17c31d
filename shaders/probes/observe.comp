// Shows what the device does with arithmetic. The operands come from a buffer, so that the compiler
// cannot fold them. `free` and `held` are equal, which it cannot know either.

#include "arithmetic.glsl"

struct Operands {
    vec3 free;
    float a;
    vec3 held;
    float b;
};

layout(local_size_x = WORKGROUP_SIZE) in;
layout(std430, set = 0, binding = 0) readonly buffer Questions { Operands operands[]; };
layout(std430, set = 0, binding = 1) writeonly buffer Answers { uvec4 answers[]; };

void main() {
    uint number = gl_GlobalInvocationID.x;
    float a = operands[number].a, b = operands[number].b;
    vec3 free = operands[number].free, held = operands[number].held;
    precise float stepwise = held.x * held.y + held.z;
    vec4 sums = vec4(free.x * free.y + free.z, fma(free.y, held.x, free.z), stepwise, a * 0.5);
    // A driver that reorders sums makes `high` equal to `a`.
    precise float sum = a + b, product = a * b, split = a * 4097.0, high = split - (split - a);
    answers[3u * number] = floatBitsToUint(sums);
    answers[3u * number + 1u] = floatBitsToUint(vec4(a / b, rounded_quotient(a, b), rounded_root(a), 0));
    answers[3u * number + 2u] = floatBitsToUint(vec4(sum, product, high, 0));
}
