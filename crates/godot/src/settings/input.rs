//! The events of input actions.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use toolyard_tscn::Value;

use crate::{Json, Result, classes::Classes, error, nearest, require};

/// `MouseButton`, from 1.
const BUTTONS: [&str; 9] = [
    "left",
    "right",
    "middle",
    "wheel_up",
    "wheel_down",
    "wheel_left",
    "wheel_right",
    "xbutton1",
    "xbutton2",
];

/// What sets off an action.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase", deny_unknown_fields)]
#[allow(missing_docs, reason = "models read the variants' docs, and the fields say what they are")]
pub enum Event {
    /// a key's name, such as W, Space or Left, means its place on the keyboard
    Key {
        key: Option<String>,
        keycode: Option<i64>,
        physical_keycode: Option<i64>,
        #[serde(default)]
        shift: bool,
        #[serde(default)]
        ctrl: bool,
        #[serde(default)]
        alt: bool,
        #[serde(default)]
        meta: bool,
    },
    /// left, right, middle, wheel_up and so on
    MouseButton {
        button: Option<String>,
        button_index: Option<u8>,
    },
    JoypadButton {
        button_index: u8,
    },
    JoypadMotion {
        axis: u8,
        axis_value: f64,
    },
}

impl Classes {
    /// The code of the key with this name.
    pub fn key_code(&self, name: &str) -> Result<i64> {
        let plain = |name: &str| name.replace([' ', '_'], "").to_lowercase();
        let wanted = match plain(name.strip_prefix("KEY_").unwrap_or(name)).as_str() {
            "esc" => "escape".into(),
            "return" => "enter".into(),
            "control" => "ctrl".into(),
            other => other.to_owned(),
        };
        let is_it = |(known, code): &(&crate::Name, &i64)| {
            plain(known) == wanted || name.bytes().map(i64::from).eq([**code])
        };
        let found = self.engine.keys.iter().find(is_it).map(|(_, code)| *code);
        found.ok_or_else(|| {
            error!(InvalidInput, "there is no key `{name}`{}", nearest(name, self.engine.keys.keys()))
        })
    }
}

impl Event {
    /// As Godot writes it, with every property of its class.
    pub(super) fn value(&self, classes: &Classes) -> Result<Value> {
        let number = |number: u8| Value::Int(number.into());
        let (class, given) = match self {
            Self::Key { key, keycode, physical_keycode, shift, ctrl, alt, meta } => {
                let physical =
                    physical_keycode.or(key.as_deref().map(|key| classes.key_code(key)).transpose()?);
                require!(
                    physical.or(*keycode).is_some(),
                    InvalidInput,
                    "a key event needs `key`, `keycode` or `physicalKeycode`"
                );
                let codes = [("keycode", keycode), ("physical_keycode", &physical)]
                    .map(|(name, code)| (name, Value::Int(code.unwrap_or(0))));
                let flags = [
                    ("shift_pressed", shift),
                    ("ctrl_pressed", ctrl),
                    ("alt_pressed", alt),
                    ("meta_pressed", meta),
                ];
                (
                    "InputEventKey",
                    codes.into_iter().chain(flags.map(|(name, flag)| (name, Value::Bool(*flag)))).collect(),
                )
            }
            Self::MouseButton { button, button_index } => {
                let named = button
                    .as_ref()
                    .and_then(|name| (1..).zip(BUTTONS).find(|(_, known)| known.eq_ignore_ascii_case(name)))
                    .map(|(index, _)| index);
                let index = button_index.or(named).filter(|index| (1..=9).contains(index));
                let index = index.ok_or_else(|| {
                    error!(
                        InvalidInput,
                        "a mouse button is one of {}, or a buttonIndex from 1 to 9",
                        BUTTONS.join(", ")
                    )
                })?;
                ("InputEventMouseButton", vec![("button_index", number(index))])
            }
            Self::JoypadButton { button_index } => {
                ("InputEventJoypadButton", vec![("button_index", number(*button_index))])
            }
            Self::JoypadMotion { axis, axis_value } => {
                require!(
                    *axis <= 9 && *axis_value != 0.0 && axis_value.abs() <= 1.0,
                    InvalidInput,
                    "`axis` is from 0 to 9, and `axisValue` from -1 to 1 but not 0"
                );
                (
                    "InputEventJoypadMotion",
                    vec![("axis", number(*axis)), ("axis_value", Value::Float(*axis_value))],
                )
            }
        };
        let lineage: Vec<_> = classes.inherited(class).collect();
        // Godot saves either this or the control and meta keys.
        let saved = lineage
            .iter()
            .rev()
            .flat_map(|class| &class.properties)
            .filter(|property| !property.unsaved && property.name != "command_or_control_autoremap");
        let property = |name: &str| {
            let own = given
                .iter()
                .find(|(key, _)| *key == name)
                .map(|(_, value)| value.clone())
                .or((name == "device").then_some(Value::Int(-1)));
            Some((name.into(), own.or_else(|| classes.default(class, name)?.parse().ok())?))
        };
        let properties =
            saved.filter_map(|known| property(&known.name)).chain([("script".into(), Value::Null)]);
        Ok(Value::Object(class.into(), properties.collect()))
    }
}

/// An action's setting, as answers show it.
pub fn action(name: &str, value: &Value, classes: &Classes) -> Json {
    let event = |event: &Value| {
        let whole = |key: &str| event.member(key).and_then(Value::as_f64).unwrap_or_default() as i64;
        match event {
            Value::Object(class, _) if class == "InputEventKey" => {
                let code =
                    Some(whole("physical_keycode")).filter(|&code| code != 0).unwrap_or(whole("keycode"));
                let key = classes.engine.keys.iter().find(|(_, known)| **known == code).map(|(name, _)| name);
                let mut shown = json!({"type": "key", "key": key, "physical_keycode": whole("physical_keycode"), "keycode": whole("keycode")});
                for held in ["shift", "ctrl", "alt", "meta"]
                    .into_iter()
                    .filter(|held| event.member(&format!("{held}_pressed")) == Some(&Value::Bool(true)))
                {
                    shown[held] = true.into();
                }
                shown
            }
            Value::Object(class, _) if class == "InputEventMouseButton" => {
                json!({"type": "mouse_button", "button_index": whole("button_index")})
            }
            Value::Object(class, _) if class == "InputEventJoypadButton" => {
                json!({"type": "joypad_button", "button_index": whole("button_index")})
            }
            Value::Object(class, _) if class == "InputEventJoypadMotion" => {
                json!({"type": "joypad_motion", "axis": whole("axis"), "axis_value": event.member("axis_value").and_then(Value::as_f64)})
            }
            Value::Object(class, _) => json!({"type": "other", "class": class}),
            _ => json!({"type": "other"}),
        }
    };
    let events: Vec<_> = value.member("events").map_or(&[][..], Value::items).iter().map(event).collect();
    json!({"name": name, "deadzone": value.member("deadzone").and_then(Value::as_f64), "events": events})
}
