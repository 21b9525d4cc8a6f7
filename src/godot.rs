//! `toolyard godot`, with godot-mcp's commands.

mod addon;

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, anyhow, ensure};
use toolyard_godot::Project;
use toolyard_tools_godot::{CONTRACT, GodotToolset, Profile, Start};
use tracing::warn;

use crate::{
    check_config,
    launch::{self, Service, Stop},
    log,
    settings::{Defaults, Flags, Gate, Role, Settings, Transport},
    text,
};

/// The hidden command that runs one engine.
pub(crate) const GUARDIAN: &str = "godot-guardian";
const EXAMPLES: &str = "\
Examples:
  toolyard godot serve --project my-game
  toolyard godot serve --project my-game --profile full --http 127.0.0.1:8765
  toolyard godot serve --workspace ~/games --profile editor";

/// Serve tools that read and edit a Godot project
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Command {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    Serve(Box<Serve>),
    Addon(addon::Command),
    CheckConfig(check_config::Command),
    /// Print the version, and that of the godot-mcp contract which the tools follow
    Version,
    #[command(external_subcommand)]
    Other(Vec<String>),
}

/// Serve a project, over stdio unless --http or --config says otherwise
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
struct Serve {
    /// The project's folder, or one inside it
    #[arg(long, value_name = "DIR", help_heading = "Godot")]
    project: Option<PathBuf>,
    /// A folder in which the client chooses or makes a project; stdio only
    #[arg(long, value_name = "DIR", conflicts_with_all = ["project", "http"], help_heading = "Godot")]
    workspace: Option<PathBuf>,
    /// Serve over stdio, whatever the file says
    #[arg(long, help_heading = "Godot")]
    stdio: bool,
    #[arg(long, hide = true, visible_alias = "android-java-home", action = clap::ArgAction::Append)]
    android_sdk: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Godot")]
pub(crate) struct Options {
    /// core reads; editor also changes files; runtime also runs the game; full does all [default: core, or full for `call` and `tools`]
    #[arg(long)]
    profile: Option<Profile>,
    /// Godot's program [default: `godot` on PATH, or in a usual place]
    #[arg(long, value_name = "FILE")]
    godot: Option<PathBuf>,
    /// Let callers run GDScript of their own, in an engine, a game or the editor
    #[arg(long)]
    allow_scripts: bool,
    /// The largest answer [default: 65536]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(4096..))]
    max_bytes: Option<u32>,
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Stop> {
        match self.action.unwrap_or(Action::Version) {
            Action::Serve(serve) => serve.run(),
            Action::Addon(command) => command.run(),
            Action::CheckConfig(command) => {
                command.check(Transport::Stdio, |settings| check(settings, None, false))
            }
            Action::Version => {
                text::print(format!("toolyard {}\nserver-contract {CONTRACT}", env!("CARGO_PKG_VERSION")))
            }
            Action::Other(words) => Err(anyhow!("{}", replacement(&words[0])).into()),
        }
    }
}

/// What takes the place of a command of godot-mcp's.
fn replacement(command: &str) -> String {
    let instead = match command {
        "self-check" => "Toolyard is one file, with no package to check",
        "assets" => "the engine needs no helper files in a project, and `addon` manages the editor's plugin",
        "transaction" => {
            "a change that was cut off is settled at the next start, and project.undo takes one back"
        }
        "skill" => "the server sends its advice as instructions and prompts",
        _ => return format!("there is no command `{command}`; see `toolyard godot --help`"),
    };
    format!("`{command}` is not needed: {instead}")
}

fn is_proxied(settings: &Settings) -> bool {
    settings.http.as_ref().is_some_and(|http| http.endpoint.access.mode == "proxied_oidc")
}

/// Refuses the keys that would not do what they say.
fn check(settings: &Settings, profile: Option<Profile>, allow_scripts: bool) -> anyhow::Result<()> {
    let (keys, is_proxied) = (&settings.project, is_proxied(settings));
    ensure!(
        !keys.has_android,
        "there are no android.* tools; remove the [android] keys, and deploy with `godot --export-debug` and `adb install`"
    );
    ensure!(!(allow_scripts && is_proxied), "--allow-scripts cannot be given in mode proxied_oidc");
    let lacking = profile.and_then(|profile| {
        keys.capabilities.iter().find(|needed| !profile.capabilities().contains(&needed.as_str()))
    });
    lacking.map_or(Ok(()), |lacking| {
        Err(anyhow!("`http.required_capabilities` names {lacking}, which this --profile does not grant"))
    })
}

pub(crate) fn defaults() -> Defaults {
    Defaults { idle: Some(Duration::from_secs(3600)), ..Defaults::new(Transport::Stdio, 8765) }
}

impl Serve {
    fn run(self) -> Result<(), Stop> {
        let mut settings = Settings::new(
            self.flags,
            &Defaults { named: self.stdio.then_some(Transport::Stdio), ..defaults() },
        )?;
        settings.project.has_android |= !self.android_sdk.is_empty();
        log::start("godot serve", &settings.log)?;
        let (is_http, service) =
            (settings.http.is_some(), self.options.open(self.project, self.workspace, settings)?);
        launch::block_on(is_http, launch::serve(vec![service], |_| ()))
    }
}

impl Options {
    pub(crate) fn with(profile: Option<Profile>) -> Self {
        Self { profile, ..Self::default() }
    }

    pub(crate) fn check(&self, project: &std::path::Path, settings: &Settings) -> Result<(), Stop> {
        check(settings, self.profile.or(settings.project.profile), self.allow_scripts)?;
        Project::open(project, None).map(drop).map_err(|error| Stop::Missing(error.into()))
    }

    pub(crate) fn open(
        self,
        project: Option<PathBuf>,
        workspace: Option<PathBuf>,
        mut settings: Settings,
    ) -> Result<Service, Stop> {
        let (mut options, is_shell) =
            (toolyard_tools_godot::Options::default(), settings.role == Role::Shell);
        options.profile = self.profile.or(settings.project.profile).unwrap_or(if is_shell {
            Profile::Full
        } else {
            Profile::Core
        });
        options.max_bytes = self
            .max_bytes
            .map(|bytes| bytes as usize)
            .or(settings.max_output_bytes)
            .unwrap_or(options.max_bytes);
        options.queue = (settings.server.max_running, settings.server.max_queue);
        options.godot = self.godot.or(settings.project.godot.take());
        options.guardian = std::env::current_exe().ok().map(|program| (program, vec![GUARDIAN.into()]));
        options.allow_scripts = self.allow_scripts || settings.project.allow_scripts;
        options.project_commands = settings.project.project_commands.unwrap_or(!is_proxied(&settings));
        check(&settings, Some(options.profile), self.allow_scripts)?;

        let state = settings.state_dir.as_deref().map(std::path::absolute).transpose()?;
        let start = match (workspace, project.or(settings.project.root.take())) {
            (Some(_), _) if settings.http.is_some() => {
                return Err(anyhow!("--workspace is for stdio only").into());
            }
            (Some(folder), _) => Start::Workspace(folder, state),
            (None, Some(folder)) => {
                let project =
                    Project::open(&folder, state.as_deref()).map_err(|error| Stop::Missing(error.into()))?;
                keep_state_in(&project, &mut settings, options.profile);
                Start::Project(project)
            }
            (None, None) => return Err(anyhow!("give --project DIR or --workspace DIR").into()),
        };
        let may_be_anyone = settings
            .http
            .as_ref()
            .is_some_and(|http| !http.bind.ip().is_loopback() && !http.gate.is_checked());
        if may_be_anyone && options.allow_scripts {
            warn!(
                "scripts are allowed, so anyone who can reach this port may run GDScript with your privileges"
            );
        }
        let toolset = GodotToolset::new(start, options).context("--workspace").map_err(Stop::Missing)?;
        Ok(Service::new(toolset, settings)?)
    }
}

/// Puts the launch secret and the audit log in the project's state folder. A server that only reads keeps no log there, nor does a single call.
fn keep_state_in(project: &Project, settings: &mut Settings, profile: Profile) {
    let has_secret = settings.http.as_ref().is_some_and(|http| matches!(http.gate, Gate::LaunchSecret));
    if (profile == Profile::Core && !has_secret) || settings.role == Role::Shell {
        return;
    }
    match project.make_state() {
        Ok(folder) => {
            let log =
                Some(folder.join("audit.jsonl")).filter(|log| profile != Profile::Core && !log.is_symlink());
            settings.audit_log = settings.audit_log.take().or(log);
            settings.state_dir.get_or_insert_with(|| folder.into());
        }
        Err(error) => warn!("nothing can be changed, since there can be no journal: {error}"),
    }
}
