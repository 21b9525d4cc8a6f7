//! Variables that override keys of the file. They are read only together with `--config`.

use anyhow::{Context, bail};
use toml::{Table, Value};

use self::Kind::{Flag, List, Number, Text};

const PREFIXES: [&str; 2] = ["GODOT_MCP_", "TOOLYARD_"];

#[derive(Clone, Copy)]
enum Kind {
    Text,
    Number,
    Flag,
    List,
}

/// Each name after its prefix, with the key that it sets.
const VARIABLES: &[(&str, &str, Kind)] = &[
    ("ALLOW_SCRIPTS", "allow_scripts", Flag),
    ("ANDROID_JAVA_HOME", "android.java_home", Text),
    ("ANDROID_SDK", "android.sdk", Text),
    ("AUDIT_LOG", "audit_log", Text),
    ("BRIDGE_ENDPOINT", "bridge.endpoint", Text),
    ("CONFIRM_WRITES", "confirm_writes", Flag),
    ("DEADLINE_MS", "limits.deadline_ms", Number),
    ("DISPOSABLE", "disposable", Flag),
    ("GODOT_BINARY", "godot_binary", Text),
    ("HTTP_ADMIN_BIND", "http.admin_bind", Text),
    ("HTTP_ALLOWED_ALGORITHMS", "http.allowed_algorithms", List),
    ("HTTP_ALLOWED_HOSTS", "http.allowed_hosts", List),
    ("HTTP_BIND", "http.bind", Text),
    ("HTTP_EXTERNAL_RESOURCE_URL", "http.external_resource_url", Text),
    ("HTTP_HOST", "http.host", Text),
    ("HTTP_LOCAL_SECRET_ENV", "http.local_secret.env.var", Text),
    ("HTTP_LOCAL_SECRET_FILE", "http.local_secret.file.path", Text),
    ("HTTP_MODE", "http.mode", Text),
    ("HTTP_ORIGIN", "http.origin", Text),
    ("HTTP_PRINCIPAL_ISSUER", "http.principal.issuer", Text),
    ("HTTP_PRINCIPAL_SUBJECT", "http.principal.subject", Text),
    ("HTTP_PRINCIPAL_SUBJECTS", "http.principal.subjects", List),
    ("HTTP_PROXY_CREDENTIAL_FILE", "http.proxy_hop.credential_file.path", Text),
    ("HTTP_PROXY_SOCKET_PATH", "http.proxy_hop.socket_path.path", Text),
    ("HTTP_REQUIRED_CAPABILITIES", "http.required_capabilities", List),
    ("HTTP_REQUIRED_SCOPES", "http.required_scopes", List),
    ("HTTP_TOKEN_ENV", "http.token.env.var", Text),
    ("HTTP_TOKEN_FILE", "http.token.file.path", Text),
    ("LOG_FORMAT", "log_format", Text),
    ("LOG_LEVEL", "log_level", Text),
    ("LOG_SINK", "log_sink", Text),
    ("MAX_BODY_BYTES", "limits.max_body_bytes", Number),
    ("MAX_OUTPUT_BYTES", "limits.max_output_bytes", Number),
    ("MAX_QUEUE", "limits.max_queue", Number),
    ("PROCESS_BOUNDARY", "process.boundary", Text),
    ("PROCESS_TRUST", "process.trust", Text),
    ("PROFILE", "profile", Text),
    ("PROJECT_COMMANDS", "project_commands", Flag),
    ("PROJECT_ROOT", "project_root", Text),
    ("RATE_PER_MINUTE", "limits.rate_per_minute", Number),
    ("READ_ONLY", "read_only", Flag),
    ("STATE_DIR", "state_dir", Text),
    ("TOOL_SEARCH", "tool_search", Flag),
    ("TRANSPORT", "transport", Text),
];

/// Keys that hold one of several forms. A variable replaces the file's form whole.
const CHOICES: [&str; 4] = ["http.token", "http.local_secret", "http.proxy_hop", "state_key"];

/// Lays the variables over `table`. Returns each key that was set, with the variable's name.
pub(super) fn apply(table: &mut Table, own: &[&str]) -> anyhow::Result<Vec<(&'static str, String)>> {
    let (mut set, mut unknown) = (Vec::<(&str, String)>::new(), Vec::new());
    for (name, text) in std::env::vars_os().map(|(name, text)| (name.to_string_lossy().into_owned(), text)) {
        let Some(suffix) = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)) else { continue };
        let Some(&(_, key, kind)) = VARIABLES.iter().find(|(known, ..)| *known == suffix) else {
            unknown.push(name);
            continue;
        };
        let whole = CHOICES.into_iter().find(|choice| key.starts_with(choice)).unwrap_or(key);
        if let Some((_, other)) = set.iter().find(|(earlier, _)| *earlier == whole) {
            bail!("${other} and ${name} both set `{whole}`; unset one");
        }
        let value = parse(text.to_string_lossy().trim(), kind).with_context(|| format!("${name}"))?;
        *slot(table, whole) = Table::new().into();
        *slot(table, key) = value;
        set.push((whole, name));
    }
    let holds_secret = |name: &str| {
        let variable = |choice: &str| super::source::at(table, choice)?.get("env")?.get("var")?.as_str();
        CHOICES.into_iter().any(|choice| variable(choice) == Some(name))
    };
    match unknown.iter().find(|name| !own.contains(&name.as_str()) && !holds_secret(name)) {
        Some(name) => bail!("${name} is not a setting; correct it or unset it"),
        None => Ok(set),
    }
}

fn parse(text: &str, kind: Kind) -> anyhow::Result<Value> {
    Ok(match (kind, text) {
        (Text, _) => text.into(),
        (Number, _) => text.parse::<i64>().ok().context("it must be a whole number")?.into(),
        (Flag, "true" | "1") => true.into(),
        (Flag, "false" | "0") => false.into(),
        (Flag, _) => bail!("it must be true or false"),
        (List, _) => {
            text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect::<Vec<_>>().into()
        }
    })
}

/// The value at a dotted key, with tables made on the way.
fn slot<'t>(table: &'t mut Table, key: &str) -> &'t mut Value {
    let (first, rest) = key.split_once('.').map_or((key, None), |(first, rest)| (first, Some(rest)));
    let value = table.entry(first).or_insert_with(|| Table::new().into());
    if rest.is_some() && !value.is_table() {
        *value = Table::new().into();
    }
    match (value, rest) {
        (Value::Table(inner), Some(rest)) => slot(inner, rest),
        (value, _) => value,
    }
}
