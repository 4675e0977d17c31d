//! Typed views of glTF buffers. The `gltf` crate's own readers panic on malformed ones.

use std::borrow::Cow;
use std::cmp::Ordering;

use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};

use super::document::{Document, entry};
use crate::base::Result;
use crate::base::error::invalid;

/// An accessor without a view is mostly zeros, and no data in the file bounds its count.
const MAX_IMPLICIT_ZEROS: u64 = 1 << 20;

/// A document with its buffers.
pub struct Asset<'a> {
    pub document: Document,
    pub buffers: Vec<Cow<'a, [u8]>>,
}

/// Elements of `N` numbers each, all known to lie inside their buffer.
#[derive(Clone, Copy)]
struct Elements<'a, const N: usize> {
    bytes: &'a [u8],
    count: usize,
    stride: usize,
    component: ComponentType,
}

impl<const N: usize> Elements<'_, N> {
    fn get(&self, index: usize) -> [f64; N] {
        std::array::from_fn(|axis| {
            let bytes = &self.bytes[index * self.stride + axis * self.component.size()..];
            let two = || [bytes[0], bytes[1]];
            let four = || [bytes[0], bytes[1], bytes[2], bytes[3]];
            match self.component {
                ComponentType::I8 => (bytes[0] as i8).into(),
                ComponentType::U8 => bytes[0].into(),
                ComponentType::I16 => i16::from_le_bytes(two()).into(),
                ComponentType::U16 => u16::from_le_bytes(two()).into(),
                ComponentType::U32 => u32::from_le_bytes(four()).into(),
                ComponentType::F32 => f32::from_le_bytes(four()).into(),
            }
        })
    }
}

impl Elements<'_, 1> {
    /// Where `wanted` is among rising values.
    fn search(&self, wanted: f64) -> Option<usize> {
        let mut low = 0;
        let mut high = self.count;
        while low < high {
            let middle = low.midpoint(high);
            match self.get(middle)[0].total_cmp(&wanted) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Some(middle),
                Ordering::Greater => high = middle,
            }
        }
        None
    }
}

pub struct Accessor<'a, const N: usize> {
    pub count: usize,
    dense: Option<Elements<'a, N>>,
    /// The rising indices of the elements that are replaced, and their values.
    sparse: Option<(Elements<'a, 1>, Elements<'a, N>)>,
    /// The integer that stands for 1, if the numbers are normalised.
    unit: Option<f64>,
}

impl<const N: usize> Accessor<'_, N> {
    /// `index` must be under `count`.
    pub fn get(&self, index: usize) -> [f64; N] {
        let replaced = self.sparse.as_ref().and_then(|(indices, values)| {
            indices.search(index as f64).map(|place| values.get(place))
        });
        let numbers = replaced
            .or_else(|| Some(self.dense?.get(index)))
            .unwrap_or([0.0; N]);
        self.unit.map_or(numbers, |unit| {
            numbers.map(|number| (number / unit).max(-1.0))
        })
    }
}

impl Asset<'_> {
    pub fn accessor<const N: usize>(&self, index: usize) -> Result<Accessor<'_, N>> {
        let declared = entry(&self.document.accessors, index, "accessor")?;
        self.open(declared, false)
            .map_err(|cause| invalid!("accessor {index}: {cause}"))
    }

    /// An accessor with an element for each of so many vertices. It may be all zeros.
    pub fn per_vertex<const N: usize>(
        &self,
        index: usize,
        vertices: usize,
    ) -> Result<Accessor<'_, N>> {
        let declared = entry(&self.document.accessors, index, "accessor")?;
        let opened = match declared.count.0 {
            count if count == vertices as u64 => self.open(declared, true),
            count => Err(invalid!("it has {count} elements for {vertices} vertices")),
        };
        opened.map_err(|cause| invalid!("accessor {index}: {cause}"))
    }

    fn open<const N: usize>(
        &self,
        declared: &json::Accessor,
        is_count_known: bool,
    ) -> Result<Accessor<'_, N>> {
        let (Valid(component), Valid(shape)) = (declared.component_type, declared.type_) else {
            return Err(invalid!("its type is unknown"));
        };
        if shape.multiplicity() != N {
            return Err(invalid!(
                "its elements have {} numbers, not {N}",
                shape.multiplicity()
            ));
        }
        let component = component.0;
        let count = declared.count.0;
        let offset = declared.byte_offset.map_or(0, |offset| offset.0);
        let dense = match (declared.buffer_view, &declared.sparse) {
            (Some(view), _) => Some(self.elements(view, offset, count, component)?),
            (None, _) if is_count_known => None,
            (None, Some(sparse)) if count.saturating_sub(sparse.count.0) <= MAX_IMPLICIT_ZEROS => {
                None
            }
            (None, _) => {
                let refusal = self.document.compression_refusal();
                return Err(
                    refusal.unwrap_or_else(|| invalid!("its {count} elements have no data"))
                );
            }
        };
        let sparse = declared
            .sparse
            .as_ref()
            .map(|sparse| self.sparse(sparse, count, component));
        let unit = match component {
            ComponentType::I8 => Some(i8::MAX.into()),
            ComponentType::U8 => Some(u8::MAX.into()),
            ComponentType::I16 => Some(i16::MAX.into()),
            ComponentType::U16 => Some(u16::MAX.into()),
            ComponentType::U32 | ComponentType::F32 => None,
        };
        let unit = unit.filter(|_| declared.normalized);
        Ok(Accessor {
            count: count as usize,
            dense,
            sparse: sparse.transpose()?,
            unit,
        })
    }

    fn sparse<const N: usize>(
        &self,
        Sparse {
            count,
            indices,
            values,
            ..
        }: &Sparse,
        whole_count: u64,
        component: ComponentType,
    ) -> Result<(Elements<'_, 1>, Elements<'_, N>)> {
        let Valid(index_type) = indices.component_type else {
            return Err(invalid!("the type of its sparse indices is unknown"));
        };
        let indices = self.elements::<1>(
            indices.buffer_view,
            indices.byte_offset.0,
            count.0,
            index_type.0,
        )?;
        let values_and_end = (0..indices.count)
            .map(|at| indices.get(at)[0] as u64)
            .chain([whole_count]);
        if !values_and_end.is_sorted_by(|earlier, later| earlier < later) {
            return Err(invalid!(
                "its sparse indices must rise, and stay under {whole_count}"
            ));
        }
        Ok((
            indices,
            self.elements(values.buffer_view, values.byte_offset.0, count.0, component)?,
        ))
    }

    fn elements<const N: usize>(
        &self,
        view: Index<json::buffer::View>,
        offset: u64,
        count: u64,
        component: ComponentType,
    ) -> Result<Elements<'_, N>> {
        let number = view.value();
        let view = entry(&self.document.buffer_views, number, "buffer view")?;
        let buffer = entry(&self.buffers, view.buffer.value(), "buffer")?;
        let start = view.byte_offset.map_or(0, |offset| offset.0);
        let bytes = part(buffer, start, view.byte_length.0).ok_or_else(|| {
            let refusal = self.document.compression_refusal();
            refusal.unwrap_or_else(|| invalid!("buffer view {number} ends beyond its buffer"))
        })?;
        let size = N * component.size();
        let stride = view
            .byte_stride
            .map(|stride| stride.0)
            .filter(|&stride| stride > 0);
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(invalid!(
                "its elements of {size} bytes overlap at a stride of {stride}"
            ));
        }
        let length = count.checked_sub(1).map_or(0, |last| {
            last.saturating_mul(stride as u64)
                .saturating_add(size as u64)
        });
        let bytes = part(bytes, offset, length)
            .ok_or_else(|| invalid!("its {count} elements end beyond buffer view {number}"))?;
        Ok(Elements {
            bytes,
            count: count as usize,
            stride,
            component,
        })
    }
}

fn part(bytes: &[u8], start: u64, length: u64) -> Option<&[u8]> {
    bytes
        .get(usize::try_from(start).ok()?..)?
        .get(..usize::try_from(length).ok()?)
}
