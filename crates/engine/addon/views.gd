@tool
extends RefCounted
## What the editor shows, and its Play and Reload commands.

const TyRequest := preload("request.gd")
const TyHost := preload("host.gd")
const TyWindows := preload("windows.gd")

var _previews: Dictionary = {}


static func screen() -> String:
	var screens := {
		"2D": TyWindows.part("CanvasItemEditor"),
		"3D": TyWindows.part("Node3DEditor"),
		"Script": EditorInterface.get_script_editor(),
	}
	return (
		screens.keys().filter(func(name: String) -> bool: return screens[name].is_visible_in_tree())
		+ ["other"]
	)[0]


func show_screen(request: TyRequest) -> Variant:
	EditorInterface.set_main_screen_editor(request.given.screen)
	await _frames(1)
	return {"main_screen": screen()}


func capture(request: TyRequest) -> Variant:
	var viewport: Viewport = TyWindows.part().get_tree().root
	if request.given.view != "window":
		if screen() != request.given.view.to_upper():
			return request.refuse("conflict", "that view is not shown; call editor.main_screen.set")
		viewport = (
			EditorInterface.get_editor_viewport_2d() if screen() == "2D" else _viewport(request)
		)
	await _frames(2)
	return await TyHost.capture(request, viewport) if viewport else null


func preview(request: TyRequest) -> Variant:
	if DisplayServer.get_name() == "headless":
		return request.refuse("unavailable", "a headless editor makes no previews")
	var previewer := EditorInterface.get_resource_previewer()
	previewer.check_for_invalidation(request.given.path)
	previewer.queue_resource_preview(request.given.path, self, "_previewed", request)
	while request not in _previews and request.is_within(request.given.timeout_ms):
		await _frames(1)
	var texture: Texture2D = _previews.get(request)
	request.is_withdrawn = true
	_previews.erase(request)
	return (
		TyHost.pixels(request, texture.get_image())
		if texture
		else request.refuse("unavailable", "the editor made no preview of it")
	)


func cameras(_request: TyRequest) -> Variant:
	var flat := EditorInterface.get_editor_viewport_2d()
	var center := flat.global_canvas_transform.affine_inverse() * (flat.size / 2.0)
	var view := {
		"zoom": flat.global_canvas_transform.get_scale().x,
		"center": center,
		"shown": screen() == "2D"
	}
	return {"2d": view, "3d": range(4).map(_camera)}


func aim(request: TyRequest) -> Variant:
	var viewport := _viewport(request)
	if viewport == null:
		return null
	var from: Vector3 = str_to_var(request.given.position)
	var to: Vector3 = str_to_var(request.given.target)
	var is_upright := is_equal_approx(absf(from.direction_to(to).y), 1)
	viewport.get_camera_3d().look_at_from_position(
		from, to, Vector3.FORWARD if is_upright else Vector3.UP
	)
	await _frames(5)
	var camera := _camera(request.given.viewport)
	return (
		camera
		if camera.position.distance_to(from) < 0.01
		else request.refuse("uncertain", "the editor moved the camera again; see editor.camera.get")
	)


func play(request: TyRequest) -> Variant:
	if EditorInterface.is_playing_scene():
		return request.refuse("conflict", "a game is running; call editor.play.stop")
	var root := EditorInterface.get_edited_scene_root()
	var scene: String = request.given.get("scene", root.scene_file_path if root else "")
	if scene.is_empty():
		return request.refuse("conflict", "the scene being edited has no file")
	EditorInterface.play_custom_scene(scene)
	await _frames(2)
	if not EditorInterface.is_playing_scene():
		return request.refuse(
			"unavailable", "the game did not start; see editor.log.get and editor.dialogs.get"
		)
	return {"playing": scene}


func stop(_request: TyRequest) -> Variant:
	var was_playing := EditorInterface.is_playing_scene()
	EditorInterface.stop_playing_scene()
	return {"was_playing": was_playing}


func restart(_request: TyRequest) -> Variant:
	var timer := TyWindows.part().get_tree().create_timer(0.1)
	timer.timeout.connect(EditorInterface.restart_editor.bind(false))
	return {}


func _frames(count: int) -> void:
	for _frame: int in count:
		await TyWindows.part().get_tree().process_frame


func _viewport(request: TyRequest) -> SubViewport:
	if not _camera(request.given.viewport).shown:
		return request.refuse(
			"conflict", "that 3D viewport is not shown; call editor.main_screen.set"
		)
	return EditorInterface.get_editor_viewport_3d(request.given.viewport)


func _camera(index: int) -> Dictionary:
	var viewport := EditorInterface.get_editor_viewport_3d(index)
	var camera := viewport.get_camera_3d()
	return {
		"viewport": index,
		"shown": viewport.get_parent().is_visible_in_tree(),
		"position": camera.global_position,
		"forward": -camera.global_basis.z,
		"projection":
		"perspective" if camera.projection == Camera3D.PROJECTION_PERSPECTIVE else "orthogonal",
		"fov": camera.fov,
		"size": camera.size,
		"near": camera.near,
		"far": camera.far,
	}


func _previewed(_path: String, texture: Texture2D, _small: Texture2D, request: TyRequest) -> void:
	if not request.is_withdrawn:
		_previews[request] = texture
