//! Listing, reading, writing, moving and deleting files.

mod patch;

use std::io::{Read, Seek, SeekFrom};

use base64::{Engine, prelude::BASE64_STANDARD};
use toolyard_godot::{
    Error,
    path::{SETTINGS, has_extension},
};

use self::patch::Patch;
use super::{prelude::*, search::Selection};

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Page>("project.files.list", BEYOND_CORE, list),
        Declared::read::<_, Nothing>("file.get", BEYOND_CORE, get),
        Declared::change("file.create", Effect::Add, file_create),
        Declared::change("script.create", Effect::Add, script_create),
        Declared::change("file.patch", Effect::Change, file_patch),
        Declared::change("script.patch", Effect::Change, script_patch),
        Declared::change("file.move", Effect::Change, file_move),
        Declared::change("file.delete", Effect::Replace, delete),
        Declared::change("asset.delete", Effect::Replace, delete),
    ]
}

/// List files with their sizes and hashes.
#[derive(Deserialize, JsonSchema)]
struct List {
    prefix: Option<String>,
    glob: Option<String>,
}

fn list(cx: &mut Context, List { prefix, glob }: List) -> Result<Json> {
    let (selection, prefix) = (
        Selection::new(glob.as_slice(), &[])?,
        prefix.as_deref().unwrap_or_default().trim_start_matches("res://").trim_start_matches("./"),
    );
    let files: Vec<_> = cx
        .view
        .index()
        .files
        .iter()
        .filter(|file| file.path.starts_with(prefix) && selection.has(&file.path))
        .collect();
    Ok(cx.paged(json!({}), "files", &files, |file| json!({"path": file.path, "kind": file.kind, "bytes": file.size, "sha256": cx.view.project.sha256(file).ok()})))
}

/// Read a file as text, or as base64 if it is not text.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Get {
    path: String,
    /// In bytes
    offset: Option<u64>,
    #[schemars(range(min = 1))]
    max_bytes: Option<usize>,
}

fn get(cx: &mut Context, Get { path, offset, max_bytes }: Get) -> Result<Json> {
    let (file, mut bytes, offset) = (cx.file(&path)?, Vec::new(), offset.unwrap_or(0));
    require!(offset <= file.size, InvalidInput, "{} has only {} bytes", file.path, file.size);
    let most = max_bytes.unwrap_or(usize::MAX).min(cx.room());
    if let Some(mut opened) = cx.view.project.open_file(&file.path)? {
        opened
            .seek(SeekFrom::Start(offset))
            .and_then(|_| opened.take(most as u64).read_to_end(&mut bytes))
            .map_err(|error| Error::io(&file.path, &error))?;
    }
    // The last character may be cut, and then waits for the next page.
    let start = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let is_cut =
        bytes.len() - start.len() < 4 && offset + (bytes.len() as u64) < file.size && !start.is_empty();
    let (encoding, content, length) = if (start.len() == bytes.len() || is_cut) && !start.contains('\0') {
        let mut used = 0;
        let is_over = |(_, character): &(usize, char)| {
            used += if character.is_control() {
                if character.is_ascii_whitespace() { 2 } else { 6 }
            } else {
                character.len_utf8() + usize::from("\"\\".contains(*character))
            };
            used > cx.room()
        };
        let end = start.char_indices().find(is_over).map_or(start.len(), |(at, _)| at);
        ("utf-8", start[..end].into(), end)
    } else {
        bytes.truncate(cx.room() / 4 * 3);
        ("base64", BASE64_STANDARD.encode(&bytes), bytes.len())
    };
    let next = Some(offset + length as u64).filter(|&next| next < file.size);
    let hash = cx.view.project.sha256(&file)?;
    Ok(
        json!({"path": file.path, "sha256": hash, "bytes": file.size, "offset": offset, "encoding": encoding, "truncated": next.is_some(), "next_offset": next, "content": content}),
    )
}

/// Checks the drafted file at `path`. It is refused if `is_strict` and Godot is sure to refuse it too.
fn checked(cx: &mut Context, path: Name, is_strict: bool) -> Result<Json> {
    let file = cx.view.file(&path)?;
    cx.subject = Some(path);
    if matches!(file.content, Content::Text | Content::Binary | Content::TooLarge) {
        return Ok(json!({}));
    }
    let (check, is_broken) = super::scripts::check(cx, &file);
    if is_broken && (is_strict || file.path == SETTINGS) {
        let first = check["diagnostics"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|found| found["certain"] == true)
            .unwrap_or(&Json::Null);
        let (message, advice) = (
            first["message"].as_str().unwrap_or_default(),
            if is_strict { "; mend it, or set allowParseErrors" } else { "" },
        );
        let place = if message.starts_with(&*file.path) {
            String::new()
        } else {
            format!("{}, line {}: ", file.path, first["line"])
        };
        return Err(error!(InvalidInput, "{place}{message}{advice}")
            .with("diagnostics", check["diagnostics"].clone()));
    }
    Ok(json!({"static_check": check}))
}

fn script_path(cx: &Context, given: &str) -> Result<Name> {
    let path = cx.view.path(given)?;
    require!(has_extension(&path, &["gd"]), InvalidInput, "{path} must end in .gd");
    Ok(path)
}

/// Make a text file, and any folders that it needs. For scenes and resources, scene.create and
/// resource.create are safer.
#[derive(Deserialize, JsonSchema)]
struct FileCreate {
    path: String,
    content: String,
}

fn file_create(cx: &mut Context, FileCreate { path, content }: FileCreate) -> Result<Json> {
    require!(
        !path.ends_with('/'),
        InvalidInput,
        "{path} is a folder's name; folders are made with the files in them"
    );
    let path = cx.view.path(&path)?;
    cx.view.create(&path, content.into())?;
    checked(cx, path, false)
}

/// Make a GDScript file. One that surely does not parse is refused.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ScriptCreate {
    path: String,
    content: String,
    #[serde(default)]
    allow_parse_errors: bool,
}

fn script_create(
    cx: &mut Context,
    ScriptCreate { path, content, allow_parse_errors }: ScriptCreate,
) -> Result<Json> {
    let path = script_path(cx, &path)?;
    cx.view.create(&path, content.into())?;
    checked(cx, path, !allow_parse_errors)
}

fn patched(
    cx: &mut Context,
    path: Name,
    expected: Option<&str>,
    change: Patch,
    is_strict: bool,
) -> Result<Json> {
    cx.view.expect(&path, expected)?;
    let text = change.apply(|| cx.view.drafted_text(&path))?;
    cx.view.write(&path, text.into())?;
    checked(cx, path, is_strict)
}

/// Change a text file.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FilePatch {
    path: String,
    change: Patch,
    expected_sha256: Option<String>,
}

fn file_patch(cx: &mut Context, FilePatch { path, change, expected_sha256 }: FilePatch) -> Result<Json> {
    patched(cx, cx.view.path(&path)?, expected_sha256.as_deref(), change, false)
}

/// Change a GDScript file. A result that surely does not parse is refused.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ScriptPatch {
    path: String,
    change: Patch,
    expected_sha256: Option<String>,
    #[serde(default)]
    allow_parse_errors: bool,
}

fn script_patch(
    cx: &mut Context,
    ScriptPatch { path, change, expected_sha256, allow_parse_errors }: ScriptPatch,
) -> Result<Json> {
    patched(cx, script_path(cx, &path)?, expected_sha256.as_deref(), change, !allow_parse_errors)
}

/// Move or rename a file or folder, with its .uid and .import files, and update every scene, script and
/// setting that names it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FileMove {
    from: String,
    to: String,
    expected_sha256: Option<String>,
}

fn file_move(cx: &mut Context, FileMove { from, to, expected_sha256 }: FileMove) -> Result<Json> {
    let (from, to) = (cx.view.unlinked_path(&from)?, cx.view.path(&to)?);
    if expected_sha256.is_some() {
        cx.view.expect(&from, expected_sha256.as_deref())?;
    }
    cx.note.vacated = cx.view.move_file(&from, &to)?;
    cx.subject = Some(to.clone());
    Ok(json!({"from": from, "to": to}))
}

/// Delete a file with its .uid and .import files, and list what still uses it. project.undo brings it back.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Delete {
    path: String,
    expected_sha256: Option<String>,
}

fn delete(cx: &mut Context, Delete { path, expected_sha256 }: Delete) -> Result<Json> {
    let path = cx.view.unlinked_path(&path)?;
    cx.view.expect(&path, expected_sha256.as_deref())?;
    cx.view.delete(&path)?;
    cx.subject = Some(path);
    Ok(json!({}))
}
