//! Saves that cannot finish.
#![cfg(target_os = "linux")]

use std::{fs, process::Command, time::Duration};

use serde_json::json;

use crate::{
    output,
    support::{Design, Samples, Stdio, call, files_in, outcome},
};

/// A server for which `disk` is a file system of 256 KiB that starts with a copy of `seed`, and a way to run a line beside it.
fn on_small_disk(samples: &Samples, line: &str) -> (Stdio, impl Fn(&str) -> String + use<>) {
    let own = env!("CARGO_BIN_EXE_toolyard");
    let script = format!(
        "mkdir disk && mount -t tmpfs -o size=256k none disk && cp -r seed/. disk && exec {own} {line}"
    );
    let server = Stdio::start(samples.host(Command::new("unshare").args(["-rm", "sh", "-c", &script])));
    let id = server.process.child.id().to_string();
    (server, move |line: &str| {
        output(Command::new("nsenter").args([
            "-U",
            "-m",
            "-w",
            "--preserve-credentials",
            "-t",
            &id,
            "sh",
            "-c",
            line,
        ]))
    })
}

const TROUBLES: [(&str, &str, &str); 2] = [
    ("! cat /dev/zero > disk/filler", "rm disk/filler", "No space left"),
    ("mount -o remount,ro,bind disk", "mount -o remount,rw,bind disk", "Read-only"),
];

#[test]
#[ignore = "needs unshare"]
fn a_full_or_read_only_disk_leaves_a_design_whole_and_its_edits_in_hand() {
    // The backup and the recovery file go on another disk, and then on the same.
    for ((cause, cure, said), state) in
        TROUBLES.into_iter().flat_map(|trouble| [(trouble, "state"), (trouble, "disk/state")])
    {
        let samples = Samples::new();
        samples.draw("seed/app.fig");
        let (mut server, shell) = on_small_disk(&samples, &format!("design --state-dir {state}"));
        let mut call = |tool, arguments| outcome(&server.call(tool, arguments));
        call("open_file", json!({"path": "disk/app.fig"})).unwrap();
        shell(cause);
        call("rename_node", json!({"id": "1:2", "name": "Edited"})).unwrap();
        for (tool, path) in
            [("save_file", "disk/app.fig"), ("save_file", "disk/new.fig"), ("export_image", "disk/new.png")]
        {
            let error = call(tool, json!({"path": path})).unwrap_err();
            assert!(error.contains(said), "{error}");
        }
        assert_eq!(shell("cmp seed/app.fig disk/app.fig && ls -A -I state -I filler disk"), "app.fig\n");
        shell(cure);
        call("save_file", json!({})).unwrap();
        call("open_file", json!({"path": "disk/app.fig"})).unwrap();
        assert_eq!(call("get_node", json!({"id": "1:2"})).unwrap()["name"], "Edited");
    }
}

#[test]
#[ignore = "needs unshare"]
fn a_full_or_read_only_disk_leaves_a_game_as_it_was() {
    for ((cause, cure, said), flags) in TROUBLES
        .into_iter()
        .flat_map(|trouble| [(trouble, "--state-dir state"), (trouble, "--audit-log audit")])
    {
        let samples = Samples::new();
        fs::rename(samples.path("my-game"), samples.path("seed")).unwrap();
        let (mut server, shell) =
            on_small_disk(&samples, &format!("godot serve --project disk --profile editor {flags}"));
        let mut rename =
            || server.call("file.move", json!({"from": "coin.gd", "to": "gold.gd"}))["result"].take();
        shell(cause);
        let refused = rename();
        assert!(refused["isError"] == true && refused.to_string().contains(said), "{refused}");
        shell(&format!("{cure} && diff -r -x .godot-mcp seed disk"));
        assert_ne!(rename()["isError"], true);
    }
}

#[test]
#[ignore = "takes half a minute"]
fn two_hundred_kills_in_mid_save_each_leave_the_design_whole() {
    let mut reader = Design::with("<Frame name='0' w={40} h={30} />");
    let mut random = fastrand::Rng::with_seed(1);
    let noise =
        image::RgbImage::from_fn(600, 600, |_, _| [random.u8(..), random.u8(..), random.u8(..)].into());
    noise.save(reader.path("noise.png")).unwrap();
    reader.call("set_image_fill", json!({"id": "1:2", "path": "noise.png"}));
    reader.call("create_page", json!({"name": "Empty"}));
    reader.call("save_file", json!({"path": "app.fig"}));
    let (mut last, mut outcomes) = (json!("0"), [0, 0]);
    for round in 1..=200 {
        let (mut writer, name) = (reader.another(), round.to_string());
        writer.call("open_file", json!({"path": "app.fig"}));
        // With nothing to draw, the time goes on writing. The first save shows how long that takes.
        writer.call("switch_page", json!({"page": "Empty"}));
        writer.call("rename_node", json!({"id": "1:2", "name": name}));
        let started = std::time::Instant::now();
        writer.call("save_file", json!({"path": "trial.fig"}));
        let length: Duration = started.elapsed();
        writer.server.send(&call("save_file", json!({"path": "app.fig"})));
        std::thread::sleep(length.mul_f64(random.f64() * 1.3));
        drop(writer);

        let mut archive = zip::ZipArchive::new(fs::File::open(reader.path("app.fig")).unwrap()).unwrap();
        let sizes = (0..archive.len())
            .map(|at| std::io::copy(&mut archive.by_index(at).unwrap(), &mut std::io::sink()).unwrap());
        assert!(sizes.sum::<u64>() > 1_000_000);
        reader.call("open_file", json!({"path": "app.fig"}));
        let now = reader.node("1:2")["name"].take();
        assert!(now == last || now == name, "{now}");
        outcomes[usize::from(now == name)] += 1;
        last = now;
    }
    let left = files_in(&reader.path("")).len() - 3;
    println!(
        "{} kills left the old file and {} the new; {left} temporary files stayed",
        outcomes[0], outcomes[1]
    );
    assert!(outcomes.iter().all(|&count| count > 0));
}
