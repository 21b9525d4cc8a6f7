//! Aligned columns, for a person to read.

use std::io::Write;

use serde_json::{Map, Value};
use tabwriter::TabWriter;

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
pub(super) fn of(value: &Value) -> String {
    match (value, records(value)) {
        (_, Some(records)) => {
            let mut columns = Map::new();
            columns.extend(
                records.iter().flat_map(|record| record.keys()).map(|key| (key.clone(), Value::Null)),
            );
            let row = |record: &&Map<_, _>| {
                columns.keys().map(|key| record.get(key).map(cell).unwrap_or_default()).collect()
            };
            aligned([columns.keys().cloned().collect()].into_iter().chain(records.iter().map(row)))
        }
        (Value::Object(_), _) => {
            let (lists, plain): (Vec<_>, Vec<_>) =
                members("", value).into_iter().partition(|(_, value)| records(value).is_some());
            let plain = aligned(plain.into_iter().map(|(key, value)| vec![key, cell(value)]));
            let lists =
                lists.into_iter().map(|(key, list)| format!("{}:\n{}", aligned([vec![key]]), of(list)));
            [plain].into_iter().chain(lists).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
        }
        _ => cell(value),
    }
}

/// All that is not an object within `value`, by its dotted key.
fn members<'v>(key: &str, value: &'v Value) -> Vec<(String, &'v Value)> {
    let Some(object) = value.as_object() else { return vec![(key.into(), value)] };
    let dot = if key.is_empty() { "" } else { "." };
    object.iter().flat_map(|(name, inner)| members(&format!("{key}{dot}{name}"), inner)).collect()
}

fn records(value: &Value) -> Option<Vec<&Map<String, Value>>> {
    value.as_array().filter(|items| !items.is_empty())?.iter().map(Value::as_object).collect()
}

fn cell(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
