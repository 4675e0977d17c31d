//! Typed views of glTF buffers. The `gltf` crate's own readers panic on malformed ones.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::cmp::Ordering;

use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};

use super::document::{AccessorIndex, Document, entry};
use super::extensions::why_absent;
use crate::base::Result;
use crate::base::error::invalid;
use crate::system::memory;

/// An accessor without a view is mostly zeros, and no data in the file bounds its count.
const MAX_IMPLICIT_ZEROS: u64 = 1 << 20;

/// A document with its buffers.
pub struct Asset<'a> {
    pub document: Document,
    buffers: Vec<Cow<'a, [u8]>>,
    /// For each compressed view. Only those that hold geometry are ever decoded.
    decoded: Vec<OnceCell<Vec<u8>>>,
    decoded_bytes: Cell<u64>,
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
        let numbers = replaced.or_else(|| Some(self.dense?.get(index)));
        let numbers = numbers.unwrap_or([0.0; N]);
        let normalised = |unit: f64| numbers.map(|number| (number / unit).max(-1.0));
        self.unit.map_or(numbers, normalised)
    }
}

impl<'a> Asset<'a> {
    pub fn new(document: Document, buffers: Vec<Cow<'a, [u8]>>) -> Self {
        Self {
            decoded: vec![OnceCell::new(); document.buffer_views.len()],
            decoded_bytes: Cell::new(0),
            document,
            buffers,
        }
    }

    /// With a number of `vertices`, it must have an element for each, and may be all zeros.
    pub fn accessor<const N: usize>(
        &self,
        index: AccessorIndex,
        vertices: Option<usize>,
    ) -> Result<Option<Accessor<'_, N>>> {
        let open = |index: usize| {
            let declared = entry(&self.document.accessors, index, "accessor")?;
            let opened = self.open(declared, vertices);
            opened.map_err(|cause| invalid!("accessor {index}: {cause}"))
        };
        index.map(|index| open(index.value())).transpose()
    }

    fn open<const N: usize>(
        &self,
        declared: &json::Accessor,
        vertices: Option<usize>,
    ) -> Result<Accessor<'_, N>> {
        let (Valid(component), Valid(shape)) = (declared.component_type, declared.type_) else {
            return Err(invalid!("its type is unknown"));
        };
        let width = shape.multiplicity();
        if width != N {
            return Err(invalid!("its elements have {width} numbers, not {N}"));
        }
        let component = component.0;
        let count = declared.count.0;
        if let Some(vertices) = vertices.filter(|&vertices| vertices as u64 != count) {
            return Err(invalid!("it has {count} elements for {vertices} vertices"));
        }
        let offset = declared.byte_offset.map_or(0, |offset| offset.0);
        let sparse = declared.sparse.as_ref();
        let is_bounded =
            |sparse: &Sparse| count.saturating_sub(sparse.count.0) <= MAX_IMPLICIT_ZEROS;
        let dense = match declared.buffer_view {
            Some(view) => Some(self.elements(view, offset, count, component)?),
            None if vertices.is_some() || sparse.is_some_and(is_bounded) => None,
            None => {
                let cause = invalid!("its {count} elements have no data");
                return Err(why_absent(&self.document, cause));
            }
        };
        let sparse = sparse.map(|sparse| self.sparse(sparse, count, component));
        let unit = match component {
            ComponentType::I8 => Some(i8::MAX.into()),
            ComponentType::U8 => Some(u8::MAX.into()),
            ComponentType::I16 => Some(i16::MAX.into()),
            ComponentType::U16 => Some(u16::MAX.into()),
            ComponentType::U32 | ComponentType::F32 => None,
        };

        Ok(Accessor {
            count: count as usize,
            dense,
            sparse: sparse.transpose()?,
            unit: unit.filter(|_| declared.normalized),
        })
    }

    fn sparse<const N: usize>(
        &self,
        sparse: &Sparse,
        whole_count: u64,
        component: ComponentType,
    ) -> Result<(Elements<'_, 1>, Elements<'_, N>)> {
        let Valid(index_type) = sparse.indices.component_type else {
            return Err(invalid!("the type of its sparse indices is unknown"));
        };
        let count = sparse.count.0;
        let offset = sparse.indices.byte_offset.0;
        let indices =
            self.elements::<1>(sparse.indices.buffer_view, offset, count, index_type.0)?;
        let places = (0..indices.count).map(|at| indices.get(at)[0] as u64);
        if !places.chain([whole_count]).is_sorted_by(|a, b| a < b) {
            return Err(invalid!(
                "its sparse indices must rise, and stay under {whole_count}"
            ));
        }
        let offset = sparse.values.byte_offset.0;
        let values = self.elements(sparse.values.buffer_view, offset, count, component)?;
        Ok((indices, values))
    }

    /// The bytes of a view that exists.
    fn view_bytes(&self, number: usize) -> Result<&[u8]> {
        let stored = |buffer: usize, start: u64, length: u64| {
            part(entry(&self.buffers, buffer, "buffer")?, start, length).ok_or_else(|| {
                let cause = invalid!("buffer view {number} ends beyond its buffer");
                why_absent(&self.document, cause)
            })
        };
        let view = &self.document.buffer_views[number];
        let Some(packed) = view.extensions.meshopt() else {
            return stored(view.buffer, view.byte_offset.unwrap_or(0), view.byte_length);
        };
        if let Some(bytes) = self.decoded[number].get() {
            return Ok(bytes);
        }
        let length = packed.decoded_length();
        if length != view.byte_length {
            return Err(invalid!(
                "buffer view {number} has {} bytes, but its compressed data stands for {length}",
                view.byte_length
            ));
        }
        let source = stored(packed.buffer, packed.byte_offset, packed.byte_length)?;
        self.decoded_bytes.update(|sum| sum.saturating_add(length));
        let bytes = memory::check(self.decoded_bytes.get()).and_then(|()| packed.decode(source));
        let bytes = bytes.map_err(|cause| invalid!("buffer view {number}: {cause}"))?;
        Ok(self.decoded[number].get_or_init(|| bytes))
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
        let bytes = self.view_bytes(number)?;
        let size = N * component.size();
        let stride = match view.byte_stride {
            Some(stride @ 1..) => stride,
            _ => size,
        };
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
