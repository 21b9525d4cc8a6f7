extends RefCounted
## The running game's nodes and its time, which can be held and stepped.

## Ahead of each idle frame and each physics frame.
signal ticked
## What is sent now is just pressed in the next physics frame.
signal physics_ended
## A hold is over.
signal released

const TyRequest := preload("request.gd")
const TyMembers := preload("members.gd")

var tree: SceneTree
## The physics frames that have passed outside a hold.
var clock := 0
## Whether input waits for the end of a hold.
var has_waiting_input := false

var _revision := 0
var _has_paused := false
var _is_stepping := false


func _init(scene_tree: SceneTree) -> void:
	tree = scene_tree
	tree.tree_changed.connect(func() -> void: _revision += 1)
	tree.process_frame.connect(_tick.bind(false))
	tree.physics_frame.connect(_tick.bind(true))


func stamp() -> Dictionary:
	return {"revision": _revision, "frame": Engine.get_process_frames()}


## Whether it is we who have paused the game.
func is_held() -> bool:
	_has_paused = _has_paused and tree.paused
	return _has_paused


## By its path from the current scene, or else from the root.
func find(path: String) -> Node:
	var found := tree.current_scene.get_node_or_null(path) if tree.current_scene else null
	return found if found else tree.root.get_node_or_null(path)


## The same, or a refusal.
func node(request: TyRequest, path: String) -> Node:
	var base := tree.current_scene if tree.current_scene else tree.root
	return find(path) if find(path) else TyMembers.node(request, base, path)


## The node or the singleton that `named` has.
func target(request: TyRequest, named: Dictionary) -> Object:
	return Engine if "singleton" in named else node(request, named.node)


func step(request: TyRequest) -> Variant:
	if _is_stepping or tree.paused and not is_held():
		var cause := "another step is under way" if _is_stepping else "the game has paused itself"
		return request.refuse("conflict", cause)
	_is_stepping = true
	var frames := int(request.given.frames)
	if has_waiting_input and frames > 0:
		_release()
	await tree.physics_frame
	var first := Engine.get_physics_frames()
	if frames > 0 or request.given.then == "resume":
		_release()
	var advanced := 0
	while advanced < frames and not tree.paused and request.is_within(request.given.timeout_ms):
		await tree.physics_frame
		advanced += 1
	var is_interfered := tree.paused and not is_held()
	if not is_interfered and (request.given.then == "hold" or advanced < frames):
		tree.paused = true
		_has_paused = true
	_is_stepping = false
	var outcome := "completed" if advanced == frames else "timed_out"
	return {
		"outcome": "interfered" if is_interfered else outcome,
		"frames_requested": frames,
		"frames_advanced": advanced,
		"first_frame": first if advanced else null,
		"last_frame": first + advanced - 1 if advanced else null,
		"held": is_held(),
		"paused": tree.paused,
		"elapsed_ms": request.elapsed_ms(),
	}


func _release() -> void:
	if is_held():
		tree.paused = false
		released.emit()


func _tick(is_physics: bool) -> void:
	if is_physics:
		_end_physics.call_deferred()
	ticked.emit()


func _end_physics() -> void:
	if not is_held():
		clock += 1
	physics_ended.emit()
