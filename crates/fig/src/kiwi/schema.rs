//! Schemas: a file's own, ours, and extending the one from the other.

use std::sync::LazyLock;

use bytes::Bytes;
use foldhash::HashMap;
use smol_str::SmolStr;

use super::{Reader, write_uint};
use crate::{Error, Result, error::damaged};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Type {
    Bool,
    Byte,
    Int,
    Uint,
    Float,
    String,
    Int64,
    Uint64,
    /// A position in [`Schema::definitions`].
    Defined(usize),
}

/// In the order of their codes, -1 to -8.
const PRIMITIVES: [(Type, &str); 8] = [
    (Type::Bool, "bool"),
    (Type::Byte, "byte"),
    (Type::Int, "int"),
    (Type::Uint, "uint"),
    (Type::Float, "float"),
    (Type::String, "string"),
    (Type::Int64, "int64"),
    (Type::Uint64, "uint64"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Enum,
    Struct,
    Message,
}

const FORMS: [(Form, &str); 3] = [(Form::Enum, "enum"), (Form::Struct, "struct"), (Form::Message, "message")];

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: SmolStr,
    pub(crate) kind: Type,
    pub(crate) is_list: bool,
    pub(crate) id: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub(super) name: SmolStr,
    pub(super) form: Form,
    pub(super) fields: Vec<Field>,
    /// Positions in `fields`, by id, for the ids that are small.
    by_id: Vec<Option<u32>>,
    by_name: std::sync::OnceLock<HashMap<SmolStr, usize>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Schema {
    pub(crate) definitions: Vec<Definition>,
    /// Counts extensions.
    pub(crate) revision: usize,
}

impl Definition {
    const SMALL_IDS: usize = 2048;

    fn new(name: SmolStr, form: Form) -> Self {
        Self { name, form, fields: Vec::new(), by_id: Vec::new(), by_name: Default::default() }
    }

    fn push(&mut self, field: Field) {
        let id = field.id as usize;
        if id < Self::SMALL_IDS.min(64 * (self.fields.len() + 1)) {
            self.by_id.resize(self.by_id.len().max(id + 1), None);
            self.by_id[id] = Some(self.fields.len() as u32);
        }
        self.by_name.take();
        self.fields.push(field);
    }

    /// The position of the field with this id.
    pub(super) fn position(&self, id: u32) -> Option<usize> {
        let known = self.by_id.get(id as usize).copied().flatten();
        known.map(|at| at as usize).or_else(|| self.fields.iter().position(|field| field.id == id))
    }

    pub(crate) fn with_id(&self, id: u32) -> Option<&Field> {
        self.fields.get(self.position(id)?)
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        let positions =
            || self.fields.iter().enumerate().map(|(at, field)| (field.name.clone(), at)).collect();
        self.fields.get(*self.by_name.get_or_init(positions).get(name)?)
    }
}

impl Schema {
    /// The schema in `figma.kiwi`.
    pub(crate) fn own() -> &'static Self {
        static OWN: LazyLock<Schema> = LazyLock::new(|| {
            Schema::parse(include_str!("../figma.kiwi")).expect("our schema is well-formed")
        });
        &OWN
    }

    /// Reads Kiwi's text form, without packages or deprecated fields.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let code: String =
            text.lines().flat_map(|line| [line.split("//").next().unwrap_or(line), " "]).collect();
        let blocks: Vec<_> = code.split('}').filter_map(|block| block.split_once('{')).collect();
        let mut schema = Self::default();
        for (head, _) in &blocks {
            let (form, name) = head.trim().split_once(' ')?;
            schema
                .definitions
                .push(Definition::new(name.into(), FORMS.iter().find(|(_, word)| *word == form)?.0));
        }
        for (at, (_, body)) in blocks.iter().enumerate() {
            for (index, line) in body.split(';').filter(|line| !line.trim().is_empty()).enumerate() {
                let (kind, name, id) = match line.split_whitespace().collect::<Vec<_>>()[..] {
                    [name, "=", id] => ("uint", name, id.parse().ok()?),
                    [kind, name] => (kind, name, index as u32 + 1),
                    [kind, name, "=", id] => (kind, name, id.parse().ok()?),
                    _ => return None,
                };
                let (is_list, kind) = (kind.ends_with("[]"), kind.trim_end_matches("[]"));
                let primitive =
                    PRIMITIVES.iter().find(|(_, word)| *word == kind).map(|(primitive, _)| *primitive);
                let kind = primitive.or_else(|| schema.find(kind).map(Type::Defined))?;
                schema.definitions[at].push(Field { name: name.into(), kind, is_list, id });
            }
        }
        Some(schema)
    }

    pub(crate) fn decode(bytes: &Bytes) -> Result<Self> {
        let (mut reader, mut schema) = (Reader::new(bytes), Self::default());
        let unknown = || damaged("its schema names a type that it does not have");
        let count = reader.count()?;
        for _ in 0..count {
            let name = reader.name()?;
            let mut definition =
                Definition::new(name, FORMS.get(usize::from(reader.byte()?)).ok_or_else(unknown)?.0);
            for _ in 0..reader.count()? {
                let (name, code, is_list, id) =
                    (reader.name()?, reader.int()?, reader.byte()? & 1 == 1, reader.uint()?);
                let kind = match usize::try_from(code) {
                    _ if definition.form == Form::Enum => Type::Uint,
                    Ok(at) => (at < count).then_some(Type::Defined(at)).ok_or_else(unknown)?,
                    Err(_) => PRIMITIVES.get(!code as usize).ok_or_else(unknown)?.0,
                };
                definition.push(Field { name, kind, is_list, id });
            }
            schema.definitions.push(definition);
        }
        Ok(schema)
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut out = Vec::new();
        write_uint(&mut out, self.definitions.len() as u64);
        for Definition { name, form, fields, .. } in &self.definitions {
            out.extend(name.bytes().chain([0, *form as u8]));
            write_uint(&mut out, fields.len() as u64);
            for field in fields {
                // Zigzag: -1 is 1, 0 is 0 and 1 is 2.
                let code = match field.kind {
                    _ if *form == Form::Enum => 0,
                    Type::Defined(at) => 2 * at,
                    primitive => PRIMITIVES
                        .iter()
                        .position(|(known, _)| *known == primitive)
                        .map_or(0, |at| 2 * at + 1),
                };
                out.extend(field.name.bytes().chain([0]));
                write_uint(&mut out, code as u64);
                out.push(field.is_list.into());
                write_uint(&mut out, field.id.into());
            }
        }
        out
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.definitions.iter().position(|definition| definition.name == name)
    }

    /// The field or enum member called `name`, taken from our schema if this one lacks it. What was
    /// encoded before still decodes the same.
    pub(crate) fn require(&mut self, at: usize, name: &str) -> Result<Field> {
        let definition = &self.definitions[at];
        if let Some(field) = definition.field(name) {
            return Ok(field.clone());
        }
        let own = Self::own();
        let ours = own.find(&definition.name).and_then(|at| own.definitions[at].field(name));
        let mut field = ours.filter(|_| definition.form != Form::Struct).cloned().ok_or_else(|| {
            let members =
                || definition.fields.iter().map(|field| field.name.as_str()).collect::<Vec<_>>().join(", ");
            Error::Invalid(match definition.form {
                Form::Enum => format!("{name:.60} is not a {}; use one of {}", definition.name, members()),
                _ => format!("{} has no field {name:.60}", definition.name),
            })
        })?;
        // Another program's schema may have given the id away.
        if definition.with_id(field.id).is_some() {
            field.id =
                definition.fields.iter().map(|field| field.id).max().unwrap_or_default().saturating_add(1);
        }
        field.kind = self.adopt(field.kind);
        self.definitions[at].push(field.clone());
        self.revision += 1;
        Ok(field)
    }

    /// A type of our schema as one of this, which gains it whole if need be.
    fn adopt(&mut self, kind: Type) -> Type {
        let Type::Defined(at) = kind else { return kind };
        let ours = &Self::own().definitions[at];
        Type::Defined(self.find(&ours.name).unwrap_or_else(|| {
            let at = self.definitions.len();
            self.definitions.push(Definition::new(ours.name.clone(), ours.form));
            for field in &ours.fields {
                let kind = self.adopt(field.kind);
                self.definitions[at].push(Field { kind, ..field.clone() });
            }
            at
        }))
    }
}
