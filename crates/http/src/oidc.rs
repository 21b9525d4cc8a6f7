//! Checking access tokens from an OpenID Connect issuer, as an OAuth resource server.

mod issuer;
mod keys;

use std::{fmt, sync::Arc, time::Duration};

use http::{HeaderMap, HeaderValue, StatusCode, header};
use jsonwebtoken::{Header, Validation};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;
use toolyard_mcp::Principal;
use url::Url;

pub use self::issuer::OidcError;
use self::keys::Keys;
use crate::{guard, refusal::Refusal};

pub(crate) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";
const HOP_HEADER: &str = "x-godot-mcp-proxy-hop";
/// Seconds by which the issuer's clock may be ahead of ours. An expiry gets no grace.
const SKEW: f64 = 5.0;

/// A way of signing tokens. Never `none`, and never a shared secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Algorithm {
    RS256,
    PS256,
    ES256,
}

impl From<Algorithm> for jsonwebtoken::Algorithm {
    fn from(algorithm: Algorithm) -> Self {
        match algorithm {
            Algorithm::RS256 => Self::RS256,
            Algorithm::PS256 => Self::PS256,
            Algorithm::ES256 => Self::ES256,
        }
    }
}

/// Which tokens to accept.
#[derive(Clone, Debug)]
pub struct OidcSettings {
    /// The issuer's URL, exactly as its tokens have it.
    pub issuer: String,
    /// The subjects that are let in; `None` for all.
    pub subjects: Option<Vec<String>>,
    /// This server's public URL, which a token must name as an audience.
    pub resource: String,
    /// How a token may be signed.
    pub algorithms: Vec<Algorithm>,
    /// The scopes that it must all have.
    pub scopes: Vec<String>,
    /// A secret that the proxy in front must add, in `x-godot-mcp-proxy-hop`.
    pub hop: Option<SecretString>,
    /// Further members for the published metadata.
    pub metadata: serde_json::Map<String, Value>,
}

impl OidcSettings {
    /// Where clients are sent for the metadata of this resource.
    pub fn metadata_path(&self) -> String {
        let resource = Url::parse(&self.resource);
        format!("{METADATA_PATH}{}", resource.as_ref().map_or("", |url| url.path().trim_end_matches('/')))
    }
}

/// A verifier that keeps the issuer's keys current. Clones share them.
#[derive(Clone)]
pub struct Oidc(Arc<Verifier>);

struct Verifier {
    settings: OidcSettings,
    keys: Arc<Keys>,
    invalid: HeaderValue,
    insufficient: HeaderValue,
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    sub: String,
    exp: f64,
    nbf: Option<f64>,
    iat: Option<f64>,
    #[serde(default)]
    scope: Value,
    /// Where some issuers put the scopes.
    #[serde(default)]
    scp: Value,
}

impl Oidc {
    /// Reads the issuer's configuration and its keys.
    pub async fn discover(settings: OidcSettings) -> Result<Self, OidcError> {
        let unusable =
            || OidcError::new(&settings.resource, "the resource URL or a scope cannot stand in a header");
        let resource = Url::parse(&settings.resource).map_err(|_| unusable())?;
        let metadata = resource.origin().ascii_serialization() + &settings.metadata_path();
        let scope = if settings.scopes.is_empty() {
            String::new()
        } else {
            format!(r#", scope="{}""#, settings.scopes.join(" "))
        };
        let challenge = |error: &str| {
            HeaderValue::try_from(format!(r#"Bearer error="{error}", resource_metadata="{metadata}"{scope}"#))
                .map_err(|_| unusable())
        };
        let (invalid, insufficient) = (challenge("invalid_token")?, challenge("insufficient_scope")?);
        let keys = Keys::load(issuer::Issuer::discover(&settings.issuer).await?).await?;
        Ok(Self(Arc::new(Verifier { settings, keys, invalid, insufficient })))
    }

    pub(crate) fn metadata(&self) -> Value {
        let OidcSettings { issuer, resource, algorithms, scopes, metadata, .. } = &self.0.settings;
        let mut document = json!({
            "resource": resource,
            "authorization_servers": [issuer],
            "scopes_supported": scopes,
            "bearer_methods_supported": ["header"],
            "resource_signing_alg_values_supported": algorithms,
        });
        metadata.iter().for_each(|(key, value)| document[key] = value.clone());
        document
    }

    /// Whose token it is, and until when. Every failure but a missing scope looks the same to the caller. The
    /// log has the reason.
    pub(crate) async fn verify(
        &self,
        token: Option<&str>,
        headers: &HeaderMap,
    ) -> Result<(Principal, Option<Instant>), Refusal> {
        let claims = self.0.claims(token, headers).await.map_err(|reason| {
            tracing::debug!(reason, "refused a token");
            Refusal::new(StatusCode::UNAUTHORIZED, "a valid token is needed")
                .with(header::WWW_AUTHENTICATE, self.0.invalid.clone())
        })?;
        let has = |scope: &String| {
            [&claims.scope, &claims.scp].into_iter().any(|granted| match granted {
                Value::Array(granted) => granted.iter().any(|one| one == scope.as_str()),
                granted => granted.as_str().unwrap_or_default().split(' ').any(|one| one == scope),
            })
        };
        if !self.0.settings.scopes.iter().all(has) {
            let refusal =
                Refusal::new(StatusCode::FORBIDDEN, "the token lacks a scope that this server requires");
            return Err(refusal.with(header::WWW_AUTHENTICATE, self.0.insufficient.clone()));
        }
        let left = Duration::try_from_secs_f64((claims.exp - now()).max(0.0)).ok();
        let expiry = left.and_then(|left| Instant::now().checked_add(left));
        Ok((Principal::new(format!("oidc:{}", claims.sub)), expiry))
    }
}

impl Verifier {
    async fn claims(&self, token: Option<&str>, headers: &HeaderMap) -> Result<Claims, &'static str> {
        let require = |holds: bool, reason| if holds { Ok(()) } else { Err(reason) };
        let OidcSettings { issuer, subjects, resource, algorithms, hop, .. } = &self.settings;
        let came_through =
            |hop| guard::text(headers, HOP_HEADER).is_some_and(|given| guard::is_same(given, hop));
        require(hop.as_ref().is_none_or(came_through), "the proxy's hop header is missing or wrong")?;

        let token = token.ok_or("there is none")?;
        let header = jsonwebtoken::decode_header(token).map_err(|_| "it is not a signed JWT")?;
        let algorithm = algorithms
            .iter()
            .find(|&&allowed| header.alg == allowed.into())
            .ok_or("its algorithm is not allowed")?;
        let Header { crit: None, jku: None, jwk: None, x5u: None, x5c: None, kid: Some(id), .. } = header
        else {
            return Err("it names no key, or brings a key or an extension of its own");
        };
        let key =
            self.keys.find(&id, *algorithm).await.ok_or("the issuer has no single key that suits it")?;

        let mut validation = Validation::new((*algorithm).into());
        validation.set_audience(&[resource]);
        validation.set_required_spec_claims(&["aud"]);
        validation.validate_exp = false;
        let claims =
            jsonwebtoken::decode::<Claims>(token, &key, &validation).map_err(|error| match error.kind() {
                jsonwebtoken::errors::ErrorKind::InvalidSignature => "its signature is wrong",
                jsonwebtoken::errors::ErrorKind::InvalidAudience => "it is for another audience",
                _ => "it lacks a claim, or has a malformed one",
            });
        let (claims, now) = (claims?.claims, now());
        require(claims.iss == *issuer, "it is from another issuer")?;
        require(
            !claims.sub.is_empty() && subjects.as_ref().is_none_or(|subjects| subjects.contains(&claims.sub)),
            "its subject is not allowed",
        )?;
        require(now < claims.exp, "it has expired")?;
        require(
            [claims.nbf, claims.iat].into_iter().flatten().all(|from| from <= now + SKEW),
            "it is not valid yet",
        )?;
        Ok(claims)
    }
}

/// As tokens count time.
fn now() -> f64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

impl fmt::Debug for Oidc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.settings.fmt(f)
    }
}
