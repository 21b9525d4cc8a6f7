//! Every tool, on a small input, a usual one and one of ten times that.

mod inputs;
mod script;

use std::{collections::BTreeMap, path::Path};

use anyhow::Context;

use self::{inputs::Input, script::Script};
use super::{godot, server::Server, table::rounded};

/// The size of each column's input, and whether it goes over HTTP.
const COLUMNS: [(usize, bool); 5] = [(10, false), (10, true), (500, false), (5000, false), (5000, true)];
const HEADINGS: &str =
    "Small, stdio | Small, HTTP | Usual, stdio | Ten times, stdio | Ten times, HTTP | Growth";
/// Below this, a time says little about growth.
const NOISE_MS: f64 = 0.5;
const SCRIPTS: [&str; 5] = ["api", "search", "design", "workspace", "godot"];

/// A tool's milliseconds in each column.
type Row = (String, [Option<f64>; 5]);

pub(super) async fn run(bench: &godot::Bench, only: Option<&str>) -> anyhow::Result<()> {
    let mut rows: BTreeMap<(usize, usize), Row> = BTreeMap::new();
    for (at, name) in
        SCRIPTS.into_iter().enumerate().filter(|(_, name)| only.is_none_or(|only| only == *name))
    {
        let text =
            &std::fs::read_to_string(format!("{}/src/bench/tools/{name}.txt", env!("CARGO_MANIFEST_DIR")))?;
        // A workspace is served on stdio alone.
        for (column, (size, is_http)) in
            COLUMNS.into_iter().enumerate().filter(|(_, (_, http))| !(*http && name == "workspace"))
        {
            let folder = bench.folder.join(format!("{name}-{column}"));
            let times = measure(bench, name, text, &folder, size, is_http).await;
            for (line, (tool, took)) in
                times.with_context(|| format!("{name}, at size {size}"))?.into_iter().enumerate()
            {
                rows.entry((at, line)).or_insert((tool, [None; 5])).1[column] = Some(took);
            }
        }
    }
    let mut rows: Vec<Row> = rows.into_values().collect();
    print("Every tool, ms", &rows);
    rows.sort_by(|a, b| b.1[3].unwrap_or_default().total_cmp(&a.1[3].unwrap_or_default()));
    print("The ten slowest", &rows[..rows.len().min(10)]);
    rows.sort_by(|a, b| growth(b).total_cmp(&growth(a)));
    print("The ten that grow most", &rows[..rows.len().min(10)]);
    Ok(())
}

async fn measure(
    bench: &godot::Bench,
    name: &str,
    text: &str,
    folder: &Path,
    size: usize,
    is_http: bool,
) -> anyhow::Result<Vec<(String, f64)>> {
    let Input { arguments, values } = Input::write(name, folder, size).await?;
    let mut command = bench.command(&bench.toolyard);
    command
        .args(arguments)
        .arg("--state-dir")
        .arg(folder.with_extension("state"))
        .args(["--deadline", "600"]);
    if name == "godot" {
        command.arg("--godot").arg(&bench.godot);
    }
    if !is_http {
        command.arg("--config").arg(inputs::stdio_settings(&bench.folder)?);
    }
    let server =
        Server::start(command, is_http.then_some(|port| ["--http".into(), format!("127.0.0.1:{port}")]))
            .await?;
    Script::new(server, values, bench, folder, name == "design").await?.run(text).await
}

/// How many times longer it takes on ten times the input.
fn growth((_, times): &Row) -> f64 {
    times[3].zip(times[2]).map_or(0.0, |(large, usual)| large / usual.max(NOISE_MS))
}

fn print(title: &str, rows: &[Row]) {
    println!("\n| {title} | {HEADINGS} |\n|---|{}", "--:|".repeat(6));
    for row in rows {
        let cells = row.1.map(|time| time.map(rounded).unwrap_or_default());
        println!("| `{}` | {} | {:.1}x |", row.0, cells.join(" | "), growth(row));
    }
}
