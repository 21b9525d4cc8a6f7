@tool
extends RefCounted
## Brings what an editor has loaded or listed up to date with the disk.

const TyMembers := preload("members.gd")
const TyWindows := preload("windows.gd")


## Waits until the editor has looked at every file, and imported what is new.
static func scan() -> void:
	await settle()
	EditorInterface.get_resource_filesystem().scan()
	await settle()


static func settle() -> void:
	var quiet := 0
	while quiet < 3:
		await TyWindows.part().get_tree().process_frame
		quiet = (
			0
			if EditorInterface.get_resource_filesystem().is_scanning() or TyWindows.is_at_work()
			else quiet + 1
		)


## The editor does not learn of a UID that moves into a folder that is new to it.
static func note_uid(path: String) -> void:
	var uid := ResourceLoader.get_resource_uid(path)
	if uid != ResourceUID.INVALID_ID and not ResourceUID.has_id(uid):
		ResourceUID.add_id(uid, path)


## Reads a script or a resource again, in place, if it is loaded.
static func renew(path: String) -> void:
	var old := ResourceLoader.get_cached_ref(path)
	if old is GDScript:
		old.source_code = FileAccess.get_file_as_string(path)
		old.reload(true)
	elif old != null and old is not PackedScene and not FileAccess.file_exists(path + ".import"):
		var new := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
		if new == null or new == old:
			return
		# Godot's own replacing would keep each property that the file no longer has.
		old.reset_state()
		if old.get_script() != new.get_script():
			old.set_script(new.get_script())
		for name: String in TyMembers.properties(new, PROPERTY_USAGE_STORAGE):
			if name != "script":
				old.set(name, new.get(name))
	if old != null and EditorInterface.has_method("set_object_edited"):
		EditorInterface.call("set_object_edited", old, false)


## Whether a loaded resource, or one that is embedded in it, has changes that its file has not.
static func is_edited(resource: Resource, seen: Dictionary = {}) -> bool:
	if resource in seen or not EditorInterface.has_method("is_object_edited"):
		return false
	seen[resource] = true
	var values := TyMembers.properties(resource, PROPERTY_USAGE_STORAGE).keys().map(resource.get)
	while values:
		var value: Variant = values.pop_back()
		if value is Array or value is Dictionary:
			values.append_array(value.values() if value is Dictionary else value)
		elif value is Resource and "::" in value.resource_path and is_edited(value, seen):
			return true
	return EditorInterface.call("is_object_edited", resource)
