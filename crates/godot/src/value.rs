//! Values between JSON and Godot's text. In JSON a value is plain, as in `[1, 2]`, or tagged with its type, as in
//! `{"type": "vector2", "value": {"x": 1, "y": 2}}`.

mod declared;
mod given;
pub mod live;
mod shape;
mod shown;

pub(crate) use self::{
    declared::{Class, Declared, Type},
    given::{NoObjects, Objects, convert},
    shape::{numbers, with_component},
};
pub use self::{given::untyped, shown::tagged};

/// godot-mcp's tag for each of Godot's types.
const TAGS: [(&str, &str); 34] = [
    ("bool", "bool"),
    ("integer", "int"),
    ("float", "float"),
    ("string", "String"),
    ("string_name", "StringName"),
    ("node_path", "NodePath"),
    ("vector2", "Vector2"),
    ("vector2i", "Vector2i"),
    ("vector3", "Vector3"),
    ("vector3i", "Vector3i"),
    ("vector4", "Vector4"),
    ("vector4i", "Vector4i"),
    ("rect2", "Rect2"),
    ("rect2i", "Rect2i"),
    ("transform2_d", "Transform2D"),
    ("transform3_d", "Transform3D"),
    ("plane", "Plane"),
    ("quaternion", "Quaternion"),
    ("aabb", "AABB"),
    ("basis", "Basis"),
    ("projection", "Projection"),
    ("color", "Color"),
    ("array", "Array"),
    ("dictionary", "Dictionary"),
    ("packed_byte_array", "PackedByteArray"),
    ("packed_int32_array", "PackedInt32Array"),
    ("packed_int64_array", "PackedInt64Array"),
    ("packed_float32_array", "PackedFloat32Array"),
    ("packed_float64_array", "PackedFloat64Array"),
    ("packed_string_array", "PackedStringArray"),
    ("packed_vector2_array", "PackedVector2Array"),
    ("packed_vector3_array", "PackedVector3Array"),
    ("packed_vector4_array", "PackedVector4Array"),
    ("packed_color_array", "PackedColorArray"),
];

/// The type of the items of a packed array.
fn packed_item(name: &str) -> Option<&str> {
    Some(match name.strip_prefix("Packed")?.strip_suffix("Array")? {
        "Byte" | "Int32" | "Int64" => "int",
        "Float32" | "Float64" => "float",
        other => other,
    })
}

/// The name of a value's type, unless it is null or an object.
pub(crate) fn type_name(value: &toolyard_tscn::Value) -> Option<&'static str> {
    use toolyard_tscn::Value;
    Some(match value {
        Value::Bool(_) => "bool",
        Value::Int(_) => "int",
        Value::Float(_) => "float",
        Value::String(_) => "String",
        Value::Name(_) => "StringName",
        Value::Array(_) => "Array",
        Value::Dictionary(_) => "Dictionary",
        Value::Typed(_, content) => return type_name(content),
        Value::Call(name, _) => TAGS.iter().find(|(_, known)| known == name)?.1,
        _ => return None,
    })
}
