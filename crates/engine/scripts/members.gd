@tool
extends RefCounted
## What an object has: nodes below it, properties and signals.

const TyRequest := preload("request.gd")
const TyValues := preload("values.gd")

const HEADINGS := PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP | PROPERTY_USAGE_CATEGORY
const LISTED := PROPERTY_USAGE_STORAGE | PROPERTY_USAGE_EDITOR | PROPERTY_USAGE_SCRIPT_VARIABLE


## The node at `path`, or a refusal that says what there is instead.
static func node(request: TyRequest, base: Node, path: String) -> Node:
	var found := base.get_node_or_null(path)
	if found != null:
		return found
	var nearest := path
	while "/" in nearest and not base.has_node(nearest):
		nearest = nearest.left(nearest.rfind("/"))
	var parent := base.get_node(nearest) if base.has_node(nearest) else base
	var names := parent.get_children().slice(0, 24).map(func(one: Node) -> String: return one.name)
	var words := [path, parent.name, ", ".join(names) if names else "no children"]
	return request.refuse("not_found", "node_not_found: there is no `%s`; %s has %s" % words)


## A node and all below it, in the order of the tree.
static func below(top: Node, depth: int = 1 << 30, with_internal := false) -> Array[Node]:
	var nodes: Array[Node] = []
	var waiting: Array[Array] = [[top, 0]]
	while waiting:
		var next: Array = waiting.pop_back()
		nodes.append(next[0])
		var children: Array = next[0].get_children(with_internal) if next[1] < depth else []
		for at: int in range(children.size() - 1, -1, -1):
			waiting.append([children[at], next[1] + 1])
	return nodes


## A node in short.
static func summary(one: Node, path: NodePath) -> Dictionary:
	var found := {"path": str(path), "class": one.get_class(), "child_count": one.get_child_count()}
	var groups := one.get_groups().filter(func(name: String) -> bool: return name[0] != "_")
	if one.get_script() != null:
		found.script = one.get_script().resource_path
	if one.scene_file_path:
		found.instance = one.scene_file_path
	if groups:
		found.groups = groups
	if one is CanvasItem or one is Node3D:
		found.visible = one.is_visible_in_tree()
	return found


## What is declared about each property that has one of these uses, by name.
static func properties(object: Object, usage: int = -1) -> Dictionary:
	var listed := {}
	for info: Dictionary in object.get_property_list():
		if not info.usage & HEADINGS and (usage < 0 or info.usage & usage):
			listed[info.name] = info
	return listed


## Follows a path such as `shape:size:x`, and gives its last object and the rest of the path.
static func reach(request: TyRequest, object: Object, path: String) -> Array:
	var steps := path.split(":")
	while steps.size() > 1 and is_instance_valid(object.get(steps[0])):
		object = object.get(steps[0])
		steps = steps.slice(1)
	var rest := ":".join(steps)
	var is_part := steps.size() == 1 or object.get_indexed(rest) != null
	if is_part and (steps[0] in object or steps[0] in properties(object)):
		return [object, rest]
	var names := properties(object).keys()
	names.sort_custom(
		func(a: String, b: String) -> bool: return a.similarity(rest) > b.similarity(rest)
	)
	var words := [TyValues.class_of(object), rest, names[0]]
	request.refuse("invalid_input", "unknown_property: %s has no `%s`; the nearest is `%s`" % words)
	return []


static func value(request: TyRequest, object: Object, path: String) -> Variant:
	var place := reach(request, object, path)
	return place[0].get_indexed(place[1]) if place else null


## Each signal, with its arguments and connections. Nodes are named from `base`.
static func signals(object: Object, base: Node = null) -> Array:
	var listed := []
	for info: Dictionary in object.get_signal_list():
		var connections := []
		for one: Dictionary in object.get_signal_connection_list(info.name):
			var target: Object = one.callable.get_object()
			var is_node: bool = target is Node and target.is_inside_tree()
			if base == null and is_node:
				connections.append(
					{"to": str(target.get_path()), "method": one.callable.get_method()}
				)
			elif is_node and one.flags & CONNECT_PERSIST:
				var to := str(base.get_path_to(target))
				connections.append({"to": to, "method": one.callable.get_method()})
		var arguments: Array = info.args.map(
			func(one: Dictionary) -> String: return "%s: %s" % [one.name, TyValues.type_of(one)]
		)
		listed.append({"name": info.name, "arguments": arguments, "connections": connections})
	return listed
