extends Node2D
## Counts the coins, and starts again on request.

signal scored(score: int)

var score := 0

@onready var _total := $Coins.get_child_count()
@onready var _label: Label = %Score


func _ready() -> void:
	for coin: Coin in $Coins.get_children():
		coin.collected.connect(_on_coin_collected)


func _on_coin_collected() -> void:
	score += 1
	_label.text = "You win!" if score == _total else "Coins: %d" % score
	print("collected ", score)
	scored.emit(score)


func _on_restart_pressed() -> void:
	get_tree().reload_current_scene()
