extends RefCounted
## The running game's controls, as a player sees them.

const TyMembers := preload("members.gd")


static func all(root: Window, with_hidden := false) -> Array[Node]:
	var is_listed := func(node: Node) -> bool:
		if node is PopupMenu:
			return node.visible
		return (
			node is Control and (with_hidden or node.is_visible_in_tree() and _is_on_screen(node))
		)
	return TyMembers.below(root, 1 << 30, true).filter(is_listed)


## In the root viewport, through any layer, window or viewport between.
static func rectangle(control: Control) -> Rect2:
	return _to_root(control) * Rect2(Vector2.ZERO, control.size)


## The part of it that nothing clips.
static func seen(control: Control) -> Rect2:
	var part := rectangle(control).intersection(control.get_tree().root.get_visible_rect())
	var above := control.get_parent()
	while above is CanvasItem:
		if above is Control and above.clip_contents:
			part = part.intersection(rectangle(above))
		above = above.get_parent()
	return part


## Null if it can show none.
static func text(control: Node) -> Variant:
	if control is RichTextLabel:
		return control.get_parsed_text()
	if control is LineEdit or control is TextEdit:
		return control.text
	return control.atr(control.text) if control.get("text") is String else null


## Those that have the `text` of `wanted`, or with its `match` contain it.
static func showing(root: Window, wanted: Dictionary) -> Array[Node]:
	var shows := func(control: Node) -> bool:
		var own: Variant = text(control)
		return (
			own != null
			and (wanted.text in own if wanted.get("match") == "contains" else own == wanted.text)
		)
	return all(root).filter(shows)


static func summary(control: Node) -> Dictionary:
	var found := {"path": str(control.get_path()), "class": control.get_class()}
	if control is PopupMenu or control is OptionButton or control is ItemList or control is TabBar:
		found.items = (
			range(mini(control.tab_count if control is TabBar else control.item_count, 100))
			. map(_item.bind(control))
		)
	if control is PopupMenu:
		return found.merged({"focused_item": control.get_focused_item()})
	found.rect = rectangle(control)
	if found.rect.has_area() and not seen(control).has_area():
		found.clipped = true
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


static func _item(at: int, control: Node) -> Dictionary:
	var found := {
		"text":
		control.atr(control.get_tab_title(at) if control is TabBar else control.get_item_text(at))
	}
	if control is TabBar or control is ItemList:
		var own: Rect2 = (
			control.get_tab_rect(at) if control is TabBar else control.get_item_rect(at)
		)
		own.position.y -= control.get_v_scroll_bar().value if control is ItemList else 0.0
		found.rect = _to_root(control) * own
	return found


static func _to_root(control: Control) -> Transform2D:
	var to_window := (
		control.get_viewport().get_screen_transform() if _is_on_screen(control) else Transform2D()
	)
	return (
		control.get_tree().root.get_final_transform().affine_inverse()
		* to_window
		* control.get_global_transform_with_canvas()
	)


## A viewport that no container shows is only a texture.
static func _is_on_screen(node: Node) -> bool:
	var viewport := node.get_viewport()
	return (
		viewport is not SubViewport
		or viewport.get_parent() is SubViewportContainer and _is_on_screen(viewport.get_parent())
	)
