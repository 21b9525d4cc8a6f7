extends RefCounted
## Sends input to the running game, lets go of it in time, and records it.
## Its time is counted in physics frames, so the same input does the same on a slow machine.

const TyRequest := preload("request.gd")
const TyEvents := preload("events.gd")
const TyControls := preload("controls.gd")
const TyGame := preload("game.gd")

var _game: TyGame
## By control: the event that holds it, and the physics and idle frames at which it is let go.
var _held: Dictionary = {}
## What was sent during a hold, as events and their dictionaries.
var _waiting: Array[Array] = []
## In the window.
var _pointer := Vector2.INF
var _is_sending := false
var _recording: Dictionary = {}


func _init(game: TyGame) -> void:
	_game = game
	game.released.connect(_send_waiting)
	game.physics_ended.connect(_expire)
	game.tree.root.window_input.connect(_record)


func held() -> Array:
	return _held.keys()


func release(controls: Array) -> void:
	for control: String in controls:
		if control in _held:
			var event: InputEvent = _held[control].event.duplicate()
			event.set("axis_value" if event is InputEventJoypadMotion else "pressed", 0)
			_send(event, {})


## Whether an event is only the system's word that we have moved its pointer.
func is_echo(event: InputEvent, is_in_window: bool) -> bool:
	if (
		_is_sending
		or event is not InputEventMouseMotion
		or Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
	):
		return false
	var to_window := Transform2D() if is_in_window else _game.tree.root.get_final_transform()
	return (to_window * event.position).distance_to(_pointer) < 2


## Sends each event `at` its millisecond or physics frame, and ends no sooner than `until_ms`.
func play(request: TyRequest) -> Variant:
	var given := request.given
	var events: Array = given.events.map(
		func(one: Dictionary) -> InputEvent: return TyEvents.event(request, one)
	)
	if _game.is_held() and given.events.any(func(one: Dictionary) -> bool: return one.at > 0):
		request.refuse("conflict", "the game is held, so no time passes; send one input, then step")
	if request.refusal:
		return null
	var first := Engine.get_physics_frames()
	var sent := 0
	for one: Dictionary in given.events:
		await _reach(request, first + (one.at if given.get("by_frame") else _frames(one.at)))
		if request.is_withdrawn:
			break
		_send(events[sent], one)
		sent += 1
	var controls := events.slice(0, sent).map(TyEvents.control)
	if given.until_ms > 0 and not _game.is_held():
		await _reach(request, first + _frames(given.until_ms))
		await _settle()
	if request.is_withdrawn or given.releases and not _game.is_held():
		release(controls)
	# The game has then seen it all.
	await _settle()
	return {"sent": sent, "held": held(), "waiting": _waiting.size()}


func press(request: TyRequest) -> Variant:
	var button := _button(request)
	if button == null:
		return null
	var above := button.get_parent()
	while above != null and not TyControls.seen(button).has_area():
		if above is ScrollContainer:
			above.ensure_control_visible(button)
			await _settle()
		above = above.get_parent() if is_instance_valid(button) else null
	var center := TyControls.seen(button).get_center()
	var click := {"kind": "mouse_button", "button": MOUSE_BUTTON_LEFT, "pressed": true}
	click.position = {"x": center.x, "y": center.y}
	_send(InputEventMouseMotion.new(), click)
	var hovered := button.get_viewport().gui_get_hovered_control()
	if hovered == null or hovered != button and not button.is_ancestor_of(hovered):
		var cover := str(hovered.get_path()) if hovered else "a window, or it is off the screen"
		return request.refuse(
			"conflict", "the button was not clicked, since it is covered by " + cover
		)
	var result := TyControls.summary(button).merged({"fired": false})
	var fire := func() -> void: result.fired = true
	button.pressed.connect(fire)
	var event := TyEvents.event(request, click)
	_send(event, click)
	await _reach(request, Engine.get_physics_frames() + _frames(request.given.hold_ms))
	release([TyEvents.control(event)])
	if is_instance_valid(button):
		button.pressed.disconnect(fire)
		result.merge({"disabled": button.disabled, "pressed": button.button_pressed}, true)
	await _settle()
	return result


func record(request: TyRequest) -> Variant:
	if _recording:
		return request.refuse("conflict", "a recording is under way; call input.recording.stop")
	var first := Engine.get_physics_frames()
	_recording = {"request": request, "first": first, "events": [], "ended_by": "stop"}
	return {"recording": true}


func recorded(request: TyRequest) -> Variant:
	if _recording.is_empty():
		return request.refuse("conflict", "nothing is being recorded; call input.recording.start")
	var result := {"events": _recording.events, "ended_by": _recording.ended_by}
	result.first_physics_frame = _recording.first + 1
	_recording = {}
	return result


func _frames(milliseconds: float) -> float:
	return ceilf(milliseconds * Engine.physics_ticks_per_second / 1000.0 - 0.1)


func _reach(request: TyRequest, frame: float) -> void:
	while Engine.get_physics_frames() < frame and not request.is_withdrawn:
		await _game.physics_ended


func _settle() -> void:
	await _game.physics_ended
	await _game.tree.process_frame


func _send(event: InputEvent, given: Dictionary) -> void:
	if _game.is_held():
		_waiting.append([event, given])
		_game.has_waiting_input = true
		return
	if event is InputEventMouse:
		_place(event, given)
	var control := TyEvents.control(event)
	var is_down: bool = (
		event.axis_value != 0 if event is InputEventJoypadMotion else event.is_pressed()
	)
	if control and is_down:
		var until := _game.clock + _frames(given.get("hold_ms", INF))
		_held[control] = {"event": event, "until": until, "frame": Engine.get_process_frames()}
	else:
		_held.erase(control)
	if event is InputEventMouse:
		for one: Dictionary in _held.values():
			if one.event is InputEventMouseButton:
				event.button_mask |= 1 << (one.event.button_index - 1)
	Input.flush_buffered_events()
	_is_sending = true
	Input.parse_input_event(event)
	Input.flush_buffered_events()
	_is_sending = false


func _place(event: InputEventMouse, given: Dictionary) -> void:
	var to_window := _game.tree.root.get_final_transform()
	var from := _pointer if _pointer.is_finite() else _game.tree.root.size / 2.0
	var to := (
		to_window * Vector2(given.position.x, given.position.y) if "position" in given else from
	)
	if event is InputEventMouseButton and to != _pointer:
		_send(InputEventMouseMotion.new(), given)
	if event is InputEventMouseMotion:
		event.relative = to - from
		if "relative" in given:
			event.relative = to_window.basis_xform(Vector2(given.relative.x, given.relative.y))
		event.screen_relative = event.relative
		# A game that asks where the mouse is gets the system's answer.
		if (
			DisplayServer.has_feature(DisplayServer.FEATURE_MOUSE_WARP)
			and Input.mouse_mode != Input.MOUSE_MODE_CAPTURED
		):
			Input.warp_mouse(to)
	_pointer = to
	event.position = to
	event.global_position = to
	event.button_mask = 0


func _send_waiting() -> void:
	_game.has_waiting_input = false
	while _waiting:
		_send.callv(_waiting.pop_front())


func _expire() -> void:
	if _game.is_held():
		return
	_send_waiting()
	# An idle frame must have seen it too.
	var is_over := func(control: String) -> bool:
		return (
			_game.clock >= _held[control].until
			and Engine.get_process_frames() > _held[control].frame
		)
	release(_held.keys().filter(is_over))


func _record(event: InputEvent) -> void:
	if _recording.is_empty() or _recording.ended_by != "stop" or is_echo(event, true):
		return
	var request: TyRequest = _recording.request
	if _recording.events.size() >= request.given.most:
		_recording.ended_by = "max_events"
	elif not request.is_within(request.given.duration_ms):
		_recording.ended_by = "max_duration"
	else:
		var one := TyEvents.record(event, _game.tree.root.get_final_transform().affine_inverse())
		one.frame = Engine.get_physics_frames() - _recording.first
		one.t_ms = floori(one.frame * 1000.0 / Engine.physics_ticks_per_second)
		one.source = "probe" if _is_sending else "external"
		_recording.events.append(one)


func _button(request: TyRequest) -> BaseButton:
	var target: Dictionary = request.given.target
	var root := _game.tree.root
	var found: Array = (
		[_game.node(request, target.node)] if "node" in target else TyControls.showing(root, target)
	)
	if "node" in target and found[0] != null and found[0] is not BaseButton:
		return request.refuse(
			"invalid_input",
			"it is a %s, and no button; use input.mouse.send" % found[0].get_class()
		)
	found = found.filter(func(node: Node) -> bool: return node is BaseButton)
	if found.size() != 1:
		var paths := found.slice(0, 8).map(func(node: Node) -> String: return str(node.get_path()))
		var cause := "several buttons match: " + ", ".join(paths) if found else "no button matches"
		return request.refuse(
			"invalid_input" if found else "not_found", cause + "; see runtime.ui.get"
		)
	var button: BaseButton = found[0]
	var obstacles := {
		"the button is hidden": not button.is_visible_in_tree(),
		"the button is disabled": button.disabled,
		"the game is held; resume it with runtime.frames.step": _game.is_held(),
	}
	return (
		request.refuse("conflict", obstacles.find_key(true)) if obstacles.find_key(true) else button
	)
