extends RefCounted
## Input events, to and from the dictionaries that recordings hold.
## Positions are in the root viewport there, and in the window here.

const TyRequest := preload("request.gd")

const MODIFIERS: Array[String] = ["shift", "ctrl", "alt", "meta"]
## For each kind: its class, and the properties that its fields are.
const KINDS := {
	"action":
	["InputEventAction", {"action": "action", "pressed": "pressed", "strength": "strength"}],
	"key": ["InputEventKey", {"pressed": "pressed", "echo": "echo", "unicode": "unicode"}],
	"mouse_button":
	[
		"InputEventMouseButton",
		{"button": "button_index", "pressed": "pressed", "double_click": "double_click"}
	],
	"mouse_motion": ["InputEventMouseMotion", {"button_mask": "button_mask"}],
	"joypad_button":
	[
		"InputEventJoypadButton",
		{"device": "device", "button": "button_index", "pressed": "pressed"}
	],
	"joypad_motion":
	["InputEventJoypadMotion", {"device": "device", "axis": "axis", "value": "axis_value"}],
}


## A mouse event's place is left to `input.gd`, which knows where the pointer is by then.
static func event(request: TyRequest, given: Dictionary) -> InputEvent:
	var made: InputEvent = ClassDB.instantiate(KINDS[given.kind][0])
	for field: String in KINDS[given.kind][1]:
		if field in given:
			made.set(KINDS[given.kind][1][field], given[field])
	for modifier: String in given.get("modifiers", {}):
		made.set(modifier + "_pressed", given.modifiers[modifier])
	if made is InputEventAction and not InputMap.has_action(made.action):
		var own := InputMap.get_actions().filter(
			func(name: String) -> bool: return not name.begins_with("ui_")
		)
		var words := [made.action, ", ".join(own.slice(0, 60) + ["ui_accept and the like"])]
		request.refuse("invalid_input", "there is no action `%s`; the game has %s" % words)
	if made is InputEventKey and ("key" in given or "physical" in given):
		made.keycode = _code(request, given.get("key", given.get("physical")))
		made.physical_keycode = _code(request, given.get("physical", given.get("key")))
		made.key_label = made.keycode
		var is_typed: bool = (
			made.keycode < KEY_SPECIAL and not made.get_modifiers_mask() & ~KEY_MASK_SHIFT
		)
		if is_typed and "unicode" not in given:
			made.unicode = (
				made.keycode if made.shift_pressed else char(made.keycode).to_lower().unicode_at(0)
			)
	return made


static func record(one: InputEvent, to_root: Transform2D) -> Dictionary:
	var found := {"kind": "other", "class": one.get_class()}
	for kind: String in KINDS:
		if one.is_class(KINDS[kind][0]):
			found = {"kind": kind}
			for field: String in KINDS[kind][1]:
				found[field] = one.get(KINDS[kind][1][field])
	if one is InputEventWithModifiers:
		for modifier: String in MODIFIERS:
			if one.get(modifier + "_pressed"):
				found.get_or_add("modifiers", {})[modifier] = true
	if one is InputEventKey and one.keycode:
		found.key = OS.get_keycode_string(one.keycode)
	if one is InputEventKey and one.physical_keycode:
		found.physical = OS.get_keycode_string(one.physical_keycode)
	if one is InputEventMouse:
		found.position = to_root * one.position
	if one is InputEventMouseMotion:
		found.relative = to_root.basis_xform(one.relative)
	return found


## What an event holds down or lets go, or "" for a motion.
static func control(one: InputEvent) -> String:
	if one is InputEventAction:
		return "action " + one.action
	if one is InputEventKey:
		return "key " + (OS.get_keycode_string(one.keycode) if one.keycode else char(one.unicode))
	if one is InputEventJoypadMotion:
		return "joypad %d axis %d" % [one.device, one.axis]
	if one is InputEventJoypadButton:
		return "joypad %d button %d" % [one.device, one.button_index]
	return "mouse button %d" % one.button_index if one is InputEventMouseButton else ""


static func _code(request: TyRequest, name: String) -> Key:
	var code := OS.find_keycode_from_string(name)
	if code == KEY_NONE and name.length() == 1:
		code = name.to_upper().unicode_at(0) as Key
	if code == KEY_NONE or code & KEY_MODIFIER_MASK:
		var advice := "use a name such as A, Space, Enter, Left or F1, and `modifiers`"
		request.refuse("invalid_input", "there is no key `%s`; %s" % [name, advice])
	return code
