//! Reads what a GDScript file declares and uses. It sees one file, and runs nothing.
//!
//! ```
//! use toolyard_gdscript::{Kind, Script};
//!
//! let script = Script::parse("extends Node\n@export var speed := 1.0\n");
//! let Kind::Variable(speed) = &script.symbols[0].kind else { unreachable!() };
//! assert_eq!(speed.type_name(), Some("float"));
//! assert!(script.diagnostics.is_empty());
//! ```

mod declarations;
mod expressions;
mod lexical;
mod outline;
mod reader;

pub use lexical::{is_free_name, is_identifier};
pub use outline::{
    Base, Diagnostic, Function, Kind, Lines, Load, Loading, Name, NodeLiteral, Receiver, Role, Script,
    Symbol, Use, Variable,
};
