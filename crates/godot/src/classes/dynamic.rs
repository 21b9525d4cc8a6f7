//! Properties that an object makes up as it goes, and that no list of its class has.

/// Each line has a class, a pattern, a type, and perhaps the property that counts the items.
/// In a pattern, `#` is a number and `*` is anything. The type `?` is not known, so its values must be tagged.
const TABLE: &str = include_str!("dynamic.txt");

pub(crate) struct Dynamic {
    pub(crate) type_name: &'static str,
    pub(crate) count: Option<&'static str>,
    /// Whether the line names just this property. It then corrects what the class lists.
    pub(crate) is_exact: bool,
}

/// The made-up property `key` of exactly this class.
pub(crate) fn dynamic(class: &str, key: &str) -> Option<Dynamic> {
    TABLE.lines().filter(|line| line.starts_with(class)).find_map(|line| {
        let mut words = line.split_whitespace();
        let pattern = words
            .next()
            .filter(|own| *own == class)
            .and(words.next())
            .filter(|pattern| is_match(pattern, key))?;
        Some(Dynamic { type_name: words.next()?, count: words.next(), is_exact: pattern == key })
    })
}

pub(crate) fn is_match(pattern: &str, key: &str) -> bool {
    let Some(at) = pattern.find(['#', '*']) else { return pattern == key };
    let (Some(rest), after) = (key.strip_prefix(&pattern[..at]), &pattern[at + 1..]) else { return false };
    if pattern[at..].starts_with('#') {
        let tail = rest.trim_start_matches(|character: char| character.is_ascii_digit());
        tail.len() < rest.len() && is_match(after, tail)
    } else {
        (0..=rest.len()).filter_map(|end| rest.get(end..)).any(|tail| is_match(after, tail))
    }
}
