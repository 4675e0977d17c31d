// What a user's triangle test may use. template.glsl describes it.

// A variable, and no macro, so that a local `epsilon` of the user's simply hides it.
float epsilon = control.epsilon;

uint named_cause;

bool reject(uint cause) {
    named_cause = cause;
    return false;
}
