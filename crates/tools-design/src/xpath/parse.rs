//! Reading a selector.

use toolyard_fig::Kind;
use toolyard_mcp::Failure;

use super::{Axis, Selector, Step};
use crate::{Outcome, require};

/// Bounds how deep a selector can nest, too.
const MAX_OPERANDS: usize = 100;
/// The loosest first, and among them the longer first.
const OPERATORS: [&[&str]; 7] =
    [&["or"], &["and"], &["!=", "="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "div", "mod"], &["|"]];
const AXES: [(&str, Axis); 8] = [
    ("child::", Axis::Child),
    ("descendant::", Axis::Descendant),
    ("descendant-or-self::", Axis::DescendantOrSelf),
    ("parent::", Axis::Parent),
    ("ancestor::", Axis::Ancestor),
    ("self::", Axis::Itself),
    ("following-sibling::", Axis::FollowingSibling),
    ("preceding-sibling::", Axis::PrecedingSibling),
];

struct Parser<'p> {
    rest: &'p str,
    operands: usize,
}

impl Selector {
    pub(crate) fn parse(text: &str) -> Outcome<Self> {
        let mut parser = Parser { rest: text, operands: 0 };
        let selector = parser.expression(0)?;
        if parser.rest.trim().is_empty() { Ok(selector) } else { Err(parser.expected("the end")) }
    }
}

fn any(axis: Axis) -> Step {
    Step { axis, kind: None, predicates: Vec::new() }
}

impl<'p> Parser<'p> {
    fn expected(&self, what: &str) -> Failure {
        let place = if self.rest.trim().is_empty() {
            "at its end".into()
        } else {
            format!("at \"{:.30}\"", self.rest.trim_start())
        };
        Failure::new(format!("the selector is not XPath: {what} is expected {place}"))
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, sign: &str) -> Outcome<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(sign)) }
    }

    fn take(&mut self, belongs: impl Fn(char) -> bool) -> &'p str {
        let (rest, taken);
        rest = self.rest.trim_start();
        (taken, self.rest) = rest.split_at(rest.find(|character| !belongs(character)).unwrap_or(rest.len()));
        taken
    }

    fn name(&mut self) -> &'p str {
        self.take(|character| character.is_ascii_alphanumeric() || matches!(character, '_' | '-'))
    }

    fn expression(&mut self, level: usize) -> Outcome<Selector> {
        let Some(operators) = OPERATORS.get(level) else { return toolyard_fig::deeper(|| self.operand()) };
        let mut left = self.expression(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            left = Selector::Call((*operator).into(), vec![left, self.expression(level + 1)?]);
        }
        Ok(left)
    }

    fn operand(&mut self) -> Outcome<Selector> {
        self.operands += 1;
        require!(self.operands <= MAX_OPERANDS, "a selector may have {MAX_OPERANDS} parts");
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) {
            let text;
            (text, self.rest) =
                self.rest.split_once(quote).ok_or_else(|| self.expected("a closing quote"))?;
            return Ok(Selector::Text(text.into()));
        }
        if self.eat("-") {
            return Ok(Selector::Call("-".into(), vec![Selector::Number(0.0), self.operand()?]));
        }
        if self.eat("(") {
            let inner = self.expression(0)?;
            self.expect(")")?;
            let (predicates, mut steps) = (self.predicates()?, Vec::new());
            while self.slash(&mut steps) {
                steps.push(self.step()?);
            }
            return Ok(if predicates.is_empty() && steps.is_empty() {
                inner
            } else {
                Selector::Filtered(inner.into(), predicates, steps)
            });
        }
        let start = self.rest;
        if let Ok(number) = self.take(|character| character.is_ascii_digit() || character == '.').parse() {
            return Ok(Selector::Number(number));
        }
        self.rest = start;
        let name = self.name();
        if !name.is_empty() && self.eat("(") {
            let mut arguments = Vec::new();
            while !self.eat(")") {
                if !arguments.is_empty() {
                    self.expect(",")?;
                }
                arguments.push(self.expression(0)?);
            }
            return Ok(Selector::Call(name.into(), arguments));
        }
        self.rest = start;
        self.path()
    }

    /// Reads `/` or `//`, if one is next.
    fn slash(&mut self, steps: &mut Vec<Step>) -> bool {
        let is_deep = self.eat("//");
        steps.extend(is_deep.then(|| any(Axis::DescendantOrSelf)));
        is_deep || self.eat("/")
    }

    fn path(&mut self) -> Outcome<Selector> {
        let mut steps = Vec::new();
        let is_absolute = self.slash(&mut steps);
        loop {
            if self.eat("@") {
                let name = self.name();
                return Ok(Selector::Path { is_absolute, steps, attribute: Some(name.into()) });
            }
            steps.push(self.step()?);
            if !self.slash(&mut steps) {
                return Ok(Selector::Path { is_absolute, steps, attribute: None });
            }
        }
    }

    fn step(&mut self) -> Outcome<Step> {
        if let Some((_, axis)) =
            [("..", Axis::Parent), (".", Axis::Itself)].into_iter().find(|(sign, _)| self.eat(sign))
        {
            return Ok(any(axis));
        }
        let axis = AXES.into_iter().find(|(name, _)| self.eat(name)).map_or(Axis::Child, |(_, axis)| axis);
        let (start, is_any) = (self.rest, self.eat("*"));
        let kind = if is_any { None } else { Kind::named(&self.name().to_uppercase()) };
        if !is_any && kind.is_none() {
            self.rest = start;
            return Err(self.expected("a type such as FRAME, TEXT or *"));
        }
        Ok(Step { axis, kind, predicates: self.predicates()? })
    }

    fn predicates(&mut self) -> Outcome<Vec<Selector>> {
        let mut predicates = Vec::new();
        while self.eat("[") {
            predicates.push(self.expression(0)?);
            self.expect("]")?;
        }
        Ok(predicates)
    }
}
