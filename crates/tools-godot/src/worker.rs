//! The one engine that is kept warm.
//!
//! An engine remembers what it has loaded, so one that was used serves only until a file changes. After a pause it is
//! swapped for an unused one, which outlasts any change but to what its autoloads have loaded. So it answers as a
//! fresh engine would, and the check that follows an edit need not wait for a start.

use std::{
    ops::ControlFlow,
    path::Path,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde_json::json;
use toolyard_engine::{Deadline, Engine, Fault, Guest, Log, Reply};
use toolyard_godot::{Kind, Project, Result, View, error, path::has_extension};

use crate::{Json, context::Context, versions::Versions};

/// How long a used worker is kept for the next call.
const PAUSE: Duration = Duration::from_millis(500);
/// How long any is kept.
const IDLE: Duration = Duration::from_secs(300);

pub(crate) struct Worker {
    guest: Guest,
    /// Whether it has met an error, or has been given what is not on disk.
    pub(crate) is_spoiled: bool,
    /// What it printed at its start, once it has started.
    pub(crate) opening: Option<Log>,
}

impl Worker {
    pub(crate) fn start(engine: &Engine, folder: &Path) -> Result<Self> {
        Ok(Self { guest: Guest::worker(engine.launch(folder)?)?, is_spoiled: false, opening: None })
    }

    pub(crate) fn scratch(&self) -> &Path {
        self.guest.process.scratch()
    }

    /// The result, and all that was printed for it. After a timeout the worker has ended.
    pub(crate) fn ask(
        &mut self,
        cx: &Context,
        operation: &str,
        given: &Json,
        deadline: &Deadline,
    ) -> Result<(Reply, Log)> {
        if self.opening.is_none() {
            self.opening = Some(self.exchange(cx, "has_loaded", &json!({"paths": []}), deadline)?.1);
            self.is_spoiled = false;
        }
        self.exchange(cx, operation, given, deadline)
    }

    fn exchange(
        &mut self,
        cx: &Context,
        operation: &str,
        given: &Json,
        deadline: &Deadline,
    ) -> Result<(Reply, Log)> {
        let outcome = self.guest.follow((operation, given, true), deadline, |_| ControlFlow::Continue(()));
        let process = &self.guest.process;
        let outcome = outcome.map_err(|fault| match (fault, process) {
            (Fault::Refused(error), _) => error,
            (Fault::Lost, _) => error!(Internal, "before it answered, Godot {}", process.stop()),
            (Fault::Late, _) => {
                error!(
                    Timeout,
                    "Godot did not finish in {} ms, and {}; a script may loop forever",
                    deadline.length.as_millis(),
                    process.stop()
                )
            }
        });
        let log = std::mem::take(&mut *process.log());
        self.is_spoiled |= process.end().is_some() || !log.diagnostics().is_empty();
        match outcome {
            Ok(reply) => Ok((reply, log)),
            Err(error) => Err(cx.with_diagnostics(error, &log)),
        }
    }
}

#[derive(Default)]
pub(crate) struct Workers(Arc<Mutex<Option<Warm>>>);

struct Warm {
    worker: Worker,
    /// As they were when it started.
    versions: Versions,
    is_used: bool,
    asked: Instant,
    /// Its keeper ends when this is dropped.
    turn: Arc<()>,
}

impl Warm {
    fn start(engine: &Engine, view: &View, asked: Instant, turn: Arc<()>) -> Result<Self> {
        Ok(Self {
            versions: Versions::of(view),
            worker: Worker::start(engine, view.project.folder())?,
            is_used: false,
            asked,
            turn,
        })
    }

    fn is_current(&mut self, cx: &Context, now: &Versions, deadline: &Deadline) -> bool {
        if self.worker.is_spoiled || self.worker.guest.process.end().is_some() {
            return false;
        }
        let changed: Vec<_> = self.versions.changes(now).collect();
        if changed.is_empty() {
            return true;
        }
        // Settings, imports and named classes are read once, and no cache shows it.
        let is_plain = |(change, path, kind): &(&str, &toolyard_godot::Name, Kind)| {
            *change == "changed"
                && !matches!(kind, Kind::Asset | Kind::Sidecar)
                && !has_extension(path, &["godot", "cfg"])
        };
        let paths =
            json!({"paths": changed.iter().map(|(_, path, _)| format!("res://{path}")).collect::<Vec<_>>()});
        !self.is_used
            && changed.iter().all(is_plain)
            && self.versions.has_classes_of(now)
            && self
                .worker
                .ask(cx, "has_loaded", &paths, deadline)
                .is_ok_and(|(reply, _)| reply.json() == false)
            && self.worker.opening.as_ref().is_some_and(|log| log.diagnostics().is_empty())
    }
}

impl Workers {
    /// Lends the warm worker, to one call at a time.
    pub(crate) fn lend<T>(
        &self,
        cx: &Context,
        milliseconds: u64,
        work: impl FnOnce(&mut Worker, &Deadline) -> Result<T>,
    ) -> Result<T> {
        let (engine, project) = (cx.shared.engines.prepared(cx)?, &cx.view.project);
        let (mut slot, view) = (self.0.lock(), project.view());
        let (versions, deadline) = (Versions::of(&view), cx.asked.within(milliseconds));
        let mut warm = match slot
            .take()
            .and_then(|mut warm| warm.is_current(cx, &versions, &deadline).then_some(warm))
        {
            Some(warm) => Warm { versions, ..warm },
            None => {
                let warm = Warm::start(&engine, &view, Instant::now(), Arc::default())?;
                let (slot, turn, project) =
                    (Arc::downgrade(&self.0), Arc::downgrade(&warm.turn), Arc::clone(project));
                std::thread::spawn(move || keep(&slot, &turn, &engine, &project));
                warm
            }
        };
        let outcome = work(&mut warm.worker, &deadline);
        *slot = Some(Warm { is_used: true, asked: Instant::now(), ..warm });
        outcome
    }

    pub(crate) fn dismiss(&self) {
        *self.0.lock() = None;
    }
}

/// Swaps a worker that was used, and ends one that is idle.
fn keep(slot: &Weak<Mutex<Option<Warm>>>, turn: &Weak<()>, engine: &Engine, project: &Arc<Project>) {
    loop {
        std::thread::sleep(PAUSE / 5);
        let Some(slot) = slot.upgrade() else { return };
        let mut slot = slot.lock();
        if turn.strong_count() == 0 {
            return;
        }
        let is_due = |warm: &mut Warm| {
            warm.worker.is_spoiled || warm.asked.elapsed() > if warm.is_used { PAUSE } else { IDLE }
        };
        if let Some(Warm { worker, is_used, asked, turn, .. }) = slot.take_if(is_due) {
            drop(worker);
            *slot = is_used.then(|| Warm::start(engine, &project.view(), asked, turn).ok()).flatten();
        }
    }
}
