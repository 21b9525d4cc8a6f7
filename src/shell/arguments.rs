//! A tool's arguments, from the words of a command line.

use std::{collections::BTreeMap, fs::File};

use anyhow::{Context, bail, ensure};
use serde_json::{
    Value,
    value::{RawValue, to_raw_value},
};

use crate::text;

/// By name, as JSON text.
pub(super) type Arguments = BTreeMap<String, Box<RawValue>>;

/// `object` is a JSON object, `@FILE` or `-`. The words are laid over it.
///
/// `NAME=TEXT` is always sent as text: the kernel reads that as the declared type, and so `007` stays a name where one is wanted.
pub(super) fn read(object: Option<&str>, words: &[String], schema: &Value) -> anyhow::Result<Arguments> {
    let readers = words
        .iter()
        .filter(|word| word.split_once('=').is_some_and(|(name, value)| name.ends_with('@') && value == "-"));
    ensure!(
        readers.count() + usize::from(matches!(object, Some("-" | "@-"))) < 2,
        "standard input can be read only once"
    );
    let object = match object {
        None => "{}".into(),
        Some("-") => file("-")?,
        Some(given) => given.strip_prefix('@').map_or_else(|| Ok(given.into()), file)?,
    };
    let mut arguments: Arguments =
        serde_json::from_str(&object).context("--arguments must be a JSON object")?;
    let mut given: BTreeMap<&str, Vec<Box<RawValue>>> = BTreeMap::new();
    for (at, word) in words.iter().enumerate() {
        let Some((name, value)) = word.split_once('=') else {
            bail!("argument {} is not NAME=VALUE", at + 1)
        };
        let (name, value) = match (name.strip_suffix(':'), name.strip_suffix('@')) {
            (Some(name), _) => {
                (name, serde_json::from_str(value).with_context(|| format!("{name}:= takes JSON"))?)
            }
            (_, Some(name)) => (name, to_raw_value(&file(value)?)?),
            _ => (name, to_raw_value(value)?),
        };
        given.entry(name).or_default().push(value);
    }
    for (name, mut values) in given {
        let declared = &schema["properties"][name]["type"];
        let is_list =
            declared == "array" || declared.as_array().is_some_and(|types| types.contains(&"array".into()));
        ensure!(is_list || values.len() == 1, "{name} is given more than once, and is not a list");
        let is_item = |value: &RawValue| value.get().starts_with('"') && !is_list_text(value);
        let value = if values.len() > 1 || (is_list && is_item(&values[0])) {
            to_raw_value(&values)?
        } else {
            values.remove(0)
        };
        arguments.insert(name.into(), value);
    }
    Ok(arguments)
}

/// Whether it is a text that holds a whole JSON list.
fn is_list_text(value: &RawValue) -> bool {
    serde_json::from_str::<String>(value.get())
        .is_ok_and(|text| serde_json::from_str::<Vec<&RawValue>>(&text).is_ok())
}

fn file(path: &str) -> anyhow::Result<String> {
    let read = if path == "-" { text::read(std::io::stdin()) } else { File::open(path).and_then(text::read) };
    read.with_context(|| format!("cannot read {path}"))
}
