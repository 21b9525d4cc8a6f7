//! An operation's reference page, in Markdown.

use std::fmt::Write;

use crate::{Operation, OtherProperties, Reader, Schema, Shape, Types};

/// Bytes for one outline of a schema, and for all of a page's together. Deeper levels give way first.
const OUTLINE_BYTES: usize = 24 << 10;
const PAGE_BYTES: usize = 60 << 10;
const DEPTHS: [usize; 6] = [8, 5, 4, 3, 2, 1];
const CHOICES_SHOWN: usize = 100;

impl Reader<'_> {
    /// The parameters, body and responses of an operation.
    pub fn page(&mut self, operation: &Operation) -> String {
        let Operation { method, path, .. } = operation;
        let route = format!("{method} {path}");
        let title = operation.summary.as_deref().or(operation.id.as_deref()).unwrap_or(&route);
        let mut page = format!("# {}\n\n`{route}`\n", one_line(title));
        if operation.deprecated {
            page.push_str("\n**Deprecated.**\n");
        }
        if let Some(description) = &operation.description {
            page.extend(["\n", description.trim(), "\n"]);
        }
        if !operation.parameters.is_empty() {
            page.push_str("\n## Parameters\n\n");
            self.outline(&mut page, Direction::Request, |outline| {
                for parameter in &operation.parameters {
                    let required = if parameter.required { ", required" } else { "" };
                    let facts = format!(", in {}{required}", parameter.location.name());
                    outline.entry(&format!("`{}`", parameter.name), &parameter.shape, &facts, 0);
                }
            });
        }
        if let Some(body) = &operation.body {
            let required = if body.required { "required" } else { "optional" };
            let _ = write!(page, "\n## Request body\n\n`{}`, {required}.\n\n", body.media_type);
            self.outline(&mut page, Direction::Request, |outline| {
                outline.entry("body", &body.declared, "", 0)
            });
        }
        let responses = self.document.responses(operation);
        if !responses.is_empty() {
            page.push_str("\n## Responses\n");
        }
        for response in responses {
            page.extend(["\n### ", &response.status, "\n"]);
            if let Some(description) = &response.description {
                page.extend(["\n", description.trim(), "\n"]);
            }
            if !response.headers.is_empty() {
                page.extend(["\nHeaders: `", &response.headers.join("`, `"), "`.\n"]);
            }
            let media_types: Vec<&str> = response.content.iter().map(|(name, _)| name.as_str()).collect();
            let json = response.content.iter().find(|(name, _)| name.contains("json"));
            if let Some((_, schema)) = json.or(response.content.first()) {
                page.extend(["\n`", &media_types.join("`, `"), "`\n\n"]);
                let shape = self.shape(schema);
                self.outline(&mut page, Direction::Response, |outline| outline.entry("body", &shape, "", 0));
            }
        }
        page
    }

    /// Appends what `write` outlines, to the greatest depth that fits.
    fn outline(&mut self, page: &mut String, direction: Direction, write: impl Fn(&mut Outline<'_, '_>)) {
        let bytes = OUTLINE_BYTES.min(PAGE_BYTES.saturating_sub(page.len()).max(1024));
        for depth in DEPTHS {
            let mut outline =
                Outline { reader: self, direction, depth, bytes, text: String::new(), within: Vec::new() };
            write(&mut outline);
            let fits = outline.text.len() <= bytes;
            if fits || depth == 1 {
                page.push_str(&outline.text);
                page.push_str(if fits { "" } else { "- … (the rest is left out for length)\n" });
                return;
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Request,
    Response,
}

/// A schema as a nested list.
struct Outline<'r, 'd> {
    reader: &'r mut Reader<'d>,
    direction: Direction,
    depth: usize,
    bytes: usize,
    text: String,
    /// The identities of the shapes being written.
    within: Vec<usize>,
}

impl Outline<'_, '_> {
    fn entry(&mut self, label: &str, shape: &Shape, facts: &str, level: usize) {
        if self.text.len() > self.bytes {
            return;
        }
        // An array and its items share a line.
        let items = shape.items.as_ref().map(|items| self.reader.shape(items));
        let inner = items.as_deref().unwrap_or(shape);
        let of = items.as_deref().map(|items| format!(" of {}", kind(items))).unwrap_or_default();
        let _ = write!(self.text, "{}- {label} ({}{of}{facts})", "  ".repeat(level), kind(shape));
        let mut notes = notes(shape);
        notes.extend(items.as_deref().map(self::notes).unwrap_or_default());

        let children = self.children(inner);
        let recurs = inner.identity != 0 && self.within.contains(&inner.identity);
        if !children.is_empty() && recurs {
            notes.push("Same shape as above.".into());
        } else if !children.is_empty() && level >= self.depth {
            notes.push("Its fields are left out for length.".into());
        }
        self.text.extend([if notes.is_empty() { "" } else { ": " }, &notes.join(" "), "\n"]);
        if !recurs && level < self.depth {
            self.within.push(inner.identity);
            for (label, schema, facts) in children {
                let child = self.reader.shape(&schema);
                let absent =
                    if self.direction == Direction::Request { child.read_only } else { child.write_only };
                if !absent {
                    self.entry(&label, &child, facts, level + 1);
                }
            }
            self.within.pop();
        }
    }

    /// Each child's label, schema and further facts.
    fn children(&mut self, shape: &Shape) -> Vec<(String, Schema, &'static str)> {
        let mut children = Vec::new();
        for (name, schema) in &shape.properties {
            children.push((
                format!("`{name}`"),
                schema.clone(),
                if shape.required.contains(name) { ", required" } else { "" },
            ));
        }
        if let OtherProperties::Allowed(schema) = &shape.other_properties {
            children.push(("any other key".into(), schema.clone(), ""));
        }
        children.extend(shape.items.iter().map(|items| ("each item".into(), items.clone(), "")));
        for (index, schema) in shape.unions.iter().flat_map(|union| union.iter().enumerate()) {
            let alternative = self.reader.shape(schema);
            let mut label = if index == 0 { "either" } else { "or" }.to_owned();
            label.extend(alternative.title.iter().flat_map(|title| [" ", title]));
            let undeclared =
                alternative.required.iter().filter(|name| !alternative.properties.contains_key(*name));
            label.extend(undeclared.map(|name| format!(" with `{name}`")));
            children.push((label, schema.clone(), ""));
        }
        children
    }
}

fn kind(shape: &Shape) -> String {
    let types = if shape.nullable { shape.types | Types::NULL } else { shape.types };
    let mut kind = match types.names().collect::<Vec<_>>().join(" or ") {
        _ if shape.types.is_empty() && shape.unions.is_empty() => "any".into(),
        names if shape.types.is_empty() => ["union", &names].join(" or ").trim_end_matches(" or ").into(),
        names => names,
    };
    kind.extend(shape.format.iter().flat_map(|format| [", ", format]));
    kind
}

fn notes(shape: &Shape) -> Vec<String> {
    let mut notes = Vec::from_iter(shape.deprecated.then(|| "Deprecated.".to_owned()));
    notes.extend(shape.description.as_deref().map(one_line));
    if !shape.choices.is_empty() {
        let shown: Vec<String> =
            shape.choices.iter().take(CHOICES_SHOWN).map(|value| format!("`{value}`")).collect();
        let more = shape.choices.len() - shown.len();
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        notes.push(format!("One of {}{more}.", shown.join(", ")));
    }
    notes.extend(
        shape
            .minimum
            .iter()
            .map(|n| format!("{} {n}.", if shape.above_minimum { "Above" } else { "At least" })),
    );
    notes.extend(
        shape
            .maximum
            .iter()
            .map(|n| format!("{} {n}.", if shape.below_maximum { "Below" } else { "At most" })),
    );
    notes.extend(shape.advice.iter().map(|(keyword, value)| format!("{keyword}: `{value}`.")));
    notes.extend(shape.default.iter().map(|value| format!("Default: `{value}`.")));
    notes.extend(shape.example.iter().map(|value| format!("Example: `{value}`.")));
    notes.extend(shape.fault.iter().map(|_| "Part of its schema could not be read.".into()));
    notes
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
