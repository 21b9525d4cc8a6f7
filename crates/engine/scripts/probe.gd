extends Node
## The server's end in a running game. As an internal node, it is hidden from the game's code.

const TyLink := preload("link.gd")
const TyRequest := preload("request.gd")
const TyHost := preload("host.gd")
const TyGame := preload("game.gd")

var _orders := TyLink.orders(get_script().resource_path.get_base_dir())
var _link: TyLink
var _game: TyGame
var _input_part: RefCounted
var _parts: Array[Object] = [self]
## Compiled when first needed, so that the game starts sooner.
var _later: Array[String] = ["inspect.gd", "watch.gd", "navigate.gd"]


func _init(tree: SceneTree) -> void:
	name = "ToolyardProbe"
	process_mode = PROCESS_MODE_ALWAYS
	_game = TyGame.new(tree)
	_input_part = preload("input.gd").new(_game)
	_parts.append_array([_game, _input_part])
	_link = TyLink.new(TyLink.dial(_orders), _handler_of)
	tree.process_frame.connect(_poll)
	tree.root.add_child(self, false, INTERNAL_MODE_BACK)


func _enter_tree() -> void:
	# Without a window the game would be laid out in 64 by 64 pixels.
	if DisplayServer.get_name() == "headless":
		get_window().size = Vector2i(_orders.width, _orders.height)
	get_window().notification(NOTIFICATION_VP_MOUSE_ENTER)
	if get_tree().current_scene == null:
		var main: String = ProjectSettings.get_setting_with_override("application/run/main_scene")
		get_tree().change_scene_to_file.call_deferred(main)


func _input(event: InputEvent) -> void:
	if _input_part.is_echo(event, false):
		get_viewport().set_input_as_handled()


func hello(request: TyRequest) -> Variant:
	while get_tree().current_scene == null and request.is_within(1000):
		await get_tree().process_frame
	# The first frames take long, since shaders are compiled for them.
	while DisplayServer.get_name() != "headless" and Engine.get_process_frames() < 2:
		await get_tree().process_frame
	return {
		"renderer": RenderingServer.get_current_rendering_method(),
		"viewport": get_viewport().get_visible_rect().size,
		"held": _input_part.held(),
	}


func leave(_request: TyRequest) -> Variant:
	var held: Array = _input_part.held()
	_input_part.release(held)
	get_tree().quit.call_deferred()
	return {"released": held}


func monitors(_request: TyRequest) -> Variant:
	return {"monitors": TyHost.monitors()}


func capture(request: TyRequest) -> Variant:
	return await TyHost.capture(request, get_window())


func film(request: TyRequest) -> Variant:
	var due := 0.0
	while request.is_within(request.given.duration_ms) or due == 0:
		if request.elapsed_ms() < due:
			await get_tree().process_frame
			continue
		var size: Variant = await TyHost.capture(request, get_window())
		if size == null:
			return null
		request.part(size.merged({"t_ms": request.elapsed_ms()}), request.bytes)
		due = maxf(due + request.given.interval_ms, request.elapsed_ms())
	request.bytes = PackedByteArray()
	return {}


func run(request: TyRequest) -> Variant:
	return await TyHost.run(request, self)


func _poll() -> void:
	_link.poll()
	if not _link.is_open():
		get_tree().quit()


func _handler_of(operation: String) -> Callable:
	for part: Object in _parts:
		if part.has_method(operation):
			return _stamped.bind(Callable(part, operation))
	if _later.is_empty():
		return Callable()
	var folder: String = get_script().resource_path.get_base_dir()
	_parts.append(load(folder.path_join(_later.pop_front())).new(_game))
	return _handler_of(operation)


func _stamped(request: TyRequest, handler: Callable) -> Variant:
	var result: Variant = await handler.call(request)
	return result.merged(_game.stamp()) if result is Dictionary else result
