@tool
extends Logger
## The editor's last messages, each as Godot would print it. They may come from any thread.

const TyRequest := preload("request.gd")

const KEPT := 2000
## By `Logger.ErrorType`.
const KINDS: Array[String] = ["error", "warning", "script_error", "shader_error"]

## How many there have been.
var count := 0

var _entries: Array[Dictionary] = []
var _mutex := Mutex.new()


func since(after: int) -> Array[Dictionary]:
	_mutex.lock()
	var found := _entries.slice(maxi(after - count + _entries.size(), 0))
	_mutex.unlock()
	return found


func entries(request: TyRequest) -> Variant:
	return {"entries": since(int(request.given.after)), "count": count}


func _log_message(message: String, _is_error: bool) -> void:
	_add("message", message.trim_suffix("\n"))


func _log_error(
	function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_notifies: bool,
	type: int,
	backtraces: Array[ScriptBacktrace]
) -> void:
	var head := KINDS[type].to_upper().replace("_", " ")
	var text := (
		"%s: %s\n   at: %s (%s:%d)"
		% [head, (rationale if rationale else code).replace("\n", " "), function, file, line]
	)
	for trace: ScriptBacktrace in backtraces:
		for at: int in trace.get_frame_count():
			text += (
				"\n   [%d] %s (%s:%d)"
				% [
					at,
					trace.get_frame_function(at),
					trace.get_frame_file(at),
					trace.get_frame_line(at)
				]
			)
	_add(KINDS[type], text)


func _add(kind: String, text: String) -> void:
	_mutex.lock()
	count += 1
	_entries.append({"seq": count, "kind": kind, "text": text.left(4000)})
	if _entries.size() > KEPT:
		_entries.pop_front()
	_mutex.unlock()
