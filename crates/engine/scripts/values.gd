@tool
extends RefCounted
## Values on their way to the server, which gives each its tag.

const MAX_ITEMS := 20000
const MAX_DEPTH := 16


## A value to be shown, in which each object is only named.
static func shown(value: Variant) -> Dictionary:
	if typeof(value) >= TYPE_DICTIONARY and value.size() > MAX_ITEMS:
		return {"$value": {"$object": ["Omitted", "%d items" % value.size()]}}
	return {"$value": plain(value, _name)}


## The same value, with what `name_of` gives, a constructor and its arguments, for each object.
static func plain(value: Variant, name_of: Callable, outer: Array = []) -> Variant:
	if typeof(value) == TYPE_OBJECT:
		return {"$object": name_of.call(value)} if is_instance_valid(value) else null
	if value is not Array and value is not Dictionary:
		return value
	if (
		outer.size() > MAX_DEPTH
		or outer.any(func(one: Variant) -> bool: return is_same(one, value))
	):
		return {"$object": ["Omitted", "nested too deeply"]}
	var inner := plain.bind(name_of, outer + [value])
	if value is Array:
		var is_flat: bool = value.is_typed() and value.get_typed_builtin() < TYPE_OBJECT
		return value if is_flat else value.map(inner)
	var entries := {}
	for key: Variant in value:
		entries[inner.call(key)] = inner.call(value[key])
	return entries


## A class's name, or that of the nearest script which has one.
static func class_of(object: Object) -> String:
	var script: Script = object.get_script()
	while script != null and script.get_global_name().is_empty():
		script = script.get_base_script()
	return str(script.get_global_name()) if script != null else object.get_class()


## The type of a property or a parameter, as GDScript writes it.
static func type_of(info: Dictionary) -> String:
	if info.type in [TYPE_OBJECT, TYPE_INT] and not info.class_name.is_empty():
		return info.class_name if info.type == TYPE_OBJECT or "." in info.class_name else "int"
	if info.type == TYPE_ARRAY and info.hint == PROPERTY_HINT_ARRAY_TYPE:
		return "Array[%s]" % info.hint_string
	return "Variant" if info.type == TYPE_NIL else type_string(info.type)


static func _name(object: Object) -> Array:
	if object is Node and object.is_inside_tree():
		return ["Node", str(object.get_path()), class_of(object)]
	if object is Resource:
		return ["Resource", object.resource_path, class_of(object)]
	return ["Instance", class_of(object)]
