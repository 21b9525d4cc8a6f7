extends SceneTree
## Answers requests about a project's files, one at a time. Its autoloads exist, but do not run.

const TyLink := preload("link.gd")
const TyRequest := preload("request.gd")
const TyHost := preload("host.gd")
const TyMembers := preload("members.gd")
const TyMethods := preload("methods.gd")
const TyStored := preload("stored.gd")

## What stays loaded, so that Godot's cache says what this engine depends on.
var _held: Array[Resource] = []
## The scene's root or the resource that was opened last, and its file.
var _subject: Object
var _path: String


func _initialize() -> void:
	var folder: String = get_script().resource_path.get_base_dir()
	var handler_of := func(operation: String) -> Callable: return Callable(self, operation)
	var link := TyLink.new(TyLink.dial(TyLink.orders(folder)), handler_of)
	for autoload: Node in root.get_children():
		if autoload.scene_file_path:
			_held.append(load(autoload.scene_file_path))
	while link.is_open():
		await link.serve()
	quit()


func has_loaded(request: TyRequest) -> Variant:
	return request.given.paths.any(ResourceLoader.has_cached)


func check_script(request: TyRequest) -> Variant:
	var script := load(request.given.path) as Script
	_held.append(script)
	# One that failed to compile loads all the same, but extends nothing.
	return {"compiles": script != null and script.get_instance_base_type() != &""}


func check_shader(request: TyRequest) -> Variant:
	var shader := (
		ResourceLoader.load(request.given.path, "", ResourceLoader.CACHE_MODE_IGNORE) as Shader
	)
	var uniforms: Array[Dictionary] = []
	if shader != null:
		for uniform: Dictionary in shader.get_shader_uniform_list():
			var type := type_string(uniform.type)
			if uniform.type == TYPE_OBJECT:
				type = uniform.hint_string
			uniforms.append({"name": uniform.name, "type": type})
	return {"compiles": shader != null, "uniforms": uniforms}


func run(request: TyRequest) -> Variant:
	await process_frame
	return await TyHost.run(request, root)


## Opens `path`. Each of `drafts` is a file and the path that it stands in for.
func open(request: TyRequest) -> Variant:
	if _subject is Node:
		_subject.free()
	_subject = null
	for draft: Array in request.given.get("drafts", []):
		var other := ResourceLoader.load(draft[0])
		other.take_over_path(draft[1])
		_held.append(other)
	var resource := ResourceLoader.load(request.given.path)
	_path = resource.resource_path if resource else ""
	if resource != null and _path.begins_with("res://") and resource not in _held:
		_held.append(resource)
	# As in the editor, a resource that is local to the scene is then the file's own, and no copy.
	_subject = (
		resource.instantiate(PackedScene.GEN_EDIT_STATE_MAIN)
		if resource is PackedScene
		else resource
	)
	return true if _subject else request.refuse("invalid_input", "Godot cannot load it")


## Puts the open scene in the tree without its scripts, as layout and baking need.
func stage(_request: TyRequest) -> Variant:
	if _subject is Node:
		if not root.is_inside_tree():
			root.get_children().map(root.remove_child)
			await process_frame
			root.size = Vector2i(
				ProjectSettings.get_setting("display/window/size/viewport_width"),
				ProjectSettings.get_setting("display/window/size/viewport_height")
			)
		for node: Node in TyMembers.below(_subject):
			node.set_script(null)
		root.add_child(_subject)
	return true


func signature(request: TyRequest) -> Variant:
	return TyMethods.signature(request, _subject)


func read(request: TyRequest) -> Variant:
	return TyMethods.read(request, _subject)


## Calls a method with each list of arguments, and says what that changed.
func change(request: TyRequest) -> Variant:
	var object := TyMethods.receiver(request, _subject)
	var stored := TyStored.new(_subject, _path)
	var is_bake: bool = request.given.method.begins_with("bake_navigation_")
	var changed: Object = (
		object.get(request.given.method.trim_prefix("bake_")) if is_bake else object
	)
	if changed == null:
		return request.refuse(
			"invalid_input", "it has nothing to bake into; use set_subresource first"
		)
	if not stored.is_own(changed):
		var file: String = changed.resource_path.get_slice("::", 0)
		return (
			request
			. refuse(
				"invalid_input",
				(
					"external_resource: it belongs to %s; change that if it is text, or set a new one here"
					% file
				)
			)
		)
	# A node may follow its resource, as an AnimationTree's parameters do.
	var top := _subject.get_node(request.given.node) as Object if _subject is Node else _subject
	var before := stored.of(top)
	for arguments: Array in request.given.calls:
		TyMethods.invoke(object, request.given.method, [str(false)] if is_bake else arguments)
	if object is TileMapLayer:
		# Until then it keeps the cells that were erased.
		object.update_internals()
		for arguments: Array in request.given.calls if request.given.method == "set_cell" else []:
			_check_tile(object, str_to_var(arguments[0]))
	return {"before": before, "after": stored.of(top)}


func stored(_request: TyRequest) -> Variant:
	return TyStored.new(_subject, _path).of(_subject)


func _check_tile(layer: TileMapLayer, cell: Vector2i) -> void:
	var id := layer.get_cell_source_id(cell)
	var source := (
		layer.tile_set.get_source(id) if layer.tile_set and layer.tile_set.has_source(id) else null
	)
	if (
		id >= 0
		and layer.tile_set
		and (source == null or not source.has_tile(layer.get_cell_atlas_coords(cell)))
	):
		push_error(
			"the tile set has no tile %s in source %d" % [layer.get_cell_atlas_coords(cell), id]
		)
