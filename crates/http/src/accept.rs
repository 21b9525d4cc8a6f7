//! The `Accept` header, read leniently: many clients name only one of the two types, or neither.

use http::{HeaderMap, StatusCode, header};

use crate::refusal::Refusal;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Accepts {
    pub(crate) json: bool,
    /// Only if named. A script that takes anything is not expecting a stream.
    pub(crate) events: bool,
}

impl Accepts {
    pub(crate) fn read(headers: &HeaderMap) -> Result<Self, Refusal> {
        let values = headers.get_all(header::ACCEPT).into_iter().filter_map(|value| value.to_str().ok());
        let (mut json, mut wildcard, mut events, mut stated) = (None, false, false, false);
        for range in values.flat_map(|value| value.split(',')).filter(|range| !range.trim().is_empty()) {
            let mut parts = range.split(';').map(str::trim);
            let media_type = parts.next().unwrap_or_default();
            let wanted =
                !parts.any(|part| part.strip_prefix("q=").is_some_and(|weight| weight.parse() == Ok(0.0)));
            let is = |names: &[&str]| names.iter().any(|name| media_type.eq_ignore_ascii_case(name));
            json = is(&["application/json"]).then_some(wanted).or(json);
            wildcard |= wanted && is(&["*/*", "application/*"]);
            events |= wanted && is(&["text/event-stream", "text/*"]);
            stated = true;
        }
        match json.unwrap_or(wildcard || !stated) {
            false if !events => Err(Refusal::new(
                StatusCode::NOT_ACCEPTABLE,
                "Accept must admit application/json or text/event-stream",
            )),
            json => Ok(Self { json, events }),
        }
    }
}
