//! Whose member a name in a script is, and what a scene's connections join.

use std::sync::Arc;

use toolyard_gdscript::{Kind, Receiver, Use};
use toolyard_godot::{
    File, Link, Name, Object, View, classes::named, node_path, scene::Connection, scene::Scene,
};
use toolyard_tscn::Value;

/// Who declares a name.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Owner {
    Script(Name),
    Engine,
    /// It depends on a type that is not written down.
    Unknown,
}

impl Owner {
    /// Whether it is surely, or only perhaps, the script at `path`. `None` if it is not.
    pub(crate) fn confidence(&self, path: &str) -> Option<&'static str> {
        match self {
            Self::Script(own) => (own == path).then_some("exact"),
            Self::Engine => None,
            Self::Unknown => Some("inferred"),
        }
    }

    pub(crate) fn within(view: &View, object: &Object, name: &str) -> Self {
        let has = |class: &toolyard_godot::classes::Class| {
            class.signals.iter().chain(&class.methods).any(|known| named(known) == name)
                || class.properties.iter().any(|known| known.name == name)
        };
        match object.member(name) {
            Some((source, _)) => Self::Script(source.path.clone()),
            None if view.classes().inherited(&object.class).any(has) => Self::Engine,
            None => Self::Unknown,
        }
    }

    /// The owner of a name that the script `file` uses.
    pub(crate) fn of(view: &View, file: &File, used: &Use) -> Self {
        let is_declared_here = || {
            file.script().is_some_and(|script| script.symbols.iter().any(|symbol| symbol.name == used.name))
        };
        let object = match &used.receiver {
            Receiver::Own if is_declared_here() => return Self::Script(file.path.clone()),
            Receiver::Own => {
                return view
                    .scripted(&file.path)
                    .member(&used.name)
                    .map_or(Self::Engine, |(source, _)| Self::Script(source.path.clone()));
            }
            Receiver::Named(name) => by_name(view, file, name),
            Receiver::Node(path) => by_path(view, file, path),
            Receiver::Unknown => None,
        };
        object.map_or(Self::Unknown, |object| Self::within(view, &object, &used.name))
    }
}

/// What the script or scene at `path` makes.
fn made(view: &View, path: &str) -> Option<Object> {
    match view.find_scene(path) {
        Some(scene) => at(view, &scene, ""),
        None => Some(view.scripted(path)),
    }
}

fn by_name(view: &View, file: &File, name: &str) -> Option<Object> {
    let own = view.scripted(&file.path);
    if name == "super" {
        return Some(Object { scripts: own.scripts.get(1..)?.into(), ..own });
    }
    let class = |name: &str| match own.member(name).map(|(source, symbol)| (source, &symbol.kind)) {
        Some((source, Kind::Constant(constant))) => {
            made(view, &view.locate(&source.path, constant.preload.as_deref()?, None)?)
        }
        _ if view.classes().is(name, "Object") => Some(Object::of(name)),
        _ => {
            let index = view.index();
            made(
                view,
                &index.files[*index.classes().get(name).or_else(|| index.graph().autoloads.get(name))?].path,
            )
        }
    };
    let Some(Kind::Variable(variable)) = own.member(name).map(|(_, symbol)| &symbol.kind) else {
        return class(name);
    };
    let node = variable.value.as_deref().and_then(|value| value.split(" as ").next()?.strip_prefix('$'));
    node.and_then(|path| by_path(view, file, path.trim_matches('"'))).or_else(|| class(variable.type_name()?))
}

/// The node at `path` from the first node that has the script `file`.
fn by_path(view: &View, file: &File, path: &str) -> Option<Object> {
    let index = view.index();
    let attached =
        index.graph().to(index.position(&file.path)?).find(|edge| edge.link == Link::ScriptAttachment)?;
    let scene = index.files[attached.from].scene()?;
    let has_it = |at: usize| {
        scene.sections()[at]
            .get("script")
            .and_then(|script| view.named(scene, &script))
            .is_some_and(|script| script == file.path)
    };
    let (_, node) = scene.nodes().find(|(at, _)| has_it(*at))?;
    let is_unique = |at: usize| scene.sections()[at].get("unique_name_in_owner") == Some(Value::Bool(true));
    let unique = path
        .strip_prefix('%')
        .and_then(|name| scene.nodes().find(|(at, node)| node.name == name && is_unique(*at)));
    at(view, scene, &unique.map_or_else(|| node_path::walk(&node.path, path), |(_, node)| node.path.clone()))
}

/// What the node at `path` in `scene` is.
pub(crate) fn at(view: &View, scene: &Arc<Scene>, path: &str) -> Option<Object> {
    match scene.node(path) {
        Some((at, _)) => view.object_at(scene, at).ok(),
        None => view.node(scene, path).ok()?.map(|placed| view.object(&placed)),
    }
}

/// Who declares a connection's signal, and who its method.
pub(crate) fn ends(view: &View, scene: &Arc<Scene>, connection: &Connection) -> [(Option<Object>, Owner); 2] {
    [(&connection.from, &connection.signal), (&connection.to, &connection.method)].map(|(path, name)| {
        let object = at(view, scene, path);
        let owner = object.as_ref().map_or(Owner::Unknown, |object| Owner::within(view, object, name));
        (object, owner)
    })
}
