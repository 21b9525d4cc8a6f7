extends RefCounted
## Follows the running game over time.

const TyRequest := preload("request.gd")
const TyValues := preload("values.gd")
const TyMembers := preload("members.gd")
const TyControls := preload("controls.gd")
const TyHost := preload("host.gd")
const TyGame := preload("game.gd")

var _game: TyGame
## Emissions, by a node's id and then by signal.
var _counts: Dictionary = {}


func _init(game: TyGame) -> void:
	_game = game


func signals(request: TyRequest) -> Variant:
	var node := _game.node(request, request.given.node)
	if node == null:
		return null
	var listed := TyMembers.signals(node)
	for one: Dictionary in listed:
		if request.given.watch:
			_count(node, one.name)
		if one.name in _counts.get(node.get_instance_id(), {}):
			one.emissions = _counts[node.get_instance_id()][one.name]
	return {"items": listed, "total": listed.size()}


## Sends what is observed, at once and whenever it changes.
func observe(request: TyRequest) -> Variant:
	var look := _observer(request)
	var last := ""
	while look.is_valid():
		var observed: Variant = look.call()
		if request.refusal:
			break
		if var_to_str(observed) != last:
			last = var_to_str(observed)
			request.part(
				_game.stamp().merged({"observed": observed, "waited_ms": request.elapsed_ms()})
			)
		if not request.is_within(request.given.timeout_ms):
			break
		await _game.ticked
	return {"waited_ms": request.elapsed_ms()}


func sample(request: TyRequest) -> Variant:
	var given := request.given
	var rows := []
	var due := 0.0
	while rows.is_empty() or rows.size() < given.most and request.is_within(given.duration_ms):
		await (_game.tree.physics_frame if given.interval_ms == 0 else _game.tree.process_frame)
		if request.elapsed_ms() < due:
			continue
		due = maxf(due + given.interval_ms, request.elapsed_ms())
		var values: Array = given.series.map(_sampled.bind(request))
		# A node that is freed on the way only ends its series.
		if request.refusal and rows.is_empty():
			return null
		request.refusal = {}
		var frame := Engine.get_physics_frames()
		rows.append({"t_ms": request.elapsed_ms(), "physics_frame": frame, "values": values})
	return {"rows": rows, "paused": _game.tree.paused}


func _sampled(series: Dictionary, request: TyRequest) -> Variant:
	if "monitor" in series:
		var monitors := TyHost.monitors()
		if series.monitor not in monitors:
			request.refuse("invalid_input", "there is no monitor `%s`" % series.monitor)
		return TyValues.shown(monitors.get(series.monitor))
	var object := _game.target(request, series)
	return TyValues.shown(TyMembers.value(request, object, series.property)) if object else null


## What gives the observed value. That is null while its node is not there.
func _observer(request: TyRequest) -> Callable:
	var given := request.given
	var property := func() -> Variant:
		var object: Object = Engine if "singleton" in given else _game.find(given.node)
		return TyValues.shown(TyMembers.value(request, object, given.property)) if object else null
	var text := func() -> Variant:
		var node := _game.node(request, given.node)
		return TyValues.shown(TyControls.text(node)) if node else null
	var is_seen := func(control: Control) -> bool: return TyControls.seen(control).has_area()
	var observers := {
		"node": func() -> Variant: return _game.find(given.node) != null,
		"property": property,
		"text": text,
		"ui_text":
		func() -> Variant: return TyControls.showing(_game.tree.root, given).any(is_seen),
	}
	return observers[given.what] if given.what in observers else _emissions(request)


func _emissions(request: TyRequest) -> Callable:
	var node := _game.node(request, request.given.node)
	var name: String = request.given["signal"]
	if node == null or not node.has_signal(name):
		request.refuse("invalid_input", "`%s` has no signal `%s`" % [request.given.node, name])
		return Callable()
	var counts := _count(node, name)
	var first: int = counts[name]
	return func() -> Variant: return counts[name] - first


## Begins to count a signal's emissions, and returns the node's counts.
func _count(node: Node, name: String) -> Dictionary:
	var counts: Dictionary = _counts.get_or_add(node.get_instance_id(), {})
	if name not in counts:
		counts[name] = 0
		var is_it := func(info: Dictionary) -> bool: return info.name == name
		var arguments: int = node.get_signal_list().filter(is_it)[0].args.size()
		var add := func() -> void: counts[name] += 1
		node.connect(name, add.unbind(arguments) if arguments else add)
	return counts
