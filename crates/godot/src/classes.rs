//! What the engine's classes have. Facts of one Godot are built in, and `dump.gd` gets those of another.

mod dynamic;

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Arc, LazyLock, OnceLock},
};

use serde::Deserialize;

pub(crate) use self::dynamic::{dynamic, is_match};
use crate::{Name, Result, error};

/// The script that has an engine write its facts, for [`Classes::parse`].
pub const DUMP_SCRIPT: &str = include_str!("classes/dump.gd");

/// The classes of one engine. Each is parsed when it is first asked for.
#[derive(Debug)]
pub struct Classes {
    text: String,
    /// What is not about one class.
    pub engine: Engine,
    classes: BTreeMap<Name, Unparsed>,
}

#[derive(Debug)]
struct Unparsed {
    parent: Name,
    json: Range<usize>,
    parsed: OnceLock<Class>,
}

/// Facts about the engine as a whole.
#[derive(Debug, Deserialize)]
pub struct Engine {
    format: u32,
    /// Major and minor.
    pub version: (u32, u32),
    /// The project settings that it has.
    pub settings: Vec<Property>,
    /// Key codes by name.
    pub keys: BTreeMap<Name, i64>,
}

/// What a class adds to its parent.
#[derive(Debug, Default, Deserialize)]
pub struct Class {
    /// Whether there can be an instance of it.
    pub instantiable: bool,
    /// In the order in which Godot saves them.
    pub properties: Vec<Property>,
    /// As text, where they differ from the parent's.
    defaults: BTreeMap<Name, Name>,
    /// Their signatures.
    pub signals: Vec<String>,
    /// Their signatures.
    pub methods: Vec<String>,
    /// With their members.
    pub enums: BTreeMap<Name, BTreeMap<Name, i64>>,
}

/// A property or a setting.
#[derive(Debug, Deserialize)]
pub struct Property {
    /// Its name.
    pub name: Name,
    /// As GDScript writes it. An object may have several classes, with commas between and `-` before those left out.
    #[serde(rename = "type")]
    pub type_name: Name,
    /// Whether Godot leaves it out of files.
    #[serde(default)]
    pub unsaved: bool,
    /// The inspector's choices, as in `Off,Low:2,High`.
    #[serde(rename = "enum")]
    pub choices: Option<String>,
    /// The inspector's range, as in `0,1,0.01,or_greater`.
    pub range: Option<String>,
}

/// The name in a signature.
pub fn named(signature: &str) -> &str {
    signature.split_once('(').map_or(signature, |(name, _)| name)
}

impl Classes {
    /// The facts that are built in.
    pub fn embedded() -> Arc<Self> {
        static EMBEDDED: LazyLock<Arc<Classes>> = LazyLock::new(|| {
            let bytes =
                zstd::decode_all(&include_bytes!("classes/facts.zst")[..]).expect("the facts are whole");
            Classes::parse(String::from_utf8(bytes).expect("the facts are text"))
                .expect("the facts parse")
                .into()
        });
        Arc::clone(&EMBEDDED)
    }

    /// Reads what [`DUMP_SCRIPT`] wrote.
    pub fn parse(text: String) -> Result<Self> {
        let mut lines = text.split_inclusive('\n');
        let first = lines.next().unwrap_or_default();
        let engine = serde_json::from_str::<Engine>(first).ok().filter(|engine| engine.format == 1);
        let (mut classes, mut end) = (BTreeMap::new(), first.len());
        for line in lines {
            end += line.len();
            if let [name, parent, json] = line.splitn(3, '\t').collect::<Vec<_>>()[..] {
                classes.insert(
                    name.into(),
                    Unparsed { parent: parent.into(), json: end - json.len()..end, parsed: OnceLock::new() },
                );
            }
        }
        Ok(Self {
            engine: engine.ok_or_else(|| error!(Internal, "the class facts cannot be read"))?,
            text,
            classes,
        })
    }

    /// The text that they were read from.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Every class, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.classes.keys().map(Name::as_str)
    }

    /// One class.
    pub fn get(&self, name: &str) -> Option<&Class> {
        let Unparsed { json, parsed, .. } = self.classes.get(name)?;
        Some(parsed.get_or_init(|| serde_json::from_str(&self.text[json.clone()]).unwrap_or_default()))
    }

    /// A class and its ancestors, nearest first. Empty if there is no such class.
    pub fn lineage<'c>(&'c self, name: &str) -> impl Iterator<Item = &'c str> + use<'c> {
        let first = self.classes.get_key_value(name);
        std::iter::successors(first, |(_, class)| self.classes.get_key_value(&class.parent))
            .map(|(name, _)| name.as_str())
    }

    /// Those classes' facts.
    pub fn inherited<'c>(&'c self, name: &str) -> impl Iterator<Item = &'c Class> + use<'c> {
        self.lineage(name).filter_map(|name| self.get(name))
    }

    /// Whether `name` is `base` or extends it.
    pub fn is(&self, name: &str, base: &str) -> bool {
        self.lineage(name).any(|ancestor| ancestor == base)
    }

    /// A property's default in a class, as text.
    pub fn default(&self, class: &str, property: &str) -> Option<&str> {
        self.inherited(class).find_map(|class| class.defaults.get(property)).map(Name::as_str)
    }
}
