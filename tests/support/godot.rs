use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Stdio, text, toolyard};

/// A Godot project on disk, for as long as a clone of this lives.
#[derive(Clone)]
pub struct Game(Arc<TempDir>);

/// A server on stdio for a project of its own.
pub struct Godot {
    pub server: Stdio,
    pub game: Game,
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() && !path.is_symlink() { files_in(&path) } else { vec![path] })
        .collect()
}

impl Game {
    /// Each file starts with a line `== PATH`. There is a project.godot, unless one is given.
    pub fn new(files: &str) -> Self {
        let game = Self(TempDir::new().unwrap().into());
        game.write("project.godot", "config_version=5\n\n[application]\n\nconfig/name=\"Game\"\n");
        for (path, text) in format!("\n{files}")
            .split("\n== ")
            .skip(1)
            .map(|file| file.split_once('\n').unwrap_or((file, "")))
        {
            game.write(path, format!("{}\n", text.trim_end()));
        }
        game
    }

    /// The demo's.
    pub fn sample() -> Self {
        Self::copy_of(concat!(env!("CARGO_MANIFEST_DIR"), "/src/demo/game").as_ref())
    }

    pub fn copy_of(project: &Path) -> Self {
        let game = Self::new("");
        files_in(project).iter().for_each(|file| {
            game.write(file.strip_prefix(project).unwrap().to_str().unwrap(), fs::read(file).unwrap())
        });
        game
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join("my game").join(name)
    }

    /// A path outside the project, that goes with it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Every file but ours.
    pub fn files(&self) -> BTreeMap<String, String> {
        let name = |file: &PathBuf| file.strip_prefix(self.path("")).unwrap().display().to_string();
        let all = files_in(&self.path("")).into_iter().filter(|file| !name(file).starts_with(".godot-mcp"));
        all.map(|file| (name(&file), String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).into()))
            .collect()
    }

    pub fn command(&self, flags: &[&str]) -> Command {
        let mut command = toolyard(&["godot", "serve", "--project"]);
        command.arg(self.path("")).args(flags);
        command
    }

    pub fn serve(&self, flags: &[&str]) -> Godot {
        Godot { server: Stdio::start(&mut self.command(flags)), game: self.clone() }
    }
}

impl Godot {
    pub fn with(files: &str) -> Self {
        Game::new(files).serve(&["--profile", "full"])
    }

    /// The answer, without a core tool's envelope; or the code and message of the error.
    pub fn attempt(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let reply = self.server.call(tool, arguments);
        let answer: Value = serde_json::from_str(text(&reply)).unwrap();
        match reply["result"]["isError"] == true {
            true => {
                Err(format!("{}: {}", answer["code"].as_str().unwrap(), answer["message"].as_str().unwrap()))
            }
            false => Ok(answer.get("data").cloned().unwrap_or(answer)),
        }
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        match self.attempt(tool, arguments) {
            Ok(answer) => answer,
            Err(error) => panic!("{tool}: {error}"),
        }
    }

    /// The call must fail with this in its error, and change nothing.
    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, cause: &str) {
        // An editor that is open keeps its cache as it likes.
        let files = |game: &Game| {
            game.files()
                .into_iter()
                .filter(|(path, _)| !path.starts_with(".godot/editor/"))
                .collect::<Vec<_>>()
        };
        let (before, error) = (files(&self.game), self.attempt(tool, arguments).expect_err(cause));
        assert!(error.contains(cause), "{tool}: {error}");
        let changed: Vec<_> = files(&self.game).into_iter().filter(|file| !before.contains(file)).collect();
        assert!(changed.is_empty() && files(&self.game).len() == before.len(), "{tool} changed {changed:?}");
    }

    #[track_caller]
    pub fn edit(&mut self, path: &str, operations: Value) -> Value {
        self.call("project.batch.apply", json!({"files": [{"path": path, "operations": operations}]}))
    }

    #[track_caller]
    pub fn refuses(&mut self, path: &str, operation: Value, cause: &str) {
        self.fails(
            "project.batch.apply",
            json!({"files": [{"path": path, "operations": [operation]}]}),
            cause,
        );
    }

    /// Some fields of each item in one of an answer's lists, as a line of text.
    #[track_caller]
    pub fn list(&mut self, tool: &str, arguments: Value, list: &str, fields: &[&str]) -> Vec<String> {
        let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let line = |item: &Value| {
            fields
                .iter()
                .map(|field| word(item.pointer(&format!("/{field}")).unwrap_or(&Value::Null)))
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.call(tool, arguments)[list].as_array().unwrap().iter().map(line).collect()
    }
}
