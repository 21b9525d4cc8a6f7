//! Nothing is lost: not a file to a save, nor an edit to a crash.

use std::{fs, io::Write, os::unix::fs::PermissionsExt};

use serde_json::json;

use crate::support::{Design, eventually};

fn saved() -> Design {
    let mut design = Design::with("<Rect name='a' />");
    design.call("save_file", json!({"path": "a b.fig"}));
    design
}

#[test]
fn what_is_not_a_whole_figma_file_is_named_and_never_replaced() {
    let mut design = saved();
    let whole = fs::read(design.path("a b.fig")).unwrap();
    for (bytes, cause) in [
        (&whole[..whole.len() / 2], "truncated"),
        (b"MATLAB 5.0 MAT-file, Platform: GLNXA64", "MATLAB"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "Git LFS"),
        (b"fig-leaf notes", "not a Figma file"),
    ] {
        fs::write(design.path("bad.fig"), bytes).unwrap();
        design.fails("open_file", json!({"path": "bad.fig"}), cause);
        design.fails("save_file", json!({"path": "bad.fig", "overwrite": true}), "not a Figma file");
        assert_eq!(fs::read(design.path("bad.fig")).unwrap(), bytes);
    }
    design.fails("open_file", json!({"path": "none.fig"}), "no such file");
    design.fails("open_file", json!({"path": "../x.fig"}), "outside allowed root");
    assert_eq!(design.call("find_nodes", json!({}))["count"], 1);
}

#[test]
fn a_save_keeps_permissions_a_backup_and_other_peoples_changes() {
    let mut theirs = saved();
    let (mut ours, path) = (theirs.another(), theirs.path("a b.fig"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    ours.call("open_file", json!({"path": path}));
    theirs.call("rename_node", json!({"id": "@a", "name": "theirs"}));
    assert!(theirs.call("save_file", json!({}))["backup"].is_null());
    let their_bytes = fs::read(&path).unwrap();

    ours.fails("save_file", json!({"path": path}), "has changed since it was opened");
    let answer = ours.call("save_file", json!({"path": path, "overwrite": true}));
    assert_eq!(fs::read(answer["backup"].as_str().unwrap()).unwrap(), their_bytes);
    assert_eq!(
        (fs::metadata(&path).unwrap().permissions().mode() & 0o777, answer["bytes"].as_u64()),
        (0o640, Some(fs::metadata(&path).unwrap().len()))
    );
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn unsaved_edits_outlive_a_kill() {
    let mut design = saved();
    let kept = |name: &str| {
        let mut folders = design
            .path("../state/design/recovery")
            .read_dir()
            .ok()?
            .flatten()
            .flat_map(|shelf| shelf.path().read_dir().unwrap().flatten());
        folders
            .any(|folder| folder.path().join("about.json").exists() && folder.path().join(name).exists())
            .then_some(())
    };
    let mut editing = design.another();
    editing.call("open_file", json!({"path": "a b.fig"}));
    for (name, file) in [("first", "base.fig"), ("second", "canvas.fig")] {
        editing.call("create_page", json!({"name": name}));
        eventually(|| kept(file));
    }
    assert!(design.call("new_document", json!({}))["recoverable"].is_null(), "a live server's are its own");
    drop(editing);

    let offered = design.call("open_file", json!({"path": "a b.fig"}))["recoverable"][0].clone();
    assert_eq!(offered["path"], json!(design.path("a b.fig")));
    let recovered = design.call("recover_document", json!({"document_id": offered["document_id"]}));
    assert_eq!(recovered["pages"][2]["name"], "second");
    design.call("save_file", json!({}));
    design.call("close_document", json!({}));
    assert_eq!(
        design.another().call("list_documents", json!({})),
        json!({"documents": [], "recoverable": []})
    );
}

#[test]
fn unsaved_edits_outlive_replacement_closing_and_the_end_of_input() {
    let mut design = Design::with("<Rect name='a' />");
    let first = design.call("new_document", json!({}))["recoverable"][0]["document_id"].clone();
    assert_eq!(design.call("find_nodes", json!({"document_id": first}))["count"], 1);
    assert_eq!(design.call("close_document", json!({"document_id": first}))["recoverable"], true);
    design.fails("find_nodes", json!({"document_id": first}), "recover_document");
    design.call("create_page", json!({"name": "at the last moment"}));
    drop(design.server.process.child.stdin.take());
    assert!(design.server.process.wait().success());

    let mut next = design.another();
    assert_eq!(next.call("list_documents", json!({}))["recoverable"].as_array().unwrap().len(), 2);
    next.call("close_document", json!({"document_id": first, "discard": true}));
    next.fails("recover_document", json!({"document_id": first}), "no unsaved edits");
    next.fails("recover_document", json!({"document_id": "../../x"}), "is not a document_id");
}

#[test]
fn past_the_memory_budget_the_oldest_document_closes_with_its_edits_kept() {
    let mut design = Design::start(&["--max-memory", "1"]);
    design.call("create_page", json!({"name": "mine"}));
    (0..5).for_each(|_| drop(design.call("new_document", json!({}))));
    let listed = design.call("list_documents", json!({}));
    assert!(listed["documents"].as_array().unwrap().len() < 5);
    assert_eq!(
        design.call("recover_document", json!({"document_id": listed["recoverable"][0]["document_id"]}))["pages"]
            [1]["name"],
        "mine"
    );
}

#[test]
fn an_edit_past_the_budget_is_refused_and_leaves_nothing_behind() {
    let mut design = Design::start(&["--max-memory", "1"]);
    design.call("new_document", json!({}));
    design.fails(
        "render",
        json!({"jsx": "<Frame>{Array.from({length: 5000}, () => <Rect />)}</Frame>"}),
        "its limit of 1 MiB",
    );
    assert_eq!(design.call("new_document", json!({})).get("recoverable"), None);
    assert_eq!(design.call("list_documents", json!({}))["documents"].as_array().unwrap().len(), 3);
}

#[test]
fn an_edit_is_kept_while_a_long_call_runs() {
    let mut design = Design::start(&["--deadline", "60"]);
    design.call("create_page", json!({"name": "mine"}));
    design.server.send(&crate::support::call("eval", json!({"code": "while (figma.root);"})));
    design.server.request(&crate::support::message(2, "ping", json!({})));
    design.server.process.terminate();
    assert!(design.server.process.wait().success());
    assert_eq!(design.another().call("list_documents", json!({}))["recoverable"][0]["nodes"], 3);
}

#[test]
fn edits_survive_the_loss_of_a_large_files_images() {
    let mut design = saved();
    let (path, small) = (design.path("a b.fig"), fs::read(design.path("a b.fig")).unwrap());
    let mut zip =
        zip::ZipWriter::new_append(fs::File::options().read(true).write(true).open(&path).unwrap()).unwrap();
    zip.start_file(
        "images/aa",
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
    )
    .unwrap();
    zip.write_all(&vec![7; 9 << 20]).and(zip.finish().map_err(Into::into)).unwrap();
    design.call("open_file", json!({"path": path}));
    assert!(design.call("save_file", json!({"path": "copy.fig"}))["bytes"].as_u64() > Some(9 << 20));

    fs::write(&path, small).unwrap();
    design.call("create_page", json!({"name": "mine"}));
    design.fails("save_file", json!({"path": "new.fig"}), "save without the images");
    let id = design.call("close_document", json!({}))["closed"].clone();
    assert_eq!(design.call("recover_document", json!({"document_id": id}))["pages"][1]["name"], "mine");
    design.call("save_file", json!({"path": "new.fig", "without_images": true}));
}

#[test]
fn the_client_hears_if_edits_cannot_be_kept() {
    let mut design = Design::start(&[]);
    fs::write(design.path("../state"), "in the way").unwrap();
    design.call("create_page", json!({"name": "mine"}));
    assert!(
        eventually(|| design.call("list_pages", json!({}))["warning"].as_str().map(String::from))
            .contains("save soon")
    );
}

#[test]
fn a_file_past_the_budget_is_refused_before_it_is_unpacked() {
    let mut large = Design::with("<Rect name={'n'.repeat(2 << 20)} />");
    large.call("save_file", json!({"path": "large.fig"}));
    let mut design = Design::start(&["--max-memory", "1"]);
    fs::copy(large.path("large.fig"), design.path("large.fig")).unwrap();
    design.fails("open_file", json!({"path": "large.fig"}), "unpacks to more than the limit of 1 MiB");
}
