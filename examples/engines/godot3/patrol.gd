extends Node
# A level in which seven guards share three routes. Guards die, and go to a pool and come back.
# It is played three times, and then the game quits.
#
#   --leak-on-death, --leak-in-pool   the guard keeps its route
#   --kill                            end as the editor's Stop button does

const Guard := preload("res://guard.gd")
const LEVEL_TICKS := 600

var free_routes := ["north wall", 'the "old" gate', "café, upstairs"]
var _pool := []
var _flags := Array(OS.get_cmdline_args())


func _ready() -> void:
	for _guard in 7:
		add_child(Guard.new())


func _physics_process(_delta: float) -> void:
	var tick := Engine.get_physics_frames() + 1
	if tick == 3 * LEVEL_TICKS:
		if "--kill" in _flags:
			OS.kill(OS.get_process_id())
		get_tree().quit()
	elif tick % LEVEL_TICKS == 0:
		get_tree().reload_current_scene()
	elif tick % 170 == 0:
		var guard := _busy_guard()
		if not "--leak-on-death" in _flags:
			guard.release()
		guard.queue_free()
		add_child(Guard.new())
	elif tick % 130 == 0:
		_put_in_pool(_busy_guard())
	elif tick % 130 == 40 and _pool:
		_take_from_pool()


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		for guard in _pool:
			guard.free()
		EventLog.release_all()


func _put_in_pool(guard: Guard) -> void:
	if not "--leak-in-pool" in _flags:
		guard.release()
	remove_child(guard)
	_pool.append(guard)
	EventLog.add("removed", guard.id)


func _take_from_pool() -> void:
	var guard: Guard = _pool.pop_back()
	EventLog.add("spawn", guard.id)
	guard.route = ""
	add_child(guard)


# The first guard that holds a route, or else the first of all.
func _busy_guard() -> Guard:
	for guard in get_children():
		if guard.route:
			return guard
	return get_child(0) as Guard
