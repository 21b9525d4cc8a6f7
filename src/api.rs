//! `toolyard api`.

mod credentials;
mod sources;

use std::{
    num::{NonZeroU64, NonZeroUsize},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, anyhow};
use toolyard_tools_api::{ApiOrigin, ApiToolset, Filter, Method, PathPattern, Root, Scoped, Source, Watched};
use tracing::{info, warn};

use self::credentials::{parse_quietly, secrets, settle_credentials, tokens};
pub(crate) use self::{
    credentials::DEFAULT_TOKEN_VARIABLE,
    sources::{Sources, split},
};
use crate::{
    launch::{self, Service, Stop},
    log,
    settings::{Defaults, Flags, Secret, Settings, Transport},
};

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
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Default, clap::Args)]
#[command(next_help_heading = "API")]
pub(crate) struct Options {
    /// The API's base URL, in place of the document's servers; once, or once for each source
    #[arg(long, value_name = "URL")]
    base_url: Vec<String>,
    /// A value for a variable in the document's server URL; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    server_var: Vec<(String, String)>,
    /// Path parameters that hold a path of their own, such as projects/1/buckets/2 (comma-separated)
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    keep_slashes: Vec<String>,
    /// A header for every call; repeatable. With APIs on several origins: "ORIGIN=Name: value"
    #[arg(long, value_name = "\"Name: value\"")]
    header: Vec<String>,
    /// The variable that holds the API's bearer [default over stdio: XYD_API_TOKEN]. With APIs on
    /// several origins: ORIGIN=NAME, once for each
    #[arg(long, value_name = "NAME")]
    token_env: Vec<Scoped<String>>,
    /// The variable that holds the secret for one of the document's security schemes: a key or token,
    /// user:password, or client_id:client_secret; repeatable. With several origins: ORIGIN=SCHEME=NAME
    #[arg(long, value_name = "SCHEME=NAME")]
    auth_env: Vec<String>,
    /// The same from a file that only you can read
    #[arg(long, value_name = "SCHEME=PATH")]
    auth_file: Vec<String>,
    /// Where to get OAuth tokens, in place of the document's tokenUrl
    #[arg(long, value_name = "URL")]
    token_url: Option<String>,
    /// How long a call may take [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    timeout: Option<Duration>,
    /// A folder in which inputs may name files, and answers may be saved
    #[arg(long, value_name = "DIR")]
    files_root: Option<PathBuf>,
    /// Read a local document again when it changes, and tell clients
    #[arg(long)]
    watch: bool,
    /// Take every source for GraphQL, whatever its name
    #[arg(long)]
    graphql: bool,
    /// Offer GraphQL mutations
    #[arg(long)]
    allow_mutations: bool,
    /// An origin that documentation pages may come from, besides that of their llms.txt; repeatable
    #[arg(long, value_name = "ORIGIN")]
    docs_origin: Vec<ApiOrigin>,
    /// With APIs on several origins, one that may be sent an HTTP caller's own bearer; repeatable
    #[arg(long, value_name = "ORIGIN")]
    bearer_origin: Vec<ApiOrigin>,
    /// Cap an integer `limit` input at N
    #[arg(long, value_name = "N")]
    limit_cap: Option<NonZeroU64>,
    /// Cut answers after N bytes, with a marker [default: 262144, and 3 MiB for a picture]
    #[arg(long, value_name = "N")]
    max_bytes: Option<NonZeroUsize>,
    /// Give every tool a `select` input: a JMESPath expression for the part of the answer to keep
    #[arg(long)]
    select: bool,
    /// Offer only operations with one of these tags (comma-separated)
    #[arg(long, value_name = "TAGS", value_delimiter = ',')]
    tags: Vec<String>,
    /// Offer only operations with one of these methods (comma-separated)
    #[arg(long, value_name = "METHODS", value_delimiter = ',', value_parser = method)]
    methods: Vec<Method>,
    /// Offer only operations whose path matches one of these, such as "/repos/*/*/issues/**" (comma-separated)
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    paths: Vec<PathPattern>,
    /// Group inputs under pathParams, queryParams, headers, cookies and requestBody
    #[arg(long)]
    grouped: bool,
    /// Offer no reference pages, and no links to them
    #[arg(long)]
    skip_resources: bool,
    /// No proxy can reach the API.
    #[arg(skip)]
    is_in_process: bool,
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Stop> {
        let (named, words) = match self.words.as_slice() {
            [first, rest @ ..] if first == "stdio" => (Some(Transport::Stdio), rest),
            [first, rest @ ..] if first == "http" => (Some(Transport::Http), rest),
            words => (None, words),
        };
        let settings = Settings::new(self.flags, &Defaults { named, ..self.options.defaults() })?;
        log::start("api", &settings.log)?;
        let sources = Sources::words(words)?;
        launch::block_on(settings.http.is_some(), async {
            launch::serve(vec![self.options.open(sources, settings).await?], |_| ()).await
        })
    }
}

impl Options {
    pub(crate) fn for_sample() -> Self {
        Self { is_in_process: true, ..Self::default() }
    }

    pub(crate) fn defaults(&self) -> Defaults {
        let secrets = self.auth_env.iter().filter_map(|given| given.rsplit('=').next());
        let variables =
            secrets.chain(self.token_env.iter().map(|variable| &*variable.value)).map(String::from);
        Defaults { variables: variables.collect(), ..Defaults::new(Transport::Http, 3000) }
    }

    pub(crate) async fn open(self, sources: Sources, mut settings: Settings) -> Result<Service, Stop> {
        let (Sources { documents, listings }, watches) = (sources, self.watch);
        let options = self.resolve(listings, &settings)?;
        let doing = || {
            format!("reading {}", documents.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
        };
        let toolset =
            launch::with_progress(doing, ApiToolset::load(documents.clone(), options.clone())).await?;
        toolset.warnings().iter().for_each(|warning| warn!("{warning}"));
        toolset.origins().iter().for_each(|origin| info!("calls go to {origin}"));
        if let Some(http) = &mut settings.http {
            settle_credentials(http, &toolset, !options.tokens.is_empty())?;
        }
        Ok(match watches {
            true if !toolset.has_files() => Err(anyhow!("--watch needs a source that is a local file")),
            true => Service::new(Watched::new(toolset, documents, options), settings),
            false => Service::new(toolset, settings),
        }?)
    }

    /// Finds the faults that need no document.
    pub(crate) fn check(self, settings: &Settings) -> anyhow::Result<()> {
        self.resolve(Vec::new(), settings).map(drop)
    }

    /// Reads the secrets, and opens the folder for files.
    fn resolve(self, docs: Vec<Source>, settings: &Settings) -> anyhow::Result<toolyard_tools_api::Options> {
        let mut options = toolyard_tools_api::Options::default();
        let from_variables = parse_quietly("--auth-env", &self.auth_env)?;
        options.use_proxy = !self.is_in_process;
        options.base_urls = parse_quietly("--base-url", &self.base_url)?;
        options.headers = parse_quietly("--header", &self.header)?;
        options.secrets = secrets("--auth-env", from_variables, |var| Secret::Env { var })?;
        let from_files = parse_quietly("--auth-file", &self.auth_file)?;
        options
            .secrets
            .extend(secrets("--auth-file", from_files, |path| Secret::File { path: path.into() })?);
        if options.secrets.is_empty() || !self.token_env.is_empty() {
            options.tokens = tokens(self.token_env, settings)?;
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
        Ok(options)
    }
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
