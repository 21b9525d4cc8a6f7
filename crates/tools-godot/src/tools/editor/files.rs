//! The editor's scripts, its view of the files, and its log.

use toolyard_engine::Log;

use super::*;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::engine("editor.script.open", EDITOR, Effect::Add, open),
        Declared::engine("editor.script.close", EDITOR, Effect::Add, close),
        Declared::engine("editor.script.run", EDITOR, Effect::Change, run),
        Declared::engine("editor.filesystem.scan", EDITOR, Effect::Add, scan),
        Declared::read::<_, Nothing>("editor.log.get", EDITOR, log),
    ]
}

/// Show a script in the user's editor, with the caret at a place.
#[derive(Deserialize, JsonSchema)]
struct Open {
    path: String,
    #[schemars(range(min = 1))]
    line: Option<u32>,
    #[schemars(range(min = 1))]
    column: Option<u32>,
}

fn open(cx: &mut Context, Open { path, line, column }: Open) -> Result<Json> {
    change(
        cx,
        "open_script",
        json!({"path": cx.address(&path, &["gd"])?, "line": line.unwrap_or(1), "column": column.unwrap_or(1)}),
    )
}

/// Close a script that has no unsaved changes in the user's editor.
#[derive(Deserialize, JsonSchema)]
struct Close {
    path: String,
}

fn close(cx: &mut Context, Close { path }: Close) -> Result<Json> {
    change(cx, "close_script", json!({"path": scene(cx, Some(path))?}))
}

/// Has the editor run a script, and reports on it.
pub(super) fn observe(cx: &Context, mut request: Json, deadline: Option<Wait>) -> Result<Json> {
    let editor = Editor::current(cx)?;
    request["with_log"] = true.into();
    cx.observe(&cx.view.project, || {
        let mut found = editor.change(
            "run",
            request,
            Wait::or(deadline, 60_000),
            "editor.log.get and the `changes` here",
        )?;
        let log = take_log(&mut found);
        Ok((found, log))
    })
}

/// Run GDScript that defines `func run()` in the user's editor, as a tool script. Nothing that it does can be
/// undone. Needs --allow-scripts.
#[derive(Deserialize, JsonSchema)]
struct Run {
    source: String,
    /// Default: 60000
    deadline_ms: Option<Wait>,
}

fn run(cx: &mut Context, Run { source, deadline_ms }: Run) -> Result<Json> {
    // On the first line, so that the others keep their numbers.
    let is_tool = source.lines().any(|line| line.starts_with("@tool"));
    observe(cx, cx.source(&if is_tool { source } else { format!("@tool {source}") })?, deadline_ms)
}

/// Have the user's editor import what other programs have changed, and reload the tabs that have no unsaved
/// changes. These tools' own writes need no scan.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Scan {
    #[serde(default)]
    reimport: Vec<String>,
    /// Default: 300000
    timeout_ms: Option<Wait>,
}

fn scan(cx: &mut Context, Scan { reimport, timeout_ms }: Scan) -> Result<Json> {
    let reimport = reimport
        .iter()
        .map(|asset| cx.file(asset).map(|file| format!("res://{}", file.path)))
        .collect::<Result<Vec<_>>>()?;
    let given = json!({"reimport": reimport, "tabs": true, "with_log": true});
    let mut answer =
        Editor::current(cx)?.change("scan", given, Wait::or(timeout_ms, 300_000), "editor.status.get")?;
    answer["diagnostics"] = cx.diagnostics(&take_log(&mut answer));
    Ok(answer)
}

#[derive(Clone, Copy, serde::Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Logged {
    #[serde(alias = "print")]
    Message,
    Error,
    Warning,
    ScriptError,
    ShaderError,
}

/// Read what the user's editor has logged, the oldest first.
#[derive(Deserialize, JsonSchema)]
struct Read {
    /// The `next` of the last read
    after: Option<u32>,
    /// Likewise; it is another after a restart
    epoch: Option<String>,
    #[serde(default)]
    kinds: Vec<Logged>,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
}

fn log(cx: &mut Context, Read { after, epoch, kinds, limit }: Read) -> Result<Json> {
    let editor = Editor::current(cx)?;
    require!(
        editor.ask("status", json!({}))?["log_capture"] == true,
        Unsupported,
        "Godot gives a plugin its log from 4.5 on"
    );
    let is_reset = epoch.is_some_and(|epoch| epoch != editor.bridge.hello.instance);
    let after = if is_reset { 0 } else { after.unwrap_or(0) };
    let found = editor.ask("entries", json!({"after": after}))?;
    let all = found["entries"].as_array().map_or(&[][..], Vec::as_slice);
    let wanted: Vec<_> = all
        .iter()
        .filter(|entry| kinds.is_empty() || kinds.iter().any(|kind| json!(kind) == entry["kind"]))
        .collect();
    let show = |entry: &&Json| {
        let (mut shown, mut log) =
            (json!({"seq": entry["seq"], "kind": entry["kind"], "message": entry["text"]}), Log::default());
        entry["text"]
            .as_str()
            .filter(|_| entry["kind"] != "message")
            .into_iter()
            .flat_map(str::lines)
            .for_each(|line| log.add(line));
        if let Some(one) = log.diagnostics().pop() {
            merge(
                &mut shown,
                json!({"message": one.message, "path": one.path, "line": one.line, "stack": one.stack}),
            );
        }
        shown
    };
    let shown = cx.some(1, wanted.iter().take(limit.unwrap_or(100)).map(show));
    let next =
        shown.last().filter(|_| shown.len() < wanted.len()).map_or(&found["count"], |last| &last["seq"]);
    let dropped = all
        .first()
        .and_then(|first| first["seq"].as_u64())
        .map_or(0, |first| first.saturating_sub(u64::from(after) + 1));
    Ok(
        json!({"entries": shown, "next": next, "epoch": editor.bridge.hello.instance, "reset": is_reset, "dropped": dropped}),
    )
}
