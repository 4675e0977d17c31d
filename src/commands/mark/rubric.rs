//! A rubric's file: a line `check = weight` for each check that counts.

use std::path::Path;

use crate::base::{Error, Result};
use crate::course::rubric::Rubric;
use crate::input::text::read_source;
use crate::plan::toml_keys::{TomlResult, blame, deserialize, root_table};

pub fn read_rubric(path: &Path) -> Result<Rubric> {
    let text = read_source(path)?;
    let rubric = parse(&text).map_err(|fault| fault.in_file(path, &text))?;
    match rubric.is_empty() {
        true => Err(Error::in_file(
            path,
            "at least one check needs a weight above 0",
        )),
        false => Ok(rubric),
    }
}

fn parse(text: &str) -> TomlResult<Rubric> {
    let mut rubric = Rubric::EMPTY;
    for (check, weight) in &root_table(text)? {
        let weight = deserialize(weight).map_err(|_| {
            blame(
                check,
                "each line is a check and its weight, such as `front-faces = 20`",
            )
        })?;
        rubric
            .set(&check.get_ref().replace('_', "-"), weight)
            .map_err(|cause| blame(check, cause))?;
    }
    Ok(rubric)
}
