//! Projects that Godot wrote are the judge of what we accept, and of what an edit leaves alone.

use std::path::PathBuf;

use serde_json::json;
use toolyard_godot::{Code, Project, Root, node_path, scene::Head, value::tagged};
use toolyard_tscn::Value;

use crate::support::{Game, files_in};

fn projects() -> impl Iterator<Item = PathBuf> {
    let settings = files_in(&crate::provided("GODOT_PROJECTS", ""))
        .into_iter()
        .filter(|file| file.ends_with("project.godot"));
    settings
        .filter(|file| std::fs::read_to_string(file).unwrap().contains("config_version=5"))
        .map(|file| file.parent().unwrap().into())
}

#[test]
#[ignore = "needs projects that Godot wrote"]
fn every_value_that_godot_saved_is_accepted() {
    let (mut count, mut refused) = (0, std::collections::BTreeSet::new());
    for folder in projects() {
        let project = Project::open(&folder, None).unwrap();
        // An older Godot has properties that ours has lost.
        for scene in project
            .view()
            .index()
            .files
            .iter()
            .filter_map(|file| file.scene())
            .filter(|_| project.view().version() >= (4, 6))
        {
            let mut view = project.view();
            for (at, (head, section)) in scene.heads().iter().zip(scene.sections()).enumerate() {
                // A sub-resource has no name to reach it by, so a file of its class stands in.
                let (path, node) = match head {
                    Head::Node(node) => (scene.path.to_string(), node_path::shown(&node.path)),
                    Head::Resource => (scene.path.to_string(), "."),
                    Head::Internal { class, .. }
                        if class != "ShaderMaterial" && section.get("script").is_none() =>
                    {
                        view.create_scene(&format!("{at}.new.tres"), &Root::Resource(class)).unwrap();
                        (format!("{at}.new.tres"), ".")
                    }
                    _ => continue,
                };
                for entry in section.properties().iter().filter(|entry| entry.text().len() < 2000).take(200) {
                    let value = match entry.value() {
                        Value::Call(name, _)
                            if name.ends_with("Resource") && !["script", "shader"].contains(&entry.key()) =>
                        {
                            Value::Null
                        }
                        // One demo has uninitialised memory for an enum.
                        Value::Int(1_000_000..) if entry.key() == "draw_order" => continue,
                        _ if entry.text().contains("Resource(") || entry.text().contains("Object(") => {
                            continue;
                        }
                        other => other,
                    };
                    let operation = json!({"op": "set_property", "node": node, "property": entry.key(), "value": tagged(&value)});
                    count += 1;
                    // The projects may lack their scripts and shaders.
                    match view.edit(&path, vec![serde_json::from_value(operation).unwrap()]) {
                        Err(error) if error.code != Code::NotFound => {
                            _ = refused.insert(format!("{} {}: {error}", scene.path, entry.key()))
                        }
                        _ => {}
                    }
                }
            }
        }
    }
    println!("{count} values");
    assert!(count > 0 && refused.is_empty(), "{}", Vec::from_iter(refused).join("\n"));
}

#[test]
#[ignore = "needs projects that Godot wrote"]
fn a_rename_and_a_move_that_are_reversed_leave_no_trace() {
    let mut count = 0;
    for folder in projects() {
        let mut godot = Game::copy_of(&folder).serve(&["--profile", "editor"]);
        let (before, project) = (godot.game.files(), Project::open(&folder, None).unwrap());
        for scene in project.view().index().files.iter().filter_map(|file| file.scene()) {
            for (_, node) in
                scene.nodes().filter(|(_, node)| node.is_declared() && !node.path.is_empty()).step_by(7)
            {
                let renamed = node_path::join(node_path::parent(&node.path), "Renamed");
                let there_and_back = json!([{"op": "rename_node", "node": node.path, "name": "Renamed"}, {"op": "rename_node", "node": renamed, "name": node.name}]);
                let answer = godot.edit(&scene.path, there_and_back);
                assert!(
                    answer["changed"] == false,
                    "{}: {}",
                    folder.display(),
                    answer["diff"].as_str().unwrap()
                );
                count += 1;
            }
            let elsewhere = format!("moved here/{}", node_path::name(&scene.path));
            godot.call("file.move", json!({"from": scene.path, "to": elsewhere}));
            godot.call("file.move", json!({"from": elsewhere, "to": scene.path}));
        }
        let changed: Vec<_> = godot
            .game
            .files()
            .into_iter()
            .filter(|(path, text)| before.get(path) != Some(text))
            .map(|(path, _)| path)
            .collect();
        assert!(changed.is_empty(), "{}: {changed:?}", folder.display());
    }
    println!("{count} nodes");
    assert!(count > 0);
}
