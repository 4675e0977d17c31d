//! The names that GLSL declares at its top level. This reads tokens, and does not preprocess.

use std::collections::{BTreeMap, BTreeSet};

use lazy_regex::{Captures, regex};

use super::Result;
use super::error::invalid;

/// What users call each field of a ray. Ours comes first.
pub const RAY_FIELDS: [&[&str]; 4] = [
    &["origin", "orig", "o"],
    &["direction", "dir", "d"],
    &["t_min", "tMin", "tmin"],
    &["t_max", "tMax", "tmax"],
];

/// What takes the place of text that is cut out, so that later lines keep their numbers.
pub fn line_ends(text: &str) -> String {
    text.replace(|letter| letter != '\n', "")
}

/// Each line keeps its number.
pub fn without_comments(text: &str) -> String {
    let blank = |comment: &Captures| line_ends(&comment[0]) + " ";
    regex!(r"//.*|/\*(?s:.*?)(\*/|$)")
        .replace_all(text, blank)
        .into()
}

#[derive(Debug, Clone, Default)]
pub struct Declarations {
    /// Types, functions, variables, and blocks with their members.
    pub globals: BTreeSet<String>,
    pub macros: BTreeSet<String>,
    /// The fields of each struct.
    pub fields: BTreeMap<String, Vec<String>>,
    /// Every word outside comments, declared here or not.
    pub words: BTreeSet<String>,
}

impl Declarations {
    pub fn of<'a>(files: impl IntoIterator<Item = &'a str>) -> Self {
        let mut found = Self::default();
        for file in files {
            let text = file.replace('\r', "").replace("\\\n", "");
            let text = without_comments(&text);
            let mut code = Vec::new();
            for line in text.lines() {
                let line = Vec::from_iter(
                    regex!(r"\w+|\S")
                        .find_iter(line)
                        .map(|token| token.as_str()),
                );
                found.words.extend(line.iter().map(|&word| word.into()));
                match line[..] {
                    ["#", "define", name, ..] => drop(found.macros.insert(name.into())),
                    ["#", ..] => {}
                    _ => code.extend(line),
                }
            }
            let globals = declared(&code, &mut found.fields);
            found.globals.extend(globals);
        }
        found
    }

    /// GLSL that sets each field of `raygauge_ray`, which must have the first `needed` of [`RAY_FIELDS`]. A field
    /// that is left unset would give wrong hits that are no fault of the user's.
    pub fn fill_ray(&self, needed: usize) -> Result<String> {
        let ours = Vec::from_iter(RAY_FIELDS.map(|names| names[0].to_owned()));
        let fields = self.fields.get("Ray").unwrap_or(&ours);
        let is_there =
            |names: &&&[&str]| fields.iter().any(|field| names.contains(&field.as_str()));
        if let Some(lacking) = RAY_FIELDS[..needed].iter().find(|names| !is_there(names)) {
            return Err(invalid!("its `Ray` needs a field `{}`", lacking[0]));
        }
        let assign = |field: &String| {
            let names = RAY_FIELDS
                .iter()
                .find(|names| names.contains(&field.as_str()));
            let names = names.ok_or_else(|| invalid!("raygauge cannot fill the field `{field}` of its `Ray`; compute that inside the function"))?;
            Ok(format!("raygauge_ray.{field} = raygauge_{};", names[0]))
        };
        fields.iter().map(assign).collect()
    }
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_') && token != "layout"
}

/// The names that `code` declares outside its brackets. It notes the `fields` of each struct.
fn declared(code: &[&str], fields: &mut BTreeMap<String, Vec<String>>) -> Vec<String> {
    let mut names = Vec::new();
    let mut depth = 0usize;
    // The word before a name that an outermost brace follows, that name, and where its body begins.
    let mut opened = None;
    for (at, &token) in code.iter().enumerate() {
        let before = |steps: usize| at.checked_sub(steps).map_or("", |place| code[place]);
        match token {
            "(" | "[" => depth += 1,
            "{" => {
                if depth == 0 {
                    opened = Some((before(2), before(1), at + 1));
                }
                depth += 1;
            }
            ")" | "]" | "}" => {
                depth = depth.saturating_sub(1);
                match opened.take_if(|_| depth == 0) {
                    Some(("struct", name, start)) => {
                        fields.insert(name.into(), members(&code[start..at]));
                    }
                    Some(("buffer" | "uniform", _, start)) => {
                        names.extend(members(&code[start..at]))
                    }
                    _ => {}
                }
            }
            _ if depth == 0 && is_declared(code, at) => names.push(token.into()),
            _ => {}
        }
    }
    names
}

fn members(body: &[&str]) -> Vec<String> {
    let places = (0..body.len()).filter(|&at| is_declared(body, at));
    places.map(|at| body[at].into()).collect()
}

/// A name is declared where it follows a type or an earlier name of a list, and no other name follows.
fn is_declared(code: &[&str], at: usize) -> bool {
    let (Some(&before), Some(&after)) = (code[..at].last(), code.get(at + 1)) else {
        return false;
    };
    is_name(code[at])
        && (is_name(before) || ["]", "}", ","].contains(&before))
        && ["(", "=", ";", ",", "[", "{"].contains(&after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_top_level_counts() {
        let found = Declarations::of(["
            #define TINY \\
                float hidden;
            /* float old; // */ const float a = max(b, c), d[2] = {1, 2}; // float gone;
            struct Beam { vec3 origin, direction; /**/ float tMin; };
            layout(binding = 5) buffer Mesh { vec4 corners[]; } mesh;
            float[2] pair(float inner) { float local; struct Nested { int n; }; }
            Beam last;"]);
        let globals = Vec::from_iter(found.globals).join(" ");
        assert_eq!(globals, "Beam Mesh a corners d last mesh pair");
        assert_eq!(Vec::from_iter(found.macros), ["TINY"]);
        assert_eq!(found.fields["Beam"], ["origin", "direction", "tMin"]);
        assert!(found.words.contains("local") && !found.words.contains("gone"));
    }
}
