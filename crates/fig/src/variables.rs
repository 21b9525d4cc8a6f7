//! Variables, and their collections and modes. They are nodes on the hidden page.

mod binding;
mod follow;

use std::cell::RefCell;

use foldhash::HashSet;
use smol_str::SmolStr;

pub use self::binding::Binding;
use crate::{
    Color, Guid, Kind, Node, Record, Result, Scene, Value, error::require, position, record, scene::usual,
};

/// Aliases that may lead from a variable to its value.
const MAX_ALIASES: usize = 64;

/// What a variable holds in one mode.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum VariableValue {
    Color(Color),
    Number(f64),
    Text(SmolStr),
    Flag(bool),
    /// The value of another variable.
    Alias(Node),
}

/// A variable.
#[derive(Clone, Debug)]
pub struct Variable {
    /// `COLOR`, `FLOAT`, `STRING` or `BOOLEAN`.
    pub kind: SmolStr,
    /// Its collection, if that is in the file.
    pub collection: Option<Node>,
    /// Its value in each mode.
    pub values: Vec<(Guid, VariableValue)>,
}

/// What spares a transaction that makes many variables a look at all the others for each.
#[derive(Default)]
pub(crate) struct Shortcuts {
    /// Each collection with the names in it, and perhaps some that have gone. A rename forgets them.
    pub(crate) names: Option<HashSet<(Option<Node>, SmolStr)>>,
    /// The variables that it has made, and to which nothing refers yet.
    unused: RefCell<HashSet<Node>>,
}

impl Scene<'_> {
    /// All variables, or with [`Kind::Collection`] all collections.
    pub fn all_of(&self, kind: Kind) -> Vec<Node> {
        self.internal_nodes()
            .into_iter()
            .filter(|&node| self.kind(node) == kind && !self.get(node)["isSoftDeleted"].is_true())
            .collect()
    }

    /// What a variable holds.
    pub fn variable(&self, node: Node) -> Result<Variable> {
        self.expect(node, "a variable", |kind| kind == Kind::Variable)?;
        let record = self.get(node);
        let values = record["variableDataValues"]["entries"]
            .records()
            .filter_map(|entry| entry["modeID"].guid().zip(self.value_of(&entry["variableData"])));
        Ok(Variable {
            kind: record["variableResolvedType"].text().into(),
            collection: self.referent(&record["variableSetID"]),
            values: values.collect(),
        })
    }

    /// A collection's modes, each with its name. The first is the default.
    pub fn modes(&self, collection: Node) -> Result<Vec<(Guid, SmolStr)>> {
        self.expect(collection, "a variable collection", |kind| kind == Kind::Collection)?;
        let record = self.get(collection);
        let mut modes: Vec<_> = record["variableSetModes"].records().collect();
        modes.sort_by_key(|mode| mode["sortPosition"].text());
        Ok(modes
            .into_iter()
            .filter_map(|mode| Some((mode["id"].guid()?, mode["name"].text().into())))
            .collect())
    }

    /// A collection's variables.
    pub fn members(&self, collection: Node) -> Vec<Node> {
        self.all_of(Kind::Variable)
            .into_iter()
            .filter(|&variable| self.referent(&self.get(variable)["variableSetID"]) == Some(collection))
            .collect()
    }

    /// A new collection, with one mode.
    pub fn create_collection(&mut self, name: &str) -> Result<Node> {
        let collection = self.add_hidden(usual(Kind::Collection).with("name", name))?;
        self.add_mode(collection, "Mode 1")?;
        Ok(collection)
    }

    /// A new mode, in which each variable starts with its value in the default one.
    pub fn add_mode(&mut self, collection: Node, name: &str) -> Result<Guid> {
        let (known, record) = (self.modes(collection)?, self.get(collection));
        let id = self.document.new_guid(&known.iter().map(|(id, _)| *id).collect::<Vec<_>>());
        require!(
            known.iter().all(|(_, other)| other != name),
            "the collection already has a mode \"{name}\""
        );
        let modes = record["variableSetModes"].records();
        let place = position::between(modes.clone().map(|mode| mode["sortPosition"].text()).max(), None);
        self.assign(
            collection,
            "variableSetModes",
            modes.cloned().chain([record! {"id": id, "name": name, "sortPosition": place}]).collect(),
        )?;
        for variable in self.members(collection) {
            let default = self
                .variable(variable)?
                .values
                .into_iter()
                .find(|(mode, _)| known.first().is_some_and(|(first, _)| first == mode));
            default.map_or(Ok(()), |(_, value)| self.put_value(variable, id, &value))?;
        }
        Ok(id)
    }

    /// A new variable, which has `value` in every mode and is of its type.
    pub fn create_variable(&mut self, collection: Node, name: &str, value: &VariableValue) -> Result<Node> {
        let modes = self.modes(collection)?;
        let placed = |other| (self.referent(&self.get(other)["variableSetID"]), self.name(other));
        let all = || self.all_of(Kind::Variable).into_iter().map(placed).collect();
        let unknown = self.shortcuts.names.is_none().then(all);
        let is_new = self
            .shortcuts
            .names
            .get_or_insert(unknown.unwrap_or_default())
            .insert((Some(collection), name.into()));
        require!(
            is_new || self.members(collection).into_iter().all(|other| self.name(other) != name),
            "the collection already has a variable \"{name}\""
        );
        let own = record! {"name": name, "variableSetID": record! {"guid": self.guid(collection)}, "variableResolvedType": self.type_of(value)};
        let mut record = usual(Kind::Variable);
        record.overlay(&own);
        let variable = self.add_hidden(record)?;
        modes.into_iter().try_for_each(|(mode, _)| self.put_value(variable, mode, value))?;
        self.shortcuts.unused.get_mut().insert(variable);
        Ok(variable)
    }

    /// Sets a variable's value in one mode. Whatever is bound to it follows.
    pub fn set_variable(&mut self, variable: Node, mode: Guid, value: &VariableValue) -> Result<()> {
        let (kind, given) = (self.variable(variable)?.kind, self.type_of(value));
        require!(kind == given, "{} holds a {kind}, not a {given}", self.describe(variable));
        let is_used = !self.shortcuts.unused.get_mut().contains(&variable);
        let dependents = if is_used { self.dependents(vec![variable]) } else { vec![variable] };
        require!(
            !matches!(value, VariableValue::Alias(other) if dependents.contains(other)),
            "a variable cannot be an alias of itself"
        );
        self.put_value(variable, mode, value)?;
        if is_used { self.follow_variables(&dependents) } else { Ok(()) }
    }

    /// Deletes a variable, or a collection with its variables. Whatever was bound keeps its value.
    pub fn delete_variables(&mut self, node: Node) -> Result<()> {
        let variables = if self.kind(node) == Kind::Collection {
            self.members(node)
        } else {
            self.variable(node).map(|_| Vec::new())?
        };
        let doomed: Vec<_> = variables.into_iter().chain([node]).collect();
        self.unbind_everywhere(&doomed)?;
        doomed.into_iter().try_for_each(|node| self.store(node, None))
    }

    /// Has a node, and all inside it, use this mode of a collection; with `None`, that of its parent.
    pub fn set_mode(&mut self, node: Node, collection: Node, mode: Option<Guid>) -> Result<()> {
        self.expect(node, "a layer or a page", |kind| kind.is_layer() || kind == Kind::Page)?;
        let record = self.get(node);
        let others = record["variableModeBySetMap"]["entries"]
            .records()
            .filter(|entry| self.referent(&entry["variableSetID"]) != Some(collection));
        let own = mode.map(
            |mode| record! {"variableSetID": record! {"guid": self.guid(collection)}, "variableModeID": mode},
        );
        self.assign(
            node,
            "variableModeBySetMap",
            record! {"entries": others.cloned().chain(own).collect::<Value>()}.into(),
        )?;
        self.follow_modes(node)
    }

    /// What a variable comes to at `node`, in the modes that hold there.
    pub fn resolve(&self, mut variable: Node, node: Node) -> Option<VariableValue> {
        for _ in 0..MAX_ALIASES {
            let Variable { collection, values, .. } = self.variable(variable).ok()?;
            let mode =
                collection.filter(|_| values.len() > 1).and_then(|collection| self.mode_at(node, collection));
            match values.iter().find(|(known, _)| Some(*known) == mode).or(values.first())?.1.clone() {
                VariableValue::Alias(next) => variable = next,
                value => return Some(value),
            }
        }
        None
    }

    fn mode_at(&self, node: Node, collection: Node) -> Option<Guid> {
        let chosen = |holder: Node| {
            let record = self.get(holder);
            let mut entries = record["variableModeBySetMap"]["entries"].records();
            entries.find(|entry| self.referent(&entry["variableSetID"]) == Some(collection))?["variableModeID"].guid()
        };
        [node]
            .into_iter()
            .chain(self.ancestors(node))
            .find_map(chosen)
            .or_else(|| Some(self.modes(collection).ok()?.first()?.0))
    }

    fn add_hidden(&mut self, record: Record) -> Result<Node> {
        require!(!record["name"].text().trim().is_empty(), "the name is empty");
        let page = self.internal_page()?;
        let node = self.add(record.with("isPublishable", true), page, None)?;
        self.derive(node, "sortPosition", &self.get(node)["parentIndex"]["position"])?;
        Ok(node)
    }

    fn put_value(&mut self, variable: Node, mode: Guid, value: &VariableValue) -> Result<()> {
        let mut entries: Vec<_> =
            self.get(variable)["variableDataValues"]["entries"].records().cloned().collect();
        let at = entries.iter().position(|entry| entry["modeID"].guid() == Some(mode)).unwrap_or_else(|| {
            entries.push(record! {"modeID": mode});
            entries.len() - 1
        });
        entries[at].set("variableData", self.data_of(value));
        self.assign(variable, "variableDataValues", record! {"entries": entries}.into())
    }

    fn type_of(&self, value: &VariableValue) -> SmolStr {
        match value {
            VariableValue::Color(_) => "COLOR".into(),
            VariableValue::Number(_) => "FLOAT".into(),
            VariableValue::Text(_) => "STRING".into(),
            VariableValue::Flag(_) => "BOOLEAN".into(),
            VariableValue::Alias(other) => self.get(*other)["variableResolvedType"].text().into(),
        }
    }

    /// A value as a `VariableData`.
    fn data_of(&self, value: &VariableValue) -> Record {
        let held = match value {
            VariableValue::Color(color) => record! {"colorValue": *color},
            VariableValue::Number(number) => record! {"floatValue": *number},
            VariableValue::Text(text) => record! {"textValue": text.clone()},
            VariableValue::Flag(flag) => record! {"boolValue": *flag},
            VariableValue::Alias(other) => {
                self.shortcuts.unused.borrow_mut().remove(other);
                record! {"alias": record! {"guid": self.guid(*other)}}
            }
        };
        let kind = self.type_of(value);
        record! {"value": held, "dataType": if matches!(value, VariableValue::Alias(_)) { "ALIAS" } else { &kind }, "resolvedDataType": kind.clone()}
    }

    fn value_of(&self, data: &Value) -> Option<VariableValue> {
        let value = &data["value"];
        match data["dataType"].text() {
            "COLOR" => Some(VariableValue::Color(value["colorValue"].color())),
            "FLOAT" => Some(VariableValue::Number(value["floatValue"].or(0.0))),
            "STRING" => Some(VariableValue::Text(value["textValue"].text().into())),
            "BOOLEAN" => Some(VariableValue::Flag(value["boolValue"].is_true())),
            _ => self.aliased(data).map(VariableValue::Alias),
        }
    }

    /// The variable that a `VariableData` names.
    fn aliased(&self, data: &Value) -> Option<Node> {
        self.referent(&data["value"]["alias"])
    }
}
