//! Reading an API's secrets, and deciding who may use them.

use std::{fmt::Display, str::FromStr};

use anyhow::{Context, anyhow, bail, ensure};
use secrecy::SecretString;
use toolyard_tools_api::{ApiToolset, SchemeSecret, Scoped};
use tracing::{info, warn};

use crate::settings::{Gate, Http, Role, Secret, Settings, variable_name};

pub(crate) const DEFAULT_TOKEN_VARIABLE: &str = "XYD_API_TOKEN";

/// Parses values that may hold a secret, which clap would print in its message.
pub(super) fn parse_quietly<T: FromStr<Err: Display>>(
    flag: &str,
    values: &[String],
) -> anyhow::Result<Vec<T>> {
    values.iter().map(|value| value.parse().map_err(|reason| anyhow!("{flag}: {reason}"))).collect()
}

pub(super) fn secrets(
    flag: &str,
    given: Vec<Scoped<String>>,
    place: fn(String) -> Secret,
) -> anyhow::Result<Vec<Scoped<SchemeSecret>>> {
    let read = |Scoped { origin, value }: Scoped<String>| {
        let (scheme, name) =
            value.split_once('=').with_context(|| format!("{flag}: put the scheme's name and = first"))?;
        let secret = place(name.into()).read().with_context(|| format!("{flag} {scheme}"))?;
        Ok(Scoped { origin, value: SchemeSecret { scheme: scheme.into(), secret } })
    };
    given.into_iter().map(read).collect()
}

/// Over HTTP a token is taken only from a variable that was named, since all callers would share it.
pub(super) fn tokens(
    mut variables: Vec<Scoped<String>>,
    settings: &Settings,
) -> anyhow::Result<Vec<Scoped<SecretString>>> {
    let is_for_client = settings.http.is_none() && settings.role != Role::Shell;
    let is_set = || std::env::var(DEFAULT_TOKEN_VARIABLE).is_ok_and(|token| !token.trim().is_empty());
    if variables.is_empty() && (is_for_client || settings.role == Role::Shell && is_set()) {
        variables.push(Scoped { origin: None, value: DEFAULT_TOKEN_VARIABLE.into() });
    }
    let mut tokens = Vec::new();
    for Scoped { origin, value: name } in variables {
        match std::env::var(&name).as_deref().map(str::trim) {
            Ok(token) if !token.is_empty() => {
                info!("the API bearer comes from ${name}");
                tokens.push(Scoped { origin, value: token.into() });
            }
            _ if is_for_client => {
                warn!("{} is not set, so calls carry no bearer", variable_name(&name))
            }
            _ => bail!("--token-env: {} is not set", variable_name(&name)),
        }
    }
    Ok(tokens)
}

/// Decides whether callers' bearers go upstream, and refuses to lend the operator's to strangers.
pub(super) fn settle_credentials(
    http: &mut Http,
    toolset: &ApiToolset,
    has_token: bool,
) -> anyhow::Result<()> {
    if http.gate.is_checked() {
        return Ok(());
    }
    let lent = has_token.then(|| "the token from --token-env".into());
    if let Some(lent) = lent.or_else(|| toolset.credential().map(str::to_owned)) {
        ensure!(
            !http.is_published(),
            "anyone who can reach {} could use {lent}; require a token with --http-token-env, serve loopback alone, or have each caller bring its own bearer",
            http.bind
        );
    }
    if toolset.passes_bearer() {
        info!("each caller's own bearer is sent on to the API");
        http.gate = Gate::PassOn;
    } else if !has_token && toolset.credential().is_none() && toolset.origins().len() > 1 {
        warn!(
            "the sources are on different origins, so callers' bearers go to none; name one with --bearer-origin"
        );
    }
    Ok(())
}
