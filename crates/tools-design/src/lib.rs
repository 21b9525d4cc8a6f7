//! An MCP toolset that opens, draws, edits and saves Figma `.fig` files, with OpenPencil's tools and more.
//!
//! Each call is one transaction on one document, so a call that fails changes nothing in it. Scripts and
//! JSX run in a child process, which the program must provide; see [`Options::script_worker`].

mod describe;
mod editor;
mod exports;
mod jsx;
mod operation;
mod options;
mod page;
mod properties;
mod script;
mod store;
mod svg;
mod tools;
mod toolset;
mod values;
mod xpath;

pub use options::Options;
pub use script::run_script_worker;
pub use toolset::DesignToolset;

type Json = serde_json::Value;
type Outcome<T = Json> = Result<T, toolyard_mcp::Failure>;

/// Returns a failure with the message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err(toolyard_mcp::Failure::new(format_args!($($message)+)));
        }
    }};
}
use require;

/// Whether `tool` works inside a document, as all do but those that open, save and close one, and its history's.
pub fn works_in_a_document(tool: &str) -> bool {
    tools::operations().iter().any(|operation| operation.name == tool)
}

/// Whether `tool` exports something to a `path`.
pub fn exports(tool: &str) -> bool {
    tools::operations().iter().any(|operation| operation.name == tool && operation.may_export)
}
