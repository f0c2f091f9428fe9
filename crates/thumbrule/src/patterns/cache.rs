use std::fmt;
use std::sync::OnceLock;

use crate::error::Result;

/// Something that a model has in memory alone: it is not saved, copied or compared.
pub(super) struct Cache<T>(pub OnceLock<Box<T>>);

impl<T> Cache<T> {
    pub fn of(made: T) -> Self {
        Self(Box::new(made).into())
    }

    pub fn get(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        match self.0.get() {
            Some(made) => Ok(made),
            None => make().map(|made| &**self.0.get_or_init(|| Box::new(made))),
        }
    }
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> PartialEq for Cache<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> fmt::Debug for Cache<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("..")
    }
}
