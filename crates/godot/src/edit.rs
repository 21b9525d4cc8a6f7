//! Applying operations to a scene or a resource, in its text.

mod computed;
mod derived;
mod frame;
mod kept;
mod literals;
mod nodes;
mod objects;
mod operation;
mod properties;
mod relocate;
mod run;
mod signals;

use std::sync::Arc;

use toolyard_tscn::{Dialect, Document, Value};

use self::properties::Holder;
pub use self::{
    computed::Compute,
    operation::{Invocation, Operation, Selector},
};
use crate::{
    Name, Remark, Result, View, error, nearest,
    node_path::{self, below, shown},
    path::has_extension,
    require,
    scene::Scene,
    sha256,
};

/// Operations in one batch.
const MAX_OPERATIONS: usize = 10_000;

/// What a new file is.
#[derive(Debug)]
pub enum Root<'r> {
    /// A scene, whose root has this class or inherits this scene, and this name.
    Scene(&'r str, Option<&'r str>),
    /// A resource of this class.
    Resource(&'r str),
}

/// A name for a node that holds only while its file has this hash.
pub fn handle(sha256: &str, path: &str) -> String {
    format!("nh1:{sha256:.12}:{}", shown(path))
}

struct Editor<'v> {
    view: &'v mut View,
    path: Name,
    /// Where the nodes that this batch has renamed, moved or removed went.
    shifts: Vec<node_path::Shift>,
    /// Properties to check at the end: their node, the number of shifts so far, and their key.
    dependent: Vec<(Name, usize, &'static str)>,
}

impl View {
    /// Drafts operations on the scene or resource at `path`.
    pub fn edit(&mut self, path: &str, operations: Vec<Operation>) -> Result<()> {
        self.edit_with(path, operations, &mut |_, _, _| {
            Err(error!(Unavailable, "call_method needs the engine"))
        })
    }

    /// The same, with an engine for `call_method`.
    pub fn edit_with(&mut self, path: &str, operations: Vec<Operation>, compute: Compute<'_>) -> Result<()> {
        require!(
            operations.len() <= MAX_OPERATIONS,
            InvalidInput,
            "a batch takes at most {MAX_OPERATIONS} operations"
        );
        self.scene_mut(path)?;
        let (mut editor, mut run) = (Editor::new(self, path), run::Run::default());
        for (at, operation) in operations.into_iter().enumerate() {
            if run.take(&editor, at, &operation) {
                continue;
            }
            run.finish(&mut editor)?;
            editor
                .apply(operation, compute)
                .map_err(|error| error.at(format_args!("{path}, operation {at}")).with("operation", at))?;
        }
        run.finish(&mut editor)?;
        editor.check_dependent().map_err(|error| error.at(path))?;
        self.tidy_scenes();
        Ok(())
    }

    /// Drafts a new scene or resource, with a UID.
    pub fn create_scene(&mut self, path: &str, root: &Root<'_>) -> Result<()> {
        let (tag, extension) =
            if matches!(root, Root::Scene(..)) { ("gd_scene", "tscn") } else { ("gd_resource", "tres") };
        require!(has_extension(path, &[extension]), InvalidInput, "{path} must end in .{extension}");
        let mut document = Document::new(Dialect::Resource);
        if let Some(header) = document.add(tag) {
            header.set_attribute("format", &Value::Int(3));
            header.set_attribute("uid", &Value::String(Self::new_uid().to_string()));
        }
        self.write_new(path, document.to_string().into())?;
        self.scene_mut(path)?;
        let mut editor = Editor::new(self, path);
        match *root {
            Root::Scene(class, name) => {
                let words = node_path::name(path)[..node_path::name(path).len() - 5]
                    .split(|character: char| !character.is_alphanumeric());
                let capital = |word: &str| {
                    word.chars()
                        .take(1)
                        .flat_map(char::to_uppercase)
                        .chain(word.chars().skip(1))
                        .collect::<String>()
                };
                let from_file = Some(words.map(capital).collect::<String>()).filter(|name| !name.is_empty());
                editor.add_root(name.or(from_file.as_deref()).unwrap_or("Root"), class)
            }
            Root::Resource(class) => editor.add_body(class),
        }
    }
}

impl<'v> Editor<'v> {
    fn new(view: &'v mut View, path: &str) -> Self {
        Self { view, path: path.into(), shifts: Vec::new(), dependent: Vec::new() }
    }

    fn scene(&self) -> Result<Arc<Scene>> {
        self.view.scene(&self.path)
    }

    /// Nothing from [`Self::scene`] may be held, or the scene is copied.
    fn scene_mut(&mut self) -> Result<&mut Scene> {
        self.view.scene_mut(&self.path)
    }

    fn remark(&mut self, message: String) {
        self.view.remarks.push(Remark::new(&self.path, 0, message));
    }

    fn apply(&mut self, operation: Operation, compute: Compute<'_>) -> Result<()> {
        use Operation::*;
        match operation {
            AddNode { parent, name, class, index, properties } => {
                let path = self.add_node(&self.node(&parent)?, &name, &class, index)?;
                self.set_all(&Holder::Node(path), &properties)
            }
            InstanceScene { parent, name, scene, index, properties } => {
                let path = self.instance_scene(&self.node(&parent)?, &name, &scene, index)?;
                self.set_all(&Holder::Node(path), &properties)
            }
            RemoveNode { node } => self.shift(&[(self.own_node(&node)?, None)]),
            RenameNode { node, name } => self.rename_node(&self.node(&node)?, &name),
            MoveNode { node, parent, index } => self.move_node(
                &self.own_node(&node)?,
                parent.map(|parent| self.node(&parent)).transpose()?,
                index,
            ),
            DuplicateNode { node, name } => self.duplicate_node(&self.own_node(&node)?, name.as_deref()),
            ReplaceInstance { node, scene } => self.replace_instance(&self.node(&node)?, &scene),
            SetProperty { node, property, value } => self.set(&self.holder(&node)?, &property, &value),
            ClearProperty { node, property } => self.clear(&self.holder(&node)?, &property),
            SetSubresource { node, property, class, properties } => {
                let value = serde_json::json!({"type": "new_resource", "value": {"class": class, "properties": properties}});
                self.set(&self.holder(&node)?, &property, &value)
            }
            AttachScript { node, script } => self.set_script(&self.holder(&node)?, Some(&script)),
            DetachScript { node } => self.set_script(&self.holder(&node)?, None),
            ConnectSignal { from, signal, to, method, flags, binds, unbinds } => {
                self.connect(&self.connection(&from, &signal, &to, &method)?, flags, &binds, unbinds)
            }
            DisconnectSignal { from, signal, to, method } => {
                self.disconnect(&self.connection(&from, &signal, &to, &method)?)
            }
            AddGroup { node, group } => self.set_group(&self.node(&node)?, &group, true),
            RemoveGroup { node, group } => self.set_group(&self.node(&node)?, &group, false),
            CallMethod(call) => self.call_method(call, compute),
        }
    }

    /// The node that `given` names, or else the resource that the file is.
    fn holder(&self, given: &str) -> Result<Holder> {
        if self.scene()?.is_scene() || given != "." {
            self.node(given).map(Holder::Node)
        } else {
            Ok(Holder::Body)
        }
    }

    /// The path of the node that a caller names: by path, by `%Name` or by handle.
    fn node(&self, given: &str) -> Result<Name> {
        let scene = self.scene()?;
        require!(scene.is_scene(), InvalidInput, "a resource has no nodes");
        let path = match given.strip_prefix("nh1:").and_then(|handle| handle.split_once(':')) {
            Some((hash, path)) => self.follow(hash, path)?,
            None if given.contains('%') => frame::Frame::new(self.view.tree(&scene)?, Vec::new())
                .find("", given)
                .unwrap_or_else(|| given.into()),
            None => node_path::walk("", given),
        };
        // Models often start a path with the root's name.
        let from_root = scene.node("").and_then(|(_, root)| below(&path, &root.name)).map(Name::from);
        for path in [Some(path.clone()), from_root].into_iter().flatten() {
            if scene.node(&path).is_some() || self.view.node(&scene, &path)?.is_some() {
                return Ok(path);
            }
        }
        if let Some(file) =
            self.view.branch(&scene, Some(&path))?.values().last().and_then(|placed| placed.opaque.as_ref())
        {
            return Err(error!(
                Unsupported,
                "`{given}` would be inside {file}, which cannot be looked into without the engine"
            ));
        }
        let tree = self.view.tree(&scene)?;
        let alike = tree.keys().find(|other| node_path::name(other) == node_path::name(&path));
        let hint = alike.map_or_else(
            || nearest(&path, tree.keys()),
            |other| format!("; did you mean `{}`?", shown(other)),
        );
        Err(error!(InvalidInput, "node_not_found: there is no node `{given}`{hint}"))
    }

    /// Where the node of a handle is by now.
    fn follow(&self, hash: &str, path: &str) -> Result<Name> {
        let is_current = hash.len() == 12
            && self.view.original(&self.path).is_some_and(|bytes| sha256(bytes).starts_with(hash));
        require!(
            is_current,
            Conflict,
            "the handle of `{path}` is stale, since the scene has changed; read it again"
        );
        let followed = node_path::shifted(&node_path::walk("", path), &self.shifts);
        followed.ok_or_else(|| error!(InvalidInput, "node_not_found: an earlier operation removed `{path}`"))
    }

    /// Like [`Self::node`], for one that this scene makes and that is not its root.
    fn own_node(&self, given: &str) -> Result<Name> {
        let (path, scene) = (self.node(given)?, self.scene()?);
        require!(!path.is_empty(), InvalidInput, "that cannot be done to the root");
        if scene.node(&path).is_some_and(|(_, node)| node.is_declared()) {
            return Ok(path);
        }
        let origin = self
            .view
            .node(&scene, &path)?
            .map(|placed| placed.origin().scene.path.clone())
            .filter(|origin| *origin != self.path);
        Err(error!(
            InvalidInput,
            "`{path}` comes from {}; change it there",
            origin.as_deref().unwrap_or("an instanced scene")
        ))
    }
}
