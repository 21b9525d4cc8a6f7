//! Writing a value as Godot 4 does.

use std::fmt::{self, Display, Formatter, Write};

use super::Value;

/// A value, in a file with these line ends.
#[derive(Clone, Copy)]
pub(crate) struct Written<'v> {
    pub(crate) value: &'v Value,
    pub(crate) newline: &'static str,
}

impl Written<'_> {
    /// A value inside this one. Godot ends the line after an object.
    fn of(self, value: &Value) -> impl Display {
        let end = if matches!(value, Value::Object(..)) { self.newline } else { "" };
        fmt::from_fn(move |f| write!(f, "{}{end}", Written { value, newline: self.newline }))
    }
}

impl Display for Written<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let newline = self.newline;
        match self.value {
            Value::Null => f.write_str("null"),
            Value::Bool(flag) => flag.fmt(f),
            Value::Int(number) => number.fmt(f),
            Value::Float(number) => {
                // Godot keeps most floats in 32 bits, and writes those with fewer digits.
                let text = if f64::from(*number as f32) == *number {
                    decimal(*number as f32)
                } else {
                    decimal(*number)
                };
                write!(f, "{text}{}", if text.contains(['.', 'e', 'n']) { "" } else { ".0" })
            }
            // Godot would keep the CR of a line break inside a string, so with CRLF the break is escaped.
            Value::String(text) => quoted(text, if newline == "\n" { &[] } else { &['\n'] }).fmt(f),
            Value::Name(name) => write!(f, "&{}", quoted(name, IN_NAMES)),
            Value::Class(name) => name.fmt(f),
            Value::Array(items) => write!(f, "[{}]", joined(items, ", ", |f, item| self.of(item).fmt(f))),
            Value::Dictionary(entries) if entries.is_empty() => f.write_str("{}"),
            Value::Dictionary(entries) => {
                let separator = format!(",{newline}");
                write!(
                    f,
                    "{{{newline}{}{newline}}}",
                    joined(entries, &separator, |f, (key, value)| write!(
                        f,
                        "{}: {}",
                        self.of(key),
                        self.of(value)
                    ))
                )
            }
            Value::Call(name, arguments) => write!(
                f,
                "{name}({})",
                joined(arguments, ", ", |f, argument| match argument {
                    Value::Float(number) if name == "PackedFloat64Array" => decimal(*number).fmt(f),
                    Value::Float(number) => decimal(*number as f32).fmt(f),
                    Value::String(text) => quoted(text, IN_NAMES).fmt(f),
                    other => self.of(other).fmt(f),
                })
            ),
            Value::Object(class, properties) => {
                write!(
                    f,
                    "Object({class},{})",
                    joined(properties, ",", |f, (name, value)| write!(
                        f,
                        "{}:{}",
                        quoted(name, IN_NAMES),
                        self.of(value)
                    ))
                )
            }
            Value::Typed(types, content) => {
                let name = if matches!(**content, Value::Dictionary(_)) { "Dictionary" } else { "Array" };
                write!(
                    f,
                    "{name}[{}]({})",
                    joined(types, ", ", |f, member| self.of(member).fmt(f)),
                    self.of(content)
                )
            }
        }
    }
}

/// What names, paths and the strings of packed arrays escape, and other strings do not.
const IN_NAMES: &[char] = &['\n', '\t', '\''];

fn joined<'i, T>(
    items: &'i [T],
    separator: &'i str,
    each: impl Fn(&mut Formatter<'_>, &T) -> fmt::Result + 'i,
) -> impl Display + 'i {
    fmt::from_fn(move |f| {
        items.iter().enumerate().try_for_each(|(at, item)| {
            f.write_str(if at == 0 { "" } else { separator }).and_then(|()| each(f, item))
        })
    })
}

/// Text in quotes, with the characters in `also` escaped besides those that always are.
pub(crate) fn quoted<'t>(text: &'t str, also: &'t [char]) -> impl Display + 't {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        text.chars().try_for_each(|character| match character {
            _ if matches!(character, '"' | '\\' | '\r') || also.contains(&character) => {
                character.escape_default().fmt(f)
            }
            // Godot takes a raw one for the end of the file.
            '\0' => f.write_str("\\u0000"),
            _ => f.write_char(character),
        })?;
        f.write_char('"')
    })
}

/// The fewest digits that read back as `number`, with an exponent if it is tiny or huge.
fn decimal(number: impl Display + fmt::LowerExp) -> String {
    let scientific = format!("{number:e}");
    match scientific
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some(("-0", _)) => "0".into(),
        Some((_, exponent)) if (-4..15).contains(&exponent) => number.to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        // Every Godot 4 reads this, and only the later ones `-inf`.
        None if scientific == "-inf" => "inf_neg".into(),
        None => scientific.to_lowercase(),
    }
}
