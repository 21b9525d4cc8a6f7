extends RefCounted
## Paths over the running game's navigation maps, and moves along them.

const TyRequest := preload("request.gd")
const TyGame := preload("game.gd")

## Physics frames without progress after which a walk is given up.
const STUCK_FRAMES := 30

var _game: TyGame


func _init(game: TyGame) -> void:
	_game = game


func route(request: TyRequest) -> Variant:
	var node := _spatial(request)
	if node == null:
		return null
	var given := request.given
	var server: Object = NavigationServer2D if node is Node2D else NavigationServer3D
	var map: RID = (node.get_world_2d() if node is Node2D else node.get_world_3d()).navigation_map
	var layers := 1
	for child: Node in node.get_children() + [node]:
		if child is NavigationAgent2D or child is NavigationAgent3D:
			map = child.get_navigation_map()
			layers = child.navigation_layers
	var from: Variant = str_to_var(given.from) if "from" in given else node.global_position
	var to: Variant = str_to_var(given.to)
	var points := []
	while server.map_get_regions(map) and request.is_within(given.sync_ms):
		if server.map_get_iteration_id(map) > 0:
			points = Array(
				server.map_get_path(map, from, to, given.optimize, given.get("layers", layers))
			)
		if points:
			var length := 0.0
			for at: int in range(1, points.size()):
				length += points[at - 1].distance_to(points[at])
			var gap: float = points[-1].distance_to(to)
			return {"points": points, "length": length, "reaches": gap <= 1, "distance_left": gap}
		await _game.tree.physics_frame
	return request.refuse("unavailable", "its navigation map has no baked region on those layers")


func teleport(request: TyRequest) -> Variant:
	var node := _spatial(request)
	if node == null:
		return null
	node.global_position = str_to_var(request.given.to)
	node.reset_physics_interpolation()
	return {"outcome": "arrived", "position": node.global_position}


func walk(request: TyRequest) -> Variant:
	var found: Variant = await route(request)
	var node := _spatial(request)
	if found == null or node == null:
		return null
	var points: Array = found.points
	var nearest := INF
	var idle := 0
	while points and idle < STUCK_FRAMES and request.is_within(request.given.timeout_ms):
		await _game.tree.physics_frame
		if not is_instance_valid(node) or not node.is_inside_tree():
			return {"outcome": "node_gone"}
		var left: float = request.given.speed * node.get_physics_process_delta_time()
		var place: Variant = node.global_position
		while points and place.distance_to(points[0]) <= left:
			left -= place.distance_to(points[0])
			place = points.pop_front()
			nearest = INF
		node.global_position = place.move_toward(points[0], left) if points else place
		var away: float = node.global_position.distance_to(points[0]) if points else 0.0
		idle = 0 if away < nearest else idle + 1
		nearest = minf(nearest, away)
	var outcome := "stuck" if idle == STUCK_FRAMES else "timed_out"
	if points.is_empty():
		outcome = "arrived" if found.reaches else "unreachable"
	return {
		"outcome": outcome, "position": node.global_position, "elapsed_ms": request.elapsed_ms()
	}


## The node, if it has as many dimensions as the points.
func _spatial(request: TyRequest) -> Node:
	var node := _game.node(request, request.given.node)
	if node is not Node2D and node is not Node3D:
		return request.refuse("invalid_input", "`%s` is no Node2D or Node3D" % request.given.node)
	for point: String in [request.given.to, request.given.get("from", request.given.to)]:
		if typeof(str_to_var(point)) != typeof(node.global_position):
			return request.refuse(
				"invalid_input", "give {x, y} for a 2D node, and {x, y, z} for a 3D one"
			)
	return node
