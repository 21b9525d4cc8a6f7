extends RefCounted
## The running game's controls, as a player sees them.

const TyMembers := preload("members.gd")


static func all(root: Window, with_hidden := false) -> Array[Node]:
	var is_listed := func(node: Node) -> bool:
		return node is Control and (with_hidden or node.is_visible_in_tree())
	return TyMembers.below(root, 1 << 30, true).filter(is_listed)


## In the root viewport, through any layer, window or viewport between.
static func rectangle(control: Control) -> Rect2:
	var to_window := control.get_viewport().get_screen_transform()
	var to_root := control.get_tree().root.get_final_transform().affine_inverse() * to_window
	return to_root * control.get_global_transform_with_canvas() * Rect2(Vector2.ZERO, control.size)


## Null if it can show none.
static func text(control: Node) -> Variant:
	if control is RichTextLabel:
		return control.get_parsed_text()
	if control is LineEdit or control is TextEdit:
		return control.text
	return control.atr(control.text) if control.get("text") is String else null


## Those that show the `text` of `wanted`, or with its `match` contain it.
static func showing(root: Window, wanted: Dictionary) -> Array[Node]:
	var shows := func(control: Node) -> bool:
		var own: Variant = text(control)
		return (
			own != null
			and (wanted.text in own if wanted.get("match") == "contains" else own == wanted.text)
		)
	return all(root).filter(shows)


static func summary(control: Control) -> Dictionary:
	var found := {"path": str(control.get_path()), "class": control.get_class()}
	found.rect = rectangle(control)
	if text(control) != null:
		found.text = text(control).left(1000)
	if control is BaseButton:
		found.merge({"disabled": control.disabled, "pressed": control.button_pressed})
	if control is Range:
		found.value = control.value
	if control.has_focus():
		found.focused = true
	if not control.is_visible_in_tree():
		found.visible = false
	return found
