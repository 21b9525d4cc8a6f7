//! Binding a node's fields to variables. A bound field also holds the variable's present value.

use super::VariableValue;
use crate::{
    Axis, Error, FontName, Kind, Node, Record, Result, Scene, Sizing, Value, error::require, layout::limited,
    record, solid,
};

/// A node's property, such as `itemSpacing` or `fills/0/color`, and its variable.
pub type Binding = (String, Node);

/// Where new files keep bindings, and where old ones do.
const MAPS: [&str; 2] = ["parameterConsumptionMap", "variableConsumptionMap"];
const PAINTS: [(&str, &str); 2] = [("fills", "fillPaints"), ("strokes", "strokePaints")];

/// Each property that can be bound: its name in the Plugin API, in a binding, and in the record.
const FIELDS: [(&str, &str, &str); 29] = [
    ("width", "WIDTH", "size"),
    ("height", "HEIGHT", "size"),
    ("minWidth", "MIN_WIDTH", "minSize"),
    ("maxWidth", "MAX_WIDTH", "maxSize"),
    ("minHeight", "MIN_HEIGHT", "minSize"),
    ("maxHeight", "MAX_HEIGHT", "maxSize"),
    ("visible", "VISIBLE", "visible"),
    ("opacity", "OPACITY", "opacity"),
    ("strokeWeight", "STROKE_WEIGHT", "strokeWeight"),
    ("cornerRadius", "CORNER_RADIUS", "cornerRadius"),
    ("topLeftRadius", "RECTANGLE_TOP_LEFT_CORNER_RADIUS", Record::CORNERS[0]),
    ("topRightRadius", "RECTANGLE_TOP_RIGHT_CORNER_RADIUS", Record::CORNERS[1]),
    ("bottomRightRadius", "RECTANGLE_BOTTOM_RIGHT_CORNER_RADIUS", Record::CORNERS[2]),
    ("bottomLeftRadius", "RECTANGLE_BOTTOM_LEFT_CORNER_RADIUS", Record::CORNERS[3]),
    ("itemSpacing", "STACK_SPACING", "stackSpacing"),
    ("counterAxisSpacing", "STACK_COUNTER_SPACING", "stackCounterSpacing"),
    ("paddingTop", "STACK_PADDING_TOP", Record::PADDING[0]),
    ("paddingRight", "STACK_PADDING_RIGHT", Record::PADDING[1]),
    ("paddingBottom", "STACK_PADDING_BOTTOM", Record::PADDING[2]),
    ("paddingLeft", "STACK_PADDING_LEFT", Record::PADDING[3]),
    ("gridRowGap", "GRID_ROW_GAP", "gridRowGap"),
    ("gridColumnGap", "GRID_COLUMN_GAP", "gridColumnGap"),
    ("characters", "TEXT_DATA", "textData"),
    ("fontFamily", "FONT_FAMILY", "fontName"),
    ("fontSize", "FONT_SIZE", "fontSize"),
    ("lineHeight", "LINE_HEIGHT", "lineHeight"),
    ("letterSpacing", "LETTER_SPACING", "letterSpacing"),
    ("paragraphSpacing", "PARAGRAPH_SPACING", "paragraphSpacing"),
    ("paragraphIndent", "PARAGRAPH_INDENT", "paragraphIndent"),
];
/// Where those of texts begin.
const TEXT_FIELDS: usize = 22;

fn axis_of(bound: &str) -> Axis {
    if bound.ends_with("WIDTH") { Axis::Horizontal } else { Axis::Vertical }
}

impl Scene<'_> {
    /// Its bound properties.
    pub fn bindings(&self, node: Node) -> Vec<Binding> {
        let record = self.get(node);
        let paints = PAINTS.iter().flat_map(|(name, field)| {
            let paints = record[field].list().iter().enumerate();
            paints.filter_map(move |(at, paint)| {
                Some((format!("{name}/{at}/color"), self.aliased(&paint["colorVar"])?))
            })
        });
        let named = |(bound, variable): (&str, Node)| {
            Some((FIELDS.iter().find(|(_, known, _)| *known == bound)?.0.into(), variable))
        };
        paints.chain(self.bound(&record).into_iter().filter_map(named)).collect()
    }

    /// Binds a property to a variable or, with `None`, lets it go. `fills` and `fill` mean `fills/0/color`.
    pub fn bind(&mut self, node: Node, property: &str, variable: Option<Node>) -> Result<()> {
        self.expect(node, "a layer", Kind::is_layer)?;
        let value = variable
            .map(|variable| self.variable(variable).map(|_| self.resolve(variable, node)))
            .transpose()?
            .flatten();
        let data = variable.map(|variable| self.data_of(&VariableValue::Alias(variable)));
        let mut parts = property.split('/');
        let first = parts.next().unwrap_or_default();
        if let Some((_, field)) =
            PAINTS.iter().find(|(name, _)| [*name, name.trim_end_matches('s')].contains(&first))
        {
            require!(
                variable.is_none() || matches!(value, Some(VariableValue::Color(_))),
                "{property} takes a COLOR variable"
            );
            let (mut paints, at) = (
                self.view(node)[field].list().to_vec(),
                parts.next().map_or(Ok(0), str::parse).unwrap_or(usize::MAX),
            );
            paints.extend((at == paints.len() && variable.is_some()).then(|| solid([0.0, 0.0, 0.0, 1.0])));
            let paint = paints.get_mut(at).filter(|paint| paint["type"].text() == "SOLID");
            let paint = paint.ok_or_else(|| {
                Error::Invalid(format!("{} has no solid paint at {property}", self.describe(node)))
            })?;
            *paint = self.recolored(node, &paint.record().with("colorVar", data)).into();
            return self.set(node, field, paints);
        }
        let Some(at) = FIELDS.iter().position(|(name, ..)| *name == property) else {
            let names: Vec<_> = FIELDS.iter().map(|(name, ..)| *name).collect();
            return Err(Error::Invalid(format!(
                "\"{property}\" cannot be bound; these can: fills, strokes, {}",
                names.join(", ")
            )));
        };
        self.expect(node, "a text", |kind| at < TEXT_FIELDS || kind == Kind::Text)?;
        let bound = FIELDS[at].1;
        if let Some(value) = value {
            let fields = fields_for(&self.get(node), bound, &value)?;
            if FIELDS[at].2 == "size" {
                self.set_sizing(node, axis_of(bound), Sizing::Fixed)?;
            }
            self.set_all(node, &fields)?;
        }
        self.rebind(
            node,
            |other| other == bound,
            data.map(|data| record! {"variableData": data, "variableField": bound}).as_ref(),
        )
    }

    /// Each bound field, by its name in a binding.
    pub(super) fn bound<'r>(&self, record: &'r Record) -> Vec<(&'r str, Node)> {
        let entries = MAPS.iter().flat_map(|map| record[map]["entries"].records());
        let mut bound: Vec<_> = entries
            .filter_map(|entry| Some((entry["variableField"].text(), self.aliased(&entry["variableData"])?)))
            .collect();
        bound.sort_by_key(|(field, _)| *field);
        bound.dedup_by_key(|(field, _)| *field);
        bound
    }

    /// The fields of `record` in which it differs from its variables, as those are at `node`.
    pub(crate) fn bound_values(&self, record: &Record, node: Node) -> Record {
        let mut valued = record.clone();
        for (bound, variable) in self.bound(record) {
            let fields =
                self.resolve(variable, node).and_then(|value| fields_for(&valued, bound, &value).ok());
            fields.inspect(|fields| valued.overlay(fields));
        }
        if valued == *record {
            return Record::default();
        }
        let changed = valued.clone();
        valued.retain(|field| changed[field] != record[field]);
        valued
    }

    /// Lets go of the variables that a new `value` of `field` no longer follows.
    pub(crate) fn leave_variables(&mut self, node: Node, field: &str, value: &Value) -> Result<()> {
        let record = self.get(node);
        let differs = |bound: &str| {
            let side = |value: &Value| {
                (if value["value"].is_absent() { value } else { &value["value"] })
                    [axis_of(bound).coordinate()]
                .clone()
            };
            if matches!(field, "size" | "minSize" | "maxSize") {
                side(value) != side(&record[field])
            } else {
                *value != record[field]
            }
        };
        self.rebind(
            node,
            |bound| FIELDS.iter().any(|known| (known.1, known.2) == (bound, field)) && differs(bound),
            None,
        )
    }

    /// Removes the bindings that `goes` picks, and adds `entry`.
    fn rebind(&mut self, node: Node, goes: impl Fn(&str) -> bool, entry: Option<&Record>) -> Result<()> {
        for map in MAPS {
            let record = self.get(node);
            let entries = record[map]["entries"].records();
            let stays = |old: &&Record| {
                old["variableData"]["dataType"].text() == "PROP_REF" || !goes(old["variableField"].text())
            };
            let added = entry.cloned().filter(|_| map == MAPS[1] || self.document.knows(map));
            if added.is_some() || !entries.clone().all(|old| stays(&old)) {
                self.assign(
                    node,
                    map,
                    record! {"entries": entries.filter(stays).cloned().chain(added).collect::<Value>()}
                        .into(),
                )?;
            }
        }
        Ok(())
    }
}

/// The fields that give a bound property this value.
fn fields_for(record: &Record, bound: &str, value: &VariableValue) -> Result<Record> {
    let Some(&(name, _, field)) = FIELDS.iter().find(|(_, known, _)| *known == bound) else {
        return Ok(Record::default());
    };
    let text = |text: &str| {
        if text == record.characters() { record[field].clone() } else { record.retyped(text).into() }
    };
    let stored: Value = match (field, value) {
        ("visible", VariableValue::Flag(flag)) => (*flag).into(),
        ("textData", VariableValue::Text(characters)) => text(characters),
        ("textData", VariableValue::Number(number)) => text(&(*number as f32).to_string()),
        ("fontName", VariableValue::Text(family)) if family == record[field]["family"].text() => {
            record[field].clone()
        }
        ("fontName", VariableValue::Text(family)) => {
            (&FontName { family: family.clone(), ..FontName::of(&record[field]) }).into()
        }
        ("visible", _) => return Err(Error::Invalid("visible takes a BOOLEAN variable".into())),
        ("textData" | "fontName", _) => {
            return Err(Error::Invalid(format!("{name} takes a STRING variable")));
        }
        ("size", &VariableValue::Number(side)) => {
            record[field].record().with(axis_of(bound).coordinate(), side.max(0.0)).into()
        }
        ("minSize" | "maxSize", &VariableValue::Number(side)) => {
            limited(record, field, axis_of(bound), Some(side))
        }
        ("lineHeight" | "letterSpacing", &VariableValue::Number(pixels)) => {
            record! {"value": pixels, "units": "PIXELS"}.into()
        }
        ("opacity", &VariableValue::Number(percent)) => (percent / 100.0).clamp(0.0, 1.0).into(),
        (_, &VariableValue::Number(radius))
            if field == "cornerRadius" || Record::CORNERS.contains(&field) =>
        {
            let now = record.corner_radii();
            let radii = std::array::from_fn(|at| {
                if ["cornerRadius", Record::CORNERS[at]].contains(&field) { radius } else { now[at] }
            });
            return Ok(if radii == now { Record::default() } else { Record::of_radii(radii) });
        }
        (_, &VariableValue::Number(number)) => number.into(),
        _ => return Err(Error::Invalid(format!("{name} takes a FLOAT variable"))),
    };
    Ok(Record::of([(field, stored)]))
}
