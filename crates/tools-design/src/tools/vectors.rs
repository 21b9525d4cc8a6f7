//! Vectors, and combining shapes.

use kurbo::Affine;

use super::prelude::*;
use crate::properties::network;

operations! {
    Read: [path_get],
    Add: [create_vector],
    Replace: [path_set],
    Change: [path_move, path_scale, path_flip, boolean_union, boolean_subtract, boolean_intersect, boolean_exclude, flatten_nodes],
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Flip {
    Horizontal,
    Vertical,
}

impl Editor<'_> {
    /// Transforms a vector's points. `by` is given the centre of its box.
    fn transform_path(
        &mut self,
        id: &str,
        answer: &Json,
        by: impl FnOnce(kurbo::Point) -> Affine,
    ) -> Outcome {
        let node = self.layer(id)?;
        let mut network = self.scene.network(node)?;
        network.transform(by(self.scene.get(node).size().to_rect().center()));
        self.scene.set_network(node, network)?;
        Ok(echo(&self.id(node), answer))
    }

    fn combine(&mut self, operation: &str, ids: &[String]) -> Outcome {
        let combined = self.scene.combine(operation, &self.layers(ids)?)?;
        Ok(self.brief(combined))
    }
}

/// Creates a vector. With neither a fill nor a stroke, it gets a black stroke.
#[derive(Deserialize, JsonSchema)]
struct CreateVector {
    x: f64,
    y: f64,
    name: Option<String>,
    /// As for path_set, from x and y
    path: Option<String>,
    /// A colour
    fill: Option<String>,
    /// A colour
    stroke: Option<String>,
    #[schemars(range(min = 0))]
    stroke_weight: Option<f64>,
    /// Default: the current page
    parent_id: Option<String>,
}

fn create_vector(editor: &mut Editor<'_>, given: CreateVector) -> Outcome {
    let stroke = given.stroke.or(given.fill.is_none().then(|| "black".into()));
    let fields = json!({
        "name": given.name, "x": given.x, "y": given.y, "vectorNetwork": given.path, "fills": given.fill.map(|fill| [fill]),
        "strokes": stroke.map(|stroke| [stroke]), "strokeWeight": given.stroke_weight,
    });
    editor.create(Kind::Vector, given.parent_id.as_deref(), &fields)
}

/// A vector's network, in its own coordinates.
#[derive(Deserialize, JsonSchema)]
struct PathGet {
    id: String,
    /// Vertices, segments and regions to skip, of a network that comes in parts
    offset: Option<usize>,
}

fn path_get(editor: &mut Editor<'_>, PathGet { id, offset }: PathGet) -> Outcome {
    let node = editor.layer(&id)?;
    let whole = network(&editor.scene.network(node)?);
    let lists = ["vertices", "segments", "regions"];
    let rows: Vec<_> =
        (0..lists.iter().filter_map(|key| whole[key].as_array()).map(Vec::len).max().unwrap_or(0)).collect();
    let mut answer = editor.paged(json!({"id": editor.id(node)}), "vectorNetwork", &rows, offset, |&row| {
        lists.iter().map(|key| whole[key][row].clone()).collect()
    });
    let column = |at: usize| {
        answer["vectorNetwork"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|row| row[at].clone())
            .filter(|item| !item.is_null())
            .collect::<Json>()
    };
    answer["vectorNetwork"] = lists.into_iter().enumerate().map(|(at, key)| (key, column(at))).collect();
    Ok(answer)
}

/// Replaces a vector's network. Its box moves to fit.
#[derive(Deserialize, JsonSchema)]
struct PathSet {
    id: String,
    /// SVG path data, or JSON: {"vertices":[{x,y}],"segments":[{start,end,tangentStart,tangentEnd}],"regions":[{windingRule,loops}]}
    path: String,
}

fn path_set(editor: &mut Editor<'_>, PathSet { id, path }: PathSet) -> Outcome {
    let node = editor.layer(&id)?;
    editor.set(node, "vectorNetwork", &path.into())?;
    Ok(json!({"id": editor.id(node)}))
}

/// Moves a vector's points, and its box with them.
#[derive(Deserialize, JsonSchema)]
struct PathMove {
    id: String,
    dx: f64,
    dy: f64,
}

fn path_move(editor: &mut Editor<'_>, PathMove { id, dx, dy }: PathMove) -> Outcome {
    editor.transform_path(&id, &json!({"dx": dx, "dy": dy}), |_| Affine::translate((dx, dy)))
}

/// Scales a vector's points about its centre.
#[derive(Deserialize, JsonSchema)]
struct PathScale {
    id: String,
    factor: f64,
}

fn path_scale(editor: &mut Editor<'_>, PathScale { id, factor }: PathScale) -> Outcome {
    crate::require!(factor != 0.0, "a factor of 0 would leave nothing");
    editor.transform_path(&id, &json!({"factor": factor}), |center| Affine::scale_about(factor, center))
}

/// Mirrors a vector's points within its box.
#[derive(Deserialize, JsonSchema)]
struct PathFlip {
    id: String,
    axis: Flip,
}

fn path_flip(editor: &mut Editor<'_>, PathFlip { id, axis }: PathFlip) -> Outcome {
    editor.transform_path(&id, &json!({"axis": axis}), |center| {
        Affine::reflect(center, if axis == Flip::Horizontal { (0.0, 1.0) } else { (1.0, 0.0) })
    })
}

/// Joins shapes. They stay editable inside the new node.
#[derive(Deserialize, JsonSchema)]
struct BooleanUnion {
    #[schemars(length(min = 2))]
    ids: Vec<String>,
}

fn boolean_union(editor: &mut Editor<'_>, BooleanUnion { ids }: BooleanUnion) -> Outcome {
    editor.combine("UNION", &ids)
}

/// Cuts the other shapes out of the backmost one.
#[derive(Deserialize, JsonSchema)]
struct BooleanSubtract {
    #[schemars(length(min = 2))]
    ids: Vec<String>,
}

fn boolean_subtract(editor: &mut Editor<'_>, BooleanSubtract { ids }: BooleanSubtract) -> Outcome {
    editor.combine("SUBTRACT", &ids)
}

/// Keeps what all the shapes cover.
#[derive(Deserialize, JsonSchema)]
struct BooleanIntersect {
    #[schemars(length(min = 2))]
    ids: Vec<String>,
}

fn boolean_intersect(editor: &mut Editor<'_>, BooleanIntersect { ids }: BooleanIntersect) -> Outcome {
    editor.combine("INTERSECT", &ids)
}

/// Keeps what an odd number of the shapes cover.
#[derive(Deserialize, JsonSchema)]
struct BooleanExclude {
    #[schemars(length(min = 2))]
    ids: Vec<String>,
}

fn boolean_exclude(editor: &mut Editor<'_>, BooleanExclude { ids }: BooleanExclude) -> Outcome {
    editor.combine("XOR", &ids)
}

/// Replaces nodes with one vector that has their outlines, and the paints of the frontmost.
#[derive(Deserialize, JsonSchema)]
struct FlattenNodes {
    #[schemars(length(min = 1))]
    ids: Vec<String>,
}

fn flatten_nodes(editor: &mut Editor<'_>, FlattenNodes { ids }: FlattenNodes) -> Outcome {
    let vector = editor.scene.flatten(&editor.layers(&ids)?)?;
    Ok(editor.brief(vector))
}
