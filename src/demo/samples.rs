//! The demo's files. The design is drawn afresh by the design tools.

use std::{fs, path::Path};

use serde_json::json;
use toolyard_mcp::Server;
use toolyard_tools_design::{DesignToolset, Options};

use crate::{design, shell::Session};

pub(super) const DESIGN: &str = "shed.fig";
pub(super) const GAME: &str = "coin-run";

macro_rules! game {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("game/", $name)))),+] };
}

/// Writes the samples that `folder` lacks.
pub(super) async fn write(folder: &Path, scratch: &Path) -> anyhow::Result<()> {
    let game = folder.join(GAME);
    if !game.exists() {
        fs::create_dir_all(&game)?;
        let files = game![
            "project.godot",
            "main.tscn",
            "main.gd",
            "main.gd.uid",
            "coin.tscn",
            "coin.gd",
            "coin.gd.uid",
            "player.gd",
            "player.gd.uid"
        ];
        files.into_iter().try_for_each(|(name, text)| fs::write(game.join(name), text))?;
    }
    if folder.join(DESIGN).exists() { Ok(()) } else { draw(&folder.join(DESIGN), scratch).await }
}

async fn draw(path: &Path, scratch: &Path) -> anyhow::Result<()> {
    let toolset = DesignToolset::new(Options::new(scratch.join("drawing"), design::worker()?))?;
    let session = Session::new(Server::new(toolset, Default::default())?);
    let steps = [
        ("render", json!({"jsx": include_str!("screen.jsx")})),
        ("render", json!({"jsx": include_str!("button.jsx"), "x": 440, "y": 0})),
        ("create_collection", json!({"name": "Theme"})),
        (
            "create_variable",
            json!({"name": "accent", "type": "COLOR", "collection_id": "$2", "value": "#4f46e5"}),
        ),
        ("bind_variable", json!({"node_id": "$1", "field": "fills/0/color", "variable_id": "$3"})),
        ("create_instance", json!({"component_id": "$1", "parent_id": "$0"})),
    ];
    let operations = steps.map(|(tool, arguments)| json!({"tool": tool, "arguments": arguments}));
    let calls = [
        ("new_document", json!({})),
        ("batch_update", json!({"operations": operations})),
        ("save_file", json!({"path": path})),
    ];
    for (tool, arguments) in calls {
        session.call(tool, arguments).await?.failure().map_or(Ok(()), Err)?;
    }
    Ok(())
}
