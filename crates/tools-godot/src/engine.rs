//! The project's engine: finding it, and importing when that is due.

use std::{fs, io::Write, time::Duration};

use parking_lot::Mutex;
use serde_json::json;
use toolyard_engine::{Deadline, End, Engine, Log};
use toolyard_godot::{
    Error, Kind, Project, Result, View,
    classes::{Classes, DUMP_SCRIPT},
    error, sha256,
};

use crate::{
    context::Context,
    editor::{Editor, take_log},
    rewriting::KeptSettings,
    versions::Versions,
};

pub(crate) const IMPORT_MS: u64 = 600_000;
/// In the state folder: the engine's version and a digest of [`Versions::imported`] after the last import.
const IMPORTED: &str = "imported";

/// One call at a time has it.
#[derive(Default)]
pub(crate) struct Engines(Mutex<State>);

#[derive(Default)]
struct State {
    engine: Option<Engine>,
    imported: Option<String>,
}

/// Keeps something that can be worked out again.
pub(crate) fn remember(project: &Project, name: &str, text: &str) {
    _ = project.make_state().map(|state| {
        toolyard_files::private::replace(&state.join(name), |file| file.write_all(text.as_bytes()))
    });
}

/// The class facts of an engine, which it takes a second or two to give.
fn classes(engine: &Engine, project: &Project) -> Result<Classes> {
    let name = format!("classes-{:.16}", sha256(engine.version.as_bytes()));
    if let Some(known) =
        fs::read_to_string(project.state().join(&name)).ok().and_then(|text| Classes::parse(text).ok())
    {
        return Ok(known);
    }
    let launch = engine.launch_other(&engine.path)?;
    launch.write(toolyard_godot::path::SETTINGS, "config_version=5\n")?;
    let (script, facts) = (launch.write("dump.gd", DUMP_SCRIPT)?, launch.scratch().join("facts"));
    let process = launch
        .with(["--script".as_ref(), script.as_os_str(), "--".as_ref(), facts.as_os_str()])
        .headless()?;
    let end = process.finish(&Deadline::after(Duration::from_secs(60)));
    toolyard_godot::require!(end == End::Exited(0), Unavailable, "Godot {end}");
    let classes =
        Classes::parse(fs::read_to_string(facts).map_err(|cause| Error::io("the class facts", &cause))?)?;
    remember(project, &name, classes.text());
    Ok(classes)
}

impl State {
    fn engine(&mut self, cx: &Context) -> Result<Engine> {
        if let Some(engine) = &self.engine {
            return Ok(engine.clone());
        }
        let (options, project) = (&cx.shared.options, &cx.view.project);
        let guardian = options
            .guardian
            .clone()
            .ok_or_else(|| error!(Unavailable, "this server was set up to run no engine"))?;
        let engine = Engine::find(options.godot.as_deref(), guardian)?;
        let (major, minor) = project.classes().engine.version;
        if !engine.version.starts_with(&format!("{major}.{minor}.")) {
            match classes(&engine, project) {
                Ok(own) => project.set_classes(own),
                Err(error) => tracing::warn!("the class facts stay those of Godot {major}.{minor}: {error}"),
            }
        }
        Ok(self.engine.insert(engine).clone())
    }

    /// An editor that is open does it, since two would write the same caches.
    fn import(&mut self, cx: &Context, milliseconds: u64) -> Result<(End, Log)> {
        let (engine, project) = (self.engine(cx)?, &cx.view.project);
        cx.shared.workers.dismiss();
        let before = Versions::imported(&project.view());
        let (end, log) = match Editor::find(cx)? {
            Some(editor) => (
                End::Exited(0),
                take_log(&mut editor.change(
                    "scan",
                    json!({"tabs": false, "with_log": true}),
                    milliseconds,
                    "editor.status.get",
                )?),
            ),
            None => {
                let deadline = cx.asked.within(milliseconds);
                let pass = || {
                    let (_kept, process) = (
                        KeptSettings::new(project),
                        engine.launch(project.folder())?.with(["--import"]).headless()?,
                    );
                    Ok((process.finish(&deadline), std::mem::take(&mut *process.log())))
                };
                // Plugins, and the formats that they add, work only once their classes are known.
                let has_plugins = cx
                    .view
                    .setting(toolyard_godot::settings::PLUGINS)
                    .is_some_and(|all| all.items().iter().any(|one| !one.to_string().contains("/toolyard/")));
                (has_plugins && !has_cache(project)).then(pass).transpose()?;
                pass()?
            }
        };
        // Sidecars are the import's own work. Anything else that changed meanwhile may have been missed.
        let after = Versions::imported(&project.view());
        if end == End::Exited(0) && before.changes(&after).all(|(.., kind)| kind == Kind::Sidecar) {
            remember(project, IMPORTED, self.imported.insert(engine.version + &after.digest()));
        }
        Ok((end, log))
    }

    fn is_imported(&self, engine: &Engine, view: &View) -> bool {
        let (now, project) =
            (Some(engine.version.clone() + &Versions::imported(view).digest()), &view.project);
        (self.imported == now || fs::read_to_string(project.state().join(IMPORTED)).ok() == now)
            && has_cache(project)
    }
}

fn has_cache(project: &Project) -> bool {
    [".godot", "godot"]
        .iter()
        .any(|cache| project.folder().join(cache).join("global_script_class_cache.cfg").exists())
}

impl Engines {
    pub(crate) fn engine(&self, cx: &Context) -> Result<Engine> {
        self.0.lock().engine(cx)
    }

    /// The engine, once the project is imported. Without that, named classes, UIDs and assets do not load.
    pub(crate) fn prepared(&self, cx: &Context) -> Result<Engine> {
        let mut state = self.0.lock();
        let engine = state.engine(cx)?;
        if state.is_imported(&engine, &cx.view) {
            return Ok(engine);
        }
        let (end, log) = state.import(cx, IMPORT_MS)?;
        match end {
            End::Exited(0) => Ok(engine),
            End::Stopped => Err(error!(Timeout, "importing the project took over {} s", IMPORT_MS / 1000)),
            end => {
                Err(cx
                    .with_diagnostics(error!(Unavailable, "importing the project failed: Godot {end}"), &log))
            }
        }
    }

    /// Imports, whether that is due or not.
    pub(crate) fn import(&self, cx: &Context, milliseconds: u64) -> Result<(End, Log)> {
        self.0.lock().import(cx, milliseconds)
    }
}
