//! The access modes: which keys each takes, and the guards that it stands for.

use std::net::SocketAddr;

use anyhow::{Context, bail, ensure};
use secrecy::SecretString;
use toolyard_client::is_loopback;
use toolyard_http::{Access, Algorithm, HostRule, OidcSettings, OriginRule};
use url::Url;

use super::{
    file::{Capability, HttpConfig, Mode, Principal, ProxyHop},
    secret::Secret,
};

/// The credential that a listener is to check.
pub(crate) enum Gate {
    None,
    /// None, and the caller's bearer goes to the toolset.
    PassOn,
    Token(SecretString),
    /// A token that is made at launch.
    LaunchSecret,
    Oidc(Box<OidcSettings>),
}

impl Gate {
    pub(crate) fn is_checked(&self) -> bool {
        !matches!(self, Self::None | Self::PassOn)
    }
}

pub(super) fn resolve(http: &HttpConfig, bind: SocketAddr) -> anyhow::Result<(Access, Gate)> {
    check_keys(http)?;
    let (mode, name) = (http.mode, http.mode.name());
    let is_strict = matches!(mode, Mode::Open | Mode::TrustedLocal | Mode::ProxiedOidc);
    if matches!(mode, Mode::TrustedLocal | Mode::ProxiedOidc) {
        ensure!(bind.ip().is_loopback(), "`http.bind` must be on loopback in mode {name}");
        ensure!(http.host.is_some(), "`http.host` is required in mode {name}");
        ensure!(http.origin.is_some(), "`http.origin` is required in mode {name}");
    }
    let allowed =
        http.allowed_hosts.iter().flatten().map(|host| ("`http.allowed_hosts` (--allowed-hosts)", host));
    for (key, host) in allowed.chain(http.host.iter().map(|host| ("`http.host`", host))) {
        ensure!(
            !host.is_empty() && !host.contains(['/', ' ', '@', '*']),
            "{key} takes a host and perhaps a port, with no scheme or wildcard"
        );
    }
    ensure!(
        http.host.is_none() || (http.allowed_hosts.is_none() && !http.disable_host_check),
        "`http.host` names the only Host, so `allowed_hosts` and `disable_host_check` cannot go with it"
    );
    let gate = match mode {
        Mode::Default | Mode::Open => match &http.token {
            Some(secret) => Gate::Token(secret.read().context("the HTTP token")?),
            None => Gate::None,
        },
        Mode::TrustedLocal => Gate::LaunchSecret,
        Mode::ProxiedOidc | Mode::Oidc => Gate::Oidc(Box::new(oidc(http)?)),
    };
    let public = http
        .external_resource_url
        .as_deref()
        .and_then(|url| Some(Url::parse(url).ok()?.host_str()?.to_owned()));
    let host = match &http.host {
        Some(host) => HostRule::Exactly(host.clone()),
        None if is_strict || http.disable_host_check => HostRule::Any,
        None => HostRule::Names(http.allowed_hosts.iter().flatten().chain(&public).cloned().collect()),
    };
    let origin =
        OriginRule { allowed: http.origin.as_deref().map(origin).transpose()?, own_loopback: !is_strict };
    Ok((Access { mode: name, refuse_forwarded: is_strict, host, origin, ..Access::default() }, gate))
}

/// A key of another mode is refused, or its author would believe that it protects something.
fn check_keys(http: &HttpConfig) -> anyhow::Result<()> {
    use Mode::{Default, Oidc, Open, ProxiedOidc, TrustedLocal};
    let keys: [(&str, bool, &[Mode]); 10] = [
        ("`http.token` (--http-token-env)", http.token.is_some(), &[Default, Open]),
        ("`http.allowed_hosts` (--allowed-hosts)", http.allowed_hosts.is_some(), &[Default, Oidc]),
        ("`http.disable_host_check` (--disable-host-check)", http.disable_host_check, &[Default, Oidc]),
        ("`http.local_secret`", http.local_secret.is_some(), &[TrustedLocal]),
        ("`http.proxy_hop`", http.proxy_hop.is_some(), &[ProxiedOidc]),
        ("`http.principal`", http.principal.is_some(), &[ProxiedOidc, Oidc]),
        ("`http.external_resource_url`", http.external_resource_url.is_some(), &[ProxiedOidc, Oidc]),
        ("`http.allowed_algorithms`", http.allowed_algorithms.is_some(), &[ProxiedOidc, Oidc]),
        ("`http.required_scopes`", http.required_scopes.is_some(), &[ProxiedOidc, Oidc]),
        ("`http.required_capabilities`", http.required_capabilities.is_some(), &[ProxiedOidc, Oidc]),
    ];
    if let Some((key, ..)) = keys.iter().find(|(_, is_set, modes)| *is_set && !modes.contains(&http.mode)) {
        bail!("{key} does not apply in mode {}", http.mode.name());
    }
    list("http.paths", http.paths.as_deref()).map(drop)
}

fn list<T: Clone + PartialEq>(key: &str, given: Option<&[T]>) -> anyhow::Result<Option<Vec<T>>> {
    let Some(items) = given else { return Ok(None) };
    ensure!(!items.is_empty(), "`{key}` must not be empty");
    ensure!((1..items.len()).all(|at| !items[..at].contains(&items[at])), "`{key}` names something twice");
    Ok(Some(items.to_vec()))
}

/// In the form in which browsers send it.
fn origin(text: &str) -> anyhow::Result<String> {
    let is_bare = |url: &Url| {
        url.has_host() && url.path().len() <= 1 && url.query().is_none() && url.username().is_empty()
    };
    let url = Url::parse(text).ok().filter(is_bare);
    let url =
        url.context("`http.origin` (--origin) must be a scheme, a host and perhaps a port, with no path")?;
    Ok(url[..url::Position::AfterPort].to_owned())
}

fn oidc(http: &HttpConfig) -> anyhow::Result<OidcSettings> {
    let (is_proxied, mode) = (http.mode == Mode::ProxiedOidc, http.mode.name());
    let required = |key: &str| format!("`http.{key}` is required in mode {mode}");
    let Principal { issuer, subject, subjects } =
        http.principal.as_ref().with_context(|| required("principal"))?;
    let resource = http.external_resource_url.clone().with_context(|| required("external_resource_url"))?;
    secure_url("http.principal.issuer", issuer)?;
    let is_local = is_loopback(&secure_url("http.external_resource_url", &resource)?);
    ensure!(
        !(is_proxied && is_local),
        "`http.external_resource_url` must be the proxy's public URL, not one on loopback"
    );

    let mut allowed = list("http.principal.subjects", subjects.as_deref())?.unwrap_or_default();
    allowed.extend(subject.clone());
    ensure!(
        !allowed.is_empty() && !allowed.contains(&String::new()),
        "{}, or `subjects`",
        required("principal.subject")
    );
    ensure!(
        allowed.len() == 1 || !allowed.iter().any(|subject| subject == "*"),
        "`http.principal.subjects`: \"*\" lets everyone in, so it must stand alone"
    );
    let scopes = list("http.required_scopes", http.required_scopes.as_deref())?;
    let is_scope = |scope: &String| {
        !scope.is_empty() && scope.chars().all(|c| c.is_ascii_graphic() && !"\"\\".contains(c))
    };
    ensure!(scopes.iter().flatten().all(is_scope), "`http.required_scopes` must each be one word");
    let capabilities = list("http.required_capabilities", http.required_capabilities.as_deref())?;
    let capabilities = capabilities.or(is_proxied.then(|| vec![Capability::Read]));
    let hop = match &http.proxy_hop {
        Some(ProxyHop::CredentialFile { path }) => {
            Some(Secret::File { path: path.clone() }.read().context("`http.proxy_hop`")?)
        }
        Some(ProxyHop::SocketPath(_)) => {
            bail!("`http.proxy_hop.socket_path` is not supported; use `credential_file`")
        }
        None if is_proxied => bail!(required("proxy_hop.credential_file.path")),
        None => None,
    };
    Ok(OidcSettings {
        issuer: issuer.clone(),
        subjects: subjects.as_ref().is_none_or(|listed| listed != &["*"]).then_some(allowed),
        resource,
        algorithms: list("http.allowed_algorithms", http.allowed_algorithms.as_deref())?
            .unwrap_or(vec![Algorithm::RS256]),
        scopes: scopes.or(is_proxied.then(|| vec!["godot.read".into()])).unwrap_or_default(),
        hop,
        metadata: capabilities
            .into_iter()
            .map(|list| ("godot_capabilities_required".into(), serde_json::json!(list)))
            .collect(),
    })
}

/// Plain HTTP is safe only where it never leaves the machine.
fn secure_url(key: &str, text: &str) -> anyhow::Result<Url> {
    let is_secure = |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url));
    let is_plain = |url: &Url| url.username().is_empty() && url.query().is_none() && url.fragment().is_none();
    let url = Url::parse(text).ok().filter(|url| is_secure(url) && is_plain(url));
    url.with_context(|| format!("`{key}` must be an HTTPS URL with no user, query or fragment"))
}
