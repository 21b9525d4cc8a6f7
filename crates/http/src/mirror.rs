//! Since 2026-07-28 headers repeat the version, method and name in the body, so that gateways can
//! route on them. They must agree, or a gateway could be shown one call while another runs.

use std::borrow::Cow;

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, HeaderName};
use toolyard_mcp::{Request, Revision, model::ErrorData};

pub(crate) const VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");

/// The revision that the headers name.
pub(crate) fn revision(headers: &HeaderMap) -> Result<Option<Revision>, ErrorData> {
    headers
        .get(VERSION)
        .map(|value| Revision::parse(String::from_utf8_lossy(value.as_bytes()).trim()))
        .transpose()
}

pub(crate) fn check(headers: &HeaderMap, request: &Request) -> Result<(), ErrorData> {
    let Some(version) = request.declared_version() else { return Ok(()) };
    agree(headers, &VERSION, version)?;
    if !Revision::parse(version)?.is_stateless() {
        return Ok(());
    }
    agree(headers, &METHOD, request.method())?;
    match (request.method(), request.target()) {
        ("tools/call" | "prompts/get" | "resources/read", Some(target)) => agree(headers, &NAME, target),
        _ => Ok(()),
    }
}

fn agree(headers: &HeaderMap, name: &HeaderName, in_body: &str) -> Result<(), ErrorData> {
    let mut values = headers.get_all(name).into_iter().map(|value| decode(value.as_bytes())).peekable();
    let problem = match values.peek() {
        None => "is missing",
        Some(_) => match values.all(|value| value.as_deref() == Some(in_body.as_bytes())) {
            true => return Ok(()),
            false => "does not match the body",
        },
    };
    Err(ErrorData::header_mismatch(format!("the {name} header {problem}"), None))
}

fn decode(value: &[u8]) -> Option<Cow<'_, [u8]>> {
    match value.strip_prefix(b"=?base64?").and_then(|rest| rest.strip_suffix(b"?=")) {
        Some(encoded) => BASE64_STANDARD.decode(encoded).ok().map(Cow::Owned),
        None => Some(value.into()),
    }
}
