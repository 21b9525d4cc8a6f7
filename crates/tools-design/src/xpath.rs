//! Choosing nodes by XPath 1.0: its paths, predicates and operators, and the functions that make sense for a design.

mod parse;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use foldhash::{HashMap, HashSet};
use toolyard_fig::Node;
use toolyard_mcp::Failure;

use crate::{Json, Outcome, editor::Editor, require};

/// Nodes that one selector may look at, counting each look.
const MAX_VISITS: usize = 20_000_000;

pub(crate) enum Selector {
    Number(f64),
    Text(String),
    /// From the page, or else from the node in question.
    Path {
        is_absolute: bool,
        steps: Vec<Step>,
        attribute: Option<String>,
    },
    /// Such as `(//TEXT)[1]`.
    Filtered(Box<Self>, Vec<Self>, Vec<Step>),
    /// A function, or an operator.
    Call(String, Vec<Self>),
}

pub(crate) struct Step {
    axis: Axis,
    /// `None` for any.
    kind: Option<toolyard_fig::Kind>,
    predicates: Vec<Selector>,
}

#[derive(Clone, Copy, PartialEq)]
enum Axis {
    Child,
    Descendant,
    DescendantOrSelf,
    Parent,
    Ancestor,
    Itself,
    FollowingSibling,
    PrecedingSibling,
}

enum Found {
    Nodes(Vec<Node>),
    /// The values of an attribute, or one value that was worked out.
    Values(Vec<Json>),
}

/// A node, its place from 1 among those that are being tested, and their number.
#[derive(Clone, Copy)]
struct Context(Node, usize, usize);

/// All the children of a node's parent, and its place there.
type Among = (Rc<[Node]>, usize);

struct Query<'q, 'd> {
    editor: &'q Editor<'d>,
    page: Node,
    visits: Cell<usize>,
    /// For each node whose siblings were wanted.
    siblings: RefCell<HashMap<Node, Among>>,
}

fn text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

fn number(value: &Json) -> f64 {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
        .or(value.as_bool().map(f64::from))
        .unwrap_or(f64::NAN)
}

impl Found {
    fn one(value: impl Into<Json>) -> Self {
        Self::Values(vec![value.into()])
    }

    fn values(&self) -> &[Json] {
        if let Self::Values(values) = self { values } else { &[] }
    }

    fn text(&self) -> String {
        self.values().first().map(text).unwrap_or_default()
    }

    fn number(&self) -> f64 {
        self.values().first().map_or(f64::NAN, number)
    }

    /// An attribute that is false, 0 or empty counts as not there, so `[@locked]` means what it seems to.
    fn is_true(&self) -> bool {
        match self {
            Self::Nodes(nodes) => !nodes.is_empty(),
            Self::Values(values) => values
                .iter()
                .any(|value| !value.is_null() && !matches!(&*text(value), "" | "false" | "0" | "0.0" | "[]")),
        }
    }
}

impl Selector {
    /// The nodes that it chooses on a page, in their order there.
    pub(crate) fn select(&self, editor: &Editor<'_>, page: Node) -> Outcome<Vec<Node>> {
        let query = Query { editor, page, visits: Cell::new(0), siblings: RefCell::default() };
        let mut nodes = query.nodes(self, Context(page, 1, 1))?;
        query.sort(&mut nodes)?;
        Ok(nodes)
    }
}

impl Query<'_, '_> {
    fn sort(&self, nodes: &mut [Node]) -> Outcome<()> {
        if nodes.len() > 1 {
            let order: HashMap<_, _> = self
                .along(self.page, Axis::DescendantOrSelf, None, usize::MAX)?
                .into_iter()
                .zip(0..)
                .collect();
            nodes.sort_by_key(|node| order.get(node).copied().unwrap_or(usize::MAX));
        }
        Ok(())
    }

    fn nodes(&self, selector: &Selector, context: Context) -> Outcome<Vec<Node>> {
        match self.evaluate(selector, context)? {
            Found::Nodes(nodes) => Ok(nodes),
            Found::Values(_) => Err(Failure::new(
                "the selector gives values where nodes are needed; put attributes in [brackets]",
            )),
        }
    }

    fn evaluate(&self, selector: &Selector, context: Context) -> Outcome<Found> {
        self.visit(1)?;
        Ok(match selector {
            Selector::Number(number) => Found::one(*number),
            Selector::Text(text) => Found::one(&**text),
            Selector::Path { is_absolute, steps, attribute } => {
                let nodes = self.walk(vec![if *is_absolute { self.page } else { context.0 }], steps)?;
                match attribute {
                    Some(name) => Found::Values(
                        nodes
                            .into_iter()
                            .filter_map(|node| self.attribute(node, name).transpose())
                            .collect::<Outcome<_>>()?,
                    ),
                    None => Found::Nodes(nodes),
                }
            }
            Selector::Filtered(inner, predicates, steps) => {
                let mut nodes = self.nodes(inner, context)?;
                self.sort(&mut nodes)?;
                Found::Nodes(self.walk(self.filter(nodes, predicates)?, steps)?)
            }
            Selector::Call(name, arguments) => self.call(name, arguments, context)?,
        })
    }

    fn visit(&self, count: usize) -> Outcome<()> {
        self.visits.set(self.visits.get() + count);
        require!(
            self.visits.get() <= MAX_VISITS,
            "the selector takes over {MAX_VISITS} steps; make it simpler"
        );
        Ok(())
    }

    fn walk(&self, mut nodes: Vec<Node>, steps: &[Step]) -> Outcome<Vec<Node>> {
        self.visit(steps.len())?;
        for Step { axis, kind, predicates } in steps {
            let mut seen = HashSet::default();
            // `following-sibling::*[1]` need not look past the first.
            let most = if let Some(Selector::Number(place)) = predicates.first() {
                *place as usize
            } else {
                usize::MAX
            };
            for from in std::mem::take(&mut nodes) {
                let reached = self.along(from, *axis, *kind, most)?;
                nodes.extend(self.filter(reached, predicates)?.into_iter().filter(|&node| seen.insert(node)));
            }
        }
        Ok(nodes)
    }

    /// At most `most` nodes of a kind, the nearest first.
    fn along(
        &self,
        node: Node,
        axis: Axis,
        kind: Option<toolyard_fig::Kind>,
        most: usize,
    ) -> Outcome<Vec<Node>> {
        let scene = &self.editor.scene;
        let above = || scene.ancestors(node).take_while(|&above| above != scene.root());
        let chosen = |nodes: &mut dyn Iterator<Item = Node>| {
            let mut looks = 0;
            let is_wanted = |&node: &Node| kind.is_none_or(|kind| kind == scene.kind(node));
            let chosen = nodes.inspect(|_| looks += 1).filter(is_wanted).take(most).collect();
            self.visit(looks).map(|()| chosen)
        };
        let whole = |nodes: Vec<Node>| {
            self.visit(nodes.len().saturating_sub(most)).and(chosen(&mut nodes.into_iter()))
        };
        match axis {
            Axis::Child => whole(scene.children(node)?),
            Axis::Descendant => whole(scene.descendants(node, |_| true)?),
            Axis::DescendantOrSelf => whole([vec![node], scene.descendants(node, |_| true)?].concat()),
            Axis::Parent => chosen(&mut above().take(1)),
            Axis::Ancestor => chosen(&mut above()),
            Axis::Itself => whole(vec![node]),
            Axis::FollowingSibling | Axis::PrecedingSibling => {
                let mut known = self.siblings.borrow_mut();
                if let Some(parent) = above().next().filter(|_| !known.contains_key(&node)) {
                    let all: Rc<[Node]> = scene.children(parent)?.into();
                    known.extend(all.iter().zip(0..).map(|(&child, at)| (child, (Rc::clone(&all), at))));
                }
                match known.get(&node) {
                    Some((all, at)) if axis == Axis::FollowingSibling => {
                        chosen(&mut all[at + 1..].iter().copied())
                    }
                    Some((all, at)) => chosen(&mut all[..*at].iter().rev().copied()),
                    None => Ok(Vec::new()),
                }
            }
        }
    }

    fn filter(&self, mut nodes: Vec<Node>, predicates: &[Selector]) -> Outcome<Vec<Node>> {
        for predicate in predicates {
            let count = nodes.len();
            for (node, place) in std::mem::take(&mut nodes).into_iter().zip(1..) {
                let found = self.evaluate(predicate, Context(node, place, count))?;
                let is_place = !matches!(predicate, Selector::Path { .. })
                    && found.values().first().is_some_and(Json::is_number);
                nodes.extend(
                    if is_place { found.number() == place as f64 } else { found.is_true() }.then_some(node),
                );
            }
        }
        Ok(nodes)
    }

    fn attribute(&self, node: Node, name: &str) -> Outcome<Option<Json>> {
        let (editor, scene) = (self.editor, &self.editor.scene);
        let color = || {
            Some(toolyard_fig_render::hex(
                scene.view(node).shown(&format!("{name}Paints")).last()?.paint_color(),
            ))
        };
        let value: Json = match name {
            "id" => editor.id(node).into(),
            "name" => scene.name(node).as_str().into(),
            "type" => scene.kind(node).name().into(),
            "component" => scene.master_of(node).map(|master| scene.name(master).to_string()).into(),
            "fill" | "stroke" => color().into(),
            _ => {
                let property = if name == "text" { "characters" } else { name };
                let value = editor.property(node, &scene.view(node), property);
                require!(
                    value.is_some() || crate::properties::is_of_some_kinds(property),
                    "@{name:.40} is not a property; use the names that get_node shows, or text, fill, stroke or component"
                );
                value.into()
            }
        };
        Ok(Some(if value["unit"].is_string() { value["value"].clone() } else { value })
            .filter(|value| !value.is_null()))
    }

    fn call(&self, name: &str, arguments: &[Selector], context: Context) -> Outcome<Found> {
        // Where a value is needed, a text stands for its characters and any other node for its name.
        let said =
            |node| if self.editor.scene.kind(node) == toolyard_fig::Kind::Text { "text" } else { "name" };
        let of = |at: usize| match self.evaluate(&arguments[at], context)? {
            Found::Nodes(nodes) if !matches!(name, "or" | "and" | "not") => nodes
                .into_iter()
                .map(|node| self.attribute(node, said(node)).map(Json::from))
                .collect::<Outcome<_>>()
                .map(Found::Values),
            found => Ok(found),
        };
        Ok(match (name, arguments.len()) {
            ("or", 2) => Found::one(of(0)?.is_true() || of(1)?.is_true()),
            ("and", 2) => Found::one(of(0)?.is_true() && of(1)?.is_true()),
            ("|", 2) => {
                let (mut nodes, mut seen) = (
                    [self.nodes(&arguments[0], context)?, self.nodes(&arguments[1], context)?].concat(),
                    HashSet::default(),
                );
                nodes.retain(|&node| seen.insert(node));
                Found::Nodes(nodes)
            }
            ("=" | "!=" | "<" | "<=" | ">" | ">=", 2) => {
                let (left, right) = (of(0)?, of(1)?);
                self.visit(left.values().len() * right.values().len())?;
                Found::one(left.values().iter().any(|a| right.values().iter().any(|b| compare(name, a, b))))
            }
            ("+", 2) => Found::one(of(0)?.number() + of(1)?.number()),
            ("-", 2) => Found::one(of(0)?.number() - of(1)?.number()),
            ("*", 2) => Found::one(of(0)?.number() * of(1)?.number()),
            ("div", 2) => Found::one(of(0)?.number() / of(1)?.number()),
            ("mod", 2) => Found::one(of(0)?.number() % of(1)?.number()),
            ("not", 1) => Found::one(!of(0)?.is_true()),
            ("true" | "false", 0) => Found::one(name == "true"),
            ("position", 0) => Found::one(context.1),
            ("last", 0) => Found::one(context.2),
            ("count", 1) => Found::one(self.nodes(&arguments[0], context)?.len()),
            ("round", 1) => Found::one(of(0)?.number().round()),
            ("contains", 2) => Found::one(of(0)?.text().contains(&of(1)?.text())),
            ("starts-with", 2) => Found::one(of(0)?.text().starts_with(&of(1)?.text())),
            ("ends-with", 2) => Found::one(of(0)?.text().ends_with(&of(1)?.text())),
            ("lower-case", 1) => Found::one(of(0)?.text().to_lowercase()),
            ("string-length", 1) => Found::one(of(0)?.text().chars().count()),
            (_, count) => {
                return Err(Failure::new(format!(
                    "there is no function {name:.40} of {count} arguments; there are not, true, false, position, last, count, round, contains, starts-with, ends-with, lower-case and string-length"
                )));
            }
        })
    }
}

fn compare(operator: &str, a: &Json, b: &Json) -> bool {
    let is_equal =
        || if a.is_number() || b.is_number() { number(a) == number(b) } else { text(a) == text(b) };
    match operator {
        "=" => is_equal(),
        "!=" => !is_equal(),
        "<" => number(a) < number(b),
        "<=" => number(a) <= number(b),
        ">" => number(a) > number(b),
        _ => number(a) >= number(b),
    }
}
