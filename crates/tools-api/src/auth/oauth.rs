//! OAuth's client credentials grant.

use std::time::{Duration, Instant};

use http::{HeaderMap, HeaderValue, Method, header};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::sync::Mutex;
use toolyard_client::read_past;
use toolyard_mcp::Failure;
use toolyard_openapi::{Request, redacted};
use url::{Url, form_urlencoded};

use super::{basic, escaped};
use crate::{answer::request_failed, credentials::sensitive, upstream::Upstream};

/// A token is renewed this long before it ends, or halfway if it is short-lived.
const MARGIN: Duration = Duration::from_secs(30);
const MAX_ANSWER_BYTES: usize = 64 << 10;

pub(crate) struct Client {
    url: Url,
    id: String,
    secret: SecretString,
    scope: String,
    /// Locked while one is fetched, so that calls share it.
    current: Mutex<Option<Token>>,
}

struct Token {
    value: SecretString,
    /// Without this, it is used until the API refuses it.
    renew_at: Option<Instant>,
}

impl Client {
    pub(super) fn new(url: Url, id: &str, secret: &str, scope: &str) -> Self {
        Self { url, id: id.into(), secret: secret.into(), scope: scope.into(), current: Mutex::default() }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        (&self.url, &self.id, &self.scope) == (&other.url, &other.id, &other.scope)
    }

    pub(super) async fn token(
        &self,
        upstream: &Upstream,
        refused: &[SecretString],
    ) -> Result<SecretString, Failure> {
        let mut current = self.current.lock().await;
        let is_good = |token: &&Token| {
            token.renew_at.is_none_or(|at| Instant::now() < at)
                && refused.iter().all(|one| one.expose_secret() != token.value.expose_secret())
        };
        if let Some(token) = current.as_ref().filter(is_good) {
            return Ok(token.value.clone());
        }
        let failed = |cause| {
            request_failed(format!("no token from {}: {cause}. The call was not sent", redacted(&self.url)))
        };
        Ok(current.insert(self.fetch(upstream).await.map_err(failed)?).value.clone())
    }

    /// Servers must take the secret as Basic, but some take it only in the body.
    async fn fetch(&self, upstream: &Upstream) -> Result<Token, String> {
        let asked = Instant::now();
        let mut response = upstream.send(self.request(false)).await.map_err(|error| error.to_string())?;
        if matches!(response.status().as_u16(), 400 | 401) {
            response = upstream.send(self.request(true)).await.map_err(|error| error.to_string())?;
        }
        let mut bytes = Vec::new();
        read_past(&mut response, &mut bytes, MAX_ANSWER_BYTES).await.map_err(|error| error.to_string())?;
        let answer: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let Some(value) = answer["access_token"].as_str().filter(|_| response.status().is_success()) else {
            // Only OAuth's own codes are shown: a description may repeat the secret.
            let is_code = |code: &&str| {
                ["invalid_", "unauthorized_", "unsupported_"].iter().any(|start| code.starts_with(start))
            };
            let code = answer["error"].as_str().filter(is_code).unwrap_or("no access_token");
            return Err(format!("HTTP {}, {code:.40}", response.status().as_u16()));
        };
        let seconds = answer["expires_in"].as_u64().or_else(|| answer["expires_in"].as_str()?.parse().ok());
        let renew_at =
            seconds.map(Duration::from_secs).and_then(|life| asked.checked_add(life - MARGIN.min(life / 2)));
        Ok(Token { value: value.into(), renew_at })
    }

    fn request(&self, in_body: bool) -> Request {
        let (mut form, secret) =
            (form_urlencoded::Serializer::new(String::new()), self.secret.expose_secret());
        form.append_pair("grant_type", "client_credentials");
        form.extend_pairs(Some(("scope", &self.scope)).filter(|_| !self.scope.is_empty()));
        let mut headers = HeaderMap::new();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        headers.insert(header::ACCEPT, HeaderValue::from_static("application/json"));
        if in_body {
            form.append_pair("client_id", &self.id).append_pair("client_secret", secret);
        } else {
            let pair = basic(&format!("{}:{}", escaped(&self.id), escaped(secret)));
            headers.extend(sensitive(&pair).map(|value| (header::AUTHORIZATION, value)));
        }
        Request { method: Method::POST, url: self.url.clone(), headers, body: Some(form.finish().into()) }
    }
}
