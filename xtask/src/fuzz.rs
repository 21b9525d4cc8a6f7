//! `cargo xtask fuzz`: libFuzzer on each target in `fuzz/`, starting from our own fixtures.

use std::{io::Read, path::Path};

use anyhow::Context;
use xshell::{Shell, cmd};

/// What cargo-fuzz passes without a sanitiser, which a tree with no unsafe code has little use for.
const INSTRUMENTED: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares -Cdebug-assertions -Coverflow-checks";
const GAME: &str = "src/demo/game";

pub(crate) fn run(shell: &Shell, seconds: u32, only: Option<&str>) -> anyhow::Result<()> {
    let host = cmd!(shell, "rustc --print host-tuple").read()?;
    let features = "targets,libfuzzer-sys/link_libfuzzer";
    cmd!(shell, "cargo build --profile fuzz --package toolyard-fuzz --features {features} --target {host}")
        .env("RUSTFLAGS", INSTRUMENTED)
        .run()?;
    let texts = |paths: &[&str]| paths.iter().map(|path| shell.read_binary_file(path)).collect();
    let game = ["project.godot", "main.tscn", "coin.tscn", "main.gd"].map(|name| format!("{GAME}/{name}"));
    let documents = [
        "src/demo/openapi.yaml",
        "tests/support/pets.yaml",
        "fuzz/seeds/references.yaml",
        "fuzz/seeds/swagger.json",
    ];
    let messages = shell.read_file("fuzz/seeds/messages.jsonl")?;
    let targets: [(&str, xshell::Result<Vec<Vec<u8>>>); 4] = [
        ("fig", Ok(designs(shell)?)),
        ("godot_text", texts(&game.each_ref().map(String::as_str))),
        ("json_rpc", Ok(messages.lines().chain([&*messages]).map(Into::into).collect())),
        ("openapi", texts(&documents)),
    ];
    for (name, seeds) in targets.into_iter().filter(|(name, _)| only.is_none_or(|only| only == *name)) {
        let corpus = Path::new("target/fuzzing").join(name);
        for (at, seed) in seeds?.iter().enumerate() {
            shell.write_file(corpus.join(format!("seed-{at}")), seed)?;
        }
        let limits =
            [format!("-max_total_time={seconds}"), "-timeout=10".into(), "-rss_limit_mb=2048".into()];
        cmd!(shell, "target/{host}/fuzz/{name} {corpus} {limits...} -artifact_prefix={corpus}-").run()?;
    }
    Ok(())
}

/// One design from our tools: as a file, as a bare canvas, and unpacked in the form that `fuzz/fig.rs` takes.
fn designs(shell: &Shell) -> anyhow::Result<Vec<Vec<u8>>> {
    let folder = shell.create_temp_dir()?;
    let path = folder.path().join("seed.fig");
    cmd!(
        shell,
        "cargo run --quiet -- call design {path} batch_update --new --arguments @fuzz/seeds/design.json"
    )
    .ignore_stdout()
    .run()?;
    let (file, mut canvas) = (shell.read_binary_file(path)?, Vec::new());
    zip::ZipArchive::new(std::io::Cursor::new(&file))?.by_name("canvas.fig")?.read_to_end(&mut canvas)?;
    let (length, rest) = canvas[12..].split_first_chunk().context("the canvas is cut short")?;
    let (packed, rest) = rest.split_at(u32::from_le_bytes(*length) as usize);
    let mut schema = Vec::new();
    flate2::read::DeflateDecoder::new(packed).read_to_end(&mut schema)?;
    let data = zstd::decode_all(&rest[4..])?;
    let unpacked = [b"K", &u16::try_from(schema.len())?.to_le_bytes()[..], &schema, &data].concat();
    Ok(vec![file, canvas, unpacked])
}
