//! Instances. One has no child records: its layers are its component's nodes, patched by the
//! overrides of each instance on the way down, and then by what Figma derived for it.

mod components;
mod overrides;
mod refresh;
mod variants;

use std::{cell::Cell, rc::Rc};

use foldhash::HashMap;
use smallvec::SmallVec;

pub(crate) use self::refresh::MasterChange;
use crate::{Error, Guid, Kind, Node, Record, Result, Scene, Value, limits};

/// The keys of the instances on the way to a layer, and then its own.
type Path = SmallVec<[Guid; 3]>;

/// What a layer has in place of a record.
pub(crate) struct Layer {
    pub(crate) parent: Node,
    /// The nearest instance around it, and the outermost, which keeps its overrides.
    pub(crate) owner: Node,
    root: Node,
    path: Path,
    /// Its fields before the root's overrides, and after them but before what was derived.
    inherited: Record,
    overridden: Record,
    scope: Rc<Scope>,
    depth: usize,
}

/// What applies to the layers of one instance.
struct Scope {
    path: Path,
    /// By the first step of their paths, innermost instance first.
    patches: HashMap<Guid, Vec<Patch>>,
    assignments: Value,
    scale: f64,
    /// How many layers the root has shown.
    count: Rc<Cell<usize>>,
}

#[derive(Clone)]
struct Patch {
    /// The steps after the first.
    rest: Path,
    fields: Record,
    is_derived: bool,
    is_roots: bool,
}

fn path_of(patch: &Record) -> Path {
    patch["guidPath"]["guids"].list().iter().filter_map(Value::guid).collect()
}

/// How overrides name a node.
fn key_of(record: &Record) -> Guid {
    record["overrideKey"].guid().or(record["guid"].guid()).unwrap_or(Guid::NONE)
}

impl Scope {
    fn add(&mut self, path: &[Guid], patch: Patch) {
        if let [first, rest @ ..] = path {
            self.patches.entry(*first).or_default().push(Patch { rest: rest.into(), ..patch });
        }
    }

    fn patches_for(&self, source: &Record) -> impl Iterator<Item = &Patch> {
        let (key, guid) = (key_of(source), source["guid"].guid());
        [guid.filter(|&guid| guid != key), Some(key)]
            .into_iter()
            .flatten()
            .filter_map(|step| self.patches.get(&step))
            .flatten()
    }
}

impl Scene<'_> {
    /// The component that an instance shows.
    pub fn master_of(&self, instance: Node) -> Option<Node> {
        let record = (self.kind(instance) == Kind::Instance).then(|| self.get(instance))?;
        self.existing(record["overriddenSymbolID"].guid().or(record["symbolData"]["symbolID"].guid())?)
    }

    pub(crate) fn layers(&self, node: Node) -> Result<Vec<Node>> {
        if let Some(layers) = &self.entry(node).layers {
            return Ok(layers.clone());
        }
        let within = self
            .entry(node)
            .layer
            .as_ref()
            .map(|layer| (layer.owner, layer.root, Rc::clone(&layer.scope), layer.depth));
        let (source, owner, scope) = match (self.kind(node), &within) {
            (Kind::Instance, _) => (self.master_of(node), node, Rc::new(self.scope_inside(node))),
            (_, Some((owner, _, scope, _))) => (Some(self.node(self.guid(node))), *owner, Rc::clone(scope)),
            (_, None) => return Ok(Vec::new()),
        };
        let (root, depth) = within.map_or((node, 1), |(_, root, _, depth)| (root, depth + 1));
        let sources = source.map(|source| self.stored_children(source)).unwrap_or_default();
        scope.count.set(scope.count.get() + sources.len());
        if scope.count.get() > limits::INSTANCE_LAYERS || depth > limits::DEPTH {
            let (count, depth) = (limits::INSTANCE_LAYERS, limits::DEPTH);
            return Err(Error::TooLarge(format!(
                "{} has over {count} layers or {depth} levels, or contains itself",
                self.describe(root)
            )));
        }
        let layer = |source: Node| {
            let path = scope.path.iter().copied().chain([key_of(&self.get(source))]).collect();
            let [inherited, overridden, record] = self.patched(source, node, &scope);
            let layer = Layer {
                parent: node,
                owner,
                root,
                path,
                inherited,
                overridden,
                scope: Rc::clone(&scope),
                depth,
            };
            self.add_layer(self.guid(source), record, layer)
        };
        let layers: Vec<_> = sources.into_iter().map(layer).collect::<Result<_>>()?;
        self.entry_mut(node).layers = Some(layers.clone());
        Ok(layers)
    }

    /// The layer of `instance` that shows its component's node `guid`.
    pub(crate) fn layer_showing(&self, instance: Node, guid: Guid) -> Result<Option<Node>> {
        let Some((master, source)) = self.master_of(instance).zip(self.existing(guid)) else {
            return Ok(None);
        };
        let way: Vec<_> =
            [source].into_iter().chain(self.ancestors(source)).take_while(|&above| above != master).collect();
        way.iter().rev().try_fold(Some(instance).filter(|_| source != master), |holder, &step| {
            let layers = holder.map(|holder| self.layers(holder)).transpose()?.unwrap_or_default();
            Ok(layers.into_iter().find(|&layer| self.guid(layer) == self.guid(step)))
        })
    }

    fn scope_inside(&self, instance: Node) -> Scope {
        let record = self.get(instance);
        let outer =
            self.entry(instance).layer.as_ref().map(|layer| (Rc::clone(&layer.scope), layer.path.clone()));
        let mut scope = Scope {
            path: outer.as_ref().map(|(_, path)| path.clone()).unwrap_or_default(),
            patches: HashMap::default(),
            assignments: record["componentPropAssignments"].clone(),
            scale: record["symbolData"]["uniformScaleFactor"].or(1.0)
                * outer.as_ref().map_or(1.0, |(outer, _)| outer.scale),
            count: outer.as_ref().map(|(outer, _)| Rc::clone(&outer.count)).unwrap_or_default(),
        };
        for (patches, is_derived) in
            [(&record["symbolData"]["symbolOverrides"], false), (&record["derivedSymbolData"], true)]
        {
            for fields in patches.records() {
                scope.add(
                    &path_of(fields),
                    Patch {
                        rest: Path::new(),
                        fields: fields.clone(),
                        is_derived,
                        is_roots: outer.is_none(),
                    },
                );
            }
        }
        for patch in outer.iter().flat_map(|(outer, _)| outer.patches_for(&record)) {
            scope.add(&patch.rest, patch.clone());
        }
        scope
    }

    /// A layer's fields as inherited, as overridden, and as derived.
    fn patched(&self, source: Node, parent: Node, scope: &Scope) -> [Record; 3] {
        let source = self.get(source);
        let patches = || scope.patches_for(&source).filter(|patch| patch.rest.is_empty());
        let apply = |mut record: Record, patch: &Patch| {
            self.patch(&mut record, &patch.fields, patch.is_derived);
            record
        };
        let inherited =
            patches().filter(|patch| !patch.is_roots).fold(scaled(source.clone(), scope.scale), apply);
        let mut overridden =
            patches().filter(|patch| patch.is_roots && !patch.is_derived).fold(inherited.clone(), apply);
        let properties = overrides::assigned(&overridden, &scope.assignments);
        self.patch(&mut overridden, &properties, false);
        overridden.overlay(&self.bound_values(&overridden, parent));
        let derived =
            patches().filter(|patch| patch.is_roots && patch.is_derived).fold(overridden.clone(), apply);
        [inherited, overridden, derived]
    }

    fn patch(&self, record: &mut Record, fields: &Record, is_derived: bool) {
        if let Some(master) = fields["overriddenSymbolID"].guid().and_then(|guid| self.existing(guid)) {
            let master = self.get(master);
            record.retain(|field| !components::is_inherited(field) || field == "size");
            master
                .fields()
                .filter(|(field, _)| components::is_inherited(field) && *field != "size")
                .for_each(|(field, value)| record.set(field, value));
        }
        for (field, value) in fields.fields() {
            match field {
                "guidPath" | "guid" => {}
                // Old files derive a text's glyphs into the field that holds its characters.
                "textData" if is_derived => {
                    let mut text = record[field].record();
                    text.overlay(&value.record());
                    record.set(field, text);
                }
                "componentPropAssignments" => record.set(field, overrides::merged(&record[field], value)),
                _ => record.set(field, value),
            }
        }
    }
}

/// A node as an instance that was scaled as a whole shows it.
fn scaled(mut record: Record, scale: f64) -> Record {
    if (scale - 1.0).abs() > 1e-6 {
        let lengths = ["strokeWeight", "cornerRadius", "fontSize", "stackSpacing", "stackCounterSpacing"];
        for field in lengths.into_iter().chain(Record::CORNERS).chain(Record::PADDING) {
            record.set(field, record[field].number().map(|length| length * scale));
        }
        let transform = record.transform();
        record.set("size", record.size() * scale);
        record.set("transform", transform.with_translation(transform.translation() * scale));
    }
    record
}
