//! The sizes past which a file is refused. docs/reading.md states them.

use crate::error::{Result, refuse};

const MIB: usize = 1 << 20;

pub const COLUMNS: usize = 2_000_000;
pub const CELL_BYTES: usize = MIB;
pub const ROW_BYTES: usize = 64 * MIB;
pub const CELLS: usize = 4_000_000_000;
pub const SHEET_CELLS: usize = 100_000_000;
pub const UNPACKED_BYTES: u64 = 64 << 30;

pub fn check_columns(columns: usize) -> Result<()> {
    if columns > COLUMNS {
        refuse!("the table has more than {COLUMNS} columns, which is the limit");
    }
    Ok(())
}

pub fn check_cells(rows: usize, columns: usize) -> Result<()> {
    if rows.saturating_mul(columns) > CELLS {
        refuse!("the table has more than {CELLS} cells, which is the limit; use a part of it");
    }
    Ok(())
}

/// Refuses a decompression bomb as soon as it shows itself.
pub fn check_unpacked(unpacked: u64, packed: u64) -> Result<()> {
    const ANY_RATIO: u64 = 16 * MIB as u64;
    const RATIO: u64 = 500;
    if unpacked > UNPACKED_BYTES {
        let limit = UNPACKED_BYTES >> 30;
        refuse!("the file holds more than {limit} GiB, which is the limit");
    }
    if unpacked > ANY_RATIO && unpacked / RATIO > packed {
        refuse!(
            "the file unpacks to more than {RATIO} times its size, which is the limit; \
             if you trust it, save it as plain CSV"
        );
    }
    Ok(())
}
