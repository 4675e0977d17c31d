//! The GLSL that joins a user's function to our loops, and keeps the names of the two apart.

use std::collections::BTreeSet;

use super::includes::key;
use crate::base::Result;
use crate::base::declarations::{Declarations, RAY_FIELDS};
use crate::base::error::invalid;
use crate::base::shader::{ShaderFile, shader};
use crate::tracer::kernels::UserRole;

/// The course's `Hit` and `noHit`.
pub const COURSE: ShaderFile = shader!("kernels/course.glsl");

/// The function that a file defines.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Signature {
    Template,
    Course,
    Box,
    Sphere,
}

impl Signature {
    pub fn function(self) -> &'static str {
        match self {
            Self::Template => "intersect",
            Self::Course => "intersectTriangle",
            Self::Box => "intersectBox",
            Self::Sphere => "intersectSphere",
        }
    }

    pub fn in_full(self) -> &'static str {
        match self {
            Self::Template => {
                "bool intersect(Ray ray, vec3 a, vec3 b, vec3 c, out float t, out float u, out float v)"
            }
            Self::Course => {
                "Hit intersectTriangle(Ray ray, vec3 a, vec3 b, vec3 c, float tMin, float tMax)"
            }
            Self::Box => "bool intersectBox(Ray ray, vec3 low, vec3 high)",
            Self::Sphere => {
                "Hit intersectSphere(Ray ray, vec3 centre, float radius, float tMin, float tMax)"
            }
        }
    }

    /// Whether a file that declares `own` is to get the course's `Hit`, when this function of it is called.
    fn needs_course(self, own: &Declarations) -> bool {
        let has = |other: Self| own.globals.contains(other.function());
        match self {
            Self::Course | Self::Sphere => true,
            Self::Template => has(Self::Sphere),
            Self::Box => has(Self::Sphere) || has(Self::Course),
        }
    }
}

/// Those of `ours` that must take a prefix, beside a file that is taken to declare `own`.
pub fn hidden(signature: Signature, own: &Declarations, ours: &Declarations) -> BTreeSet<String> {
    let mut hidden = &own.globals & &ours.globals;
    hidden.remove("main");
    if signature.needs_course(own) {
        hidden.insert("Hit".into());
    }
    hidden
}

/// The names that take a prefix in a box test: all its own, since it may stand beside any kernel,
/// even one from the same file.
pub fn hidden_in_box_test(own: &Declarations) -> BTreeSet<String> {
    let mut hidden = own.globals.clone();
    hidden.insert("main".into());
    if Signature::Box.needs_course(own) {
        hidden.insert("Hit".into());
        hidden.extend(Declarations::of([COURSE.text]).globals);
    }
    hidden
}

/// Whether a macro of this name could also change a field of our ray, or one such as `.x`.
pub fn may_be_field(name: &str) -> bool {
    name.len() == 1 || RAY_FIELDS.iter().any(|names| names[0] == name)
}

pub fn rename(names: &BTreeSet<String>, prefix: &str) -> String {
    let define = |name| format!("#define {name} {prefix}{name}\n");
    names.iter().map(define).collect()
}

pub fn forget(macros: &BTreeSet<String>) -> String {
    macros
        .iter()
        .map(|name| format!("#undef {name}\n"))
        .collect()
}

pub fn section(signature: Signature, own: &Declarations) -> Result<String> {
    let has = |name: &str| own.globals.contains(name);
    let needed = if signature == Signature::Template {
        RAY_FIELDS.len()
    } else {
        2
    };
    // That the function is missing matters more than a field, and the compiler will say so.
    let fill = own
        .fill_ray(needed)
        .or_else(|cause| match has(signature.function()) {
            true => Err(cause),
            false => Ok(String::new()),
        })?;
    let course = match signature.needs_course(own) {
        true => format!(
            "#define RAYGAUGE_HAS_HIT {}\n#define RAYGAUGE_HAS_NO_HIT {}\n#include \"{}\"
            #undef RAYGAUGE_HAS_HIT\n#undef RAYGAUGE_HAS_NO_HIT",
            u8::from(has("Hit")),
            u8::from(has("noHit")),
            COURSE.name
        ),
        false => String::new(),
    };
    let forget = forget(&own.macros);
    if signature == Signature::Box {
        return Ok(format!(
            "{course}
            #include \"{file}\"
            bool raygauge_call_box(vec3 raygauge_origin, vec3 raygauge_direction, float raygauge_t_min,
                                   float raygauge_t_max, vec3 raygauge_low, vec3 raygauge_high) {{
                Ray raygauge_ray;
                {fill}
                return intersectBox(raygauge_ray, raygauge_low, raygauge_high);
            }}
            {forget}",
            file = key(UserRole::Box, 0),
        ));
    }
    let (caller, parameters) = match signature {
        Signature::Sphere => (
            "raygauge_call_sphere",
            "vec3 raygauge_centre, float raygauge_radius, inout float raygauge_t, inout vec3 raygauge_normal",
        ),
        _ => (
            "raygauge_call",
            "vec3 raygauge_a, vec3 raygauge_b, vec3 raygauge_c, inout float raygauge_t, inout float raygauge_u, inout float raygauge_v",
        ),
    };
    // `main` is renamed for a file that is a whole shader. An `out` that is never set holds garbage,
    // which would be judged as a wrong u or v.
    Ok(format!(
        "{course}
        #define main raygauge_unused_main
        #define out inout
        #include \"{file}\"
        #undef out
        #undef main
        bool {caller}(vec3 raygauge_origin, vec3 raygauge_direction, float raygauge_t_min,
                      float raygauge_t_max, {parameters}) {{
            Ray raygauge_ray;
            {fill}
            {call}
        }}
        {forget}",
        file = key(UserRole::Triangle, 0),
        call = call(signature, own)?,
    ))
}

fn call(signature: Signature, own: &Declarations) -> Result<String> {
    const ARGUMENTS: &str = "raygauge_ray, raygauge_a, raygauge_b, raygauge_c";
    if signature == Signature::Template {
        return Ok(format!(
            "return intersect({ARGUMENTS}, raygauge_t, raygauge_u, raygauge_v);"
        ));
    }
    let has_field = |wanted: &str| {
        let fields = own.fields.get("Hit");
        fields.is_none_or(|fields| fields.iter().any(|field| field == wanted))
    };
    if let Some(lacking) = ["found", "t"].into_iter().find(|field| !has_field(field)) {
        return Err(invalid!("its `Hit` needs a field `{lacking}`"));
    }
    let called = match signature {
        Signature::Sphere => {
            "intersectSphere(raygauge_ray, raygauge_centre, raygauge_radius".into()
        }
        _ => format!("intersectTriangle({ARGUMENTS}"),
    };
    let values = match has_field("barycentric") {
        _ if signature == Signature::Sphere && has_field("normal") => {
            "raygauge_normal = raygauge_hit.normal;"
        }
        _ if signature == Signature::Sphere => "",
        true => "raygauge_weights(raygauge_hit.barycentric, raygauge_u, raygauge_v);",
        false if has_field("u") && has_field("v") => {
            "raygauge_u = raygauge_hit.u; raygauge_v = raygauge_hit.v;"
        }
        false => "",
    };
    Ok(format!(
        "Hit raygauge_hit = {called}, raygauge_t_min, raygauge_t_max);
        raygauge_t = raygauge_hit.t;
        {values}
        return bool(raygauge_hit.found);"
    ))
}
