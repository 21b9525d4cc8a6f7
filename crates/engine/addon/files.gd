@tool
extends RefCounted
## Keeps the editor and the files from overwriting each other.

const TyRequest := preload("request.gd")
const TyMembers := preload("members.gd")
const TyWindows := preload("windows.gd")
const TyScenes := preload("scenes.gd")
const TyCache := preload("cache.gd")

const SETTINGS := "res://project.godot"

var _plugin: EditorPlugin
var _scenes: TyScenes


func _init(plugin: EditorPlugin, scenes: TyScenes) -> void:
	_plugin = plugin
	_scenes = scenes


func open_scripts() -> Array:
	var tabs := _tabs()
	return tabs.keys().map(
		func(path: String) -> Dictionary: return {"path": path, "unsaved": _is_typed_in(tabs[path])}
	)


## Those of `paths` that have unsaved changes here, and those that are open scenes.
func unsaved(request: TyRequest) -> Variant:
	var scenes := _scenes.tabs()
	var modal := TyWindows.modal()
	var open: Array = request.given.paths.filter(scenes.keys().has)
	return {
		"unsaved": _unsaved(request.given.paths),
		"open": open,
		"modal": modal.title if modal else null
	}


## Takes in files that a server has just written, moved or removed.
func refresh(request: TyRequest) -> Variant:
	var given := request.given
	var late := _unsaved(given.paths)
	if late and given.is_checked:
		return request.refuse("conflict", "%s has unsaved changes in the editor" % late[0])
	var shown := EditorInterface.get_edited_scene_root()
	var back: String = shown.scene_file_path if shown else ""
	for from: String in given.moves:
		_follow(from, given.moves[from])
	_take_settings(given.settings)
	if given.imports:
		await TyCache.scan()
	var paths: Array = given.paths.filter(func(path: String) -> bool: return path not in late)
	# The plugin's own scripts are running.
	var own: String = get_script().resource_path.get_base_dir() + "/"
	var result := await _take(
		paths.filter(func(path: String) -> bool: return not path.begins_with(own)), given.label
	)
	for from: String in given.moves:
		if from in result.closed_scenes:
			await _scenes.front(given.moves[from])
	if given.moves.get(back, back) in _scenes.tabs():
		await _scenes.front(given.moves.get(back, back))
	_renew_instances(paths, given.label)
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
	var tabs := _tabs()
	var differs := func(path: String) -> bool:
		return (
			FileAccess.file_exists(path)
			and tabs[path].text != FileAccess.get_file_as_string(path).replace("\r", "")
		)
	var paths := tabs.keys().filter(differs) + _scenes.tabs().keys().filter(_scenes.is_stale)
	var left := _unsaved(paths)
	var shown := EditorInterface.get_edited_scene_root()
	var back: String = shown.scene_file_path if shown else ""
	var result := await _take(
		paths.filter(func(path: String) -> bool: return path not in left), "Reload"
	)
	if back in _scenes.tabs():
		await _scenes.front(back)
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
	var tab: CodeEdit = _tabs().get(request.given.path)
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
	if path not in _tabs():
		return request.refuse("not_found", "%s is not open" % path)
	if _is_typed_in(_tabs()[path]):
		return request.refuse("conflict", "%s has unsaved changes in the editor" % path)
	await _close_tab(path)
	return (
		{"scripts": open_scripts()}
		if path not in _tabs()
		else request.refuse("unsupported", "the editor did not close it")
	)


## The text of each script tab, by path.
func _tabs() -> Dictionary:
	var tabs := {}
	var editor := EditorInterface.get_script_editor()
	var scripts := editor.get_open_scripts()
	# Only the list of tabs tells the path of a text file.
	var listed := {}
	for list: ItemList in editor.find_children("*", "ItemList", true, false):
		for at: int in list.item_count:
			if list.get_item_tooltip(at).begins_with("res://"):
				listed[list.get_item_metadata(at)] = list.get_item_tooltip(at)
	for tab: ScriptEditorBase in editor.get_open_script_editors():
		var is_script := tab.get_class() == "ScriptTextEditor" and not scripts.is_empty()
		var path: String = (
			scripts.pop_front().resource_path if is_script else listed.get(tab.get_index(), "")
		)
		if path and tab.get_base_editor() is CodeEdit:
			tabs[path] = tab.get_base_editor()
	return tabs


## Godot does not say which shader a tab has.
func _shader_tabs() -> Array:
	var tabs := []
	for tab: Node in TyWindows.part().find_children("*", "TextShaderEditor", true, false):
		tabs.append_array(tab.find_children("*", "CodeEdit", true, false))
	return tabs


func _is_typed_in(tab: CodeEdit) -> bool:
	return tab.get_version() != tab.get_saved_version()


func _unsaved(paths: Array) -> Array:
	var scenes := _scenes.tabs()
	var tabs := _tabs()
	var is_unsaved := func(path: String) -> bool:
		var resource := ResourceLoader.get_cached_ref(path)
		var is_in_it := func(other: String) -> bool:
			return other.get_slice("::", 0) == path and _is_typed_in(tabs[other])
		if scenes.get(path, false) or tabs.keys().any(is_in_it):
			return true
		if resource is Shader or resource is ShaderInclude:
			if _shader_tabs().any(_is_typed_in):
				return true
		return path.get_extension() == "tres" and resource != null and TyCache.is_edited(resource)
	return paths.filter(is_unsaved)


## Scripts and resources come first, since scenes use them.
func _take(paths: Array, label: String) -> Dictionary:
	var result := {"reloaded": [], "closed_scenes": [], "failed": []}
	var tabs := _tabs()
	for path: String in paths:
		EditorInterface.get_resource_filesystem().update_file(path)
		var resource := ResourceLoader.get_cached_ref(path)
		if not FileAccess.file_exists(path):
			if path in tabs:
				await _close_tab(path)
			continue
		var shown: Array = [tabs[path]] if path in tabs else []
		if resource is Shader or resource is ShaderInclude:
			shown = _shader_tabs().filter(
				func(tab: CodeEdit) -> bool: return tab.text == resource.code.replace("\r", "")
			)
		TyCache.renew(path)
		for tab: CodeEdit in shown:
			_retype(tab, FileAccess.get_file_as_string(path))
			result.reloaded.append(path)
	for path: String in paths:
		if ResourceLoader.get_cached_ref(path) is PackedScene and FileAccess.file_exists(path):
			TyScenes.fresh(path)
	for path: String in paths.filter(_scenes.tabs().keys().has):
		var is_gone := not FileAccess.file_exists(path)
		var is_done := await _scenes.front(path) != null
		is_done = (
			is_done
			and (
				await _scenes.dismiss()
				if is_gone
				else _scenes.swap(TyScenes.fresh(path), label, true)
			)
		)
		result["failed" if not is_done else "closed_scenes" if is_gone else "reloaded"].append(path)
	return result


## The editor does this by itself for a scene in another tab, when that is next shown.
func _renew_instances(paths: Array, label: String) -> void:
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
		_scenes.swap(scene, label, not _scenes.tabs().get(root.scene_file_path, true))


## The person's undo takes it back, and their place in the text stays.
func _retype(tab: CodeEdit, text: String) -> void:
	var place := [tab.get_caret_line(), tab.get_caret_column(), tab.scroll_vertical]
	tab.text = text
	tab.set_caret_line(place[0])
	tab.set_caret_column(place[1])
	tab.scroll_vertical = place[2]
	tab.tag_saved_version()


func _close_tab(path: String) -> void:
	var editor := EditorInterface.get_script_editor()
	var tab: Node = _tabs()[path]
	while tab is not ScriptEditorBase:
		tab = tab.get_parent()
	tab.get_parent().current_tab = tab.get_index()
	TyWindows.choose(editor, "Close", "Save All")
	await _plugin.get_tree().process_frame


## What is loaded of a file that has moved is now of the new one.
func _follow(from: String, to: String) -> void:
	var resource := ResourceLoader.get_cached_ref(from)
	if resource != null and from not in _tabs():
		resource.take_over_path(to)
	for root: Node in (
		EditorInterface.call("get_open_scene_roots")
		if EditorInterface.has_method("get_open_scene_roots")
		else []
	):
		for node: Node in TyMembers.below(root).slice(1) if root else []:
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
	FileAccess.open(SETTINGS, FileAccess.WRITE).store_buffer(written)
