//! The files, resources and nodes that values refer to.

use toolyard_tscn::Value;

use super::{Editor, Holder, frame::Frame};
use crate::{
    Json, Name, Object, Result, error, nearest,
    node_path::{relative, shown},
    path::has_extension,
    require,
    scene::Head,
    value::{Class, Objects},
};

/// Makes the objects in a value that `holder` is to have.
pub(super) struct Supplier<'e, 'v> {
    pub(super) editor: &'e mut Editor<'v>,
    pub(super) holder: &'e Holder,
}

fn random_suffix() -> String {
    std::iter::repeat_with(|| fastrand::digit(36)).take(5).collect()
}

impl Objects for Supplier<'_, '_> {
    fn file(&mut self, path: &str, classes: &[Class]) -> Result<Value> {
        self.editor.external(&self.editor.view.path(path)?, classes)
    }

    fn resource(&mut self, name: &str, properties: &Json, classes: &[Class]) -> Result<Value> {
        let editor = &mut *self.editor;
        let (class, script) = editor.class(name, "Resource")?;
        let object =
            script.as_deref().map_or_else(|| Object::of(&class), |script| editor.view.scripted(script));
        require!(
            editor.view.is_of(&object, classes),
            InvalidInput,
            "value_type_mismatch: expected {}, but got {name}",
            Class::list(classes)
        );
        let id = format!("{class}_{}", random_suffix());
        let holder = editor.embed(&class, &id, self.holder)?;
        script.map_or(Ok(()), |script| editor.set_script(&holder, Some(&script)))?;
        editor.set_all(&holder, properties)?;
        Ok(Value::wrapped("SubResource", &id))
    }

    fn node(&mut self, given: &str, classes: &[Class]) -> Result<Value> {
        let (Holder::Node(base), editor) = (self.holder, &*self.editor) else {
            return Err(error!(InvalidInput, "a resource cannot refer to a node"));
        };
        let frame = Frame::new(editor.view.tree(&editor.scene()?)?, Vec::new());
        // Godot takes it from the holder. One that only leads somewhere from the root is plainly meant so.
        let target = match frame.find(base, given).filter(|target| frame.tree.contains_key(target)) {
            Some(target) => target,
            None => editor.node(given)?,
        };
        let object = editor.object(&Holder::Node(target.clone()))?;
        require!(
            editor.view.is_of(&object, classes),
            InvalidInput,
            "value_type_mismatch: expected {}, but `{}` is a {}",
            Class::list(classes),
            shown(&target),
            object.class
        );
        Ok(Value::wrapped("NodePath", &relative(base, &target)))
    }
}

impl Editor<'_> {
    /// The engine class for a new object of the class `name`, which must extend `base`, and any script that it needs.
    pub(super) fn class(&self, name: &str, base: &str) -> Result<(Name, Option<Name>)> {
        let classes = self.view.classes();
        let script = classes.get(name).map_or_else(|| self.view.script_class(name), |_| None);
        let class = script.as_deref().map_or_else(|| name.into(), |script| self.view.scripted(script).class);
        let Some(facts) = classes.get(&class) else {
            require!(
                script.is_none(),
                InvalidInput,
                "what {name} extends is not known; add a node of that class and attach the script"
            );
            let is_word = name.is_ascii() && toolyard_gdscript::is_identifier(name);
            let known = classes.names().filter(|known| {
                classes.is(known, base) && classes.get(known).is_some_and(|facts| facts.instantiable)
            });
            let hint = || nearest(name, known.chain(self.view.index().classes().keys().map(Name::as_str)));
            require!(
                is_word && self.view.may_have_other_classes(),
                InvalidInput,
                "unknown_class: there is no class `{name}`{}",
                hint()
            );
            return Ok((class, None));
        };
        require!(classes.is(&class, base), InvalidInput, "{name} is not a {base}");
        let concrete = || {
            classes.names().filter(|other| {
                classes.is(other, &class) && classes.get(other).is_some_and(|facts| facts.instantiable)
            })
        };
        require!(
            facts.instantiable,
            InvalidInput,
            "{class} is abstract; use one of {}",
            concrete().take(12).collect::<Vec<_>>().join(", ")
        );
        Ok((class, script))
    }

    /// Adds an empty sub-resource, ahead of the one that is to use it.
    pub(super) fn embed(&mut self, class: &str, id: &str, user: &Holder) -> Result<Holder> {
        let before = matches!(user, Holder::Internal(_)).then(|| self.position(user)).transpose()?;
        self.scene_mut()?.add("sub_resource", before, &[("type", class.into()), ("id", id.into())]);
        Ok(Holder::Internal(id.into()))
    }

    pub(super) fn add_body(&mut self, name: &str) -> Result<()> {
        let (class, script) = self.class(name, "Resource")?;
        let scene = self.scene_mut()?;
        scene.edit(0, |header| header.set_attribute("type", &class.as_str().into()));
        scene.add("resource", None, &[]);
        script.map_or(Ok(()), |script| self.set_script(&Holder::Body, Some(&script)))
    }

    /// A reference to the file at `path`, which must be of one of `classes`.
    pub(super) fn external(&mut self, path: &str, classes: &[Class]) -> Result<Value> {
        require!(path != self.path, InvalidInput, "{path} cannot use itself");
        if has_extension(path, &["tscn", "tres"]) {
            self.view.scene(path)?;
        }
        let (object, scene) = (self.view.loaded(path)?, self.scene()?);
        require!(
            self.view.is_of(&object, classes),
            InvalidInput,
            "value_type_mismatch: expected {}, but {path} is a {}",
            Class::list(classes),
            object.class
        );
        if let Some((_, known)) =
            scene.externals().find(|(_, external)| self.view.external(&scene, external) == path)
        {
            return Ok(Value::wrapped("ExtResource", &known.id));
        }
        let count = scene.heads().iter().filter(|head| matches!(head, Head::External(_))).count();
        drop(scene);
        // Godot names these families by their base.
        let family = ["Script", "Texture2D", "AudioStream"]
            .into_iter()
            .find(|base| self.view.classes().is(&object.class, base));
        let id = format!("{}_{}", count + 1, random_suffix());
        let attributes = [
            ("type", Some(family.unwrap_or(&object.class).into())),
            ("uid", self.view.uid(path).map(|uid| uid.to_string())),
            ("path", Some(format!("res://{path}"))),
            ("id", Some(id.clone())),
        ];
        let attributes: Vec<_> =
            attributes.into_iter().filter_map(|(key, text)| Some((key, Value::String(text?)))).collect();
        self.scene_mut()?.add("ext_resource", None, &attributes);
        Ok(Value::wrapped("ExtResource", &id))
    }
}
