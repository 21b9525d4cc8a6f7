//! A settings file as it was written, before its keys are checked.
//!
//! No message quotes a line or a value, since a secret may have been put where it does not belong.

use std::path::Path;

use anyhow::{Context, anyhow, bail};
use toml::{Table, Value};

use super::{file::Config, variables};

/// Keys of the listener or the process, which mounts cannot each have their own way.
const SHARED: [&str; 8] = [
    "transport",
    "log_sink",
    "log_format",
    "log_level",
    "http.bind",
    "http.admin_bind",
    "limits.max_connections",
    "limits.header_deadline_ms",
];

#[derive(Clone)]
pub(crate) struct File {
    pub(crate) name: String,
    pub(crate) table: Table,
}

impl File {
    pub(crate) fn read(path: &Path) -> anyhow::Result<Self> {
        let name = path.display().to_string();
        let text = std::fs::File::open(path).and_then(crate::text::read);
        let text = text.with_context(|| format!("--config: cannot read {name}"))?;
        let table = text.parse().map_err(|error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start));
            let line = before.map_or(1, |before| before.split('\n').count());
            anyhow!("{name}:{line}: not valid TOML: {}", error.message())
        })?;
        Ok(Self { name, table })
    }

    /// Every text in it that could name a variable.
    pub(crate) fn words(&self) -> Vec<String> {
        let (mut words, mut left): (_, Vec<_>) = (Vec::new(), self.table.values().collect());
        while let Some(value) = left.pop() {
            match value {
                Value::String(text) => words.extend(text.rsplit('=').next().map(String::from)),
                Value::Array(items) => left.extend(items),
                Value::Table(table) => left.extend(table.values()),
                _ => {}
            }
        }
        words
    }

    /// The same with a mount's keys in place of its own. `http` and `limits` are laid over key by key, so that a
    /// mount which sets one of them keeps the credential above it.
    pub(crate) fn overlaid(&self, own: Table) -> anyhow::Result<Self> {
        if let Some(key) = SHARED.iter().find(|key| at(&own, key).is_some()) {
            bail!("`{key}` holds for every mount; move it to the top of the file");
        }
        if at(&self.table, "http.paths").is_some() {
            bail!("`http.paths` belongs in each mount's table, not at the top of the file");
        }
        let mut table = self.table.clone();
        for (key, value) in own {
            match (table.get_mut(&key), value) {
                (Some(Value::Table(above)), Value::Table(own)) if key == "http" || key == "limits" => {
                    above.extend(own)
                }
                (_, value) => drop(table.insert(key, value)),
            }
        }
        Ok(Self { name: self.name.clone(), table })
    }

    /// Its keys, with the variables laid over them. `own` names variables that are not settings.
    pub(super) fn check(mut self, own: &[&str]) -> anyhow::Result<Config> {
        let overridden = variables::apply(&mut self.table, own)?;
        serde_path_to_error::deserialize(self.table).map_err(|error| {
            let key = error.path().to_string();
            let variable = overridden.iter().find(|(set, _)| key.starts_with(set));
            let source = variable.map_or(self.name, |(_, name)| format!("${name}"));
            let reason = error.inner().message();
            match reason.split_once(", expected ") {
                Some((found, known)) if found.starts_with("unknown field") => {
                    anyhow!("{source}: unknown key `{key}`; expected {known}")
                }
                Some((_, expected)) => anyhow!("{source}: `{key}` must be {expected}"),
                None => anyhow!("{source}: `{key}`: {reason}"),
            }
        })
    }
}

/// The value at a dotted key.
pub(super) fn at<'t>(table: &'t Table, key: &str) -> Option<&'t Value> {
    let mut parts = key.split('.');
    parts.clone().skip(1).try_fold(table.get(parts.next()?)?, |value, part| value.get(part))
}
