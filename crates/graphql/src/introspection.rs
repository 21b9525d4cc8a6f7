//! An introspection answer as SDL, which is the only form that the parser reads.

use serde_json::Value;

use crate::Error;

/// The query that asks a server for its schema. It uses nothing that old servers lack.
pub const INTROSPECTION: &str = "{ __schema { queryType { name } mutationType { name } subscriptionType { name } \
    types { kind name description \
    fields(includeDeprecated: true) { name description isDeprecated args { ...Input } type { ...Type } } \
    inputFields { ...Input } interfaces { name } possibleTypes { name } \
    enumValues(includeDeprecated: true) { name description isDeprecated } } } } \
    fragment Input on __InputValue { name description defaultValue type { ...Type } } \
    fragment Type on __Type { kind name ofType { kind name ofType { kind name ofType { kind name \
    ofType { kind name ofType { kind name ofType { kind name ofType { kind name } } } } } } } }";

const BUILT_IN: [&str; 5] = ["Boolean", "Float", "ID", "Int", "String"];

pub(crate) fn to_sdl(json: &str) -> Result<String, Error> {
    let answer: Value = serde_json::from_str(json).map_err(|error| Error(format!("not JSON: {error}")))?;
    let Some(schema) =
        [&answer["data"]["__schema"], &answer["__schema"]].into_iter().find(|one| one.is_object())
    else {
        let said = answer["errors"][0]["message"].as_str().unwrap_or("it has no `__schema`");
        return Err(Error(format!("not an introspection result: {said}")));
    };
    let root = |kind| Some(format!("{kind}: {}", schema[format!("{kind}Type")]["name"].as_str()?));
    let roots: Vec<_> = ["query", "mutation", "subscription"].into_iter().filter_map(root).collect();
    let own =
        items(&schema["types"]).filter(|one| !name(one).starts_with("__") && !BUILT_IN.contains(&name(one)));
    Ok(format!("schema {{ {} }}\n{}", roots.join(" "), own.map(definition).collect::<String>()))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn name(of: &Value) -> &str {
    of["name"].as_str().unwrap_or_default()
}

/// A string in JSON is also one in GraphQL.
fn described(of: &Value) -> String {
    if of["description"].is_string() { format!("{} ", of["description"]) } else { String::new() }
}

/// Nothing, if the list is empty.
fn wrapped(list: &Value, [open, between, close]: [&str; 3], show: fn(&Value) -> String) -> String {
    let shown: Vec<_> = items(list).map(show).collect();
    if shown.is_empty() { String::new() } else { format!("{open}{}{close}", shown.join(between)) }
}

fn definition(of: &Value) -> String {
    let block = |key: &str| wrapped(&of[key], [" {\n", "\n", "\n}"], member);
    let names = |key: &str, open, between| wrapped(&of[key], [open, between, ""], |one| name(one).into());
    let with_fields = || names("interfaces", " implements ", " & ") + &block("fields");
    let (keyword, body) = match of["kind"].as_str().unwrap_or_default() {
        "OBJECT" => ("type", with_fields()),
        "INTERFACE" => ("interface", with_fields()),
        "UNION" => ("union", names("possibleTypes", " = ", " | ")),
        "ENUM" => ("enum", block("enumValues")),
        "INPUT_OBJECT" => ("input", block("inputFields")),
        _ => ("scalar", String::new()),
    };
    format!("{}{keyword} {}{body}\n", described(of), name(of))
}

/// A field, an argument or a value of an enum.
fn member(of: &Value) -> String {
    let mut text = described(of) + name(of) + &wrapped(&of["args"], ["(", ", ", ")"], member);
    text.extend(of["type"].is_object().then(|| format!(": {}", type_of(&of["type"]))));
    text.extend(of["defaultValue"].as_str().map(|default| format!(" = {default}")));
    text.extend((of["isDeprecated"] == true).then_some(" @deprecated"));
    text
}

fn type_of(reference: &Value) -> String {
    match reference["kind"].as_str() {
        Some("NON_NULL") => format!("{}!", type_of(&reference["ofType"])),
        Some("LIST") => format!("[{}]", type_of(&reference["ofType"])),
        _ => name(reference).into(),
    }
}
