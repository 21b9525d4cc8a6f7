@tool
extends RefCounted
## The scenes that are open.
##
## The server plans every edit on a scene's text. Here the result is loaded and takes the place of
## the old root, as one action, whose undo puts the old root back.

const TyRequest := preload("request.gd")
const TyValues := preload("values.gd")
const TyMembers := preload("members.gd")
const TyMethods := preload("methods.gd")
const TyWindows := preload("windows.gd")

var _plugin: EditorPlugin
## By path: the hash of the file as the editor last had it, and the ids of the roots from that.
var _known: Dictionary = {}


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin
	plugin.scene_changed.connect(_notice)
	plugin.scene_saved.connect(_remember)
	_notice(EditorInterface.get_edited_scene_root())


## Whether each open scene has unsaved changes, by path.
func tabs() -> Dictionary:
	var paths := EditorInterface.get_open_scenes()
	var bar: TabBar = TyWindows.part("EditorSceneTabs").find_children("*", "TabBar", true, false)[0]
	# Before Godot 4.7, only a tab's title tells.
	var titles := range(bar.tab_count).map(bar.get_tab_title)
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
	return found


## Whether another program has changed an open scene's file.
func is_stale(path: String) -> bool:
	return path in _known and _known[path].md5 != FileAccess.get_md5(path)


func state() -> Dictionary:
	var root := EditorInterface.get_edited_scene_root()
	var open := tabs()
	var tab := func(path: String) -> Dictionary:
		return {"path": path, "unsaved": open[path], "changed_on_disk": is_stale(path)}
	var found := {"scenes": open.keys().map(tab), "scene": root.scene_file_path if root else null}
	if root != null:
		var history := _history(root)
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


## Puts an instance of `scene` in the place of the scene being edited.
func swap(scene: PackedScene, label: String, is_saved: bool) -> bool:
	var old := EditorInterface.get_edited_scene_root()
	var new := scene.instantiate(PackedScene.GEN_EDIT_STATE_MAIN) if scene else null
	if new == null:
		return false
	new.scene_file_path = old.scene_file_path
	var selection := EditorInterface.get_selection()
	var undo := _plugin.get_undo_redo()
	var arguments := [label, UndoRedo.MERGE_DISABLE, old, false, not is_saved]
	undo.create_action.callv(
		arguments.slice(
			0, ClassDB.class_get_method_argument_count(undo.get_class(), "create_action")
		)
	)
	undo.force_fixed_history()
	for step: Array in [[undo.add_do_method, new], [undo.add_undo_method, old]]:
		step[0].call(selection, "clear")
		step[0].call(EditorInterface, "inspect_object", null)
		step[0].call(TyWindows.part(), "set_edited_scene", step[1])
		for node: Node in selection.get_selected_nodes():
			if step[1].has_node(old.get_path_to(node)):
				step[0].call(selection, "add_node", step[1].get_node(old.get_path_to(node)))
	if is_saved:
		undo.add_undo_method(EditorInterface, "mark_scene_as_unsaved")
	for node: Node in TyMembers.below(old):
		if node.is_displayed_folded() and new.has_node(old.get_path_to(node)):
			new.get_node(old.get_path_to(node)).set_display_folded(true)
	undo.add_do_reference(new)
	undo.add_undo_reference(old)
	_notice(old)
	if old.scene_file_path:
		_known[old.scene_file_path].roots.append(new.get_instance_id())
	undo.commit_action()
	if is_saved:
		_remember(new.scene_file_path)
	return true


## The scene being edited, as the editor would save it.
func snapshot(request: TyRequest) -> Variant:
	var root := await _root(request)
	if root == null:
		return null
	var scene := PackedScene.new()
	var file := _scratch("snapshot")
	if scene.pack(root) != OK or ResourceSaver.save(scene, file) != OK:
		return request.refuse(
			"unavailable", "the editor cannot write the scene to its cache folder"
		)
	# The first line has a new UID each time.
	var text := FileAccess.get_file_as_string(file)
	DirAccess.remove_absolute(file)
	var path := root.scene_file_path
	var digest := text.substr(text.find("\n")).sha256_text()
	return {"scene": path, "text": text, "digest": digest, "unsaved": tabs().get(path, true)}


func edit(request: TyRequest) -> Variant:
	var before: Variant = await snapshot(request)
	if before == null or before.digest != request.given.digest:
		return request.refuse("conflict", "the scene has changed in the editor; read it again")
	var file := _scratch(str(Time.get_ticks_usec()))
	FileAccess.open(file, FileAccess.WRITE).store_string(request.given.text)
	var scene := ResourceLoader.load(file) as PackedScene
	DirAccess.remove_absolute(file)
	for id: String in request.given.ids if scene else []:
		# The inspector would take them for another scene's, and lock them.
		var embedded := ResourceLoader.get_cached_ref("%s::%s" % [scene.resource_path, id])
		if embedded != null:
			embedded.take_over_path("%s::%s" % [before.scene, id] if before.scene else "")
	if not swap(scene, request.given.label, false):
		return request.refuse(
			"invalid_input", "the editor cannot load the result; see editor.log.get"
		)
	return await _outcome(request)


func node(request: TyRequest) -> Variant:
	var root := await _root(request)
	var one := TyMembers.node(request, root, request.given.node) if root else null
	if one == null or one != root and not root.is_ancestor_of(one):
		return request.refuse("not_found", "that node is not in the scene")
	var declared := TyMembers.properties(one, TyMembers.LISTED)
	var found := TyMembers.summary(one, root.get_path_to(one)).merged({"properties": {}})
	for name: String in request.given.get("properties", declared):
		found.properties[name] = TyValues.shown(TyMembers.value(request, one, name))
	found.children = one.get_children().slice(0, 256).map(
		func(child: Node) -> String: return child.name
	)
	found.own = one == root or one.owner == root
	found.signals = TyMembers.signals(one, root)
	return found


func signature(request: TyRequest) -> Variant:
	var root := await _root(request)
	return TyMethods.signature(request, root) if root else null


func read(request: TyRequest) -> Variant:
	var root := await _root(request)
	return {"value": TyMethods.read(request, root)} if root else null


func select(request: TyRequest) -> Variant:
	var root := await _root(request)
	var find := func(path: String) -> Node: return TyMembers.node(request, root, path)
	var nodes: Array = request.given.nodes.map(find) if root else []
	if (
		request.refusal
		or nodes.any(func(one: Node) -> bool: return one != root and not root.is_ancestor_of(one))
	):
		return request.refuse("not_found", "a node is not in the scene")
	EditorInterface.get_selection().clear()
	nodes.map(EditorInterface.get_selection().add_node)
	return state()


func open(request: TyRequest) -> Variant:
	var path: String = request.given.scene
	var is_reloaded: bool = request.given.reload and path in tabs()
	if is_reloaded and tabs()[path]:
		return request.refuse("conflict", "%s has unsaved changes in the editor" % path)
	if await front(path) == null or is_reloaded and not swap(fresh(path), "Reload", true):
		return request.refuse("invalid_input", "the editor cannot open it; see editor.dialogs.get")
	return state()


func close(request: TyRequest) -> Variant:
	var shown := EditorInterface.get_edited_scene_root()
	var back := shown.scene_file_path if shown else ""
	var root := await _root(request)
	if root == null or tabs().get(root.scene_file_path, true):
		return request.refuse("conflict", "it has unsaved changes; call editor.scene.save first")
	if not await dismiss():
		return request.refuse("unsupported", "this Godot cannot close a scene for a plugin")
	if back in tabs():
		await front(back)
	return state()


## Closes the scene being edited.
func dismiss() -> bool:
	if not EditorInterface.has_method("close_scene"):
		return false
	EditorInterface.call("close_scene")
	await _plugin.get_tree().process_frame
	return true


func save(request: TyRequest) -> Variant:
	var shown := EditorInterface.get_edited_scene_root()
	var back := shown.scene_file_path if shown else ""
	var paths := [request.given.get("scene", back)]
	if request.given.get("all", false):
		paths = tabs().keys().filter(func(path: String) -> bool: return tabs()[path])
	for path: String in paths:
		if path not in tabs():
			return request.refuse(
				"not_found", "%s is not open" % path if path else "the scene has no file yet"
			)
		if is_stale(path):
			return request.refuse(
				"conflict", "another program changed %s, and a save would overwrite that" % path
			)
	if request.given.get("scripts", false):
		TyWindows.choose(EditorInterface.get_script_editor(), "Save All", "Close")
	for path: String in paths:
		if await front(path):
			EditorInterface.save_scene_as(path, false)
		if tabs().get(path, true):
			return request.refuse(
				"uncertain", "the editor did not save %s; see editor.dialogs.get" % path
			)
	if back:
		await front(back)
	return state().merged({"saved": paths})


func history(request: TyRequest) -> Variant:
	var root := await _root(request)
	if root == null:
		return null
	var histories := [
		_history(root),
		_plugin.get_undo_redo().get_history_undo_redo(EditorUndoRedoManager.GLOBAL_HISTORY)
	]
	var before := histories.map(
		func(one: UndoRedo) -> Array: return [one.get_version(), one.get_current_action_name()]
	)
	var is_undo: bool = request.given.item == "Undo"
	if histories[0].has_undo() if is_undo else histories[0].has_redo():
		TyWindows.choose(TyWindows.part(), request.given.item, "Save Scene")
	for at: int in histories.size():
		if histories[at].get_version() != before[at][0]:
			var action: String = (
				before[at][1] if is_undo else histories[at].get_current_action_name()
			)
			return (await _outcome(request)).merged(
				{"action": action, "history": ["scene", "global"][at]}
			)
	return request.refuse("conflict", "the scene has nothing to %s" % request.given.item.to_lower())


## A scene's file, read again. Its instances keep the old one, against which their overrides count.
static func fresh(path: String) -> PackedScene:
	var scene := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE) as PackedScene
	if scene != null:
		scene.set_path_cache("")
		scene.take_over_path(path)
	return scene


func _outcome(request: TyRequest) -> Dictionary:
	var found: Variant = await snapshot(request)
	return {"scene": found.scene, "digest": found.digest, "unsaved": found.unsaved} if found else {}


## The root of the open `scene`, which is brought to the front, or else of the one being edited.
func _root(request: TyRequest) -> Node:
	var path: String = request.given.get("scene", "")
	if path and path not in EditorInterface.get_open_scenes():
		return request.refuse("not_found", "%s is not open; call editor.scene.open" % path)
	var root := await front(path) if path else EditorInterface.get_edited_scene_root()
	return root if root else request.refuse("not_found", "no scene is open; call editor.scene.open")


func _history(root: Node) -> UndoRedo:
	var undo := _plugin.get_undo_redo()
	return undo.get_history_undo_redo(undo.get_object_history_id(root))


func _scratch(name: String) -> String:
	var folder := EditorInterface.get_editor_paths().get_cache_dir()
	return folder.path_join("toolyard-%d-%s.tscn" % [OS.get_process_id(), name])


## A root that is new to us has just been read from its file.
func _notice(root: Node) -> void:
	var path := root.scene_file_path if root else ""
	if path and root.get_instance_id() not in _known.get(path, {"roots": []}).roots:
		_known[path] = {"md5": FileAccess.get_md5(path), "roots": [root.get_instance_id()]}


func _remember(path: String) -> void:
	_known.get_or_add(path, {"roots": []}).md5 = FileAccess.get_md5(path)
