//! What a query asks for when the caller does not say.

use apollo_compiler::{
    ast::{FieldDefinition, Type},
    schema::ExtendedType,
};

use crate::{Field, Schema};

/// These come first, and are all that is asked of a related object.
const TELLING: [&str; 9] = ["id", "name", "title", "login", "number", "key", "code", "message", "url"];
/// These only wrap what is wanted, so it is asked for in full.
const WRAPPERS: [&str; 7] = ["nodes", "edges", "node", "pageInfo", "items", "results", "data"];
const MOST_LEAVES: usize = 30;
const MOST_RELATED: usize = 10;
const LEVELS: usize = 3;

impl Schema {
    /// With its braces. Empty if the field is a scalar.
    pub(crate) fn usual_selection(&self, field: &Field) -> String {
        let of = &field.definition.ty;
        if self.is_leaf(of) { String::new() } else { self.full(of, LEVELS, field.mutates()) }
    }

    /// Whether a field has parts to choose from.
    pub fn has_selection(&self, field: &Field) -> bool {
        !self.is_leaf(&field.definition.ty)
    }

    fn is_leaf(&self, of: &Type) -> bool {
        self.types.types.get(of.inner_named_type()).is_none_or(ExtendedType::is_leaf)
    }

    /// The fields that can be had without being given anything.
    fn plain_fields(&self, name: &str) -> Vec<&FieldDefinition> {
        let fields = match self.types.types.get(name) {
            Some(ExtendedType::Object(object)) => &object.fields,
            Some(ExtendedType::Interface(interface)) => &interface.fields,
            _ => return Vec::new(),
        };
        // Servers refuse a connection without `first`, though their schema does not say so.
        let is_plain = |field: &&FieldDefinition| {
            !field.directives.has("deprecated")
                && (field.arguments.is_empty()
                    || self.is_leaf(&field.ty) && !field.arguments.iter().any(|one| one.is_required()))
        };
        fields.values().map(|field| &*field.node).filter(is_plain).collect()
    }

    /// All of a mutation's payload is a wrapper.
    fn full(&self, of: &Type, levels: usize, is_payload: bool) -> String {
        let name = of.inner_named_type();
        let (mut leaves, related): (Vec<_>, Vec<_>) =
            self.plain_fields(name).into_iter().partition(|field| self.is_leaf(&field.ty));
        leaves.sort_by_key(|field| !is_telling(field));
        let mut parts: Vec<_> = leaves.iter().take(MOST_LEAVES).map(|field| field.name.to_string()).collect();
        let has_nodes = related.iter().any(|field| field.name == "nodes");
        let is_payload = is_payload && !leaves.iter().any(|field| field.name == "id");
        for field in related.iter().filter(|field| !(has_nodes && field.name == "edges")).take(MOST_RELATED) {
            let is_wrapper = is_payload || WRAPPERS.contains(&field.name.as_str());
            let inner = if is_wrapper && levels > 0 {
                Some(self.full(&field.ty, levels - 1, false))
            } else {
                self.brief(&field.ty)
            };
            parts.extend(inner.map(|inner| format!("{}{inner}", field.name)));
        }
        let kind = self.types.types.get(name);
        if parts.is_empty() || kind.is_some_and(ExtendedType::is_interface) {
            parts.push("__typename".into());
        }
        if let Some(ExtendedType::Union(union)) = kind {
            parts.extend(self.fragments(&mut union.members.iter().map(|member| member.name.as_str())));
        }
        braced(&parts)
    }

    fn telling(&self, name: &str) -> impl Iterator<Item = &FieldDefinition> {
        self.plain_fields(name).into_iter().filter(|field| is_telling(field) && self.is_leaf(&field.ty))
    }

    fn brief(&self, of: &Type) -> Option<String> {
        let mut fields: Vec<_> = self.telling(of.inner_named_type()).collect();
        // One without a name is a value, such as an address.
        if fields.is_empty() {
            let plain = self.plain_fields(of.inner_named_type()).into_iter();
            fields.extend(plain.filter(|field| self.is_leaf(&field.ty)).take(MOST_RELATED));
        }
        let names: Vec<_> = fields.iter().map(|field| field.name.to_string()).collect();
        (!names.is_empty()).then(|| braced(&names))
    }

    /// Fields of one name must have one type in all of them.
    fn fragments(&self, members: &mut dyn Iterator<Item = &str>) -> Vec<String> {
        let mut taken: Vec<&FieldDefinition> = Vec::new();
        let fragment = |member: &str| {
            let agrees = |field: &&FieldDefinition| {
                taken.iter().all(|one| one.name != field.name || one.ty == field.ty)
            };
            let fields: Vec<_> = self.telling(member).filter(agrees).collect();
            let names: Vec<_> = fields.iter().map(|field| field.name.to_string()).collect();
            taken.extend(fields);
            (!names.is_empty()).then(|| format!("... on {member}{}", braced(&names)))
        };
        members.filter_map(fragment).take(MOST_LEAVES).collect()
    }
}

fn is_telling(field: &FieldDefinition) -> bool {
    TELLING.contains(&field.name.as_str())
}

fn braced(parts: &[String]) -> String {
    format!(" {{ {} }}", parts.join(" "))
}
