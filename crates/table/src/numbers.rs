use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// Shared, read-only values. The owner may be foreign, such as a NumPy array.
#[derive(Clone)]
pub struct Buffer<T>(Arc<dyn AsRef<[T]> + Send + Sync>);

impl<T> Buffer<T> {
    /// Shares the values of `owner` without copying them.
    pub fn new(owner: impl AsRef<[T]> + Send + Sync + 'static) -> Self {
        Self(Arc::new(owner))
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        (*self.0).as_ref()
    }
}

impl<T: fmt::Debug> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}

/// A column of numbers, in the precision of its source. NaN is a blank; infinities are values.
#[derive(Clone, Debug)]
pub enum Numbers {
    /// From a source that holds single precision. Text is never narrowed to this.
    F32(Buffer<f32>),
    /// From any other source.
    F64(Buffer<f64>),
}

impl Numbers {
    /// The number of rows.
    pub fn len(&self) -> usize {
        match self {
            Self::F32(values) => values.len(),
            Self::F64(values) => values.len(),
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One value. Loops should use [`Self::to_f64`] or [`Self::gather`].
    pub fn get(&self, row: usize) -> f64 {
        match self {
            Self::F32(values) => values[row].into(),
            Self::F64(values) => values[row],
        }
    }

    /// Every value, borrowed where possible.
    pub fn to_f64(&self) -> Cow<'_, [f64]> {
        match self {
            Self::F32(values) => values.iter().map(|&value| f64::from(value)).collect(),
            Self::F64(values) => Cow::Borrowed(values),
        }
    }

    /// The values of `rows`, in that order.
    pub fn gather(&self, rows: &[u32]) -> Vec<f64> {
        match self {
            Self::F32(values) => pick(values, rows).map(f64::from).collect(),
            Self::F64(values) => pick(values, rows).collect(),
        }
    }

    /// A column of `rows` alone, in that order.
    pub fn take(&self, rows: &[u32]) -> Self {
        match self {
            Self::F32(values) => pick(values, rows).collect::<Vec<_>>().into(),
            Self::F64(values) => pick(values, rows).collect::<Vec<_>>().into(),
        }
    }

    /// A written number as this column would store it. Compare values with this, so that a
    /// single-precision 0.1 is not above the cut 0.1.
    pub fn stored(&self, written: f64) -> f64 {
        match self {
            Self::F32(_) => (written as f32).into(),
            Self::F64(_) => written,
        }
    }

    /// A stored value as a person would write it: the inverse of [`Self::stored`].
    pub fn written(&self, stored: f64) -> f64 {
        match self {
            Self::F32(_) => (stored as f32).to_string().parse().unwrap_or(stored),
            Self::F64(_) => stored,
        }
    }
}

impl PartialEq for Numbers {
    /// Blanks equal each other.
    fn eq(&self, other: &Self) -> bool {
        let (left, right) = (self.to_f64(), other.to_f64());
        let same = |(a, b): (&f64, &f64)| a == b || (a.is_nan() && b.is_nan());
        left.len() == right.len() && left.iter().zip(right.iter()).all(same)
    }
}

impl From<Vec<f64>> for Numbers {
    fn from(values: Vec<f64>) -> Self {
        Self::F64(Buffer::new(values))
    }
}

impl From<Vec<f32>> for Numbers {
    fn from(values: Vec<f32>) -> Self {
        Self::F32(Buffer::new(values))
    }
}

pub(crate) fn pick<T: Copy>(values: &[T], rows: &[u32]) -> impl Iterator<Item = T> {
    rows.iter().map(move |&row| values[row as usize])
}

/// The shortest text that reads back as `value`, with an exponent only at extreme sizes.
pub fn format_number(value: f64) -> String {
    if value == 0.0 {
        "0".to_owned()
    } else if (1e-7..1e19).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn single_precision_values_keep_their_written_form() {
        let numbers = Numbers::from(vec![0.1_f32]);
        assert_eq!(numbers.stored(0.1), numbers.get(0));
        assert_eq!(numbers.written(numbers.get(0)), 0.1);
    }

    #[test]
    fn numbers_print_short() {
        let printed = [-0.0, 2.5, 1e9, 1e-30].map(format_number);
        assert_eq!(printed, ["0", "2.5", "1000000000", "1e-30"]);
    }
}
