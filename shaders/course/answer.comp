// Answers a paper of the course on Vulkan. The bindings are far from any that a student's shader has.

layout(local_size_x = 64) in;
layout(std430, binding = 30) readonly buffer RaygaugeQuestions { vec4 raygauge_questions[]; };
layout(std430, binding = 31) writeonly buffer RaygaugeReplies { mat4 raygauge_replies[]; };

vec4 raygauge_question(int row) { return raygauge_questions[row]; }

// A student's count may have any of these types.
void raygauge_set(out uint setting, float value) { setting = uint(value); }
void raygauge_set(out int setting, float value) { setting = int(value); }
void raygauge_set(out float setting, float value) { setting = value; }

void main() {
    int number = int(gl_GlobalInvocationID.x);
    if (number < int(raygauge_question(0).y)) raygauge_replies[number] = raygauge_answer(number);
}
