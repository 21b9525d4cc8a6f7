//! How signals are wired.

use foldhash::HashMap;
use toolyard_gdscript::{Kind as Member, Role};

use super::prelude::*;
use crate::usage::{self, Owner};

pub(super) fn tools() -> Vec<Declared> {
    vec![Declared::read::<_, Page>("project.signals.get", EVERY, signals)]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Shown {
    Signals,
    Problems,
    UndeclaredConnections,
}

/// One connection or emission.
struct Wire {
    signal: Name,
    owner: Owner,
    file: Arc<File>,
    line: u32,
    how: How,
}

#[derive(PartialEq)]
enum How {
    /// By the section at this position. The flags say whether the signal and the method exist, where that is known.
    Scene {
        at: usize,
        has_signal: Option<bool>,
        has_method: Option<bool>,
        receiver: Vec<Name>,
    },
    Code,
    Emission,
}

impl How {
    fn name(&self) -> &'static str {
        match self {
            Self::Scene { .. } => "scene_connection",
            Self::Code => "code_connection",
            Self::Emission => "emission",
        }
    }
}

fn wires(view: &View, file: &Arc<File>, wanted: Option<&str>, found: &mut Vec<Wire>) {
    let is_wanted = |signal: &str| wanted.is_none_or(|wanted| wanted == signal);
    let mut add = |signal: &Name, owner, line, how| {
        found.push(Wire { signal: signal.clone(), owner, file: Arc::clone(file), line, how })
    };
    for used in file
        .script()
        .iter()
        .flat_map(|script| &script.uses)
        .filter(|used| matches!(used.role, Role::Connect | Role::Emit) && is_wanted(&used.name))
    {
        add(
            &used.name,
            Owner::of(view, file, used),
            used.line,
            if used.role == Role::Emit { How::Emission } else { How::Code },
        );
    }
    let Some(scene) = file.scene() else { return };
    for (at, connection) in scene.connections().filter(|(_, connection)| is_wanted(&connection.signal)) {
        let [(sender, owner), (receiver, _)] = usage::ends(view, scene, connection);
        let has_signal = if owner == Owner::Unknown {
            sender.filter(|sender| !view.is_open(sender)).map(|_| false)
        } else {
            Some(true)
        };
        let has_method = receiver.as_ref().and_then(|receiver| view.has_method(receiver, &connection.method));
        let receiver =
            receiver.into_iter().flat_map(|receiver| receiver.scripts).map(|source| source.path).collect();
        add(
            &connection.signal,
            owner,
            scene.sections()[at].line(),
            How::Scene { at, has_signal, has_method, receiver },
        );
    }
}

impl Wire {
    fn show(&self) -> Json {
        let mut shown = json!({"file": self.file.path, "line": self.line, "confidence": if self.owner == Owner::Unknown { "inferred" } else { "exact" }});
        if let How::Scene { at, has_method, .. } = self.how
            && let Some((_, connection)) =
                self.file.scene().and_then(|scene| scene.connections().find(|(other, _)| *other == at))
        {
            let handler = has_method.map_or("unverified", |has| if has { "found" } else { "missing" });
            for (key, text) in [
                ("from", super::prelude::shown(&connection.from)),
                ("to", super::prelude::shown(&connection.to)),
                ("method", &connection.method),
                ("handler", handler),
            ] {
                shown[key] = text.into();
            }
        } else {
            shown["text"] = super::scripts::line(&self.file, self.line).into();
        }
        shown
    }

    fn concerns(&self, script: &str) -> bool {
        self.file.path == script
            || self.owner == Owner::Script(script.into())
            || matches!(&self.how, How::Scene { receiver, .. } if receiver.iter().any(|path| path == script))
    }
}

/// List the scripts' signals with their connections and emissions (the default), faults in that wiring, or
/// connections to the engine's signals.
#[derive(Deserialize, JsonSchema)]
struct Signals {
    view: Option<Shown>,
    signal: Option<String>,
    script: Option<String>,
}

fn signals(cx: &mut Context, Signals { view, signal, script }: Signals) -> Result<Json> {
    let script = script.map(|script| cx.file(&script)).transpose()?.map(|file| file.path.clone());
    let (answer, wires) =
        (cx.coverage(json!({})), cx.gather(|view, file, found| wires(view, file, signal.as_deref(), found)));
    // By signal, and by the script that declares it where that is known.
    let mut wired = HashMap::<_, Vec<&Wire>>::default();
    for wire in wires.iter().filter(|wire| wire.owner != Owner::Engine) {
        wired
            .entry((&wire.signal, if let Owner::Script(path) = &wire.owner { Some(path) } else { None }))
            .or_default()
            .push(wire);
    }
    let of = |signal, path| {
        [Some(path), None]
            .into_iter()
            .filter_map(|path| wired.get(&(signal, path)))
            .flatten()
            .copied()
            .collect::<Vec<_>>()
    };
    let chosen = wires
        .iter()
        .filter(|wire| !wire.signal.is_empty() && script.as_ref().is_none_or(|script| wire.concerns(script)));
    let labelled = |(kind, wire): &(&str, &Wire)| {
        let mut shown = wire.show();
        (shown["kind"], shown["signal"]) = (json!(kind), json!(wire.signal));
        shown
    };
    match view.unwrap_or(Shown::Signals) {
        Shown::UndeclaredConnections => {
            let undeclared =
                chosen.filter(|wire| wire.how != How::Emission && !matches!(wire.owner, Owner::Script(_)));
            let listed: Vec<_> = undeclared
                .map(|wire| (if wire.owner == Owner::Engine { "engine" } else { "unknown" }, wire))
                .collect();
            Ok(cx.paged(answer, "connections", &listed, labelled))
        }
        Shown::Problems => {
            let heard: foldhash::HashSet<_> = wired
                .iter()
                .filter(|(_, wires)| wires.iter().any(|wire| wire.how != How::Emission))
                .map(|(key, _)| *key)
                .collect();
            let fault = |wire: &Wire| match (&wire.how, &wire.owner) {
                (How::Scene { has_signal: Some(false), .. }, _) => Some("connected_never_declared"),
                (How::Scene { has_method: Some(false), .. }, _) => Some("missing_handler"),
                (How::Emission, Owner::Script(path))
                    if ![Some(path), None].into_iter().any(|path| heard.contains(&(&wire.signal, path))) =>
                {
                    Some("emitted_never_connected")
                }
                _ => None,
            };
            Ok(cx.paged(
                answer,
                "problems",
                &chosen.filter_map(|wire| Some((fault(wire)?, wire))).collect::<Vec<_>>(),
                labelled,
            ))
        }
        Shown::Signals => {
            let files = cx
                .view
                .index()
                .files
                .iter()
                .filter(|file| script.as_ref().is_none_or(|script| file.path == script));
            let symbols = files
                .filter_map(|file| Some((&file.path, file.script()?)))
                .flat_map(|(path, script)| script.symbols.iter().map(move |symbol| (path, symbol)));
            let declared = symbols.filter_map(|(path, symbol)| {
                if let Member::Signal(parameters) = &symbol.kind {
                    Some((path, symbol, parameters))
                } else {
                    None
                }
            });
            let declared: Vec<_> = declared
                .filter(|(_, symbol, _)| signal.as_ref().is_none_or(|signal| symbol.name == signal))
                .collect();
            Ok(cx.paged(answer, "signals", &declared, |&(path, symbol, parameters)| {
                let (mut shown, wires) = (json!({"name": symbol.name, "script": path, "line": symbol.line, "parameters": parameters}), of(&symbol.name, path));
                for key in ["scene_connection", "code_connection", "emission"] {
                    let own = || wires.iter().filter(|wire| wire.how.name() == key);
                    (shown[format!("{key}s")], shown[format!("{key}_count")]) = (own().take(50).map(|wire| wire.show()).collect(), own().count().into());
                }
                shown
            }))
        }
    }
}
