//! What a game is started with.

use toolyard_engine::Launch;
use toolyard_godot::{Result, error};

use crate::context::Context;

impl Context {
    /// Godot, about to run a scene of the project or of a pack, and that scene.
    pub(crate) fn launch_game(
        &self,
        scene: Option<&str>,
        pack: Option<&str>,
    ) -> Result<(Launch, Option<String>)> {
        if let Some(pack) = pack {
            let (engine, scene) =
                (self.shared.engines.engine(self)?, scene.map(|scene| self.view.path(scene)).transpose()?);
            let (file, scene) =
                (self.on_disk(pack, &["pck", "zip"])?, scene.map(|scene| format!("res://{scene}")));
            return Ok((
                engine.launch_other(&engine.path)?.with(["--main-pack".into(), file]).with(&scene),
                scene,
            ));
        }
        let scene = self.scene_or_main(scene)?;
        Ok((
            self.shared.engines.prepared(self)?.launch(self.view.project.folder())?.with([&scene]),
            Some(scene),
        ))
    }

    /// The address of a scene, or else of the main scene.
    pub(crate) fn scene_or_main(&self, scene: Option<&str>) -> Result<String> {
        let main = self.view.setting(toolyard_godot::settings::MAIN_SCENE);
        let scene = scene.or(main.as_ref().and_then(|main| main.as_str()).filter(|main| !main.is_empty()));
        let scene = scene.ok_or_else(|| {
            error!(
                InvalidInput,
                "the project has no main scene; name a scene, or set application/run/main_scene"
            )
        })?;
        self.address(scene, &["tscn", "scn"])
    }

    /// The size that the project gives its window.
    pub(crate) fn window_size(&self) -> (u32, u32) {
        let number = |key: String| {
            self.view.setting(&format!("display/window/size/{key}"))?.as_f64().filter(|&side| side > 0.0)
        };
        let side = |name, default| {
            number(format!("window_{name}_override"))
                .or(number(format!("viewport_{name}")))
                .map_or(default, |side| side as u32)
        };
        (side("width", 1152).min(7680), side("height", 648).min(7680))
    }
}
