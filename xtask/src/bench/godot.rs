//! `toolyard godot` beside two servers that start the engine for each call.

mod engine;

use std::{
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Stdio,
    time::Instant,
};

use serde_json::{Value, json};
use tokio::process::Command;

use super::{
    server::{Server, milliseconds},
    table::Table,
};

/// The peers' entry points.
const PEERS: [&str; 2] = ["@coding-solo/godot-mcp/build/index.js", "godot-mcp-runtime/dist/index.js"];
const RUNS: usize = 11;
/// Scenes in the large project, and as many scripts.
const LARGE: usize = 5000;

pub(super) struct Bench {
    pub(super) toolyard: PathBuf,
    pub(super) godot: PathBuf,
    /// Node and the peers' `node_modules`, unless Toolyard is measured alone.
    pub(super) peers: Option<(PathBuf, PathBuf)>,
    pub(super) folder: PathBuf,
}

/// A script of 50 lines that uses the one before it.
fn script(at: usize) -> String {
    let mut text = format!(
        "class_name Actor{at}\nextends Node2D\n\nsignal moved(by: float)\n@export var speed := 1.0\nvar other: Actor{}\n",
        at / 2
    );
    for step in 0..6 {
        let _ = write!(
            text,
            "\nfunc step_{step}(delta: float) -> void:\n\tif speed > {step} and other:\n\t\tother.step_{step}(delta * 0.5)\n\t$Part{step}.position.x += speed * delta\n\tmoved.emit(delta)\n\tprint(\"step\", name)\n"
        );
    }
    text
}

/// A scene with a script, a connection, an instance of an earlier one, and this many more nodes.
fn scene(at: usize, nodes: usize) -> String {
    let folder = |at: usize| format!("res://set{}/actor{at}", at / 100);
    let inner = (at > 0)
        .then(|| format!("[ext_resource type=\"PackedScene\" path=\"{}.tscn\" id=\"2\"]\n", folder(at / 10)));
    let mut text = format!(
        "[gd_scene format=3]\n\n[ext_resource type=\"Script\" path=\"{}.gd\" id=\"1\"]\n{}\n[node name=\"Actor\" type=\"Node2D\"]\nscript = ExtResource(\"1\")\nspeed = 2.0\n",
        folder(at),
        inner.as_deref().unwrap_or_default()
    );
    for part in 0..nodes {
        let _ = write!(
            text,
            "\n[node name=\"Part{part}\" type=\"Sprite2D\" parent=\".\"]\nposition = Vector2({part}, {at})\n"
        );
    }
    text += inner.map_or("", |_| "\n[node name=\"Inner\" parent=\".\" instance=ExtResource(\"2\")]\n");
    text + "\n[connection signal=\"moved\" from=\".\" to=\".\" method=\"step_0\"]\n"
}

pub(super) fn write_project(project: &Path, scenes: usize, nodes: usize) -> anyhow::Result<()> {
    for at in 0..scenes {
        let folder = project.join(format!("set{}", at / 100));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("actor{at}.gd")), script(at))?;
        fs::write(
            folder.join(format!("actor{at}.gd.uid")),
            format!("uid://c{}\n", format!("{at:05}").replace('9', "k")),
        )?;
        fs::write(folder.join(format!("actor{at}.tscn")), scene(at, nodes))?;
    }
    fs::write(
        project.join("project.godot"),
        "config_version=5\n\n[application]\n\nrun/main_scene=\"res://set0/actor1.tscn\"\n",
    )?;
    Ok(())
}

impl Bench {
    pub(super) async fn run(&self) -> anyhow::Result<()> {
        let table = Table::start("Godot, median ms", &["Toolyard", "coding-solo", "godot-mcp-runtime"], 2);
        for nodes in [8, 2000] {
            self.compare(&table, nodes).await?;
        }
        self.run_engine().await?;
        self.run_editor().await?;
        let project = self.project("large", LARGE, 8)?;
        let (stdio, http) = (self.analyse(&project, false).await?, self.analyse(&project, true).await?);
        println!("\n| With 5,000 scenes and 5,000 scripts, median ms | stdio | HTTP |\n|---|--:|--:|");
        stdio
            .into_iter()
            .zip(http)
            .for_each(|((label, stdio), (_, http))| println!("| {label} | {stdio:.1} | {http:.1} |"));
        Ok(())
    }

    fn project(&self, name: &str, scenes: usize, nodes: usize) -> anyhow::Result<PathBuf> {
        let project = self.folder.join(name);
        write_project(&project, scenes, nodes).map(|()| project)
    }

    pub(super) fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        for kind in ["CONFIG", "DATA", "CACHE"] {
            command.env(format!("XDG_{kind}_HOME"), self.folder.join(kind));
        }
        command
            .env("GODOT_PATH", &self.godot)
            .env("GODOT_SILENCE_ROOT_WARNING", "1")
            .env_remove("DISPLAY")
            .stdout(Stdio::piped());
        command
    }

    async fn start(&self, project: &Path, is_http: bool) -> anyhow::Result<Server> {
        let mut command = self.command(&self.toolyard);
        command
            .args(["godot", "serve", "--profile", "full", "--project"])
            .arg(project)
            .arg("--godot")
            .arg(&self.godot);
        Server::start(command, is_http.then_some(|port| ["--http".into(), format!("127.0.0.1:{port}")])).await
    }

    async fn compare(&self, table: &Table, nodes: usize) -> anyhow::Result<()> {
        let path = "set0/actor1.tscn";
        let mut ours = self.start(&self.project(&format!("ours{nodes}"), 2, nodes)?, false).await?;
        let add = |run| json!({"path": path, "operations": [{"op": "add_node", "name": format!("New{run}"), "type": "Sprite2D"}]});
        let mut adding = vec![Some(ours.time(RUNS * 5, "scene.batch.apply", add).await?)];
        let mut reading =
            vec![Some(ours.time(RUNS * 5, "scene.tree.get", |_| json!({"scene": path})).await?)];
        for (at, peer) in PEERS.into_iter().enumerate() {
            let Some((node, modules)) = &self.peers else { break };
            let (project, mut command) =
                (self.project(&format!("peer{at}-{nodes}"), 2, nodes)?, self.command(node));
            // The engine knows no class_name until it has imported the project.
            self.command(&self.godot)
                .args(["--headless", "--import", "--path"])
                .arg(&project)
                .output()
                .await?;
            command.arg(modules.join(peer));
            let mut server = Server::start(command, None::<fn(u16) -> [String; 0]>).await?;
            let add = |run| json!({"projectPath": project, "scenePath": path, "nodeType": "Sprite2D", "nodeName": format!("New{run}")});
            adding.push(Some(server.time(RUNS, "add_node", add).await?));
            anyhow::ensure!(fs::read_to_string(project.join(path))?.contains("New0"), "{peer} added no node");
            let read = |_| json!({"projectPath": project, "scenePath": path});
            reading.push(if at == 0 { None } else { Some(server.time(RUNS, "get_scene_tree", read).await?) });
        }
        table.row(&format!("Add a node and save, {nodes} nodes"), &adding);
        table.row(&format!("Read the tree, {nodes} nodes"), &reading);
        Ok(())
    }

    async fn analyse(&self, project: &Path, is_http: bool) -> anyhow::Result<Vec<(String, f64)>> {
        let started = Instant::now();
        let mut server = self.start(project, is_http).await?;
        server.call("project.validate", json!({})).await?;
        let mut rows = vec![("Start, and a first `project.validate`".into(), milliseconds(started))];
        let (script, scene) = ("set0/actor3.gd", "set40/actor4000.tscn");
        let questions: [(&str, Value); 11] = [
            ("project.validate", json!({})),
            ("project.search", json!({"query": "Actor4321"})),
            ("project.dependencies.audit", json!({})),
            ("project.dependencies.audit", json!({"view": "cycles"})),
            ("project.signals.get", json!({})),
            ("project.metrics.get", json!({"view": "complexity"})),
            ("scene.nodes.find", json!({"type": "Sprite2D"})),
            ("gdscript.references.get", json!({"script": script, "symbol": "step_2"})),
            ("gdscript.impact.get", json!({"script": script})),
            ("gdscript.diagnostics.get", json!({})),
            ("scene.tree.get", json!({"scene": scene})),
        ];
        for (tool, arguments) in questions {
            let view = arguments["view"].as_str().map(|view| format!(", {view}")).unwrap_or_default();
            rows.push((format!("`{tool}`{view}"), server.time(RUNS, tool, |_| arguments.clone()).await?));
        }
        let touch = |run| {
            let _ = fs::write(project.join(script), format!("{}# {run}\n", self::script(3)));
            json!({"script": script})
        };
        rows.push((
            "`gdscript.impact.get`, after another program changes a file".into(),
            server.time(RUNS, "gdscript.impact.get", touch).await?,
        ));
        let rename = |run: usize| json!({"path": scene, "operations": [{"op": "rename_node", "node": (["Part1", "Other"][run % 2]), "name": (["Other", "Part1"][run % 2])}]});
        rows.push((
            "`rename_node`, with its script".into(),
            server.time(RUNS - 1, "scene.batch.apply", rename).await?,
        ));
        rows.push(("Peak memory (MiB)".into(), server.process.memory("VmHWM")?));
        Ok(rows)
    }
}
