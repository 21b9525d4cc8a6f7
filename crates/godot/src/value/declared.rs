//! What a class, a script or a shader declares about a property.

use std::{fmt, sync::LazyLock};

use regex::Regex;
use toolyard_gdscript::{Kind, Variable};
use toolyard_tscn::MAX_NESTING;

use super::TAGS;
use crate::{
    Error, Name, Object, Result, View,
    classes::{Property, dynamic},
    error, nearest,
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    /// Any value will do.
    Any,
    /// There is a type, and we do not know it. Only what is plainly a number, flag or string needs no tag.
    Unknown,
    /// Not even the property is known, so every value needs a tag.
    Undeclared,
    Builtin(&'static str),
    /// An integer with names, and whether it must be one of them.
    Choice(Vec<(Name, i64)>, bool),
    Resource(Vec<Class>),
    Node(Vec<Class>),
    Array(Box<Type>),
    Dictionary(Box<Type>, Box<Type>),
}

/// A class that an object may be of.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Class {
    Engine(Name),
    Script(Name),
}

#[derive(Debug)]
pub(crate) struct Declared {
    pub(crate) kind: Type,
    /// Godot saves properties in this order, and some depend on it.
    pub(crate) rank: (usize, usize),
    pub(crate) is_saved: bool,
    /// The least and the most that the engine keeps.
    pub(crate) range: (f64, f64),
    /// The strings that it may be, if they are listed.
    pub(crate) words: Vec<Name>,
    /// The property that must count the item which this one is of.
    pub(crate) count: Option<&'static str>,
}

impl Declared {
    /// The rank of `script`, after the engine's properties and before the script's.
    pub(crate) const SCRIPT: usize = 1000;

    pub(crate) fn new(kind: Type, rank: (usize, usize)) -> Self {
        Self {
            kind,
            rank,
            is_saved: true,
            range: (f64::NEG_INFINITY, f64::INFINITY),
            words: Vec::new(),
            count: None,
        }
    }
}

impl Type {
    pub(crate) fn builtin(name: &str) -> Self {
        match name {
            "Array" => Self::Array(Self::Any.into()),
            "Dictionary" => Self::Dictionary(Self::Any.into(), Self::Any.into()),
            _ => TAGS
                .iter()
                .find(|(_, known)| *known == name)
                .map_or(Self::Unknown, |(_, known)| Self::Builtin(known)),
        }
    }

    /// Whether a value's tag decides its type.
    pub(super) fn is_free(&self) -> bool {
        matches!(self, Self::Any | Self::Unknown | Self::Undeclared)
    }

    /// The type that its values have in a file.
    pub(super) fn stored_as(&self) -> &'static str {
        match self {
            Self::Any | Self::Unknown | Self::Undeclared => "Variant",
            Self::Builtin(name) => name,
            Self::Choice(..) => "int",
            Self::Resource(_) => "Resource",
            Self::Node(_) => "NodePath",
            Self::Array(_) => "Array",
            Self::Dictionary(..) => "Dictionary",
        }
    }

    /// Whether Godot must be told to turn its paths into nodes.
    pub(crate) fn holds_nodes(&self) -> bool {
        match self {
            Self::Array(item) => item.holds_nodes(),
            Self::Dictionary(key, item) => key.holds_nodes() || item.holds_nodes(),
            _ => matches!(self, Self::Node(_)),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resource(classes) | Self::Node(classes) => f.write_str(&Class::list(classes)),
            Self::Array(item) if **item != Self::Any => write!(f, "Array[{item}]"),
            _ => f.write_str(self.stored_as()),
        }
    }
}

impl Class {
    pub(crate) fn list(classes: &[Self]) -> String {
        classes
            .iter()
            .map(|(Self::Engine(name) | Self::Script(name))| name.as_str())
            .collect::<Vec<_>>()
            .join(" or ")
    }
}

/// The members of a list such as `Off,Low:2,High`.
pub(super) fn choices(list: &str) -> Vec<(Name, i64)> {
    let mut next = 0;
    let read = |choice: &str| {
        let choice = choice.trim().trim_matches('"');
        let (name, number) = choice
            .rsplit_once(':')
            .and_then(|(name, number)| Some((name, number.parse().ok()?)))
            .unwrap_or((choice, next));
        next = i64::saturating_add(number, 1);
        (name.into(), number)
    };
    list.split(',').map(read).collect()
}

/// The arguments of a variable's `@export_enum`.
fn listed(variable: &Variable) -> Option<&str> {
    variable.export.as_deref()?.strip_prefix("@export_enum(")?.strip_suffix(')')
}

/// The enums that belong to no class, and that the class facts therefore lack.
const GLOBAL_ENUMS: &str = "Side Corner Orientation ClockDirection HorizontalAlignment VerticalAlignment InlineAlignment \
    EulerOrder Key KeyModifierMask KeyLocation MouseButton MouseButtonMask JoyButton JoyAxis MIDIMessage Error Variant.Type";

impl View {
    /// What is declared about the property `key` of `object`.
    pub(crate) fn declared(&self, object: &Object, key: &str) -> Option<Declared> {
        if key == "script" {
            return Some(Declared::new(
                Type::Resource(vec![Class::Engine("Script".into())]),
                (Declared::SCRIPT, 0),
            ));
        }
        if let Some((source, symbol)) = object.member(key)
            && let Kind::Variable(variable) = &symbol.kind
        {
            let depth = object.scripts.iter().rev().position(|other| other.path == source.path).unwrap_or(0);
            let rank = (Declared::SCRIPT + 1 + depth, symbol.line as usize);
            let words = listed(variable).map(choices).into_iter().flatten().map(|(word, _)| word).collect();
            return Some(Declared {
                is_saved: variable.export.is_some(),
                words,
                ..Declared::new(self.variable_type(variable, object), rank)
            });
        }
        let classes = self.classes();
        let lineage: Vec<_> = classes
            .lineage(if classes.is(&object.class, "Object") { &object.class } else { "Resource" })
            .collect();
        let ranked = || lineage.iter().zip((0..lineage.len()).rev());
        let listed = ranked().find_map(|(class, depth)| {
            let (at, property) = classes
                .get(class)?
                .properties
                .iter()
                .enumerate()
                .find(|(_, property)| property.name == key)?;
            if let Some(found) = dynamic(class, key).filter(|found| found.is_exact) {
                return Some(Declared::new(self.type_named(found.type_name, object), (depth, at)));
            }
            let is_name = classes.default(&object.class, key).is_some_and(|default| default.starts_with('&'));
            let declared = self.engine_property(property, (depth, at));
            Some(if is_name { Declared { kind: Type::builtin("StringName"), ..declared } } else { declared })
        });
        listed.or_else(|| {
            let (found, depth) = ranked().find_map(|(class, depth)| Some((dynamic(class, key)?, depth)))?;
            let rank = if key.starts_with("metadata/") { (usize::MAX, 0) } else { (depth, usize::MAX) };
            Some(Declared {
                count: found.count,
                ..Declared::new(self.type_named(found.type_name, object), rank)
            })
        })
    }

    pub(crate) fn engine_property(&self, property: &Property, rank: (usize, usize)) -> Declared {
        let kind = match &property.choices {
            Some(list) if property.type_name == "int" => Type::Choice(choices(list), true),
            _ => self.type_named(&property.type_name, &Object::default()),
        };
        let hint = property.range.as_deref().filter(|range| !range.contains("radians")).unwrap_or_default();
        let bound = |at: usize, unless: &str| {
            hint.split(',').nth(at).filter(|_| !hint.contains(unless))?.trim().parse().ok()
        };
        let range = (
            bound(0, "or_less").unwrap_or(f64::NEG_INFINITY),
            bound(1, "or_greater").unwrap_or(f64::INFINITY),
        );
        Declared { is_saved: !property.unsaved, range, ..Declared::new(kind, rank) }
    }

    fn variable_type(&self, variable: &Variable, scope: &Object) -> Type {
        let is_constant = variable.type_hint.is_none()
            && variable.value.as_ref().is_some_and(|value| !value.ends_with(')'));
        match (variable.type_name().map(|name| self.type_named(name, scope)), listed(variable)) {
            (Some(Type::Builtin("int")), Some(list)) => Type::Choice(choices(list), true),
            // As in `Node.PROCESS_MODE_ALWAYS`.
            (Some(Type::Node(_) | Type::Resource(_)), _) if is_constant => Type::Unknown,
            (Some(kind), _) => kind,
            (None, _) if variable.preload.is_some() => Type::Resource(vec![Class::Engine("Resource".into())]),
            (None, _) if variable.value.is_none() => Type::Any,
            (None, _) => Type::Unknown,
        }
    }

    /// The type that `name` stands for in the scripts of `scope`.
    pub(super) fn type_named(&self, name: &str, scope: &Object) -> Type {
        let (name, classes) = (name.trim(), self.classes());
        let inner =
            |outer: &str| name.strip_prefix(outer)?.strip_suffix(']').filter(|inner| !inner.contains('['));
        let of_object = |class: &str, all: Vec<Class>| {
            if classes.is(class, "Node") { Type::Node(all) } else { Type::Resource(all) }
        };
        let first = name.split(',').next().unwrap_or_default();
        let (owner, member) =
            name.split_once('.').map_or((name, None), |(owner, member)| (owner, Some(member)));
        let script = || match scope.member(owner).map(|(source, symbol)| (source, &symbol.kind)) {
            Some((source, Kind::Constant(constant))) => {
                self.locate(&source.path, constant.preload.as_deref()?, None)
            }
            _ => self.script_class(owner),
        };
        let of_engine = |class: &str, name: &str| {
            let members = classes.inherited(class).find_map(|class| class.enums.get(name))?;
            Some(Type::Choice(members.iter().map(|(name, number)| (name.clone(), *number)).collect(), false))
        };
        match () {
            () if name == "Variant" => Type::Any,
            () if name == "?" || name.is_empty() || name.matches('.').count() > MAX_NESTING => Type::Unknown,
            () if Type::builtin(name) != Type::Unknown => Type::builtin(name),
            () if let Some(item) = inner("Array[") => Type::Array(self.type_named(item, scope).into()),
            () if let Some((key, item)) = inner("Dictionary[").and_then(|inner| inner.split_once(',')) => {
                Type::Dictionary(self.type_named(key, scope).into(), self.type_named(item, scope).into())
            }
            () if classes.is(first, "Object") => of_object(
                first,
                name.split(',')
                    .filter(|class| !class.starts_with('-'))
                    .map(|class| Class::Engine(class.into()))
                    .collect(),
            ),
            () if let Some(Kind::Enum(members)) = scope.member(name).map(|(_, symbol)| &symbol.kind) => {
                let known: Vec<_> =
                    members.iter().filter_map(|(name, number)| Some((name.clone(), (*number)?))).collect();
                let is_closed = known.len() == members.len();
                Type::Choice(known, is_closed)
            }
            () if let Some(choice) =
                member.map_or_else(|| of_engine(&scope.class, name), |member| of_engine(owner, member)) =>
            {
                choice
            }
            () => match (script(), member) {
                (Some(path), Some(member)) => self.type_named(member, &self.scripted(&path)),
                (Some(path), None) => of_object(&self.scripted(&path).class, vec![Class::Script(path)]),
                (None, _) if GLOBAL_ENUMS.split(' ').any(|known| known == name) => Type::builtin("int"),
                (None, _) => Type::Undeclared,
            },
        }
    }

    /// Whether `object` is of one of `classes`, or may be.
    pub(crate) fn is_of(&self, object: &Object, classes: &[Class]) -> bool {
        let engine = self.classes();
        let is = |class: &Class| match class {
            Class::Engine(name) => {
                engine.is(&object.class, name) || (object.is_vague && engine.is(name, &object.class))
            }
            Class::Script(path) => object.runs(path) || object.is_vague || object.unread.is_some(),
        };
        classes.is_empty() || !engine.is(&object.class, "Object") || classes.iter().any(is)
    }

    /// The error for a property that `object` does not have.
    pub(crate) fn unknown_property(&self, object: &Object, key: &str) -> Error {
        let own = object
            .scripts
            .iter()
            .flat_map(|source| source.script.members())
            .filter(|symbol| matches!(symbol.kind, Kind::Variable(_)));
        let inherited = self
            .classes()
            .inherited(&object.class)
            .flat_map(|class| &class.properties)
            .map(|property| &property.name);
        let hint = nearest(key, own.map(|symbol| &symbol.name).chain(inherited));
        error!(InvalidInput, "unknown_property: {} has no property `{key}`{hint}", object.class)
    }

    /// The type of a uniform in the shader at `path`.
    pub(crate) fn uniform(&self, path: &str, name: &str) -> Result<Type> {
        static UNIFORM: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^\s*uniform\s+(?:(?:low|medium|high)p\s+)?(\w+)\s*(\[[^\]]*\])?\s+(\w+)([^;=]*)")
                .expect("a pattern")
        });
        let file = self.file(path)?;
        let Some(text) = file.text.as_deref().filter(|_| file.kind == crate::Kind::Shader) else {
            return Ok(Type::Unknown);
        };
        let Some(found) = UNIFORM.captures_iter(text).find(|found| &found[3] == name) else {
            let hint = nearest(name, UNIFORM.captures_iter(text).map(|found| found[3].to_owned()));
            crate::require!(
                text.contains("#include"),
                InvalidInput,
                "unknown_property: {path} has no uniform `{name}`{hint}"
            );
            return Ok(Type::Unknown);
        };
        Ok(match &found[1] {
            _ if found.get(2).is_some() || found[4].contains('[') => Type::Unknown,
            "vec3" | "vec4" if found[4].contains("source_color") => Type::builtin("Color"),
            "uint" => Type::builtin("int"),
            "mat3" => Type::builtin("Basis"),
            other if other.contains("sampler") => Type::Resource(vec![Class::Engine("Texture".into())]),
            other if let Some(size) = other.strip_prefix("vec") => Type::builtin(&format!("Vector{size}")),
            other if let Some(size) = other.strip_prefix("ivec") => Type::builtin(&format!("Vector{size}i")),
            other => Type::builtin(other),
        })
    }
}
