@tool
extends RefCounted
## The scenes that are open.
##
## The server plans every edit on a scene's text. Here the result is loaded and takes the place of
## the old root, as one action, whose undo puts the old root back.

const TyMembers := preload("members.gd")
const TyWindows := preload("windows.gd")
const TyTexts := preload("texts.gd")

## Where `_known` waits while the plugin is loaded again.
const KNOWN := &"toolyard_known_scenes"
## How the name of an action ends if the same call changed other files.
const SHARED := " and other files"

var _plugin: EditorPlugin
## By path: the hash of the file as the editor last had it, and whether it was last seen unsaved.
var _known: Dictionary = {}


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin
	_known = Engine.get_meta(KNOWN, {})
	Engine.remove_meta(KNOWN)
	plugin.scene_changed.connect(_notice)
	plugin.scene_saved.connect(_remember)
	plugin.scene_closed.connect(_known.erase)
	unsaved()


func leave_for_next_plugin() -> void:
	Engine.set_meta(KNOWN, _known)


## Whether each open scene has unsaved changes, by path.
func unsaved() -> Dictionary:
	_notice(EditorInterface.get_edited_scene_root())
	var paths := EditorInterface.get_open_scenes()
	# Before Godot 4.7, only a tab's title tells.
	var titles := _titles()
	var is_marked := func(title: String) -> bool: return title.ends_with("(*)")
	var found := {}
	for at: int in paths.size():
		if EditorInterface.has_method("get_unsaved_scenes"):
			found[paths[at]] = paths[at] in EditorInterface.call("get_unsaved_scenes")
		else:
			found[paths[at]] = (
				is_marked.call(titles[at])
				if titles.size() == paths.size()
				else titles.any(is_marked)
			)
	found.erase("")
	for path: String in found:
		if path not in _known:
			_remember(path)
		_known[path].was_unsaved = found[path]
	return found


## Whether another program has changed an open scene's file.
func is_stale(path: String) -> bool:
	return path in _known and _known[path].md5 != FileAccess.get_md5(path)


func state() -> Dictionary:
	var root := EditorInterface.get_edited_scene_root()
	var open := unsaved()
	var tab := func(path: String) -> Dictionary:
		return {"path": path, "unsaved": open[path], "changed_on_disk": is_stale(path)}
	var found := {"scenes": open.keys().map(tab), "scene": root.scene_file_path if root else null}
	var is_unnamed := func(one: Node) -> bool: return not one.scene_file_path
	found.scenes_without_file = roots().filter(is_unnamed).size()
	if root != null:
		var history := undo_of(root)
		var selected := EditorInterface.get_selection().get_selected_nodes()
		found.selection = selected.map(
			func(node: Node) -> String: return str(root.get_path_to(node))
		)
		found.history = {
			"action": history.get_current_action_name(), "can_redo": history.has_redo()
		}
	return found


## Makes an open scene the one being edited.
func front(path: String) -> Node:
	for _frame: int in 120:
		var root := EditorInterface.get_edited_scene_root()
		if root != null and root.scene_file_path == path:
			return root
		# This does nothing while the last change of tabs is still settling.
		EditorInterface.open_scene_from_path(path)
		await _plugin.get_tree().process_frame
		if TyWindows.modal():
			break
	var last := EditorInterface.get_edited_scene_root()
	return last if last != null and last.scene_file_path == path else null


## The tab that is in front, for `return_to`.
func place() -> Dictionary:
	var root := EditorInterface.get_edited_scene_root()
	return {"path": root.scene_file_path if root else "", "root": root}


func return_to(back: Dictionary) -> void:
	if back.path in unsaved():
		await front(back.path)
	elif not back.path and is_instance_valid(back.root):
		# A scene with no file can only be looked for.
		for at: int in _bar().tab_count:
			if EditorInterface.get_edited_scene_root() == back.root:
				break
			if at >= roots().size() or not roots()[at].scene_file_path:
				_bar().current_tab = at
				await settle()


## The root of each open scene. Before Godot 4.5, that of the one being edited.
static func roots() -> Array:
	var all: Array = (
		EditorInterface.call("get_open_scene_roots")
		if EditorInterface.has_method("get_open_scene_roots")
		else [EditorInterface.get_edited_scene_root()]
	)
	return all.filter(is_instance_valid)


## An unsaved scene and the one of `paths` that it uses, or nothing.
func unsaved_use(paths: Array) -> Array:
	for root: Node in roots() if paths else []:
		var text := "" if not unsaved().get(root.scene_file_path, true) else text_of(root)
		for path: String in paths:
			if ' path="%s"' % path.c_escape() in text:
				return [root.scene_file_path if root.scene_file_path else str(root.name), path]
	return []


## Reads the file of the scene being edited again.
func reread(path: String, label: String) -> bool:
	if not swap(fresh(path), label, true):
		return false
	_remember(path)
	return true


## Puts an instance of `scene` in the place of the scene being edited.
func swap(scene: PackedScene, label: String, is_saved: bool) -> bool:
	var old := EditorInterface.get_edited_scene_root()
	if undo_of(old).get_history_count() < 0:
		push_error(
			"A script began an undo action and did not commit it; save, and restart the editor"
		)
		return false
	if scene == null or not TyTexts.hand_on(old.scene_file_path, scene):
		return false
	var new := scene.instantiate(PackedScene.GEN_EDIT_STATE_MAIN)
	if new == null:
		return false
	new.scene_file_path = old.scene_file_path
	var undo := _plugin.get_undo_redo()
	var arguments := [label, UndoRedo.MERGE_DISABLE, old, false, not is_saved]
	undo.create_action.callv(
		arguments.slice(
			0, ClassDB.class_get_method_argument_count(undo.get_class(), "create_action")
		)
	)
	undo.force_fixed_history()
	var steps := _steps(old, new)
	for way: Array in [[undo.add_do_method, steps], [undo.add_undo_method, _steps(old, old)]]:
		for step: Array in way[1]:
			way[0].callv(step)
		# Which of the two the file has by then is not known.
		if is_saved:
			way[0].call(EditorInterface, "mark_scene_as_unsaved")
	for node: Node in TyMembers.below(old):
		if node.is_displayed_folded() and new.has_node(old.get_path_to(node)):
			new.get_node(old.get_path_to(node)).set_display_folded(true)
	undo.add_do_reference(new)
	undo.add_undo_reference(old)
	undo.commit_action(false)
	for step: Array in steps:
		step[0].callv(step[1], step.slice(2))
	return true


## Closes the scene being edited.
func dismiss() -> bool:
	if not EditorInterface.has_method("close_scene"):
		return false
	EditorInterface.call("close_scene")
	await _plugin.get_tree().process_frame
	return true


## A scene's file, read again. Its instances keep the old one, against which their overrides count.
static func fresh(path: String) -> PackedScene:
	var scene := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE) as PackedScene
	if scene != null:
		scene.set_path_cache("")
		scene.take_over_path(path)
	return scene


## The calls, each an object, a method and its arguments, that put `root` in the place of `old`.
func _steps(old: Node, root: Node) -> Array:
	var selection := EditorInterface.get_selection()
	var steps := [
		[selection, "clear"],
		[EditorInterface, "inspect_object", null],
		[TyWindows.part(), "set_edited_scene", root]
	]
	for one: Node in selection.get_selected_nodes():
		if root.has_node(old.get_path_to(one)):
			steps.append([selection, "add_node", root.get_node(old.get_path_to(one))])
	return steps


func text_of(root: Node) -> String:
	var scene := PackedScene.new()
	var file := scratch("snapshot")
	if scene.pack(root) != OK or ResourceSaver.save(scene, file) != OK:
		return ""
	var text := FileAccess.get_file_as_string(file)
	DirAccess.remove_absolute(file)
	return text


func _bar() -> TabBar:
	return TyWindows.part("EditorSceneTabs").find_children("*", "TabBar", true, false)[0]


func _titles() -> Array:
	return range(_bar().tab_count).map(_bar().get_tab_title)


## The tabs show a change after one whole frame.
func settle() -> void:
	for _frame: int in 2:
		await _plugin.get_tree().process_frame


func undo_of(root: Node) -> UndoRedo:
	var undo := _plugin.get_undo_redo()
	return undo.get_history_undo_redo(undo.get_object_history_id(root))


func scratch(name: String) -> String:
	var folder := EditorInterface.get_editor_paths().get_cache_dir()
	return folder.path_join("toolyard-%d-%s.tscn" % [OS.get_process_id(), name])


## When a scene that it uses has changed, Godot builds a scene anew as its tab comes to the front.
## That keeps the unsaved changes, but drops their mark with the history.
func _notice(root: Node) -> void:
	var path := root.scene_file_path if root else ""
	if path and path not in _known:
		_remember(path)
	elif path and _known[path].was_unsaved and undo_of(root).get_history_count() == 0:
		EditorInterface.mark_scene_as_unsaved()


func _remember(path: String) -> void:
	_known[path] = {"md5": FileAccess.get_md5(path), "was_unsaved": false}
