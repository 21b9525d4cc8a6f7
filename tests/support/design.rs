use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Stdio, text, toolyard};

/// A design server on stdio, with a root and a state folder of its own.
pub struct Design {
    pub server: Stdio,
    folder: Arc<TempDir>,
}

/// The command for a server whose root and state folder are in `folder`.
pub fn design(folder: &Path, flags: &[&str]) -> Command {
    std::fs::create_dir_all(folder.join("root")).unwrap();
    let mut command = toolyard(&["design"]);
    command.args(flags).arg("--root").arg(folder.join("root")).arg("--state-dir").arg(folder.join("state"));
    command
}

/// A reply's answer, or its error.
pub fn outcome(reply: &Value) -> Result<Value, String> {
    let answer: Value = serde_json::from_str(text(reply)).unwrap();
    if reply["result"]["isError"] == true {
        Err(answer["error"].as_str().unwrap().into())
    } else {
        Ok(answer)
    }
}

impl Design {
    /// With a new document open.
    pub fn start(flags: &[&str]) -> Self {
        let folder = Arc::new(TempDir::new().unwrap());
        let mut design = Self { server: Stdio::start(&mut design(folder.path(), flags)), folder };
        design.call("new_document", json!({}));
        design
    }

    /// With this JSX rendered.
    pub fn with(jsx: &str) -> Self {
        let mut design = Self::start(&[]);
        design.call("render", json!({"jsx": jsx}));
        design
    }

    /// Another server on the same folders, with nothing open.
    pub fn another(&self) -> Self {
        self.another_with(&[])
    }

    pub fn another_with(&self, flags: &[&str]) -> Self {
        Self {
            server: Stdio::start(&mut design(self.folder.path(), flags)),
            folder: Arc::clone(&self.folder),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("root").join(name)
    }

    /// In arguments, `@name` stands for the id of the first node or variable with that name.
    pub fn attempt(&mut self, tool: &str, mut arguments: Value) -> Result<Value, String> {
        self.resolve(&mut arguments);
        outcome(&self.server.call(tool, arguments))
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.attempt(tool, arguments).unwrap_or_else(|error| panic!("{tool}: {error}"))
    }

    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, cause: &str) {
        let error = self.attempt(tool, arguments).expect_err(cause);
        assert!(error.contains(cause), "{tool}: {error}");
    }

    pub fn resolve(&mut self, value: &mut Value) {
        match value {
            Value::String(text) if text.starts_with('@') => {
                let lists = [
                    ("find_nodes", "nodes"),
                    ("list_variables", "variables"),
                    ("list_collections", "collections"),
                ];
                let mut all = lists
                    .into_iter()
                    .flat_map(|(tool, key)| self.call(tool, json!({}))[key].as_array().unwrap().clone());
                *value =
                    all.find(|node| node["name"] == text[1..]).unwrap_or_else(|| panic!("no {text}"))["id"]
                        .clone();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.resolve(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.resolve(field)),
            _ => {}
        }
    }

    pub fn node(&mut self, id: &str) -> Value {
        self.call("get_node", json!({"id": id}))
    }

    /// A node's x, y, width and height.
    pub fn frame(&mut self, id: &str) -> [f64; 4] {
        let node = self.node(id);
        ["x", "y", "width", "height"].map(|key| node[key].as_f64().unwrap())
    }

    pub fn eval(&mut self, code: &str) -> Value {
        self.call("eval", json!({"code": code}))
    }

    pub fn save_and_reopen(&mut self) {
        self.call("save_file", json!({"path": "out.fig"}));
        self.call("open_file", json!({"path": "out.fig"}));
    }
}
