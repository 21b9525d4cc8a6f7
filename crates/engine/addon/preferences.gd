@tool
extends RefCounted
## The editor's own settings and shortcuts. The server says which may be shown or changed.

const TyRequest := preload("request.gd")
const TyValues := preload("values.gd")
const TyMembers := preload("members.gd")
const TyWindows := preload("windows.gd")

const FLAGS := {
	"shift": "shift_pressed",
	"alt": "alt_pressed",
	"ctrl": "ctrl_pressed",
	"meta": "meta_pressed",
	"command_or_control": "command_or_control_autoremap",
}
const MATCHES := {"keycode": "keycode", "physical": "physical_keycode", "label": "key_label"}
const PLACES: Array[int] = [
	PROPERTY_HINT_FILE,
	PROPERTY_HINT_DIR,
	PROPERTY_HINT_GLOBAL_FILE,
	PROPERTY_HINT_GLOBAL_DIR,
	PROPERTY_HINT_PASSWORD
]

var _settings := EditorInterface.get_editor_settings()


func preferences(request: TyRequest) -> Variant:
	var listed := []
	var all := TyMembers.properties(_settings, PROPERTY_USAGE_EDITOR)
	for name: String in _chosen(
		request, all.keys().filter(func(one: String) -> bool: return "/" in one)
	):
		var info: Dictionary = all[name]
		var one := {"name": name, "type": TyValues.type_of(info), "is_place": info.hint in PLACES}
		one.value = TyValues.shown(_settings.get_setting(name))
		one.default = TyValues.shown(_settings.property_get_revert(name))
		one.restart_required = info.usage & PROPERTY_USAGE_RESTART_IF_CHANGED != 0
		if info.hint in [PROPERTY_HINT_ENUM, PROPERTY_HINT_RANGE]:
			one["choices" if info.hint == PROPERTY_HINT_ENUM else "range"] = info.hint_string
		listed.append(one)
	return {"items": listed}


func set_preferences(request: TyRequest) -> Variant:
	for name: String in request.given.values:
		_settings.set_setting(name, str_to_var(request.given.values[name]))
	return preferences(request) if await _apply(request) else null


func shortcuts(request: TyRequest) -> Variant:
	if not _settings.has_method("get_shortcut_list"):
		return request.refuse("unsupported", "Godot names its shortcuts to a plugin from 4.6 on")
	var listed := []
	var actions := InputMap.get_actions().map(str).filter(_is_action)
	var names := Array(_settings.call("get_shortcut_list")).filter(
		func(name: String) -> bool: return not _is_action(name)
	)
	for name: String in _chosen(request, names + actions):
		var shortcut: Shortcut = (
			_settings.call("get_shortcut", name) if name not in actions else null
		)
		var one := {"name": name, "kind": "shortcut" if shortcut else "action"}
		one.label = shortcut.resource_name if shortcut else name
		one.events = _described(shortcut.events if shortcut else InputMap.action_get_events(name))
		one.default_events = _described(_default(name))
		listed.append(one.merged({"changed": one.events != one.default_events}))
	return {"items": listed}


## Each is a list of keys, or `default`.
func set_shortcuts(request: TyRequest) -> Variant:
	var bound := {}
	for name: String in request.given.values:
		var given: Variant = request.given.values[name]
		bound[name] = given.map(_event.bind(request)) if given is Array else _default(name)
	if request.refusal:
		return null
	for name: String in bound:
		if _is_action(name):
			_settings.set_builtin_action_override(
				name, Array(bound[name], TYPE_OBJECT, "InputEvent", null)
			)
			InputMap.action_erase_events(name)
			for event: InputEvent in bound[name]:
				InputMap.action_add_event(name, event)
		if _settings.call("has_shortcut", name):
			_settings.call("get_shortcut", name).events = bound[name]
	return shortcuts(request) if await _apply(request) else null


## The editor also makes actions of some shortcuts.
func _is_action(name: String) -> bool:
	return name.begins_with("ui_") and InputMap.has_action(name)


func _chosen(request: TyRequest, names: Array) -> Array:
	names.sort()
	var given := request.given
	return names.filter(
		func(name: String) -> bool:
			return name.begins_with(given.get("prefix", "")) and name in given.get("names", [name])
	)


func _apply(request: TyRequest) -> bool:
	var tree := TyWindows.part().get_tree()
	TyWindows.part().propagate_notification(EditorSettings.NOTIFICATION_EDITOR_SETTINGS_CHANGED)
	await tree.process_frame
	if ResourceSaver.save(_settings) != OK:
		request.refuse("uncertain", "the editor has the change, but cannot write its settings file")
	return request.refusal.is_empty()


func _default(name: String) -> Array:
	if not _is_action(name):
		return _settings.call("get_shortcut", name).get_meta("original", []).duplicate()
	var setting := "input/" + name
	var action: Variant = (
		ProjectSettings.property_get_revert(setting)
		if ProjectSettings.has_setting(setting)
		else null
	)
	return action.events if action is Dictionary else []


func _described(events: Array) -> Array:
	var listed := []
	for event: InputEventKey in events.filter(
		func(one: Variant) -> bool: return one is InputEventKey
	):
		var one := {"text": event.as_text()}
		for way: String in MATCHES:
			if event.get(MATCHES[way]) and "key" not in one:
				one.merge({"key": OS.get_keycode_string(event.get(MATCHES[way])), "match": way})
		for flag: String in FLAGS:
			if (
				event.get(FLAGS[flag])
				and not (event.command_or_control_autoremap and flag in ["ctrl", "meta"])
			):
				one[flag] = true
		listed.append(one)
	return listed


func _event(given: Dictionary, request: TyRequest) -> InputEventKey:
	var event := InputEventKey.new()
	var code := OS.find_keycode_from_string(given.key)
	if code == KEY_NONE or code & KEY_MODIFIER_MASK:
		request.refuse("invalid_input", "there is no key `%s`" % given.key)
	event.set(MATCHES[given.get("match", "keycode")], code)
	for flag: String in FLAGS:
		if given.get(flag, false):
			event.set(FLAGS[flag], true)
	return event
