//! Carrying a change of a variable to everything that is bound to it.

use foldhash::HashSet;

use super::VariableValue;
use crate::{Guid, Kind, Node, Record, Result, Scene, Value, kiwi::write_uint, scene::Needs};

/// `record`, with `change` applied to it and to every record inside it. A record that becomes `None` goes.
fn rewritten(record: &Record, change: &impl Fn(&Record) -> Option<Record>) -> Option<Record> {
    let mut result = change(record)?;
    for (field, value) in result.clone().fields() {
        let new: Value = match value {
            Value::Record(inner) => rewritten(inner, change).into(),
            Value::List(items) if matches!(items.first(), Some(Value::Record(_))) && field != "glyphs" => {
                value.records().filter_map(|item| rewritten(item, change)).collect()
            }
            _ => continue,
        };
        if new != *value {
            result.set(field, new);
        }
    }
    Some(result)
}

/// Whether a record that [`rewritten`] would reach has a bound colour.
fn binds_color(record: &Record) -> bool {
    record.fields().any(|(field, value)| match value {
        Value::Record(inner) => field == "colorVar" || binds_color(inner),
        _ => field != "glyphs" && value.records().any(binds_color),
    })
}

impl Scene<'_> {
    /// `record`, with each bound colour in it as it is at `node`.
    pub(crate) fn recolored(&self, node: Node, record: &Record) -> Record {
        let recolor = |inner: &Record| {
            let Some(VariableValue::Color(color @ [r, g, b, a])) =
                self.aliased(&inner["colorVar"]).and_then(|variable| self.resolve(variable, node))
            else {
                return Some(inner.clone());
            };
            let is_paint = inner["type"].text() == "SOLID";
            Some(if is_paint {
                inner.clone().with("color", [r, g, b, 1.0]).with("opacity", a)
            } else {
                inner.clone().with("color", color)
            })
        };
        if binds_color(record) { rewritten(record, &recolor).unwrap_or_default() } else { record.clone() }
    }

    /// These variables, and those that are aliases of them at any remove.
    pub(super) fn dependents(&self, mut variables: Vec<Node>) -> Vec<Node> {
        let mut others: Vec<_> = self
            .all_of(Kind::Variable)
            .into_iter()
            .filter_map(|node| Some((node, self.variable(node).ok()?.values)))
            .collect();
        let mut newest: HashSet<Node> = variables.iter().copied().collect();
        loop {
            let follows = |value: &VariableValue| matches!(value, VariableValue::Alias(other) if newest.contains(other));
            let found: Vec<_> = others
                .extract_if(.., |(_, values)| values.iter().any(|(_, value)| follows(value)))
                .map(|(node, _)| node)
                .collect();
            if found.is_empty() {
                return variables;
            }
            newest = found.iter().copied().collect();
            variables.extend(found);
        }
    }

    pub(super) fn follow_variables(&mut self, variables: &[Node]) -> Result<()> {
        let variables: &HashSet<_> = &variables.iter().copied().collect();
        for user in self.users(variables)? {
            let record = self.get(user);
            let binds_layers =
                record["symbolData"]["symbolOverrides"].records().any(|patch| !self.bound(patch).is_empty());
            self.follow_values(user, binds_layers)?;
            // Its instances may be in another mode.
            if self.bound(&record).iter().any(|(_, variable)| variables.contains(variable)) {
                self.forget_glyphs(user);
                self.note_change_within(user, true);
            }
        }
        Ok(())
    }

    /// Whether a mode is chosen for a node, or for anything around it.
    pub(crate) fn has_chosen_mode(&self, node: Node) -> bool {
        [node]
            .into_iter()
            .chain(self.ancestors(node))
            .any(|holder| !self.get(holder)["variableModeBySetMap"].is_absent())
    }

    /// Brings a node and all inside it in step with the modes that now hold there.
    pub(crate) fn follow_modes(&mut self, node: Node) -> Result<()> {
        let stored = if self.is_layer(node) {
            vec![self.node(self.id(node).root)]
        } else {
            self.stored_subtree(node).0
        };
        self.settle()?;
        stored.into_iter().try_for_each(|inner| self.follow_values(inner, true))
    }

    fn follow_values(&mut self, node: Node, with_layers: bool) -> Result<()> {
        let record = self.get(node);
        self.replace_fields(node, &record, &self.recolored(node, &record))?;
        self.follow_bindings(node)?;
        if with_layers && self.kind(node) == Kind::Instance {
            let mut bound = self.descendants(node, |_| true)?;
            bound.retain(|&layer| !self.bound(&self.get(layer)).is_empty());
            bound.iter().for_each(|&layer| self.forget_glyphs(layer));
            if !bound.is_empty() {
                self.derive_afresh(node)?;
            }
        }
        Ok(())
    }

    /// Gives its bound fields their values. In an instance that is no override.
    pub(crate) fn follow_bindings(&mut self, node: Node) -> Result<()> {
        for (field, value) in self.bound_values(&self.get(node), node).fields() {
            self.derive(node, field, value)?;
            self.follow(node, field);
        }
        Ok(())
    }

    fn forget_glyphs(&mut self, node: Node) {
        *self.changed_texts.entry(self.guid(node)).or_default() |= Needs::GLYPHS;
    }

    pub(super) fn unbind_everywhere(&mut self, doomed: &[Node]) -> Result<()> {
        let doomed: &HashSet<_> = &doomed.iter().copied().collect();
        for user in self.users(doomed)?.into_iter().filter(|user| !doomed.contains(user)) {
            let named = |data: &Value| self.aliased(data).filter(|variable| doomed.contains(variable));
            let unbound = |inner: &Record| match named(&inner["variableData"]) {
                Some(variable) if self.kind(user) == Kind::Variable => {
                    Some(inner.clone().with("variableData", self.data_of(&self.resolve(variable, user)?)))
                }
                Some(_) => None,
                None if !inner["variableModeID"].is_absent()
                    && self.referent(&inner["variableSetID"]).is_some_and(|set| doomed.contains(&set)) =>
                {
                    None
                }
                None => Some(
                    inner
                        .fields()
                        .filter(|(_, value)| named(value).is_some())
                        .fold(inner.clone(), |inner, (field, _)| inner.with(field, Value::Absent)),
                ),
            };
            let record = self.get(user);
            self.replace_fields(user, &record, &rewritten(&record, &unbound).unwrap_or_default())?;
        }
        Ok(())
    }

    fn replace_fields(&mut self, node: Node, old: &Record, new: &Record) -> Result<()> {
        self.entry_mut(node).layers = None;
        old.fields().try_for_each(|(field, _)| self.derive(node, field, &new[field]))
    }

    /// The nodes that may refer to any of these.
    fn users(&mut self, variables: &HashSet<Node>) -> Result<Vec<Node>> {
        self.settle()?;
        let signs = variables.iter().flat_map(|&variable| {
            let (Guid(session, local), mut id) = (self.guid(variable), Vec::new());
            [session, local].into_iter().for_each(|half| write_uint(&mut id, half.into()));
            [id, self.get(variable)["key"].text().into()]
        });
        let candidates = self.document.mentioning(&signs.filter(|sign| !sign.is_empty()).collect::<Vec<_>>());
        let refers = |&node: &Node| {
            let mut refers = false;
            Value::from(self.get(node)).visit(&mut |field, value| {
                refers |= matches!(field, "alias" | "variableSetID")
                    && self.referent(value).is_some_and(|named| variables.contains(&named));
            });
            refers
        };
        Ok(candidates.into_iter().map(|guid| self.node(guid)).filter(refers).collect())
    }
}
