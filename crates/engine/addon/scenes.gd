@tool
extends RefCounted
## Answers the requests about open scenes.

const TyRequest := preload("request.gd")
const TyValues := preload("values.gd")
const TyMembers := preload("members.gd")
const TyMethods := preload("methods.gd")
const TyWindows := preload("windows.gd")
const TyTexts := preload("texts.gd")
const TyTabs := preload("tabs.gd")

var _tabs: TyTabs


func _init(tabs: TyTabs) -> void:
	_tabs = tabs


## The scene being edited, as the editor would save it.
func snapshot(request: TyRequest) -> Variant:
	var root := await _root(request)
	if root == null:
		return null
	var text := _tabs.text_of(root)
	if not text:
		return request.refuse(
			"unavailable", "the editor cannot write the scene to its cache folder"
		)
	# The first line has a new UID each time.
	var path := root.scene_file_path
	var digest := text.substr(text.find("\n")).sha256_text()
	return {
		"scene": path, "text": text, "digest": digest, "unsaved": _tabs.unsaved().get(path, true)
	}


func edit(request: TyRequest) -> Variant:
	var before: Variant = await snapshot(request)
	if before == null or before.digest != request.given.digest:
		return request.refuse("conflict", "the scene has changed in the editor; read it again")
	var file := _tabs.scratch(str(Time.get_ticks_usec()))
	var bytes: PackedByteArray = request.given.text.to_utf8_buffer()
	var staged := FileAccess.open(file, FileAccess.WRITE)
	if staged != null:
		staged.store_buffer(bytes)
		staged.close()
	# On a full disk, the start of a scene would load as a smaller scene.
	if staged == null or FileAccess.get_file_as_bytes(file) != bytes:
		DirAccess.remove_absolute(file)
		return request.refuse("unavailable", "the editor cannot write to its cache folder")
	var scene := ResourceLoader.load(file) as PackedScene
	DirAccess.remove_absolute(file)
	if not _tabs.swap(scene, request.given.label, false):
		return request.refuse(
			"invalid_input", "the editor cannot load the result; see editor.log.get"
		)
	var open_texts := TyTexts.tabs()
	for id: String in request.given.ids:
		# The inspector would take them for another scene's, and lock them.
		var embedded := ResourceLoader.get_cached_ref("%s::%s" % [scene.resource_path, id])
		var own: String = "%s::%s" % [before.scene, id] if before.scene else ""
		if embedded != null and own not in open_texts:
			embedded.take_over_path(own)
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
	return _tabs.state()


func open(request: TyRequest) -> Variant:
	var path: String = request.given.scene
	var is_reloaded: bool = request.given.reload and path in _tabs.unsaved()
	if is_reloaded and _tabs.unsaved()[path]:
		return request.refuse("conflict", "%s has unsaved changes in the editor" % path)
	if await _tabs.front(path) == null or is_reloaded and not _tabs.reread(path, "Reload"):
		return request.refuse("invalid_input", "the editor cannot open it; see editor.dialogs.get")
	return _tabs.state()


func close(request: TyRequest) -> Variant:
	var back := _tabs.place()
	var root := await _root(request)
	if root == null or _tabs.unsaved().get(root.scene_file_path, true):
		return request.refuse("conflict", "it has unsaved changes; call editor.scene.save first")
	if not await _tabs.dismiss():
		return request.refuse("unsupported", "this Godot cannot close a scene for a plugin")
	await _tabs.return_to(back)
	return _tabs.state()


func save(request: TyRequest) -> Variant:
	var back := _tabs.place()
	if "as" in request.given:
		return await _name(request, request.given["as"])
	var paths := [request.given.get("scene", back.path)]
	if request.given.get("all", false):
		paths = _tabs.unsaved().keys().filter(
			func(path: String) -> bool: return _tabs.unsaved()[path]
		)
	for path: String in paths:
		if path not in _tabs.unsaved():
			return request.refuse(
				"not_found", "%s is not open" % path if path else "it has no file yet; give `as`"
			)
		if _tabs.is_stale(path):
			return request.refuse(
				"conflict", "another program changed %s, and a save would overwrite that" % path
			)
	if request.given.get("scripts", false):
		TyWindows.choose(EditorInterface.get_script_editor(), "Save All", "Close")
	for path: String in paths:
		if await _tabs.front(path):
			EditorInterface.save_scene_as(path, false)
		if _tabs.unsaved().get(path, true):
			return request.refuse(
				"uncertain", "the editor did not save %s; see editor.dialogs.get" % path
			)
	await _tabs.return_to(back)
	return _tabs.state().merged({"saved": paths})


func history(request: TyRequest) -> Variant:
	var root := await _root(request)
	if root == null:
		return null
	var histories := [
		_tabs.undo_of(root),
		EditorInterface.get_editor_undo_redo().get_history_undo_redo(
			EditorUndoRedoManager.GLOBAL_HISTORY
		)
	]
	var before := histories.map(
		func(one: UndoRedo) -> Array: return [one.get_version(), one.get_current_action_name()]
	)
	var is_undo: bool = request.given.item == "Undo"
	if is_undo and histories[0].get_current_action_name().ends_with(TyTabs.SHARED):
		return request.refuse(
			"conflict", "the last action changed other files too; project.undo takes back all of it"
		)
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


## Saves the scene being edited for the first time.
func _name(request: TyRequest, path: String) -> Variant:
	var root := EditorInterface.get_edited_scene_root()
	if root == null or root.scene_file_path:
		return request.refuse("conflict", "`as` is for a scene in front that has no file yet")
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	EditorInterface.save_scene_as(path, false)
	if root.scene_file_path != path:
		return request.refuse("uncertain", "the editor did not save it; see editor.dialogs.get")
	return _tabs.state().merged({"saved": [path]})


func _outcome(request: TyRequest) -> Dictionary:
	await _tabs.settle()
	var found: Variant = await snapshot(request)
	return {"scene": found.scene, "digest": found.digest, "unsaved": found.unsaved} if found else {}


## The root of the open `scene`, which is brought to the front, or else of the one being edited.
func _root(request: TyRequest) -> Node:
	var path: String = request.given.get("scene", "")
	if path and path not in EditorInterface.get_open_scenes():
		return request.refuse("not_found", "%s is not open; call editor.scene.open" % path)
	var root := await _tabs.front(path) if path else EditorInterface.get_edited_scene_root()
	return root if root else request.refuse("not_found", "no scene is open; call editor.scene.open")
