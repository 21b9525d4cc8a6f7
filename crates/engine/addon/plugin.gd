@tool
extends EditorPlugin
## Lets Toolyard's servers on this machine work in this editor.
##
## It listens on loopback, and leaves its port and secret in a private file of the project's cache.

const TyLink := preload("link.gd")
const TyRequest := preload("request.gd")
const TyHost := preload("host.gd")
const TyWindows := preload("windows.gd")
const TyTabs := preload("tabs.gd")
const TyScenes := preload("scenes.gd")
const TyFiles := preload("files.gd")
const TyPreferences := preload("preferences.gd")
const TyViews := preload("views.gd")
const TyPanel := preload("panel.gd")

const FOLDER := "res://.godot/toolyard"
## These are answered at once. The others take turns, and wait while the editor is at work.
const PROMPT: Array[String] = [
	"hello", "status", "unsaved", "entries", "monitors", "dialogs", "respond"
]
## These also wait for a modal dialog to close.
const MODAL: Array[String] = [
	"open", "close", "edit", "save", "history", "play", "restart", "select"
]
## An editor without the focus sleeps for 100 ms a frame. While servers are busy, this long.
const SLEEP_USEC := 4999
const BUSY_MSEC := 10000

var _server := TCPServer.new()
var _secret := Crypto.new().generate_random_bytes(16).hex_encode()
## Those that have not shown the secret yet, each with its time of arrival.
var _strangers: Dictionary = {}
var _links: Array[TyLink] = []
var _parts: Array[Object] = []
var _scenes: TyTabs
var _files: TyFiles
var _logger: Object
var _panel: TyPanel
var _has_turn := false
var _last_request := -BUSY_MSEC
var _own_sleep := 0


func _enter_tree() -> void:
	# An engine that a server started for an import or an export is nobody's editor.
	set_process(not OS.has_environment("TOOLYARD_ENGINE") and _server.listen(0, "127.0.0.1") == OK)
	if not _server.is_listening():
		return
	_scenes = TyTabs.new(self)
	_files = TyFiles.new(self, _scenes)
	_parts = [TyScenes.new(_scenes), _files, TyPreferences.new(), TyViews.new(), TyWindows.new()]
	if ClassDB.class_exists("Logger"):
		_logger = load(get_script().resource_path.get_base_dir().path_join("logger.gd")).new()
		OS.call("add_logger", _logger)
		_parts.append(_logger)
	_panel = TyPanel.new()
	add_control_to_bottom_panel(_panel, "Toolyard")
	DirAccess.make_dir_recursive_absolute(FOLDER)
	if OS.get_name() != "Windows":
		FileAccess.set_unix_permissions(FOLDER, 0b111_000_000)
	var address := {"format": 1, "port": _server.get_local_port(), "secret": _secret}
	var file := FileAccess.open(_address_file(), FileAccess.WRITE)
	if file == null or not file.store_string(JSON.stringify(address)):
		push_error("Toolyard cannot write %s, so no server can find this editor" % _address_file())


func _exit_tree() -> void:
	if not _server.is_listening():
		return
	DirAccess.remove_absolute(_address_file())
	_server.stop()
	for link: TyLink in _links:
		link.close()
	_last_request = -BUSY_MSEC
	_pace()
	if _logger != null:
		OS.call("remove_logger", _logger)
	remove_control_from_bottom_panel(_panel)
	_panel.free()


func _process(_delta: float) -> void:
	if not _server.is_listening():
		return
	while _server.is_connection_available():
		_strangers[_server.take_connection()] = Time.get_ticks_msec()
	for peer: StreamPeerTCP in _strangers.keys():
		_admit(peer)
	for link: TyLink in _links.duplicate():
		link.poll()
		if not link.is_open():
			_links.erase(link)
	_panel.show_servers(_links.size())
	_pace()


func hello(_request: TyRequest) -> Variant:
	return {
		"project": ProjectSettings.globalize_path("res://"),
		"plugin_version": get_plugin_version(),
		"godot_version": Engine.get_version_info().string,
		"instance": "%d-%d" % [OS.get_process_id(), get_instance_id()],
		"headless": DisplayServer.get_name() == "headless",
	}


func status(_request: TyRequest) -> Variant:
	var modal := TyWindows.modal()
	var own := {
		"servers": _links.size(),
		"scripts": _files.open_scripts(),
		"scanning":
		EditorInterface.get_resource_filesystem().is_scanning() or TyWindows.is_at_work(),
		"main_screen": TyViews.screen(),
		"playing":
		EditorInterface.get_playing_scene() if EditorInterface.is_playing_scene() else null,
		"modal_dialog": modal.title if modal else null,
		"log_capture": _logger != null,
	}
	return own.merged(_scenes.state())


func monitors(_request: TyRequest) -> Variant:
	return {"monitors": TyHost.monitors()}


func run(request: TyRequest) -> Variant:
	return await TyHost.run(request, self)


## Has the editor unload this plugin, read its scripts again in the order given, and load it.
func reload(request: TyRequest) -> Variant:
	var folder: String = get_script().resource_path.get_base_dir()
	_scenes.leave_for_next_plugin()
	EditorInterface.set_plugin_enabled.call_deferred(folder.get_file(), false)
	for name: String in request.given.scripts:
		if ResourceLoader.has_cached(folder.path_join(name)):
			ResourceLoader.load.call_deferred(
				folder.path_join(name), "", ResourceLoader.CACHE_MODE_IGNORE
			)
	EditorInterface.set_plugin_enabled.call_deferred(folder.get_file(), true)
	return {}


func _address_file() -> String:
	return FOLDER.path_join("%d.json" % OS.get_process_id())


func _admit(peer: StreamPeerTCP) -> void:
	var is_open := peer.poll() == OK and peer.get_status() == StreamPeerTCP.STATUS_CONNECTED
	if is_open and peer.get_available_bytes() >= _secret.length():
		var shown: PackedByteArray = peer.get_data(_secret.length())[1]
		if Crypto.new().constant_time_compare(_secret.to_ascii_buffer(), shown):
			_links.append(TyLink.new(peer, _handler_of))
	elif is_open and Time.get_ticks_msec() - _strangers[peer] < BUSY_MSEC:
		return
	_strangers.erase(peer)


func _pace() -> void:
	var is_busy := _has_turn or Time.get_ticks_msec() - _last_request < BUSY_MSEC
	if is_busy and OS.low_processor_usage_mode_sleep_usec > SLEEP_USEC:
		_own_sleep = OS.low_processor_usage_mode_sleep_usec
		OS.low_processor_usage_mode_sleep_usec = SLEEP_USEC
	elif not is_busy and OS.low_processor_usage_mode_sleep_usec == SLEEP_USEC:
		OS.low_processor_usage_mode_sleep_usec = _own_sleep


func _handler_of(operation: String) -> Callable:
	for part: Object in _parts + [self]:
		if part.has_method(operation):
			return _serve.bind(Callable(part, operation))
	return Callable()


func _serve(request: TyRequest, handler: Callable) -> Variant:
	_last_request = Time.get_ticks_msec()
	var is_prompt := request.operation in PROMPT
	while not is_prompt and _obstacle(request):
		# What has been written must reach the editor, however late.
		if request.operation != "refresh" and not request.is_within(request.given.patience_ms):
			return request.refuse("timeout", _obstacle(request) + ", so nothing was done")
		await get_tree().process_frame
	# A caller's script may wait for ever, and must not hold up the others.
	var takes_turn := not is_prompt and request.operation != "run"
	_has_turn = _has_turn or takes_turn
	var first: int = _logger.count if _logger else 0
	var result: Variant = await handler.call(request)
	_has_turn = _has_turn and not takes_turn
	var logged: Array = _logger.since(first) if _logger else []
	if request.given.get("with_log", false) and result is Dictionary:
		result.log = logged.map(func(one: Dictionary) -> String: return one.text)
	if result == null and logged:
		request.refuse("internal", "the plugin failed: " + logged[-1].text)
	if request.operation != "hello" and is_instance_valid(_panel):
		_panel.note(
			request.given.get("tool", request.operation), request.refusal, request.elapsed_ms()
		)
	return result


func _obstacle(request: TyRequest) -> String:
	if _has_turn or TyWindows.is_at_work():
		return "the editor is at work"
	var modal := TyWindows.modal() if request.operation in MODAL else null
	return "the dialog `%s` is open (see editor.dialogs.get)" % modal.title if modal else ""
