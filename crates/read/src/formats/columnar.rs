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

use crate::error::{Problem, Result, refuse};
use crate::notes::Notes;
use crate::raw::{Cells, RawColumn, RawTable, TextsBuilder};
use crate::values::{Marks, number};
use crate::{ReadOptions, Source, limits, names};

fn damaged(error: impl std::fmt::Display) -> Problem {
    Problem::new(format!("the file is damaged, or saved in a way that cannot be read ({error})"))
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
    let mut builders: Vec<_> =
        schema.fields().iter().map(|f| Builder::new(f.data_type())).collect();
    let mut rows = 0;
    for batch in reader {
        let batch = batch.map_err(damaged)?;
        rows += batch.num_rows();
        limits::check_cells(rows, builders.len())?;
        builders
            .par_iter_mut()
            .zip(batch.columns())
            .try_for_each(|(builder, array)| builder.add(array))?;
    }
    let header: Vec<&String> = schema.fields().iter().map(|field| field.name()).collect();
    let names = names::settle(&header, options, notes);
    let (mut columns, mut unread) = (Vec::new(), Vec::new());
    for ((name, builder), field) in names.into_iter().zip(builders).zip(schema.fields()) {
        let is_factor = matches!(field.data_type(), DataType::Dictionary(..));
        match builder.finish() {
            Some(cells) => columns.push(RawColumn {
                declared: is_factor.then_some(Kind::Category),
                is_index: names::is_unnamed(field.name()),
                ..RawColumn::new(name, cells)
            }),
            None => unread.push(name),
        }
    }
    if !unread.is_empty() {
        notes.warn(format!(
            "Left out, as they hold lists or other compound values: {}.",
            listed(&unread)
        ));
    }
    Ok(RawTable { columns, marks: Marks::POINT })
}

enum Builder {
    Singles(Vec<f32>),
    Doubles(Vec<f64>),
    /// Also holds each integer that f64 cannot, with its row.
    Integers(Vec<f64>, Vec<(usize, i128)>),
    Dates(Vec<f64>),
    Texts(TextsBuilder),
    Unsupported,
}

impl Builder {
    fn new(kind: &DataType) -> Self {
        match kind {
            DataType::Float16 | DataType::Float32 => Self::Singles(Vec::new()),
            DataType::Float64 | DataType::Null | DataType::Duration(_) => Self::Doubles(Vec::new()),
            DataType::Date32 | DataType::Date64 | DataType::Timestamp(..) => {
                Self::Dates(Vec::new())
            }
            _ if kind.is_integer() => Self::Integers(Vec::new(), Vec::new()),
            _ if speller(&arrow_array::new_empty_array(kind)).is_some() => {
                Self::Texts(TextsBuilder::default())
            }
            _ => Self::Unsupported,
        }
    }

    fn add(&mut self, array: &ArrayRef) -> Result<()> {
        match self {
            Self::Singles(values) => match array.as_primitive_opt::<Float16Type>() {
                Some(halves) => {
                    append(values, halves.iter().map(|v| v.map_or(f32::NAN, f32::from)))
                }
                None => append(
                    values,
                    array.as_primitive::<Float32Type>().iter().map(|v| v.unwrap_or(f32::NAN)),
                ),
            },
            Self::Doubles(values) | Self::Dates(values) => {
                append(values, doubles(array).into_iter())
            }
            Self::Integers(values, long) => {
                let integers = integers(array);
                let is_long = |integer: &i128| integer.abs() >= number::EXACT_INTEGERS as i128;
                let rows = (values.len()..).zip(&integers);
                long.extend(
                    rows.filter_map(|(row, integer)| Some((row, integer.filter(is_long)?))),
                );
                append(
                    values,
                    integers.iter().map(|v| v.map_or(f64::NAN, |integer| integer as f64)),
                )
            }
            Self::Texts(texts) => {
                let (spell, nulls) = (speller(array), array.logical_nulls());
                for row in 0..array.len() {
                    let known =
                        spell.as_ref().filter(|_| nulls.as_ref().is_none_or(|n| n.is_valid(row)));
                    texts.push(&known.map(|spell| spell(row)).unwrap_or_default());
                }
                Ok(())
            }
            Self::Unsupported => Ok(()),
        }
    }

    fn finish(self) -> Option<Cells> {
        Some(match self {
            Self::Singles(values) => Cells::Numbers(values.into()),
            Self::Doubles(values) => Cells::Numbers(values.into()),
            Self::Integers(values, long) if long.is_empty() => Cells::Numbers(values.into()),
            Self::Integers(values, long) => {
                let (rounded, mut long) =
                    (Cells::Numbers(values.into()), long.into_iter().peekable());
                let mut text = |row| match long.next_if(|&(at, _)| at == row) {
                    Some((_, integer)) => integer.to_string(),
                    None => rounded.text(row),
                };
                Cells::Texts((0..rounded.rows()).map(&mut text).collect())
            }
            Self::Dates(seconds) => Cells::Dates(seconds.into()),
            Self::Texts(texts) => Cells::Texts(texts.finish()),
            Self::Unsupported => return None,
        })
    }
}

fn append<T>(values: &mut Vec<T>, more: impl ExactSizeIterator<Item = T>) -> Result<()> {
    if values.capacity() - values.len() < more.len() {
        limits::reserve(values, more.len().max(values.len()))?;
    }
    values.extend(more);
    Ok(())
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
    let (times, per) = match array.data_type() {
        DataType::Float64 => {
            return array
                .as_primitive::<Float64Type>()
                .iter()
                .map(|v| v.unwrap_or(f64::NAN))
                .collect();
        }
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
        DataType::Decimal32(..) => {
            Box::new(|row| array.as_primitive::<Decimal32Type>().value_as_string(row))
        }
        DataType::Decimal64(..) => {
            Box::new(|row| array.as_primitive::<Decimal64Type>().value_as_string(row))
        }
        DataType::Decimal128(..) => {
            Box::new(|row| array.as_primitive::<Decimal128Type>().value_as_string(row))
        }
        DataType::Decimal256(..) => {
            Box::new(|row| array.as_primitive::<Decimal256Type>().value_as_string(row))
        }
        DataType::Time32(_) | DataType::Time64(_) => {
            let seconds = doubles(array);
            Box::new(move |row| crate::values::date::format_clock(seconds[row]))
        }
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let mut levels = Builder::new(dictionary.values().data_type());
            levels.add(dictionary.values()).ok()?;
            let levels = levels.finish()?;
            let keys = integers(dictionary.keys());
            Box::new(move |row| keys[row].map(|key| levels.text(key as usize)).unwrap_or_default())
        }
        _ => return None,
    })
}
