//! A node's properties, under the names and in the forms of Figma's Plugin API. Tools, JSX and
//! scripts all read and write through here.

mod layout;
mod network;
mod paints;
mod plain;
mod text;

use serde_json::json;
use toolyard_fig::{Axis, Kind, Node, Record};
use toolyard_mcp::Failure;

pub(crate) use self::{
    network::{network, read_network},
    paints::{effect, paint},
    plain::BLEND_MODES,
    text::style_runs,
};
use crate::{
    Json, Outcome,
    editor::Editor,
    values::{self, number, read_length, read_number, within},
};

pub(crate) const CORNERS: [&str; 4] =
    ["topLeftRadius", "topRightRadius", "bottomRightRadius", "bottomLeftRadius"];
pub(crate) const STROKES: [&str; 4] =
    ["strokeTopWeight", "strokeRightWeight", "strokeBottomWeight", "strokeLeftWeight"];

const ARC: [(&str, f64); 3] =
    [("startingAngle", 0.0), ("endingAngle", std::f64::consts::TAU), ("innerRadius", 0.0)];

pub(crate) fn position(names: &[&str], name: &str) -> Option<usize> {
    names.iter().position(|known| *known == name)
}

pub(crate) fn matrix(transform: kurbo::Affine) -> Json {
    let [m00, m10, m01, m11, m02, m12] = transform.as_coeffs().map(number);
    json!([[m00, m01, m02], [m10, m11, m12]])
}

fn read_matrix(value: &Json) -> Outcome<kurbo::Affine> {
    let cell = |row: usize, column: usize| read_number(&value[row][column]);
    let transform =
        kurbo::Affine::new([cell(0, 0)?, cell(1, 0)?, cell(0, 1)?, cell(1, 1)?, cell(0, 2)?, cell(1, 2)?]);
    crate::require!(transform.determinant().abs() > 1e-9, "the matrix flattens everything to a line");
    Ok(transform)
}

impl Editor<'_> {
    /// `None` if there is no such property. `view` is the node's [`Scene::view`](toolyard_fig::Scene::view).
    pub(crate) fn property(&self, node: Node, view: &Record, name: &str) -> Option<Json> {
        let scene = &self.scene;
        Some(match name {
            "x" => number(scene.placement(node).translation().x),
            "y" => number(scene.placement(node).translation().y),
            "width" => number(view.size().width),
            "height" => number(view.size().height),
            "rotation" => number(scene.rotation(node)),
            "relativeTransform" => matrix(scene.placement(node)),
            "absoluteTransform" => matrix(scene.absolute(node)),
            "absoluteBoundingBox" => values::rectangle(scene.bounds(node)),
            "fills" => view["fillPaints"].records().map(paints::paint).collect(),
            "strokes" => view["strokePaints"].records().map(paints::paint).collect(),
            "effects" => view["effects"].records().map(paints::effect).collect(),
            "clipsContent" => json!(scene.kind(node).is_frame() && !view["frameMaskDisabled"].is_true()),
            "dashPattern" => view["dashPattern"].list().iter().map(|dash| number(dash.or(0.0))).collect(),
            "cornerRadius" => match view.corner_radii() {
                [radius, rest @ ..] if rest == [radius; 3] => number(radius),
                _ => Json::Null,
            },
            "boundVariables" => scene
                .bindings(node)
                .into_iter()
                .map(|(field, variable)| (field, json!({"type": "VARIABLE_ALIAS", "id": self.id(variable)})))
                .collect(),
            "arcData" if scene.kind(node) == Kind::Ellipse => {
                ARC.into_iter().map(|(part, usual)| (part, number(view[name][part].or(usual)))).collect()
            }
            "vectorNetwork" => network(&scene.network(node).ok()?),
            _ if let Some(at) = position(&CORNERS, name) => number(view.corner_radii()[at]),
            _ if let Some(at) = position(&STROKES, name) => number(view.stroke_weights()[at]),
            _ => {
                return layout::get(scene, node, view, name)
                    .or_else(|| text::get(view, name).filter(|_| scene.kind(node) == Kind::Text))
                    .or_else(|| plain::get(view, name));
            }
        })
    }

    /// Sets a property, and fails if there is none of that name.
    pub(crate) fn set(&mut self, node: Node, name: &str, value: &Json) -> Outcome<()> {
        let is_known = self.try_set(node, name, value)?;
        if is_known {
            Ok(())
        } else {
            Err(Failure::new(format!("{name:.80} is not a property that can be set")))
        }
    }

    /// Sets each property of `fields` that is not null, and returns the names of those.
    pub(crate) fn set_given(&mut self, node: Node, fields: &Json) -> Outcome<Vec<String>> {
        let given = fields.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        given.map(|(name, value)| self.set(node, name, value).map(|()| name.clone())).collect()
    }

    /// Sets a property; `false` if there is none of that name.
    pub(crate) fn try_set(&mut self, node: Node, name: &str, value: &Json) -> Outcome<bool> {
        self.scene.expect(node, "a layer", |kind| kind.is_layer() || name == "name")?;
        within(name, self.write(node, name, value))
    }

    fn write(&mut self, node: Node, name: &str, value: &Json) -> Outcome<bool> {
        let scene = &mut self.scene;
        match name {
            "x" => scene.move_to(node, Some(read_number(value)?), None)?,
            "y" => scene.move_to(node, None, Some(read_number(value)?))?,
            "width" => scene.resize(node, Some(read_length(value)?), None)?,
            "height" => scene.resize(node, None, Some(read_length(value)?))?,
            "rotation" => {
                let degrees = read_number(value)?;
                scene.settle()?;
                scene.set_rotation(node, degrees)?;
            }
            "relativeTransform" => scene.set_placement(node, read_matrix(value)?)?,
            "fills" | "strokes" => {
                scene.expect(node, "something that can be painted; paint what is inside it", |kind| {
                    !matches!(kind, Kind::Group | Kind::Slice)
                })?;
                let field = if name == "fills" { "fillPaints" } else { "strokePaints" };
                let paints = paints::read_all(value, &scene.view(node)[field], paints::paint, |paint| {
                    paints::read_paint(scene, paint)
                })?;
                if scene.kind(node) == Kind::Text {
                    scene.restyle(node, field, |_| paints.clone())?
                } else {
                    scene.set(node, field, paints)?
                }
            }
            "effects" => scene.set(
                node,
                name,
                paints::read_all(value, &scene.view(node)[name], paints::effect, paints::read_effect)?,
            )?,
            "clipsContent" => {
                scene.expect(node, "a frame", Kind::is_frame)?;
                scene.set(node, "frameMaskDisabled", !values::read_flag(value)?)?;
            }
            "dashPattern" => scene.set(
                node,
                name,
                values::read_list(value)?.iter().map(read_length).collect::<Outcome<Vec<_>>>()?,
            )?,
            "cornerRadius" => scene.set_radii(node, [read_length(value)?; 4])?,
            "arcData" => {
                scene.expect(node, "an ellipse", |kind| kind == Kind::Ellipse)?;
                let part = |(part, usual)| {
                    Ok((part, values::optional(&value[part], read_number)?.unwrap_or(usual).into()))
                };
                scene.set(node, name, Record::of(ARC.into_iter().map(part).collect::<Outcome<Vec<_>>>()?))?;
            }
            "styleRuns" => {
                for run in values::read_list(value)? {
                    let range = values::read_index(&run["start"])?..values::read_index(&run["end"])?;
                    let mut own = run
                        .as_object()
                        .into_iter()
                        .flatten()
                        .filter(|(name, _)| !matches!(&***name, "start" | "end"));
                    own.try_for_each(|(name, value)| self.set_range(node, range.clone(), name, value))?;
                }
            }
            "vectorNetwork" => scene.set_network(node, read_network(value)?)?,
            "strokeWeight" => {
                scene.set(node, name, read_length(value)?)?;
                if scene.get(node)["borderStrokeWeightsIndependent"].is_true() {
                    scene.set(node, "borderStrokeWeightsIndependent", false)?;
                }
            }
            _ if let Some(at) = position(&CORNERS, name) => {
                let mut radii = scene.get(node).corner_radii();
                radii[at] = read_length(value)?;
                scene.set_radii(node, radii)?;
            }
            _ if let Some(at) = position(&STROKES, name) => {
                let mut weights = scene.get(node).stroke_weights();
                weights[at] = read_length(value)?;
                Record::BORDERS
                    .into_iter()
                    .zip(weights)
                    .try_for_each(|(side, weight)| scene.set(node, side, weight))?;
                scene.set(node, "borderStrokeWeightsIndependent", true)?;
            }
            _ => {
                return Ok(layout::set(scene, node, name, value)?
                    || text::set(scene, node, None, name, value)?
                    || plain::set(scene, node, name, value)?);
            }
        }
        Ok(true)
    }

    /// Adds an effect to those that a node has, and returns how many that makes.
    pub(crate) fn add_effect(&mut self, node: Node, effect: Json) -> Outcome<usize> {
        let all: Vec<_> =
            self.scene.view(node)["effects"].records().map(paints::effect).chain([effect]).collect();
        self.set(node, "effects", &json!(all)).map(|()| all.len())
    }

    /// Sets a text property for a range of characters.
    pub(crate) fn set_range(
        &mut self,
        node: Node,
        range: std::ops::Range<usize>,
        name: &str,
        value: &Json,
    ) -> Outcome<()> {
        let is_known = within(name, text::set(&mut self.scene, node, Some(&range), name, value))?;
        if is_known { Ok(()) } else { Err(Failure::new(format!("{name:.80} cannot be set for a range"))) }
    }
}

/// The axis of a property that comes in a pair.
fn axis_of(pair: &[&str; 2], name: &str) -> Option<Axis> {
    position(pair, name).map(|at| Axis::BOTH[at])
}

/// Whether it is a property that only texts, vectors or ellipses have.
pub(crate) fn is_of_some_kinds(name: &str) -> bool {
    matches!(name, "vectorNetwork" | "arcData") || text::get(&Record::default(), name).is_some()
}
