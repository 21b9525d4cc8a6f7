//! Reading and changing `project.godot`.

mod input;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolyard_tscn::{Document, Value};

pub use self::input::{Event, action};
use crate::{
    Json, Kind, Name, Result, View, error, nearest,
    path::SETTINGS,
    require,
    scene::strings,
    value::{NoObjects, Type, convert, type_name},
};

/// The setting that names the first scene.
pub const MAIN_SCENE: &str = "application/run/main_scene";
/// The setting that lists the plugins which are on.
pub const PLUGINS: &str = "editor_plugins/enabled";

/// A script or scene that is always loaded.
#[derive(Debug, Serialize)]
pub struct Autoload {
    /// Its name.
    pub name: Name,
    /// Its path or UID, as it is written.
    pub path: Name,
    /// Whether scripts can use it by name.
    pub singleton: bool,
}

/// One change to the settings.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs, reason = "models read the variants' docs, and the fields say what they are")]
pub enum Operation {
    SetMainScene {
        scene: String,
    },
    ClearMainScene {},
    SetAutoload {
        name: String,
        path: String,
        singleton: Option<bool>,
    },
    RemoveAutoload {
        name: String,
    },
    SetInputAction {
        name: String,
        events: Vec<Event>,
        deadzone: Option<f64>,
    },
    RemoveInputAction {
        name: String,
    },
    /// one of Godot's settings, such as display/window/size/viewport_width
    SetValue {
        setting: String,
        value: Json,
    },
    /// the same, or one of your own
    SetSetting {
        setting: String,
        value: Json,
    },
    ClearSetting {
        setting: String,
    },
    /// a folder in addons, or the path of a plugin.cfg
    EnablePlugin {
        plugin: String,
    },
    DisablePlugin {
        plugin: String,
    },
}

/// Every setting's whole name, with its entry.
pub fn entries(document: &Document) -> impl Iterator<Item = (Name, &toolyard_tscn::Entry)> {
    document.sections().iter().flat_map(|section| {
        section.properties().iter().map(|entry| (crate::node_path::join(section.tag(), entry.key()), entry))
    })
}

/// The autoloads, in their order.
pub fn autoloads(document: &Document) -> Vec<Autoload> {
    let read = |(name, entry): (Name, &toolyard_tscn::Entry)| {
        let (name, value) = (name.strip_prefix("autoload/")?, entry.value());
        value.as_str().map(|path| Autoload {
            name: name.into(),
            path: path.trim_start_matches('*').into(),
            singleton: path.starts_with('*'),
        })
    };
    entries(document).filter_map(read).collect()
}

/// Sets or removes a setting. A section comes and goes with its settings.
pub(crate) fn set(document: &mut Document, name: &str, value: Option<&Value>) -> Result<()> {
    let (tag, key) = name
        .split_once('/')
        .filter(|(tag, key)| !tag.is_empty() && !key.is_empty())
        .ok_or_else(|| error!(InvalidInput, "a setting is named as `section/key`"))?;
    let sections = document.sections();
    let holding =
        sections.iter().rposition(|section| section.tag() == tag && section.property(key).is_some());
    match (holding.or_else(|| sections.iter().rposition(|section| section.tag() == tag)), value) {
        (Some(at), Some(value)) => document.sections_mut()[at].set(key, value),
        (None, Some(value)) => {
            let at = sections.iter().position(|section| section.tag() > tag).unwrap_or(sections.len());
            document
                .insert(at, tag)
                .ok_or_else(|| error!(InvalidInput, "{tag:?} cannot name a section"))?
                .set(key, value);
        }
        (Some(at), None)
            if document.sections_mut()[at].remove(key) && document.sections()[at].properties().is_empty() =>
        {
            _ = document.remove(at)
        }
        _ => {}
    }
    Ok(())
}

impl View {
    /// Drafts changes to the settings.
    pub fn change_settings(&mut self, operations: &[Operation]) -> Result<()> {
        self.configure(SETTINGS, |view, document| {
            operations.iter().enumerate().try_for_each(|(at, operation)| {
                let changed = view
                    .setting_for(document, operation)
                    .and_then(|(name, value)| set(document, &name, value.as_ref()));
                changed.map_err(|error| error.at(format_args!("operation {at}")).with("operation", at))
            })
        })
    }

    /// The setting that an operation changes, and its new value.
    fn setting_for(&self, document: &Document, operation: &Operation) -> Result<(String, Option<Value>)> {
        let now =
            |name: &str| name.split_once('/').and_then(|(tag, key)| crate::file::setting(document, tag, key));
        let removal = |section: &str, name: &str| {
            let known =
                entries(document).filter_map(|(other, _)| other.strip_prefix(section).map(Name::from));
            require!(
                now(&format!("{section}{name}")).is_some(),
                NotFound,
                "there is no {section}{name}{}",
                nearest(name, known)
            );
            Ok((format!("{section}{name}"), None))
        };
        Ok(match operation {
            Operation::SetMainScene { scene } => {
                (MAIN_SCENE.into(), Some(self.address(scene, &[Kind::Scene])?.as_str().into()))
            }
            Operation::ClearMainScene {} => (MAIN_SCENE.into(), None),
            Operation::SetAutoload { name, path, singleton } => {
                let is_word = toolyard_gdscript::is_identifier(name);
                let is_reserved =
                    !toolyard_gdscript::is_free_name(name) || Type::builtin(name) != Type::Unknown;
                require!(
                    is_word && !is_reserved,
                    InvalidInput,
                    "an autoload's name must be an identifier, and not one of GDScript's own"
                );
                require!(
                    self.classes().get(name).is_none() && self.script_class(name).is_none(),
                    InvalidInput,
                    "{name} is a class, so it cannot name an autoload too"
                );
                let (address, sign) = (
                    self.address(path, &[Kind::Scene, Kind::Script])?,
                    if *singleton == Some(false) { "" } else { "*" },
                );
                (format!("autoload/{name}"), Some(Value::String(format!("{sign}{address}"))))
            }
            Operation::RemoveAutoload { name } => removal("autoload/", name)?,
            Operation::SetInputAction { name, events, deadzone } => {
                require!(
                    !name.is_empty()
                        && !name.contains(
                            |character: char| character.is_control() || "/:=\\\"".contains(character)
                        ),
                    InvalidInput,
                    "an action's name cannot be empty, or hold / : = \\ or \""
                );
                let kept = || now(&format!("input/{name}"))?.member("deadzone")?.as_f64();
                let deadzone = deadzone.or_else(kept).unwrap_or(0.2);
                require!((0.0..=1.0).contains(&deadzone), InvalidInput, "a deadzone is from 0 to 1");
                let events = events.iter().map(|event| event.value(self.classes())).collect::<Result<_>>()?;
                (
                    format!("input/{name}"),
                    Some(Value::Dictionary(vec![
                        ("deadzone".into(), Value::Float(deadzone)),
                        ("events".into(), Value::Array(events)),
                    ])),
                )
            }
            Operation::RemoveInputAction { name } => removal("input/", name)?,
            Operation::SetValue { setting, value } | Operation::SetSetting { setting, value } => {
                let own = [
                    ("autoload/", "set_autoload"),
                    ("input/", "set_input_action"),
                    (PLUGINS, "enable_plugin"),
                    (MAIN_SCENE, "set_main_scene"),
                ];
                if let Some((_, better)) = own.iter().find(|(start, _)| setting.starts_with(start)) {
                    return Err(error!(InvalidInput, "use {better} for {setting}"));
                }
                let kind = self.setting_type(
                    setting,
                    now(setting).as_ref(),
                    matches!(operation, Operation::SetValue { .. }),
                    value,
                )?;
                (
                    setting.clone(),
                    Some(convert(value, &kind, &mut NoObjects).map_err(|error| error.at(setting))?)
                        .filter(|value| *value != Value::Null),
                )
            }
            Operation::ClearSetting { setting } => (setting.clone(), None),
            Operation::EnablePlugin { plugin } | Operation::DisablePlugin { plugin } => {
                let path = self.path(&if plugin.ends_with(".cfg") {
                    plugin.clone()
                } else {
                    format!("addons/{plugin}/plugin.cfg")
                })?;
                let (address, mut enabled) = (format!("res://{path}"), strings(now(PLUGINS).as_ref()));
                if matches!(operation, Operation::DisablePlugin { .. }) {
                    enabled.retain(|other| *other != address);
                } else if !enabled.iter().any(|other| *other == address) {
                    self.file(&path)?;
                    enabled.push(address.into());
                }
                let list = enabled.iter().map(|address| address.as_str().into()).collect();
                (PLUGINS.into(), (!enabled.is_empty()).then(|| Value::Call("PackedStringArray".into(), list)))
            }
        })
    }

    /// A file as settings name it. A path works even before the first import, where a UID does not.
    fn address(&self, given: &str, kinds: &[Kind]) -> Result<String> {
        let file = self.file(&self.path(given)?)?;
        require!(
            kinds.contains(&file.kind),
            InvalidInput,
            "{} is not a {}",
            file.path,
            if kinds.len() > 1 { "scene or script" } else { "scene" }
        );
        Ok(format!("res://{}", file.path))
    }

    fn setting_type(
        &self,
        name: &str,
        now: Option<&Value>,
        must_be_known: bool,
        given: &Json,
    ) -> Result<Type> {
        let known = &self.classes().engine.settings;
        // A name may end in a feature, such as `.mobile`.
        let Some(setting) = known.iter().find(|known| {
            name.strip_prefix(&*known.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        }) else {
            require!(
                now.is_some() || !must_be_known || self.is_newer(),
                InvalidInput,
                "Godot has no setting {name}, and one of your own takes set_setting{}",
                nearest(name, known.iter().map(|known| &known.name))
            );
            let is_tagged = given.get("type").is_some();
            return Ok(now.and_then(type_name).filter(|_| !is_tagged).map_or(Type::Any, Type::builtin));
        };
        let text = given.get("value").unwrap_or(given).as_str().filter(|_| setting.type_name == "String");
        if let Some((choices, text)) = setting
            .choices
            .as_deref()
            .zip(text)
            .filter(|_| name.starts_with("display/") || name.starts_with("rendering/renderer/"))
        {
            require!(
                choices.split(',').any(|choice| choice == text),
                InvalidInput,
                "{name} must be one of {choices}"
            );
        }
        // Godot lists some packed arrays as strings.
        let is_list = setting.type_name == "String"
            && given.get("value").unwrap_or(given).is_array()
            && name.ends_with('s');
        Ok(if is_list {
            Type::builtin("PackedStringArray")
        } else {
            self.engine_property(setting, (0, 0)).kind
        })
    }
}
