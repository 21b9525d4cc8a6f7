//! A text scene or resource: its sections, each with what its header says.

mod tidy;

use toolyard_tscn::{Dialect, Document, Section, Uid, Value};

use crate::{Name, Result, node_path, require, tree::MAX_NODES};

/// Bytes of a value that the index keeps.
const MAX_VALUE: usize = 2048;

/// A `.tscn` or `.tres` file.
#[derive(Clone, Debug)]
pub struct Scene {
    /// Its path.
    pub path: Name,
    document: Document,
    heads: Vec<Head>,
    /// What [`Scene::tidy`] compares with.
    start: tidy::Start,
}

/// What a section's header says.
#[derive(Clone, Debug)]
pub enum Head {
    /// Another file that this one uses.
    External(External),
    /// A resource that is kept in this file.
    Internal {
        /// Its id in this file.
        id: Name,
        /// Its class.
        class: Name,
    },
    /// A node, or changes to one of another scene.
    Node(Node),
    /// A signal's connection.
    Connection(Connection),
    /// An instance whose children the editor shows.
    Editable(Name),
    /// The properties of the resource that the file is.
    Resource,
    /// The file's first line, or something newer than we are.
    Other,
}

/// An `[ext_resource]`.
#[derive(Clone, Debug)]
pub struct External {
    /// Its id in this file.
    pub id: Name,
    /// Its class.
    pub class: Name,
    /// Its path, as it is written.
    pub written: Name,
    /// Its UID.
    pub uid: Option<Uid>,
}

/// A `[node]`.
#[derive(Clone, Debug)]
pub struct Node {
    /// See [`node_path`].
    pub path: Name,
    /// Its name.
    pub name: Name,
    /// Its class, unless that comes from another scene.
    pub class: Option<Name>,
    /// The id of the scene that it instances.
    pub instance: Option<Name>,
    /// The path of the scene that it stands in for.
    pub placeholder: Option<Name>,
    /// Its groups.
    pub groups: Vec<Name>,
}

impl Node {
    /// Whether this section makes the node, and does not just change it.
    pub fn is_declared(&self) -> bool {
        self.class.is_some() || self.instance.is_some() || self.placeholder.is_some()
    }
}

/// A `[connection]`.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Connection {
    pub signal: Name,
    pub from: Name,
    pub to: Name,
    pub method: Name,
}

/// An attribute that is a string.
pub fn attribute(section: &Section, key: &str) -> Option<Name> {
    let entry = section.attributes().iter().rfind(|entry| entry.key() == key)?;
    match entry.text().strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => Some(plain.into()),
        _ => match entry.value() {
            Value::Int(number) => Some(number.to_string().into()),
            other => other.as_str().map(Into::into),
        },
    }
}

/// The strings in an array.
pub(crate) fn strings(list: Option<&Value>) -> Vec<Name> {
    list.iter().flat_map(|list| list.items()).filter_map(|item| item.as_str().map(Into::into)).collect()
}

/// The id in `ExtResource(…)` or `SubResource(…)`.
pub fn id(value: &Value, constructor: &str) -> Option<Name> {
    match value {
        Value::Call(name, arguments) if name == constructor => {
            arguments.first().map(|id| id.as_str().map_or_else(|| id.to_string().into(), Into::into))
        }
        _ => None,
    }
}

impl Head {
    fn of(section: &Section) -> Self {
        let text = |key| attribute(section, key).unwrap_or_default();
        let path = |key| {
            Some(text(key))
                .filter(|path| !path.starts_with('.'))
                .unwrap_or_else(|| node_path::walk("", &text(key)))
        };
        match section.tag() {
            "ext_resource" => Self::External(External {
                id: text("id"),
                class: text("type"),
                written: text("path"),
                uid: text("uid").parse().ok(),
            }),
            "sub_resource" => Self::Internal { id: text("id"), class: text("type") },
            "node" => Self::Node(Node {
                path: attribute(section, "parent")
                    .map(|_| node_path::join(&path("parent"), &text("name")))
                    .unwrap_or_default(),
                name: text("name"),
                class: attribute(section, "type"),
                instance: section.attribute("instance").and_then(|scene| id(&scene, "ExtResource")),
                placeholder: attribute(section, "instance_placeholder"),
                groups: strings(section.attribute("groups").as_ref()),
            }),
            "connection" => Self::Connection(Connection {
                signal: text("signal"),
                from: path("from"),
                to: path("to"),
                method: text("method"),
            }),
            "editable" => Self::Editable(path("path")),
            "resource" => Self::Resource,
            _ => Self::Other,
        }
    }
}

impl Scene {
    pub(crate) fn parse(path: &str, text: &str) -> Result<Self> {
        // Counted first, since parsing millions takes gigabytes.
        let mut nodes = memchr::memmem::find_iter(text.as_bytes(), b"\n[node ");
        require!(nodes.nth(MAX_NODES).is_none(), Unsupported, "{path} has more than {MAX_NODES} nodes");
        let document = crate::file::parse(path, text, Dialect::Resource)?;
        let first = document.sections().first().map(Section::tag);
        require!(
            matches!(first, Some("gd_scene" | "gd_resource")),
            InvalidInput,
            "{path} does not start with `[gd_scene` or `[gd_resource`"
        );
        let scene = Self {
            path: path.into(),
            heads: document.sections().iter().map(Head::of).collect(),
            document,
            start: tidy::Start::default(),
        };
        require!(
            scene.format() >= 3,
            Unsupported,
            "{path} is in Godot 3's format; open and save it in Godot 4 first"
        );
        require!(
            scene.format() <= 4,
            Unsupported,
            "{path} has format {}, which is newer than this Toolyard",
            scene.format()
        );
        Ok(scene)
    }

    pub(crate) fn abridged(mut self) -> Self {
        // Whatever may name a node or a file stays whole. `bones` and `filters` have paths as plain strings.
        let is_telling = |entry: &toolyard_tscn::Entry| {
            let text = entry.text();
            text.starts_with('"')
                || text.contains("Resource(")
                || text.contains("NodePath(")
                || matches!(entry.key(), "bones" | "filters")
        };
        self.document.abridge(MAX_VALUE, is_telling);
        self
    }

    /// The file's text.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Its sections. The first is the file's header.
    pub fn sections(&self) -> &[Section] {
        self.document.sections()
    }

    /// What each section's header says.
    pub fn heads(&self) -> &[Head] {
        &self.heads
    }

    /// Whether it is a scene, and not a resource.
    pub fn is_scene(&self) -> bool {
        self.sections()[0].tag() == "gd_scene"
    }

    /// The version of its format.
    pub fn format(&self) -> i64 {
        attribute(&self.sections()[0], "format").and_then(|format| format.parse().ok()).unwrap_or(3)
    }

    /// Its UID.
    pub fn uid(&self) -> Option<Uid> {
        attribute(&self.sections()[0], "uid")?.parse().ok()
    }

    /// The class of the resource that it is.
    pub fn class(&self) -> Name {
        attribute(&self.sections()[0], "type").unwrap_or_else(|| "PackedScene".into())
    }

    /// Its nodes, each with its section's position.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (usize, &Node)> {
        self.heads
            .iter()
            .enumerate()
            .filter_map(|(at, head)| if let Head::Node(node) = head { Some((at, node)) } else { None })
    }

    /// Its connections, likewise.
    pub fn connections(&self) -> impl Iterator<Item = (usize, &Connection)> {
        self.heads.iter().enumerate().filter_map(|(at, head)| {
            if let Head::Connection(found) = head { Some((at, found)) } else { None }
        })
    }

    /// The files that it uses, likewise.
    pub fn externals(&self) -> impl Iterator<Item = (usize, &External)> {
        self.heads
            .iter()
            .enumerate()
            .filter_map(|(at, head)| if let Head::External(found) = head { Some((at, found)) } else { None })
    }

    /// The node at `path`, if it has a section here.
    pub fn node(&self, path: &str) -> Option<(usize, &Node)> {
        self.nodes().find(|(_, node)| node.path == path)
    }

    /// The file with this id.
    pub fn external(&self, id: &str) -> Option<&External> {
        self.externals().map(|(_, external)| external).find(|external| external.id == id)
    }

    /// The position of the sub-resource that `value` names.
    pub fn internal(&self, value: &Value) -> Option<usize> {
        let wanted = id(value, "SubResource")?;
        self.heads.iter().position(|head| matches!(head, Head::Internal { id, .. } if *id == wanted))
    }

    /// The position of `[resource]`.
    pub fn body(&self) -> Option<usize> {
        self.heads.iter().position(|head| matches!(head, Head::Resource))
    }

    /// Changes a section.
    pub(crate) fn edit<T>(&mut self, at: usize, change: impl FnOnce(&mut Section) -> T) -> T {
        let section = &mut self.document.sections_mut()[at];
        let outcome = change(section);
        self.heads[at] = Head::of(section);
        outcome
    }

    /// Adds a section ahead of the one at `before`, or else where Godot would, and returns its position.
    pub(crate) fn add(&mut self, tag: &str, before: Option<usize>, attributes: &[(&str, Value)]) -> usize {
        let at = before.unwrap_or_else(|| self.document.place_for(tag));
        let section = self.document.insert(at, tag).expect("the tag is one of a scene's");
        attributes.iter().for_each(|(key, value)| section.set_attribute(key, value));
        self.heads.insert(at, Head::of(section));
        at
    }

    pub(crate) fn put(&mut self, at: usize, section: Section) {
        self.heads.insert(at, Head::of(self.document.put(at, section)));
    }

    /// Takes a section out, to put it elsewhere.
    pub(crate) fn take(&mut self, at: usize) -> Option<Section> {
        self.heads.remove(at);
        self.document.take(at)
    }

    pub(crate) fn remove(&mut self, at: usize) {
        self.heads.remove(at);
        self.document.remove(at);
    }
}
