@tool
extends RefCounted
## One connection to a server.
##
## A request is a 32-bit length and that much JSON. A reply is two such lengths, a dictionary as
## Godot writes one, and any bytes that go with it.

const TyRequest := preload("request.gd")
## Tells the server that all which a request printed has come.
const MARK := "\u001etoolyard"

var _peer: StreamPeerTCP
## Finds the function for an operation's name.
var _handler_of: Callable
var _running: Dictionary = {}


func _init(peer: StreamPeerTCP, handler_of: Callable) -> void:
	_peer = peer
	_handler_of = handler_of
	peer.set_no_delay(true)


## What the server that started this engine has left for it.
static func orders(folder: String) -> Dictionary:
	return JSON.parse_string(FileAccess.get_file_as_string(folder.path_join("orders.json")))


## Connects to that server.
static func dial(given: Dictionary) -> StreamPeerTCP:
	Engine.print_error_messages = true
	Engine.print_to_stdout = true
	var peer := StreamPeerTCP.new()
	peer.connect_to_host("127.0.0.1", int(given.port))
	while peer.poll() == OK and peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		OS.delay_usec(100)
	peer.put_data(str(given.secret).to_ascii_buffer())
	return peer


func is_open() -> bool:
	return _peer.get_status() == StreamPeerTCP.STATUS_CONNECTED


func close() -> void:
	_peer.disconnect_from_host()


## Begins each request that has come. They then run side by side.
func poll() -> void:
	while _peer.poll() == OK and is_open() and _peer.get_available_bytes() >= 4:
		serve()
	if not is_open():
		for request: TyRequest in _running.values():
			request.is_withdrawn = true


## Waits for one request, and answers it.
func serve() -> void:
	var head: Array = _peer.get_data(4)
	var body: Array = _peer.get_data(head[1].decode_u32(0)) if head[0] == OK else head
	if body[0] != OK:
		close()
		return
	var message: Dictionary = JSON.parse_string(body[1].get_string_from_utf8())
	var id := int(message.id)
	if message.op == "withdraw":
		if id in _running:
			_running[id].is_withdrawn = true
		return
	var request := TyRequest.new(message, _send.bind(id, "part"))
	var handler: Callable = _handler_of.call(message.op)
	_running[id] = request
	var result: Variant = await handler.call(request) if handler.is_valid() else null
	_running.erase(id)
	if message.get("mark", false):
		printerr(MARK)
	if result != null and request.refusal.is_empty():
		_send(result, request.bytes, id, "result")
	else:
		request.refuse("internal", "`%s` failed in the engine" % message.op)
		_send(request.refusal, PackedByteArray(), id, "error")


func _send(content: Variant, bytes: PackedByteArray, id: int, kind: String) -> void:
	if is_open():
		var text := var_to_str([id, kind, content]).to_utf8_buffer()
		_peer.put_data(PackedInt32Array([text.size(), bytes.size()]).to_byte_array() + text)
		_peer.put_data(bytes)
