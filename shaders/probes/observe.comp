// Shows what the device does with arithmetic. The operands come in a ray, so that the compiler
// cannot fold them: a and b are its t_min and t_max, and the rest is in its vectors.

void main() {
    uint number = gl_GlobalInvocationID.x;
    if (number >= control.ray_count) return;

    Ray operands = rays[number];
    float a = operands.t_min, b = operands.t_max;
    vec3 free = operands.origin, held = operands.direction;
    precise float stepwise = held.x * held.y + held.z;
    vec4 sums = vec4(free.x * free.y + free.z, fma(a, b, free.z), stepwise, a * 0.5);
    answers[2u * number] = floatBitsToUint(sums);
    answers[2u * number + 1u] = floatBitsToUint(vec4(a / b, rounded_quotient(a, b), rounded_root(a), 0));
}
