//! Who a request is from.

use std::sync::Arc;

use hmac::{Hmac, KeyInit, Mac};
use http::{HeaderMap, HeaderValue, StatusCode, header};
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;
use subtle::ConstantTimeEq;
use toolyard_mcp::{Caller, Principal};

use crate::{Access, Oidc, refusal::Refusal};

/// The credential that a request must bring, as a bearer or in `x-mcp-token`.
#[derive(Clone, Debug)]
pub enum Credential {
    /// None. Everyone is one principal.
    None,
    /// None, but a bearer is handed to the toolset, unchecked, for the service behind it.
    PassOn,
    /// This token. Everyone who has it is one principal.
    Token(SecretString),
    /// A signed token from an OpenID Connect issuer. Each subject is a principal.
    Oidc(Oidc),
}

pub(super) struct Doorkeeper {
    credential: Credential,
    /// The caller when the credential does not tell callers apart. It is the same on every replica.
    anyone: Caller,
    /// With a key of this launch, so that a digest says nothing about a token.
    mac: Hmac<Sha256>,
}

impl Doorkeeper {
    pub(super) fn new(access: &Access) -> Self {
        let name = if matches!(access.credential, Credential::Token(_)) { "token" } else { "anonymous" };
        let key = uuid::Uuid::new_v4();
        Self {
            credential: access.credential.clone(),
            anyone: Caller::new(Principal::new(name), access.mode),
            mac: Hmac::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length"),
        }
    }

    pub(super) async fn identify(&self, headers: &HeaderMap) -> Result<Caller, Refusal> {
        match (&self.credential, bearer(headers)) {
            (Credential::None, _) | (Credential::PassOn, None) => Ok(self.anyone.clone()),
            (Credential::PassOn, Some(bearer)) => Ok(Caller {
                account: Principal::new(format!("bearer:{:016x}", self.digest(bearer))),
                bearer: Some(Arc::new(bearer.into())),
                ..self.anyone.clone()
            }),
            (Credential::Oidc(oidc), _) => {
                let (principal, expiry) = Box::pin(oidc.verify(presented(headers).next(), headers)).await?;
                Ok(Caller { expiry, ..Caller::new(principal, self.anyone.mode) })
            }
            (Credential::Token(token), _) if presented(headers).any(|given| is_same(given, token)) => {
                Ok(self.anyone.clone())
            }
            (Credential::Token(_), _) => {
                let refusal = Refusal::new(
                    StatusCode::UNAUTHORIZED,
                    "a valid token is needed, as `Authorization: Bearer`",
                );
                Err(refusal.with(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")))
            }
        }
    }

    fn digest(&self, bearer: &str) -> u64 {
        let tag = self.mac.clone().chain_update(bearer).finalize().into_bytes();
        tag.iter().take(8).fold(0, |digest, byte| digest << 8 | u64::from(*byte))
    }
}

/// Takes a time that depends on nothing but the length of what was given.
pub(crate) fn is_same(given: &str, secret: &SecretString) -> bool {
    let (given, secret) = (given.as_bytes(), secret.expose_secret().as_bytes());
    let is_as_long = given.len().ct_eq(&secret.len());
    let other = if is_as_long.into() { secret } else { given };
    (given.ct_eq(other) & is_as_long).into()
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, header::AUTHORIZATION)?.split_once(' ')?;
    Some(token.trim()).filter(|token| scheme.eq_ignore_ascii_case("bearer") && !token.is_empty())
}

fn presented(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    bearer(headers).into_iter().chain(std::iter::once_with(|| text(headers, "x-mcp-token")).flatten())
}

pub(crate) fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    str::from_utf8(headers.get(name)?.as_bytes()).ok()
}
