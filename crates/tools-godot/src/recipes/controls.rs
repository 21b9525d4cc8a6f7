//! Controls and themes.

use serde_json::json;
use toolyard_godot::Result;

use super::{Plan, choice, parameters, resource};
use crate::Json;

parameters! {
    /// Makes the parent, a Control, fill the screen, with a score label and a pause button
    Hud { theme: String, score_text: String, score_color: Json, score_font_size: u16, pause_text: String }
}

impl Hud {
    pub(super) fn build(&mut self, plan: &mut Plan) -> Result<()> {
        plan.set("", json!({"theme": self.theme, "anchors_preset": "Full Rect"}));
        let score = json!({
            "text": self.score_text.get_or_insert("Score: 0".into()),
            "horizontal_alignment": "Right",
            "theme_override_colors/font_color": self.score_color,
            "theme_override_font_sizes/font_size": self.score_font_size,
            "anchors_preset": "Top Right",
        });
        plan.node("", "Score", "Label", score);
        plan.node(
            "",
            "Pause",
            "Button",
            json!({"text": self.pause_text.get_or_insert("Pause".into()), "anchors_preset": "Bottom Right"}),
        );
        Ok(())
    }
}

choice!(Mode: Fixed, Dynamic, Following);
choice!(Corner: BottomLeft, BottomRight);

parameters! {
    /// Names of input actions
    Actions { left: String, right: String, up: String, down: String }
}

parameters! {
    /// An on-screen joystick, from Godot 4.7 on
    Joystick { name: String, mode: Mode, deadzone: f64, actions: Actions, corner: Corner }
}

impl Joystick {
    pub(super) fn build(&mut self, plan: &mut Plan) -> Result<()> {
        // The class facts may be older than this class, so every value is tagged.
        let tagged =
            |tag: &str, value: Json| (!value.is_null()).then(|| json!({"type": tag, "value": value}));
        let is_left = *self.corner.get_or_insert(Corner::BottomLeft) == Corner::BottomLeft;
        let (side, actions) = (f64::from(!is_left), json!(self.actions));
        let numbers =
            [("anchor_left", side), ("anchor_top", 1.0), ("anchor_right", side), ("anchor_bottom", 1.0)];
        let wholes = [
            ("layout_mode", 1),
            ("anchors_preset", if is_left { 2 } else { 3 }),
            ("grow_horizontal", is_left.into()),
            ("grow_vertical", 0),
        ];
        let own = (wholes[..2]
            .iter()
            .map(|(key, number)| (key.to_string(), tagged("integer", json!(number)))))
        .chain(numbers.map(|(key, number)| (key.into(), tagged("float", json!(number)))))
        .chain(wholes[2..].iter().map(|(key, number)| (key.to_string(), tagged("integer", json!(number)))))
        .chain([
            ("joystick_mode".into(), tagged("integer", json!(self.mode.map(|mode| mode as u8)))),
            ("deadzone_ratio".into(), tagged("float", json!(self.deadzone))),
        ])
        .chain(
            ["left", "right", "up", "down"]
                .map(|way| (format!("action_{way}"), tagged("string_name", actions[way].clone()))),
        );
        plan.node("", self.name.get_or_insert("Joystick".into()), "VirtualJoystick", own.collect());
        Ok(())
    }
}

parameters! {
    /// A Theme with a label style and a flat panel; it goes to resource.create
    Theme {}
}

impl Theme {
    #[allow(clippy::unused_self, reason = "every recipe has one signature")]
    pub(super) fn build(&mut self, plan: &mut Plan) -> Result<()> {
        let corners = ["top_left", "top_right", "bottom_right", "bottom_left"]
            .map(|corner| (format!("corner_radius_{corner}"), json!(8)));
        let panel = resource(
            "StyleBoxFlat",
            [("bg_color".into(), json!("#1a1f29e6"))].into_iter().chain(corners).collect(),
        );
        plan.set("", json!({"Label/colors/font_color": "#f2f2f2", "Label/constants/outline_size": 2, "Label/font_sizes/font_size": 20, "Panel/styles/panel": panel}));
        Ok(())
    }
}
