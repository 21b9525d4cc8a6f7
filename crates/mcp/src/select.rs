//! Keeping part of a JSON answer, by a JMESPath expression.

use jmespath::{Variable, ast::Ast};

use crate::{Answer, Failure, model::ContentBlock};

const MAX_EXPRESSION_BYTES: usize = 1000;
/// The most that an input's weight times an expression's growth may be.
const MAX_WORK: usize = 128 << 20;
/// What a value weighs besides its text.
const VALUE_WEIGHT: usize = 16;
/// The parser and the interpreter recurse, once for each character at worst.
const STACK_BYTES: usize = 16 << 20;

/// A checked JMESPath expression.
#[derive(Debug)]
pub struct Selection {
    text: String,
    growth: usize,
}

impl Selection {
    /// The most JSON that a selection is made from.
    pub const MAX_INPUT_BYTES: usize = 16 << 20;

    /// Checks `text`, so that a call with a faulty one can be refused before it acts. Blank selects nothing.
    pub fn parse(text: &str) -> Result<Option<Self>, Failure> {
        let invalid = |reason: &dyn std::fmt::Display| Failure::invalid(format!("`select`: {reason}"));
        if text.trim().is_empty() {
            return Ok(None);
        }
        if text.len() > MAX_EXPRESSION_BYTES {
            return Err(invalid(&format_args!("it is longer than {MAX_EXPRESSION_BYTES} bytes")));
        }
        let growth = stacker::grow(STACK_BYTES, || {
            growth(&jmespath::parse(text).map_err(|error| invalid(&error))?)
                .map_err(|reason| invalid(&reason))
        })?;
        Ok(Some(Self { text: text.into(), growth }))
    }

    /// The selected part of `json`. If there is none, `json` itself and a note that says why: by now the
    /// call has acted, and its answer must not be lost.
    pub async fn apply(self, json: String) -> Result<(String, Option<String>), Failure> {
        let work = move || match stacker::grow(STACK_BYTES, || self.evaluate(&json)) {
            Ok(part) => (part, None),
            Err(reason) => (json, Some(format!("[`select` was not applied: {reason}]"))),
        };
        Ok(tokio::task::spawn_blocking(work).await?)
    }

    /// Applies it to the first text of an answer.
    pub(crate) async fn apply_to(self, mut answer: Answer) -> Result<Answer, Failure> {
        let first = answer.content.iter_mut().find_map(|block| match block {
            ContentBlock::Text(block) => Some(&mut block.text),
            _ => None,
        });
        if let Some(text) = first.filter(|_| !answer.is_error) {
            let note;
            (*text, note) = self.apply(std::mem::take(text)).await?;
            answer.content.extend(note.map(ContentBlock::text));
        }
        Ok(answer)
    }

    fn evaluate(&self, json: &str) -> Result<String, String> {
        if json.len() > Self::MAX_INPUT_BYTES {
            return Err(format!("the answer is over {} MiB", Self::MAX_INPUT_BYTES >> 20));
        }
        let weight = json.len() + VALUE_WEIGHT * json.bytes().filter(|byte| b",[{".contains(byte)).count();
        if weight.saturating_mul(self.growth) > MAX_WORK {
            return Err("it could take too much work on an answer of this size; select less".into());
        }
        let value = Variable::from_json(json).map_err(|_| "the answer is not JSON")?;
        let search = || jmespath::compile(&self.text).and_then(|expression| expression.search(value));
        // The library panics on some slices and numbers.
        let found = std::panic::catch_unwind(std::panic::AssertUnwindSafe(search));
        let found = found.map_err(|_| "it could not be evaluated")?;
        Ok(found.map_err(|error| error.reason.to_string())?.to_string())
    }
}

/// At most how many times larger than its input an expression's values are. JMESPath has no variables and no
/// loops, so its form alone tells.
fn growth(ast: &Ast) -> Result<usize, String> {
    let sum = |parts: &mut dyn Iterator<Item = &Ast>| {
        parts.map(growth).try_fold(0, |sum: usize, part| part.map(|part| sum.saturating_add(part)))
    };
    let of_text = |bytes: usize| 1 + bytes / VALUE_WEIGHT;
    Ok(match ast {
        Ast::Field { .. } | Ast::Identity { .. } | Ast::Index { .. } | Ast::Slice { .. } => 1,
        // The library compares numbers as floats, and would take one long id for its neighbour.
        Ast::Literal { value, .. } if value.as_number().is_some_and(|number| number.abs() >= 1e15) => {
            return Err("so long a number cannot be compared exactly; write to_string(id) == '123'".into());
        }
        Ast::Literal { value, .. } => of_text(value.to_string().len()),
        Ast::Expref { ast: node, .. }
        | Ast::Flatten { node, .. }
        | Ast::Not { node, .. }
        | Ast::ObjectValues { node, .. } => growth(node)?,
        Ast::Projection { lhs, rhs, .. } | Ast::Subexpr { lhs, rhs, .. } => {
            growth(lhs)?.saturating_mul(growth(rhs)?)
        }
        Ast::And { lhs, rhs, .. }
        | Ast::Or { lhs, rhs, .. }
        | Ast::Comparison { lhs, rhs, .. }
        | Ast::Condition { predicate: lhs, then: rhs, .. } => growth(lhs)?.max(growth(rhs)?),
        Ast::MultiList { elements, .. } => sum(&mut elements.iter())?,
        Ast::MultiHash { elements, .. } => sum(&mut elements.iter().map(|pair| &pair.value))?
            .saturating_add(elements.iter().map(|pair| pair.key.len() / VALUE_WEIGHT).sum()),
        Ast::Function { name, args, .. } => match (name.as_str(), &args[..]) {
            ("join", [Ast::Literal { .. }, _]) | ("map" | "sort_by" | "min_by" | "max_by", [_, _]) => {
                growth(&args[0])?.saturating_mul(growth(&args[1])?)
            }
            ("join", _) => return Err("`join` takes a literal separator and a list".into()),
            // Each quotation mark gains a backslash.
            ("to_string", _) => sum(&mut args.iter())?.saturating_mul(2),
            _ if jmespath::DEFAULT_RUNTIME.get_function(name).is_none() => {
                return Err(format!("there is no function `{name}`"));
            }
            _ => sum(&mut args.iter())?.max(1),
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn select(text: &str, json: &str) -> Result<String, String> {
        Selection::parse(text).map_err(|failure| failure.message())?.unwrap().evaluate(json)
    }

    #[test]
    fn large_integers_keep_each_digit() {
        let json = r#"[{"id": 9007199254740993, "open": true}, {"id": 2, "open": false}]"#;
        assert_eq!(select("[?open].id", json).unwrap(), "[9007199254740993]");
        assert!(select("[?id == `9007199254740992`]", json).unwrap_err().contains("to_string"));
        assert_eq!(select("[?to_string(id) == '9007199254740992']", json).unwrap(), "[]");
    }

    #[test]
    fn what_would_grow_without_bound_is_not_begun() {
        for step in ["[@,@][]", "to_string(@)", "{a:@,b:@}", "map(&[@,@],@)"] {
            assert!(select(&[step; 60].join("|"), "[1]").unwrap_err().contains("too much work"), "{step}");
        }
        assert!(select("join(a, b)", "{}").unwrap_err().contains("literal separator"));
    }

    #[test]
    fn the_deepest_expression_fits_the_stack() {
        assert!(Selection::parse(&"[".repeat(1000)).is_err());
        assert!(Selection::parse(&format!("{}a", "!".repeat(999))).is_ok());
    }
}
