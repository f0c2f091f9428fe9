//! Parquet and Arrow (Feather), whose columns come typed.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrayRef, RecordBatchReader, downcast_integer_array, downcast_temporal_array,
};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{DataType, TimeUnit};
use bytes::Bytes;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use rayon::prelude::*;
use thumbrule_table::{Kind, listed};

use crate::error::{Refusal, Result, refuse};
use crate::notes::Notes;
use crate::raw::{RawCells, RawColumn, RawTable};
use crate::spelling::date;
use crate::spelling::number::{self, DecimalMarks};
use crate::{ReadOptions, Source, limits, names};

fn damaged(error: impl std::fmt::Display) -> Refusal {
    Refusal::new(format!("the file is damaged, or saved in a way that cannot be read ({error})"))
}

pub const MAGICS: [&[u8]; 3] = [b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"];

pub fn load(source: &Source, options: &ReadOptions, notes: &mut Notes) -> Result<RawTable> {
    let bytes = source.bytes()?;
    // The Arrow crates panic on some damaged files.
    let read = catch_unwind(AssertUnwindSafe(|| read(open(bytes)?, options, notes)));
    read.unwrap_or_else(|_| refuse!("the file is damaged"))
}

fn open(bytes: Bytes) -> Result<Box<dyn RecordBatchReader>> {
    if bytes.starts_with(b"ARROW1") {
        return Ok(Box::new(FileReader::try_new(Cursor::new(bytes), None).map_err(damaged)?));
    }
    if !bytes.starts_with(b"PAR1") {
        return Ok(Box::new(StreamReader::try_new(Cursor::new(bytes), None).map_err(damaged)?));
    }
    let builder = ParquetRecordBatchReaderBuilder::try_new(bytes.clone()).map_err(damaged)?;
    let (metadata, width) = (builder.metadata(), builder.schema().fields().len());
    limits::check_cells(usize::try_from(metadata.file_metadata().num_rows())?, width)?;
    let sizes = metadata.row_groups().iter().map(|group| group.total_byte_size().unsigned_abs());
    limits::check_unpacked(sizes.fold(0, u64::saturating_add), bytes.len() as u64)?;
    Ok(Box::new(builder.with_batch_size(1 << 14).build()?))
}

fn read(
    reader: Box<dyn RecordBatchReader>,
    options: &ReadOptions,
    notes: &mut Notes,
) -> Result<RawTable> {
    let schema = reader.schema();
    limits::check_columns(schema.fields().len())?;
    let mut arrays = vec![Vec::new(); schema.fields().len()];
    let mut rows = 0;
    for batch in reader {
        let batch = batch.map_err(damaged)?;
        rows += batch.num_rows();
        limits::check_cells(rows, arrays.len())?;
        arrays.iter_mut().zip(batch.columns()).for_each(|(parts, part)| parts.push(part.clone()));
    }
    let cells: Vec<_> = arrays.into_par_iter().map(|parts| cells(&parts)).collect();
    let header: Vec<&String> = schema.fields().iter().map(|field| field.name()).collect();
    let names = names::settle(&header, options, notes);
    let (mut columns, mut unread) = (Vec::new(), Vec::new());
    for ((name, cells), field) in names.into_iter().zip(cells).zip(schema.fields()) {
        let is_factor = matches!(field.data_type(), DataType::Dictionary(..));
        match cells {
            Some(cells) => columns.push(RawColumn {
                declared: is_factor.then_some(Kind::Category),
                is_index: names::is_unnamed(field.name()),
                ..RawColumn::new(name, cells)
            }),
            None => unread.push(name),
        }
    }
    if !unread.is_empty() {
        let unread = listed(&unread);
        notes.warn(format!("Left out, as they hold lists or other compound values: {unread}."));
    }
    Ok(RawTable { columns, marks: DecimalMarks::POINT })
}

/// A column from its parts, unless its type has no place in a table.
fn cells(parts: &[ArrayRef]) -> Option<RawCells> {
    let Some(first) = parts.first() else {
        return Some(RawCells::Numbers(Vec::<f64>::new().into()));
    };
    let numbers = || parts.iter().map(|part| doubles(part)).collect::<Vec<_>>().concat();
    Some(match first.data_type() {
        DataType::Float16 | DataType::Float32 => RawCells::Numbers(
            Vec::from_iter(numbers().into_iter().map(|value| value as f32)).into(),
        ),
        DataType::Float64 | DataType::Null | DataType::Duration(_) => {
            RawCells::Numbers(numbers().into())
        }
        DataType::Date32 | DataType::Date64 | DataType::Timestamp(..) => {
            RawCells::Dates(numbers().into())
        }
        kind if kind.is_integer() => match numbers() {
            numbers if numbers.iter().any(|value| value.abs() >= number::EXACT_INTEGERS) => {
                let exact = parts.iter().flat_map(|part| integers(part));
                RawCells::Texts(
                    exact.map(|n| n.map(|n| n.to_string()).unwrap_or_default()).collect(),
                )
            }
            numbers => RawCells::Numbers(numbers.into()),
        },
        _ => {
            let spellers: Vec<_> = parts.iter().map(|part| speller(part)).collect::<Option<_>>()?;
            let texts = parts.iter().zip(&spellers).flat_map(|(part, spell)| {
                let known = move |row| part.is_valid(row).then(|| spell(row));
                (0..part.len()).map(move |row| known(row).unwrap_or_default())
            });
            RawCells::Texts(texts.collect())
        }
    })
}

/// Integers, or the counts behind dates and times.
fn integers(array: &dyn Array) -> Vec<Option<i128>> {
    fn widen<T: ArrowPrimitiveType<Native: Into<i128>>>(
        array: &arrow_array::PrimitiveArray<T>,
    ) -> Vec<Option<i128>> {
        array.iter().map(|value| value.map(Into::into)).collect()
    }
    downcast_integer_array!(
        array => widen(array),
        DataType::Duration(TimeUnit::Second) => widen(array.as_primitive::<DurationSecondType>()),
        DataType::Duration(TimeUnit::Millisecond) => widen(array.as_primitive::<DurationMillisecondType>()),
        DataType::Duration(TimeUnit::Microsecond) => widen(array.as_primitive::<DurationMicrosecondType>()),
        DataType::Duration(TimeUnit::Nanosecond) => widen(array.as_primitive::<DurationNanosecondType>()),
        _ => downcast_temporal_array!(array => widen(array), _ => vec![None; array.len()]),
    )
}

/// Floats as they are; dates, times and durations in seconds.
fn doubles(array: &dyn Array) -> Vec<f64> {
    fn floats<T: ArrowPrimitiveType<Native: Into<f64>>>(array: &dyn Array) -> Vec<f64> {
        array.as_primitive::<T>().iter().map(|value| value.map_or(f64::NAN, Into::into)).collect()
    }
    let (times, per) = match array.data_type() {
        DataType::Float16 => return floats::<Float16Type>(array),
        DataType::Float32 => return floats::<Float32Type>(array),
        DataType::Float64 => return floats::<Float64Type>(array),
        DataType::Date32 => (86_400, 1),
        DataType::Date64 => (1, 1_000),
        DataType::Timestamp(unit, _)
        | DataType::Duration(unit)
        | DataType::Time32(unit)
        | DataType::Time64(unit) => match unit {
            TimeUnit::Second => (1, 1),
            TimeUnit::Millisecond => (1, 1_000),
            TimeUnit::Microsecond => (1, 1_000_000),
            TimeUnit::Nanosecond => (1, 1_000_000_000),
        },
        _ => (1, 1),
    };
    let seconds = |count: i128| (count * times / per) as f64 + (count % per) as f64 / per as f64;
    integers(array).into_iter().map(|count| count.map_or(f64::NAN, seconds)).collect()
}

type Speller<'a> = Box<dyn Fn(usize) -> String + 'a>;

/// How to write each cell that is not null, for the types that have a spelling.
fn speller<'a>(array: &'a dyn Array) -> Option<Speller<'a>> {
    fn decimals<T: DecimalType>(array: &dyn Array) -> Speller<'_> {
        Box::new(|row| array.as_primitive::<T>().value_as_string(row))
    }
    let lossy = |bytes: &[u8]| bytes.escape_ascii().to_string();
    Some(match array.data_type() {
        DataType::Utf8 => Box::new(|row| array.as_string::<i32>().value(row).to_owned()),
        DataType::LargeUtf8 => Box::new(|row| array.as_string::<i64>().value(row).to_owned()),
        DataType::Utf8View => Box::new(|row| array.as_string_view().value(row).to_owned()),
        DataType::Binary => Box::new(move |row| lossy(array.as_binary::<i32>().value(row))),
        DataType::FixedSizeBinary(_) => {
            Box::new(move |row| lossy(array.as_fixed_size_binary().value(row)))
        }
        DataType::Boolean => Box::new(|row| array.as_boolean().value(row).to_string()),
        DataType::Decimal32(..) => decimals::<Decimal32Type>(array),
        DataType::Decimal64(..) => decimals::<Decimal64Type>(array),
        DataType::Decimal128(..) => decimals::<Decimal128Type>(array),
        DataType::Decimal256(..) => decimals::<Decimal256Type>(array),
        DataType::Time32(_) | DataType::Time64(_) => {
            let seconds = doubles(array);
            Box::new(move |row| date::format_clock(seconds[row]))
        }
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let levels = cells(std::slice::from_ref(dictionary.values()))?;
            let keys = integers(dictionary.keys());
            Box::new(move |row| keys[row].map(|key| levels.text(key as usize)).unwrap_or_default())
        }
        _ => return None,
    })
}
