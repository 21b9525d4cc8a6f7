//! How an operation's parameters and body appear as a tool's inputs, and the way back.

mod flat;
mod grouped;
mod limit;

use std::{num::NonZeroU64, sync::Arc};

use http::{HeaderMap, Method, header::COOKIE};
use serde_json::Value;
use smol_str::SmolStr;
use toolyard_mcp::{Arguments, Failure};
use toolyard_openapi::{
    Body, BodyFormat, Inlined, Location, Operation, OtherProperties, Parameter, Reader, Schema, Shape, Types,
    Values,
};

use self::limit::Limit;

pub(crate) const SELECT_NOTE: &str = "JMESPath for the part of the answer to keep.";
const SAVE_NOTE: &str = "A new file to save the answer in, in place of showing it.";

/// Where an input stands among the arguments.
#[derive(Clone, Debug)]
struct Slot {
    group: Option<SmolStr>,
    name: SmolStr,
}

impl Slot {
    fn top(name: impl Into<SmolStr>) -> Self {
        Self { group: None, name: name.into() }
    }

    fn holder<'a>(&self, arguments: &'a mut Arguments) -> Option<&'a mut Arguments> {
        match &self.group {
            Some(group) => arguments.get_mut(group.as_str())?.as_object_mut(),
            None => Some(arguments),
        }
    }
}

#[derive(Debug)]
struct ParameterInput {
    slot: Slot,
    /// What is sent if the caller gives nothing.
    fallback: Option<Box<Value>>,
}

#[derive(Debug, Default)]
enum BodyInput {
    #[default]
    None,
    /// One input holds it.
    Whole(SmolStr),
    /// It is every input that is not a parameter. Holds those that the API knows by another name.
    Fields(Vec<(SmolStr, SmolStr)>),
}

/// The way from a tool's arguments to its operation's values.
#[derive(Debug, Default)]
pub(crate) struct Inputs {
    /// In the order of the operation's parameters.
    parameters: Vec<ParameterInput>,
    body: BodyInput,
    limits: Vec<Limit>,
    /// The inputs that are not for the API: what to select from the answer, and where to save it.
    own: [Option<SmolStr>; 2],
}

/// A tool's inputs as they are being laid out.
pub(crate) struct Layout<'a, 'd> {
    reader: &'a mut Reader<'d>,
    operation: &'a Operation,
    /// The headers that the operator sets, whatever a caller gives.
    pinned: &'a HeaderMap,
    limit_cap: Option<NonZeroU64>,
    root: Shape,
    pub(crate) inputs: Inputs,
    /// Names that clients would refuse, each with the name that is listed for it.
    pub(crate) aliases: Vec<(String, String)>,
}

impl<'a, 'd> Layout<'a, 'd> {
    pub(crate) fn new(
        reader: &'a mut Reader<'d>,
        operation: &'a Operation,
        pinned: &'a HeaderMap,
        options: &crate::Options,
    ) -> Self {
        let (root, limit_cap) = (closed_object(), options.limit_cap);
        let mut layout = Self {
            reader,
            operation,
            pinned,
            limit_cap,
            root,
            inputs: Inputs::default(),
            aliases: Vec::new(),
        };
        if options.grouped {
            layout.group()
        } else {
            layout.flatten()
        }
        layout.inputs.own = [
            options.select.then(|| layout.place_own("select", SELECT_NOTE)),
            options.files.is_some().then(|| layout.place_own("save_to", SAVE_NOTE)),
        ];
        layout
    }

    fn place_own(&mut self, wanted: &str, note: &str) -> SmolStr {
        let name = crate::name::beside(wanted, |name| self.root.properties.contains_key(name));
        let mut shape = Shape::of(Types::STRING);
        shape.add_note(note);
        add(&mut self.root, name.as_str().into(), shape.into(), false);
        name.into()
    }

    /// The input schema, in at most `bytes`. If even the bare inputs are too many, the last of them
    /// are accepted without being listed.
    pub(crate) fn schema(&mut self, bytes: usize) -> Option<Inlined> {
        loop {
            let inlined = self.reader.inline(&self.root, bytes);
            let Shape { properties, required, other_properties, .. } = &mut self.root;
            if inlined.is_some() || properties.is_empty() {
                return inlined;
            }
            properties.sort_by_key(|name, _| !required.contains(name));
            properties.truncate(properties.len() * 3 / 4);
            required.retain(|name| properties.contains_key(name));
            *other_properties = OtherProperties::Allowed(Schema::default());
        }
    }

    /// Records that the next parameter stands at `slot`. Returns its schema, and whether a caller must give it.
    fn place_parameter(&mut self, parameter: &Parameter, slot: Slot) -> (Schema, bool) {
        let mut shape = self.limited(&parameter.name, &parameter.shape, &slot, false);
        let is_header = parameter.location == Location::Header;
        let is_pinned = is_header && self.pinned.contains_key(parameter.name.as_str());
        let mut cookies =
            self.pinned.get(COOKIE).and_then(|value| value.to_str().ok()).unwrap_or_default().split(';');
        let is_set = |cookie: &str| cookie.trim().split('=').next() == Some(&parameter.name);
        let is_supplied = is_pinned || (parameter.location == Location::Cookie && cookies.any(is_set));
        if is_pinned {
            Arc::make_mut(&mut shape).add_note("This server sets it, and ignores a value given here.");
        }
        // A model need not repeat a header that has only one sensible value.
        let obvious = shape.default.as_deref().or(shape.choices.first().filter(|_| shape.choices.len() == 1));
        let fallback =
            obvious.filter(|_| parameter.required && (is_header || parameter.location == Location::Cookie));
        // The body brings its own type.
        let is_implied = is_header
            && ["accept", "content-type"].iter().any(|name| parameter.name.eq_ignore_ascii_case(name));
        let fallback =
            fallback.filter(|_| !is_supplied && !parameter.name.eq_ignore_ascii_case("content-type"));
        let required = parameter.required && !is_supplied && !is_implied && fallback.is_none();
        self.inputs.parameters.push(ParameterInput { slot, fallback: fallback.cloned().map(Box::new) });
        (shape.into(), required)
    }

    /// Records that one input holds the whole body.
    fn place_whole_body(&mut self, body: &Body, name: SmolStr) {
        let mut shape = Arc::clone(&body.shape);
        if let Some(declared) = body.shape.properties.get(limit::NAME) {
            let (declared, slot) =
                (self.reader.shape(declared), Slot { group: Some(name.clone()), name: limit::NAME.into() });
            let limited = self.limited(limit::NAME, &declared, &slot, true);
            Arc::make_mut(&mut shape).properties.insert(slot.name, limited.into());
        }
        add(&mut self.root, name.clone(), shape.into(), body.required);
        self.inputs.body = BodyInput::Whole(name);
    }

    /// The shape of the input at `slot`, lowered to the cap if it is a `limit`.
    fn limited(&mut self, name: &str, shape: &Arc<Shape>, slot: &Slot, in_body: bool) -> Arc<Shape> {
        let mut shape = Arc::clone(shape);
        // In the body of an update it is data to store, such as a quota, and not the size of a page.
        let is_stored = in_body && [Method::PUT, Method::PATCH].contains(&self.operation.method);
        if name == limit::NAME && shape.types == Types::INTEGER && !is_stored {
            let limit = Limit::new(slot.clone(), Arc::make_mut(&mut shape), self.limit_cap);
            self.inputs.limits.push(if in_body { limit.only_if_given() } else { limit });
        }
        shape
    }
}

fn closed_object() -> Shape {
    Shape { other_properties: OtherProperties::Refused, ..Shape::of(Types::OBJECT) }
}

fn add(object: &mut Shape, name: SmolStr, schema: Schema, required: bool) {
    object.required.extend(required.then(|| name.clone()));
    object.properties.insert(name, schema);
}

impl Inputs {
    /// Drops the nulls that only mean "not given", and brings each `limit` into its range.
    pub(crate) fn adjust(&self, arguments: &mut Arguments, operation: &Operation) {
        let drop_null = |holder: &mut Arguments, name: &str| {
            if holder.get(name).is_some_and(Value::is_null) {
                holder.shift_remove(name);
            }
        };
        for ParameterInput { slot, .. } in &self.parameters {
            slot.group.iter().for_each(|group| drop_null(arguments, group));
            if let Some(holder) = slot.holder(arguments) {
                drop_null(holder, &slot.name);
            }
        }
        if let (BodyInput::Whole(name), Some(Body { required: false, .. })) = (&self.body, &operation.body) {
            drop_null(arguments, name);
        }
        self.own.iter().flatten().for_each(|name| drop_null(arguments, name));
        self.limits.iter().for_each(|limit| limit.apply(arguments));
    }

    /// Takes out the arguments that are not for the API.
    pub(crate) fn take_own(&self, arguments: &mut Arguments) -> [Option<String>; 2] {
        self.own.each_ref().map(|name| arguments.shift_remove(name.as_deref()?)?.as_str().map(String::from))
    }

    /// Sends each argument to its one place.
    pub(crate) fn values(&self, mut arguments: Arguments, operation: &Operation) -> Result<Values, Failure> {
        let take = |ParameterInput { slot, fallback }: &ParameterInput| {
            let given =
                slot.holder(&mut arguments).and_then(|holder| holder.shift_remove(slot.name.as_str()));
            given.or_else(|| fallback.as_deref().cloned())
        };
        let parameters = self.parameters.iter().map(take).collect();
        let body = match (&self.body, &operation.body) {
            (BodyInput::Whole(name), _) => arguments.shift_remove(name.as_str()),
            (BodyInput::Fields(renamed), Some(body)) => {
                let original = |(input, value): (String, Value)| match renamed
                    .iter()
                    .find(|(listed, _)| *listed == input)
                {
                    Some((_, original)) => (original.to_string(), value),
                    None => (input, value),
                };
                let fields: Arguments = std::mem::take(&mut arguments).into_iter().map(original).collect();
                // An empty body is sent too, since many APIs want one, unless it would be out of place.
                let is_odd = [Method::GET, Method::HEAD].contains(&operation.method)
                    || body.format == BodyFormat::Multipart;
                (!fields.is_empty() || body.required || !is_odd).then_some(Value::Object(fields))
            }
            _ => None,
        };
        // Only a schema that was cut short lets unknown names get this far.
        let groups = || self.parameters.iter().filter_map(|input| input.slot.group.as_deref());
        let stray = arguments.iter().find_map(|(name, value)| match value.as_object() {
            Some(members) if groups().any(|group| group == name) => members.keys().next(),
            _ => Some(name),
        });
        match stray {
            Some(name) => Err(Failure::invalid(format!("unknown: `{name:.80}`"))),
            None => Ok(Values { parameters, body }),
        }
    }
}
