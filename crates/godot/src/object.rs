//! What an object is: an engine class, and the scripts on top of it.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use toolyard_gdscript::{Base, Script, Symbol};
use toolyard_tscn::Value;

use crate::{
    Kind, Name, Placed, View,
    classes::named,
    file::asset_class,
    path::has_extension,
    scene::{Head, Scene},
};

/// Scripts that extend one another.
const MAX_LINEAGE: usize = 256;

/// A script and where it is.
#[derive(Clone, Debug)]
pub struct Source {
    /// Its file. For a built-in script, that is the scene's.
    pub path: Name,
    /// What it declares.
    pub script: Arc<Script>,
}

/// The type of a node or a resource.
#[derive(Clone, Debug, Default)]
pub struct Object {
    /// Its engine class, as far as that is known.
    pub class: Name,
    /// Its script, and those that this extends.
    pub scripts: Vec<Source>,
    /// A script that it has and that cannot be looked into, such as one in C#.
    pub unread: Option<Name>,
    /// Whether it may be of a class that extends `class`.
    pub is_vague: bool,
}

impl Object {
    /// One of an engine class, with no script.
    pub fn of(class: &str) -> Self {
        Self { class: class.into(), ..Self::default() }
    }

    /// Whether one of its scripts has a fault, and so may declare more than could be read.
    pub(crate) fn is_damaged(&self) -> bool {
        self.scripts.iter().any(|source| !source.script.diagnostics.is_empty())
    }

    /// A member that one of its scripts declares.
    pub fn member(&self, name: &str) -> Option<(&Source, &Symbol)> {
        self.scripts.iter().find_map(|source| Some((source, source.script.member(name)?)))
    }

    /// Whether its script is the one at `path`, or extends that.
    pub fn runs(&self, path: &str) -> bool {
        self.scripts.iter().any(|source| source.path == path) || self.unread.as_deref() == Some(path)
    }
}

impl View {
    /// The script with this `class_name`.
    pub fn script_class(&self, name: &str) -> Option<Name> {
        let is_it = |path: &&Name| {
            Kind::of(path) == Kind::Script
                && self.find(path).ok().flatten().is_some_and(|file| {
                    file.script().is_some_and(|script| script.class_name.as_deref() == Some(name))
                })
        };
        let on_disk = || self.index().classes().get(name).map(|&at| &self.index().files[at].path);
        let in_c_sharp = || {
            let files = self.index().files.iter().map(|file| &file.path).filter(|path| path.ends_with(".cs"));
            files.into_iter().find(|path| crate::node_path::name(path).strip_suffix(".cs") == Some(name))
        };
        self.drafts.keys().find(is_it).or_else(on_disk).or_else(in_c_sharp).cloned()
    }

    /// What the script at `path` makes of an object.
    pub fn scripted(&self, path: &str) -> Object {
        if let Some(known) = self.scripted.borrow().get(path) {
            return known.clone();
        }
        let object = self.extended(Object::default(), Some(path.into()));
        self.scripted.borrow_mut().insert(path.into(), object.clone());
        object
    }

    /// `object`, with the script at `next` and all that it extends.
    fn extended(&self, mut object: Object, mut next: Option<Name>) -> Object {
        static C_SHARP: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"partial\s+class\s+\w+\s*:\s*(?:Godot\.)?(\w+)").expect("a pattern")
        });
        while let Some(path) = next.take() {
            let file = self
                .find(&path)
                .ok()
                .flatten()
                .filter(|_| !object.runs(&path) && object.scripts.len() < MAX_LINEAGE);
            match file.as_ref().and_then(|file| file.script()) {
                Some(script) => next = self.push(&mut object, Source { path, script: Arc::clone(script) }),
                None => {
                    let base =
                        file.and_then(|file| Some(Name::from(&C_SHARP.captures(file.text.as_deref()?)?[1])));
                    let class = base.and_then(|base| {
                        self.classes().names().find(|class| class.eq_ignore_ascii_case(&base))
                    });
                    (object.class, object.unread) = (class.unwrap_or_default().into(), Some(path));
                }
            }
        }
        object
    }

    /// Adds a script, and returns the one that it extends.
    fn push(&self, object: &mut Object, source: Source) -> Option<Name> {
        let base = match &source.script.extends {
            Some(Base::File(written)) => {
                Ok(self.locate(&source.path, written, None).unwrap_or_else(|| written.clone()))
            }
            Some(Base::Class(class)) if self.classes().is(class, "Object") => Err(class.as_str()),
            Some(Base::Class(name)) => Ok(self.script_class(name).unwrap_or_else(|| name.clone())),
            None => Err("RefCounted"),
        };
        let next = base.map_err(|class| object.class = class.into()).ok();
        object.scripts.push(source);
        next
    }

    /// An object of `class` whose `script` property has this value in `scene`.
    fn with_script(&self, class: &str, script: Option<(Value, &Scene)>) -> Object {
        let object = script.and_then(|(script, scene)| match scene.internal(&script) {
            Some(at) => {
                let source = scene.sections()[at].get("script/source")?;
                let (mut object, script) = (Object::default(), Script::parse(source.as_str()?).into());
                let next = self.push(&mut object, Source { path: scene.path.clone(), script });
                Some(self.extended(object, next))
            }
            None => self.named(scene, &script).map(|path| self.scripted(&path)),
        });
        let object = object.unwrap_or_default();
        if class.is_empty() { object } else { Object { class: class.into(), ..object } }
    }

    /// What a node is.
    pub fn object(&self, placed: &Placed) -> Object {
        let script = placed.get("script").map(|(script, layer)| (script, &*layer.scene));
        let mut object = self.with_script(placed.class().map_or("", Name::as_str), script);
        object.is_vague = placed.class().is_none();
        let is_model = placed.opaque.as_deref().is_none_or(|file| asset_class(file).is_some());
        let least = if is_model { "Node3D" } else { "Node" };
        if object.is_vague && (object.class.is_empty() || self.classes().is(least, &object.class)) {
            object.class = least.into();
        }
        object
    }

    /// What the node or resource in a section of `scene` is.
    pub fn object_at(&self, scene: &Arc<Scene>, at: usize) -> crate::Result<Object> {
        let class = match &scene.heads()[at] {
            Head::Node(_) => return Ok(self.object(&self.node_at(scene, at)?)),
            Head::Internal { class, .. } => class.clone(),
            _ => scene.class(),
        };
        Ok(self.with_script(&class, scene.sections()[at].get("script").map(|script| (script, &**scene))))
    }

    /// What the file at `path` is, once it is loaded.
    pub fn loaded(&self, path: &str) -> crate::Result<Object> {
        if let Some(scene) = self.find_scene(path) {
            return scene
                .body()
                .map_or_else(|| Ok(Object::of(&scene.class())), |at| self.object_at(&scene, at));
        }
        let kind = self.file(path)?.kind;
        let imported = self.find(&format!("{path}.import"))?.and_then(|sidecar| match &sidecar.content {
            crate::Content::Import(import) => import.class.clone(),
            _ => None,
        });
        let by_name = [
            ("gd", "GDScript"),
            ("cs", "Script"),
            ("gdshader", "Shader"),
            ("gdshaderinc", "ShaderInclude"),
            ("json", "JSON"),
            ("po", "Translation"),
        ];
        let class =
            by_name.iter().find(|(extension, _)| has_extension(path, &[extension])).map(|(_, class)| *class);
        let class = imported
            .as_deref()
            .or(class)
            .or(asset_class(path))
            .or((kind == Kind::Scene).then_some("PackedScene"));
        crate::require!(
            class.is_some() || kind == Kind::Resource,
            InvalidInput,
            "{path} is not a file that Godot loads as a resource"
        );
        Ok(Object {
            is_vague: class.is_none_or(|class| class == "AudioStream"),
            ..Object::of(class.unwrap_or("Resource"))
        })
    }

    /// Whether there may be more to `object` than we know.
    pub fn is_open(&self, object: &Object) -> bool {
        object.is_vague
            || object.unread.is_some()
            || self.classes().get(&object.class).is_none()
            || self.is_newer()
    }

    /// The names of an object's signals.
    pub fn signals<'o>(&'o self, object: &'o Object) -> impl Iterator<Item = &'o str> {
        let members = object.scripts.iter().flat_map(|source| source.script.members());
        let declared = members
            .filter(|symbol| matches!(symbol.kind, toolyard_gdscript::Kind::Signal(_)))
            .map(|symbol| symbol.name.as_str());
        declared.chain(
            self.classes()
                .inherited(&object.class)
                .flat_map(|class| &class.signals)
                .map(|signal| named(signal)),
        )
    }

    /// Whether an object has a method. `None` if that cannot be known.
    pub fn has_method(&self, object: &Object, method: &str) -> Option<bool> {
        let is_built_in = || {
            self.classes()
                .inherited(&object.class)
                .flat_map(|class| &class.methods)
                .any(|known| named(known) == method)
        };
        let has = object.member(method).is_some() || is_built_in();
        (has || !(self.is_open(object) || object.is_damaged())).then_some(has)
    }
}
