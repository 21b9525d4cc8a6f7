//! Values of the right type that the engine would not keep. It loads such a file all the same, with another value.

use toolyard_tscn::{Section, Value};

use super::{Editor, Holder, frame::Frame};
use crate::{Object, Result, node_path, require, scene::Scene, value::Declared};

/// Properties that depend on others, which may be set later in the batch.
const DEPENDENT: [&str; 6] =
    ["value", "frame", "center_of_mass", "button_pressed", "animation", "unique_name_in_owner"];

impl Editor<'_> {
    /// Checks what can be checked at once, and notes the rest for [`Self::check_dependent`].
    pub(super) fn check(
        &mut self,
        holder: &Holder,
        object: &Object,
        key: &str,
        declared: &Declared,
        value: &Value,
    ) -> Result<()> {
        let (least, most) = declared.range;
        if let Some(number) = value.as_f64().filter(|number| !(least..=most).contains(number)) {
            let is_default =
                self.view.classes().default(&object.class, key).and_then(|default| default.parse().ok())
                    == Some(number);
            // A slider often starts at its step, where the engine takes anything above zero.
            let is_small = number > 0.0 && number < least && least < 1.0;
            require!(
                is_default || is_small,
                InvalidInput,
                "value_not_kept: `{key}` must be {}",
                if number < least { format!("at least {least}") } else { format!("at most {most}") }
            );
        }
        if let Some(text) = value.as_str().filter(|_| !declared.words.is_empty()) {
            require!(
                declared.words.iter().any(|word| word == text),
                InvalidInput,
                "value_not_kept: `{key}` must be one of {}",
                declared.words.join(", ")
            );
        }
        if let Some(name) = key.strip_prefix("metadata/") {
            require!(
                name.is_ascii() && toolyard_gdscript::is_identifier(name),
                InvalidInput,
                "value_not_kept: the name of metadata must be an identifier"
            );
        }
        if let Some(count) = declared.count {
            let item = key
                .split(|character: char| !character.is_ascii_digit())
                .find_map(|digits| digits.parse::<f64>().ok());
            require!(
                item < Some(self.number(holder, object, count)?),
                InvalidInput,
                "value_not_kept: raise `{count}` first"
            );
        }
        if let Some(bus) = value
            .as_str()
            .filter(|bus| key == "bus" && *bus != "Master" && object.class.contains("StreamPlayer"))
        {
            self.require_bus(bus)?;
        }
        if let (Holder::Node(path), Some(key)) = (holder, DEPENDENT.into_iter().find(|known| *known == key)) {
            self.dependent.push((path.clone(), self.shifts.len(), key));
        }
        Ok(())
    }

    fn require_bus(&self, bus: &str) -> Result<()> {
        let layout = self
            .view
            .setting("audio/buses/default_bus_layout")
            .and_then(|path| self.view.locate("", path.as_str()?, None));
        let layout = layout.unwrap_or_else(|| "default_bus_layout.tres".into());
        let has = |scene: &Scene| {
            scene
                .sections()
                .iter()
                .flat_map(Section::properties)
                .any(|entry| entry.key().ends_with("/name") && entry.value().as_str() == Some(bus))
        };
        let is_known =
            self.view.find_scene(&layout).map_or_else(|| self.view.exists(&layout), |scene| has(&scene));
        require!(
            is_known,
            InvalidInput,
            "value_not_kept: {layout} has no bus `{bus}`; add it there first, as `bus/1/name`"
        );
        Ok(())
    }

    /// Refuses a node that would answer to the same `%Name` as another.
    pub(super) fn require_unique(&self, path: &str) -> Result<()> {
        if self
            .stored(&Holder::Node(path.into()), "unique_name_in_owner")?
            .is_some_and(|(flag, ..)| flag == Value::Bool(true))
        {
            let (frame, name) =
                (Frame::new(self.view.tree(&self.scene()?)?, Vec::new()), node_path::name(path));
            require!(
                !frame.has_other_unique(path, name),
                InvalidInput,
                "another node already answers to `%{name}`"
            );
        }
        Ok(())
    }

    pub(super) fn check_dependent(&self) -> Result<()> {
        for (path, key) in self
            .dependent
            .iter()
            .filter_map(|(path, since, key)| Some((node_path::shifted(path, &self.shifts[*since..])?, *key)))
        {
            let holder = Holder::Node(path.clone());
            let object = self.object(&holder)?;
            let (is, number) = (
                |base| self.view.classes().is(&object.class, base),
                |key| self.number(&holder, &object, key),
            );
            let is_on = |key| {
                self.current(&holder, &object, key).map(|value| {
                    value.is_some_and(|value| !matches!(value, Value::Null | Value::Bool(false)))
                })
            };
            let need = match key {
                "unique_name_in_owner" => self.require_unique(&path).map(|()| None)?,
                "value" if is("Range") && number(key)? > number("max_value")? && !is_on("allow_greater")? => {
                    Some("a higher `max_value`")
                }
                "value" if is("Range") && number(key)? < number("min_value")? && !is_on("allow_lesser")? => {
                    Some("a lower `min_value`")
                }
                "frame"
                    if (is("Sprite2D") || is("Sprite3D"))
                        && number(key)? >= number("hframes")? * number("vframes")? =>
                {
                    Some("more `hframes` or `vframes`")
                }
                "center_of_mass"
                    if is("Node")
                        && object.class.contains("Body")
                        && number("center_of_mass_mode")? == 0.0 =>
                {
                    Some("`center_of_mass_mode` to be Custom")
                }
                "button_pressed" if is("BaseButton") && is_on(key)? && !is_on("toggle_mode")? => {
                    Some("`toggle_mode`")
                }
                "animation"
                    if object.class.starts_with("AnimatedSprite")
                        && self.stored(&holder, "sprite_frames")?.is_none() =>
                {
                    Some("`sprite_frames`")
                }
                _ => None,
            };
            require!(
                need.is_none(),
                InvalidInput,
                "value_not_kept: this `{key}` of `{}` needs {}",
                node_path::shown(&path),
                need.unwrap_or_default()
            );
        }
        Ok(())
    }
}
