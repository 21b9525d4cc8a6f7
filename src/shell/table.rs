//! Aligned columns, for a person to read.

use std::io::Write;

use indexmap::{IndexMap, IndexSet};
use serde_json::value::RawValue;
use tabwriter::TabWriter;

/// Values stay as they were written, so that no long number is rounded.
type Object<'v> = IndexMap<String, &'v RawValue>;

/// Rows of cells. Control characters become spaces, so that no text can break a row or command the terminal.
pub(super) fn aligned(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        cells.iter().map(|cell| cell.replace(char::is_control, " ")).collect::<Vec<_>>().join("\t")
    };
    let (text, mut writer) =
        (rows.into_iter().map(line).collect::<Vec<_>>().join("\n"), TabWriter::new(Vec::new()));
    let bytes =
        writer.write_all(text.as_bytes()).ok().and_then(|()| writer.into_inner().ok()).unwrap_or_default();
    String::from_utf8_lossy(&bytes).lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

/// A list of objects as a table; an object as its plain members, and then a table for each such list in it.
pub(super) fn of(value: &RawValue) -> String {
    if let Some(records) = records(value) {
        let columns: IndexSet<_> = records.iter().flat_map(Object::keys).cloned().collect();
        let row = |record: &Object<'_>| {
            columns.iter().map(|key| record.get(key).map(|value| cell(value)).unwrap_or_default()).collect()
        };
        return aligned([columns.iter().cloned().collect()].into_iter().chain(records.iter().map(row)));
    }
    let (lists, plain): (Vec<_>, Vec<_>) =
        members("", value, 4).into_iter().partition(|(_, value)| records(value).is_some());
    let plain = aligned(plain.into_iter().map(|(key, value)| vec![key, cell(value)]));
    let lists = lists.into_iter().map(|(key, list)| format!("{}:\n{}", aligned([vec![key]]), of(list)));
    [plain].into_iter().chain(lists).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// What is within `value`, down through `levels` of objects, by its dotted key.
fn members<'v>(key: &str, value: &'v RawValue, levels: u8) -> Vec<(String, &'v RawValue)> {
    let object = serde_json::from_str::<Object<'v>>(value.get())
        .ok()
        .filter(|object| levels > 0 && !object.is_empty());
    let Some(object) = object else { return vec![(key.into(), value)] };
    let dot = if key.is_empty() { "" } else { "." };
    object
        .into_iter()
        .flat_map(|(name, inner)| members(&format!("{key}{dot}{name}"), inner, levels - 1))
        .collect()
}

fn records(value: &RawValue) -> Option<Vec<Object<'_>>> {
    serde_json::from_str(value.get()).ok().filter(|records: &Vec<_>| !records.is_empty())
}

fn cell(value: &RawValue) -> String {
    serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().lines().map(str::trim).collect())
}
