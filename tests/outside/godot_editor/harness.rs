//! A real editor with the plugin, and a person at it.

use super::*;

/// A program and all that it starts.
pub(super) struct Group(pub(super) Child);

impl Group {
    pub(super) fn start(command: &mut Command) -> Self {
        Self(command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap())
    }

    pub(super) fn signal(&self, signal: Signal) {
        _ = kill_process_group(Pid::from_child(&self.0), signal);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        _ = self.0.wait();
    }
}

pub(super) fn editor(godot: &mut Godot, display: Option<&str>) -> Group {
    let (mut command, game) = (Command::new(program()), godot.game.clone());
    std::fs::create_dir_all(game.beside("CONFIG/godot")).unwrap();
    isolate(&mut command, &game).args(["--editor", "--audio-driver", "Dummy", "--path"]).arg(game.path(""));
    match display {
        Some(display) => command.env("DISPLAY", display).args(["--resolution", "1024x640"]),
        None => command.arg("--headless"),
    };
    let editor = Group(command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually(|| {
        godot.attempt("editor.status.get", json!({})).ok().filter(|status| status["scanning"] == false)
    });
    godot.call("editor.scene.open", json!({"path": "main.tscn"}));
    editor
}

/// The sample with the plugin, and a server that was there before the editor.
pub(super) fn installed() -> Godot {
    let game = sample();
    game.write(
        "main.tscn",
        game.read("main.tscn").replace("[node name=\"Hud\"", "; A comment.\n[node name=\"Hud\""),
    );
    game.write("project.godot", format!("; Ours.\n{}", game.read("project.godot")));
    let mut godot = serve(&game);
    godot.call("editor.addon.install", json!({}));
    godot
}

impl Godot {
    /// Runs lines of GDScript in the editor, with `root` as the scene being edited.
    #[track_caller]
    pub(super) fn person(&mut self, lines: &str) -> Value {
        let source = format!(
            "extends Node\nfunc run():\n\tvar root = EditorInterface.get_edited_scene_root()\n\t{}",
            lines.replace("; ", "\n\t")
        );
        let mut answer = self.call("editor.script.run", json!({"source": source}));
        has(&answer, json!({"verdict": "passed"}));
        answer["result"]["value"].take()
    }

    pub(super) fn drags_player(&mut self, x: u32) {
        self.person(&format!(
            "var undo = EditorInterface.get_editor_undo_redo(); var player = root.get_node('Player'); undo.create_action('Move'); \
             undo.add_do_property(player, 'position', Vector2({x}, 9)); undo.add_undo_property(player, 'position', player.position); undo.commit_action()"
        ));
    }

    pub(super) fn saves(&mut self) {
        self.person("EditorInterface.save_scene_as(root.scene_file_path, false); ProjectSettings.save()");
    }

    #[track_caller]
    pub(super) fn shown(&mut self, node: &str, property: &str) -> Value {
        self.call("editor.node.get", json!({"node": node, "properties": [property]}))["properties"][property]
            ["value"]
            .take()
    }
}
