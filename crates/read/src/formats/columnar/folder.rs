//! A Parquet table saved as a folder of parts, as Spark, Hive and pyarrow write it.

use std::path::{Path, PathBuf};

use crate::error::{Result, refuse};

/// A file, and the `key=value` folders above it. An empty value is a blank.
pub struct Part {
    pub path: PathBuf,
    pub keys: Vec<(String, String)>,
}

/// The parts in order of their names, without the hidden files that the writers keep beside them.
pub fn parts(folder: &Path, keys: &[(String, String)]) -> Result<Vec<Part>> {
    let mut entries = folder.read_dir()?.collect::<Result<Vec<_>, _>>()?;
    // So that part 10 follows part 9.
    entries.sort_by_key(|entry| (entry.file_name().len(), entry.file_name()));
    let mut found = Vec::new();
    for entry in entries {
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let key = name.split_once('=').map(|(key, value)| (unescaped(key), unescaped(value)));
        if name == "_delta_log" {
            refuse!(
                "this is a Delta table, whose folder keeps deleted rows too; save it as plain Parquet"
            );
        } else if name.starts_with(['.', '_']) && key.is_none() {
            continue;
        } else if !entry.file_type()?.is_dir() {
            found.push(Part { path, keys: keys.to_vec() });
        } else if let Some(key) = key {
            found.extend(parts(&path, &[keys, &[key]].concat())?);
        } else {
            refuse!("{NO_TABLE}");
        }
    }
    Ok(found)
}

pub const NO_TABLE: &str = "this is a folder, and not the parts of one Parquet table; name a file";

fn unescaped(text: &str) -> String {
    let text = if text == "__HIVE_DEFAULT_PARTITION__" { "" } else { text };
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}
