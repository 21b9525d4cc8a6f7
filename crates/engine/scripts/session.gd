extends SceneTree
## The main loop of an editor that a server has started for its language server and debug adapter.

const TyLink := preload("link.gd")
const TyRequest := preload("request.gd")
const TyCache := preload("cache.gd")

var _link: TyLink


func _initialize() -> void:
	var folder: String = get_script().resource_path.get_base_dir()
	var handler_of := func(operation: String) -> Callable: return Callable(self, operation)
	_link = TyLink.new(TyLink.dial(TyLink.orders(folder)), handler_of)
	process_frame.connect(_link.poll)


## Takes in the files that have changed.
func refresh(request: TyRequest) -> Variant:
	await TyCache.scan()
	request.given.paths.filter(FileAccess.file_exists).map(TyCache.renew)
	return true
