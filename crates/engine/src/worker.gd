extends SceneTree
## Answers the request in the file beside it, for each line of its input.
## No frame passes meanwhile, so the project's autoloads exist but do not run.

const MESSAGE := "\u001etoolyard "


func _initialize() -> void:
	Engine.print_error_messages = true
	Engine.print_to_stdout = true
	var own: Script = get_script()
	var file := own.resource_path.get_base_dir().path_join("request.json")
	while not OS.read_string_from_stdin(64).is_empty():
		var request: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(file))
		var answer: Variant = await call("_" + str(request.op), request)
		printerr(MESSAGE, JSON.stringify(answer))
	quit()


func _check_script(request: Dictionary) -> Dictionary:
	var script := load(request.path) as Script
	# One that failed to compile loads all the same, but extends nothing.
	return {"compiles": script != null and script.get_instance_base_type() != &""}


func _check_shader(request: Dictionary) -> Dictionary:
	var shader := ResourceLoader.load(request.path, "", ResourceLoader.CACHE_MODE_IGNORE) as Shader
	var uniforms: Array[Dictionary] = []
	if shader != null:
		for uniform: Dictionary in shader.get_shader_uniform_list():
			var type := type_string(uniform.type)
			if uniform.type == TYPE_OBJECT:
				type = uniform.hint_string
			uniforms.append({"name": uniform.name, "type": type})
	return {"compiles": shader != null, "uniforms": uniforms}


func _run_script(request: Dictionary) -> Dictionary:
	await process_frame
	var script := GDScript.new()
	script.source_code = request.source
	script.resource_path = request.path
	if script.reload() != OK:
		return {"compiles": false}
	var instance: Object = script.new()
	if instance == null or not instance.has_method("run"):
		return {"compiles": true}
	if instance is Node:
		root.add_child(instance)
	var value: Variant = await instance.call("run")
	return {"compiles": true, "value": var_to_str(_plain(value, 0))}


## The same, with each object as its text.
func _plain(value: Variant, depth: int) -> Variant:
	if value is Object or value is Callable or value is Signal or depth > 32:
		return str(value)
	if value is Array:
		return value.map(_plain.bind(depth + 1))
	if value is Dictionary:
		var plain := {}
		for key: Variant in value:
			plain[_plain(key, depth + 1)] = _plain(value[key], depth + 1)
		return plain
	return value
