//! `toolyard api`.

use std::{
    fmt::Display,
    num::{NonZeroU64, NonZeroUsize},
    path::{Path, PathBuf},
    str::FromStr,
    time::Duration,
};

use anyhow::{Context, anyhow, bail, ensure};
use secrecy::SecretString;
use toolyard_tools_api::{
    ApiOrigin, ApiToolset, Filter, Method, Options, PathPattern, Root, SchemeSecret, Scoped, Source, Watched,
};
use tracing::{info, warn};

use crate::{
    launch::{self, Stop},
    log,
    settings::{Defaults, Flags, Gate, Http, Secret, Settings, Transport, variable_name},
};

const DEFAULT_TOKEN_VARIABLE: &str = "XYD_API_TOKEN";
const EXAMPLES: &str = "\
Examples:
  toolyard api ./openapi.yaml
  toolyard api http https://api.example.com/openapi.json --stateless --port 8080
  XYD_API_TOKEN=... toolyard api stdio ./openapi.yaml --read-only
  toolyard api stdio ./github.json https://docs.example.com/llms.txt --tool-search
  toolyard api stdio https://api.example.com/graphql --allow-mutations";

/// Serve each operation of an OpenAPI document or a GraphQL schema as a tool
#[derive(clap::Args)]
#[command(override_usage = "toolyard api [http|stdio] <SOURCE> [LLMS_TXT] [OPTIONS]", after_help = EXAMPLES)]
pub(crate) struct Command {
    /// The document, as a path or URL; several are separated by commas. Put `stdio` first to serve one
    /// client on the standard streams rather than HTTP
    #[arg(value_name = "SOURCE", required = true)]
    words: Vec<String>,

    /// The API's base URL, in place of the document's servers; once, or once for each source
    #[arg(long, value_name = "URL", help_heading = "API")]
    base_url: Vec<String>,
    /// A value for a variable in the document's server URL; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, help_heading = "API")]
    server_var: Vec<(String, String)>,
    /// Path parameters that hold a path of their own, such as projects/1/buckets/2 (comma-separated)
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "API")]
    keep_slashes: Vec<String>,
    /// A header for every call; repeatable. With APIs on several origins: "ORIGIN=Name: value"
    #[arg(long, value_name = "\"Name: value\"", help_heading = "API")]
    header: Vec<String>,
    /// The variable that holds the API's bearer [default over stdio: XYD_API_TOKEN]. With APIs on
    /// several origins: ORIGIN=NAME, once for each
    #[arg(long, value_name = "NAME", help_heading = "API")]
    token_env: Vec<Scoped<String>>,
    /// The variable that holds the secret for one of the document's security schemes: a key or token,
    /// user:password, or client_id:client_secret; repeatable. With several origins: ORIGIN=SCHEME=NAME
    #[arg(long, value_name = "SCHEME=NAME", help_heading = "API")]
    auth_env: Vec<String>,
    /// The same from a file that only you can read
    #[arg(long, value_name = "SCHEME=PATH", help_heading = "API")]
    auth_file: Vec<String>,
    /// Where to get OAuth tokens, in place of the document's tokenUrl
    #[arg(long, value_name = "URL", help_heading = "API")]
    token_url: Option<String>,
    /// How long a call may take [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = timeout, help_heading = "API")]
    timeout: Option<Duration>,
    /// A folder in which inputs may name files, and answers may be saved
    #[arg(long, value_name = "DIR", help_heading = "API")]
    files_root: Option<PathBuf>,
    /// Read a local document again when it changes, and tell clients
    #[arg(long, help_heading = "API")]
    watch: bool,
    /// Take every source for GraphQL, whatever its name
    #[arg(long, help_heading = "API")]
    graphql: bool,
    /// Offer GraphQL mutations
    #[arg(long, help_heading = "API")]
    allow_mutations: bool,
    /// An origin that documentation pages may come from, besides that of their llms.txt; repeatable
    #[arg(long, value_name = "ORIGIN", help_heading = "API")]
    docs_origin: Vec<ApiOrigin>,
    /// With APIs on several origins, one that may be sent an HTTP caller's own bearer; repeatable
    #[arg(long, value_name = "ORIGIN", help_heading = "API")]
    bearer_origin: Vec<ApiOrigin>,
    /// Cap an integer `limit` input at N
    #[arg(long, value_name = "N", help_heading = "API")]
    limit_cap: Option<NonZeroU64>,
    /// Cut answers after N bytes, with a marker [default: 262144, and 3 MiB for a picture]
    #[arg(long, value_name = "N", help_heading = "API")]
    max_bytes: Option<NonZeroUsize>,
    /// Give every tool a `select` input: a JMESPath expression for the part of the answer to keep
    #[arg(long, help_heading = "API")]
    select: bool,
    /// Offer only operations with one of these tags (comma-separated)
    #[arg(long, value_name = "TAGS", value_delimiter = ',', help_heading = "API")]
    tags: Vec<String>,
    /// Offer only operations with one of these methods (comma-separated)
    #[arg(long, value_name = "METHODS", value_delimiter = ',', value_parser = method, help_heading = "API")]
    methods: Vec<Method>,
    /// Offer only operations whose path matches one of these, such as "/repos/*/*/issues/**" (comma-separated)
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',', help_heading = "API")]
    paths: Vec<PathPattern>,
    /// Group inputs under pathParams, queryParams, headers, cookies and requestBody
    #[arg(long, help_heading = "API")]
    grouped: bool,
    /// Offer no reference pages, and no links to them
    #[arg(long, help_heading = "API")]
    skip_resources: bool,

    #[command(flatten)]
    flags: Flags,
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Stop> {
        let (named, words) = match self.words.as_slice() {
            [first, rest @ ..] if first == "stdio" => (Some(Transport::Stdio), rest),
            [first, rest @ ..] if first == "http" => (Some(Transport::Http), rest),
            words => (None, words),
        };
        let from_variables: Vec<Scoped<String>> = parse_quietly("--auth-env", &self.auth_env)?;
        let variables = from_variables.iter().filter_map(|given| Some(given.value.split_once('=')?.1));
        let variables =
            variables.chain(self.token_env.iter().map(|variable| variable.value.as_str())).collect();
        let mut settings = Settings::new(
            self.flags,
            &Defaults { named, variables, ..Defaults::new(Transport::Http, 3000) },
        )?;
        log::start("api", &settings.log)?;
        let ([sources, docs], transport) =
            (sources(words)?, if settings.http.is_some() { Transport::Http } else { Transport::Stdio });
        let mut options = Options::default();
        options.base_urls = parse_quietly("--base-url", &self.base_url)?;
        options.headers = parse_quietly("--header", &self.header)?;
        options.secrets = secrets("--auth-env", from_variables, |var| Secret::Env { var })?;
        let from_files = parse_quietly("--auth-file", &self.auth_file)?;
        options
            .secrets
            .extend(secrets("--auth-file", from_files, |path| Secret::File { path: path.into() })?);
        if options.secrets.is_empty() || !self.token_env.is_empty() {
            options.tokens = tokens(self.token_env, transport)?;
        }
        options.token_url = parse_quietly("--token-url", self.token_url.as_slice())?.pop();
        (options.graphql, options.allow_mutations) = (self.graphql, self.allow_mutations);
        (options.docs, options.docs_origins) = (docs, self.docs_origin);
        if let Some(folder) = &self.files_root {
            let root = Root::open(folder, settings.state_dir().ok().as_deref());
            options.files = Some(root.with_context(|| format!("--files-root {}", folder.display()))?.into());
        }
        options.server_variables = self.server_var;
        options.keep_slashes = self.keep_slashes;
        options.bearer_origins = self.bearer_origin;
        options.limit_cap = self.limit_cap;
        options.max_bytes = self.max_bytes.map(NonZeroUsize::get).or(settings.max_output_bytes);
        options.select = self.select;
        options.filter = Filter { tags: self.tags, methods: self.methods, paths: self.paths };
        options.grouped = self.grouped;
        options.resources = !self.skip_resources;
        options.timeout = self.timeout.or(settings.deadline).unwrap_or(options.timeout);

        launch::block_on(settings.http.is_some(), async {
            let has_token = !options.tokens.is_empty();
            let toolset = ApiToolset::load(sources.clone(), options.clone()).await?;
            toolset.warnings().iter().for_each(|warning| warn!("{warning}"));
            toolset.origins().iter().for_each(|origin| info!("calls go to {origin}"));
            if let Some(http) = &mut settings.http {
                settle_credentials(http, &toolset, has_token)?;
            }
            match self.watch {
                true if !toolset.has_files() => {
                    Err(anyhow!("--watch needs a source that is a local file").into())
                }
                true => launch::serve(Watched::new(toolset, sources, options), settings, |_| ()).await,
                false => launch::serve(toolset, settings, |_| ()).await,
            }
        })
    }
}

/// The API documents, and the llms.txt files.
fn sources(words: &[String]) -> anyhow::Result<[Vec<Source>; 2]> {
    match words {
        [] => bail!("name the API's document: toolyard api [http|stdio] <SOURCE>"),
        [list] => Ok([split(list)?, Vec::new()]),
        [list, pages] if pages.contains("llms") || pages.ends_with(".txt") => {
            Ok([split(list)?, split(pages)?])
        }
        _ => bail!("separate several sources with commas, not spaces"),
    }
}

fn split(list: &str) -> anyhow::Result<Vec<Source>> {
    let sources =
        if Path::new(list).is_file() { vec![list] } else { list.split(',').map(str::trim).collect() };
    let sources: Vec<Source> =
        sources.into_iter().filter(|source| !source.is_empty()).flat_map(str::parse).collect();
    ensure!(!sources.is_empty(), "the source is empty; name the API's document");
    Ok(sources)
}

/// Parses values that may hold a secret, which clap would print in its message.
fn parse_quietly<T: FromStr<Err: Display>>(flag: &str, values: &[String]) -> anyhow::Result<Vec<T>> {
    values.iter().map(|value| value.parse().map_err(|reason| anyhow!("{flag}: {reason}"))).collect()
}

fn secrets(
    flag: &str,
    given: Vec<Scoped<String>>,
    place: fn(String) -> Secret,
) -> anyhow::Result<Vec<Scoped<SchemeSecret>>> {
    let read = |Scoped { origin, value }: Scoped<String>| {
        let (scheme, name) =
            value.split_once('=').with_context(|| format!("{flag}: put the scheme's name and = first"))?;
        let secret = place(name.into()).read().context(flag.to_owned())?;
        Ok(Scoped { origin, value: SchemeSecret { scheme: scheme.into(), secret } })
    };
    given.into_iter().map(read).collect()
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("it must be a number of seconds, above 0 and at most a day")
}

fn method(text: &str) -> Result<Method, &'static str> {
    text.trim().to_ascii_uppercase().parse().map_err(|_| "that is not an HTTP method")
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.into(), value.into()))
        .ok_or("it must have the form NAME=VALUE")
}

/// Over HTTP a token is taken only from a variable that was named, since all callers would share it.
fn tokens(
    mut variables: Vec<Scoped<String>>,
    transport: Transport,
) -> anyhow::Result<Vec<Scoped<SecretString>>> {
    if variables.is_empty() && transport == Transport::Stdio {
        variables.push(Scoped { origin: None, value: DEFAULT_TOKEN_VARIABLE.into() });
    }
    let mut tokens = Vec::new();
    for Scoped { origin, value: name } in variables {
        match std::env::var(&name).as_deref().map(str::trim) {
            Ok(token) if !token.is_empty() => {
                info!("the API bearer comes from ${name}");
                tokens.push(Scoped { origin, value: token.into() });
            }
            _ if transport == Transport::Stdio => {
                warn!("{} is not set, so calls carry no bearer", variable_name(&name))
            }
            _ => bail!("--token-env: {} is not set", variable_name(&name)),
        }
    }
    Ok(tokens)
}

/// Decides whether callers' bearers go upstream, and refuses to lend the operator's to strangers.
fn settle_credentials(http: &mut Http, toolset: &ApiToolset, has_token: bool) -> anyhow::Result<()> {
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
