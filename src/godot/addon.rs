//! `toolyard godot addon`.

use std::path::PathBuf;

use toolyard_godot::{Note, Project};
use toolyard_tools_godot::addon::{self, Action};

use crate::{launch::Stop, text};

/// Manage the plugin that connects Godot's editor. An editor that is open must reload the project afterwards
#[derive(clap::Args)]
pub(super) struct Command {
    action: Verb,
    /// The project's folder, or one inside it
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// Where the project's servers keep their own files, if not in the project
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Verb {
    /// Write it to addons/toolyard, and enable it
    Install,
    /// Make it this version's; an edited file is kept as a backup
    Update,
    /// Disable it, and remove the files that nobody has edited
    Remove,
    /// Compare it with this version's
    Status,
}

impl Command {
    pub(super) fn run(self) -> Result<(), Stop> {
        let project = Project::open(&self.project, self.state_dir.as_deref())
            .map_err(|error| Stop::Missing(error.into()))?;
        let action = match self.action {
            Verb::Install => Action::Install { enable: true },
            Verb::Update => Action::Update,
            Verb::Remove => Action::Remove,
            Verb::Status => Action::Status,
        };
        let apply = || {
            if action != Action::Status {
                let (journal, mut view) = (project.journal()?, project.view());
                view.require_godot_4()?;
                addon::draft(&mut view, action)?;
                journal.commit(
                    view.changes(),
                    &Note { tool: "addon".into(), mode: "command".into(), ..Note::default() },
                )?;
            }
            addon::draft(&mut project.view(), Action::Status)
        };
        let now = apply().map_err(|error| Stop::Failed(error.into()))?;
        text::print(format!(
            "plugin: {}\nenabled: {}",
            now["state"].as_str().unwrap_or_default(),
            now["enabled"]
        ))?;
        let mut odd = now["files"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, state)| *state != "current" && now["state"] != "absent");
        odd.try_for_each(|(name, state)| {
            text::print(format!("{name}: {}", state.as_str().unwrap_or_default()))
        })
    }
}
