//! Fetching from the issuer, and from nowhere else.

use std::{fmt::Display, time::Duration};

use serde_json::Value;
use toolyard_client::{Download, Downloaded};
use url::Url;

const DOCUMENT: Download =
    Download { accept: "application/json, */*;q=0.8", limit: 128 << 10, timeout: Duration::from_secs(10) };

/// The issuer cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{url}: {cause}")]
pub struct OidcError {
    url: String,
    cause: String,
}

impl OidcError {
    pub(super) fn new(url: &impl Display, cause: impl Display) -> Self {
        Self { url: url.to_string(), cause: cause.to_string() }
    }
}

pub(super) struct Issuer {
    client: reqwest::Client,
    pub(super) keys_url: Url,
}

impl Issuer {
    pub(super) async fn discover(issuer: &str) -> Result<Self, OidcError> {
        let address = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        let fault = |cause: &dyn Display| OidcError::new(&address, cause);
        let url = Url::parse(&address).map_err(|error| fault(&error))?;
        // What decides who gets in should not depend on a variable that was set for the API.
        let client = toolyard_client::builder().no_proxy().build().map_err(|error| fault(&error))?;
        let configuration = get(&client, &url).await?;
        if configuration["issuer"] != issuer {
            return Err(fault(&format_args!(
                "it calls its issuer {}, not \"{issuer}\"",
                configuration["issuer"]
            )));
        }
        let keys_url = configuration["jwks_uri"].as_str().and_then(|text| Url::parse(text).ok());
        let keys_url = keys_url.filter(|keys| keys.origin() == url.origin());
        Ok(Self {
            client,
            keys_url: keys_url.ok_or_else(|| fault(&"its `jwks_uri` is not on the issuer's own origin"))?,
        })
    }

    pub(super) async fn keys(&self) -> Result<Value, OidcError> {
        get(&self.client, &self.keys_url).await
    }
}

async fn get(client: &reqwest::Client, url: &Url) -> Result<Value, OidcError> {
    let fault = |cause: &dyn Display| OidcError::new(url, cause);
    let downloaded = DOCUMENT.get(client, url.clone(), |next| next.origin() == url.origin()).await;
    match downloaded.map_err(|error| fault(&error))? {
        Downloaded::Elsewhere(_) => Err(fault(&"it redirects to another origin")),
        Downloaded::File(bytes, _) if bytes.len() > DOCUMENT.limit => {
            Err(fault(&format_args!("it is over {} KiB", DOCUMENT.limit >> 10)))
        }
        Downloaded::File(bytes, _) => {
            serde_json::from_slice(&bytes).map_err(|error| fault(&format_args!("not valid JSON: {error}")))
        }
    }
}
