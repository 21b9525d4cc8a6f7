//! The operator's secrets for a document's security schemes, and the operations that are sent them.

mod oauth;

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderName, header};
use secrecy::{ExposeSecret, SecretString};
use toolyard_mcp::Failure;
use toolyard_openapi::{Document, Location, Operation, Request, Scheme};
use url::{Url, form_urlencoded};

use self::oauth::Client;
use crate::{
    ApiOrigin, Error, Options,
    credentials::{self, sensitive},
    upstream::Upstream,
};

/// The secret for one of a document's security schemes: a key or token, `user:password` for Basic, or
/// `client_id:client_secret` for OAuth's client credentials.
#[derive(Clone, Debug)]
pub struct SchemeSecret {
    /// The scheme's name in the document.
    pub scheme: String,
    /// The secret.
    pub secret: SecretString,
}

/// One thing that is added to a request.
#[derive(Clone)]
pub(crate) enum Proof {
    Fixed { place: Location, name: String, value: SecretString },
    Token(Arc<Client>),
}

/// Makes the proofs of one document's operations. Those that need the same token share it.
pub(crate) struct Prover<'a> {
    document: &'a Document,
    options: &'a Options,
    clients: Vec<Arc<Client>>,
}

/// Fails if a secret is for a scheme that no document has.
pub(crate) fn check_names(documents: &[&Document], options: &Options) -> Result<(), Error> {
    let known: Vec<_> =
        documents.iter().flat_map(|document| document.schemes()).map(|(name, _)| name).collect();
    match options.secrets.iter().find(|given| !known.contains(&given.value.scheme.as_str())) {
        Some(given) => Err(Error::Scheme {
            scheme: given.value.scheme.clone(),
            fault: format!("no document has it; they have [{}]", known.join(", ")),
        }),
        None => Ok(()),
    }
}

impl<'a> Prover<'a> {
    pub(crate) fn new(document: &'a Document, options: &'a Options) -> Self {
        Self { document, options, clients: Vec::new() }
    }

    /// Those of the first requirement that there are secrets for. If the document has none, of all secrets.
    pub(crate) fn proofs(&mut self, operation: &Operation, base: &Url) -> Result<Vec<Proof>, Error> {
        let (options, document) = (self.options, self.document);
        if options.secrets.is_empty() {
            return Ok(Vec::new());
        }
        let origin = ApiOrigin::of(base);
        let secret = |name: &str| {
            let mut own =
                options.secrets.iter().filter(|one| one.origin.as_ref().is_none_or(|one| *one == origin));
            own.rfind(|one| one.value.scheme == name).map(|one| &one.value.secret)
        };
        let all = || {
            let given = document.schemes().filter(|(name, _)| secret(name).is_some());
            vec![given.map(|(name, _)| (name.into(), Vec::new())).collect()]
        };
        let met = (document.requirements(operation).unwrap_or_else(all).into_iter())
            .find(|needed| !needed.is_empty() && needed.iter().all(|(name, _)| secret(name).is_some()));
        let mut proofs = Vec::new();
        for (name, scopes) in met.unwrap_or_default() {
            let scheme = document.schemes().find(|(own, _)| *own == name).map(|(_, scheme)| scheme);
            if let Some((scheme, secret)) = scheme.zip(secret(&name)) {
                let proof = self.proof(scheme, secret, &scopes.join(" "), base);
                proofs
                    .push(proof.map_err(|fault| Error::Scheme { scheme: name.into(), fault: fault.into() })?);
            }
        }
        Ok(proofs)
    }

    fn proof(
        &mut self,
        scheme: Scheme,
        secret: &SecretString,
        scope: &str,
        base: &Url,
    ) -> Result<Proof, &'static str> {
        let text = secret.expose_secret();
        let authorization = |value: String| Proof::Fixed {
            place: Location::Header,
            name: header::AUTHORIZATION.to_string(),
            value: value.into(),
        };
        Ok(match scheme {
            Scheme::Key(Location::Cookie, _) if text.contains([';', ' ']) => {
                return Err("a cookie cannot hold a space or a semicolon");
            }
            Scheme::Key(place, name) => Proof::Fixed { place, name: name.into(), value: secret.clone() },
            Scheme::Bearer => authorization(format!("Bearer {text}")),
            Scheme::Basic if text.contains(':') => authorization(basic(text)),
            Scheme::Basic => return Err("its secret must have the form user:password"),
            Scheme::ClientCredentials(written) => {
                let (id, password) =
                    text.split_once(':').ok_or("its secret must have the form client_id:client_secret")?;
                let url = match &self.options.token_url {
                    Some(given) => given.0.clone(),
                    None => token_url(base, &written)?,
                };
                let client = Client::new(url, id, password, scope);
                let known = self.clients.iter().find(|known| known.is_same(&client)).cloned();
                Proof::Token(known.unwrap_or_else(|| Arc::clone(self.clients.push_mut(Arc::new(client)))))
            }
            Scheme::Other => return Err("only API keys, Basic, bearers and OAuth are supported"),
        })
    }
}

fn basic(pair: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(pair))
}

fn escaped(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// A document does not get to send the secret over plain HTTP to another machine than the API's.
fn token_url(base: &Url, written: &str) -> Result<Url, &'static str> {
    let url = base.join(written).map_err(|_| "its tokenUrl is not a URL; give --token-url")?;
    match url.scheme() == "https"
        || url.scheme() == "http" && (toolyard_client::is_loopback(&url) || url.host() == base.host())
    {
        true => Ok(url),
        false => Err("its tokenUrl is not HTTPS; give --token-url if you mean to use it"),
    }
}

impl Proof {
    /// Whether it fills this parameter, which is then no input.
    pub(crate) fn fills(&self, location: Location, parameter: &str) -> bool {
        matches!(self, Self::Fixed { place, name, .. } if *place == location
            && (name == parameter || location == Location::Header && name.eq_ignore_ascii_case(parameter)))
    }

    /// Adds it to a request, and returns what was sent. A token equal to `refused` is renewed first.
    pub(crate) async fn add(
        &self,
        request: &mut Request,
        upstream: &Upstream,
        refused: &[SecretString],
    ) -> Result<SecretString, Failure> {
        let unfit = || Failure::new("the operator's credential is not valid in a header");
        let (place, name, value) = match self {
            Self::Fixed { place, name, value } => (place, name, value),
            Self::Token(client) => {
                let token = client.token(upstream, refused).await?;
                request.headers.insert(header::AUTHORIZATION, credentials::bearer(&token).ok_or_else(unfit)?);
                return Ok(token);
            }
        };
        let text = value.expose_secret();
        match place {
            Location::Query => _ = request.url.query_pairs_mut().append_pair(name, text),
            Location::Cookie => {
                let others = request.headers.get(header::COOKIE).and_then(|own| own.to_str().ok());
                let cookies =
                    format!("{name}={text}{}", others.map(|own| format!("; {own}")).unwrap_or_default());
                request.headers.insert(header::COOKIE, sensitive(&cookies).ok_or_else(unfit)?);
            }
            _ => _ = request.headers.insert(HeaderName::try_from(name)?, sensitive(text).ok_or_else(unfit)?),
        }
        Ok(text
            .rsplit(' ')
            .next()
            .filter(|_| name.eq_ignore_ascii_case(header::AUTHORIZATION.as_str()))
            .unwrap_or(text)
            .into())
    }
}
