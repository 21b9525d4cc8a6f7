//! The flat layout: each parameter and each property of the body is an input of its own.

use std::sync::Arc;

use smol_str::SmolStr;
use toolyard_mcp::{MAX_NAME_LENGTH, shorten};
use toolyard_openapi::{Body, Location, OtherProperties, Schema, Shape, Types};

use super::{BodyInput, Layout, Slot, add};
use crate::name::{Names, squeeze};

#[derive(Clone, Copy)]
enum Target {
    Parameter(usize),
    Field,
    Body,
}

struct Claim {
    target: Target,
    /// The name that the API knows.
    original: SmolStr,
    name: String,
}

impl Layout<'_, '_> {
    pub(super) fn flatten(&mut self) {
        let operation = self.operation;
        let mut claims = self.claims();
        let mut parameters = vec![None; operation.parameters.len()];
        for claim in &claims {
            if let Target::Parameter(index) = claim.target {
                parameters[index] = Some(&claim.name);
            }
        }
        let placed = operation.parameters.iter().zip(parameters.into_iter().flatten());
        let placed: Vec<_> =
            placed.map(|(parameter, name)| self.place_parameter(parameter, Slot::top(name))).collect();

        let mut renamed = Vec::new();
        for Claim { target, original, name } in claims.drain(..) {
            let name = SmolStr::from(name);
            match (target, &operation.body) {
                (Target::Parameter(index), _) => {
                    add(&mut self.root, name, placed[index].0.clone(), placed[index].1)
                }
                (Target::Body, Some(body)) => self.place_whole_body(body, name),
                (Target::Field, Some(body)) => {
                    self.place_field(body, &original, &name);
                    renamed.extend((name != original).then_some((name, original)));
                }
                (_, None) => {}
            }
        }
        if let Some(body) = operation.body.as_ref().filter(|body| is_record(&body.shape)) {
            self.inputs.body = BodyInput::Fields(renamed);
            if let open @ OtherProperties::Allowed(_) = &body.shape.other_properties {
                self.root.other_properties = open.clone();
            }
        }
    }

    fn place_field(&mut self, body: &Body, original: &SmolStr, name: &SmolStr) {
        let declared = self.reader.shape(body.shape.properties.get(original).unwrap_or(&Schema::default()));
        let mut shape = self.limited(original, &declared, &Slot::top(name.clone()), true);
        let is_needed = body.shape.required.contains(original) && !shape.read_only;
        if is_needed && !body.required {
            Arc::make_mut(&mut shape).add_note("The API needs it in any body.");
        }
        add(&mut self.root, name.clone(), shape.into(), is_needed && body.required);
    }

    /// Names every input. Path, query and body come first, as in xyd, so that its names stay the same.
    fn claims(&mut self) -> Vec<Claim> {
        let operation = self.operation;
        let (mut names, mut claims) = (Names::default(), Vec::with_capacity(operation.parameters.len()));
        let parameters = |names: &mut Names, claims: &mut Vec<Claim>, locations: &[Location]| {
            for &location in locations {
                let here = operation
                    .parameters
                    .iter()
                    .enumerate()
                    .filter(|(_, parameter)| parameter.location == location);
                claims.extend(here.map(|(index, parameter)| {
                    claim(names, Target::Parameter(index), &parameter.name, location.name())
                }));
            }
        };
        parameters(&mut names, &mut claims, &[Location::Path, Location::Query, Location::QueryString]);
        match &operation.body {
            Some(Body { shape, .. }) if is_record(shape) => {
                let undeclared = shape.required.iter().filter(|name| !shape.properties.contains_key(*name));
                claims.extend(
                    shape
                        .properties
                        .keys()
                        .chain(undeclared)
                        .map(|name| claim(&mut names, Target::Field, name, "body")),
                );
            }
            Some(_) => {
                let wanted =
                    ["body", "requestBody"].into_iter().find(|name| !names.is_taken(name)).unwrap_or("body");
                claims.push(Claim {
                    target: Target::Body,
                    original: SmolStr::default(),
                    name: names.claim(wanted),
                });
            }
            None => {}
        }
        parameters(&mut names, &mut claims, &[Location::Header, Location::Cookie]);

        for claim in claims.iter_mut().filter(|claim| !is_safe(&claim.name)) {
            let listed = names.claim_within(&safe(&claim.name), MAX_NAME_LENGTH);
            self.aliases.push((std::mem::replace(&mut claim.name, listed.clone()), listed));
        }
        claims
    }
}

fn claim(names: &mut Names, target: Target, original: &SmolStr, place: &str) -> Claim {
    let name = match names.is_taken(original) {
        true => names.claim_within(&format!("{original}_{place}"), usize::MAX),
        false => names.claim(original),
    };
    Claim { target, original: original.clone(), name }
}

/// Whether a body is an object with known fields, rather than a list, a union or a map.
fn is_record(shape: &Shape) -> bool {
    let has_known_fields =
        !shape.properties.is_empty() || matches!(shape.other_properties, OtherProperties::Refused);
    shape.types == Types::OBJECT && has_known_fields && !shape.written_as_union
}

fn is_allowed(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.-".contains(c)
}

fn is_safe(name: &str) -> bool {
    (1..=MAX_NAME_LENGTH).contains(&name.len()) && name.chars().all(is_allowed)
}

/// A name that clients accept and that keeps the meaning: `StartTime<` becomes `StartTime_lt`.
fn safe(name: &str) -> String {
    let comparisons = [("<=", " lte "), (">=", " gte "), ("!=", " ne "), ("<", " lt "), (">", " gt ")];
    let spelled =
        comparisons.into_iter().fold(name.to_owned(), |name, (sign, word)| name.replace(sign, word));
    match squeeze(&spelled, is_allowed) {
        squeezed if squeezed.is_empty() => "input".into(),
        squeezed => shorten(&squeezed, MAX_NAME_LENGTH),
    }
}
