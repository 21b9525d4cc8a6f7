class_name Player
extends CharacterBody2D
## Walks in eight directions.

@export var speed := 200.0


func _physics_process(_delta: float) -> void:
	velocity = Input.get_vector("move_left", "move_right", "move_up", "move_down") * speed
	move_and_slide()
