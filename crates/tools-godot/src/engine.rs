//! The project's engine: importing when that is due, and one worker that is kept warm.

use std::{
    fs,
    path::Path,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde_json::json;
use toolyard_engine::{End, Engine, Log, Process, Request, Worker};
use toolyard_godot::{Kind, Project, Result, error};

use crate::{Json, Options, context::Context, versions::Versions};

const IMPORT_DEADLINE: Duration = Duration::from_secs(600);
/// How long an unused worker is kept.
const IDLE: Duration = Duration::from_secs(300);
/// In the state folder: the engine's version and a digest of [`Versions::imported`] after the last import.
const IMPORTED: &str = "imported";

/// One call at a time has it.
#[derive(Default)]
pub(crate) struct Engines(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    engine: Option<Engine>,
    imported: Option<String>,
    warm: Option<Warm>,
    has_reaper: bool,
}

struct Warm {
    worker: Worker,
    /// As they were when it started.
    versions: Versions,
    used: Instant,
}

impl State {
    fn engine(&mut self, options: &Options) -> Result<Engine> {
        let guardian = || {
            options
                .guardian
                .clone()
                .ok_or_else(|| error!(Unavailable, "this server was set up to run no engine"))
        };
        let engine =
            self.engine.clone().map_or_else(|| Engine::find(options.godot.as_deref(), guardian()?), Ok)?;
        Ok(self.engine.insert(engine).clone())
    }

    fn import(&mut self, engine: &Engine, project: &Arc<Project>) -> Result<(End, Log)> {
        self.warm = None;
        let before = Versions::imported(project);
        let (end, log) =
            Process::start(engine, &["--path".as_ref(), project.folder().as_ref(), "--import".as_ref()])?
                .finish(IMPORT_DEADLINE);
        // Sidecars are the import's own work. Anything else that changed meanwhile may have been missed.
        let after = Versions::imported(project);
        let is_steady = before.changes(&after).all(|(.., kind)| kind == Kind::Sidecar);
        if end == End::Exited(0) && is_steady {
            let done = self.imported.insert(engine.version.clone() + &after.digest());
            _ = project.make_state().map(|state| {
                toolyard_files::private::replace(&state.join(IMPORTED), |file| {
                    std::io::Write::write_all(file, done.as_bytes())
                })
            });
        }
        Ok((end, log))
    }

    /// Without an import, named classes, UIDs and assets do not load.
    fn prepared(&mut self, cx: &Context) -> Result<Engine> {
        let (engine, project) = (self.engine(&cx.shared.options)?, &cx.view.project);
        let now = Some(engine.version.clone() + &Versions::imported(project).digest());
        let is_known = self.imported == now || fs::read_to_string(project.state().join(IMPORTED)).ok() == now;
        if !is_known
            || ![".godot", "godot"]
                .iter()
                .any(|cache| project.folder().join(cache).join("global_script_class_cache.cfg").exists())
        {
            match self.import(&engine, project)? {
                (End::Stopped, _) => {
                    return Err(error!(
                        Timeout,
                        "importing the project took over {} s",
                        IMPORT_DEADLINE.as_secs()
                    ));
                }
                (End::Exited(0), _) => {}
                (End::Exited(status), mut log) => {
                    return Err(error!(Unavailable, "importing the project failed, with status {status}")
                        .with("diagnostics", cx.diagnostics(&mut log)));
                }
            }
        }
        Ok(engine)
    }
}

impl Engines {
    /// The engine, once the project is imported.
    pub(crate) fn prepared(&self, cx: &Context) -> Result<Engine> {
        self.0.lock().prepared(cx)
    }

    /// Imports, whether that is due or not.
    pub(crate) fn import(&self, cx: &Context) -> Result<(End, Log)> {
        let mut state = self.0.lock();
        let engine = state.engine(&cx.shared.options)?;
        state.import(&engine, &cx.view.project)
    }

    /// Asks the warm worker. One is kept only while no file has changed and it has met no error, since it remembers
    /// what it has loaded; so it answers as a fresh one would.
    pub(crate) fn ask(&self, cx: &Context, request: &Request<'_>, deadline: Duration) -> Result<(Json, Log)> {
        let (mut state, project) = (self.0.lock(), &cx.view.project);
        let (engine, versions) = (state.prepared(cx)?, Versions::of(project));
        let warm = state.warm.take().filter(|warm| warm.versions == versions).map(|warm| warm.worker);
        let warm = warm.and_then(|mut worker| worker.is_running().then_some(worker));
        let mut worker = warm.map_or_else(|| Worker::start(&engine, project.folder()), Ok)?;
        let (answer, mut log) = cx.answer_of(worker.ask(request, deadline))?;
        if log.diagnostics().is_empty() {
            state.warm = Some(Warm { worker, versions, used: Instant::now() });
            if !std::mem::replace(&mut state.has_reaper, true) {
                let state = Arc::downgrade(&self.0);
                std::thread::spawn(move || reap(&state));
            }
        }
        Ok((answer, log))
    }
}

/// Ends the worker whenever it has been idle for long.
fn reap(state: &Weak<Mutex<State>>) {
    while let Some(state) = state.upgrade() {
        drop(state.lock().warm.take_if(|warm| warm.used.elapsed() > IDLE));
        drop(state);
        std::thread::sleep(IDLE / 10);
    }
}

impl Context {
    /// As many as fit in half of the answer.
    pub(crate) fn diagnostics(&self, log: &mut Log) -> Json {
        self.some(2, log.diagnostics().into_iter().map(|one| json!(one))).into()
    }

    /// A worker's answer, or its error with what the engine said.
    pub(crate) fn answer_of(&self, (answer, mut log): (Result<Json>, Log)) -> Result<(Json, Log)> {
        match answer {
            Ok(answer) => Ok((answer, log)),
            Err(error) => Err(error.with("diagnostics", self.diagnostics(&mut log))),
        }
    }
}

/// Copies a folder, but for links and for the folders that `skips` names.
pub(crate) fn copy(from: &Path, to: &Path, skips: &dyn Fn(&Path) -> bool) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in from.read_dir()? {
        let entry = entry?;
        let (kind, source, target) = (entry.file_type()?, entry.path(), to.join(entry.file_name()));
        if kind.is_dir() && !skips(&source) {
            copy(&source, &target, skips)?;
        } else if kind.is_file() {
            fs::copy(source, target)?;
        }
    }
    Ok(())
}
