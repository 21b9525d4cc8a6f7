//! A schema with a discriminator stands for its subtypes too, so it is given their properties.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use smol_str::SmolStr;

use super::{
    OtherProperties, Parts, Schema,
    merge::{Merge, any_of, keyword},
};
use crate::{Document, Reader, tree::Node};

/// The named schemas that extend another through `allOf`, by that other's identity.
pub(super) type Index = HashMap<usize, Vec<(SmolStr, Node)>>;

impl Reader<'_> {
    pub(super) fn add_subtypes(&mut self, merge: &mut Merge) {
        // A union already lists the subtypes.
        if merge.shape.written_as_union {
            return;
        }
        for base in std::mem::take(&mut merge.bases) {
            let subtypes = self.subtypes(&base);
            // A subtype takes in its base, but not its siblings.
            let is_part = |(_, node): &(SmolStr, Node)| merge.parts.contains(&node.identity());
            if !subtypes.is_empty() && !subtypes.iter().any(is_part) {
                offer(merge, &base, &subtypes, self.document);
            }
        }
    }

    /// Every schema below `base`, with the discriminator value that selects it.
    fn subtypes(&mut self, base: &Node) -> Vec<(SmolStr, Node)> {
        let document = self.document;
        let index = self.shapes.subtypes.get_or_insert_with(|| index(document));
        let (mut found, mut seen) = (Vec::new(), HashSet::from_iter([base.identity()]));
        let mut pending = vec![base.clone()];
        while let Some(parent) = pending.pop() {
            let extending = index.get(&parent.identity()).into_iter().flatten().cloned();
            for (name, node) in mapped(&parent, document).chain(extending) {
                if seen.insert(node.identity()) {
                    pending.push(node.clone());
                    found.push((name, node));
                }
            }
        }
        found
    }
}

fn offer(merge: &mut Merge, base: &Node, subtypes: &[(SmolStr, Node)], document: &Document) {
    let shape = &mut merge.shape;
    let mut added = IndexMap::<SmolStr, IndexMap<usize, Node>>::new();
    for (_, subtype) in subtypes {
        for (name, schema) in Merge::of(document, std::slice::from_ref(subtype)).shape.properties {
            if let (Parts::Declared(nodes), false) = (schema.0, shape.properties.contains_key(&name)) {
                added
                    .entry(name)
                    .or_default()
                    .extend(nodes.into_iter().take(1).map(|node| (node.identity(), node)));
            }
        }
    }
    for (name, declarations) in added {
        shape.properties.insert(name, Schema::declared(&any_of(declarations.into_values())));
    }
    if matches!(shape.other_properties, OtherProperties::Refused) {
        shape.other_properties = OtherProperties::Unstated;
    }
    let discriminator = base.get("discriminator");
    if let Some(property) = discriminator.text().or(discriminator.get("propertyName").text()) {
        let names: Vec<&str> = subtypes.iter().map(|(name, _)| name.as_str()).collect();
        let note = format!("Selects the subtype: {}.", names.join(", "));
        shape
            .properties
            .entry(property.clone())
            .or_default()
            .and(&keyword("description", Node::String(note.into())));
    }
}

/// The schemas that a discriminator's `mapping` names, by reference or by bare name.
fn mapped<'n>(base: &'n Node, document: &'n Document) -> impl Iterator<Item = (SmolStr, Node)> + 'n {
    base.get("discriminator").get("mapping").members().iter().filter_map(move |(value, target)| {
        let (target, file) = (target.text()?, base.as_object()?.file);
        let named = Some(named_schemas(document).get(target).clone()).filter(|node| !node.is_null());
        let node = named.or_else(|| document.look_up(target, file).ok())?;
        Some((value.clone(), document.follow(&node).ok()?))
    })
}

fn named_schemas(document: &Document) -> &Node {
    if document.is_swagger {
        document.root.get("definitions")
    } else {
        document.root.get("components").get("schemas")
    }
}

fn index(document: &Document) -> Index {
    let mut index = Index::default();
    for (name, schema) in named_schemas(document).members() {
        let Ok(schema) = document.follow(schema) else { continue };
        for parent in schema.get("allOf").items().iter().filter_map(|part| document.follow(part).ok()) {
            index.entry(parent.identity()).or_default().push((name.clone(), schema.clone()));
        }
    }
    index
}
