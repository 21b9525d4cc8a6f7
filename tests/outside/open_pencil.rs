//! What we write opens in another reader.

use std::process::Command;

use serde_json::{Value, json};

use crate::{installed, output, support::Design};

#[test]
#[ignore = "needs OpenPencil's command line"]
fn a_rendered_document_opens_in_open_pencil() {
    let mut design = Design::with(
        "<Frame flex='col' gap={8}><Component name='c' flex><Text>Title</Text><Star w={9} h={9} /></Component>
        {[1, 2, 3].map(n => <Rect w={n} h={n} rounded={1} shadow='0 1 2 red' />)}<Vector d='M0 0 L5 5' stroke='#000' /></Frame>",
    );
    design.call("create_instance", json!({"component_id": "@c"}));
    design.call("save_file", json!({"path": "built.fig"}));
    // With no network, or it would download fonts.
    let mut info = Command::new("unshare");
    info.arg("-rn").args(
        ["@oven/bun-linux-x64/bin/bun", "@open-pencil/cli/src/index.ts"]
            .map(|path| installed("open-pencil/node_modules").join(path)),
    );
    let info: Value =
        serde_json::from_str(&output(info.args(["info", "--json"]).arg(design.path("built.fig")))).unwrap();
    assert_eq!(
        info["types"],
        json!({"FRAME": 1, "COMPONENT": 1, "INSTANCE": 1, "TEXT": 2, "STAR": 2, "ROUNDED_RECTANGLE": 3, "VECTOR": 1})
    );
    assert_eq!(
        (&info["pages"], &info["totalNodes"]),
        (&json!(1), &design.call("find_nodes", json!({}))["count"])
    );
}
