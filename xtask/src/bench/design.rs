//! `toolyard design` beside OpenPencil's command line and its .fig writer.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    process::Stdio,
    time::Instant,
};

use anyhow::ensure;
use serde_json::json;
use tokio::process::Command;

use super::{
    server::{Server, milliseconds},
    table::{Table, median},
};

const RUNS: usize = 5;
const CLI: [&str; 3] = ["--preload", "./open_pencil.mjs", "node_modules/@open-pencil/cli/src/index.ts"];
/// The long edge to which a larger page is scaled down.
const EDGE: f64 = 2048.0;
/// A screen of 1,440 by 900: 48 cards with shadows, gradients, icons and text, under a bar that blurs them.
const SCREEN: &str = "<Frame w={1440} h={900} bg='#f4f4f5' overflow='hidden' flex='row' wrap gap={16} p={24}>{Array.from({length: 48}, (_, n) =>
    <Frame w={160} flex='col' gap={6} p={10} bg='#fff' rounded={12} stroke='#ddd' shadow='0 4 16 #0003'>
      <Rect w='fill' h={40} rounded={8} fills={[{type: 'GRADIENT_LINEAR', gradientStops: [{position: 0, color: '#6366f1'}, {position: 1, color: '#ec4899'}]}]} />
      <Frame flex='row' gap={6}><Star w={16} h={16} bg='gold' /><Text weight='bold'>Plan {n}</Text></Frame><Text w='fill' size={12}>Everything that a small team needs to start</Text>
    </Frame>)}<Rect position='absolute' w={1440} h={64} bg='#fff8' effects={[{type: 'BACKGROUND_BLUR', radius: 24}]} /></Frame>";
/// Nine more of the page's first frame.
const COPIES: &str = "const sheet = figma.currentPage.children[0]; for (let n = 0; n < 9; n++) sheet.clone()";
/// A column of 250 rows: 1,001 nodes.
const SHEET: &str = "<Frame flex='col'>{Array.from({length: 250}, (_, n) => <Frame flex='row' gap={4}><Ellipse w={9} h={9} /><Text>Row {n}</Text><Rect w={9} h={9} /></Frame>)}</Frame>";
const BUTTON: &str = "<Component flex='row' w={90} p={8} justify='center' bg='#eee' rounded={4}><Text>Button</Text></Component>";

pub(super) struct Bench {
    pub(super) toolyard: PathBuf,
    /// The peer's `node_modules`, unless Toolyard is measured alone.
    pub(super) peer: Option<PathBuf>,
    pub(super) folder: PathBuf,
}

impl Bench {
    pub(super) async fn run(&self, designs: &Path) -> anyhow::Result<()> {
        let mut files: Vec<_> = designs
            .read_dir()?
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|it| it == "fig"))
            .collect();
        // The peer opens only zips.
        files.retain(|path| fs::read(path).is_ok_and(|bytes| bytes.starts_with(b"PK")));
        files.sort_by_key(|path| path.metadata().map_or(0, |file| file.len()));
        ensure!(!files.is_empty(), "{} has no .fig file", designs.display());
        let table = Table::start("Design files", &["Toolyard", "OpenPencil"], 1);
        for at in [0, files.len() / 2, files.len() - 1] {
            self.compare(&table, &files[at]).await?;
        }
        self.large().await
    }

    async fn compare(&self, table: &Table, file: &Path) -> anyhow::Result<()> {
        let name = format!(
            "{} ({} kB)",
            file.file_stem().unwrap_or_default().display(),
            file.metadata()?.len() / 1000
        );
        let (mut ours, mut theirs) = ([(); 3].map(|()| Vec::new()), [(); 2].map(|()| Vec::new()));
        for _ in 0..RUNS {
            ours.iter_mut().zip(self.open_and_save(file).await?).for_each(|(all, figure)| all.push(figure));
            let started = Instant::now();
            if let Some(memory) = self.peer(&[&CLI[..], &["info"]].concat(), &[file]).await? {
                theirs
                    .iter_mut()
                    .zip([milliseconds(started), memory])
                    .for_each(|(all, figure)| all.push(figure));
            }
        }
        let [open, memory] = theirs.map(|all| (!all.is_empty()).then(|| median(all)));
        let save = self.peer(&["open_pencil.mjs"], &[file, &self.folder.join("peer.fig")]).await?;
        for ((label, ours), theirs) in ["start and open, ms", "peak MiB", "edit and save, ms"]
            .into_iter()
            .zip(ours)
            .zip([open, memory, save])
        {
            table.row(&format!("{name}: {label}"), &[Some(median(ours)), theirs]);
        }
        self.compare_exports(table, &name, file).await
    }

    /// The first page as a PNG. The peer's goes first, and ours is given its size.
    async fn compare_exports(&self, table: &Table, name: &str, file: &Path) -> anyhow::Result<()> {
        let (target, mut figures) = (self.folder.join("page.png"), [(); 4].map(|()| Vec::new()));
        let (mut server, _) = (self.start(false).await?, fs::remove_file(&target));
        server.call("open_file", json!({"path": file})).await?;
        let page = server.call("page_bounds", json!({})).await?;
        let scale = (EDGE
            / page["width"].as_f64().unwrap_or(1.0).max(page["height"].as_f64().unwrap_or(1.0)))
        .min(1.0);
        for _ in 0..RUNS {
            let (started, mut edge) = (Instant::now(), None);
            if let Some(memory) = self
                .peer(
                    &[&CLI[..], &["export", "--scale", &scale.to_string(), "-o"]].concat(),
                    &[&target, file],
                )
                .await?
            {
                figures[1].push(milliseconds(started));
                figures[3].push(memory);
                edge = fs::read(&target)?[16..24]
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&side| u32::from_be_bytes(side))
                    .max();
            }
            let started = Instant::now();
            let mut server = self.start(false).await?;
            server.call("open_file", json!({"path": file})).await?;
            server
                .call(
                    "export_image",
                    json!({"path": target, "scale": edge.map_or(scale, |_| 1e6), "maxEdge": edge}),
                )
                .await?;
            figures[0].push(milliseconds(started));
            figures[2].push(server.process.memory("VmHWM")?);
        }
        let figures = figures.map(|all| (!all.is_empty()).then(|| median(all)));
        table.row(&format!("{name}: start, open and export, ms"), &figures[..2]);
        table.row(&format!("{name}: peak MiB with that"), &figures[2..]);
        Ok(())
    }

    /// The time to start and open a file, the peak memory then, and the time to edit and save it.
    async fn open_and_save(&self, file: &Path) -> anyhow::Result<[f64; 3]> {
        let (started, target) = (Instant::now(), self.folder.join("saved.fig"));
        let mut server = self.start(false).await?;
        let page = server.call("open_file", json!({"path": file})).await?["pages"][0]["id"].take();
        let (open, memory) = (milliseconds(started), server.process.memory("VmHWM")?);
        let started = Instant::now();
        server.call("rename_node", json!({"id": page, "name": "Renamed"})).await?;
        server.call("save_file", json!({"path": target})).await?;
        let save = milliseconds(started);
        fs::remove_file(target)?;
        Ok([open, memory, save])
    }

    /// The number that the peer prints last. It has no network, or it would download fonts.
    async fn peer(&self, arguments: &[&str], files: &[&Path]) -> anyhow::Result<Option<f64>> {
        let Some(modules) = &self.peer else { return Ok(None) };
        let home = modules.with_file_name("");
        fs::write(home.join("open_pencil.mjs"), include_str!("../../open_pencil.mjs"))?;
        let mut command = Command::new("unshare");
        let done = command
            .arg("-rn")
            .arg(modules.join("@oven/bun-linux-x64/bin/bun"))
            .args(arguments)
            .args(files)
            .current_dir(home)
            .output()
            .await?;
        ensure!(done.status.success(), "the peer failed: {}", String::from_utf8_lossy(&done.stderr));
        Ok(Some(String::from_utf8(done.stdout)?.lines().last().unwrap_or_default().parse()?))
    }

    async fn start(&self, is_http: bool) -> anyhow::Result<Server> {
        let mut command = Command::new(&self.toolyard);
        command.arg("design").arg("--state-dir").arg(self.folder.join("state")).stdout(Stdio::piped());
        let root = self.folder.display().to_string();
        let http = |port: u16| {
            ["http", "--allow-scripts", "--port", &port.to_string(), "--root", &root].map(String::from)
        };
        Server::start(command, is_http.then_some(http)).await
    }

    async fn large(&self) -> anyhow::Result<()> {
        let path = self.generate().await?;
        let [open, memory, save] = self.open_and_save(&path).await?;
        println!(
            "\n100,000 nodes and 200 MB of images: start and open {open:.0} ms, peak {memory:.0} MiB, edit and save {save:.0} ms."
        );
        println!("\n| In that document, median ms | stdio | HTTP |\n|---|--:|--:|");
        let (stdio, http) = (self.edits(&path, false).await?, self.edits(&path, true).await?);
        stdio
            .into_iter()
            .zip(http)
            .for_each(|((label, stdio), (_, http))| println!("| {label} | {stdio:.2} | {http:.2} |"));
        Ok(())
    }

    async fn edits(&self, path: &Path, is_http: bool) -> anyhow::Result<Vec<(&'static str, f64)>> {
        let mut server = self.start(is_http).await?;
        server.call("open_file", json!({"path": path})).await?;
        let row = server.call("find_nodes", json!({"name": "Row 125"})).await?["nodes"][0]["id"].take();
        let master = server.call("render", json!({"jsx": BUTTON})).await?["id"].take();
        let instances = format!(
            "const master = figma.getNodeById({master}); const all = Array.from({{length: 1000}}, () => master.createInstance()); return all.map(it => it.id)"
        );
        let instances = server.call("eval", json!({"code": instances})).await?;
        let resize = |run: usize| json!({"id": master, "width": 100 + run, "height": 40});
        let mut rows = vec![
            ("`get_node`", server.time(201, "get_node", |_| json!({"id": row})).await?),
            (
                "`set_fill`",
                server
                    .time(201, "set_fill", |run| json!({"id": row, "color": format!("#{run:06x}")}))
                    .await?,
            ),
            (
                "`set_text`, in a row of a column of 250",
                server.time(201, "set_text", |run| json!({"id": row, "text": format!("Edit {run}")})).await?,
            ),
            (
                "`node_resize` of a component with 1,000 instances",
                server.time(11, "node_resize", resize).await?,
            ),
        ];
        let relabel = format!(
            "{instances}.forEach((id, n) => figma.getNodeById(id).children[0].characters = `Item ${{n}}`)"
        );
        server.call("eval", json!({"code": relabel})).await?;
        rows.push(("The same, each with a text of its own", server.time(11, "node_resize", resize).await?));
        rows.push(("`render` of a button", server.time(21, "render", |_| json!({"jsx": BUTTON})).await?));
        rows.push(("`find_nodes`", server.time(5, "find_nodes", |_| json!({"name": "Row 125"})).await?));
        let screen = server.call("render", json!({"jsx": SCREEN})).await?["id"].take();
        let look = |_| json!({"ids": [screen], "maxEdge": 1440});
        rows.push((
            "`export_image` of a busy 1,440 by 900 frame",
            server.time(11, "export_image", look).await?,
        ));
        for tool in ["describe", "get_html", "get_jsx"] {
            rows.push((tool, server.time(11, tool, |_| json!({"id": screen})).await?));
        }
        rows.push(("`export_image` of the whole page", server.time(3, "export_image", |_| json!({})).await?));
        rows.push((
            "`query_nodes`",
            server.time(3, "query_nodes", |_| json!({"selector": "//TEXT[@name = 'Row 125']"})).await?,
        ));
        Ok(rows)
    }

    async fn generate(&self) -> anyhow::Result<PathBuf> {
        let (mut server, path) = (self.start(false).await?, self.folder.join("large.fig"));
        server.call("new_document", json!({})).await?;
        server.call("render", json!({"jsx": SHEET})).await?;
        for _ in 0..11 {
            server.call("eval", json!({"code": COPIES})).await?;
        }
        server.call("save_file", json!({"path": path})).await?;
        let mut zip = zip::ZipWriter::new_append(File::options().read(true).write(true).open(&path)?)?;
        for image in 0..200u8 {
            zip.start_file(
                format!("images/{image:040x}"),
                zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
            )?;
            zip.write_all(&vec![image; 1_000_000])?;
        }
        zip.finish()?;
        Ok(path)
    }
}
