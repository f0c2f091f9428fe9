//! Reads the values of options.

use thumbrule::Table;

/// The columns in lists such as `a,b`. A name that has a comma in it stays whole.
pub fn column_names(lists: &[String], table: &Table) -> Vec<String> {
    let names = |list: &String| match table.get(list) {
        Some(_) => vec![list.clone()],
        None => split(list).collect(),
    };
    lists.iter().flat_map(names).collect()
}

/// Every column that the lists could mean, before the table is known.
pub fn possible_names(lists: &[String]) -> impl Iterator<Item = String> {
    lists.iter().flat_map(|list| split(list).chain([list.clone()]))
}

fn split(list: &str) -> impl Iterator<Item = String> {
    list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned)
}

/// Reads one of the words by which the library's option is written in JSON.
pub fn word<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(text.to_lowercase().into()).map_err(|error| error.to_string())
}
