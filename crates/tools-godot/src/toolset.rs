//! The toolset: what is listed, before and after a project is chosen.

use std::{
    collections::BTreeMap,
    io,
    sync::{Arc, OnceLock, atomic::AtomicUsize},
};

use serde_json::json;
use toolyard_godot::{Code, Error, Project, Result, error};
use toolyard_mcp::{
    Call, Changes, Failure, Tool, Toolset, async_trait,
    model::{Prompt, PromptMessage, Resource, ResourceContents},
};

use crate::{
    Json, Options, Start, engine::Engines, prompts, repeats::Repeats, status, tools, workspace::Workspace,
};

/// The Godot tools.
pub struct GodotToolset(Arc<Shared>);

/// What all calls have in common.
pub(crate) struct Shared {
    pub(crate) options: Options,
    pub(crate) project: OnceLock<Arc<Project>>,
    pub(crate) workspace: Option<Workspace>,
    pub(crate) uploads: tools::Uploads,
    pub(crate) engines: Engines,
    pub(crate) repeats: Repeats,
    pub(crate) running: AtomicUsize,
    pub(crate) changes: Changes,
}

impl GodotToolset {
    /// Fails if a workspace cannot be opened.
    pub fn new(start: Start, options: Options) -> io::Result<Self> {
        let (project, workspace) = match start {
            Start::Project(project) => (Some(project), None),
            Start::Workspace(folder, state) => (None, Some(Workspace::open(&folder, state)?)),
        };
        let (uploads, engines, repeats, running, changes) = Default::default();
        let shared = Shared {
            options,
            project: OnceLock::new(),
            workspace,
            uploads,
            engines,
            repeats,
            running,
            changes,
        };
        project.into_iter().for_each(|project| _ = shared.bind(&project));
        Ok(Self(shared.into()))
    }
}

impl Shared {
    /// Takes the project for good, and settles any change to it that was cut off.
    pub(crate) fn bind(&self, project: &Arc<Project>) -> Result<()> {
        self.project.set(Arc::clone(project)).map_err(|_| error!(Conflict, "a project is already bound"))?;
        if self.options.profile.can_write()
            && project.has_pending()
            && let Err(error) = project.journal()
        {
            tracing::warn!("a change that was cut off cannot be settled yet: {error}");
        }
        Ok(())
    }

    pub(crate) fn project(&self) -> Result<&Arc<Project>> {
        self.project.get().ok_or_else(|| error!(Unavailable, "no project is bound; call project.bind"))
    }
}

/// The text of a failed call.
pub(crate) fn failure(error: &Error) -> String {
    let details: Json = error.details.iter().cloned().collect();
    let message = &error.message[..error.message.floor_char_boundary(2000)];
    json!({"code": error.code, "message": message, "retryable": matches!(error.code, Code::Timeout | Code::Unavailable), "details": details}).to_string()
}

#[async_trait]
impl Toolset for GodotToolset {
    fn tools(self: Arc<Self>) -> Vec<Tool> {
        tools::offered(self.0.options.profile, self.0.project.get().is_some())
            .map(|declared| declared.tool(&self.0))
            .collect()
    }

    fn instructions(&self) -> Option<String> {
        let reading = "Paths are from the project's folder, or res://. Start with project_info_get and scene_tree_get; project_validate finds what is broken.";
        let writing = " Change scenes with scene_batch_apply, not as text: it checks values and keeps references right. Read the `remarks` of each change. project_undo takes one back.";
        Some(format!("{reading}{}", if self.0.options.profile.can_write() { writing } else { "" }))
    }

    fn explain(&self, _: &str, cause: &Failure) -> String {
        let code = match cause.outcome() {
            toolyard_mcp::Outcome::Invalid => Code::InvalidInput,
            toolyard_mcp::Outcome::Denied => Code::PermissionDenied,
            toolyard_mcp::Outcome::Panicked => Code::Internal,
            _ => Code::Unavailable,
        };
        failure(&Error { code, message: cause.message(), details: Vec::new() })
    }

    fn resources(&self) -> Vec<Resource> {
        status::resources()
    }

    async fn read_resource(&self, uri: &str, call: &Call) -> Result<Vec<ResourceContents>, Failure> {
        let (shared, name, mode) = (Arc::clone(&self.0), uri.to_owned(), call.caller().mode);
        let read = tokio::task::spawn_blocking(move || status::resource(&shared, &name, mode)).await?;
        Ok(vec![
            ResourceContents::text(read.ok_or_else(Failure::not_found)??.to_string(), uri)
                .with_mime_type("application/json"),
        ])
    }

    fn prompts(&self) -> Vec<Prompt> {
        prompts::list(self.0.options.profile)
    }

    async fn prompt(
        &self,
        name: &str,
        arguments: &BTreeMap<String, String>,
        _: &Call,
    ) -> Result<Vec<PromptMessage>, Failure> {
        prompts::get(name, arguments, self.0.options.profile)
    }

    fn changes(&self) -> Option<&Changes> {
        self.0.workspace.as_ref().map(|_| &self.0.changes)
    }
}
