//! Finding, making and choosing a project, for a server that starts without one.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolyard_files::{Place, Root};
use toolyard_godot::{
    Error, Project, Result, classes::Classes, error, node_path::shown, path::SETTINGS, require,
};
use toolyard_mcp::{Change, Effect};
use toolyard_tscn::Value;

use crate::{
    Json,
    tool::{Declared, EDITOR, EVERY, Nothing, Stage},
    toolset::Shared,
};

/// Levels of folders that are searched, and projects that are listed.
const LIMITS: (usize, usize) = (8, 400);

pub(crate) struct Workspace {
    root: Root,
    state: Option<PathBuf>,
}

/// List the Godot projects in the workspace.
#[derive(Deserialize, JsonSchema)]
struct List {}

/// Choose the project to work on, once. The tool list then changes to that project's.
#[derive(Deserialize, JsonSchema)]
struct Bind {
    /// From the workspace
    path: String,
}

/// Make a project in a new or empty folder. Call project.bind next.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Create {
    /// From the workspace
    path: String,
    name: String,
    renderer: Option<Renderer>,
    idempotency_id: Option<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Renderer {
    ForwardPlus,
    Mobile,
    GlCompatibility,
}

pub(crate) fn tools() -> Vec<Declared> {
    let read = (EVERY, Stage::Unbound, Effect::Read);
    vec![
        Declared::bare("workspace.projects.list", read, |shared, _, _, List {}, Nothing {}| {
            Ok(workspace(shared)?.list())
        }),
        Declared::bare("project.bind", read, |shared, _, _, Bind { path }, Nothing {}| bind(shared, &path)),
        Declared::bare(
            "project.create",
            (EDITOR, Stage::Unbound, Effect::Add),
            |shared, _, _, given, Nothing {}| workspace(shared)?.create(&given),
        ),
    ]
}

fn workspace(shared: &Shared) -> Result<&Workspace> {
    shared
        .workspace
        .as_ref()
        .ok_or_else(|| error!(Unsupported, "this server was started without --workspace"))
}

fn bind(shared: &Shared, path: &str) -> Result<Json> {
    let workspace = workspace(shared)?;
    let folder = workspace.place(path)?.path();
    require!(
        folder.join(SETTINGS).is_file(),
        NotFound,
        "{path} has no {SETTINGS}; workspace.projects.list lists the projects"
    );
    let project = Project::open(&folder, workspace.state.as_deref())?;
    project.view().require_godot_4()?;
    shared.bind(&project)?;
    shared.changes.announce(Change::Tools);
    Ok(json!({"bound": true, "path": path, "workspace": {"revision": project.revision(), "coherent": true}}))
}

impl Workspace {
    pub(crate) fn open(folder: &Path, state: Option<PathBuf>) -> io::Result<Self> {
        Ok(Self { root: Root::open(folder, state.as_deref())?, state })
    }

    fn place(&self, path: &str) -> Result<Place<'_>> {
        let place = self
            .root
            .place(path.as_ref())
            .map_err(|_| error!(PermissionDenied, "{path} is outside the workspace"))?;
        let is_hidden = place.relative().iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        require!(!is_hidden, PermissionDenied, "{path} is in a hidden folder");
        Ok(place)
    }

    fn list(&self) -> Json {
        let is_searched = |entry: &walkdir::DirEntry| {
            entry.depth() == 0
                || entry.file_type().is_dir() && !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let describe = |folder: &Path| {
            let name = Project::open(folder, None)
                .ok()
                .and_then(|project| project.view().setting("application/config/name"));
            let path =
                folder.strip_prefix(self.root.path()).unwrap_or(folder).to_string_lossy().replace('\\', "/");
            json!({"path": shown(&path), "name": name.as_ref().and_then(Value::as_str).map(|name| crate::context::cut(name, 60))})
        };
        let folders = walkdir::WalkDir::new(self.root.path()).max_depth(LIMITS.0).sort_by_file_name();
        let found: Vec<_> = (folders.into_iter().filter_entry(is_searched).flatten())
            .filter(|entry| entry.path().join(SETTINGS).is_file())
            .take(LIMITS.1 + 1)
            .map(|entry| describe(entry.path()))
            .collect();
        json!({"truncated": found.len() > LIMITS.1, "projects": found[..found.len().min(LIMITS.1)]})
    }

    fn create(&self, Create { path, name, renderer, idempotency_id }: &Create) -> Result<Json> {
        let (major, minor) = Classes::embedded().engine.version;
        let (method, feature) = match renderer.unwrap_or(Renderer::ForwardPlus) {
            Renderer::ForwardPlus => ("forward_plus", "Forward Plus"),
            Renderer::Mobile => ("mobile", "Mobile"),
            Renderer::GlCompatibility => ("gl_compatibility", "GL Compatibility"),
        };
        let mut text = format!(
            "config_version=5\n\n[application]\n\nconfig/name={}\nconfig/features=PackedStringArray(\"{major}.{minor}\", \"{feature}\")\n",
            Value::from(name.as_str())
        );
        if method != "forward_plus" {
            text += &format!(
                "\n[rendering]\n\nrenderer/rendering_method=\"{method}\"\nrenderer/rendering_method.mobile=\"{method}\"\n"
            );
        }
        let (folder, file) = (self.place(path)?.path(), self.place(&format!("{}/{SETTINGS}", shown(path)))?);
        let is_repeat =
            idempotency_id.is_some() && std::fs::read_to_string(file.path()).is_ok_and(|old| old == text);
        if !is_repeat {
            let is_used = folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            require!(!is_used && !folder.is_file(), Conflict, "{path} is not empty");
            file.replace(|file| file.write_all(text.as_bytes())).map_err(|error| Error::io(path, &error))?;
        }
        Ok(json!({"path": path, "name": name, "renderer": method, "replayed": is_repeat}))
    }
}
