//! A node as a tree of elements, each with its declarations.

mod flow;
mod look;
mod position;
mod text;

use std::collections::BTreeMap;

use kurbo::{Affine, Rect, Size};
use toolyard_fig::{Kind, Node, Record, Scene};
use toolyard_fig_render::{Drawing, Images, Result, View, path_data};

use crate::{
    Asset, Tokens,
    assets::{Assets, is_graphic},
    css::{Style, percent, px},
};

/// A design as a web page. Auto-layout becomes flexbox or grid, and all else is placed by its constraints.
pub struct Page {
    pub(crate) title: String,
    pub(crate) root: Element,
    /// The custom properties that it uses.
    pub(crate) variables: Style,
    /// Rules for the bundled font, if it uses that.
    pub(crate) font_faces: Vec<Style>,
    /// The files that it refers to, in the folder [`ASSETS`](crate::ASSETS).
    pub assets: Vec<Asset>,
    /// What is not as in the design, its assets included.
    pub problems: Problems,
    /// What is not as in the design in the assets alone.
    pub asset_problems: Problems,
}

/// Each with the layers that have it.
type Problems = BTreeMap<String, Vec<Node>>;

fn note(problems: &mut Problems, problem: &str, node: Node) {
    let nodes = problems.entry(problem.into()).or_default();
    nodes.extend((nodes.last() != Some(&node)).then_some(node));
}

#[derive(Clone, Default)]
pub(crate) struct Element {
    pub(crate) tag: &'static str,
    /// What its class is named after.
    pub(crate) name: String,
    pub(crate) attributes: Vec<(&'static str, String)>,
    pub(crate) style: Style,
    pub(crate) text: String,
    pub(crate) children: Vec<Self>,
}

struct Builder<'b, 'd> {
    scene: &'b Scene<'d>,
    images: &'b Images,
    tokens: Tokens,
    variables: Style,
    /// Upright and italic.
    uses_bundled_font: [bool; 2],
    assets: Assets,
    problems: Problems,
    asset_problems: Problems,
}

/// A node whose element is being made.
struct Layer {
    node: Node,
    kind: Kind,
    view: Record,
    bindings: Vec<toolyard_fig::Binding>,
    style: Style,
}

/// The box that absolute offsets are from.
#[derive(Clone, Copy)]
struct Frame {
    size: Size,
    /// To its coordinates, from those of the parent of what is placed.
    from_parent: Affine,
}

impl Page {
    /// The page for a layer and all that shows inside it.
    pub fn new(scene: &Scene<'_>, node: Node, images: &Images) -> Result<Self> {
        scene.expect(node, "a layer", Kind::is_layer)?;
        let (variables, uses_bundled_font, assets, problems, asset_problems) = Default::default();
        let tokens = Tokens::of(scene);
        let mut builder =
            Builder { scene, images, tokens, variables, uses_bundled_font, assets, problems, asset_problems };
        let root = builder.element(node, None)?;
        let font_faces = builder.font_faces();
        let Builder { variables, assets, problems, asset_problems, .. } = builder;
        Ok(Self {
            title: scene.name(node).into(),
            root,
            variables,
            font_faces,
            assets: assets.0.into_values().collect(),
            problems,
            asset_problems,
        })
    }
}

impl Builder<'_, '_> {
    fn problem(&mut self, problem: &str, node: Node) {
        note(&mut self.problems, problem, node);
    }

    fn asset_problem(&mut self, problem: &str, node: Node) {
        self.problem(problem, node);
        note(&mut self.asset_problems, problem, node);
    }

    /// `value`, or the custom property that stands for it if `property` is bound to a variable.
    fn bound(&mut self, layer: &mut Layer, property: &str, value: String) -> String {
        let variable = layer.bindings.iter().find(|(bound, _)| bound == property);
        let Some(token) = variable.and_then(|(_, variable)| self.tokens.of_node(*variable)) else {
            return value;
        };
        let Some(here) = self.scene.resolve(token.node, layer.node).map(|here| token.css(&here)) else {
            return value;
        };
        // A variable that is also used for something of another unit.
        if token.is_length() == (property == "opacity") && token.kind == "FLOAT" {
            return value;
        }
        let name = format!("--{}", token.name);
        // Layers in another mode have their own value, and so must all inside them.
        if *self.variables.0.entry(name.clone()).or_insert_with(|| here.clone()) != here
            || self.scene.ancestors(layer.node).any(|above| {
                self.scene.resolve(token.node, above).is_some_and(|there| token.css(&there) != here)
            })
        {
            layer.style.set(&name, here);
        }
        format!("var({name})")
    }

    fn length(&mut self, layer: &mut Layer, property: &str, length: f64) -> String {
        self.bound(layer, property, px(length))
    }

    /// `frame` is `None` for the root.
    fn element(&mut self, node: Node, frame: Option<Frame>) -> Result<Element> {
        let (scene, is_graphic) = (self.scene, is_graphic(self.scene, node)?);
        let mut layer = Layer {
            node,
            kind: scene.kind(node),
            view: scene.view(node),
            bindings: scene.bindings(node),
            style: Style::default(),
        };
        let mut element = Element {
            tag: "div",
            name: scene.name(node).into(),
            attributes: vec![("data-id", scene.id(node).to_string())],
            ..Element::default()
        };
        // What is in a group keeps to the frame around it, so the group is as large as that.
        let around = frame.filter(|_| layer.kind == Kind::Group && !is_graphic && !scene.is_in_flow(node));
        match (frame, around) {
            (_, Some(_)) => {
                element.attributes.clear();
                layer.style = position::covering();
            }
            (Some(_), _) if scene.is_in_flow(node) => self.flow(&mut layer)?,
            (Some(frame), _) => self.pin(&mut layer, frame)?,
            (None, _) => self.size(&mut layer, [false; 2])?,
        }
        if is_graphic {
            self.graphic(&mut layer, &mut element)?;
        } else {
            if layer.kind == Kind::Text {
                self.text(&mut layer, &mut element);
            } else if layer.kind != Kind::Slice {
                self.stack(&mut layer)?;
                self.paint_box(&mut layer);
                let inner = around.map_or_else(
                    || position::padding_box(&layer.view, scene.is_stack(node)),
                    |frame| Frame { from_parent: frame.from_parent * layer.view.transform(), ..frame },
                );
                element.children = toolyard_fig::deeper(|| self.children(&layer, inner))?;
            }
            self.effects(&mut layer);
        }
        look::raise_stroke(&mut layer, &mut element);
        let is_placed =
            |element: &Element| element.style.0.get("position").is_some_and(|how| how == "absolute");
        if element.children.iter().any(is_placed) && !layer.style.0.contains_key("position") {
            layer.style.set("position", "relative");
        }
        Ok(Element { style: layer.style, ..element })
    }

    fn children(&mut self, parent: &Layer, frame: Frame) -> Result<Vec<Element>> {
        let (scene, mut elements) = (self.scene, Vec::new());
        let mut children = scene.children(parent.node)?;
        children.retain(|&child| scene.get(child).is_visible());
        let is_mask = |node: Node| scene.get(node)["mask"].is_true() && !scene.is_in_flow(node);
        for run in children.chunk_by(|_, &next| !is_mask(next)) {
            let (mask, masked) = run.split_at(usize::from(is_mask(run[0])));
            let masked =
                masked.iter().map(|&child| self.element(child, Some(frame))).collect::<Result<_>>()?;
            match mask {
                [mask] if !scene.is_stack(parent.node) => elements.push(self.masked(*mask, masked, frame)?),
                _ => elements.extend::<Vec<_>>(masked),
            }
        }
        flow::order(&parent.view, scene.is_stack(parent.node), &mut elements);
        Ok(elements)
    }

    fn masked(&mut self, mask: Node, children: Vec<Element>, frame: Frame) -> Result<Element> {
        let (scene, mut style) = (self.scene, position::covering());
        let mut outline = kurbo::BezPath::new();
        for part in
            [mask].into_iter().chain(scene.descendants(mask, |inner| scene.kind(inner) != Kind::Boolean)?)
        {
            if scene.kind(part) != Kind::Group
                && scene.parent(part).is_none_or(|above| scene.kind(above) != Kind::Boolean)
            {
                let place = frame.from_parent
                    * scene.get(mask).transform()
                    * scene.absolute(mask).inverse()
                    * scene.absolute(part);
                outline.extend(scene.fill_areas(part)?.into_iter().flat_map(|area| place * area.path));
            }
        }
        if scene.view(mask).shown("fillPaints").iter().any(|paint| paint["type"].text() != "SOLID") {
            self.problem("a mask cuts at its outline, and does not fade", mask);
        }
        style.set("clip-path", format!("path('{}')", path_data(&outline)));
        Ok(Element { tag: "div", name: scene.name(mask).into(), style, children, ..Element::default() })
    }

    /// An image of it. If strokes or shadows reach out of its box, the image is inside an element of that size.
    fn graphic(&mut self, layer: &mut Layer, element: &mut Element) -> Result<()> {
        let drawing = Drawing::new(
            self.scene,
            &[layer.node],
            self.images,
            View { is_upright: true, is_nameless: true, ..View::default() },
        )?;
        if drawing.is_empty() {
            return Ok(());
        }
        let svg = drawing.svg().replacen("<svg ", r#"<svg preserveAspectRatio="none" "#, 1);
        for (problem, nodes) in drawing.problems() {
            nodes.into_iter().for_each(|node| self.asset_problem(&problem, node));
        }
        let source = self.assets.add(&element.name, "svg", svg.into(), Some(layer.node));
        let (attributes, size) = ([("src", source), ("alt", String::new())], layer.view.size());
        let Rect { x0, y0, x1, y1 } = drawing.region();
        let is_stretched = ["width", "height"].iter().any(|side| !layer.style.0.contains_key(*side));
        if !is_stretched
            && [x0, y0, x1 - size.width, y1 - size.height].iter().all(|beyond| beyond.abs() < 0.05)
        {
            element.tag = "img";
            element.attributes.extend(attributes);
            return Ok(());
        }
        let mut style = Style::default();
        style.set("position", "absolute");
        for (edge, side, start, end, own) in
            [("left", "width", x0, x1, size.width), ("top", "height", y0, y1, size.height)]
        {
            style.set(edge, px(start));
            let beyond = px(end - start - own);
            style.set(side, if beyond == "0" { percent(1.0) } else { format!("calc(100% + {beyond})") });
        }
        style.set("max-width", "none");
        let name = format!("{} image", element.name);
        element.children.push(Element {
            tag: "img",
            name,
            attributes: attributes.into(),
            style,
            ..Element::default()
        });
        Ok(())
    }
}
