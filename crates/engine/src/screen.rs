//! Where an engine draws.

use std::{process::Command, time::Duration};

use toolyard_godot::{Result, error};

use crate::{Deadline, Engine, Process};

const VARIABLES: [&str; 3] = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"];
const AUTHORITY: &str = "authority";
/// Xvfb has neither Vulkan, sound nor a refresh rate.
const SOFTWARE: [&str; 8] = [
    "--rendering-method",
    "gl_compatibility",
    "--rendering-driver",
    "opengl3",
    "--audio-driver",
    "Dummy",
    "--max-fps",
    "60",
];

/// A display, or none.
pub enum Screen {
    /// Nothing is drawn.
    None,
    /// The server's own.
    Desktop,
    /// An Xvfb, and the number of its display.
    Virtual(Box<Process>, u16),
}

impl Screen {
    /// Whether [`Screen::open`] has one to give.
    pub fn is_possible() -> bool {
        has_desktop() || which::which("Xvfb").is_ok()
    }

    /// The desktop, or else a new Xvfb of this size.
    pub fn open(engine: &Engine, (width, height): (u32, u32)) -> Result<Self> {
        if has_desktop() {
            return Ok(Self::Desktop);
        }
        let program = which::which("Xvfb").map_err(|_| {
            error!(
                Unavailable,
                "a window needs a display; install Xvfb, or start the server with DISPLAY set"
            )
        })?;
        let launch = engine.launch_other(&program)?;
        // One record, for any host and display, so that no other user can watch or type.
        let record =
            [b"\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10".as_slice(), uuid::Uuid::new_v4().as_bytes()]
                .concat();
        launch.write(AUTHORITY, record)?;
        let size = format!("{width}x{height}x24");
        let server = launch
            .with([
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-noreset",
                "-auth",
                AUTHORITY,
                "-screen",
                "0",
                &size,
            ])
            .start(Self::None)?;
        let number = || server.log().output.text().lines().find_map(|line| line.parse().ok());
        match Deadline::after(Duration::from_secs(20))
            .poll(Duration::from_millis(2), || number().map(Some).or(server.end().map(|_| None)))
        {
            Some(Some(number)) => Ok(Self::Virtual(server.into(), number)),
            _ => Err(error!(Unavailable, "Xvfb did not start: {:.500}", server.log().output.text())),
        }
    }

    pub(crate) fn prepare(&self, command: &mut Command) {
        match self {
            Self::None => command.arg("--headless"),
            Self::Desktop => {
                command.envs(VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            }
            Self::Virtual(server, number) => command
                .env("DISPLAY", format!(":{number}"))
                .env("XAUTHORITY", server.scratch().join(AUTHORITY))
                .args(SOFTWARE),
        };
    }
}

fn has_desktop() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || VARIABLES[..2].iter().any(is_set)
}
