//! `t_min` and `t_max` have defaults, so to overlook one under another name would give wrong
//! results in silence.

use super::text::quoted;
use crate::base::Result;
use crate::base::error::invalid;

/// Other programs name a limit with one of these, and perhaps one of the `DISTANCE_WORDS`.
const LOW_WORDS: [&str; 11] = [
    "min", "minimum", "near", "start", "begin", "from", "lo", "low", "lower", "enter", "entry",
];
const HIGH_WORDS: [&str; 13] = [
    "max", "maximum", "far", "end", "stop", "to", "hi", "high", "upper", "exit", "limit", "range",
    "length",
];
const DISTANCE_WORDS: [&str; 14] = [
    "", "t", "d", "dist", "distance", "len", "length", "range", "clip", "plane", "bound", "limit",
    "param", "interval",
];

/// Refuses a heading that may be meant for one of the two.
pub fn check(headings: &[String]) -> Result<()> {
    check_limit(headings, "t_min", &["t0"], &LOW_WORDS)?;
    check_limit(headings, "t_max", &["t1", "t2"], &HIGH_WORDS)
}

fn check_limit(headings: &[String], name: &str, symbols: &[&str], sides: &[&str]) -> Result<()> {
    let bare = |text: &str| text.replace(|letter: char| !letter.is_alphanumeric(), "");
    let own = bare(name);
    let is_absent = !headings.iter().any(|heading| heading == name);
    for heading in headings.iter().filter(|heading| *heading != name) {
        let given = bare(heading);
        let is_close = given.starts_with(&own)
            || given.ends_with(&own)
            || symbols.contains(&given.as_str())
            || names_a_limit(&given.replace("ray", ""), sides)
            || (given.len() <= own.len() + 1 && strsim::damerau_levenshtein(&given, &own) == 1);
        if given == own || (is_absent && is_close) {
            return Err(invalid!(
                "unknown column {}; did you mean `{name}`? If not, give it a name less like that one",
                quoted(heading.as_bytes())
            ));
        }
    }
    Ok(())
}

fn names_a_limit(heading: &str, sides: &[&str]) -> bool {
    let without_side = |side| [heading.strip_prefix(side), heading.strip_suffix(side)];
    let mut rests = sides.iter().flat_map(without_side).flatten();
    rests.any(|rest| DISTANCE_WORDS.contains(&rest))
}
