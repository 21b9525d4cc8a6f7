//! The issuer's signing keys, kept current.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use jsonwebtoken::DecodingKey;
use parking_lot::RwLock;
use serde_json::Value;
use tokio::{sync::Mutex, time::Instant};

use super::{
    Algorithm,
    issuer::{Issuer, OidcError},
};

const REFRESH_EVERY: Duration = Duration::from_secs(300);
/// Anyone can send a token with an unknown key id, so those cause a fetch only this often.
const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(5);

pub(super) struct Keys {
    issuer: Issuer,
    current: RwLock<Vec<Key>>,
    /// When the last fetch for an unknown id ended. It is held during one, so that others share it.
    looked: Arc<Mutex<Option<Instant>>>,
}

struct Key {
    id: String,
    algorithms: Vec<Algorithm>,
    key: Arc<DecodingKey>,
}

impl Keys {
    pub(super) async fn load(issuer: Issuer) -> Result<Arc<Self>, OidcError> {
        let keys = Arc::new(Self { issuer, current: RwLock::default(), looked: Arc::default() });
        keys.fetch().await?;
        if keys.current.read().is_empty() {
            return Err(OidcError::new(&keys.issuer.keys_url, "it lists no RSA or P-256 signing key"));
        }
        tokio::spawn(refresh_while_alive(Arc::downgrade(&keys)));
        Ok(keys)
    }

    /// The one key with this id, if it is for this algorithm.
    pub(super) async fn find(self: &Arc<Self>, id: &str, algorithm: Algorithm) -> Option<Arc<DecodingKey>> {
        if !self.current.read().iter().any(|key| key.id == id) {
            let mut looked = Arc::clone(&self.looked).lock_owned().await;
            if looked.is_none_or(|at| at.elapsed() >= LOOK_AGAIN_AFTER) {
                // In a task, or a caller who hangs up in mid-fetch could start another at once.
                let keys = Arc::clone(self);
                let looking = tokio::spawn(async move {
                    keys.refresh().await;
                    *looked = Some(Instant::now());
                });
                looking.await.ok()?;
            }
        }
        match self.current.read().iter().filter(|key| key.id == id).collect::<Vec<_>>()[..] {
            [only] if only.algorithms.contains(&algorithm) => Some(Arc::clone(&only.key)),
            _ => None,
        }
    }

    async fn refresh(&self) {
        if let Err(error) = self.fetch().await {
            tracing::warn!("keeping the issuer's old keys: {error}");
        }
    }

    async fn fetch(&self) -> Result<(), OidcError> {
        let set = self.issuer.keys().await?;
        let listed = set["keys"]
            .as_array()
            .ok_or_else(|| OidcError::new(&self.issuer.keys_url, "it has no `keys`"))?;
        *self.current.write() = listed.iter().filter_map(signing_key).collect();
        Ok(())
    }
}

async fn refresh_while_alive(keys: Weak<Keys>) {
    loop {
        tokio::time::sleep(REFRESH_EVERY).await;
        let Some(keys) = keys.upgrade() else { return };
        keys.refresh().await;
    }
}

/// `None` for a key of another type, or one that is for something else.
fn signing_key(jwk: &Value) -> Option<Key> {
    let mut algorithms = match (jwk["kty"].as_str()?, jwk["crv"].as_str()) {
        ("RSA", _) => vec![Algorithm::RS256, Algorithm::PS256],
        ("EC", Some("P-256")) => vec![Algorithm::ES256],
        _ => return None,
    };
    if let Some(only) = jwk.get("alg") {
        algorithms.retain(|algorithm| serde_json::json!(algorithm) == *only);
    }
    let signs = jwk.get("use").is_none_or(|purpose| purpose == "sig")
        && jwk["key_ops"]
            .as_array()
            .is_none_or(|operations| operations.iter().any(|operation| operation == "verify"));
    let key = DecodingKey::from_jwk(&serde::Deserialize::deserialize(jwk).ok()?).ok().filter(|_| signs)?;
    Some(Key { id: jwk["kid"].as_str()?.into(), algorithms, key: Arc::new(key) })
}
