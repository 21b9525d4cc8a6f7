//! The stated limits, just under and far over, with caps on memory and time. Nothing may crash.

mod cases;

use std::{
    fs,
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::ensure;
use tokio::process::Command;

use super::{process::Process, upstream};

const MEMORY: &str = "--data=8589934592";
const TIME: Duration = Duration::from_secs(60);

/// Writes an input of some size in a folder, and gives the words after `toolyard call`. `API` stands for the mock's URL.
type Build = fn(&Path, usize) -> anyhow::Result<String>;

/// Its name; a size that must work; one that must be refused or cut; and its input.
type Case = (&'static str, usize, usize, Build);

pub(super) async fn run(built: &Path, only: Option<&str>) -> anyhow::Result<()> {
    let (folder, api, mut faults) = (built.join("limits-bench"), upstream::start().await?, Vec::new());
    println!("\n| Limit | Size | Exit status | Seconds | Peak MiB | Message |\n|---|--:|--:|--:|--:|---|");
    for &(name, under, over, build) in
        cases::ALL.iter().filter(|(name, ..)| only.is_none_or(|part| name.contains(part)))
    {
        for size in [under, over] {
            let _ = fs::remove_dir_all(&folder);
            fs::create_dir_all(&folder)?;
            let words = build(&folder, size)?.replace("API", &api);
            let mut command = Command::new("prlimit");
            command
                .arg(MEMORY)
                .arg(built.join("toolyard"))
                .arg("call")
                .args(words.split(' '))
                .args(["--state-dir", "state"]);
            command.current_dir(&folder).stdout(Stdio::null()).stderr(fs::File::create(folder.join("said"))?);
            let (mut process, started, mut peak) =
                (Process(command.kill_on_drop(true).spawn()?), Instant::now(), 0.0);
            while process.0.try_wait()?.is_none() && started.elapsed() < TIME {
                peak = process.memory("VmHWM").unwrap_or(peak);
                tokio::time::sleep(Duration::from_millis(2)).await;
            }
            let status = process.0.try_wait()?.and_then(|status| status.code());
            let said = fs::read_to_string(folder.join("said"))?;
            let (message, seconds) = (
                said.lines().last().unwrap_or_default().trim_start_matches("toolyard: error: "),
                started.elapsed().as_secs_f64(),
            );
            println!(
                "| {name} | {size} | {} | {seconds:.2} | {peak:.0} | {message:.160} |",
                status.unwrap_or(-1)
            );
            let is_right = status == Some(0) || size == over && matches!(status, Some(1..=3));
            faults.extend((!is_right || said.contains("panicked")).then_some((name, size)));
        }
    }
    fs::remove_dir_all(folder)?;
    ensure!(faults.is_empty(), "these crashed, ran out of time or were wrongly refused: {faults:?}");
    Ok(())
}
