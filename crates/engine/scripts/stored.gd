extends RefCounted
## What Godot would save of an object, and of the resources that are embedded below it.

const TyValues := preload("values.gd")
const TyMembers := preload("members.gd")

var _subject: Object
var _path: String
var _found: Dictionary = {}
var _listed: Array = []


## `subject` was loaded from the file at `path`.
func _init(subject: Object, path: String) -> void:
	_subject = subject
	_path = path


## Whether an object is saved in that file.
func is_own(object: Object) -> bool:
	if object is not Resource:
		return true
	return object.resource_path.get_slice("::", 0) in ["", _path]


## Each as its id, class and properties, after those that it uses. The first's id is "" unless it is
## embedded. A property is its name, its value, and whether that is the default.
func of(object: Object) -> Array:
	_found = {}
	_listed = []
	_add(object)
	return _listed


func _add(object: Object) -> String:
	if object in _found:
		return _found[object]
	var is_embedded := object is Resource and object != _subject
	if is_embedded and object.resource_scene_unique_id.is_empty():
		object.resource_scene_unique_id = (
			object.get_class() + "_" + Resource.generate_scene_unique_id()
		)
	_found[object] = object.resource_scene_unique_id if is_embedded else ""
	var properties := []
	for name: String in TyMembers.properties(object, PROPERTY_USAGE_STORAGE):
		var value: Variant = object.get(name)
		properties.append([name, TyValues.plain(value, _name), _is_default(object, name, value)])
	_listed.append([_found[object], object.get_class(), properties])
	return _found[object]


func _is_default(object: Object, name: String, value: Variant) -> bool:
	var default: Variant = ClassDB.class_get_property_default_value(object.get_class(), name)
	if default == null and object.get_script() != null:
		default = object.get_script().get_property_default_value(name)
	if value == null:
		return default == null and "/" not in name or name.begins_with("theme_override_")
	return typeof(default) == typeof(value) and default == value


func _name(object: Object) -> Array:
	if object is not Resource:
		return ["Instance", object.get_class()]
	return ["SubResource", _add(object)] if is_own(object) else ["Resource", object.resource_path]
