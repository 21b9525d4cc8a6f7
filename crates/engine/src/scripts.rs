//! Our GDScript, by file name.

macro_rules! scripts {
    ($folder:literal: $($name:literal),+) => {
        [$((concat!($name, ".gd"), include_str!(concat!("../", $folder, "/", $name, ".gd")))),+]
    };
}

/// What workers, games and editors all use.
const SHARED: [(&str, &str); 6] =
    scripts!["scripts": "request", "link", "values", "members", "methods", "host"];
const GUEST: [(&str, &str); 11] = scripts!["scripts": "worker", "stored", "probe", "game", "controls", "inspect", "watch", "events", "input", "navigate", "session"];
const EDITOR: [(&str, &str); 2] = scripts!["addon": "windows", "cache"];
const PLUGIN: [(&str, &str); 9] = scripts!["addon": "texts", "tabs", "scenes", "files", "preferences", "views", "logger", "panel", "plugin"];
pub(crate) const LAUNCH: &str = include_str!("../scripts/launch.gd");

/// The warnings that our scripts raise, all of which Godot 4.4 has.
const WARNINGS: &str = "confusable_local_declaration confusable_local_usage incompatible_ternary inference_on_variant \
    inferred_declaration int_as_enum_without_cast int_as_enum_without_match narrowing_conversion redundant_await \
    return_value_discarded shadowed_global_identifier shadowed_variable shadowed_variable_base_class standalone_ternary \
    unsafe_call_argument unsafe_cast unsafe_method_access unsafe_property_access untyped_declaration \
    unused_parameter unused_private_class_variable unused_variable";

/// The scripts of an engine that we start.
pub(crate) fn guest() -> impl Iterator<Item = (&'static str, String)> {
    SHARED.iter().chain(&EDITOR).chain(&GUEST).map(|(name, source)| (*name, lenient(source)))
}

/// The scripts of the editor's plugin, each after those that it uses.
pub fn plugin() -> impl Iterator<Item = (&'static str, String)> {
    SHARED.iter().chain(&EDITOR).chain(&PLUGIN).map(|(name, source)| (*name, lenient(source)))
}

/// A script that compiles in a project which makes errors of warnings.
pub(crate) fn lenient(source: &str) -> String {
    let names: Vec<_> = WARNINGS.split(' ').map(|name| format!("{name:?}")).collect();
    let body = source.find("\nconst ").or_else(|| source.find("\nvar ")).unwrap_or(source.len());
    let (head, body) = source.split_at(source.find("\nsignal ").map_or(body, |signal| signal.min(body)));
    format!("{head}\n@warning_ignore_start({}){body}", names.join(", "))
}
