//! Fits a student's GLSL between our loop and the call of their function, for Vulkan and for WebGL.

use itertools::Itertools;
use lazy_regex::{Captures, regex, regex_captures};

use super::submission::{Form, NoAnswer, Trouble};
use crate::base::declarations::{Declarations, without_comments};
use crate::base::shader::shader;

/// The number of the source string that holds our code, in the compiler's messages. The student's files count from 0.
pub const OUR_SOURCE: usize = 9999;

/// What students call each field of a hit. The course's name comes first.
const FOUND: &[&str] = &["found", "hit", "didHit", "isHit", "valid"];
const T: &[&str] = &["t", "distance", "dist"];
const WEIGHTS: &[&str] = &["barycentric", "barycentrics", "bary", "weights", "uv"];
const POSITION: &[&str] = &["position", "point", "pos", "p"];
const NORMAL: &[&str] = &["normal", "n"];
const MATERIAL: &[&str] = &[
    "material",
    "materialIndex",
    "materialId",
    "materialID",
    "material_index",
    "mat",
];

/// The fields of the `Hit` that a file gets if it declares none.
const SUPPLIED: [&[&str]; 5] = [FOUND, T, WEIGHTS, POSITION, NORMAL];

/// What stands around a student's files.
pub struct Surroundings {
    pub before: String,
    pub after: String,
}

fn signature(form: Form) -> &'static str {
    match form {
        Form::Shader => "Hit closestHit(Ray ray, float tMin, float tMax)",
        _ => "Hit intersectTriangle(Ray ray, vec3 a, vec3 b, vec3 c, float tMin, float tMax)",
    }
}

impl Surroundings {
    /// `own` is what the files declare. `host` has `main`, and `settings` are run before each call.
    pub fn new(
        form: Form,
        own: &Declarations,
        host: &str,
        settings: &str,
    ) -> Result<Self, NoAnswer> {
        let has = |name: &str| own.globals.contains(name);
        let hit_field = |names: &[&str]| {
            let found = match own.fields.get("Hit") {
                Some(fields) => names
                    .iter()
                    .find(|name| fields.iter().any(|field| field == *name)),
                None => names.first().filter(|_| SUPPLIED.contains(&names)),
            };
            found.map(|name| format!("raygauge_hit.{name}"))
        };
        let needed = |names: &[&str]| {
            hit_field(names).ok_or_else(|| {
                Trouble::DoesNotCompile.because(format!("Its `Hit` needs a field `{}`.", names[0]))
            })
        };
        let optional = |names: &[&str]| hit_field(names).unwrap_or("0.0".into());
        let apart = || {
            Some(format!(
                "vec2({}, {})",
                hit_field(&["u"])?,
                hit_field(&["v"])?
            ))
        };
        let weights = hit_field(WEIGHTS)
            .or_else(apart)
            .unwrap_or("vec3(0.0)".into());
        let fill = own.fill_ray(2).map_err(|cause| {
            Trouble::NotMarked.because(format!("It cannot be called: {cause}."))
        })?;
        let call = match form {
            Form::Shader => "closestHit(raygauge_ray",
            _ => "intersectTriangle(raygauge_ray, raygauge_a, raygauge_b, raygauge_c",
        };
        let ray = match has("Ray") {
            true => "",
            false => "struct Ray { vec3 origin; float t_min; vec3 direction; float t_max; };",
        };
        Ok(Self {
            before: format!(
                "#line 1 {OUR_SOURCE}
                #define RAYGAUGE_HAS_OWN_LOOP {}
                #define RAYGAUGE_HAS_HIT {}
                #define RAYGAUGE_HAS_NO_HIT {}
                {}{host}{ray}\n{}
                #define main raygauge_unused_main
                #line 1 0\n",
                form.has_own_loop(),
                u8::from(has("Hit")),
                u8::from(has("noHit")),
                shader!("course/answer.glsl").text,
                shader!("kernels/course.glsl").text,
            ),
            after: format!(
                "\n#line 1 {OUR_SOURCE}
                mat4 raygauge_call(vec3 raygauge_origin, vec3 raygauge_direction, float raygauge_t_min, float raygauge_t_max,
                                   vec3 raygauge_a, vec3 raygauge_b, vec3 raygauge_c) {{
                    {settings}
                    Ray raygauge_ray;
                    {fill}
                    Hit raygauge_hit = {call}, raygauge_t_min, raygauge_t_max);
                    return mat4(vec4(float(bool({})), 0.0, {}, float({})), vec4(raygauge_three({weights}), 0.0),
                                vec4(vec3({}), 0.0), vec4(vec3({}), 0.0));
                }}\n",
                needed(FOUND)?,
                needed(T)?,
                optional(MATERIAL),
                optional(POSITION),
                optional(NORMAL),
            ),
        })
    }
}

/// One of a student's files, line for line, without its comments and with each loop bounded.
pub fn prepared(source: &str) -> String {
    // For each open bracket, the loop that it belongs to and how many semicolons it has had.
    let mut open: Vec<(String, usize)> = Vec::new();
    let bound = |found: &Captures| {
        let token = &found[0];
        let added = |before: &str, after: &str| format!("{before}{token}{after}");
        if token.ends_with('(') {
            open.push((found.get(1).map_or("", |word| word.as_str()).into(), 0));
        }
        match token {
            ")" if open.pop().is_some_and(|(word, _)| word == "while") => added(")", ""),
            _ if token.starts_with("while") => added("", "raygauge_goes_on() && ("),
            _ if !token.starts_with(';') => token.into(),
            _ => match open.last_mut() {
                Some((word, semicolons)) if word == "for" => {
                    *semicolons += token.matches(';').count();
                    match (*semicolons, token) {
                        (1, _) => added("", " raygauge_goes_on() && ("),
                        (2, ";") => added(")", ""),
                        _ => token.replacen(';', "; raygauge_goes_on()", 1),
                    }
                }
                _ => token.into(),
            },
        }
    };
    let text = without_comments(source);
    regex!(r"(?:\b(for|while)\s*)?\(|\)|;(?:\s*;)?")
        .replace_all(&text, bound)
        .into()
}

/// For a compiler's `log`, whose errors have the form `ERROR: SOURCE:LINE: TEXT`. `names` are those of the included files.
pub fn failure(form: Form, log: &str, names: &[String], last_line: usize) -> NoAnswer {
    const MOST_ERRORS: usize = 3;
    let errors = log
        .lines()
        .filter(|line| !line.contains("compilation terminated"));
    let errors =
        errors.filter_map(|line| regex_captures!(r"^ERROR: \D*(\d+):(\d+): (?:'' : )?(.*)", line));
    let errors = Vec::from_iter(errors.filter_map(|(_, source, line, text)| {
        Some((
            source.parse::<usize>().ok()?,
            line.parse::<usize>().ok()?,
            text.trim(),
        ))
    }));
    let of_student = Vec::from_iter(
        errors
            .iter()
            .filter(|error| error.0 != OUR_SOURCE)
            .unique_by(|error| (error.0, error.1))
            .take(MOST_ERRORS),
    );
    let describe = |&&(source, line, text): &&(usize, usize, &str)| match source
        .checked_sub(1)
        .and_then(|place| names.get(place))
    {
        Some(name) => format!("Line {line} of {name}: {text}"),
        None => format!("Line {line}: {text}"),
    };
    let (line, what) = match (of_student.first(), errors.first()) {
        (Some(&&(source, line, _)), _) => (
            (source == 0).then_some(line),
            of_student.iter().map(describe).join("\n"),
        ),
        (None, Some((.., text))) if text.contains("syntax error") => (
            Some(last_line),
            format!("At line {last_line}, where it ends, a brace or a bracket is still open."),
        ),
        (None, Some(_)) => (None, format!("It must define `{}`.", signature(form))),
        (None, None) => (None, log.trim().into()),
    };
    NoAnswer {
        line,
        ..Trouble::DoesNotCompile.because(format!("It does not compile. {what}"))
    }
}
