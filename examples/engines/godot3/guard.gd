extends Node
# Takes a free route from its level, walks it, gives it back and rests.

var id := "guard-%d" % get_instance_id()
var route := ""
var _ticks_left := 0


func _physics_process(_delta: float) -> void:
	_ticks_left -= 1
	if _ticks_left > 0:
		return
	if route:
		EventLog.add("use", id, route)
		release()
	elif get_parent().free_routes:
		route = get_parent().free_routes.pop_front()
		EventLog.add("claim", id, route)
	else:
		return
	_ticks_left = 20 + randi() % 40


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		EventLog.add("removed", id)


func release() -> void:
	if route:
		get_parent().free_routes.append(route)
		EventLog.add("release", id, route)
		route = ""
