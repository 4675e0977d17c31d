//! Diagrams of the records that the shader reads.

use glam::{Vec3, dvec2};

use super::EXAMPLE;
use super::canvas::{Canvas, number, triple};
use crate::present::look::Colour;

/// The width of four bytes, and the left end of a buffer.
const CELL: f64 = 34.0;
const LEFT: f64 = 20.0;
const HEIGHT: f64 = 30.0;
const CELLS: usize = 12;

/// The example's vertices, and the fourth corner of a square.
fn vertices() -> [Vec3; 4] {
    let [a, b, c] = EXAMPLE.corners;
    [a, b, c, b + c - a]
}

fn x_of(cell: f64) -> f64 {
    LEFT + cell * CELL
}

/// A row of four-byte values with its byte offsets, where `record` values belong together.
fn buffer(canvas: &mut Canvas, top: f64, values: &[(String, Colour)], record: usize) {
    for (place, (value, colour)) in values.iter().enumerate() {
        let [left, right] = [0.0, 1.0].map(|side| x_of(place as f64 + side));
        let corners = [
            (left, top),
            (right, top),
            (right, top + HEIGHT),
            (left, top + HEIGHT),
        ];
        canvas.shape(&corners.map(Into::into), canvas.palette.strip);
        canvas.text([left + CELL / 2.0, top + HEIGHT / 2.0], value, *colour);
    }
    for place in (0..=values.len()).step_by(record) {
        let x = x_of(place as f64);
        canvas.line(
            &[dvec2(x, top - 4.0), dvec2(x, top + HEIGHT)],
            canvas.palette.ink,
            2.0,
        );
        canvas.text(
            [x, top - 13.0],
            &(4 * place).to_string(),
            canvas.palette.muted,
        );
    }
}

/// A bracket under some cells, with its words.
fn brace(canvas: &mut Canvas, top: f64, [first, count]: [usize; 2], text: &str, colour: Colour) {
    let [left, right] = [x_of(first as f64) + 3.0, x_of((first + count) as f64) - 3.0];
    let bottom = top + HEIGHT + 10.0;
    let path = [
        (left, bottom - 6.0),
        (left, bottom),
        (right, bottom),
        (right, bottom - 6.0),
    ];
    canvas.line(&path.map(Into::into), colour, 1.5);
    canvas.text([left.midpoint(right), bottom + 13.0], text, colour);
}

/// The first values of the vertex buffer, if each vertex takes `record` of them.
fn packed(canvas: &Canvas, record: usize) -> Vec<(String, Colour)> {
    let colours = canvas.colours([0, 2, 3, 1]);
    let of_vertex = |(vertex, colour): (Vec3, Colour)| {
        let values = vertex.to_array().map(|value| (number(value), colour));
        values
            .into_iter()
            .chain([("·".into(), canvas.palette.muted)])
            .take(record)
    };
    vertices()
        .into_iter()
        .zip(colours)
        .flat_map(of_vertex)
        .take(CELLS)
        .collect()
}

pub fn buffers(canvas: &mut Canvas) {
    let colours = canvas.colours([0, 2, 3, 1]);
    canvas.heading([LEFT, 20.0], "vertices: x, y, z and 4 spare bytes");
    buffer(canvas, 62.0, &packed(canvas, 4), 4);
    for (place, &colour) in colours[..3].iter().enumerate() {
        brace(
            canvas,
            62.0,
            [4 * place, 4],
            &format!("vertex {place}"),
            colour,
        );
    }

    canvas.heading(
        [LEFT, 170.0],
        "triangles: three vertex numbers and a material",
    );
    let record = |corners: [usize; 3]| {
        let numbers = corners.map(|corner| (corner.to_string(), colours[corner]));
        numbers
            .into_iter()
            .chain([("0".into(), canvas.palette.ink)])
    };
    let values = Vec::from_iter([[0, 1, 2], [1, 3, 2]].into_iter().flat_map(record));
    buffer(canvas, 212.0, &values, 4);
    for place in 0..2 {
        brace(
            canvas,
            212.0,
            [4 * place, 4],
            &format!("triangle {place}"),
            canvas.palette.ink,
        );
    }
    canvas.text(
        [224.0, 308.0],
        "The grey numbers count bytes.",
        canvas.palette.muted,
    );
}

pub fn stride(canvas: &mut Canvas) {
    let colours = canvas.colours([0, 2, 3, 1]);
    let values = packed(canvas, 3);
    canvas.heading([LEFT, 20.0], "the program writes a vertex every 12 bytes");
    buffer(canvas, 62.0, &values, 3);
    for (place, (vertex, colour)) in vertices().into_iter().zip(colours).enumerate() {
        brace(
            canvas,
            62.0,
            [3 * place, 3],
            &format!("vertex {place}\n{}", triple(vertex)),
            colour,
        );
    }

    canvas.heading([LEFT, 180.0], "the shader reads one every 16 bytes");
    buffer(canvas, 222.0, &values, 4);
    let floats = vertices().map(|vertex| vertex.to_array()).concat();
    for (place, record) in floats.chunks(4).enumerate() {
        let read = Vec3::from_slice(record);
        let (verdict, colour) = match read == vertices()[place] {
            true => ("right", canvas.palette.ink),
            false => ("wrong", canvas.palette.course),
        };
        brace(
            canvas,
            222.0,
            [4 * place, 3],
            &format!("vertex {place}\n{}\n{verdict}", triple(read)),
            colour,
        );
    }
}
