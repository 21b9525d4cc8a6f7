//! `toolyard call`.

use std::path::PathBuf;

use super::{design::Saving, request::Request, session::Session};
use crate::{api, design, godot, launch::Stop, subject::Subject};

const EXAMPLES: &str = "\
Examples:
  toolyard call api ./openapi.yaml listPets limit=5 --table
  toolyard call design app.fig export_image ids=1:2 scale=2 --out frame.png
  toolyard call design app.fig render jsx@=card.jsx
  toolyard call godot my-game project.validate

Exit status: 0 done; 1 the tool failed; 2 bad usage or arguments; 3 a check did not pass; 69 no such project;
70 the answer could not be written.";

/// Call one tool, with no server or client
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Call {
    #[command(subcommand)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Target {
    /// An operation of an API. Its bearer comes from $XYD_API_TOKEN
    #[command(after_help = EXAMPLES)]
    Api {
        /// The document, as a path or URL; several are separated by commas
        source: String,
        #[command(flatten)]
        request: Request,
        #[command(flatten)]
        options: Box<api::Options>,
    },
    /// A tool on a .fig file, which is saved if the tool changes it
    #[command(after_help = EXAMPLES)]
    Design {
        /// The .fig file
        file: PathBuf,
        #[command(flatten)]
        request: Request,
        #[command(flatten)]
        saving: Saving,
        #[command(flatten)]
        options: design::Options,
    },
    /// A tool on a Godot project, of any profile
    #[command(after_help = EXAMPLES)]
    Godot {
        /// The project's folder, or one inside it
        project: PathBuf,
        #[command(flatten)]
        request: Request,
        #[command(flatten)]
        options: godot::Options,
    },
}

impl Call {
    pub(crate) fn run(self) -> Result<(), Stop> {
        match self.target {
            Target::Api { source, request, options } => {
                let subject = Subject::Api(api::Sources::words(&[source])?, options);
                Session::run("call", subject, request.flags.clone(), async |session| {
                    request.show(&request.send(session, &request.arguments(session)?).await?)
                })
            }
            Target::Design { file, request, saving, options } => {
                Session::run("call", Subject::Design(options), request.flags.clone(), async |session| {
                    saving.call(&request, session, &file).await
                })
            }
            Target::Godot { project, request, options } => Session::run(
                "call",
                Subject::Godot(project, options),
                request.flags.clone(),
                async |session| super::godot::call(&request, session).await,
            ),
        }
    }
}
