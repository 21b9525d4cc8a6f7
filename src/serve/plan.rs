//! From a file's `[api.NAME]`, `[design.NAME]` and `[godot.NAME]` tables to what they serve.

use std::{collections::HashSet, error::Error};

use anyhow::{Context, anyhow, bail, ensure};
use clap::{
    Args, FromArgMatches,
    error::{ContextKind, ContextValue},
};
use toml::{Table, Value};

use crate::{
    api,
    settings::{File, Flags, Settings, Transport},
    subject::Subject,
};

const KINDS: [&str; 3] = ["api", "design", "godot"];

/// One thing to serve.
pub(crate) struct Mount {
    /// For messages.
    pub(crate) label: String,
    pub(crate) subject: Subject,
    pub(crate) settings: Settings,
}

pub(crate) fn has_mounts(file: &File) -> bool {
    KINDS.iter().any(|kind| file.table.contains_key(*kind))
}

/// At least one mount. Nothing is opened or fetched yet.
pub(crate) fn plan(mut file: File, flags: &Flags) -> anyhow::Result<Vec<Mount>> {
    let (variables, mut names, mut mounts) = (file.words(), HashSet::new(), Vec::new());
    let tables = KINDS.map(|kind| (kind, file.table.remove(kind)));
    for (kind, named) in tables {
        let misplaced =
            || format!("{}: each {kind} needs a name and a table, as in [{kind}.main]", file.name);
        let named =
            named.map_or(Some(Table::new()), |named| named.try_into().ok()).with_context(misplaced)?;
        for (name, own) in named {
            let Value::Table(mut own) = own else { bail!(misplaced()) };
            let label = format!("[{kind}.{name}]");
            let mut read = || {
                let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
                ensure!(
                    !name.is_empty() && name.chars().all(is_plain),
                    "a name holds only letters, digits, _ and -"
                );
                ensure!(names.insert(name.to_lowercase()), "another mount has that name");
                let subject = subject(kind, &mut own)?;
                let mut defaults = subject.defaults(Transport::Http);
                // A variable that holds one mount's secret is not a misspelt setting of another.
                defaults.variables.extend(variables.iter().cloned());
                let file = file.overlaid(std::mem::take(&mut own))?;
                anyhow::Ok((subject, Settings::mounted(&name, Some(file), flags.clone(), &defaults)?))
            };
            let (subject, settings) = read().context(label.clone())?;
            mounts.push(Mount { label, subject, settings });
        }
    }
    ensure!(
        !mounts.is_empty(),
        "{} names nothing to serve; add an [api.NAME], [design.NAME] or [godot.NAME] table",
        file.name
    );
    crate::launch::check_paths(mounts.iter().filter_map(|mount| mount.settings.http.as_ref()))?;
    Ok(mounts)
}

/// Takes the toolset's own keys out of `own`.
fn subject(kind: &str, own: &mut Table) -> anyhow::Result<Subject> {
    Ok(match kind {
        "api" => {
            let sources = texts("source", own.remove("source").context("`source` is required")?)?;
            Subject::Api(api::Sources::listed(&sources)?, Box::new(options(own)?))
        }
        "design" => {
            ensure!(own.contains_key("root"), "`root` is required");
            Subject::Design(options(own)?)
        }
        _ => match own.remove("project") {
            Some(Value::String(project)) => Subject::Godot(project.into(), options(own)?),
            _ => bail!("`project` is required, and must be a path"),
        },
    })
}

/// Each of a toolset's flags is a key, with `_` for `-`, and means the same because the same parser reads it.
fn options<O: Args + FromArgMatches>(own: &mut Table) -> anyhow::Result<O> {
    let (command, mut words) = (O::augment_args(clap::Command::new("")).no_binary_name(true), Vec::new());
    for flag in command.get_arguments() {
        let Some(long) = flag.get_long() else { continue };
        let key = long.replace('-', "_");
        match (own.remove(&key), flag.get_action().takes_values()) {
            (None, _) => {}
            (Some(Value::Boolean(is_set)), false) => {
                words.extend(is_set.then(|| format!("--{long}")));
                // It must also undo a default from the top of the file.
                if key == "allow_scripts" {
                    own.insert(key, is_set.into());
                }
            }
            (Some(_), false) => bail!("`{key}` must be true or false"),
            (Some(value), true) => {
                words.extend(texts(&key, value)?.iter().map(|text| format!("--{long}={text}")))
            }
        }
    }
    command.try_get_matches_from(words).and_then(|given| O::from_arg_matches(&given)).map_err(|error| {
        // clap's own message quotes the value, which may be a secret in the wrong place.
        let flag = error.get(ContextKind::InvalidArg).map(ContextValue::to_string).unwrap_or_default();
        let key = flag.trim_start_matches('-').split(' ').next().unwrap_or_default().replace('-', "_");
        anyhow!(
            "`{key}`: {}",
            error.source().map_or_else(|| "it takes one value".into(), ToString::to_string)
        )
    })
}

fn texts(key: &str, value: Value) -> anyhow::Result<Vec<String>> {
    let text = |value| match value {
        Value::String(text) => Ok(text),
        Value::Integer(_) | Value::Float(_) => Ok(value.to_string()),
        _ => Err(anyhow!("`{key}` must be a text, a number or a list of those")),
    };
    match value {
        Value::Array(items) => items.into_iter().map(text).collect(),
        single => Ok(vec![text(single)?]),
    }
}
