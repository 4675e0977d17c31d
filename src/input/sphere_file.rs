//! Spheres from a CSV file.

use std::path::Path;

use glam::DVec3;

use super::table::{InputTable, TableFormat};
use crate::base::limits::MAX_SPHERES;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::geometry::scene::Design;

const FORMAT: TableFormat = TableFormat {
    rows: "spheres",
    header: "`x,y,z,radius`",
    columns: &["x", "y", "z", "radius"],
    synonyms: &[
        ("x", &["cx"]),
        ("y", &["cy"]),
        ("z", &["cz"]),
        ("radius", &["r"]),
    ],
    headerless: &[&["x", "y", "z", "radius"]],
};
const RADIUS: usize = 3;

/// They are numbered from 0 in the order of the rows.
pub fn read(path: &Path) -> Result<Design> {
    let notes = Listener::default();
    let mut table = InputTable::open(path, &FORMAT, &notes)?;
    table.require(0..=RADIUS)?;
    // Beside `g` and `b`, it is a colour.
    if table.heading(RADIUS) == Some("r") && table.headings().iter().any(|heading| heading == "g") {
        return Err(table.blame("`r` may be the radius or red; name the column `radius`"));
    }
    let mut balls = Vec::new();
    while table.advance()? {
        let [x, y, z, radius] = [0, 1, 2, RADIUS].map(|column| table.finite_number(column));
        let ball @ (_, radius) = (DVec3::new(x?, y?, z?), radius?);
        if radius < 0.0 {
            return Err(table.blame_cell(RADIUS, "is negative"));
        }
        if balls.len() as u64 == MAX_SPHERES {
            return Err(table.blame(format!("a scene may have only {MAX_SPHERES} spheres")));
        }
        balls.push(ball);
    }
    if balls.is_empty() {
        return Err(Error::in_file(path, "holds a header but no spheres"));
    }
    table.note_columns();
    let mut design = Design::of_spheres(balls.into_iter());
    design.mesh.notes = notes.notes();
    Ok(design)
}
