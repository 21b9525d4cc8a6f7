//! The tools that run the engine, beside Godot started for the same work.

use std::{
    fs,
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    time::sleep,
};

use super::{super::table::median, Bench, RUNS, Table, milliseconds};

const STARTS: usize = 5;
/// Longer than a used engine is kept, and than the next takes to start.
const PAUSE: Duration = Duration::from_millis(1200);
const SCRIPT: &str = "set0/actor19.gd";
const SCENE: &str = "set0/actor19.tscn";

impl Bench {
    /// How long Godot takes to print `done` with a script of this body, and perhaps a scene.
    async fn bare(&self, project: &Path, body: &str, scene: Option<&str>) -> anyhow::Result<f64> {
        let (script, mut times) = (self.folder.join("bare.gd"), Vec::new());
        fs::write(
            &script,
            format!("extends SceneTree\nfunc _initialize():\n\t{body}\n\tprint('done')\n\tquit()\n"),
        )?;
        for _ in 0..STARTS {
            let (mut command, started) = (self.command(&self.godot), Instant::now());
            let mut child = command
                .args(["--headless", "--no-header", "--script"])
                .arg(&script)
                .arg("--path")
                .arg(project)
                .args(scene)
                .spawn()?;
            let first = BufReader::new(child.stdout.take().expect("it is piped")).lines().next_line().await?;
            times.push(milliseconds(started));
            anyhow::ensure!(first.as_deref() == Some("done"), "Godot printed {first:?}");
            child.wait().await?;
        }
        Ok(median(times))
    }

    /// Reads from a headless editor that has a scene of 50 nodes open.
    pub(super) async fn run_editor(&self) -> anyhow::Result<()> {
        let project = self.project("editor", 2, 50)?;
        let mut servers = [self.start(&project, false).await?, self.start(&project, true).await?];
        servers[0].call("editor.addon.install", json!({})).await?;
        let _editor = self
            .command(&self.godot)
            .args(["--headless", "--editor", "--path"])
            .arg(&project)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        servers[0].await_editor().await?;
        servers[0].call("editor.scene.open", json!({"path": "set0/actor1.tscn"})).await?;
        println!("\n| With the editor, median ms | stdio | HTTP |\n|---|--:|--:|");
        let nudge =
            |run| json!([{"op": "set_property", "node": "Part7", "property": "z_index", "value": run}]);
        for tool in [
            "editor.status.get",
            "editor.node.get",
            "editor.scene.tree.get",
            "scene.batch.apply",
            "editor.scene.edit",
        ] {
            let arguments = |run| match tool {
                "scene.batch.apply" => json!({"path": "set0/actor1.tscn", "operations": nudge(run)}),
                "editor.scene.edit" => json!({"operations": nudge(run)}),
                _ => json!({}),
            };
            let [stdio, http] = &mut servers;
            println!(
                "| `{tool}` | {:.1} | {:.1} |",
                stdio.time(RUNS * 2, tool, arguments).await?,
                http.time(RUNS * 2, tool, arguments).await?
            );
        }
        Ok(())
    }

    pub(super) async fn run_engine(&self) -> anyhow::Result<()> {
        let (project, mut columns) = (self.project("engine", 20, 50)?, Vec::new());
        for is_http in [false, true] {
            let mut server = self.start(&project, is_http).await?;
            let check = json!({"script": SCRIPT});
            server.call("script.check", check.clone()).await?;
            let read = json!({"path": SCENE, "calls": [{"node": "Part7", "method": "get_position"}]});
            let mut times = vec![
                server.time(RUNS, "script.check", |_| check.clone()).await?,
                server.time(RUNS, "scene.read", |_| read.clone()).await?,
            ];
            let (mut edited, mut starts) = (Vec::new(), Vec::new());
            for run in 0..3 {
                sleep(PAUSE).await;
                fs::write(project.join(SCRIPT), format!("{}# {run} {is_http}\n", super::script(19)))?;
                edited.push(server.time(1, "script.check", |_| check.clone()).await?);
            }
            sleep(PAUSE).await;
            for run in 1..=STARTS {
                starts.push(
                    server
                        .time(1, "project.run.start", |_| json!({"scene": SCENE, "display": "headless"}))
                        .await?,
                );
                if run == STARTS {
                    let live = server
                        .time(
                            RUNS * 5,
                            "runtime.properties.get",
                            |_| json!({"node": "Part7", "properties": ["position"]}),
                        )
                        .await?;
                    times.extend([median(edited.clone()), median(starts.clone()), live]);
                }
                server.call("project.run.stop", json!({})).await?;
            }
            columns.push(times);
        }
        let check = self.bare(&project, &format!("load('res://{SCRIPT}')"), None).await?;
        let read = self.bare(&project, &format!("var scene = load('res://{SCENE}').instantiate()\n\tscene.get_node('Part7').get_position()\n\tscene.free()"), None).await?;
        let start = self.bare(&project, "await process_frame", Some(SCENE)).await?;
        let table = Table::start("With the engine, median ms", &["stdio", "Godot alone", "HTTP"], 1);
        let rows = [
            ("`script.check`", Some(check)),
            ("`scene.read`", Some(read)),
            ("`script.check`, after a pause and an edit", Some(check)),
            ("A headless game's first frame", Some(start)),
            ("`runtime.properties.get`, with frames of 6.9 ms", None),
        ];
        for (at, (label, bare)) in rows.into_iter().enumerate() {
            table.row(label, &[Some(columns[0][at]), bare, Some(columns[1][at])]);
        }
        Ok(())
    }
}
