@tool
extends RefCounted
## What a game, a worker and an editor do alike: monitors, pictures and a caller's script.

const TyRequest := preload("request.gd")
const TyValues := preload("values.gd")


static func monitors() -> Dictionary:
	var values := {}
	for name: String in ClassDB.class_get_enum_constants("Performance", "Monitor"):
		if name != "MONITOR_MAX":
			values[name] = Performance.get_monitor(
				ClassDB.class_get_integer_constant("Performance", name)
			)
	for name: StringName in Performance.get_custom_monitor_names():
		var value: Variant = Performance.get_custom_monitor(name)
		values[str(name)] = value if value is int or value is float else null
	return values


## Leaves a viewport's next frame in the request's bytes, and returns its size.
static func capture(request: TyRequest, viewport: Viewport) -> Variant:
	if DisplayServer.get_name() == "headless":
		return request.refuse(
			"unavailable", "a headless Godot draws nothing; start it with a window"
		)
	# An idle editor or a hidden window would draw none by itself.
	if OS.low_processor_usage_mode or not viewport.get_window().can_draw():
		RenderingServer.force_draw(false)
	else:
		await RenderingServer.frame_post_draw
	var image := viewport.get_texture().get_image()
	if viewport.use_hdr_2d:
		image.convert(Image.FORMAT_RGB8)
		image.linear_to_srgb()
	return pixels(request, image).merged({"viewport": viewport.get_visible_rect().size})


static func pixels(request: TyRequest, image: Image) -> Dictionary:
	image.clear_mipmaps()
	image.convert(Image.FORMAT_RGBA8)
	request.bytes = image.get_data()
	return {"width": image.get_width(), "height": image.get_height()}


## Calls `method` of the script at `path`, or of a `source` that goes by that name.
static func run(request: TyRequest, parent: Node) -> Variant:
	var script := GDScript.new()
	if "source" in request.given:
		script.source_code = request.given.source
		script.set_path_cache(request.given.path)
		script.reload()
	else:
		script = ResourceLoader.load(request.given.path, "", ResourceLoader.CACHE_MODE_IGNORE)
	if script == null or not script.can_instantiate():
		return {"compiles": false}
	var instance: Object = script.new()
	var is_callable := instance != null and instance.has_method(request.given.method)
	var value: Variant = null
	if is_callable:
		if instance is Node:
			parent.add_child(instance)
		value = await instance.callv(request.given.method, str_to_var(request.given.arguments))
	if is_instance_valid(instance) and instance is Node:
		instance.queue_free()
	if not is_callable:
		return request.refuse(
			"invalid_input", "the script must define `func %s()`" % request.given.method
		)
	return {"compiles": true, "value": TyValues.shown(value)}
