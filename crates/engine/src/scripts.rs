//! Our GDScript, by file name.

macro_rules! scripts {
    ($($name:literal),+) => { [$((concat!($name, ".gd"), include_str!(concat!("../scripts/", $name, ".gd")))),+] };
}

/// What workers, games and the editor's plugin all use.
pub const SHARED: [(&str, &str); 6] = scripts!["link", "request", "values", "members", "methods", "host"];
pub(crate) const GUEST: [(&str, &str); 10] = scripts![
    "worker", "stored", "probe", "game", "controls", "inspect", "watch", "events", "input", "navigate"
];
pub(crate) const LAUNCH: &str = include_str!("../scripts/launch.gd");

/// The warnings that our scripts raise, all of which Godot 4.4 has.
const WARNINGS: &str = "confusable_local_declaration confusable_local_usage incompatible_ternary inference_on_variant \
    inferred_declaration int_as_enum_without_cast int_as_enum_without_match narrowing_conversion redundant_await \
    return_value_discarded shadowed_global_identifier shadowed_variable shadowed_variable_base_class standalone_ternary \
    unsafe_call_argument unsafe_cast unsafe_method_access unsafe_property_access untyped_declaration \
    unused_parameter unused_private_class_variable unused_variable";

/// A script that compiles in a project which makes errors of warnings.
pub fn lenient(source: &str) -> String {
    let names: Vec<_> = WARNINGS.split(' ').map(|name| format!("{name:?}")).collect();
    let body = source.find("\nconst ").or_else(|| source.find("\nvar ")).unwrap_or(source.len());
    let (head, body) = source.split_at(source.find("\nsignal ").map_or(body, |signal| signal.min(body)));
    format!("{head}\n@warning_ignore_start({}){body}", names.join(", "))
}
