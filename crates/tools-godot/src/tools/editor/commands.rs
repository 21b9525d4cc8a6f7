//! The commands that a project declares, which its own tool scripts carry out in the editor.

use toolyard_godot::value::untyped;
use toolyard_mcp::InputSchema;
use toolyard_tscn::Value;

use super::*;

const FILE: &str = "godot_mcp_commands.json";

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Page>("editor.commands.list", EDITOR, list),
        Declared::engine("editor.commands.call", EDITOR, Effect::Change, call),
    ]
}

#[derive(Deserialize)]
struct Declaration {
    version: u32,
    providers: Vec<Provider>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Provider {
    id: String,
    script: String,
    commands: Vec<Command>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Command {
    name: String,
    title: String,
    description: String,
    input_schema: Json,
    mutates: bool,
}

fn providers(cx: &Context) -> Result<Vec<Provider>> {
    let file = cx.file(FILE)?;
    let text = cx.view.text(&file)?;
    let read = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(
        text.trim_start_matches('\u{feff}'),
    ));
    let Declaration { version, providers } = read.map_err(|cause| error!(InvalidInput, "{FILE}: {cause}"))?;
    require!(version == 1, InvalidInput, "{FILE} has the version {version}, and not 1");
    let mut names = std::collections::BTreeSet::new();
    for (provider, command) in
        providers.iter().flat_map(|provider| provider.commands.iter().map(move |command| (provider, command)))
    {
        require!(
            names.insert((&provider.id, &command.name)),
            InvalidInput,
            "{FILE} has {} of {} twice",
            command.name,
            provider.id
        );
    }
    Ok(providers)
}

impl Provider {
    /// Its script's address, if that can be called.
    fn callable(&self, cx: &Context) -> Result<String> {
        require!(
            cx.shared.options.project_commands,
            PermissionDenied,
            "project commands are off; set `project_commands` to true"
        );
        let (address, file) = (cx.address(&self.script, &["gd"])?, cx.file(&self.script)?);
        let is_tool = file.script().is_some_and(|script| script.is_tool);
        require!(is_tool, InvalidInput, "{} has no @tool, so the editor would not run it", file.path);
        Ok(address)
    }
}

/// List the commands that the project declares in godot_mcp_commands.json.
#[derive(Deserialize, JsonSchema)]
struct List {}

fn list(cx: &mut Context, List {}: List) -> Result<Json> {
    let (status, providers, problems) = match providers(cx) {
        Ok(providers) => ("valid", providers, None),
        Err(error) if error.code == Code::NotFound => ("absent", Vec::new(), None),
        Err(error) => ("invalid", Vec::new(), Some(json!({"message": error.message}))),
    };
    let describe = |provider: &Provider| {
        let reason = provider.callable(cx).err().map(|error| error.message);
        let commands = provider.commands.iter().map(|Command { name, title, description, input_schema, mutates }| {
            json!({"name": name, "title": title, "description": description, "input_schema": input_schema, "mutates": mutates, "available": reason.is_none(), "unavailable_reason": reason})
        });
        json!({"id": provider.id, "script": provider.script, "commands": commands.collect::<Json>()})
    };
    let answer = json!({"file": FILE, "status": status, "enabled": cx.shared.options.project_commands, "problems": Vec::from_iter(problems)});
    Ok(cx.paged(answer, "providers", &providers, describe))
}

/// Have the user's editor run one of the project's own commands. Nothing that it does can be undone.
#[derive(Deserialize, JsonSchema)]
struct Call {
    provider: String,
    command: String,
    #[serde(default)]
    arguments: serde_json::Map<String, Json>,
    deadline_ms: Option<Wait>,
}

fn call(cx: &mut Context, Call { provider, command, arguments, deadline_ms }: Call) -> Result<Json> {
    let providers = providers(cx)?;
    let own = providers
        .iter()
        .filter(|own| own.id == provider)
        .find_map(|own| Some((own, own.commands.iter().find(|known| known.name == command)?)));
    let (own, declared) = own.ok_or_else(|| {
        error!(InvalidInput, "{provider} has no command `{command}`; see editor.commands.list")
    })?;
    let (path, schema) = (
        own.callable(cx)?,
        InputSchema::new(declared.input_schema.to_string())
            .map_err(|cause| error!(InvalidInput, "{cause}"))?,
    );
    let arguments = schema
        .accept(arguments.into(), |_| {})
        .map_err(|failure| error!(InvalidInput, "{}", failure.message()))?;
    let arguments = Value::Array(vec![command.as_str().into(), literal(&arguments.into())?]);
    let mut answer = files::observe(
        cx,
        json!({"path": path, "method": "mcp_call", "arguments": arguments.to_string()}),
        deadline_ms,
    )?;
    let returned = answer["result"]["value"].take();
    let is_ok = returned["ok"]["value"] == true && answer["verdict"] == "passed";
    let has_written = answer["changes"][0].is_object();
    let verdict = if is_ok { "passed" } else { "failed" };
    let result = if returned.is_object() { returned["value"].clone() } else { returned.clone() };
    merge(
        &mut answer,
        json!({"verdict": verdict, "classification": verdict, "result": result, "error": returned["error"]["value"], "declaration_mismatch": has_written && !declared.mutates}),
    );
    Ok(answer)
}

/// JSON as it is: an object that looks like a tagged value is a dictionary too.
fn literal(given: &Json) -> Result<Value> {
    match given {
        Json::Array(items) => items.iter().map(literal).collect::<Result<_>>().map(Value::Array),
        Json::Object(fields) => fields
            .iter()
            .map(|(key, field)| Ok((key.as_str().into(), literal(field)?)))
            .collect::<Result<_>>()
            .map(Value::Dictionary),
        plain => untyped(plain),
    }
}
