use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;
use thumbrule_table::message;

use crate::error::{Error, Result};

/// Writes a file that appears whole or not at all. A link is followed, and a pipe or device
/// is written to as it is.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return write(&mut fs::OpenOptions::new().write(true).open(path)?);
        }
        let mut out = BufWriter::new(AtomicWriteFile::open(resolved(path))?);
        write(&mut out)?;
        out.into_inner()?.commit()
    };
    attempt().map_err(|cause| Error::File { path: path.to_owned(), cause })
}

/// Writes each text under its name in `folder`, which is made if need be.
pub fn write_into(folder: &Path, files: &[(String, String)]) -> Result<()> {
    fs::create_dir_all(folder).map_err(|cause| Error::File { path: folder.to_owned(), cause })?;
    let write = |(name, text): &(String, String)| {
        write_atomically(&folder.join(name), |out| out.write_all(text.as_bytes()))
    };
    files.iter().try_for_each(write)
}

/// Refuses, before any work is done, an output that is an input or another output, or that
/// cannot be written. The input `-` is whatever file standard input comes from.
pub fn check_outputs(inputs: &[&Path], outputs: &[&Path]) -> Result<()> {
    let same = |a: &Path, b: &Path| {
        resolved(a) == resolved(b)
            || (a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false))
    };
    let is_piped_in = |output: &Path| {
        let file = output.is_file().then(|| Handle::from_path(output).ok()).flatten();
        inputs.contains(&Path::new("-")) && file.is_some() && file == Handle::stdin().ok()
    };
    for (position, output) in outputs.iter().enumerate() {
        let problem = if inputs.iter().any(|input| same(input, output)) || is_piped_in(output) {
            "is also an input, and would be overwritten; choose another name"
        } else if outputs[..position].iter().any(|other| same(other, output)) {
            "is named for two outputs; choose another name for one"
        } else if output.is_dir() {
            "is a folder; name a file"
        } else if !folder(output).is_dir() {
            "is in a folder that does not exist"
        } else {
            if output.is_file() || !output.exists() {
                let trial =
                    AtomicWriteFile::open(resolved(output)).and_then(AtomicWriteFile::discard);
                trial.map_err(|cause| Error::File { path: output.to_path_buf(), cause })?;
            }
            continue;
        };
        return Err(Error::Options(message!("{} {problem}", output.display().to_string())));
    }
    Ok(())
}

/// Reads a saved model or shard, and names the file in any error.
pub(crate) fn load<T>(path: &Path, parse: fn(&[u8]) -> Result<T>) -> Result<T> {
    let bytes = fs::read(path).map_err(|cause| Error::File { path: path.to_owned(), cause })?;
    let name = path.display();
    parse(&bytes).map_err(|error| Error::Saved(message!("{name}: {}", error.message())))
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path without links, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let in_folder = |folder: PathBuf| folder.join(path.file_name().unwrap_or_default());
    let found = path.canonicalize().or_else(|_| folder(path).canonicalize().map(in_folder));
    found.unwrap_or_else(|_| path.to_owned())
}
