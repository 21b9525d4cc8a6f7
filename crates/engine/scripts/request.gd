@tool
extends RefCounted
## A request while it runs. Its function returns the result, or null after a refusal.

var operation: String
var given: Dictionary
## Whether the server has stopped waiting.
var is_withdrawn := false
var refusal: Dictionary = {}
## These go with the result.
var bytes := PackedByteArray()

var _send_part: Callable
var _started := Time.get_ticks_usec()


func _init(message: Dictionary, send_part: Callable) -> void:
	operation = message.op
	given = message.given
	_send_part = send_part


## Only the first refusal counts.
func refuse(code: String, message: String) -> Variant:
	if refusal.is_empty():
		refusal = {"code": code, "message": message}
	return null


## Sends something ahead of the result.
func part(content: Variant, attached := PackedByteArray()) -> void:
	_send_part.call(content, attached)


func elapsed_ms() -> int:
	return floori((Time.get_ticks_usec() - _started) / 1000.0)


## Whether it is still wanted, and has run for less than this.
func is_within(milliseconds: float) -> bool:
	return not is_withdrawn and elapsed_ms() < milliseconds
