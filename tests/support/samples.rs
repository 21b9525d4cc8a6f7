use std::{
    fs,
    path::PathBuf,
    process::{Command, Output},
};

use super::{Game, MockApi, PETS, toolyard};

/// A working folder, which is also the home folder. It has `openapi.yaml`, whose server is `api`, and the game `my-game`.
pub struct Samples {
    folder: tempfile::TempDir,
    pub api: MockApi,
}

impl Samples {
    pub fn new() -> Self {
        Self::with(MockApi::new())
    }

    pub fn with(api: MockApi) -> Self {
        let samples = Self { folder: tempfile::tempdir().unwrap(), api };
        samples.write("openapi.yaml", format!("{PETS}servers: [{{url: '{}'}}]\n", samples.api.url));
        Game::sample()
            .files()
            .iter()
            .for_each(|(name, text)| samples.write(&format!("my-game/{name}"), text));
        samples
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Has `command` run here.
    pub fn host<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.current_dir(self.path("")).env("HOME", self.path(""))
    }

    /// The binary, with a line that is split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = toolyard(&[]);
        self.host(command.args(shlex::split(line).unwrap()));
        command
    }

    /// The exit status, standard output and standard error.
    pub fn attempt(&self, line: &str) -> (i32, String, String) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        (status.code().unwrap(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let (status, out, err) = self.attempt(line);
        assert_eq!(status, 0, "{line}: {err}");
        out
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(line)).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, cause: &str) -> String {
        let (ended, _, err) = self.attempt(line);
        assert!(ended == status && err.contains(cause), "{line}: {ended}: {err}");
        err
    }

    /// Makes a design with a red frame, 1:2, of 40 by 30.
    pub fn draw(&self, name: &str) {
        self.run(&format!(
            "call design '{name}' render --new \"jsx=<Frame name='Red' w={{40}} h={{30}} bg='#f00' />\""
        ));
    }
}
