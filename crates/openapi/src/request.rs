//! An operation and a caller's values, as an HTTP request.

mod body;
mod file;
mod multipart;
mod style;
mod template;

use http::{HeaderMap, HeaderName, HeaderValue, Method, header};
use serde_json::Value;
use url::Url;

pub(crate) use self::{
    file::{file_shape, named_file_shape},
    template::Template,
};
use crate::{BodyFormat, Location, Operation, Parameter};

/// What a caller gives an operation.
#[derive(Debug, Default)]
pub struct Values {
    /// By position in [`Operation::parameters`]. Null is the same as absent.
    pub parameters: Vec<Option<Value>>,
    /// A value of the body's [`shape`](crate::Body::shape).
    pub body: Option<Value>,
}

/// A request, ready to send.
#[derive(Clone, Debug)]
pub struct Request {
    /// The method.
    pub method: Method,
    /// The whole URL.
    pub url: Url,
    /// `Content-Type`, `Cookie` and the header parameters.
    pub headers: HeaderMap,
    /// The body, if there is one.
    pub body: Option<bytes::Bytes>,
}

/// A value that cannot be sent so that the API reads it back the same.
#[derive(Debug, thiserror::Error)]
#[error("{name} {reason}")]
pub struct InvalidValue {
    name: String,
    reason: Reason,
}

#[derive(Debug, thiserror::Error)]
enum Reason {
    #[error("is required")]
    Missing,
    #[error("must not be empty, since it is part of the path")]
    EmptySegment,
    #[error("is required, and an empty one cannot be sent")]
    Void,
    #[error("holds a character that {0} does not have")]
    Charset(&'static str),
    #[error("must not make a path segment of \".\" or \"..\", which would address another resource")]
    DotSegment,
    #[error("must not hold control characters")]
    Control,
    #[error("has an item that holds {0:?}, which the API would read as a separator")]
    Separator(char),
    #[error("must be an object")]
    NotObject,
    #[error("must be a string")]
    NotText,
    #[error("must be a file in base64: {0}")]
    NotFile(String),
    #[error("has a media type that is not valid")]
    MediaType,
    #[error("makes a URL that is not valid")]
    Url,
}

impl Reason {
    fn about(self, name: &str) -> InvalidValue {
        InvalidValue { name: name.into(), reason: self }
    }
}

impl Operation {
    /// The request for `values`, to the API at `base`. Values are not checked against their schemas.
    pub fn request(&self, base: &Url, values: &Values) -> Result<Request, InvalidValue> {
        let given = || {
            let pairs = self.parameters.iter().zip(&values.parameters);
            pairs.filter_map(|(parameter, value)| {
                Some((parameter, value.as_ref().filter(|value| !value.is_null())?))
            })
        };
        let mut url = String::with_capacity(base.as_str().len() + self.path.len() + 64);
        url.push_str(base[..url::Position::AfterPath].trim_end_matches('/'));
        let mut query = style::Pairs::query();
        base.query().into_iter().for_each(|fixed| query.push_written(fixed));
        self.template.expand(&mut url, &mut query, |location, name| {
            given().find(|(parameter, _)| parameter.location == location && parameter.name == name)
        })?;

        let (mut cookies, mut headers) = (style::Pairs::cookies(), HeaderMap::new());
        for (parameter, value) in given() {
            let Parameter { name, serialization, .. } = parameter;
            let value = &*style::unnested(value, *serialization).map_err(|reason| reason.about(name))?;
            match parameter.location {
                Location::Path => Ok(()),
                // An empty list leaves no trace, and a DELETE without its filter may take everything.
                Location::Query | Location::Cookie
                    if parameter.required && style::is_void(value, *serialization) =>
                {
                    Err(Reason::Void)
                }

                Location::Query => query.push(name, value, *serialization),
                Location::QueryString => query.push_whole(value, *serialization),
                Location::Cookie => cookies.push(name, value, *serialization),
                Location::Header => style::header(value, *serialization)
                    .and_then(|text| append(&mut headers, HeaderName::try_from(name.as_str()).ok(), &text)),
            }
            .map_err(|reason| reason.about(name))?;
        }
        if !query.text.is_empty() {
            url.push('?');
            url.push_str(&query.text);
        }
        if !cookies.text.is_empty() {
            // A document may declare the header itself as well, and only one may be sent.
            if let Some(declared) = headers.remove(header::COOKIE) {
                cookies.push_written(&String::from_utf8_lossy(declared.as_bytes()));
            }
            append(&mut headers, Some(header::COOKIE), &cookies.text)
                .map_err(|reason| reason.about("a cookie"))?;
        }

        let mut bytes = None;
        if let Some((body, value)) = self.body.as_ref().zip(values.body.as_ref()) {
            let (media_type, written) = body.write(value)?;
            // A header parameter may name another type, but cannot know a multipart boundary.
            if body.format == BodyFormat::Multipart || !headers.contains_key(header::CONTENT_TYPE) {
                let media_type =
                    HeaderValue::from_str(&media_type).map_err(|_| Reason::MediaType.about("the body"))?;
                headers.insert(header::CONTENT_TYPE, media_type);
            }
            bytes = Some(written.into());
        }
        let url = Url::parse(&url).map_err(|_| Reason::Url.about("a parameter"))?;
        Ok(Request { method: self.method.clone(), url, headers, body: bytes })
    }
}

fn append(headers: &mut HeaderMap, name: Option<HeaderName>, text: &str) -> Result<(), Reason> {
    let value = HeaderValue::from_bytes(text.as_bytes()).map_err(|_| Reason::Control)?;
    headers.extend(name.map(|name| (name, value)));
    Ok(())
}
