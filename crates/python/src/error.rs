use std::io;

use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use thumbrule::Error;

use crate::parameters::parameter;

pyo3::import_exception!(thumbrule._messages, ThumbruleError);

/// `OSError` where the system refused, and otherwise `ThumbruleError`.
pub fn raised(error: Error) -> PyErr {
    let refusal = match &error {
        Error::File { cause, .. } => Some(cause.kind()),
        Error::Read(cause) => cause.io_kind(),
        _ => None,
    };
    let message = error.message().spelt(parameter);
    match refusal {
        Some(kind) => io::Error::new(kind, message).into(),
        None => ThumbruleError::new_err(message),
    }
}

/// Reads options. The user never saw their JSON, so an error names the option and not a place.
pub fn options<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    let options = &mut serde_json::Deserializer::from_str(json);
    serde_path_to_error::deserialize(options).map_err(|error| {
        let path = error.path().to_string();
        let name = path.split_once('.').map_or(path.as_str(), |(_, name)| name);
        let (cause, place) = (error.inner().to_string(), " at line ");
        let cause = cause.rsplit_once(place).map_or(cause.as_str(), |(cause, _)| cause);
        ThumbruleError::new_err(format!("{name}: {cause}"))
    })
}

pub fn to_json(value: &impl serde::Serialize) -> PyResult<String> {
    Ok(serde_json::to_string(value).map_err(io::Error::from)?)
}
