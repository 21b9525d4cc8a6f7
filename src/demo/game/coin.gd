class_name Coin
extends Area2D
## Vanishes when the player touches it.

signal collected


func _on_body_entered(body: Node2D) -> void:
	if body is Player:
		collected.emit()
		queue_free()
