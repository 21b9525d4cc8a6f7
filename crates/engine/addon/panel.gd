@tool
extends VBoxContainer
## Shows who is connected, and the last requests.

const KEPT := 200

var _status := Label.new()
var _requests := ItemList.new()


func _init() -> void:
	name = "Toolyard"
	custom_minimum_size.y = 160 * EditorInterface.get_editor_scale()
	_requests.size_flags_vertical = SIZE_EXPAND_FILL
	add_child(_status)
	add_child(_requests)


func show_servers(count: int) -> void:
	_status.text = "Servers connected: %d" % count if count else "Waiting for a server"


func note(tool: String, refusal: Dictionary, milliseconds: int) -> void:
	var outcome: String = refusal.message if refusal else "%d ms" % milliseconds
	_requests.move_item(
		_requests.add_item("%s   %s   %s" % [Time.get_time_string_from_system(), tool, outcome]), 0
	)
	_requests.item_count = mini(_requests.item_count, KEPT)
