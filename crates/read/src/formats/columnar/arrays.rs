//! Arrow's arrays as raw cells.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, downcast_integer_array, downcast_temporal_array};
use arrow_schema::{DataType, TimeUnit};

use crate::raw::{RawCells, Texts};
use crate::spelling::{date, number};

/// A column from its parts, unless its type has no place in a table. The files of a folder may
/// give the parts different types.
pub fn cells(parts: &[ArrayRef]) -> Option<RawCells> {
    let all = |test: fn(&DataType) -> bool| {
        parts.iter().map(|part| part.data_type()).all(|kind| kind.is_null() || test(kind))
    };
    let numbers = || parts.iter().map(|part| doubles(part)).collect::<Vec<_>>().concat();
    if all(|kind| matches!(kind, DataType::Float16 | DataType::Float32)) {
        return Some(RawCells::Numbers(
            Vec::from_iter(numbers().into_iter().map(|value| value as f32)).into(),
        ));
    }
    if all(|kind| matches!(kind, DataType::Date32 | DataType::Date64 | DataType::Timestamp(..))) {
        return Some(RawCells::Dates(numbers().into()));
    }
    if all(|kind| kind.is_integer() || kind.is_floating() || matches!(kind, DataType::Duration(_)))
    {
        let numbers = numbers();
        if !all(DataType::is_integer) || !numbers.iter().any(|n| n.abs() >= number::EXACT_INTEGERS)
        {
            return Some(RawCells::Numbers(numbers.into()));
        }
    }
    texts(parts).map(RawCells::Texts)
}

/// The levels of a dictionary in its own order. Parts that disagree on it have lost that order.
pub fn levels(parts: &[ArrayRef]) -> Option<Vec<String>> {
    let of_part = |part: &ArrayRef| {
        let levels = cells(std::slice::from_ref(part.as_any_dictionary_opt()?.values()))?;
        Some(Vec::from_iter(levels.texts()))
    };
    let all: Vec<Vec<String>> = parts.iter().map(of_part).collect::<Option<_>>()?;
    let longest = all.iter().max_by_key(|levels| levels.len())?;
    let agrees = |levels: &Vec<String>| {
        let mut rest = longest.iter();
        levels.iter().all(|level| rest.any(|other| other == level))
    };
    all.iter().all(agrees).then(|| longest.clone())
}

fn texts(parts: &[ArrayRef]) -> Option<Texts> {
    let spellers: Vec<_> = parts.iter().map(|part| speller(part)).collect::<Option<_>>()?;
    let texts = parts.iter().zip(&spellers).flat_map(|(part, spell)| {
        (0..part.len()).map(move |row| if part.is_valid(row) { spell(row) } else { String::new() })
    });
    Some(texts.collect())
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
    // Impala and Hive store text as bytes.
    let text = |bytes: &[u8]| {
        str::from_utf8(bytes).map_or_else(|_| bytes.escape_ascii().to_string(), str::to_owned)
    };
    Some(match array.data_type() {
        DataType::Utf8 => Box::new(|row| array.as_string::<i32>().value(row).to_owned()),
        DataType::LargeUtf8 => Box::new(|row| array.as_string::<i64>().value(row).to_owned()),
        DataType::Utf8View => Box::new(|row| array.as_string_view().value(row).to_owned()),
        DataType::Binary => Box::new(move |row| text(array.as_binary::<i32>().value(row))),
        DataType::LargeBinary => Box::new(move |row| text(array.as_binary::<i64>().value(row))),
        DataType::BinaryView => Box::new(move |row| text(array.as_binary_view().value(row))),
        DataType::FixedSizeBinary(_) => {
            Box::new(move |row| text(array.as_fixed_size_binary().value(row)))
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
        kind if kind.is_integer() || kind.is_null() => {
            let exact = integers(array);
            Box::new(move |row| exact[row].map(|integer| integer.to_string()).unwrap_or_default())
        }
        kind if kind.is_floating() => {
            let numbers = RawCells::Numbers(doubles(array).into());
            Box::new(move |row| numbers.text(row))
        }
        _ => return None,
    })
}
