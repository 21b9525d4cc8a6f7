//! Folds a schema's references and `allOf` parts into one [`Shape`].
//!
//! Where a document contradicts itself, the reading that lets more requests through wins: the API
//! has the last word, and a tool that refuses every value is useless.

use foldhash::HashSet;
use serde_json::{Number, Value};
use smol_str::SmolStr;

use super::{OtherProperties, Schema, Shape, Types};
use crate::{
    Document, Fault, Reader,
    tree::{FileId, Node},
};

/// Values in a default, an example or one member of an enum; a larger one is left out.
const SAMPLE_VALUES: usize = 64;
const ADVICE: [&str; 7] =
    ["pattern", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "multipleOf"];

impl Reader<'_> {
    pub(super) fn merge(&mut self, nodes: &[Node]) -> Shape {
        let mut merge = Merge::of(self.document, nodes);
        self.add_subtypes(&mut merge);
        merge.finish()
    }
}

#[derive(Default)]
pub(super) struct Merge {
    pub(super) shape: Shape,
    /// The identities of the declarations taken in.
    pub(super) parts: HashSet<usize>,
    /// The declarations that have a discriminator.
    pub(super) bases: Vec<Node>,
    pending: Vec<Node>,
    /// Schemas that apply only to some values.
    conditional: Vec<Node>,
    choices: Option<Vec<Node>>,
    default: Node,
    example: Node,
}

impl Merge {
    /// Takes in `nodes` and all that they build on, outermost first, so that its wording wins.
    pub(super) fn of(document: &Document, nodes: &[Node]) -> Self {
        let mut merge = Self { pending: nodes.iter().rev().cloned().collect(), ..Self::default() };
        while let Some(node) = merge.pending.pop() {
            if !merge.parts.insert(node.identity()) {
                continue;
            }
            for (keyword, value) in node.members() {
                merge.annotation(keyword, value);
                merge.constraint(keyword, value, &node);
                if let Err(fault) = merge.composition(keyword, value, &node, document) {
                    merge.shape.fault.get_or_insert(Box::new(fault));
                }
            }
        }
        merge
    }

    fn annotation(&mut self, keyword: &str, value: &Node) {
        let shape = &mut self.shape;
        match keyword {
            "title" if shape.title.is_none() => shape.title = value.prose(),
            "description" if shape.description.is_none() => shape.description = value.prose(),
            "format" if shape.format.is_none() => shape.format = value.prose(),
            "default" if self.default.is_null() => self.default = value.clone(),
            "example" if self.example.is_null() => self.example = value.clone(),
            "examples" if self.example.is_null() => {
                self.example = value.items().first().cloned().unwrap_or_default()
            }
            "readOnly" => shape.read_only |= value.is_true(),
            "writeOnly" => shape.write_only |= value.is_true(),
            "deprecated" => shape.deprecated |= value.is_true(),
            _ => shape
                .advice
                .extend(ADVICE.into_iter().find(|known| *known == keyword).zip(value.text().cloned())),
        }
    }

    fn constraint(&mut self, keyword: &str, value: &Node, node: &Node) {
        let shape = &mut self.shape;
        match keyword {
            "type" => self.narrow_types(value),
            "nullable" | "x-nullable" => shape.nullable |= value.is_true(),
            "contentMediaType" if node.get("contentEncoding").is_null() => {
                let media_type = value.text().map_or("", SmolStr::as_str);
                if crate::MediaKind::of(media_type) == crate::MediaKind::Binary {
                    shape.format = Some(SmolStr::new_static("binary"));
                }
            }
            "enum" if !value.items().is_empty() => self.narrow_choices(value.items()),
            "const" => self.narrow_choices(std::slice::from_ref(value)),
            "minimum" | "exclusiveMinimum" => {
                let open = keyword != "minimum" || node.get("exclusiveMinimum").is_true();
                tighten(&mut shape.minimum, &mut shape.above_minimum, value.number(), open, 1.0);
            }
            "maximum" | "exclusiveMaximum" => {
                let open = keyword != "maximum" || node.get("exclusiveMaximum").is_true();
                tighten(&mut shape.maximum, &mut shape.below_maximum, value.number(), open, -1.0);
            }
            "required" => shape.required.extend(value.items().iter().filter_map(Node::text).cloned()),
            _ => {}
        }
    }

    fn composition(
        &mut self,
        keyword: &str,
        value: &Node,
        node: &Node,
        document: &Document,
    ) -> Result<(), Fault> {
        let is_subtype = |options: &Node| {
            options.items().iter().any(|option| {
                document
                    .follow(option)
                    .is_ok_and(|option| option.identity() != 0 && self.parts.contains(&option.identity()))
            })
        };
        let shape = &mut self.shape;
        match keyword {
            "$ref" => {
                document.follow(node)?;
                self.pending.extend(document.target(node)?);
                return Ok(());
            }
            "allOf" => {
                self.pending.extend(value.items().iter().rev().cloned());
                return Ok(());
            }
            // A subtype has made the choice that its base offers.
            "oneOf" | "anyOf" if is_subtype(value) => return Ok(()),
            "oneOf" | "anyOf" => self.add_union(value.items()),
            "then" | "else" => self.conditional.push(document.follow(value)?),
            "dependentSchemas" => {
                self.conditional.extend(value.members().iter().map(|(_, schema)| schema.clone()))
            }
            "discriminator" => self.bases.push(node.clone()),
            "properties" => {
                for (name, property) in document.follow(value)?.members() {
                    shape.properties.entry(name.clone()).or_default().and(property);
                }
            }
            "additionalProperties" if value.flag() == Some(false) => {
                if matches!(shape.other_properties, OtherProperties::Unstated) {
                    shape.other_properties = OtherProperties::Refused;
                }
            }
            "additionalProperties" | "unevaluatedProperties"
                if value.flag() != Some(false)
                    && !matches!(shape.other_properties, OtherProperties::Allowed(_)) =>
            {
                shape.other_properties = OtherProperties::Allowed(Schema::declared(value));
            }
            "patternProperties" => shape.other_properties = OtherProperties::Allowed(Schema::default()),
            "items" if !node.get("prefixItems").is_null() => {}
            "prefixItems" => shape.items.get_or_insert_default().and(&tuple(value, node.get("items"), node)),
            "items" if matches!(value, Node::Array(_)) => {
                shape.items.get_or_insert_default().and(&tuple(value, node.get("additionalItems"), node));
            }
            "items" => shape.items.get_or_insert_default().and(value),
            _ => return Ok(()),
        }
        self.shape.identity = self.shape.identity.rotate_left(17) ^ node.identity();
        Ok(())
    }

    /// "This or null" is how generated documents say "optional", and is no real choice.
    fn add_union(&mut self, alternatives: &[Node]) {
        let is_null = |node: &&Node| {
            matches!(node.get("type").text().map(SmolStr::as_str), Some("null"))
                || matches!(node.members(), [(key, value)] if key == "nullable" && value.is_true())
                || matches!(node.members(), [(key, Node::Null)] if key == "type")
        };
        let (nulls, real): (Vec<_>, Vec<_>) = alternatives.iter().partition(is_null);
        self.shape.nullable |= !nulls.is_empty();
        self.shape.written_as_union |= !real.is_empty();
        match real[..] {
            [] => {}
            [only] => self.pending.push(only.clone()),
            _ => self.shape.unions.push(real.into_iter().map(Schema::declared).collect()),
        }
    }

    fn narrow_types(&mut self, declared: &Node) {
        let names = if let Node::Array(names) = declared { names } else { std::slice::from_ref(declared) };
        let mut types = Types::empty();
        for name in names {
            let name = name.text().map_or("null", SmolStr::as_str);
            match Types::NAMED.iter().find(|(_, known)| name.eq_ignore_ascii_case(known)) {
                Some((kind, _)) => types |= *kind,
                None if name == "file" => {
                    types |= Types::STRING;
                    self.shape.format = Some(SmolStr::new_static("binary"));
                }
                None => return,
            }
        }
        if types.contains(Types::NULL) && types != Types::NULL {
            self.shape.nullable = true;
            types -= Types::NULL;
        }
        let widened =
            |types: Types| if types.contains(Types::NUMBER) { types | Types::INTEGER } else { types };
        let known = self.shape.types;
        self.shape.types = match widened(known) & widened(types) {
            shared if shared.is_empty() => known | types,
            shared if shared.contains(Types::NUMBER) => shared - Types::INTEGER,
            shared => shared,
        };
    }

    fn narrow_choices(&mut self, values: &[Node]) {
        let Some(known) = &mut self.choices else {
            self.choices = Some(values.to_vec());
            return;
        };
        let texts: HashSet<_> = values.iter().map(Node::text).collect();
        if known.iter().any(|value| texts.contains(&value.text())) {
            known.retain(|value| texts.contains(&value.text()));
        } else {
            known.extend_from_slice(values);
        }
    }

    fn finish(self) -> Shape {
        let Self { mut shape, choices, default, example, conditional, .. } = self;
        // Their properties are offered, but which rules hold for those is the API's to say.
        for (name, declared) in conditional.iter().flat_map(|schema| schema.get("properties").members()) {
            let described = || Schema::declared(&keyword("description", declared.get("description").clone()));
            shape.properties.entry(name.clone()).or_insert_with(described);
        }
        let mut choices = choices.unwrap_or_default();
        if shape.types.is_empty() && shape.unions.is_empty() {
            shape.types = implied_types(&shape, &choices);
        }
        // Authors often put an array's allowed items on the array itself.
        if shape.types == Types::ARRAY
            && !choices.is_empty()
            && choices.iter().all(|value| value.text().is_some())
        {
            let on_items = keyword("enum", Node::Array(choices.drain(..).collect()));
            shape.items.get_or_insert_default().and(&on_items);
        }
        shape.nullable |= choices.iter().any(Node::is_null) && shape.types != Types::NULL;
        let listed = choices.iter().filter(|value| !value.is_null());
        shape.choices =
            listed.map(|value| sample(value, shape.types)).collect::<Option<_>>().unwrap_or_default();
        let mut seen = HashSet::default();
        shape.choices.retain(|value| seen.insert(value.clone()));
        shape.default = sample(&default, shape.types).map(Box::new);
        shape.example = sample(&example, shape.types).map(Box::new);
        shape
    }
}

fn implied_types(shape: &Shape, choices: &[Node]) -> Types {
    if !shape.properties.is_empty() || !matches!(shape.other_properties, OtherProperties::Unstated) {
        Types::OBJECT
    } else if shape.items.is_some() {
        Types::ARRAY
    } else if shape.is_binary() {
        Types::STRING
    } else {
        let types: Types = choices
            .iter()
            .filter_map(|node| sample(node, Types::empty()))
            .map(|value| type_of(&value))
            .collect();
        if types.contains(Types::NUMBER) { types - Types::INTEGER } else { types }
    }
}

fn type_of(value: &Value) -> Types {
    match value {
        Value::Null => Types::NULL,
        Value::Bool(_) => Types::BOOLEAN,
        Value::Number(number) if number.is_f64() => Types::NUMBER,
        Value::Number(_) => Types::INTEGER,
        Value::String(_) => Types::STRING,
        Value::Array(_) => Types::ARRAY,
        Value::Object(_) => Types::OBJECT,
    }
}

/// A value from the document, as one of the declared types: `1.10` under `type: string` is "1.10".
pub(crate) fn sample(node: &Node, types: Types) -> Option<Value> {
    let value = node.to_value(&mut { SAMPLE_VALUES }).filter(|value| !value.is_null())?;
    let numeric = types.intersects(Types::INTEGER | Types::NUMBER);
    if types.is_empty() || types.contains(type_of(&value)) || (numeric && value.is_number()) {
        return Some(value);
    }
    (node.text().filter(|_| types.contains(Types::STRING)).map(|text| text.as_str().into()))
        .or_else(|| node.number().filter(|_| numeric).map(Value::Number))
        .or_else(|| node.flag().filter(|_| types.contains(Types::BOOLEAN)).map(Value::Bool))
}

/// Keeps the stricter of two bounds. `direction` is 1 for a minimum and -1 for a maximum.
fn tighten(bound: &mut Option<Number>, is_open: &mut bool, new: Option<Number>, open: bool, direction: f64) {
    let strictness = |number: &Number, open| (number.as_f64().unwrap_or_default() * direction, open);
    if let Some(new) = new
        && bound.as_ref().is_none_or(|old| strictness(&new, open) > strictness(old, *is_open))
    {
        (*bound, *is_open) = (Some(new), open);
    }
}

/// A schema of one keyword.
pub(super) fn keyword(name: &'static str, value: Node) -> Node {
    Node::object([(SmolStr::new_static(name), value)], FileId::default())
}

pub(super) fn any_of(alternatives: impl Iterator<Item = Node>) -> Node {
    keyword("anyOf", Node::Array(alternatives.collect()))
}

/// Clients do not know tuples, so each position may hold what any does.
fn tuple(positions: &Node, rest: &Node, array: &Node) -> Node {
    let most = array.get("maxItems").number().and_then(|most| most.as_u64());
    let is_closed =
        rest.flag() == Some(false) || most.is_some_and(|most| most <= positions.items().len() as u64);
    match rest.as_object() {
        None if !is_closed => Node::Null,
        _ => any_of(positions.items().iter().chain((!is_closed).then_some(rest)).cloned()),
    }
}
