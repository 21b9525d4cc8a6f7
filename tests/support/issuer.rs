use std::sync::{Arc, Mutex};

use aws_lc_rs::{
    rand::SystemRandom,
    rsa,
    signature::{self, EcdsaKeyPair, KeyPair},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde_json::{Value, json};

use super::MockApi;

pub const RESOURCE: &str = "https://mcp.example.com/mcp";

/// An OpenID Connect issuer on loopback, with an RSA key and an elliptic one. It signs with another
/// library than the one that verifies.
pub struct Issuer {
    pub server: MockApi,
    /// Its certificate, in PEM, if it is on HTTPS.
    pub certificate: String,
    published: Arc<Mutex<Value>>,
    rsa: rsa::KeyPair,
    elliptic: EcdsaKeyPair,
    generation: u32,
}

impl Issuer {
    pub fn start(scheme: &'static str) -> Self {
        let published = Arc::new(Mutex::new(Value::Null));
        let keys = published.clone();
        let respond = move |seen: &super::Seen, wire: &mut super::Wire| {
            let url = format!("{scheme}://{}", seen.header("host"));
            let configuration = json!({"issuer": url, "jwks_uri": format!("{url}/keys")});
            let answer = if seen.line == "GET /keys" { keys.lock().unwrap().clone() } else { configuration };
            wire.answer(200, "application/json", answer.to_string());
        };
        let (server, certificate) = if scheme == "https" {
            MockApi::with_tls(respond)
        } else {
            (MockApi::with(respond), String::new())
        };
        let (rsa, elliptic) = (rsa::KeyPair::generate(rsa::KeySize::Rsa2048).unwrap(), elliptic_key());
        let issuer = Self { server, certificate, published, rsa, elliptic, generation: 0 };
        issuer.publish();
        issuer
    }

    /// Replaces the elliptic key, and its id.
    pub fn rotate(&mut self) {
        (self.elliptic, self.generation) = (elliptic_key(), self.generation + 1);
        self.publish();
    }

    fn publish(&self) {
        let (rsa, point) = (self.rsa.public_key(), self.elliptic.public_key().as_ref());
        let [n, e] = [
            rsa.modulus().big_endian_without_leading_zero(),
            rsa.exponent().big_endian_without_leading_zero(),
        ]
        .map(|part| BASE64.encode(part));
        *self.published.lock().unwrap() = json!({"keys": [
            {"kid": "unknown-type", "kty": "AKP"},
            {"kid": "rsa", "kty": "RSA", "n": n, "e": e},
            {"kid": "for-encryption", "kty": "RSA", "use": "enc", "n": n, "e": e},
            {"kid": "for-pss", "kty": "RSA", "alg": "PS256", "n": n, "e": e},
            {"kid": "twice", "kty": "RSA", "n": n, "e": e},
            {"kid": "twice", "kty": "RSA", "n": n, "e": e},
            {"kid": format!("ec-{}", self.generation), "kty": "EC", "crv": "P-256", "x": BASE64.encode(&point[1..33]), "y": BASE64.encode(&point[33..])},
        ]});
    }

    /// The keys of a settings file that trust it, for the subjects `first` and `second`.
    pub fn settings(&self) -> String {
        format!(
            "external_resource_url = '{RESOURCE}'\nallowed_algorithms = ['RS256', 'PS256', 'ES256']\nrequired_scopes = ['tools']\n\
             principal = {{issuer = '{}', subjects = ['first', 'second']}}\n",
            self.server.url
        )
    }

    /// A good bearer, but for these changes to its header and claims. Null removes a member.
    pub fn bearer(&self, header: Value, claims: Value) -> String {
        let id = if header["alg"] == "ES256" { format!("ec-{}", self.generation) } else { "rsa".into() };
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let usual = json!({"iss": self.server.url, "sub": "first", "aud": [RESOURCE], "exp": now + 600, "iat": now, "scope": "other tools"});
        let encode = |mut usual: Value, changes: &Value| {
            let members = usual.as_object_mut().unwrap();
            members.extend(changes.as_object().unwrap().clone());
            members.retain(|_, value| !value.is_null());
            BASE64.encode(usual.to_string())
        };
        let signed =
            format!("{}.{}", encode(json!({"alg": "RS256", "kid": id}), &header), encode(usual, &claims));
        let (random, mut signature) = (SystemRandom::new(), vec![0; 256]);
        match header["alg"].as_str() {
            Some("none") => signature.clear(),
            Some("ES256") => {
                signature = self.elliptic.sign(&random, signed.as_bytes()).unwrap().as_ref().into()
            }
            Some("PS256") => {
                self.rsa.sign(&signature::RSA_PSS_SHA256, &random, signed.as_bytes(), &mut signature).unwrap()
            }
            _ => self
                .rsa
                .sign(&signature::RSA_PKCS1_SHA256, &random, signed.as_bytes(), &mut signature)
                .unwrap(),
        }
        format!("Bearer {signed}.{}", BASE64.encode(signature))
    }

    /// Bearers, each with what is special about it and the status that it should get.
    pub fn cases(&self) -> Vec<(String, String, u16)> {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let headers = [
            (json!({}), 200),
            (json!({"alg": "PS256"}), 200),
            (json!({"alg": "ES256"}), 200),
            (json!({"alg": "none"}), 401),
            (json!({"alg": "HS256"}), 401),
            (json!({"kid": null}), 401),
            (json!({"kid": "ec-0"}), 401),
            (json!({"kid": "for-pss"}), 401),
            (json!({"kid": "twice"}), 401),
            (json!({"crit": ["exp"]}), 401),
            (json!({"jku": self.server.url}), 401),
        ];
        let claims = [
            (json!({"sub": "second", "aud": RESOURCE, "scope": ["tools"]}), 200),
            (json!({"exp": now - 1}), 401),
            (json!({"exp": null}), 401),
            (json!({"nbf": now + 600}), 401),
            (json!({"iat": now + 600}), 401),
            (json!({"aud": "https://other.example.com/mcp"}), 401),
            (json!({"aud": null}), 401),
            (json!({"aud": 1}), 401),
            (json!({"sub": "third"}), 401),
            (json!({"iss": "https://other.example.com"}), 401),
            (json!({"scope": "tools.more"}), 403),
            (json!({"scope": null}), 403),
        ];
        let mut cases = Vec::from(
            headers.map(|(change, status)| (change.to_string(), self.bearer(change, json!({})), status)),
        );
        cases.extend(
            claims.map(|(change, status)| (change.to_string(), self.bearer(json!({}), change), status)),
        );
        let forged =
            format!("{}.{}", cases[0].1.rsplit_once('.').unwrap().0, cases[1].1.rsplit_once('.').unwrap().1);
        cases.extend([("another signature".into(), forged, 401), ("no token".into(), String::new(), 401)]);
        cases
    }
}

fn elliptic_key() -> EcdsaKeyPair {
    EcdsaKeyPair::generate(&signature::ECDSA_P256_SHA256_FIXED_SIGNING).unwrap()
}
