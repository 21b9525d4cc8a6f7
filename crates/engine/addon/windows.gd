@tool
extends RefCounted
## The editor's dialogs and menus. Godot has no interface to these, so they are found in its tree.

const TyRequest := preload("request.gd")

static var _found: Dictionary = {}


## The editor's own node, or the first of a class below it.
static func part(type := "") -> Node:
	var editor := EditorInterface.get_base_control().get_parent()
	if type and not is_instance_valid(_found.get(type)):
		_found[type] = editor.get_tree().root.find_children("*", type, true, false).pop_front()
	return _found[type] if type else editor


## Whether frames are passing inside a save or an import.
static func is_at_work() -> bool:
	return part("ProgressDialog") != null and part("ProgressDialog").visible


static func modal() -> Window:
	var root := part().get_tree().root
	return root.get_last_exclusive_window() if root.get_last_exclusive_window() != root else null


## Chooses the item whose shortcut has this name, in the menu below `top` that also has `neighbour`.
static func choose(top: Node, item: String, neighbour: String) -> bool:
	for menu: PopupMenu in top.find_children("*", "PopupMenu", true, false):
		var names := range(menu.item_count).map(
			func(at: int) -> String:
				return (
					menu.get_item_shortcut(at).resource_name if menu.get_item_shortcut(at) else ""
				)
		)
		if item in names and neighbour in names:
			menu.id_pressed.emit(menu.get_item_id(names.find(item)))
			return true
	return false


func dialogs(_request: TyRequest) -> Variant:
	return {"dialogs": _shown().map(_described)}


func respond(request: TyRequest) -> Variant:
	var is_it := func(one: Node) -> bool: return str(one.get_instance_id()) == request.given.dialog
	var dialog: AcceptDialog = _shown().filter(is_it).pop_front()
	if dialog == null:
		return request.refuse("not_found", "that dialog is not shown; see editor.dialogs.get")
	var buttons := _buttons(dialog)
	if request.given.button not in buttons:
		return request.refuse("invalid_input", "its buttons are " + ", ".join(buttons.keys()))
	buttons[request.given.button].pressed.emit()
	for _frame: int in 2:
		await part().get_tree().process_frame
	return dialogs(request).merged({"closed": not is_instance_valid(dialog) or not dialog.visible})


func _described(dialog: AcceptDialog) -> Dictionary:
	var found := {"id": str(dialog.get_instance_id()), "class": dialog.get_class(), "buttons": []}
	var lines := PackedStringArray()
	for label: Label in dialog.find_children("*", "Label", true, false):
		if label.is_visible_in_tree() and label.text:
			lines.append(label.text)
	var buttons := _buttons(dialog)
	for name: String in buttons:
		found.buttons.append({"name": name, "text": buttons[name].text})
	found.text = "\n".join(lines).left(2000)
	return found.merged({"title": dialog.title, "modal": dialog.exclusive})


func _shown() -> Array:
	var all := part().get_tree().root.find_children("*", "AcceptDialog", true, false)
	return all.filter(func(dialog: Window) -> bool: return dialog.visible)


## By name: `ok`, `cancel`, or else the text.
func _buttons(dialog: AcceptDialog) -> Dictionary:
	var buttons := {}
	for button: Node in dialog.get_ok_button().get_parent().get_children():
		if button is Button and button.visible and not button.disabled:
			var is_cancel: bool = (
				dialog is ConfirmationDialog and button == dialog.get_cancel_button()
			)
			var name: String = "cancel" if is_cancel else button.text
			buttons["ok" if button == dialog.get_ok_button() else name] = button
	return buttons
