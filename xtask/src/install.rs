//! Installing as a user would, away from the checkout, and trying the result.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use xshell::{Shell, cmd};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum From {
    /// The last commit, by its `file://` URL
    Git,
    /// The archives that `cargo package` makes of the working tree
    Crates,
}

/// Leaves the program in `target/installed/bin`.
pub(crate) fn run(shell: &Shell, from: From) -> anyhow::Result<()> {
    let (home, away) = (shell.current_dir().canonicalize()?, shell.create_temp_dir()?);
    let (target, root) = (home.join("target"), home.join("target/installed"));
    let source = match from {
        From::Git => vec!["--git".into(), format!("file://{}", home.display()), "toolyard".into()],
        From::Crates => vec!["--path".into(), unpack(shell, away.path())?.display().to_string()],
    };
    {
        let _away = shell.push_dir(away.path());
        cmd!(shell, "cargo install --locked --force --root {root} --target-dir {target} {source...}")
            .run()?;
    }
    drop(away);
    smoke(shell, &root.join("bin/toolyard"))
}

/// Unpacks our crates in `folder`, where they stand in for the registry's, and returns the binary's.
fn unpack(shell: &Shell, folder: &Path) -> anyhow::Result<PathBuf> {
    shell.remove_path("target/package")?;
    cmd!(shell, "cargo package --workspace --exclude xtask --exclude toolyard-fuzz --no-verify --allow-dirty --locked --quiet").run()?;
    let (version, mut patches) = (concat!("-", env!("CARGO_PKG_VERSION")), "[patch.crates-io]\n".to_owned());
    for archive in shell.read_dir("target/package")? {
        let Some(unpacked) = archive.file_name().and_then(|name| name.to_str()?.strip_suffix(".crate"))
        else {
            continue;
        };
        cmd!(shell, "tar -xzmf {archive} -C {folder}").quiet().run()?;
        if let Some(name) = unpacked.strip_suffix(version).filter(|name| *name != "toolyard") {
            patches += &format!("{name} = {{ path = {:?} }}\n", folder.join(unpacked));
        }
    }
    shell.write_file(folder.join(".cargo/config.toml"), patches)?;
    let binary = folder.join(format!("toolyard{version}"));
    // This notes the stand-ins in the lock file, and keeps every other version.
    let _within = shell.push_dir(&binary);
    cmd!(shell, "cargo metadata --format-version 1 --quiet").ignore_stdout().run()?;
    Ok(binary)
}

/// Has a copy of `program`, with nothing beside it, do a job with each toolset.
pub(crate) fn smoke(shell: &Shell, program: &Path) -> anyhow::Result<()> {
    let (away, suffix) = (shell.create_temp_dir()?, std::env::consts::EXE_EXTENSION);
    let toolyard = away.path().join("toolyard").with_extension(suffix);
    shell.copy_file(program.with_extension(suffix), &toolyard)?;
    let _away = shell.push_dir(away.path());
    let mut demo =
        std::process::Command::from(cmd!(shell, "{toolyard} demo --port 0 --dir . --state-dir state"));
    let mut demo = demo.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::piped()).spawn()?;
    let mut log = std::io::BufRead::lines(std::io::BufReader::new(demo.stderr.take().context("no pipe")?));
    let api = log.find_map(|line| Some(line.ok()?.split_once("calls go to ")?.1.to_owned()));
    let use_each = || {
        let api = api.context("the demo did not start")?;
        let calls = [
            (cmd!(shell, "{toolyard} call api {api}/openapi.yaml getItem id=1"), r#""id":1"#),
            (
                cmd!(shell, "{toolyard} call design shed.fig export_image ids=1:2 --out shed.png"),
                r#""width":375"#,
            ),
            (
                cmd!(shell, "{toolyard} call godot coin-run scene.create path=new.tscn rootType=Sprite2D"),
                "new.tscn",
            ),
            (cmd!(shell, "{toolyard} call godot coin-run project.validate"), r#""valid":true"#),
        ];
        calls.into_iter().try_for_each(|(call, mark)| {
            let answer = call.args(["--state-dir", "state"]).env("NO_PROXY", "127.0.0.1").read()?;
            ensure!(answer.contains(mark), "there is no {mark} in {answer}");
            Ok(())
        })
    };
    let used = use_each();
    demo.kill().and_then(|()| demo.wait())?;
    used.map(|()| println!("{} does all three jobs", program.display()))
}
