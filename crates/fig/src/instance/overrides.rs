//! Keeping an edit of a layer in its instance's record.

use std::collections::BTreeMap;

use super::{Path, components::is_inherited, key_of, path_of};
use crate::{Node, Record, Result, Scene, Value, record};

/// What layout, shaping and drawing work out for a layer.
pub(super) const DERIVED: [&str; 7] =
    ["size", "transform", "fillGeometry", "strokeGeometry", "derivedTextData", "textData", "effects"];

impl Scene<'_> {
    /// If `node` is an instance or a layer, remembers that this field no longer follows the component.
    pub(crate) fn keep_override(&mut self, node: Node, field: &str, value: &Value) -> Result<()> {
        let layer = self.entry_mut(node).layer.as_mut().map(|layer| {
            layer.overridden.set(field, value);
            (layer.root, layer.owner, layer.path.clone())
        });
        let (root, path) = match (layer, self.master_of(node)) {
            (Some((root, owner, path)), _) => {
                // A property that an instance sets would win over an override.
                if let Some(assignment) = assignment(&self.get(node), field, value) {
                    let all = merged(&self.get(owner)["componentPropAssignments"], &vec![assignment].into());
                    return self.assign(owner, "componentPropAssignments", all);
                }
                (root, path)
            }
            (None, Some(master)) if is_inherited(field) => {
                (node, [key_of(&self.get(master))].into_iter().collect())
            }
            _ => return Ok(()),
        };
        let data = self.get(root)["symbolData"].record();
        let patches = updated(&data["symbolOverrides"], [(path, vec![(field, value.clone())])].into());
        self.derive(root, "symbolData", data.with("symbolOverrides", patches))
    }

    /// Stores what was worked out for these layers, where it differs from what they would have anyway.
    pub(crate) fn keep_derived(&mut self, layers: &[Node]) -> Result<()> {
        let mut by_root = BTreeMap::<Node, BTreeMap<_, _>>::new();
        for &node in layers {
            let record = self.get(node);
            if let Some(layer) = &self.entry(node).layer {
                let own = |field| {
                    (field, (record[field] != layer.overridden[field]).then_some(&record[field]).into())
                };
                by_root.entry(layer.root).or_default().insert(layer.path.clone(), DERIVED.map(own).into());
            }
        }
        for (root, changes) in by_root {
            self.derive(root, "derivedSymbolData", updated(&self.get(root)["derivedSymbolData"], changes))?;
        }
        Ok(())
    }
}

/// `patches`, with fields set at each path. A patch that is left with none goes.
fn updated(patches: &Value, mut changes: BTreeMap<Path, Vec<(&str, Value)>>) -> Value {
    let change = |mut patch: Record, fields: Vec<(&str, Value)>| {
        fields.into_iter().for_each(|(field, value)| patch.set(field, value));
        Some(patch).filter(|patch| patch.fields().count() > 1)
    };
    let kept = patches.records().filter_map(|patch| match changes.remove(&path_of(patch)) {
        Some(fields) => change(patch.clone(), fields),
        None => Some(patch.clone()),
    });
    let kept: Vec<_> = kept.collect();
    let added = changes.into_iter().filter_map(|(path, fields)| {
        change(record! {"guidPath": record! {"guids": path.into_vec()}}, fields)
    });
    kept.into_iter().chain(added).collect()
}

/// Two lists of property assignments as one. The second wins.
pub(super) fn merged(first: &Value, second: &Value) -> Value {
    let stays = |old: &&Record| second.records().all(|new| new["defID"] != old["defID"]);
    first.records().filter(stays).chain(second.records()).cloned().collect()
}

/// Each component property that a node follows, with the field that it gives.
fn properties(record: &Record) -> impl Iterator<Item = (&Value, &'static str)> {
    let old = record["componentPropRefs"]
        .records()
        .filter(|link| !link["isDeleted"].is_true())
        .map(|link| (&link["defID"], &link["componentPropNodeField"]));
    let new = record["parameterConsumptionMap"]["entries"]
        .records()
        .map(|link| (&link["variableData"]["value"]["propRefValue"]["defId"], &link["variableField"]));
    old.chain(new).filter(|(id, _)| !id.is_absent()).filter_map(|(id, field)| match field.text() {
        "VISIBLE" => Some((id, "visible")),
        "TEXT_DATA" => Some((id, "textData")),
        "OVERRIDDEN_SYMBOL_ID" => Some((id, "overriddenSymbolID")),
        _ => None,
    })
}

/// The fields of a node that its instance's assignments change.
pub(super) fn assigned(record: &Record, assignments: &Value) -> Record {
    Record::of(properties(record).filter_map(|(id, field)| {
        let assignment = assignments.records().find(|assignment| assignment["defID"] == *id)?;
        let (old, new) = (&assignment["value"], &assignment["varValue"]["value"]);
        let forms = match field {
            "visible" => [&old["boolValue"], &new["boolValue"]],
            "textData" => [&old["textValue"], &new["textDataValue"]],
            _ => [&old["guidValue"], &new["symbolIdValue"]["guid"]],
        };
        let value = forms.into_iter().find(|value| !value.is_absent())?;
        let is_same = field == "textData"
            && value["characters"] == record[field]["characters"]
            && value["characterStyleIDs"].is_absent();
        (!is_same).then(|| (field, value.clone()))
    }))
}

/// The assignment that gives `field` this value, if the node follows a property there.
fn assignment(record: &Record, field: &str, value: &Value) -> Option<Record> {
    let (id, _) = properties(record).find(|(_, given)| *given == field)?;
    let (old, new, kind) = match field {
        "visible" => ("boolValue", "boolValue", "BOOLEAN"),
        "textData" => ("textValue", "textDataValue", "TEXT_DATA"),
        _ => return None,
    };
    let as_variable =
        record! {"value": Record::of([(new, value.clone())]), "dataType": kind, "resolvedDataType": kind};
    Some(record! {"defID": id, "value": Record::of([(old, value.clone())]), "varValue": as_variable})
}
