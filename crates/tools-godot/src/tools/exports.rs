//! Exporting in the background. What it makes becomes artifacts, and none of it goes into the project.

mod pack;
mod presets;

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    sync::OnceLock,
    time::Duration,
};

use serde::Serialize;
use toolyard_engine::{Deadline, End, Engine, Process};
use toolyard_godot::{Error, Project};
use walkdir::{DirEntry, WalkDir};

use super::prelude::*;
use crate::{
    artifacts::Artifacts,
    rewriting::KeptSettings,
    sessions::{Job, Session},
};

/// A smoke run lasts this many frames, and at most this long.
const SMOKE: (&str, Duration) = ("60", Duration::from_secs(60));

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Nothing>("export.presets.list", RUNTIME, export_presets_list),
        Declared::engine("project.export", RUNTIME, Effect::Add, project_export),
        Declared::read::<_, Nothing>("project.export.status", RUNTIME, project_export_status),
        Declared::engine("project.export.cancel", RUNTIME, Effect::Replace, project_export_cancel),
    ]
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Made {
    #[default]
    Project,
    Pack,
    Patch,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Release,
    Debug,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    Pck,
    Zip,
}

pub(crate) struct Export {
    process: Process,
    /// Its main file.
    output: PathBuf,
    facts: Json,
    /// Its state, and what goes with that.
    outcome: OnceLock<Json>,
}

impl Job for Export {
    const KIND: (&str, &str) = ("export", "project.export");

    fn process(&self) -> &Process {
        &self.process
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(DirEntry::into_path)
        .collect()
}

fn smoke_run(engine: &Engine, output: &Path, made: Made) -> Result<Json> {
    let launch = match made {
        Made::Project => engine.launch_other(output)?,
        _ => engine.launch_other(&engine.path)?.with(["--main-pack".as_ref(), output]),
    };
    let process = launch.with(["--quit-after", SMOKE.0]).headless()?;
    let (end, errors) = (process.finish(&Deadline::after(SMOKE.1)), process.log().diagnostics());
    let is_clean = end == End::Exited(0) && !errors.iter().any(|one| one.is_error());
    Ok(
        json!({"ran": true, "passed": is_clean, "how": end.to_string(), "diagnostics": errors[..errors.len().min(5)]}),
    )
}

/// What came of an export whose engine has ended.
fn conclude(
    session: &Session<Export>,
    project: &Project,
    made: Made,
    smoke: impl FnOnce(&Path) -> Json,
) -> Result<Json> {
    let Export { process, output, .. } = &session.job;
    let (end, folder) = (process.stop(), output.parent().unwrap_or(output));
    require!(end != End::Stopped, Timeout, "it did not finish within its lifetime");
    require!(
        end == End::Exited(0) && output.is_file(),
        Unavailable,
        "Godot {end}, and made no build; see `diagnostics`"
    );
    let mut outcome = json!({"state": "succeeded", "smoke": smoke(output)});
    if made != Made::Project
        && let Ok(paths) = pack::paths(output)
    {
        outcome["pack"] = json!({"file_count": paths.len(), "files": paths[..paths.len().min(100)]});
    }
    require!(session.job.outcome.get().is_none(), Conflict, "it was cancelled");
    let mut files = files_in(folder);
    files.sort_by_key(|file| (file != output, file.clone()));
    let keep = |file: &PathBuf| {
        let name = file.strip_prefix(folder).unwrap_or(file).to_string_lossy();
        Artifacts(project, &session.principal)
            .keep(&name, fs::File::open(file).map_err(|cause| Error::io(&name, &cause))?)
    };
    outcome["outputs"] = files.iter().map(keep).collect::<Result<_>>()?;
    Ok(outcome)
}

/// Its record, once it has ended or the wait has.
fn status(cx: &Context, session: &Session<Export>, wait: Option<Wait>) -> Json {
    let (Export { process, facts, outcome, .. }, mut told) = (&session.job, (None, 0.0));
    cx.asked.within(Wait::or(wait, 0)).poll(Duration::from_millis(20), || {
        let now = process.log().progress.clone();
        if let Some((task, percent)) = now.as_ref().filter(|_| now != told.0) {
            // Each of Godot's tasks counts from nothing, and progress must grow.
            told = (now.clone(), told.1 + 1.0);
            cx.asked.call.progress(told.1, None, &format!("{task} {percent}%"));
        }
        outcome.get()
    });
    let (mut record, progress) = (session.record(), process.log().progress.clone().unzip());
    (record["export"], record["state"], record["phase"], record["progress_percent"]) =
        (record["session"].clone(), "running".into(), progress.0.into(), progress.1.into());
    merge(&mut record, facts.clone());
    merge(&mut record, outcome.get().cloned().unwrap_or_default());
    record["diagnostics"] = cx.diagnostics(&process.log());
    record
}

/// List the export presets, and whether each one's template is installed.
#[derive(Deserialize, JsonSchema)]
struct ExportPresetsList {}

fn export_presets_list(cx: &mut Context, ExportPresetsList {}: ExportPresetsList) -> Result<Json> {
    let engine = cx.shared.engines.engine(cx).ok();
    Ok(
        json!({"presets": cx.some(1, presets::all(&cx.view)?.iter().map(|preset| preset.describe(engine.as_ref())))}),
    )
}

/// Start an export, whose files become artifacts. A `pack` holds the game's data, needs no template, and runs
/// with project.run. A `patch` holds what differs from `patches`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ProjectExport {
    preset: String,
    #[serde(default)]
    kind: Made,
    mode: Option<Mode>,
    pack_format: Option<Format>,
    /// Artifact URIs or paths of the base packs
    #[serde(default)]
    patches: Vec<String>,
    /// Run the result for a moment, if this machine can
    #[serde(default)]
    smoke: bool,
    /// Wait this long for its end. Default: not at all
    wait_ms: Option<Wait>,
    #[schemars(range(min = 1, max = 14400))]
    lifetime_seconds: Option<u64>,
}

fn project_export(cx: &mut Context, given: ProjectExport) -> Result<Json> {
    let (engine, preset, made) =
        (cx.shared.engines.engine(cx)?, presets::named(&cx.view, &given.preset)?, given.kind);
    require!(
        given.patches.is_empty() != (made == Made::Patch),
        InvalidInput,
        "`patches` goes with the kind `patch`, and with no other"
    );
    let mode = if given.mode == Some(Mode::Debug) { "debug" } else { "release" };
    let (flag, extension) = match made {
        Made::Project => (mode, None),
        Made::Pack => ("pack", Some(if given.pack_format == Some(Format::Zip) { "zip" } else { "pck" })),
        Made::Patch => ("patch", Some("pck")),
    };
    let template = preset.template(&engine, mode);
    require!(
        made != Made::Project || template["installed"] != false,
        Unavailable,
        "the export templates of Godot {} are not installed; install them in the editor, or export the kind `pack`",
        template["label"]
    );
    let bases = given.patches.iter().map(|base| cx.on_disk(base, &["pck"])).collect::<Result<Vec<_>>>()?;
    let launch = cx.shared.engines.prepared(cx)?.launch(cx.view.project.folder())?;
    let (folder, failed) =
        (launch.scratch().join("export"), |cause| Error::io("the temporary folder", &cause));
    fs::create_dir(&folder).map_err(failed)?;
    let output = folder.join(preset.file_name(extension));
    let mut arguments: Vec<OsString> =
        vec![format!("--export-{flag}").into(), preset.name.as_str().into(), output.clone().into()];
    // Godot splits this list at commas, which a path may hold.
    let copies = bases.iter().enumerate().map(|(at, base)| {
        let copy = launch.scratch().join(format!("base{at}.pck"));
        fs::copy(base, &copy).map(|_| copy.display().to_string()).map_err(failed)
    });
    let copies = copies.collect::<Result<Vec<_>>>()?;
    arguments.extend(
        (made == Made::Patch).then(|| ["--patches".into(), copies.join(",").into()]).into_iter().flatten(),
    );
    let facts = json!({"preset": preset.name, "platform": preset.platform, "kind": made, "mode": mode});
    let (project, can_run) =
        (Arc::clone(&cx.view.project), made == Made::Pack || made == Made::Project && preset.is_native());
    let smoke = move |output: &Path| match given.smoke {
        false => Json::Null,
        true if can_run => smoke_run(&engine, output, made)
            .unwrap_or_else(|error| json!({"ran": false, "reason": error.message})),
        true => json!({"ran": false, "reason": "this machine cannot run it by itself"}),
    };
    let kept = KeptSettings::new(&project);
    let start = || {
        Ok(Export { process: launch.with(arguments).headless()?, output, facts, outcome: OnceLock::new() })
    };
    let session = cx.shared.exports.start(
        &cx.principal,
        given.lifetime_seconds.unwrap_or(1800),
        start,
        move |session| {
            let outcome = conclude(session, &project, made, smoke);
            _ = fs::remove_dir_all(session.job.process.scratch());
            _ = session
                .job
                .outcome
                .set(outcome.unwrap_or_else(|error| json!({"state": "failed", "reason": error.message})));
        },
    )?;
    let watched = Arc::clone(&session);
    // Not for longer than its start, or a change of the user's own might be taken for the editor's.
    std::thread::spawn(move || {
        let is_packing =
            || watched.job.process.log().progress.as_ref().is_some_and(|(task, _)| task.starts_with("save"));
        Deadline::after(Duration::from_secs(60))
            .poll(Duration::from_millis(5), || (is_packing() || !watched.is_running()).then_some(()));
        drop(kept);
    });
    Ok(status(cx, &session, given.wait_ms))
}

/// Give an export's progress, and at its end its artifacts or errors. Without `export`, list them all.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ProjectExportStatus {
    export: Option<String>,
    /// Wait this long for its end
    wait_ms: Option<Wait>,
}

fn project_export_status(
    cx: &mut Context,
    ProjectExportStatus { export, wait_ms }: ProjectExportStatus,
) -> Result<Json> {
    if export.is_some() || wait_ms.is_some() {
        return Ok(status(cx, &*cx.shared.exports.get(&cx.principal, export.as_deref())?, wait_ms));
    }
    Ok(
        json!({"exports": cx.some(1, cx.shared.exports.of(&cx.principal).iter().rev().map(|session| status(cx, session, None)))}),
    )
}

/// End an export, and drop what it has written.
#[derive(Deserialize, JsonSchema)]
struct ProjectExportCancel {
    export: Option<String>,
}

fn project_export_cancel(
    cx: &mut Context,
    ProjectExportCancel { export }: ProjectExportCancel,
) -> Result<Json> {
    let session = cx.shared.exports.get(&cx.principal, export.as_deref())?;
    _ = session.job.outcome.set(json!({"state": "cancelled"}));
    session.job.process.stop();
    Ok(status(cx, &session, None))
}
