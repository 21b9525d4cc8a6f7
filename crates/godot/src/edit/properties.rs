//! Setting and clearing properties, each checked against what is declared.

use toolyard_tscn::{MAX_NESTING, Section, Value};

use super::{Editor, objects::Supplier};
use crate::{
    Json, Name, Object, Result, error, require,
    scene::{self, Head},
    value::{Class, Declared, Type, convert, type_name, with_component},
};

/// What has properties.
#[derive(Clone, Debug)]
pub(super) enum Holder {
    /// The node at this path.
    Node(Name),
    /// The sub-resource with this id.
    Internal(Name),
    /// The resource that the file is.
    Body,
}

/// Lists a property in a node's `node_paths`, or takes it off that list.
pub(super) fn mark_node_path(section: &mut Section, key: &str, is_listed: bool) {
    let mut keys = scene::strings(section.attribute("node_paths").as_ref());
    if keys.iter().any(|listed| listed == key) != is_listed {
        keys.retain(|listed| listed != key);
        keys.extend(is_listed.then(|| key.into()));
        match keys.is_empty() {
            true => section.remove_attribute("node_paths"),
            false => section.set_attribute(
                "node_paths",
                &Value::Call(
                    "PackedStringArray".into(),
                    keys.iter().map(|key| key.as_str().into()).collect(),
                ),
            ),
        }
    }
}

impl Editor<'_> {
    /// The position of a holder's section, which is made if need be.
    pub(super) fn position(&mut self, holder: &Holder) -> Result<usize> {
        match holder {
            Holder::Node(path) => self.section_of(path),
            _ => self
                .own_position(holder)?
                .map_or_else(|| Ok(self.scene_mut()?.add("resource", None, &[])), Ok),
        }
    }

    pub(super) fn own_position(&self, holder: &Holder) -> Result<Option<usize>> {
        let scene = self.scene()?;
        Ok(match holder {
            Holder::Node(path) => scene.node(path).map(|(at, _)| at),
            Holder::Internal(id) => scene.internal(&Value::wrapped("SubResource", id)),
            Holder::Body => scene.body(),
        })
    }

    pub(super) fn object(&self, holder: &Holder) -> Result<Object> {
        let scene = self.scene()?;
        match (holder, self.own_position(holder)?) {
            (_, Some(at)) => self.view.object_at(&scene, at),
            (Holder::Node(path), None) => {
                Ok(self.view.object(&self.view.node(&scene, path)?.unwrap_or_default()))
            }
            _ => Ok(Object::of(&scene.class())),
        }
    }

    /// A property's value, with the file that it is stored in and any file that it names.
    pub(super) fn stored(&self, holder: &Holder, key: &str) -> Result<Option<(Value, Name, Option<Name>)>> {
        let scene = self.scene()?;
        let found = match holder {
            Holder::Node(path) => self
                .view
                .node(&scene, path)?
                .and_then(|placed| placed.get(key).map(|(value, layer)| (value, layer.scene.clone()))),
            _ => self
                .own_position(holder)?
                .and_then(|at| scene.sections()[at].get(key))
                .map(|value| (value, scene)),
        };
        Ok(found.map(|(value, scene)| (value.clone(), scene.path.clone(), self.view.named(&scene, &value))))
    }

    /// The value that a property has now: the stored one, or else its default.
    pub(super) fn current(&self, holder: &Holder, object: &Object, key: &str) -> Result<Option<Value>> {
        let declared = match object.member(key).map(|(_, symbol)| &symbol.kind) {
            Some(toolyard_gdscript::Kind::Variable(variable)) => variable.value.as_deref(),
            _ => self.view.classes().default(&object.class, key),
        };
        Ok(self.stored(holder, key)?.map(|(value, ..)| value).or_else(|| declared?.parse().ok()))
    }

    /// What is declared about a property. `None` if there can be no such property.
    fn declaration(&self, holder: &Holder, object: &Object, key: &str) -> Result<Option<Declared>> {
        if let Some(name) = key.strip_prefix("shader_parameter/").filter(|_| object.class == "ShaderMaterial")
        {
            let shader = self
                .stored(holder, "shader")?
                .ok_or_else(|| error!(InvalidInput, "set the material's `shader` first"))?;
            let kind = shader.2.map_or(Ok(Type::Unknown), |path| self.view.uniform(&path, name))?;
            return Ok(Some(Declared::new(kind, (Declared::SCRIPT - 1, 0))));
        }
        let has_hooks = ["_set", "_get_property_list"].into_iter().any(|hook| object.member(hook).is_some());
        // A script may read theme items of its own.
        let is_themed = key.starts_with("theme_override_") && !object.scripts.is_empty();
        let is_possible = !key.is_empty() && (has_hooks || is_themed || self.view.is_open(object));
        let mut declared = self
            .view
            .declared(object, key)
            .or_else(|| is_possible.then(|| Declared::new(Type::Undeclared, (usize::MAX - 1, 0))));
        if let Some(Declared { kind: kind @ (Type::Unknown | Type::Undeclared), .. }) = &mut declared
            && let Some(name) = self
                .stored(holder, key)?
                .and_then(|(value, ..)| type_name(&value))
                .filter(|name| !matches!(*name, "Array" | "Dictionary"))
        {
            *kind = Type::builtin(name);
        }
        Ok(declared)
    }

    /// Follows a path such as `shape:size:x` through embedded resources, to the last holder, its property, and any
    /// path to a part of that property's value.
    fn reach<'p>(&self, holder: &Holder, path: &'p str) -> Result<(Holder, &'p str, Option<&'p str>)> {
        require!(
            path.matches(':').count() <= MAX_NESTING,
            InvalidInput,
            "a property's path may have {MAX_NESTING} steps"
        );
        // A tile's properties have a colon in their names.
        let is_tile = crate::classes::is_match("#:#/*", path);
        let Some((key, rest)) = path.split_once(':').filter(|_| !is_tile) else {
            return Ok((holder.clone(), path, None));
        };
        match self.stored(holder, key)? {
            Some((_, _, Some(file))) => {
                Err(error!(InvalidInput, "external_resource: `{key}` is the file {file}; change that"))
            }
            Some((value, file, _)) if let Some(id) = scene::id(&value, "SubResource") => {
                require!(
                    file == self.path,
                    InvalidInput,
                    "external_resource: `{key}` belongs to {file}; change it there, or set a new one here"
                );
                require!(
                    self.scene()?.internal(&value).is_some(),
                    InvalidInput,
                    "`{key}` is the sub-resource {id}, which this file lacks"
                );
                self.reach(&Holder::Internal(id), rest)
            }
            _ => Ok((holder.clone(), key, Some(rest))),
        }
    }

    /// Sets each of a JSON object's properties, in the order in which Godot would load them.
    pub(super) fn set_all(&mut self, holder: &Holder, properties: &Json) -> Result<()> {
        require!(
            properties.is_null() || properties.is_object(),
            InvalidInput,
            "`properties` must be an object"
        );
        let (mut all, object): (Vec<_>, _) =
            (properties.as_object().into_iter().flatten().collect(), self.object(holder)?);
        all.sort_by_cached_key(|(key, _)| {
            self.view.declared(&object, key).map_or((usize::MAX, 0), |declared| declared.rank)
        });
        all.into_iter().try_for_each(|(key, value)| self.set(holder, key, value))
    }

    pub(super) fn set(&mut self, holder: &Holder, path: &str, given: &Json) -> Result<()> {
        let (outer, (holder, key, part)) = (holder, self.reach(holder, path)?);
        if let Holder::Internal(id) = &holder
            && !matches!(outer, Holder::Internal(own) if own == id)
            && let users @ 2.. = self.scene()?.users(id)
        {
            self.remark(format!("`{path}` is in a resource that {users} nodes or resources share; set_subresource gives one its own"));
        }
        let object = self.object(&holder)?;
        let declared = self
            .declaration(&holder, &object, key)?
            .ok_or_else(|| self.view.unknown_property(&object, key))?;
        let whole = match part {
            Some(_) if matches!(declared.kind, Type::Resource(_)) => {
                return Err(error!(InvalidInput, "`{key}` holds no resource; use set_subresource first"));
            }
            Some(part) => {
                let now = self
                    .derived_value(&holder, &object, key)?
                    .map_or_else(|| self.current(&holder, &object, key), |value| Ok(Some(value)))?;
                Some(with_component(
                    &now.ok_or_else(|| {
                        error!(InvalidInput, "what `{key}` is now is not known; set all of it")
                    })?,
                    part,
                    given,
                )?)
            }
            None => None,
        };
        let given = whole.as_ref().unwrap_or(given);
        let value = convert(given, &declared.kind, &mut Supplier { editor: self, holder: &holder })
            .map_err(|error| error.at(format_args!("`{path}`")))?;
        if key == "script" {
            let file = self.view.named(&*self.scene()?, &value);
            require!(
                file.is_some() || value == Value::Null,
                Unsupported,
                "a script cannot be embedded; use script.create and attach_script"
            );
            return self.set_script(&holder, file.as_deref());
        }
        self.check(&holder, &object, key, &declared, &value)?;
        match self.derive(&holder, &object, key, &value)? {
            Some(parts) => parts
                .into_iter()
                .try_for_each(|(key, value)| self.write_unless_default(&holder, &object, &key, &value)),
            None => {
                let advice = if object.member(key).is_some() {
                    "give it `@export` first"
                } else if key == "name" {
                    "use rename_node"
                } else {
                    "set it in a script"
                };
                require!(declared.is_saved, InvalidInput, "Godot does not save `{key}` in a file; {advice}");
                self.write(&holder, &object, key, &declared, &value)
            }
        }
    }

    /// Writes a property that stands for the one that was asked for, unless the node has that value anyway.
    fn write_unless_default(
        &mut self,
        holder: &Holder,
        object: &Object,
        key: &str,
        value: &Value,
    ) -> Result<()> {
        let declared =
            self.view.declared(object, key).ok_or_else(|| self.view.unknown_property(object, key))?;
        self.erase(holder, key)?;
        // The mode's default depends on the parent.
        let is_default = key != "layout_mode"
            && key != "anchors_preset"
            && self.current(holder, object, key)?.is_some_and(|now| now.to_string() == value.to_string());
        if is_default { Ok(()) } else { self.write(holder, object, key, &declared, value) }
    }

    fn write(
        &mut self,
        holder: &Holder,
        object: &Object,
        key: &str,
        declared: &Declared,
        value: &Value,
    ) -> Result<()> {
        let (at, scene) = (self.position(holder)?, self.scene()?);
        let entries = scene.sections()[at].properties();
        let script = entries.iter().position(|entry| entry.key() == "script");
        let is_earlier = |index: usize| match self.view.declared(object, entries[index].key()) {
            Some(other) => other.rank <= declared.rank,
            None => {
                script.map_or(key != "script" || object.unread.is_none(), |script| index < script)
                    || declared.rank.0 > Declared::SCRIPT
            }
        };
        let index = scene.sections()[at]
            .property(key)
            .is_none()
            .then(|| (0..entries.len()).rfind(|&index| is_earlier(index)).map_or(0, |last| last + 1));
        drop(scene);
        self.scene_mut()?.edit(at, |section| {
            match index {
                Some(index) => section.insert(index, key, value),
                None => section.set(key, value),
            }
            if !matches!(declared.kind, Type::Undeclared | Type::Builtin("NodePath")) {
                mark_node_path(section, key, declared.kind.holds_nodes() && *value != Value::Null);
            }
        });
        Ok(())
    }

    pub(super) fn erase(&mut self, holder: &Holder, key: &str) -> Result<bool> {
        let Some(at) = self.own_position(holder)? else { return Ok(false) };
        Ok(self.scene_mut()?.edit(at, |section| {
            mark_node_path(section, key, false);
            section.remove(key)
        }))
    }

    pub(super) fn clear(&mut self, holder: &Holder, path: &str) -> Result<()> {
        let (holder, key, part) = self.reach(holder, path)?;
        require!(
            part.is_none(),
            InvalidInput,
            "a part of `{key}` cannot be cleared; clear all of it, or set the part"
        );
        if self.erase(&holder, key)? {
            return if key == "script" { self.drop_undeclared(&holder) } else { Ok(()) };
        }
        let object = self.object(&holder)?;
        let declared = self
            .declaration(&holder, &object, key)?
            .ok_or_else(|| self.view.unknown_property(&object, key))?;
        let Some(at) = self.own_position(&holder)?.filter(|_| !declared.is_saved) else { return Ok(()) };
        // It is saved as part of other properties, so it is set to what it would be without this section.
        let own = self.scene()?.sections()[at].clone();
        self.scene_mut()?
            .edit(at, |section| own.properties().iter().for_each(|entry| _ = section.remove(entry.key())));
        let bare = self.derived_value(&holder, &object, key)?;
        self.scene_mut()?.edit(at, |section| *section = own);
        bare.map_or(Ok(()), |bare| self.set(&holder, key, &crate::value::tagged(&bare)))
    }

    pub(super) fn set_script(&mut self, holder: &Holder, given: Option<&str>) -> Result<()> {
        let (object, declared) = (self.object(holder)?, Declared::new(Type::Any, (Declared::SCRIPT, 0)));
        let mut script_class = None;
        if let Some(given) = given {
            let path = self.view.path(given)?;
            let (value, scripted) =
                (self.external(&path, &[Class::Engine("Script".into())])?, self.view.scripted(&path));
            let is_fit = scripted.class.is_empty()
                || self.view.is_of(&object, &[Class::Engine(scripted.class.clone())]);
            require!(
                is_fit,
                InvalidInput,
                "{path} extends {}, so it cannot go on a {}",
                scripted.class,
                object.class
            );
            self.write(holder, &object, "script", &declared, &value)?;
            script_class = scripted.scripts.first().and_then(|source| source.script.class_name.clone());
        } else {
            self.erase(holder, "script")?;
            if self.stored(holder, "script")?.is_some() {
                self.write(holder, &object, "script", &declared, &Value::Null)?;
            }
        }
        if matches!(holder, Holder::Body) {
            self.scene_mut()?.edit(0, |header| match &script_class {
                Some(name) => header.set_attribute("script_class", &name.as_str().into()),
                None => header.remove_attribute("script_class"),
            });
        }
        self.erase(holder, "metadata/_custom_type_script")?;
        if object.scripts.is_empty() && object.unread.is_none() {
            return Ok(());
        }
        self.drop_undeclared(holder)?;
        if let Holder::Node(path) = holder {
            self.drop_silent_connections(|from| from == path)
        } else {
            Ok(())
        }
    }

    /// Drops the properties that a holder no longer has, as Godot would, and says so.
    pub(super) fn drop_undeclared(&mut self, holder: &Holder) -> Result<()> {
        let (object, scene) = (self.object(holder)?, self.scene()?);
        let own = self.own_position(holder)?.filter(|&at| !matches!(scene.heads()[at], Head::Other));
        let Some(at) = own.filter(|_| !object.is_damaged()) else { return Ok(()) };
        let keys: Vec<Name> =
            scene.sections()[at].properties().iter().map(|entry| entry.key().into()).collect();
        drop(scene);
        for key in keys.iter().filter(|key| !key.contains('/')) {
            if self.declaration(holder, &object, key)?.is_none() {
                self.erase(holder, key)?;
                self.remark(format!("`{key}` was dropped, since the {} no longer has it", object.class));
            }
        }
        Ok(())
    }
}
