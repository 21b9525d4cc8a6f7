extends SceneTree
## Writes what this engine knows of its classes to the file named after `--`.
##
## ClassDB has all that the API dump has, and also which properties are saved, their hints and
## their defaults. The first line is JSON for the engine as a whole. Each other line is a class:
## its name, its parent and its JSON, with tabs between.

const HIDDEN: int = PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP | PROPERTY_USAGE_CATEGORY
const HINTS: Dictionary = {
	PROPERTY_HINT_RANGE: "range",
	PROPERTY_HINT_ENUM: "enum",
}


func _initialize() -> void:
	# Much is asked that the engine refuses, and that is the answer.
	Engine.print_error_messages = false
	var file: FileAccess = FileAccess.open(OS.get_cmdline_user_args()[0], FileAccess.WRITE)
	var version: Dictionary = Engine.get_version_info()
	var engine: Dictionary = {
		"format": 1,
		"version": [version.major, version.minor],
		"settings": _settings(),
		"keys": _keys(),
	}
	file.store_line(JSON.stringify(engine))
	var names: PackedStringArray = ClassDB.get_class_list()
	names.sort()
	for name: String in names:
		var parent: String = ClassDB.get_parent_class(name)
		file.store_line("%s\t%s\t%s" % [name, parent, JSON.stringify(_class(name))])
	file.close()
	quit()


func _class(name: String) -> Dictionary:
	var is_plain: bool = ClassDB.class_get_api_type(name) != ClassDB.API_EDITOR
	var is_saved: bool = (
		ClassDB.is_parent_class(name, "Node") or ClassDB.is_parent_class(name, "Resource")
	)
	var has_defaults: bool = is_plain and is_saved and ClassDB.can_instantiate(name)
	var properties: Array = ClassDB.class_get_property_list(name, true).filter(_is_property)
	if is_plain and is_saved:
		_widen_ranges(name, properties)
	var enums: Dictionary = {}
	for group: String in ClassDB.class_get_enum_list(name, true):
		enums[group] = {}
		for member: String in ClassDB.class_get_enum_constants(name, group, true):
			enums[group][member] = ClassDB.class_get_integer_constant(name, member)
	return {
		"instantiable": ClassDB.can_instantiate(name),
		"properties": (properties + (_listed(name) if has_defaults else [])).map(_property),
		"defaults": _defaults(name) if has_defaults else {},
		"signals": ClassDB.class_get_signal_list(name, true).map(_signature),
		"methods": ClassDB.class_get_method_list(name, true).map(_signature),
		"enums": enums,
	}


## A range is for the inspector. Where the setter takes a value past an end, that end is opened.
func _widen_ranges(name: String, properties: Array) -> void:
	var classes: Array = [name] + Array(ClassDB.get_inheriters_from_class(name))
	var concrete: Array = classes.filter(ClassDB.can_instantiate)
	for info: Dictionary in properties:
		var is_number: bool = info.type in [TYPE_INT, TYPE_FLOAT]
		if concrete.is_empty() or not is_number or info.hint != PROPERTY_HINT_RANGE:
			continue
		var ends: PackedFloat64Array = info.hint_string.split_floats(",")
		for end: Array in [["or_less", ends[0] - 1], ["or_greater", ends[1] + 1]]:
			if end[0] not in info.hint_string and _keeps(concrete[0], info.name, end[1]):
				info.hint_string += "," + end[0]


func _keeps(name: String, property: String, number: float) -> bool:
	var instance: Object = ClassDB.instantiate(name)
	instance.set(property, number)
	var is_kept: bool = is_equal_approx(instance.get(property), number)
	if instance is Node:
		instance.free()
	return is_kept


## The properties that only an instance lists, such as theme overrides.
func _listed(name: String) -> Array:
	var known: Array = ClassDB.class_get_property_list(name).map(
		func(info: Dictionary) -> String: return info.name
	)
	var instance: Object = ClassDB.instantiate(name)
	var listed: Array = []
	for info: Dictionary in instance.get_property_list().filter(_is_property):
		if info.name != "script" and info.name not in known:
			listed.append(_saved(info))
	if instance is Node:
		instance.free()
	return listed


## The defaults that differ from those of the nearest ancestor which has any.
func _defaults(name: String) -> Dictionary:
	var base: String = ClassDB.get_parent_class(name)
	while base != "" and not ClassDB.can_instantiate(base):
		base = ClassDB.get_parent_class(base)
	var defaults: Dictionary = {}
	for info: Dictionary in ClassDB.class_get_property_list(name).filter(_is_property):
		var value: Variant = ClassDB.class_get_property_default_value(name, info.name)
		var text: String = var_to_str(value) if typeof(value) != TYPE_OBJECT else "null"
		var inherited: Variant = ClassDB.class_get_property_default_value(base, info.name)
		if text != "null" and len(text) < 200 and text != var_to_str(inherited):
			defaults[info.name] = text
	return defaults


## These are saved once they are set, whatever their flags say before.
func _saved(info: Dictionary) -> Dictionary:
	return info.merged({"usage": PROPERTY_USAGE_STORAGE}, true)


func _is_property(info: Dictionary) -> bool:
	return not info.usage & HIDDEN


func _property(info: Dictionary) -> Dictionary:
	var property: Dictionary = {"name": info.name, "type": _type(info)}
	if not info.usage & PROPERTY_USAGE_STORAGE:
		property.unsaved = true
	if info.hint in HINTS and info.hint_string != "":
		property[HINTS[info.hint]] = info.hint_string
	return property


## As GDScript writes it. An object may have several classes, with commas between.
func _type(info: Dictionary) -> String:
	if info.type == TYPE_OBJECT:
		var is_hinted: bool = info.hint in [PROPERTY_HINT_RESOURCE_TYPE, PROPERTY_HINT_NODE_TYPE]
		var classes: String = info.hint_string if is_hinted else info.class_name
		return classes if classes != "" else "Object"
	if info.type == TYPE_ARRAY and info.hint == PROPERTY_HINT_ARRAY_TYPE:
		return "Array[%s]" % info.hint_string.split(":")[-1]
	return "Variant" if info.type == TYPE_NIL else type_string(info.type)


func _signature(info: Dictionary) -> String:
	var parameters: Array = info.args.map(
		func(parameter: Dictionary) -> String: return "%s: %s" % [parameter.name, _type(parameter)]
	)
	for at: int in range(-len(info.default_args), 0):
		parameters[at] += " = " + var_to_str(info.default_args[at])
	var result: Dictionary = info["return"]
	var is_void: bool = result.type == TYPE_NIL and not result.usage & PROPERTY_USAGE_NIL_IS_VARIANT
	return (
		"%s(%s)%s" % [info.name, ", ".join(parameters), "" if is_void else " -> " + _type(result)]
	)


func _settings() -> Array:
	var is_setting: Callable = func(info: Dictionary) -> bool:
		return "/" in info.name and not info.name.begins_with("input/")
	return ProjectSettings.get_property_list().filter(is_setting).map(_saved).map(_property)


func _keys() -> Dictionary:
	var keys: Dictionary = {}
	for code: int in range(32, 127) + range(KEY_SPECIAL + 1, KEY_SPECIAL + 160):
		var name: String = OS.get_keycode_string(code)
		if name != "" and OS.find_keycode_from_string(name) == code:
			keys[name] = code
	return keys
