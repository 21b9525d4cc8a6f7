//! A call on one `.fig` file: open it, run the tool, and save.

use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use serde_json::{json, value::to_raw_value};

use super::{request::Request, session::Session};
use crate::{launch::Stop, text::absolute};

#[derive(clap::Args)]
#[command(next_help_heading = "Design")]
pub(super) struct Saving {
    /// Start from an empty document; the file must not exist yet
    #[arg(long)]
    new: bool,
    /// Save to this new file, and leave the first as it is
    #[arg(long, value_name = "FILE")]
    save_as: Option<PathBuf>,
    /// Do not save
    #[arg(long, conflicts_with = "save_as")]
    dry_run: bool,
}

impl Saving {
    fn check(&self, request: &Request, file: &Path) -> anyhow::Result<()> {
        ensure!(
            toolyard_tools_design::works_in_a_document(&request.tool),
            "{} is for a server; this command opens and saves the file itself",
            request.tool
        );
        ensure!(!self.new || !file.exists(), "--new: {} is there already", file.display());
        ensure!(self.new || file.exists(), "there is no file {}; --new makes one", file.display());
        let taken = self.save_as.as_ref().filter(|other| other.exists() && !request.force);
        taken.map_or(Ok(()), |taken| {
            Err(anyhow!("--save-as: {} is there already; --force replaces it", taken.display()))
        })
    }

    pub(super) async fn call(&self, request: &Request, session: &Session, file: &Path) -> Result<(), Stop> {
        let mut arguments = request.arguments(session)?;
        self.check(request, file)?;
        let (file, target) = (absolute(file)?, self.save_as.as_deref().map(absolute).transpose()?);
        // A tool that writes its export itself does not scale it down to fit in an answer.
        let exported = request.out.as_deref().filter(|_| toolyard_tools_design::exports(&request.tool));
        if let Some(path) = exported
            && arguments.insert("path".into(), to_raw_value(&absolute(path)?)?).is_some()
        {
            return Err(anyhow!("give --out or `path`, not both").into());
        }
        match self.new {
            true => session.call("new_document", "{}").await?.succeeded().map(drop)?,
            false => session.call("open_file", json!({"path": file})).await?.succeeded().map(drop)?,
        }

        let called = request.send(session, &arguments).await?;
        if called.failure().is_none() && !self.dry_run {
            let is_edited =
                session.call("list_documents", "{}").await?.json()["documents"][0]["unsaved"] == true;
            if let Some(path) = target.or((is_edited || self.new).then_some(file)) {
                let saved = session.call("save_file", json!({"path": path})).await?.succeeded()?.json();
                let backup = saved["backup"].as_str().map(|kept| format!(", and kept the old one as {kept}"));
                eprintln!("saved {path}{}", backup.unwrap_or_default());
            }
        }
        if exported.is_some() { request.print(&called) } else { request.show(&called) }
    }
}
