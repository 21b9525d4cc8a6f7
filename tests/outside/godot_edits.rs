//! Projects that Godot wrote are the judge of what we accept, and of what an edit leaves alone.

use std::path::PathBuf;

use serde_json::json;
use toolyard_godot::{Project, node_path, value::tagged};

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
fn every_value_that_godot_saved_on_a_node_is_accepted() {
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
            let owners = scene
                .nodes()
                .map(|(at, node)| (at, node_path::shown(&node.path)))
                .chain(scene.body().map(|at| (at, ".")));
            for (at, node) in owners {
                for entry in scene.sections()[at].properties().iter().filter(|entry| {
                    entry.text().len() < 2000
                        && !entry.text().contains("Resource(")
                        && !entry.text().contains("Object(")
                }) {
                    let operation = json!({"op": "set_property", "node": node, "property": entry.key(), "value": tagged(&entry.value())});
                    count += 1;
                    if let Err(error) =
                        view.edit(&scene.path, vec![serde_json::from_value(operation).unwrap()])
                    {
                        refused.insert(format!("{} {}: {error}", folder.display(), entry.key()));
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
