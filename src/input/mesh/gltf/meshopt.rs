//! Buffer views under `EXT_meshopt_compression`, or its successor `KHR_meshopt_compression`.

use meshoptimizer_rs::{Limits, Workspace, codec};
use serde::Deserialize;

use crate::base::Result;
use crate::base::error::invalid;

/// Where the compressed bytes of a view are, and how they were made.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CompressedView {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

impl CompressedView {
    pub fn decoded_length(&self) -> u64 {
        (self.count as u64).saturating_mul(self.byte_stride as u64)
    }

    /// The caller has checked that the result fits in memory.
    pub fn decode(&self, source: &[u8]) -> Result<Vec<u8>> {
        let decode = match self.mode.as_str() {
            "ATTRIBUTES" => codec::decode_vertex_buffer,
            "TRIANGLES" => codec::decode_index_buffer,
            "INDICES" => codec::decode_index_sequence,
            _ => return Err(invalid!("its mode of compression is unknown")),
        };
        let filter = match self.filter.as_deref().unwrap_or("NONE") {
            "NONE" => |_: &mut [u8], _, _, _: &mut Workspace| Ok(()),
            "OCTAHEDRAL" => codec::decode_filter_oct,
            "QUATERNION" => codec::decode_filter_quat,
            "EXPONENTIAL" => codec::decode_filter_exp,
            "COLOR" => codec::decode_filter_color,
            _ => return Err(invalid!("its filter is unknown")),
        };
        let workspace = &mut Workspace::new(Limits {
            max_bytes: usize::MAX,
            max_work: u64::MAX,
        });
        let broken = |cause| invalid!("its compressed data cannot be decoded: {cause}");
        let mut bytes = decode(self.count, self.byte_stride, source, workspace).map_err(broken)?;
        filter(&mut bytes, self.count, self.byte_stride, workspace).map_err(broken)?;
        Ok(bytes)
    }
}
