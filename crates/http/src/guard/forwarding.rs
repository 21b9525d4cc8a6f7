//! Signs of a proxy that nobody announced, or of a credential in a URL.

use http::{HeaderMap, StatusCode, Uri};

use crate::refusal::Refusal;

pub(super) fn refuse_headers(headers: &HeaderMap) -> Result<(), Refusal> {
    let is_sign = |name: &str| matches!(name, "forwarded" | "x-real-ip") || name.starts_with("x-forwarded-");
    match headers.keys().find(|name| is_sign(name.as_str())) {
        Some(name) => {
            let reason = format!("this access mode refuses the {name} header; have the proxy leave it out");
            Err(Refusal::new(StatusCode::BAD_REQUEST, reason))
        }
        None => Ok(()),
    }
}

pub(super) fn refuse_query(uri: &Uri) -> Result<(), Refusal> {
    match uri.query() {
        None | Some("") => Ok(()),
        Some(_) => Err(Refusal::new(
            StatusCode::BAD_REQUEST,
            "the URL must have no query string; a token goes in a header",
        )),
    }
}
