//! NumPy's `.npy` files, in which an outside program may get its rays and give its hits.

use std::io::Write;
use std::path::Path;

use npyz::{AutoSerialize, NpyFile, WriteOptions, WriterBuilder};

use super::distances::{distance_or_miss, settle_misses};
use super::hits_file::{FileHit, Numbering, means_miss};
use crate::base::error::invalid;
use crate::base::{Error, Result};
use crate::geometry::scene::Scene;

/// f32 holds every whole number up to this one.
const EXACT_IN_F32: u64 = 1 << 24;

/// An array with one of these `rows` in each of its own.
pub fn write<T: AutoSerialize, const WIDTH: usize>(
    file: &mut dyn Write,
    rows: impl ExactSizeIterator<Item = [T; WIDTH]>,
) -> std::io::Result<()> {
    let mut writer = WriteOptions::new()
        .default_dtype()
        .shape(&[rows.len() as u64, WIDTH as u64])
        .writer(file)
        .begin_nd()?;
    writer.extend(rows.flatten())?;
    writer.finish()
}

/// A count of crossings for each of so many `rays`.
pub fn read_counts(path: &Path, rays: usize) -> Result<Vec<FileHit>> {
    let bytes = std::fs::read(path).map_err(Error::input)?;
    let array = NpyFile::new(&bytes[..]).map_err(|cause| invalid!("not a NumPy array: {cause}"))?;
    if !matches!(*array.shape(), [rows] | [rows, 1] if rows == rays as u64) {
        return Err(invalid!(
            "its shape is {:?}, but a query for crossings needs one count for each of the {rays} rays",
            array.shape()
        ));
    }
    let count = |(ray, value): (usize, f64)| match f64::from(value as u32) == value {
        true => Ok(FileHit::Count {
            count: value as u32,
            repeats: false,
        }),
        false => Err(invalid!(
            "row {ray} has {value}, which is no count of crossings"
        )),
    };
    numbers(array, true)?
        .into_iter()
        .enumerate()
        .map(count)
        .collect()
}

fn numbers(array: NpyFile<&[u8]>, fit_f32: bool) -> Result<Vec<f64>> {
    let kind = array.dtype().descr();
    let values: std::io::Result<Vec<f64>> = match array.try_data::<f64>() {
        Ok(values) => values.collect(),
        Err(array) => match array.try_data::<f32>() {
            Ok(values) if fit_f32 => values.map(|value| value.map(f64::from)).collect(),
            _ => return Err(invalid!("its type is {kind}, but it must be float64")),
        },
    };
    values.map_err(|cause| invalid!("it is cut short: {cause}"))
}

/// One hit for each of so many `rays`, and whether they name instances. A row is t alone, or the
/// primitive and t. Then u and v may follow, and last the instance. Among spheres alone, three more
/// numbers are the normal.
pub fn read_hits(path: &Path, rays: usize, scene: &Scene) -> Result<(Vec<FileHit>, bool)> {
    let bytes = std::fs::read(path).map_err(Error::input)?;
    let array = NpyFile::new(&bytes[..]).map_err(|cause| invalid!("not a NumPy array: {cause}"))?;
    let (width, ray_step, column_step) = match (array.shape(), array.strides()) {
        (&[rows], _) if rows == rays as u64 => (1, 1, 0),
        (&[rows, width @ 1..=5], &[down, across]) if rows == rays as u64 => {
            (width as usize, down as usize, across as usize)
        }
        (shape, _) => {
            return Err(invalid!(
                "its shape is {shape:?}, but {rays} rays need {rays} rows of 1 to 5 numbers"
            ));
        }
    };
    let has_normals = width == 5 && scene.has_only_spheres();
    let meshes = (matches!(width, 3 | 5) && !has_normals).then(|| scene.instanced());
    let numbering = Numbering::new(scene, meshes.as_ref());
    let primitives = numbering.count;
    let values = numbers(array, width == 1 || primitives <= EXACT_IN_F32)?;

    if width == 1 {
        let mut hits = Vec::from_iter(values.into_iter().map(distance_or_miss));
        settle_misses(hits.iter_mut().collect());
        return Ok((hits, false));
    }
    let hit = |ray: usize| {
        let cell = |column: usize| values[ray * ray_step + column * column_step];
        match cell(0) {
            miss if means_miss(miss) => Ok(FileHit::Miss),
            number if number.fract() == 0.0 && (0.0..primitives as f64).contains(&number) => {
                if has_normals {
                    return Ok(FileHit::on_sphere(
                        number as u32,
                        cell(1),
                        [2, 3, 4].map(cell),
                    ));
                }
                let primitive = numbering.in_scene(cell(width - 1), number as u32);
                Ok(FileHit::At {
                    primitive: primitive.map_err(|cause| {
                        invalid!("row {ray}, whose last number is the instance: {cause}")
                    })?,
                    t: cell(1),
                    weights: (width >= 4).then(|| [cell(2) as f32, cell(3) as f32]),
                })
            }
            other => Err(invalid!(
                "row {ray} begins with {other}, which is no primitive: there are {primitives}, \
                 counted from 0 and not from 1, and a miss is -1"
            )),
        }
    };
    Ok(((0..rays).map(hit).collect::<Result<_>>()?, meshes.is_some()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(kind: &str, is_by_column: bool, shape: &str, data: &[u8]) -> Result<Vec<FileHit>> {
        let order = if is_by_column { "True" } else { "False" };
        let header =
            format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
        let length = (header.len() as u16).to_le_bytes();
        let file = tempfile::NamedTempFile::new().unwrap();
        let bytes = [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), data].concat();
        std::fs::write(&file, bytes).unwrap();
        Ok(read_hits(file.path(), 2, &Scene::load("soup", 9)?)?.0)
    }

    fn wide(values: &[f64]) -> Vec<u8> {
        Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes()))
    }

    #[test]
    fn hits_are_the_same_however_numpy_stored_them() {
        let hit = FileHit::At {
            primitive: 7,
            t: 0.5,
            weights: None,
        };
        let narrow = [7.0f32, 0.5, u32::MAX as f32, f32::INFINITY].map(f32::to_be_bytes);
        for hits in [
            read("<f8", false, "(2, 2)", &wide(&[7.0, 0.5, -1.0, f64::NAN])),
            read("<f8", true, "(2, 2)", &wide(&[7.0, -1.0, 0.5, 0.0])),
            read(">f4", false, "(2, 2)", narrow.as_flattened()),
        ] {
            assert_eq!(hits.unwrap(), [hit, FileHit::Miss]);
        }
    }

    #[test]
    fn nonsense_is_refused_with_its_cause() {
        let with_first = |first| read("<f8", false, "(2, 2)", &wide(&[first, 1.0, 0.0, 1.0]));
        for (outcome, cause) in [
            (read("<f8", false, "(2, 6)", &[0; 96]), "2 rows of 1 to 5"),
            (read("<f8", false, "(4,)", &[0; 32]), "its shape is [4]"),
            (read("<i8", false, "(2, 2)", &[0; 32]), "must be float64"),
            (read("<f8", false, "(2, 2)", &[0; 31]), "cut short"),
            (read("<f8", false, "(", &[]), "not a NumPy array"),
            (with_first(9.0), "no primitive"),
            (with_first(0.5), "no primitive"),
            (with_first(f64::NAN), "no primitive"),
        ] {
            let refusal = outcome.unwrap_err();
            assert!(refusal.to_string().contains(cause), "{refusal}");
        }
    }
}
