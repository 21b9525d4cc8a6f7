extends RefCounted
## Reads and writes the running game's nodes.

const TyRequest := preload("request.gd")
const TyValues := preload("values.gd")
const TyMembers := preload("members.gd")
const TyControls := preload("controls.gd")
const TyGame := preload("game.gd")

var _game: TyGame


func _init(game: TyGame) -> void:
	_game = game


func nodes(request: TyRequest) -> Variant:
	var given := request.given
	var top := _game.node(request, given.get("root", "/root"))
	if top == null:
		return null
	var found := TyMembers.below(top, given.get("depth", 1 << 30)).filter(_matches.bind(given))
	var center: Variant = _center(request) if "near" in given else null
	if center != null:
		var away := func(node: Node) -> float:
			var own: Variant = _position(node)
			return own.distance_to(center) if typeof(own) == typeof(center) else INF
		var origin := _game.find(given.near.node) if "node" in given.near else null
		found = found.filter(
			func(node: Node) -> bool: return node != origin and away.call(node) <= given.near.radius
		)
		found.sort_custom(func(a: Node, b: Node) -> bool: return away.call(a) < away.call(b))
	var summary := func(node: Node) -> Dictionary:
		var own := TyMembers.summary(node, node.get_path())
		return own.merged({"position": _position(node)}) if _position(node) != null else own
	return _page(request, found, summary)


func controls(request: TyRequest) -> Variant:
	var found := TyControls.all(_game.tree.root, request.given.get("includeHidden", false))
	return _page(request, found, TyControls.summary)


## Each target's values, or why it has none. They are all of one frame.
func values(request: TyRequest) -> Variant:
	var targets := []
	for named: Dictionary in request.given.targets:
		var object := _game.target(request, named)
		var found := {}
		if object != null:
			for path: String in named.get(
				"properties", TyMembers.properties(object, TyMembers.LISTED)
			):
				found[path] = TyValues.shown(TyMembers.value(request, object, path))
		if request.refusal:
			targets.append({"error": request.refusal})
		else:
			targets.append({"class": TyValues.class_of(object), "properties": found})
		request.refusal = {}
	return {"targets": targets}


## What is declared about some properties, and the types that their values have now.
func types(request: TyRequest) -> Variant:
	var found := {}
	for path: String in request.given.properties:
		var place := _writable(request, path)
		if place.is_empty():
			return null
		var now: Variant = place[0].get_indexed(place[1])
		var info: Dictionary = TyMembers.properties(place[0]).get(place[1], {})
		found[path] = {"name": TyValues.type_of(info) if info else "Variant"}
		if now != null:
			found[path].now = type_string(typeof(now))
		if now is Array and now.is_typed() and now.get_typed_builtin() != TYPE_OBJECT:
			found[path].name = "Array[%s]" % type_string(now.get_typed_builtin())
		if info and info.type == TYPE_INT and info.hint == PROPERTY_HINT_ENUM:
			found[path].choices = info.hint_string
	return {"types": found}


func assign(request: TyRequest) -> Variant:
	var written := {}
	for entry: Array in request.given.values:
		var place := _writable(request, entry[0])
		if place.is_empty():
			return null
		var before: Variant = place[0].get_indexed(place[1])
		var value: Variant = str_to_var(entry[1])
		if entry[2]:
			value = _game.node(request, value)
		if request.refusal:
			return null
		if (before is Array or before is Dictionary) and typeof(before) == typeof(value):
			var typed: Variant = before.duplicate()
			typed.assign(value)
			value = typed
		place[0].set_indexed(place[1], value)
		var after: Variant = place[0].get_indexed(place[1])
		var holds := is_same(after, value) or str(after) == str(value)
		if after is float and value is float:
			holds = is_equal_approx(after, value)
		written[entry[0]] = {
			"before": TyValues.shown(before), "after": TyValues.shown(after), "holds": holds
		}
	return {"properties": written}


## Adds instances of a scene for a while, and samples the monitors meanwhile.
func stress(request: TyRequest) -> Variant:
	var parent := _game.node(request, request.given.parent)
	var scene := load(request.given.scene) as PackedScene
	if parent == null or scene == null:
		return request.refuse("invalid_input", "Godot cannot load %s" % request.given.scene)
	var count := func() -> float: return Performance.get_monitor(Performance.OBJECT_NODE_COUNT)
	var result := {"nodes_before": count.call(), "samples": []}
	var instances := range(request.given.count).map(
		func(_at: int) -> Node: return scene.instantiate()
	)
	instances.map(parent.add_child)
	var start := request.elapsed_ms()
	var first := Engine.get_process_frames()
	while request.is_within(start + request.given.duration_ms):
		await _game.tree.process_frame
		var now := request.elapsed_ms() - start
		if now >= result.samples.size() * request.given.interval_ms:
			var frames := Engine.get_process_frames() - first
			result.samples.append({"t_ms": now, "frames": frames, "nodes": count.call()})
	result.fps = (
		(Engine.get_process_frames() - first) * 1000.0 / maxi(request.elapsed_ms() - start, 1)
	)
	for instance: Variant in instances:
		if is_instance_valid(instance):
			instance.queue_free()
	for _frame: int in 2:
		await _game.tree.process_frame
	result.nodes_after = count.call()
	result.not_freed = (
		instances.filter(func(one: Variant) -> bool: return is_instance_valid(one)).size()
	)
	return result


func _writable(request: TyRequest, path: String) -> Array:
	var object := _game.target(request, request.given.target)
	var place := TyMembers.reach(request, object, path) if object else []
	if place and place[0] is Script:
		request.refuse("permission_denied", "a script cannot be changed from here")
		return []
	return place


func _page(request: TyRequest, found: Array, summary: Callable) -> Dictionary:
	var offset := int(request.given.offset)
	return {
		"items": found.slice(offset, offset + int(request.given.limit)).map(summary),
		"total": found.size()
	}


func _matches(node: Node, given: Dictionary) -> bool:
	var lineage := []
	var script: Script = node.get_script() if "class" in given or "script" in given else null
	while script != null:
		lineage.append_array([script.resource_path, str(script.get_global_name())])
		script = script.get_base_script()
	return (
		("class" not in given or node.is_class(given["class"]) or given["class"] in lineage)
		and ("script" not in given or given["script"] in lineage)
		and ("group" not in given or node.is_in_group(given.group))
		and ("name" not in given or node.name.match(given.name))
	)


func _position(node: Node) -> Variant:
	return node.global_position if node is Node2D or node is Node3D else null


func _center(request: TyRequest) -> Variant:
	if "point" in request.given.near:
		return str_to_var(request.given.near.point)
	var node := _game.node(request, request.given.near.node)
	if _position(node) == null:
		return request.refuse("invalid_input", "`near` needs a Node2D or a Node3D")
	return _position(node)
