// The course's loop around a student's GLSL, on Vulkan and in WebGL alike. It stands before their code, so that no macro of
// theirs changes it. src/course/reply.rs has the layouts of the questions and the replies.

vec4 raygauge_question(int row);
mat4 raygauge_call(vec3 origin, vec3 direction, float t_min, float t_max, vec3 a, vec3 b, vec3 c);

// The condition of each of their loops asks this first, so no loop can hang the device.
int raygauge_turns = 0;
bool raygauge_goes_on() {
    const int most = 16384;
    raygauge_turns = min(raygauge_turns + 1, most + 1);
    return raygauge_turns <= most;
}

// A student's `Hit` may hold all three weights, or only those of b and c.
vec3 raygauge_three(vec3 weights) { return weights; }
vec3 raygauge_three(vec2 weights) { return vec3(1.0 - weights.x - weights.y, weights); }

mat4 raygauge_answer(int number) {
    const float found = 1.0, unreported = 2.0, endless = 3.0;
    int triangles = int(raygauge_question(0).x);
    vec4 start = raygauge_question(1 + 3 * triangles + 2 * number);
    vec4 heading = raygauge_question(2 + 3 * triangles + 2 * number);
    mat4 best = mat4(0.0);
    for (int i = 0; i < (RAYGAUGE_HAS_OWN_LOOP ? 1 : triangles); i++) {
        raygauge_turns = 0;
        mat4 reply = raygauge_call(start.xyz, heading.xyz, start.w, heading.w, raygauge_question(3 * i + 1).xyz,
                                   raygauge_question(3 * i + 2).xyz, raygauge_question(3 * i + 3).xyz);
        if (!raygauge_goes_on()) return mat4(endless);
        reply[0].y = RAYGAUGE_HAS_OWN_LOOP ? -1.0 : float(i);
        if (reply[0].x == found) {
            best = reply;
            heading.w = reply[0].z;
        } else if (reply[3] != vec4(0.0) && (best[0].x == 0.0 || (best[0].x == unreported && reply[0].z < best[0].z))) {
            best = reply;
            best[0].x = unreported;
        }
    }
    return best;
}
