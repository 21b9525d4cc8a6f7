//! The response headers that tell a model how to page, and when to come back.

use http::{HeaderMap, header};
use url::{Url, form_urlencoded};

use crate::credentials::keys_in;

const PAGING: [&str; 6] = ["link", "retry-after", "x-total-count", "x-total", "x-next-page", "x-next-cursor"];
/// Shown only once the first has run out, since some APIs send them with every answer.
const QUOTAS: [[&str; 2]; 2] =
    [["x-ratelimit-remaining", "x-ratelimit-reset"], ["ratelimit-remaining", "ratelimit-reset"]];
const MAX_LINES: usize = 12;
const MAX_LINE_BYTES: usize = 4096;

/// A line for each. `base` is the API's base URL.
pub(crate) fn of(headers: &HeaderMap, base: &Url) -> Option<String> {
    let spent = QUOTAS.into_iter().filter(|[left, _]| headers.get(*left).is_some_and(|left| left == "0"));
    let lines = PAGING.into_iter().chain(spent.flatten()).flat_map(|name| {
        let values = headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
        values.filter(|value| value.len() <= MAX_LINE_BYTES).map(move |value| match name == header::LINK {
            true => format!("{name}: {}", without_secrets(value, base)),
            false => format!("{name}: {value}"),
        })
    });
    Some(lines.take(MAX_LINES).collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
}

/// Links repeat the request's query, and with it a key that the operator put in the base URL.
fn without_secrets(links: &str, base: &Url) -> String {
    let is_secret = |pair: &&str| {
        form_urlencoded::parse(pair.as_bytes()).any(|(name, _)| keys_in(base).any(|(own, _)| own == name))
    };
    let clean = |link: &str| match link.strip_suffix('>').and_then(|link| link.split_once('?')) {
        Some((start, query)) => {
            let kept: Vec<_> = query.split('&').filter(|pair| !is_secret(pair)).collect();
            format!("{start}?{}>", kept.join("&"))
        }
        None => link.into(),
    };
    links.split_inclusive('>').map(clean).collect()
}
