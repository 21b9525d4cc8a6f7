//! The way to an editor that a person has open. Its plugin listens, so that any number of servers can come and go.

use std::{
    fs,
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr, TcpStream},
    ops::ControlFlow,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Deserialize;
use serde_json::json;

use crate::{Deadline, Fault, Link};

/// Each editor of a project has a file here.
const FOLDER: &str = ".godot/toolyard";

#[derive(Deserialize)]
struct Address {
    format: u32,
    port: u16,
    secret: String,
}

/// What the plugin says of itself.
#[derive(Debug, Deserialize)]
pub struct Hello {
    project: PathBuf,
    /// As its plugin.cfg had it when it was loaded.
    pub plugin_version: String,
    /// The editor's.
    pub godot_version: String,
    /// It is another after a restart of the editor or the plugin.
    pub instance: String,
    /// Whether the editor has no window.
    pub headless: bool,
}

/// A connection to an editor.
pub struct Bridge {
    /// For requests.
    pub link: Link,
    /// Who is at its other end.
    pub hello: Hello,
}

impl Bridge {
    /// The editor that has had this project open for longest. One that listens and does not answer is [`Fault::Late`].
    pub fn connect(project: &Path, deadline: &Deadline) -> Result<Option<Self>, Fault> {
        let folder = Some(project.join(FOLDER)).filter(|folder| !folder.is_symlink());
        let entries = folder.and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries
            .filter_map(|entry| {
                Some((
                    entry
                        .metadata()
                        .ok()
                        .filter(|facts| facts.is_file() && facts.len() < 1024)?
                        .modified()
                        .ok()?,
                    entry.path(),
                ))
            })
            .collect();
        files.sort();
        for (_, file) in files {
            let Some(link) = dial(&file) else { continue };
            let hello =
                match link.follow(("hello", &json!({}), false), deadline, |_| ControlFlow::Continue(())) {
                    Ok(reply) => serde_json::from_value::<Hello>(reply.json()).ok(),
                    Err(Fault::Late) => return Err(Fault::Late),
                    Err(_) => None,
                };
            // A copy of a project has the original's file.
            if let Some(hello) =
                hello.filter(|hello| dunce::canonicalize(&hello.project).is_ok_and(|own| own == project))
            {
                return Ok(Some(Self { link, hello }));
            }
        }
        Ok(None)
    }
}

fn dial(file: &Path) -> Option<Link> {
    let Address { format, port, secret } = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    // A file that came with a project must not have us send its own words to some port.
    (format == 1 && secret.len() == 32 && secret.bytes().all(|digit| digit.is_ascii_hexdigit()))
        .then_some(())?;
    let connected =
        TcpStream::connect_timeout(&SocketAddr::from((Ipv4Addr::LOCALHOST, port)), Duration::from_secs(3));
    if connected.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused) {
        _ = fs::remove_file(file);
    }
    let mut stream = connected.ok()?;
    stream.write_all(secret.as_bytes()).ok()?;
    Link::new(stream).ok()
}
