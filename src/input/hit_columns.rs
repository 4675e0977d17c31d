//! The answers of another tracer as columns of numbers, from a `.npy` file or from memory.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use self::HitPart::*;
use super::arrays::{ArrayFile, NumberKind};
use super::distances::{distance_or_miss, settle_misses};
use super::hits_file::{FileHit, HitsFile, Numbering, means_miss};
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::parallel::first_where;
use crate::base::words::{Query, vocabulary};
use crate::geometry::ray::MOST_CROSSINGS;
use crate::geometry::scene::Scene;

vocabulary! {
    /// What a column says of each ray.
    #[derive(PartialOrd, Ord)]
    HitPart as "part of a hit" {
        Primitive = "primitive",
        T = "t",
        U = "u",
        V = "v",
        Instance = "instance",
        Nx = "nx",
        Ny = "ny",
        Nz = "nz",
        Count = "count",
        Blocked = "blocked",
    }
}

/// Each part, and another that it makes no sense without.
const NEEDS: [(HitPart, HitPart); 9] = [
    (Primitive, T),
    (U, V),
    (V, U),
    (U, Primitive),
    (Instance, Primitive),
    (Nx, Ny),
    (Ny, Nz),
    (Nz, Nx),
    (Nx, Primitive),
];

pub struct NumberColumn<'a> {
    pub values: Cow<'a, [f64]>,
    pub kind: NumberKind,
}

pub struct HitColumns<'a>(pub BTreeMap<HitPart, NumberColumn<'a>>);

/// A row for each of so many `rays`.
pub fn read_array(path: &Path, rays: u64, scene: &Scene, query: Query) -> Result<HitsFile> {
    let mut array = ArrayFile::open(path)?;
    let width = match array.shape[..] {
        [rows] if rows as u64 == rays => 1,
        [rows, width @ 1..=5] if rows as u64 == rays => width,
        _ => {
            return Err(invalid!(
                "its shape is {:?}, but {rays} rays need {rays} rows of 1 to 5 numbers",
                array.shape
            ));
        }
    };
    // Memory follows the file's length, whatever its header says.
    let mut columns = vec![Vec::new(); width];
    let row = &mut [0.0; 5][..width];
    for _ in 0..rays {
        array.read(row)?;
        columns
            .iter_mut()
            .zip(&*row)
            .for_each(|(column, &value)| column.push(value));
    }
    let column = |values: Vec<f64>| NumberColumn {
        values: values.into(),
        kind: array.kind,
    };
    HitColumns::by_place(columns.into_iter().map(column).collect(), scene, query)?.hits(
        rays as usize,
        scene,
        query,
    )
}

impl<'a> HitColumns<'a> {
    /// Columns without names. One is a count, a flag or t alone. Otherwise the primitive and t come first.
    /// Then u and v may follow, and last the instance. Among spheres alone, three more are the normal.
    pub fn by_place(columns: Vec<NumberColumn<'a>>, scene: &Scene, query: Query) -> Result<Self> {
        let first = columns.first().map(|column| column.kind);
        let parts: &[HitPart] = match (columns.len(), first) {
            (1, _) if query.reducer().counts => &[Count],
            (1, Some(NumberKind::Boolean)) => &[Blocked],
            (1, Some(NumberKind::Whole)) => {
                return Err(invalid!(
                    "one whole number for each ray is not enough, since those may be primitives, counts or flags; give the \
                     primitive and t, or Booleans for the query `shadow`"
                ));
            }
            (1, _) => &[T],
            (2, Some(NumberKind::Boolean)) => &[Blocked, T],
            (2, _) => &[Primitive, T],
            (3, _) => &[Primitive, T, Instance],
            (4, _) => &[Primitive, T, U, V],
            (5, _) if scene.has_only_spheres() => &[Primitive, T, Nx, Ny, Nz],
            (5, _) => &[Primitive, T, U, V, Instance],
            (width, _) => return Err(invalid!("a hit has 1 to 5 numbers, not {width}")),
        };
        Ok(Self(parts.iter().copied().zip(columns).collect()))
    }

    fn has(&self, part: HitPart) -> bool {
        self.0.contains_key(&part)
    }

    /// Empty if there is no such column.
    fn values(&self, part: HitPart) -> &[f64] {
        self.0.get(&part).map_or(&[], |column| &column.values)
    }

    fn check_parts(&self, rays: usize, scene: &Scene, query: Query) -> Result<()> {
        if let Some((part, column)) = self
            .0
            .iter()
            .find(|(_, column)| column.values.len() != rays)
        {
            return Err(invalid!(
                "{part} has {} rows, but there are {rays} rays",
                column.values.len()
            ));
        }
        if let Some((part, needed)) = NEEDS
            .iter()
            .find(|&&(part, needed)| self.has(part) && !self.has(needed))
        {
            return Err(invalid!("{part} is given, so {needed} is needed too"));
        }
        let is_boolean = |part: &&HitPart| {
            self.0
                .get(part)
                .is_some_and(|column| column.kind == NumberKind::Boolean)
        };
        if let Some(part) = [Primitive, T, Count].iter().find(is_boolean) {
            return Err(invalid!("{part} holds Booleans, but it needs numbers"));
        }
        let primitives = u64::from(scene.primitive_count());
        let is_coarse = |column: &NumberColumn| column.kind.exact_up_to() < primitives;
        let reducer = query.reducer();
        let cause = if self.0.get(&Primitive).is_some_and(is_coarse) {
            "the type of primitive has too few digits to number this scene; use whole numbers or float64"
        } else if reducer.counts && !(self.has(Count) && self.0.len() == 1) {
            "a query for crossings needs one count for each ray, and nothing else"
        } else if !reducer.counts && self.has(Count) {
            "count is only for the query `crossings`"
        } else if !reducer.takes_any_hit && self.has(Blocked) && !self.has(T) {
            "a yes or no for each ray is only for the query `shadow`"
        } else if self.0.is_empty() {
            "there are no answers; give the primitive and t of each ray"
        } else {
            return Ok(());
        };
        Err(invalid!("{cause}"))
    }

    /// Refuses the first row whose `part` is not `allowed`. `why` follows its value.
    fn check_values(
        &self,
        part: HitPart,
        allowed: impl Fn(f64) -> bool + Sync,
        why: &str,
    ) -> Result<()> {
        let values = self.values(part);
        match first_where(values, |&value| !allowed(value)) {
            Some(row) => Err(invalid!("{part}: row {row}: {} {why}", values[row])),
            None => Ok(()),
        }
    }

    /// One hit for each of so many `rays`.
    pub fn hits(&self, rays: usize, scene: &Scene, query: Query) -> Result<HitsFile> {
        self.check_parts(rays, scene, query)?;
        let is_below =
            |value: f64, end: u32| f64::from(value as u32) == value && (value as u32) < end;
        self.check_values(
            Count,
            |value| is_below(value, MOST_CROSSINGS + 1),
            "is no count of crossings",
        )?;
        self.check_values(Blocked, |value| is_below(value, 2), "is neither 0 nor 1")?;
        let count = scene.primitive_count();
        self.check_values(
            Primitive,
            |value| is_below(value, count) || means_miss(value),
            &format!("is no primitive: there are {count}, counted from 0 and not from 1, and a miss is -1"),
        )?;

        let [primitives, t, u, v, instances, nx, ny, nz, counts, flags] =
            [Primitive, T, U, V, Instance, Nx, Ny, Nz, Count, Blocked]
                .map(|part| self.values(part));
        let spheres = scene.sphere_count();
        let hit = |row: usize| match (
            counts.get(row),
            flags.get(row),
            primitives.get(row),
            t.get(row),
        ) {
            (Some(&count), ..) => FileHit::Count {
                count: count as u32,
                repeats: false,
            },
            (_, Some(0.0), ..) => FileHit::Miss,
            (.., None) => FileHit::Blocked,
            (_, None, None, Some(&t)) => distance_or_miss(t),
            (.., None, Some(&t)) => FileHit::Distance(t),
            (.., Some(&number), _) if means_miss(number) => FileHit::Miss,
            (.., Some(&number), Some(&t)) if (number as u32) < spheres && !nx.is_empty() => {
                FileHit::on_sphere(number as u32, t, [nx[row], ny[row], nz[row]])
            }
            (.., Some(&number), Some(&t)) => FileHit::At {
                primitive: number as u32,
                t,
                weights: u.get(row).map(|&u| [u as f32, v[row] as f32]),
            },
        };
        let mut hits: Vec<FileHit> = (0..rays).into_par_iter().map(hit).collect();

        if self.0.len() == 1 && self.has(T) {
            settle_misses(hits.iter_mut().collect());
        }
        let meshes = self.has(Instance).then(|| scene.instanced());
        let numbering = Numbering::new(scene, meshes.as_ref());
        for (row, (hit, &instance)) in hits.iter_mut().zip(instances).enumerate() {
            if let FileHit::At { primitive, .. } = hit {
                let in_scene = numbering.in_scene(instance, *primitive);
                *primitive = in_scene.map_err(|cause| invalid!("instance: row {row}: {cause}"))?;
            }
        }
        Ok(HitsFile {
            hits,
            lines: Vec::new(),
            names_instances: meshes.is_some(),
        })
    }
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
        let scene = Scene::load("soup", 9)?;
        let file = read_array(file.path(), 2, &scene, Query::Closest)?;
        Ok(file.hits)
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
            read("<f2", false, "(2, 2)", &[0, 0x47, 0, 0x38, 0, 0xbc, 0, 0]),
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
            (
                read("<c8", false, "(2, 2)", &[0; 32]),
                "must hold plain numbers",
            ),
            (read("<i8", false, "(2,)", &[0; 16]), "may be primitives"),
            (
                read("|b1", false, "(2,)", &[0; 2]),
                "only for the query `shadow`",
            ),
            (read("<f8", true, "(2, 99999999999)", &[0; 32]), "cut short"),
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
