extends SceneTree
## The game's main loop. It overrides nothing, so the server may have it extend the project's own.

var _toolyard_probe: Node = preload("probe.gd").new(self)
