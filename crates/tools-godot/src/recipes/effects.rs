//! Light, particles, sound and shaders.

use serde_json::json;
use toolyard_godot::Result;

use super::{Plan, choice, only_if, parameters, resource, title};
use crate::Json;

parameters! {
    /// A sun, a lamp, a sky and a camera, each unless it is false
    Light3d {
        sun: bool,
        /// In degrees
        sun_rotation: Json,
        sun_energy: f64,
        shadows: bool,
        lamp: bool,
        lamp_position: Json,
        lamp_range: f64,
        lamp_color: Json,
        sky: bool,
        sky_top_color: Json,
        camera: bool,
        camera_position: Json,
        fov: f64,
    }
}

impl Light3d {
    pub(super) fn build(&mut self, plan: &mut Plan) -> Result<()> {
        let [sun, lamp, sky, camera] = [&mut self.sun, &mut self.lamp, &mut self.sky, &mut self.camera]
            .map(|flag| *flag.get_or_insert(true));
        only_if(
            sun,
            "`sun` is true",
            json!({"sun_rotation": self.sun_rotation, "sun_energy": self.sun_energy, "shadows": self.shadows}),
        )?;
        only_if(
            lamp,
            "`lamp` is true",
            json!({"lamp_position": self.lamp_position, "lamp_range": self.lamp_range, "lamp_color": self.lamp_color}),
        )?;
        only_if(sky, "`sky` is true", json!({"sky_top_color": self.sky_top_color}))?;
        only_if(
            camera,
            "`camera` is true",
            json!({"camera_position": self.camera_position, "fov": self.fov}),
        )?;
        let dome = resource(
            "Sky",
            json!({"sky_material": resource("ProceduralSkyMaterial", json!({"sky_top_color": self.sky_top_color}))}),
        );
        let parts = [
            (
                sun,
                "Sun",
                "DirectionalLight3D",
                json!({"rotation_degrees": self.sun_rotation, "light_energy": self.sun_energy, "shadow_enabled": self.shadows}),
            ),
            (
                lamp,
                "Lamp",
                "OmniLight3D",
                json!({"position": self.lamp_position, "omni_range": self.lamp_range, "light_color": self.lamp_color}),
            ),
            (
                sky,
                "Environment",
                "WorldEnvironment",
                json!({"environment": resource("Environment", json!({"background_mode": "Sky", "sky": dome}))}),
            ),
            (
                camera,
                "Camera",
                "Camera3D",
                json!({"position": self.camera_position, "fov": self.fov, "current": true}),
            ),
        ];
        parts
            .into_iter()
            .filter(|(is_wanted, ..)| *is_wanted)
            .for_each(|(_, name, class, properties)| plan.node("", name, class, properties));
        Ok(())
    }
}

choice!(Preset: Fire, Smoke, Sparks, Rain, Snow, Explosion);

parameters! {
    /// A 2D particle emitter, as a start to tune from
    Particles2d {
        name: String,
        preset: Preset,
        amount: u32,
        lifetime: f64,
        /// Of the strip that rain or snow falls from
        width: f64,
        texture: String,
    }
}

impl Particles2d {
    pub(super) fn build(&mut self, plan: &mut Plan) -> Result<()> {
        let preset = *self.preset.get_or_insert(Preset::Fire);
        // How many, for how long, how widely, how fast, the pull on them, and their colours over time.
        let (amount, lifetime, spread, speed, gravity, colors) = match preset {
            Preset::Fire => (64, 0.8, 25, [80, 140], -40, ["#ffe64d", "#ff4d1acc", "#33333300"]),
            Preset::Smoke => (32, 2.5, 15, [20, 40], -10, ["#808080b3", "#99999966", "#b3b3b300"]),
            Preset::Sparks => (48, 0.6, 70, [160, 300], 600, ["#ffffff", "#ffb333", "#ff660000"]),
            Preset::Rain => (200, 1.2, 2, [500, 620], 200, ["#a6c8ffcc", "#a6c8ffcc", "#a6c8ff66"]),
            Preset::Snow => (120, 6.0, 40, [30, 60], 8, ["#ffffff", "#ffffff", "#ffffff00"]),
            Preset::Explosion => (96, 0.9, 180, [180, 360], 0, ["#fff2b3", "#ff661a", "#26262600"]),
        };
        let (is_falling, is_burst) =
            (matches!(preset, Preset::Rain | Preset::Snow), preset == Preset::Explosion);
        only_if(is_falling, "`preset` is rain or snow", json!({"width": self.width}))?;
        let strip = is_falling.then(|| [*self.width.get_or_insert(640.0) / 2.0, 1.0, 1.0]);
        // Each point of a curve is its place, its two tangents and their modes.
        let point = |at: [f64; 2]| {
            [json!({"type": "vector2", "value": at}), json!(0.0), json!(0.0), json!(0), json!(0)]
        };
        let points = [[0.0, 0.3], [1.0, 1.0]].map(point).concat();
        let growth = resource("CurveTexture", json!({"curve": resource("Curve", json!({"_data": points}))}));
        let material = json!({
            "direction": [0, if is_falling { 1 } else { -1 }, 0],
            "spread": spread,
            "initial_velocity": speed,
            "gravity": [0, gravity, 0],
            "damping": is_burst.then_some([200, 300]),
            "scale": if preset == Preset::Smoke { [12, 20] } else { [2, 4] },
            "scale_curve": (preset == Preset::Smoke).then_some(growth),
            "emission_shape": strip.map(|_| "Box"),
            "emission_box_extents": strip,
            "color_ramp": resource("GradientTexture1D", json!({"gradient": resource("Gradient", json!({"offsets": [0.0, 0.6, 1.0], "colors": colors}))})),
        });
        let own = json!({
            "amount": self.amount.get_or_insert(amount),
            "lifetime": self.lifetime.get_or_insert(lifetime),
            "one_shot": is_burst.then_some(true),
            "explosiveness": is_burst.then_some(1.0),
            "texture": self.texture,
            "visibility_rect": strip.map(|[half, ..]| [-half, 0.0, 2.0 * half, 1200.0]),
            "process_material": resource("ParticleProcessMaterial", material),
        });
        plan.node("", self.name.get_or_insert(title(preset)), "GPUParticles2D", own);
        Ok(())
    }
}

parameters! {
    /// A positional sound that plays the file `stream`
    Audio2d { name: String, volume_db: f64, max_distance: f64, bus: String, autoplay: bool } needs stream
}

impl Audio2d {
    pub(super) fn build(&mut self, plan: &mut Plan) -> Result<()> {
        let own = json!({"stream": self.stream, "volume_db": self.volume_db, "max_distance": self.max_distance, "bus": self.bus, "autoplay": self.autoplay});
        plan.node("", self.name.get_or_insert("Sound".into()), "AudioStreamPlayer2D", own);
        Ok(())
    }
}

parameters! {
    /// A rectangle that is drawn with the file `shader`
    Shader2d { name: String, size: Json, uniforms: serde_json::Map<String, Json> } needs shader
}

impl Shader2d {
    pub(super) fn build(&mut self, plan: &mut Plan) -> Result<()> {
        let name = self.name.get_or_insert("ShaderRect".into());
        plan.node("", name, "ColorRect", json!({"size": self.size, "material": resource("ShaderMaterial", json!({"shader": self.shader}))}));
        plan.set(
            name,
            self.uniforms
                .iter()
                .flatten()
                .map(|(uniform, value)| (format!("material:shader_parameter/{uniform}"), value.clone()))
                .collect(),
        );
        Ok(())
    }
}
