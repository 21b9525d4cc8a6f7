@tool
extends RefCounted
## Calls of engine methods on the nodes and resources of a scene. The server says which are allowed.

const TyRequest := preload("request.gd")
const TyValues := preload("values.gd")
const TyMembers := preload("members.gd")


## The node or resource that a call is meant for.
static func receiver(request: TyRequest, subject: Object) -> Object:
	var path: String = request.given.get("node", ".")
	var object := TyMembers.node(request, subject, path) if subject is Node else subject
	var selector: Dictionary = request.given.get("resource", {})
	if object == null or selector.is_empty():
		return object
	var found: Variant = null
	if "property" in selector:
		found = TyMembers.value(request, object, selector.property)
	elif "library" in selector and object is AnimationMixer:
		if object.has_animation_library(selector.library):
			found = object.get_animation_library(selector.library)
	elif "animation" in selector and (object is AnimationMixer or object is AnimationLibrary):
		if object.has_animation(selector.animation):
			found = object.get_animation(selector.animation)
	if found is Resource:
		return found
	var words := [object.get_class(), selector.keys()[0], selector.values()[0]]
	return request.refuse("invalid_input", "the %s has no resource as its %s `%s`" % words)


## The receiver's class, the class that declares the method, and the method's parameters.
static func signature(request: TyRequest, subject: Object) -> Variant:
	var object := receiver(request, subject)
	if object == null:
		return null
	var declarer := object.get_class()
	while declarer and not ClassDB.class_has_method(declarer, request.given.method, true):
		declarer = ClassDB.get_parent_class(declarer)
	var found := {
		"class": object.get_class(), "declarer": declarer, "parameters": [], "required": 0
	}
	for info: Dictionary in ClassDB.class_get_method_list(declarer, true) if declarer else []:
		if info.name == request.given.method:
			found.required = info.args.size() - info.default_args.size()
			for parameter: Dictionary in info.args:
				found.parameters.append([parameter.name, TyValues.type_of(parameter)])
	return found


static func invoke(object: Object, method: String, arguments: Array) -> Variant:
	return object.callv(
		method, arguments.map(func(text: String) -> Variant: return str_to_var(text))
	)


static func read(request: TyRequest, subject: Object) -> Variant:
	var object := receiver(request, subject)
	return (
		TyValues.shown(invoke(object, request.given.method, request.given.arguments))
		if object
		else null
	)
