//! Reading a file into sections, with every byte accounted for.

use crate::{
    Dialect, Document, Entry, Section,
    cursor::Cursor,
    document::Style,
    error::Result,
    value::{string, value},
};

pub(crate) fn document(text: &str, dialect: Dialect) -> Result<Document> {
    let is_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    let (style, cursor) =
        (Style { dialect, newline: if is_crlf { "\r\n" } else { "\n" } }, &mut Cursor::new(text));
    let (has_bom, mut sections) = (cursor.eat("\u{feff}"), Vec::<Section>::new());
    let (mut counted, mut line) = (*cursor, 1);
    loop {
        let before = cursor.trivia();
        line += memchr::memchr_iter(b'\n', cursor.since(counted).as_bytes()).count() as u32;
        counted = *cursor;
        if cursor.rest().is_empty() {
            return Ok(Document { style, has_bom, sections, end: before.into() });
        } else if cursor.rest().starts_with('[') {
            sections.push(Section { line, ..header(cursor, before, style)? });
            continue;
        } else if sections.is_empty() && dialect == Dialect::Resource {
            return Err(cursor.expected("`[gd_scene` or `[gd_resource`"));
        }
        let property = entry(cursor, before)?;
        let property = Entry { after: cursor.line_end().into(), line, ..property };
        match sections.last_mut() {
            Some(section) => section.properties.push(property),
            None => sections.push(Section { properties: vec![property], ..Section::new(style, "", "") }),
        }
    }
}

fn header(cursor: &mut Cursor<'_>, before: &str, style: Style) -> Result<Section> {
    let start = *cursor;
    cursor.advance(1);
    cursor.take_while(|character| character == ' ');
    let ends_tag = |character| {
        matches!(character, ']' | '\r' | '\n') || (character <= ' ' && style.dialect == Dialect::Resource)
    };
    if cursor.take_while(|character| !ends_tag(character)).is_empty() {
        return Err(cursor.expected("a section's name"));
    }
    let (opening, mut attributes) = (cursor.since(start), Vec::new());
    loop {
        let (last, space) = (*cursor, cursor.trivia());
        if cursor.eat("]") {
            cursor.line_end();
            return Ok(Section {
                before: before.into(),
                attributes,
                ..Section::new(style, opening, cursor.since(last))
            });
        } else if style.dialect == Dialect::Config
            || cursor.rest().is_empty()
            || cursor.rest().starts_with('[')
        {
            return Err(start.error("this header is never closed"));
        }
        attributes.push(entry(cursor, space)?);
    }
}

fn entry(cursor: &mut Cursor<'_>, before: &str) -> Result<Entry> {
    let start = *cursor;
    cursor.conflict().map_or(Ok(()), Err)?;
    let key: compact_str::CompactString = if cursor.rest().starts_with('"') {
        string(cursor)?.into()
    } else {
        // Godot leaves the spaces out of a key that is not quoted.
        cursor
            .take_while(|character| !matches!(character, '=' | '\n' | ';'))
            .chars()
            .filter(|&character| character > ' ')
            .collect()
    };
    cursor.take_while(|character| matches!(character, ' ' | '\t'));
    if !cursor.eat("=") {
        let hash = "`#` does not start a comment here, and Godot would lose the next property to it; use `;`";
        return Err(if key.starts_with('#') { start.error(hash) } else { start.expected("`key = value`") });
    }
    cursor.trivia();
    let (lead, from) = (cursor.since(start).into(), *cursor);
    value(cursor)?;
    Ok(Entry { before: before.into(), key, lead, text: cursor.since(from).into(), after: "".into(), line: 0 })
}
