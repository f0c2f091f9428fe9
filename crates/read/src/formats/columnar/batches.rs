//! The record batches of one Parquet or Arrow file.

use std::io::Cursor;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{DataType, Field, Schema, SchemaRef, TimeUnit};
use bytes::Bytes;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use rayon::prelude::*;

use crate::error::{Refusal, Result, refuse};
use crate::formats::guard::unpanicked;
use crate::limits;

pub struct Contents {
    /// As the file declares it. A batch may hold a column in a plainer type.
    pub schema: SchemaRef,
    pub batches: Vec<RecordBatch>,
}

fn damaged(error: impl std::fmt::Display) -> Refusal {
    Refusal::new(format!("the file is damaged, or saved in a way that cannot be read ({error})"))
}

pub fn read(bytes: Bytes) -> Result<Contents> {
    if bytes.starts_with(b"PAR1") {
        return parquet(&bytes);
    }
    let reader: Box<dyn RecordBatchReader> = if bytes.starts_with(b"ARROW1") {
        if footer_fits(&bytes) != Some(true) {
            refuse!("the file is damaged: its footer points past its end");
        }
        Box::new(FileReader::try_new(Cursor::new(bytes), None).map_err(damaged)?)
    } else {
        Box::new(StreamReader::try_new(Cursor::new(bytes), None).map_err(damaged)?)
    };
    let (schema, mut batches, mut rows) = (reader.schema(), Vec::new(), 0_usize);
    for batch in reader {
        let batch = batch.map_err(damaged)?;
        rows = rows.saturating_add(batch.num_rows());
        limits::check_cells(rows, batch.num_columns())?;
        batches.push(batch);
    }
    Ok(Contents { schema, batches })
}

/// Arrow makes room for a block of whatever size the footer states, before it reads any.
fn footer_fits(bytes: &[u8]) -> Option<bool> {
    let (rest, end) = bytes.split_last_chunk::<10>()?;
    let length = arrow_ipc::reader::read_footer_length(*end).ok()?;
    let footer = arrow_ipc::root_as_footer(&rest[rest.len().checked_sub(length)?..]).ok()?;
    let mut blocks = footer.recordBatches().into_iter().chain(footer.dictionaries()).flatten();
    let total = blocks.try_fold(0_usize, |total, block| {
        let body = usize::try_from(block.bodyLength()).ok()?;
        total.checked_add(body)?.checked_add(usize::try_from(block.metaDataLength()).ok()?)
    });
    Some(total? <= bytes.len())
}

fn parquet(bytes: &Bytes) -> Result<Contents> {
    let declared = ArrowReaderMetadata::load(bytes, ArrowReaderOptions::new()).map_err(damaged)?;
    let (metadata, schema) = (declared.metadata(), declared.schema().clone());
    let total = |size: fn(&_) -> i64| {
        metadata
            .row_groups()
            .iter()
            .map(|group| size(group).unsigned_abs())
            .fold(0, u64::saturating_add)
    };
    limits::check_cells(usize::try_from(total(|group| group.num_rows()))?, schema.fields().len())?;
    limits::check_unpacked(total(|group| group.total_byte_size()), bytes.len() as u64)?;

    let stored = declared.parquet_schema().root_schema().get_fields();
    let fields = schema.fields().iter().zip(stored).map(|(field, stored)| {
        let is_int96 = stored.is_primitive() && stored.get_physical_type() == Type::INT96;
        Field::clone(field).with_data_type(readable(field.data_type(), is_int96))
    });
    let hints =
        ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(Vec::from_iter(fields))));
    let metadata = ArrowReaderMetadata::try_new(metadata.clone(), hints).map_err(damaged)?;
    // A batch within one group of rows keeps the order of that group's dictionary.
    let group = |group: usize| {
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(bytes.clone(), metadata.clone());
        let reader = builder.with_row_groups(vec![group]).with_batch_size(1 << 14).build();
        reader.map_err(damaged)?.collect::<Result<Vec<_>, _>>().map_err(damaged)
    };
    let groups = (0..metadata.metadata().num_row_groups()).into_par_iter();
    let groups: Vec<Result<_>> = groups.map(|at| unpanicked(|| group(at))).collect();
    Ok(Contents { schema, batches: groups.into_iter().collect::<Result<Vec<_>>>()?.concat() })
}

/// The type in which to ask for a column that is declared as `kind`.
fn readable(kind: &DataType, is_int96: bool) -> DataType {
    match kind {
        // Nanoseconds wrap round outside the years 1677 to 2262.
        DataType::Timestamp(_, zone) if is_int96 => {
            DataType::Timestamp(TimeUnit::Microsecond, zone.clone())
        }
        // The library builds dictionaries of text well, and panics on some others.
        DataType::Dictionary(_, values) if !values.is_string() => readable(values, is_int96),
        DataType::Dictionary(_, values) => {
            DataType::Dictionary(DataType::Int32.into(), values.clone())
        }
        other => other.clone(),
    }
}
