//! Reading a value.

use super::Value;
use crate::{MAX_NESTING, cursor::Cursor, error::Result};

/// The constructors that Godot refuses with any other count of numbers.
const COUNTS: [(&str, usize); 16] = [
    ("Vector2", 2),
    ("Vector2i", 2),
    ("Vector3", 3),
    ("Vector3i", 3),
    ("Vector4", 4),
    ("Vector4i", 4),
    ("Rect2", 4),
    ("Rect2i", 4),
    ("Plane", 4),
    ("Quaternion", 4),
    ("Color", 4),
    ("AABB", 6),
    ("Transform2D", 6),
    ("Basis", 9),
    ("Transform3D", 12),
    ("Projection", 16),
];

pub(crate) fn value(cursor: &mut Cursor<'_>) -> Result<Value> {
    nested(cursor, 0)
}

fn nested(cursor: &mut Cursor<'_>, depth: usize) -> Result<Value> {
    cursor.trivia();
    if depth > MAX_NESTING {
        return Err(cursor.error(format!("values are nested more than {MAX_NESTING} deep")));
    }
    let inner = |cursor: &mut Cursor<'_>| nested(cursor, depth + 1);
    match cursor.rest().as_bytes() {
        [b'"', ..] => string(cursor).map(Value::String),
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => number(cursor),
        _ if cursor.eat("&") || cursor.eat("@") => string(cursor).map(Value::Name),
        _ if cursor.eat("#") => color(cursor),
        _ if cursor.eat("[") => list(cursor, "]", inner).map(Value::Array),
        _ if cursor.eat("{") => {
            list(cursor, "}", |cursor| Ok((inner(cursor)?, cursor.expect(":").and_then(|()| inner(cursor))?)))
                .map(Value::Dictionary)
        }
        _ if cursor.eat("-inf") => Ok(Value::Float(f64::NEG_INFINITY)),
        _ => worded(cursor, inner),
    }
}

/// A value that starts with a word.
fn worded(cursor: &mut Cursor<'_>, inner: impl Fn(&mut Cursor<'_>) -> Result<Value>) -> Result<Value> {
    let start = *cursor;
    Ok(match word(cursor) {
        "" => return Err(cursor.expected("a value")),
        "null" | "nil" => Value::Null,
        "true" => Value::Bool(true),
        "false" => Value::Bool(false),
        "inf" => Value::Float(f64::INFINITY),
        "inf_neg" => Value::Float(f64::NEG_INFINITY),
        "nan" => Value::Float(f64::NAN),
        name @ ("Array" | "Dictionary") => {
            cursor.expect("[")?;
            let types = list(cursor, "]", |cursor| member_type(cursor, &inner))?;
            let content = cursor.expect("(").and_then(|()| inner(cursor))?;
            cursor.expect(")")?;
            if !matches!(
                (name, types.len(), &content),
                ("Array", 1, Value::Array(_)) | ("Dictionary", 2, Value::Dictionary(_))
            ) {
                return Err(
                    start.error("a typed collection is written `Array[T]([…])` or `Dictionary[K, V]({…})`")
                );
            }
            Value::Typed(types, Box::new(content))
        }
        "Object" => {
            cursor.expect("(")?;
            cursor.trivia();
            let class = word(cursor).into();
            cursor.expect(",")?;
            Value::Object(
                class,
                list(cursor, ")", |cursor| {
                    Ok((string(cursor)?, cursor.expect(":").and_then(|()| inner(cursor))?))
                })?,
            )
        }
        name => {
            cursor.expect("(").map_err(|_| start.expected("a value"))?;
            let arguments = list(cursor, ")", inner)?;
            let are_numbers =
                arguments.iter().all(|argument| matches!(argument, Value::Int(_) | Value::Float(_)));
            if let Some((_, count)) = COUNTS
                .iter()
                .find(|(known, count)| *known == name && (*count != arguments.len() || !are_numbers))
            {
                return Err(start.error(format!("{name} takes {count} numbers")));
            }
            Value::Call(name.into(), arguments)
        }
    })
}

fn word<'t>(cursor: &mut Cursor<'t>) -> &'t str {
    cursor.take_while(|character| character.is_ascii_alphanumeric() || character == '_')
}

fn member_type(cursor: &mut Cursor<'_>, inner: impl Fn(&mut Cursor<'_>) -> Result<Value>) -> Result<Value> {
    let mut ahead = *cursor;
    match word(&mut ahead) {
        "" | "ExtResource" | "SubResource" | "Resource" if ahead.expect("(").is_ok() => inner(cursor),
        "" => Err(cursor.expected("a type")),
        _ => Ok(Value::Class(word(cursor).into())),
    }
}

/// Items with commas between them and perhaps after, up to `end`.
fn list<T>(
    cursor: &mut Cursor<'_>,
    end: &str,
    mut item: impl FnMut(&mut Cursor<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    loop {
        cursor.trivia();
        if cursor.eat(end) {
            return Ok(items);
        }
        items.push(item(cursor)?);
        cursor.trivia();
        if !cursor.eat(",") && !cursor.rest().starts_with(end) {
            return Err(cursor.expected(format_args!("`,` or `{end}`")));
        }
    }
}

fn number(cursor: &mut Cursor<'_>) -> Result<Value> {
    let start = *cursor;
    let text = cursor.take_while(|character| matches!(character, '0'..='9' | '.' | 'e' | 'E' | '+' | '-'));
    // Inside a constructor, a whole number may be a float of any size, or a negative zero.
    let whole = text.parse().ok().filter(|_| text != "-0").map(Value::Int);
    whole.or_else(|| text.parse().ok().map(Value::Float)).ok_or_else(|| start.expected("a number"))
}

/// `#rrggbb`, and its kin with an alpha or with one digit for each.
fn color(cursor: &mut Cursor<'_>) -> Result<Value> {
    let (start, digits) = (*cursor, cursor.take_while(|character| character.is_ascii_hexdigit()));
    let (width, full) = match digits.len() {
        3 | 4 => (1, 15.0),
        6 | 8 => (2, 255.0),
        _ => return Err(start.expected("a colour's 3, 4, 6 or 8 digits")),
    };
    let channel = |at: usize| {
        digits.get(at * width..(at + 1) * width).and_then(|digits| u8::from_str_radix(digits, 16).ok())
    };
    Ok(Value::numbers("Color", (0..4).map(|at| channel(at).map_or(1.0, |level| f64::from(level) / full))))
}

pub(crate) fn string(cursor: &mut Cursor<'_>) -> Result<String> {
    cursor.expect("\"")?;
    let (start, mut text) = (*cursor, String::new());
    let unclosed = || start.error("this string is never closed");
    loop {
        text += cursor.advance(memchr::memchr2(b'"', b'\\', cursor.rest().as_bytes()).ok_or_else(unclosed)?);
        if cursor.advance(1) == "\"" {
            return Ok(text);
        }
        let escaped = cursor.rest().chars().next().ok_or_else(unclosed)?;
        cursor.advance(escaped.len_utf8());
        text.push(match escaped {
            'b' => '\u{8}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'u' | 'U' => code_point(cursor, if escaped == 'u' { 4 } else { 6 })?,
            other => other,
        });
    }
}

/// After `\u` or `\U`. A pair of UTF-16 halves makes one character.
fn code_point(cursor: &mut Cursor<'_>, length: usize) -> Result<char> {
    let start = *cursor;
    let digits = |cursor: &mut Cursor<'_>, length| {
        cursor.rest().get(..length).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
        u32::from_str_radix(cursor.advance(length), 16).ok()
    };
    let character = digits(cursor, length).and_then(|first| {
        char::from_u32(first).or_else(|| {
            let second = cursor.eat("\\u").then(|| digits(cursor, 4))??;
            char::decode_utf16([u16::try_from(first).ok()?, u16::try_from(second).ok()?]).next()?.ok()
        })
    });
    character.ok_or_else(|| start.expected(format_args!("a character's {length} hexadecimal digits")))
}
