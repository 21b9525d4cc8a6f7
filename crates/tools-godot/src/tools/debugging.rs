//! An editor that the server starts, for its language server and its debug adapter.

mod adapter;
mod language;

use std::{
    fs,
    net::{Ipv4Addr, TcpListener},
    ops::ControlFlow,
    sync::OnceLock,
    time::Duration,
};

use parking_lot::Mutex;
use toolyard_engine::{Deadline, Fault, Guest, Process};
use toolyard_godot::Error;

use self::{adapter::Adapter, language::Language};
use super::prelude::*;
use crate::{
    engine::IMPORT_MS,
    rewriting::KeptSettings,
    sessions::{Job, Session},
    versions::Versions,
};

const COMMAND_MS: u64 = 30_000;
/// It has none of the user's settings, with which it might save their scenes or reach the network.
const SETTINGS: &str = "[gd_resource type=\"EditorSettings\" format=3]\n\n[resource]\nrun/auto_save/save_before_running = false\n\
    interface/scene_tabs/restore_scenes_on_load = false\nnetwork/connection/network_mode = 0\n\
    interface/editor/unfocused_low_processor_mode_sleep_usec = 10000\n";

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::engine("editor.session.start", RUNTIME, Effect::Add, start),
        Declared::engine("editor.session.stop", RUNTIME, Effect::Replace, stop),
        Declared::engine("debug.command", RUNTIME, Effect::Add, command),
        Declared::read::<_, Nothing>("debug.session.get", RUNTIME, get),
    ]
}

pub(crate) struct Managed {
    guest: Guest,
    /// Of the files, when it last took them in.
    versions: Mutex<Versions>,
    clients: OnceLock<(Language, Adapter)>,
}

impl Job for Managed {
    const KIND: (&str, &str) = ("editor", "editor.session.start");

    fn process(&self) -> &Process {
        &self.guest.process
    }
}

impl Managed {
    fn refresh(&self, paths: &[String], deadline: &Deadline) -> Result<(), Fault> {
        self.guest
            .follow(("refresh", &json!({"paths": paths}), false), deadline, |_| ControlFlow::Continue(()))
            .map(drop)
    }

    /// Has it take in the files that have changed.
    fn catch_up(&self, cx: &Context) -> Result<(), Fault> {
        let (mut versions, now) = (self.versions.lock(), Versions::of(&cx.view));
        let changed: Vec<_> = versions.changes(&now).map(|(_, path, _)| format!("res://{path}")).collect();
        if !changed.is_empty() {
            self.refresh(&changed, &cx.asked.within(IMPORT_MS))?;
        }
        *versions = now;
        Ok(())
    }

    fn explain(&self, cx: &Context, fault: Fault) -> Error {
        match fault {
            Fault::Refused(error) => error,
            Fault::Lost => cx.with_diagnostics(
                error!(
                    Unavailable,
                    "the editor {}; editor.session.start starts another",
                    self.process().stop()
                ),
                &self.process().log(),
            ),
            Fault::Late => error!(Timeout, "the editor did not answer in time"),
        }
    }
}

fn record(session: &Session<Managed>) -> Json {
    let mut record = session.record();
    record["debug"] = session.job.clients.get().map(|(_, adapter)| adapter.state()).into();
    record
}

/// Start a headless editor of the server's own, for debug.command. It is not the user's editor.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Start {
    #[schemars(range(min = 1, max = 14400))]
    lifetime_seconds: Option<u64>,
}

fn start(cx: &mut Context, Start { lifetime_seconds }: Start) -> Result<Json> {
    let (engine, project) = (cx.shared.engines.prepared(cx)?, &cx.view.project);
    let listeners =
        (0..3).map(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0))).collect::<std::io::Result<Vec<_>>>();
    let ports = listeners.and_then(|all| {
        all.iter().map(|one| Ok(one.local_addr()?.port())).collect::<std::io::Result<Vec<_>>>()
    });
    let ports = ports.map_err(|cause| error!(Unavailable, "no loopback port can be opened: {cause}"))?;
    let (mut launch, _kept) = (engine.launch(project.folder())?, KeptSettings::new(project));
    let (folder, version) =
        (launch.own_settings(), engine.version.split('.').take(2).collect::<Vec<_>>().join("."));
    let written = fs::create_dir_all(&folder)
        .and_then(|()| fs::write(folder.join(format!("editor_settings-{version}.tres")), SETTINGS));
    written.map_err(|cause| Error::io("the temporary folder", &cause))?;
    let launch = launch.with(
        format!(
            "--editor --lsp-port {} --dap-port {} --debug-server tcp://127.0.0.1:{}",
            ports[0], ports[1], ports[2]
        )
        .split(' '),
    );
    let begin = || {
        Ok(Managed {
            versions: Versions::of(&cx.view).into(),
            guest: Guest::editor(launch)?,
            clients: OnceLock::new(),
        })
    };
    let session = cx.shared.managed.start(&cx.principal, lifetime_seconds.unwrap_or(3600), begin, |_| {})?;
    let (managed, deadline) = (&session.job, cx.asked.within(IMPORT_MS));
    let connect = || {
        managed.refresh(&[], &deadline)?;
        let (deadline, pause) =
            (deadline.within(Duration::from_millis(COMMAND_MS)), Duration::from_millis(20));
        let language =
            deadline.poll(pause, || Language::connect(ports[0], project.folder()).ok()).ok_or(Fault::Late)?;
        let adapter =
            deadline.poll(pause, || Adapter::connect(ports[1], project.folder()).ok()).ok_or(Fault::Late)?;
        language
            .initialize(&deadline)
            .and_then(|()| adapter.initialize(&deadline))
            .map(|()| (language, adapter))
    };
    let clients = connect()
        .map_err(|fault| managed.explain(cx, fault))
        .inspect_err(|_| _ = managed.process().stop())?;
    _ = managed.clients.set(clients);
    Ok(record(&session))
}

/// End that editor, and any game that it debugs.
#[derive(Deserialize, JsonSchema)]
struct Stop {
    session: Option<String>,
}

fn stop(cx: &mut Context, Stop { session }: Stop) -> Result<Json> {
    let session = cx.shared.managed.get(&cx.principal, session.as_deref())?;
    // The game leaves the editor's process group.
    _ = session.job.clients.get().map(|(_, adapter)| adapter.stop(&cx.asked.within(2000)));
    session.job.process().stop();
    Ok(record(&session))
}

/// Give the debugger's state: its breakpoints, where the game has stopped, and its last output.
#[derive(Deserialize, JsonSchema)]
struct Get {
    session: Option<String>,
}

fn get(cx: &mut Context, Get { session }: Get) -> Result<Json> {
    match session {
        Some(id) => Ok(record(&*cx.shared.managed.get(&cx.principal, Some(&id))?)),
        None => Ok(
            json!({"sessions": cx.some(1, cx.shared.managed.of(&cx.principal).iter().rev().map(|session| record(session)))}),
        ),
    }
}

/// One key, with its fields: diagnostics{path}, with warnings; symbols{path}; breakpoints{path, lines}; launch{scene?};
/// stopped{timeoutMs?}, which waits and gives the stack and locals; stack{}; scopes{frame?}; variables{reference};
/// next{}, step_in{} and step_out{}, which answer as `stopped` does; continue{}; pause{}; stop{}
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", rename_all_fields = "camelCase")]
#[schemars(with = "std::collections::BTreeMap<String, serde_json::Map<String, Json>>")]
enum Order {
    Diagnostics { path: String },
    Symbols { path: String },
    Breakpoints { path: String, lines: Vec<u32> },
    Launch { scene: Option<String> },
    Stopped { timeout_ms: Option<Wait> },
    Stack {},
    Scopes { frame: Option<u64> },
    Variables { reference: u64 },
    Next {},
    StepIn {},
    StepOut {},
    Continue {},
    Pause {},
    Stop {},
}

/// Ask the language server, or drive the debugger, of the editor that editor.session.start started. Lines
/// count from 1.
#[derive(Deserialize, JsonSchema)]
struct Command {
    command: Order,
    session: Option<String>,
}

fn command(cx: &mut Context, Command { command, session }: Command) -> Result<Json> {
    let session = cx.shared.managed.get(&cx.principal, session.as_deref())?;
    let (managed, deadline) = (&session.job, cx.asked.within(COMMAND_MS));
    let (language, adapter) =
        managed.clients.get().ok_or_else(|| error!(Unavailable, "that editor is not ready"))?;
    let script = |given: &str| {
        let (file, _) = (cx.file(given)?, cx.address(given, &["gd"])?);
        Ok((file.path.clone(), cx.view.text(&file)?.trim_start_matches('\u{feff}').to_owned()))
    };
    let list = |key: &str, items: Vec<Json>| json!({"total": items.len(), key: cx.some(1, items)});
    let current = || managed.catch_up(cx);
    let outcome = match command {
        Order::Diagnostics { path } => script(&path).map(|(path, text)| {
            current()
                .and_then(|()| language.diagnostics(&path, &text, &deadline))
                .map(|all| list("diagnostics", all))
        })?,
        Order::Symbols { path } => script(&path).map(|(path, text)| {
            current().and_then(|()| language.symbols(&path, &text, &deadline)).map(|all| list("symbols", all))
        })?,
        Order::Breakpoints { path, lines } => {
            let (path, text) = script(&path)?;
            let outside = lines.iter().find(|&&line| line == 0 || line as usize > text.lines().count());
            require!(outside.is_none(), InvalidInput, "{path} has no line {}", outside.unwrap_or(&0));
            current().and_then(|()| adapter.set_breakpoints(&path, &lines, &deadline))
        }
        Order::Launch { scene } => cx
            .scene_or_main(scene.as_deref())
            .map(|scene| current().and_then(|()| adapter.launch(&scene, &deadline)))?,
        Order::Stopped { timeout_ms } => adapter.stopped(
            &cx.asked.within(Wait::or(timeout_ms, 10_000)),
            &cx.asked.within(Wait::or(timeout_ms, 10_000) + COMMAND_MS),
        ),
        Order::Stack {} => adapter.stack(&deadline).map(|all| list("frames", all)),
        Order::Scopes { frame } => {
            adapter.scopes(frame.unwrap_or(0), &deadline).map(|all| list("scopes", all))
        }
        Order::Variables { reference } => {
            adapter.variables(reference, &deadline).map(|all| list("variables", all))
        }
        Order::Next {} => adapter.step("next", &deadline),
        Order::StepIn {} => adapter.step("stepIn", &deadline),
        Order::StepOut {} => adapter.step_out(&deadline),
        Order::Continue {} => adapter.resume("continue", &deadline),
        Order::Pause {} => adapter.pause(&deadline),
        Order::Stop {} => adapter.stop(&deadline),
    };
    outcome.map_err(|fault| managed.explain(cx, fault))
}
