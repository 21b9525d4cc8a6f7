//! What the tests with a real Godot share.
#![allow(unreachable_pub)]

use std::{fs, path::PathBuf, process::Command};

use base64::{Engine, prelude::BASE64_STANDARD};
use image::RgbImage;
use serde_json::{Value, json};

use crate::support::{Game, Godot, Stdio, message};

pub fn program() -> PathBuf {
    std::env::var_os("GODOT").expect("$GODOT is not set; run `cargo xtask outside`").into()
}

pub fn sample() -> Game {
    Game::sample()
}

/// Keeps a server or an engine away from the user's display and folders.
pub fn isolate<'c>(command: &'c mut Command, game: &Game) -> &'c mut Command {
    let folders = ["CONFIG", "DATA", "CACHE"].map(|kind| (format!("XDG_{kind}_HOME"), game.beside(kind)));
    fs::create_dir_all(game.beside("tmp")).unwrap();
    command
        .envs(folders)
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("TMPDIR", game.beside("tmp"))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
}

pub fn serve_by(mut command: Command, game: &Game) -> Godot {
    command
        .args(["--profile", "full", "--allow-scripts", "--godot"])
        .arg(program())
        .env("API_SECRET", "hidden");
    Godot { server: Stdio::start(isolate(&mut command, game)), game: game.clone() }
}

pub fn serve(game: &Game) -> Godot {
    serve_by(game.command(&[]), game)
}

#[track_caller]
pub fn place(answer: &Value) -> (&str, u64) {
    let first = &answer["diagnostics"][0];
    first["path"].as_str().zip(first["line"].as_u64()).unwrap_or_else(|| panic!("{answer}"))
}

/// The engines, Xvfbs and guardians that this project's servers have started.
pub fn processes(game: &Game) -> usize {
    let own = format!("TMPDIR={}", game.beside("tmp").display());
    let all = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| fs::read_to_string(entry.path().join("environ")).ok());
    all.filter(|variables| variables.contains(&own) && variables.contains("GODOT_SILENCE_ROOT_WARNING"))
        .count()
}

impl Godot {
    /// A call's answer, and the picture that comes with it.
    #[track_caller]
    pub fn look(&mut self, tool: &str, arguments: Value) -> (Value, RgbImage) {
        let reply = self.server.call(tool, arguments);
        let data = reply["result"]["content"][1]["data"].as_str().unwrap_or_else(|| panic!("{reply}"));
        let picture = image::load_from_memory(&BASE64_STANDARD.decode(data).unwrap()).unwrap();
        (serde_json::from_str(crate::support::text(&reply)).unwrap(), picture.into_rgb8())
    }

    #[track_caller]
    pub fn artifact(&mut self, uri: &str) -> Vec<u8> {
        let reply = self.server.request(&message(1, "resources/read", json!({"uri": uri})));
        BASE64_STANDARD
            .decode(reply["result"]["contents"][0]["blob"].as_str().unwrap_or_else(|| panic!("{reply}")))
            .unwrap()
    }

    /// A property of the running game, without its tag.
    #[track_caller]
    pub fn live(&mut self, node: &str, property: &str) -> Value {
        self.call("runtime.properties.get", json!({"node": node, "properties": [property]}))["properties"]
            [property]["value"]
            .take()
    }
}

/// Each of `expected`'s fields, at any depth, must be the answer's.
#[track_caller]
pub fn has(answer: &Value, expected: Value) {
    fn is_within(expected: &Value, found: &Value) -> bool {
        match (expected, found) {
            (Value::Object(fields), _) => fields.iter().all(|(key, field)| is_within(field, &found[key])),
            (Value::Array(items), Value::Array(others)) => {
                items.len() == others.len()
                    && items.iter().zip(others).all(|(item, other)| is_within(item, other))
            }
            (Value::Number(number), Value::Number(other)) => {
                (number.as_f64().unwrap() - other.as_f64().unwrap()).abs() < 0.01
            }
            _ => expected == found,
        }
    }
    assert!(is_within(&expected, answer), "expected {expected}\n     got {answer}");
}
