//! Columns of NumPy's arrays, borrowed where their layout allows.
//!
//! Like any NumPy routine that releases the GIL, this relies on the caller not to write to an
//! array from another thread during the call.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::Arc;

use numpy::ndarray::{ArrayView2, Ix2, RawArrayView, s};
use numpy::{Element, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;
use thumbrule::table::{Buffer, Numbers};

/// A copy goes through tiles of this many rows and columns, which fit the first cache.
const TILE: (usize, usize) = (256, 16);

/// An aligned array of rows by columns.
#[derive(FromPyObject)]
pub enum Matrix {
    F64(#[pyo3(from_py_with = View::of)] View<f64>),
    F32(#[pyo3(from_py_with = View::of)] View<f32>),
    I64(#[pyo3(from_py_with = View::of)] View<i64>),
}

impl Matrix {
    /// The `rows` of `columns`. With `own`, they are a copy that later writes cannot reach.
    pub fn columns(&self, columns: &[usize], rows: Range<usize>, own: bool) -> Vec<Numbers> {
        match self {
            Self::F64(view) => view.buffers(columns, rows, own).map(Numbers::F64).collect(),
            Self::F32(view) => view.buffers(columns, rows, own).map(Numbers::F32).collect(),
            Self::I64(view) => {
                let copies = view.copies(columns, rows, |value| value as f64);
                copies.into_iter().map(Numbers::from).collect()
            }
        }
    }
}

pub struct View<T> {
    owner: Arc<Py<PyAny>>,
    cells: RawArrayView<T, Ix2>,
}

// SAFETY: the cells are only read, and `owner` keeps them allocated.
unsafe impl<T: Sync> Send for View<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for View<T> {}

impl<T: Element + Copy + 'static> View<T> {
    fn of(array: &Bound<'_, PyAny>) -> PyResult<Self> {
        let cells = array.cast::<PyArray2<T>>()?.as_raw_array();
        Ok(Self { owner: Arc::new(array.clone().unbind()), cells })
    }

    fn cells(&self) -> ArrayView2<'_, T> {
        // SAFETY: `owner` keeps the cells allocated, and the package hands over aligned arrays.
        unsafe { self.cells.deref_into_view() }
    }

    fn buffers(
        &self,
        columns: &[usize],
        rows: Range<usize>,
        own: bool,
    ) -> impl Iterator<Item = Buffer<T>> {
        let borrow = |&column: &usize| {
            let values = self.cells().slice_move(s![rows.clone(), column]).to_slice()?;
            Some(Buffer::new(Borrowed { _owner: self.owner.clone(), values }))
        };
        let borrowed: Option<Vec<_>> =
            if own { None } else { columns.iter().map(borrow).collect() };
        let copied = || self.copies(columns, rows, |value| value).into_iter().map(Buffer::new);
        borrowed.unwrap_or_else(|| copied().collect()).into_iter()
    }

    fn copies<U: Send>(
        &self,
        columns: &[usize],
        rows: Range<usize>,
        convert: impl Fn(T) -> U + Sync,
    ) -> Vec<Vec<U>> {
        let cells = self.cells().slice_move(s![rows, ..]);
        let copy = |columns: &[usize]| {
            let mut copies: Vec<Vec<U>> =
                columns.iter().map(|_| Vec::with_capacity(cells.nrows())).collect();
            for tile in cells.axis_chunks_iter(numpy::ndarray::Axis(0), TILE.0) {
                for (copy, &column) in copies.iter_mut().zip(columns) {
                    let values = tile.column(column);
                    copy.extend((0..values.len()).map(|row| convert(values[row])));
                }
            }
            copies
        };
        if columns.len() <= TILE.1 || rayon::current_thread_index().is_none() {
            return copy(columns);
        }
        columns.par_chunks(TILE.1).flat_map_iter(copy).collect()
    }
}

/// One contiguous column.
struct Borrowed<T> {
    _owner: Arc<Py<PyAny>>,
    values: *const [T],
}

// SAFETY: the values are only read, and `_owner` keeps them allocated.
unsafe impl<T: Sync> Send for Borrowed<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Borrowed<T> {}

impl<T> AsRef<[T]> for Borrowed<T> {
    fn as_ref(&self) -> &[T] {
        // SAFETY: the pointer was a slice of the array that `_owner` keeps allocated.
        unsafe { &*self.values }
    }
}
