//! The toolset: what is listed, before and after a project is chosen.

use std::{
    collections::BTreeMap,
    io,
    sync::{Arc, OnceLock, atomic::AtomicUsize},
};

use serde_json::json;
use toolyard_godot::{Code, Error, Project, Result, error};
use toolyard_mcp::{
    Call, Caller, Changes, Failure, Tool, Toolset, async_trait,
    model::{Prompt, PromptMessage, Resource, ResourceContents, ResourceTemplate},
};

use crate::{
    Json, Options, Profile, Start,
    artifacts::{self, Artifacts},
    editor::Editors,
    engine::Engines,
    game::Running,
    prompts,
    repeats::Repeats,
    sessions::Sessions,
    status, tools,
    worker::Workers,
    workspace::Workspace,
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
    pub(crate) workers: Workers,
    pub(crate) games: Sessions<Running>,
    pub(crate) exports: Sessions<tools::Export>,
    pub(crate) managed: Sessions<tools::Managed>,
    pub(crate) editors: Editors,
    pub(crate) repeats: Repeats,
    pub(crate) running: AtomicUsize,
    pub(crate) changes: Changes,
}

impl GodotToolset {
    /// Fails if a workspace cannot be opened.
    pub fn new(start: Start, mut options: Options) -> io::Result<Self> {
        options.max_bytes = options.max_bytes.max(4096);
        let (project, workspace) = match start {
            Start::Project(project) => (Some(project), None),
            Start::Workspace(folder, state) => (None, Some(Workspace::open(&folder, state)?)),
        };
        let (uploads, engines, workers, games, exports, managed, editors, repeats, running, changes) =
            Default::default();
        let shared = Shared {
            options,
            project: OnceLock::new(),
            workspace,
            uploads,
            engines,
            workers,
            games,
            exports,
            managed,
            editors,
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
    let message = crate::context::cut(&error.message, 2000);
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
        let writing = " Change scenes with scene_batch_apply, not as text: it checks values and keeps references right. Read the `remarks` of each change. project_undo takes one back. If the user has the editor open, editor_addon_install keeps the two of you from overwriting each other.";
        let playing = " To see a change work: project_run_start, then input_*, runtime_wait and runtime_screenshot_capture.";
        let profile = self.0.options.profile;
        let parts = [
            (true, reading),
            (
                profile != Profile::Core,
                " A call that is repeated with the same idempotencyId gets its first answer.",
            ),
            (profile.can_write(), writing),
            (matches!(profile, Profile::Runtime | Profile::Full), playing),
        ];
        Some(parts.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect())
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

    fn own_resources(&self, caller: &Caller) -> Vec<Resource> {
        self.0.project.get().map(|project| Artifacts(project, &caller.principal).list()).unwrap_or_default()
    }

    fn resource_templates(&self) -> Vec<ResourceTemplate> {
        let template = ResourceTemplate::new(
            format!("{}{{artifact_id}}{{?offset,length}}", artifacts::ROOT),
            "artifact",
        );
        (self.0.options.profile != Profile::Core)
            .then(|| template.with_description("A picture, a report or an exported file"))
            .into_iter()
            .collect()
    }

    async fn read_resource(&self, uri: &str, call: &Call) -> Result<Vec<ResourceContents>, Failure> {
        if uri.starts_with(artifacts::ROOT) {
            let (project, principal, uri) =
                (Arc::clone(self.0.project()?), call.caller().principal.clone(), uri.to_owned());
            return match tokio::task::spawn_blocking(move || Artifacts(&project, &principal).read(&uri))
                .await?
            {
                Ok(content) => Ok(vec![content]),
                Err(error) if error.code == Code::NotFound => Err(Failure::not_found()),
                Err(error) => Err(Failure::invalid(error)),
            };
        }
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
