//! Which API gets which of the operator's headers and tokens, and the caller's bearer.

use std::{borrow::Cow, collections::BTreeSet, fmt, str::FromStr, sync::Arc};

use foldhash::HashMap;
use http::{HeaderMap, HeaderName, HeaderValue, header};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::{BaseUrl, Error, Options};

/// A scheme, host and port.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ApiOrigin(String);

impl ApiOrigin {
    pub(crate) fn of(url: &Url) -> Self {
        Self(url.origin().ascii_serialization())
    }
}

impl FromStr for ApiOrigin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse()? {
            BaseUrl(url) if url.path() == "/" && url.query().is_none() => Ok(Self::of(&url)),
            _ => Err("an origin is a scheme, a host and perhaps a port, with no path"),
        }
    }
}

impl fmt::Display for ApiOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A value for one API, written `https://api.example.com=VALUE`, or for the only API there is.
#[derive(Clone, Debug)]
pub struct Scoped<T> {
    /// The API that it is for.
    pub origin: Option<ApiOrigin>,
    /// The value.
    pub value: T,
}

impl<T: FromStr<Err: fmt::Display>> FromStr for Scoped<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let scoped =
            text.split_once('=').filter(|_| text.starts_with("http://") || text.starts_with("https://"));
        let origin = scoped.map(|(origin, _)| origin.parse()).transpose()?;
        let value =
            scoped.map_or(text, |(_, value)| value).parse().map_err(|error: T::Err| error.to_string())?;
        Ok(Self { origin, value })
    }
}

/// A header, written `Name: value`. Its value is never shown.
#[derive(Clone, Debug)]
pub struct Header {
    name: HeaderName,
    value: HeaderValue,
}

impl FromStr for Header {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, value) = text.split_once(':').ok_or("it must have the form \"Name: value\"")?;
        let name: HeaderName =
            name.trim().parse().map_err(|_| "what stands before the colon is not a header name")?;
        if [header::CONTENT_LENGTH, header::TRANSFER_ENCODING].contains(&name) {
            return Err("that header depends on each request's body");
        }
        Ok(Self { name, value: sensitive(value.trim()).ok_or("its value holds a control character")? })
    }
}

/// Whether a header's or parameter's name suggests a credential.
pub(crate) fn sounds_secret(name: &str) -> bool {
    const SIGNS: [&str; 10] =
        ["auth", "cookie", "credential", "jwt", "key", "pass", "secret", "session", "sig", "token"];
    SIGNS.iter().any(|sign| name.to_ascii_lowercase().contains(sign))
}

/// The parameters of a base URL that look like credentials.
pub(crate) fn keys_in(base: &Url) -> impl Iterator<Item = (Cow<'_, str>, Cow<'_, str>)> {
    base.query_pairs().filter(|(name, _)| sounds_secret(name))
}

impl Header {
    /// Whether it looks as if it opens the API, going by its name and the documents' `key_headers`.
    pub(crate) fn is_credential(&self, key_headers: &[String]) -> bool {
        let name = self.name.as_str();
        sounds_secret(name)
            || key_headers.iter().any(|key| key.eq_ignore_ascii_case(name))
            || ["Bearer ", "Basic "].iter().any(|scheme| self.value.as_bytes().starts_with(scheme.as_bytes()))
    }

    /// The parts of its value that also look like keys. A user's name, say, belongs in answers.
    fn secrets(&self, key_headers: &[String]) -> Vec<SecretString> {
        let value = self.value.to_str().ok().filter(|_| self.is_credential(key_headers)).unwrap_or_default();
        let parts = value.split([' ', ';']).map(|part| match part.split_once('=') {
            Some((_, value)) if self.name == header::COOKIE => value,
            _ => part,
        });
        parts
            .filter(|part| part.len() >= 8 && part.contains(|c: char| c.is_ascii_digit()))
            .map(Into::into)
            .collect()
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }
}

pub(crate) fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_bytes(text.as_bytes()).ok()?;
    value.set_sensitive(true);
    Some(value)
}

pub(crate) fn bearer(token: &SecretString) -> Option<HeaderValue> {
    sensitive(&format!("Bearer {}", token.expose_secret()))
}

/// What one origin is sent.
#[derive(Debug, Default)]
pub(crate) struct Credentials {
    pub(crate) headers: HeaderMap,
    /// Those among the headers that no answer may repeat.
    pub(crate) secrets: Vec<SecretString>,
    pub(crate) takes_callers_bearer: bool,
}

/// Hands out the credentials in `options`. `sources` holds the origins of each source's operations.
pub(crate) fn assign(
    sources: &[BTreeSet<ApiOrigin>],
    key_headers: &[String],
    options: &Options,
) -> Result<HashMap<ApiOrigin, Arc<Credentials>>, Error> {
    let origins: BTreeSet<&ApiOrigin> = sources.iter().flatten().collect();
    let is_one_api = sources.iter().all(|source| *source == sources[0]);
    let known = || origins.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let scopes = (options.headers.iter().map(|header| ("--header", header.origin.as_ref())))
        .chain(options.tokens.iter().map(|token| ("--token-env", token.origin.as_ref())))
        .chain(options.secrets.iter().map(|secret| ("--auth-env", secret.origin.as_ref())))
        .chain(options.bearer_origins.iter().map(|origin| ("--bearer-origin", Some(origin))));
    for (flag, scope) in scopes {
        match scope {
            None if !is_one_api => return Err(Error::Unscoped { flag, origins: known() }),
            Some(origin) if !origins.contains(origin) => {
                return Err(Error::UnknownOrigin { flag, origin: origin.clone(), origins: known() });
            }
            _ => {}
        }
    }
    let credentials = |origin: &ApiOrigin| -> Result<_, Error> {
        let applies = |scope: &Option<ApiOrigin>| scope.as_ref().is_none_or(|scope| scope == origin);
        let (mut headers, mut secrets) = (HeaderMap::new(), Vec::new());
        for Scoped { value: header, .. } in options.headers.iter().filter(|header| applies(&header.origin)) {
            headers.insert(header.name.clone(), header.value.clone());
            secrets.extend(header.secrets(key_headers));
        }
        if let Some(token) = options.tokens.iter().rfind(|token| applies(&token.origin)) {
            headers.insert(header::AUTHORIZATION, bearer(&token.value).ok_or(Error::Token)?);
            secrets.push(token.value.clone());
        }
        let is_meant =
            options.bearer_origins.contains(origin) || (is_one_api && options.bearer_origins.is_empty());
        Ok(Arc::new(Credentials {
            headers,
            secrets,
            takes_callers_bearer: is_meant && options.tokens.is_empty() && options.secrets.is_empty(),
        }))
    };
    origins.iter().map(|&origin| Ok((origin.clone(), credentials(origin)?))).collect()
}
