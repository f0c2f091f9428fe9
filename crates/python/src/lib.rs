//! The compiled core of the Python package. Options and results cross as JSON, and cells as
//! NumPy arrays. `python/thumbrule/_core.pyi` gives the signatures.

mod answers;
mod error;
mod fit;
mod found;
mod frame;
mod matrix;
mod model;
mod parameters;
mod read;
mod session;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        answers::{apply_rule, export_rule, parse_rule},
        fit::{discover, evaluate, find_patterns, find_rules, merge, prove, select, warm},
        found::Found,
        frame::check_column,
        model::Model,
        read::split_codes,
        read::{read_table, write_figures, write_text},
    };

    #[pymodule_export]
    const VERSION: &str = thumbrule::VERSION;

    /// Runs a command line, and returns its exit status.
    #[pyfunction]
    fn run_command(py: Python<'_>, args: Vec<OsString>) -> u8 {
        py.detach(|| thumbrule_cli::run(args))
    }
}
