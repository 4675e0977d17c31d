//! A whole shader takes its counts from its host, as push constants or the like. Here they become plain variables,
//! which are set by their names.

use std::collections::BTreeSet;

use lazy_regex::{Captures, regex, regex_is_match};

use crate::base::declarations::{Declarations, line_ends};
use crate::tracer::interface::COURSE_EPSILON;

/// One value that a host would give.
pub struct HostSetting {
    /// As the student writes it.
    pub name: String,
    pub variable: String,
    member: String,
}

/// `triangleCount`, `num_tris`, `N_TRIANGLES` and the like.
fn is_triangle_count(name: &str) -> bool {
    regex_is_match!(
        r"(?i)^(u_?)?((n|num|number_?of)?_?(tri|triangle|face|primitive)s?_?(count|num)?|count|n)$",
        name
    )
}

/// The exam has none, so zero is the right value.
pub fn is_of_other_shapes(name: &str) -> bool {
    regex_is_match!(r"(?i)sphere|plane", name)
}

impl HostSetting {
    /// In GLSL, if it is known.
    fn value(&self) -> Option<String> {
        match self.member.as_str() {
            name if is_triangle_count(name) => Some("raygauge_question(0).x".into()),
            name if regex_is_match!(r"(?i)^(vertex_?count|num_?vertices)$", name) => {
                Some("raygauge_question(0).z".into())
            }
            name if regex_is_match!(r"(?i)^eps(ilon)?$", name) => {
                Some(format!("{COURSE_EPSILON:e}"))
            }
            _ => None,
        }
    }

    pub fn is_filled(&self) -> bool {
        self.value().is_some() || is_of_other_shapes(&self.member)
    }

    pub fn statement(&self) -> Option<String> {
        Some(format!(
            "raygauge_set({}, {});",
            self.variable,
            self.value()?
        ))
    }
}

/// Rewrites `texts`, which have no comments, line for line.
pub fn take_settings(texts: &mut [String]) -> Vec<HostSetting> {
    let block =
        regex!(r"layout\s*\(([^)]*)\)[\w\s]*?\b(uniform|buffer)\b[\w\s]+\{([^}]*)\}\s*(\w*)\s*;");
    let constant = regex!(r"layout\s*\(\s*constant_id[^)]*\)\s*const(\s+\w+\s+(\w+))[^;]*;");
    let mut settings = Vec::new();
    let mut instances = BTreeSet::new();
    for text in texts.iter_mut() {
        let mut add = |instance: &str, member: &str| {
            let joined = |between| [instance, member][instance.is_empty().into()..].join(between);
            settings.push(HostSetting {
                name: joined("."),
                variable: joined("_"),
                member: member.into(),
            });
            joined("_")
        };
        *text = block
            .replace_all(text, |found: &Captures| {
                let (whole, [layout, kind, body, instance]) = found.extract();
                let is_data = regex_is_match!(r"\[\s*\]", body)
                    || regex_is_match!(r"binding\s*=\s*[56]\b", layout);
                if kind == "buffer" && is_data {
                    return whole.to_owned();
                }
                let body = regex!(r"layout\s*\([^)]*\)|\n").replace_all(body, " ");
                let members = Declarations::of([&*body]).globals;
                instances.insert(instance.to_owned());
                let variables = regex!(r"\w+").replace_all(&body, |word: &Captures| match members
                    .contains(&word[0])
                {
                    true => add(instance, &word[0]),
                    false => word[0].to_owned(),
                });
                format!("{variables}{}", line_ends(whole))
            })
            .into();
        *text = constant
            .replace_all(text, |found: &Captures| {
                match is_triangle_count(&found[2]) {
                    true => {
                        add("", &found[2]);
                        format!("{};{}", found[1].replace('\n', " "), line_ends(&found[0]))
                    }
                    false => found[0].to_owned(),
                }
            })
            .into();
    }
    for text in texts {
        let joined = |found: &Captures| match instances.contains(&found[1]) {
            true => format!("{}_", &found[1]),
            false => found[0].to_owned(),
        };
        let with_variables = regex!(r"\b(\w+)\.").replace_all(text, joined);
        // There is one set of buffers.
        *text = regex!(r"(layout\s*\([^)]*\bset\s*=\s*)\d+")
            .replace_all(&with_variables, "${1}0")
            .into();
    }
    settings
}
