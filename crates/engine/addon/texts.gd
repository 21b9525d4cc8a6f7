@tool
extends RefCounted
## The tabs of scripts, shaders and text files.

const TyWindows := preload("windows.gd")


## The text of each script tab, by path.
static func tabs() -> Dictionary:
	var found := {}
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
			found[path] = tab.get_base_editor()
	return found


## Godot does not say which shader a tab has.
static func shader_tabs() -> Array:
	var found := []
	for tab: Node in TyWindows.part().find_children("*", "TextShaderEditor", true, false):
		found.append_array(tab.find_children("*", "CodeEdit", true, false))
	return found


static func is_typed_in(tab: CodeEdit) -> bool:
	return tab.get_version() != tab.get_saved_version()


## The person's undo takes it back, and their place in the text stays.
static func retype(tab: CodeEdit, text: String) -> void:
	var place := [tab.get_caret_line(), tab.get_caret_column(), tab.scroll_vertical]
	tab.text = text
	tab.set_caret_line(place[0])
	tab.set_caret_column(place[1])
	tab.scroll_vertical = place[2]
	tab.tag_saved_version()


static func close(tab: Node) -> void:
	while tab is not ScriptEditorBase:
		tab = tab.get_parent()
	tab.get_parent().current_tab = tab.get_index()
	TyWindows.choose(EditorInterface.get_script_editor(), "Close", "Save All")


## Puts the open built-in scripts of the scene at `path` into its successor, so that what is typed
## there is still saved. The tab of one that differs is closed. `false` if that has unsaved typing.
static func hand_on(path: String, scene: PackedScene) -> bool:
	for script: Script in EditorInterface.get_script_editor().get_open_scripts():
		if not script.resource_path.begins_with(path + "::"):
			continue
		var is_same := func(other: Variant) -> bool:
			return (
				other is Script
				and other.resource_scene_unique_id == script.resource_scene_unique_id
				and other.source_code == script.source_code
			)
		var content: Dictionary = scene.get("_bundled")
		var at: int = content.variants.find_custom(is_same)
		if at >= 0:
			content.variants[at] = script
			scene.set("_bundled", content)
		elif is_typed_in(tabs()[script.resource_path]):
			push_error("The change would drop what has been typed in " + script.resource_path)
			return false
		else:
			close(tabs()[script.resource_path])
	return true
