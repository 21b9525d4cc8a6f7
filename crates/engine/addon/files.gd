@tool
extends RefCounted
## Keeps the editor and the files from overwriting each other.

const TyRequest := preload("request.gd")
const TyMembers := preload("members.gd")
const TyWindows := preload("windows.gd")
const TyTabs := preload("tabs.gd")
const TyTexts := preload("texts.gd")
const TyCache := preload("cache.gd")

const SETTINGS := "res://project.godot"

var _plugin: EditorPlugin
var _scenes: TyTabs


func _init(plugin: EditorPlugin, scenes: TyTabs) -> void:
	_plugin = plugin
	_scenes = scenes


func open_scripts() -> Array:
	var tabs := TyTexts.tabs()
	return tabs.keys().map(
		func(path: String) -> Dictionary:
			return {"path": path, "unsaved": TyTexts.is_typed_in(tabs[path])}
	)


## Those of `paths` that have unsaved changes here, and those that are open scenes.
func unsaved(request: TyRequest) -> Variant:
	var scenes := _scenes.unsaved()
	var modal := TyWindows.modal()
	var open: Array = request.given.paths.filter(scenes.keys().has)
	return {
		"unsaved": _unsaved(request.given.paths),
		"open": open,
		"needed": _scenes.unsaved_use(request.given.removed),
		"modal": modal.title if modal else null
	}


## Takes in files that a server has just written, moved or removed.
func refresh(request: TyRequest) -> Variant:
	var given := request.given
	var late := _unsaved(given.paths)
	if late and given.is_checked:
		return request.refuse("conflict", "%s has unsaved changes in the editor" % late[0])
	var back := _scenes.place()
	for from: String in given.moves:
		_follow(from, given.moves[from])
	_take_settings(given.settings)
	if given.imports:
		await TyCache.scan()
	var paths: Array = given.paths.filter(func(path: String) -> bool: return path not in late)
	# The plugin's own scripts are running.
	var own: String = get_script().resource_path.get_base_dir() + "/"
	var label: String = given.label + (TyTabs.SHARED if given.paths.size() > 1 else "")
	var result := await _take(
		paths.filter(func(path: String) -> bool: return not path.begins_with(own)), label
	)
	for from: String in given.moves:
		if from in result.closed_scenes:
			await _scenes.front(given.moves[from])
	back.path = given.moves.get(back.path, back.path)
	await _scenes.return_to(back)
	_renew_instances(paths)
	return result


## Looks for what other programs have changed. With `tabs`, those that are clean are read again.
func scan(request: TyRequest) -> Variant:
	await TyCache.scan()
	if request.given.get("reimport"):
		EditorInterface.get_resource_filesystem().reimport_files(
			PackedStringArray(request.given.reimport)
		)
		await TyCache.settle()
	if not request.given.tabs:
		return {}
	var tabs := TyTexts.tabs()
	var differs := func(path: String) -> bool:
		return (
			FileAccess.file_exists(path)
			and tabs[path].text != FileAccess.get_file_as_string(path).replace("\r", "")
		)
	var paths := tabs.keys().filter(differs) + _scenes.unsaved().keys().filter(_scenes.is_stale)
	var left := _unsaved(paths)
	var back := _scenes.place()
	var result := await _take(
		paths.filter(func(path: String) -> bool: return path not in left), "Reload"
	)
	await _scenes.return_to(back)
	return result.merged({"unsaved": left})


func open_script(request: TyRequest) -> Variant:
	if EditorInterface.get_editor_settings().get_setting(
		"text_editor/external/use_external_editor"
	):
		return request.refuse("conflict", "the editor is set to open scripts in another program")
	var script := load(request.given.path) as Script
	if script != null:
		EditorInterface.edit_script(script, int(request.given.line), int(request.given.column))
		await _plugin.get_tree().process_frame
	var tab: CodeEdit = TyTexts.tabs().get(request.given.path)
	if tab == null:
		return request.refuse("invalid_input", "the editor cannot open it; see editor.log.get")
	EditorInterface.set_main_screen_editor("Script")
	tab.set_caret_line(int(request.given.line) - 1)
	tab.set_caret_column(int(request.given.column) - 1)
	return {
		"line": tab.get_caret_line() + 1,
		"column": tab.get_caret_column() + 1,
		"scripts": open_scripts()
	}


func close_script(request: TyRequest) -> Variant:
	var path: String = request.given.path
	if path not in TyTexts.tabs():
		return request.refuse("not_found", "%s is not open" % path)
	if TyTexts.is_typed_in(TyTexts.tabs()[path]):
		return request.refuse("conflict", "%s has unsaved changes in the editor" % path)
	await _close_tab(path)
	return (
		{"scripts": open_scripts()}
		if path not in TyTexts.tabs()
		else request.refuse("unsupported", "the editor did not close it")
	)


func _unsaved(paths: Array) -> Array:
	var scenes := _scenes.unsaved()
	var tabs := TyTexts.tabs()
	var is_unsaved := func(path: String) -> bool:
		var resource := ResourceLoader.get_cached_ref(path)
		var is_in_it := func(other: String) -> bool:
			return other.get_slice("::", 0) == path and TyTexts.is_typed_in(tabs[other])
		if scenes.get(path, false) or tabs.keys().any(is_in_it):
			return true
		if resource is Shader or resource is ShaderInclude:
			if TyTexts.shader_tabs().any(TyTexts.is_typed_in):
				return true
		return path.get_extension() == "tres" and resource != null and TyCache.is_edited(resource)
	return paths.filter(is_unsaved)


## Scripts and resources come first, since scenes use them.
func _take(paths: Array, label: String) -> Dictionary:
	var result := {"reloaded": [], "closed_scenes": [], "failed": []}
	var tabs := TyTexts.tabs()
	# Forgetting a file forgets its UID, which a moved one still has.
	var is_gone := func(path: String) -> bool: return not FileAccess.file_exists(path)
	for path: String in paths.filter(is_gone) + paths.filter(FileAccess.file_exists):
		EditorInterface.get_resource_filesystem().update_file(path)
		var resource := ResourceLoader.get_cached_ref(path)
		if not FileAccess.file_exists(path):
			if path in tabs:
				await _close_tab(path)
			continue
		TyCache.note_uid(path)
		var shown: Array = [tabs[path]] if path in tabs else []
		if resource is Shader or resource is ShaderInclude:
			shown = TyTexts.shader_tabs().filter(
				func(tab: CodeEdit) -> bool: return tab.text == resource.code.replace("\r", "")
			)
		# A shader's tab answers a change to the shader by putting its own text back.
		for tab: CodeEdit in shown:
			TyTexts.retype(tab, FileAccess.get_file_as_string(path))
			result.reloaded.append(path)
		TyCache.renew(path)
	for path: String in paths:
		if ResourceLoader.get_cached_ref(path) is PackedScene and FileAccess.file_exists(path):
			TyTabs.fresh(path)
	for path: String in paths.filter(_scenes.unsaved().keys().has):
		if await _scenes.front(path) == null:
			result.failed.append(path)
		elif is_gone.call(path):
			result["closed_scenes" if await _scenes.dismiss() else "failed"].append(path)
		else:
			result["reloaded" if _scenes.reread(path, label) else "failed"].append(path)
	return result


## The editor does this by itself for a scene in another tab, when that is next shown.
func _renew_instances(paths: Array) -> void:
	var root := EditorInterface.get_edited_scene_root()
	if root == null or root.scene_file_path in paths:
		return
	var used := TyMembers.below(root).map(func(node: Node) -> String: return node.scene_file_path)
	for other: String in (
		ResourceLoader.get_dependencies(root.scene_file_path) if root.scene_file_path else []
	):
		used.append(other.get_slice("::", 2) if "::" in other else other)
	var is_used := func(path: String) -> bool: return path.ends_with(".tscn") and path in used
	var scene := PackedScene.new()
	if paths.filter(FileAccess.file_exists).any(is_used) and scene.pack(root) == OK:
		_scenes.swap(
			scene,
			"Toolyard: renew instances",
			not _scenes.unsaved().get(root.scene_file_path, true)
		)


func _close_tab(path: String) -> void:
	TyTexts.close(TyTexts.tabs()[path])
	await _plugin.get_tree().process_frame


## What is loaded of a file that has moved is now of the new one.
func _follow(from: String, to: String) -> void:
	var resource := ResourceLoader.get_cached_ref(from)
	if resource != null and from not in TyTexts.tabs():
		resource.take_over_path(to)
	for root: Node in TyTabs.roots():
		for node: Node in TyMembers.below(root).slice(1):
			if node.scene_file_path == from:
				node.scene_file_path = to


## Each is a name, and its value as text or null.
func _take_settings(changed: Array) -> void:
	if changed.is_empty():
		return
	var written := FileAccess.get_file_as_bytes(SETTINGS)
	for one: Array in changed:
		var old: Variant = ProjectSettings.get_setting(one[0])
		var new: Variant = str_to_var(one[1]) if one[1] else null
		if one[0].begins_with("autoload/"):
			if old != null:
				_plugin.remove_autoload_singleton(one[0].trim_prefix("autoload/"))
			if new != null:
				_plugin.add_autoload_singleton(
					one[0].trim_prefix("autoload/"), new.trim_prefix("*")
				)
		if one[0] == "editor_plugins/enabled":
			for config: String in (
				(old if old else PackedStringArray()) + (new if new else PackedStringArray())
			):
				var is_wanted: bool = new != null and config in new
				if is_wanted != EditorInterface.is_plugin_enabled(config):
					EditorInterface.set_plugin_enabled.call_deferred(config, is_wanted)
		var default: Variant = ProjectSettings.property_get_revert(one[0]) if old != null else null
		ProjectSettings.set_setting(one[0], default if new == null else new)
	# After its own save the editor does not ask about the file. The comments that it drops go back.
	ProjectSettings.save()
	var staged := SETTINGS + ".toolyard"
	var file := FileAccess.open(staged, FileAccess.WRITE)
	if file == null:
		return
	var is_whole := file.store_buffer(written)
	file.close()
	if not is_whole or DirAccess.rename_absolute(staged, SETTINGS) != OK:
		DirAccess.remove_absolute(staged)
