//! NumPy's `.npy` files.

use std::io::{BufReader, Write};
use std::path::Path;

use itertools::Itertools;
use npyz::{
    AutoSerialize, DType, Deserialize, NpyFile, NpyWriter, Order, TypeChar, WriteOptions,
    WriterBuilder,
};

use crate::base::error::invalid;
use crate::base::stop::stop_point;
use crate::base::{Error, Result};
use crate::system::pipes::{self, ByteStream};

type NumberStream = Box<dyn Iterator<Item = std::io::Result<f64>> + Send>;

pub fn is_array_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

/// For an array of so many rows, which are still to come.
pub fn begin<T: AutoSerialize>(
    file: &mut dyn Write,
    shape: [u64; 2],
) -> std::io::Result<NpyWriter<T, &mut dyn Write>> {
    WriteOptions::new()
        .default_dtype()
        .shape(&shape)
        .writer(file)
        .begin_nd()
}

/// An array with one of these `rows` in each of its own.
pub fn write<T: AutoSerialize, const WIDTH: usize>(
    file: &mut dyn Write,
    rows: impl ExactSizeIterator<Item = [T; WIDTH]>,
) -> std::io::Result<()> {
    let mut writer = begin(file, [rows.len() as u64, WIDTH as u64])?;
    writer.extend(rows.flatten())?;
    writer.finish()
}

/// What an array held before its numbers became f64.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NumberKind {
    Boolean,
    Whole,
    /// With this many bytes.
    Real(u64),
}

impl NumberKind {
    /// It holds every whole number up to this one.
    pub fn exact_up_to(self) -> u64 {
        match self {
            Self::Real(..4) => 1 << 11,
            Self::Real(4) => 1 << 24,
            _ => u64::MAX,
        }
    }
}

/// The numbers of an array, row by row.
pub struct ArrayFile {
    pub shape: Vec<usize>,
    pub kind: NumberKind,
    numbers: NumberStream,
}

impl ArrayFile {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = BufReader::with_capacity(1 << 16, pipes::open(path).map_err(Error::input)?);
        let array = NpyFile::new(bytes).map_err(|cause| invalid!("not a NumPy array: {cause}"))?;
        let shape = Vec::from_iter(array.shape().iter().map(|&length| length as usize));
        let is_by_column = array.order() == Order::Fortran;
        let (kind, mut numbers) = numbers_of(array)?;
        if let (&[rows, width], true) = (&shape[..], is_by_column) {
            let all: Vec<f64> = numbers.try_collect().map_err(cut_short)?;
            numbers =
                Box::new((0..all.len()).map(move |at| Ok(all[at % width * rows + at / width])));
        }
        Ok(Self {
            shape,
            kind,
            numbers,
        })
    }

    /// Fills `row` with the next numbers.
    pub fn read(&mut self, row: &mut [f64]) -> Result<()> {
        stop_point();
        for (place, number) in row.iter_mut().zip(&mut self.numbers) {
            *place = number.map_err(cut_short)?;
        }
        Ok(())
    }
}

fn cut_short(cause: std::io::Error) -> Error {
    invalid!("it is cut short: {cause}")
}

fn numbers_of(array: NpyFile<BufReader<ByteStream>>) -> Result<(NumberKind, NumberStream)> {
    fn widened<T: Deserialize<TypeReader: Send> + Send + 'static>(
        array: NpyFile<BufReader<ByteStream>>,
        widen: fn(T) -> f64,
    ) -> Result<NumberStream> {
        let values = array.data::<T>().map_err(Error::input)?;
        Ok(Box::new(values.map(move |value| value.map(widen))))
    }
    let refusal = invalid!(
        "its type is {}, but it must hold plain numbers, such as float32, float64 or int64",
        array.dtype().descr()
    );
    let DType::Plain(plain) = array.dtype() else {
        return Err(refusal);
    };
    let bytes = plain.size_field();
    let kind = match plain.type_char() {
        TypeChar::Bool => NumberKind::Boolean,
        TypeChar::Float => NumberKind::Real(bytes),
        _ => NumberKind::Whole,
    };
    let numbers = match (plain.type_char(), bytes) {
        (TypeChar::Bool, _) => widened::<bool>(array, f64::from),
        (TypeChar::Float, 2) => widened::<half::f16>(array, f64::from),
        (TypeChar::Float, 4) => widened::<f32>(array, f64::from),
        (TypeChar::Float, 8) => widened::<f64>(array, f64::from),
        (TypeChar::Int, 1) => widened::<i8>(array, f64::from),
        (TypeChar::Int, 2) => widened::<i16>(array, f64::from),
        (TypeChar::Int, 4) => widened::<i32>(array, f64::from),
        (TypeChar::Int, 8) => widened::<i64>(array, |value| value as f64),
        (TypeChar::Uint, 1) => widened::<u8>(array, f64::from),
        (TypeChar::Uint, 2) => widened::<u16>(array, f64::from),
        (TypeChar::Uint, 4) => widened::<u32>(array, f64::from),
        (TypeChar::Uint, 8) => widened::<u64>(array, |value| value as f64),
        _ => Err(refusal),
    };
    Ok((kind, numbers?))
}
