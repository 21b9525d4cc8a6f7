//! Variables and named styles, as design tokens.

mod stylesheet;
mod w3c;

use foldhash::{HashMap, HashSet};
use toolyard_fig::{Kind, Node, Record, Scene, VariableValue};
use toolyard_fig_render::{hex, number};

use crate::css::{numbered, px, quoted, slug};

/// A document's tokens.
pub struct Tokens {
    all: Vec<Token>,
    by_node: HashMap<Node, usize>,
}

/// A variable or a named style.
pub struct Token {
    pub(crate) node: Node,
    /// Unique in the document, and fit for a custom property.
    pub(crate) name: String,
    /// Its name in Figma, where slashes make groups.
    path: String,
    /// `COLOR`, `FLOAT`, `STRING` or `BOOLEAN`; or for a style that is not a colour, `TEXT` or `EFFECT`.
    pub kind: String,
    /// The name of its collection; a style has none.
    pub collection: Option<String>,
    unit: Unit,
    source: Source,
    is_wanted: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Pixels,
    Percent,
    None,
}

enum Source {
    /// By the names of its modes, the default first.
    Variable(Vec<(String, VariableValue)>),
    Style(Record),
}

impl Tokens {
    /// All its variables, then its colour, text and effect styles.
    pub fn of(scene: &Scene<'_>) -> Self {
        let variables =
            scene.all_of(Kind::Variable).into_iter().filter_map(|node| Token::of_variable(scene, node));
        let mut all: Vec<_> = variables
            .chain(scene.all_styles().into_iter().filter_map(|node| Token::of_style(scene, node)))
            .collect();
        let mut taken = HashSet::default();
        for token in &mut all {
            let within =
                slug(&format!("{} {}", token.collection.as_deref().unwrap_or_default(), token.path), "token");
            // A theme puts a prefix on names that lack it, so two that differ may meet there.
            let space = stylesheet::space(token);
            let forms = |name: &str| [name.into(), stylesheet::in_theme(name, space)];
            let is_taken = |name: &str| forms(name).iter().any(|form| taken.contains(form));
            token.name = numbered(if is_taken(&token.name) { &within } else { &token.name }, is_taken);
            taken.extend(forms(&token.name));
        }
        Self { by_node: all.iter().enumerate().map(|(at, token)| (token.node, at)).collect(), all }
    }

    /// Writes only those that `keep` accepts. An alias of another becomes its value.
    pub fn retain(&mut self, keep: impl Fn(&Token) -> bool) {
        self.all.iter_mut().for_each(|token| token.is_wanted &= keep(token));
    }

    /// How many are written.
    pub fn count(&self) -> usize {
        self.wanted().count()
    }

    /// How many modes those have among them.
    pub fn mode_count(&self) -> usize {
        self.wanted()
            .flat_map(|token| token.modes().iter().map(|(mode, _)| (&token.collection, mode)))
            .collect::<HashSet<_>>()
            .len()
    }

    fn wanted(&self) -> impl Iterator<Item = &Token> {
        self.all.iter().filter(|token| token.is_wanted)
    }

    pub(crate) fn of_node(&self, node: Node) -> Option<&Token> {
        self.by_node.get(&node).map(|&at| &self.all[at])
    }

    /// The token that a value is an alias of, if that is written; or else the value that it comes to.
    fn follow<'t>(
        &'t self,
        mut value: &'t VariableValue,
        mode: &str,
    ) -> Option<Result<&'t Token, &'t VariableValue>> {
        for _ in 0..=self.all.len() {
            let VariableValue::Alias(other) = value else { return Some(Err(value)) };
            let other = self.of_node(*other)?;
            if other.is_wanted {
                return Some(Ok(other));
            }
            value = &other.modes().iter().find(|(name, _)| name == mode).or(other.modes().first())?.1;
        }
        None
    }
}

impl Token {
    fn new(scene: &Scene<'_>, node: Node, kind: &str, source: Source) -> Self {
        let (path, kind) = (scene.name(node).to_string(), kind.into());
        Self {
            node,
            name: slug(&path, "token"),
            path,
            kind,
            collection: None,
            unit: Unit::Pixels,
            source,
            is_wanted: true,
        }
    }

    fn of_variable(scene: &Scene<'_>, node: Node) -> Option<Self> {
        let variable = scene.variable(node).ok()?;
        let modes =
            variable.collection.and_then(|collection| scene.modes(collection).ok()).unwrap_or_default();
        let mut values: Vec<_> = (variable.values.into_iter())
            .map(|(mode, value)| (modes.iter().position(|(known, _)| *known == mode), value))
            .filter(|(at, _)| at.is_some() || modes.is_empty())
            .collect();
        values.sort_by_key(|(at, _)| *at);
        let values = values
            .into_iter()
            .map(|(at, value)| (at.map(|at| modes[at].1.to_string()).unwrap_or_default(), value));
        let mut token = Self::new(scene, node, &variable.kind, Source::Variable(values.collect()));
        // Figma's numbers have no unit, so what they are for has to tell.
        let scopes: Vec<_> =
            scene.get(node)["variableScopes"].list().iter().map(|scope| scope.text().to_owned()).collect();
        let is_for = |word: &str, scope: &str| token.name.contains(word) || scopes == [scope];
        let first = token.modes().iter().find_map(|(_, value)| {
            if let VariableValue::Number(number) = value { Some(*number) } else { None }
        });
        let is_weight = is_for("weight", "FONT_STYLE")
            && first.is_none_or(|weight| weight >= 100.0)
            && !token.name.contains("stroke");
        let is_factor = (is_for("line-height", "LINE_HEIGHT") || is_for("leading", ""))
            && first.is_some_and(|times| times < 4.0);
        if is_for("opacity", "OPACITY") {
            token.unit = Unit::Percent;
        } else if is_weight || is_factor || is_for("z-index", "") {
            token.unit = Unit::None;
        }
        Some(Self {
            collection: variable.collection.map(|collection| scene.name(collection).into()),
            ..token
        })
    }

    fn of_style(scene: &Scene<'_>, node: Node) -> Option<Self> {
        let view = scene.view(node);
        let kind = match view["styleType"].text() {
            "FILL" => "COLOR",
            kind @ ("TEXT" | "EFFECT") => kind,
            _ => return None,
        };
        let token = Self::new(scene, node, kind, Source::Style(view.clone()));
        (!stylesheet::of_style(&token, &view, false).is_empty()).then_some(token)
    }

    fn modes(&self) -> &[(String, VariableValue)] {
        if let Source::Variable(modes) = &self.source { modes } else { &[] }
    }

    pub(crate) fn is_length(&self) -> bool {
        self.unit == Unit::Pixels
    }

    /// One of its values, other than an alias.
    pub(crate) fn css(&self, value: &VariableValue) -> String {
        match (value, self.unit) {
            (VariableValue::Color(color), _) => hex(*color),
            (VariableValue::Number(length), Unit::Pixels) => px(*length),
            (VariableValue::Number(share), Unit::Percent) => number(*share, 2) + "%",
            (VariableValue::Number(plain), Unit::None) => number(*plain, 4),
            (VariableValue::Text(text), _) => quoted(text),
            (VariableValue::Flag(flag), _) => u8::from(*flag).to_string(),
            (VariableValue::Alias(_), _) => "initial".into(),
        }
    }
}
