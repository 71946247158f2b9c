extends Node
# Writes user://events.csv for `waybench audit`. Add it as an autoload named EventLog.

var _file := File.new()
# Sets of [agent, route]: the open claims, and those that release_all() ended.
var _held := {}
var _ended := {}


func _init() -> void:
	_file.open("user://events.csv", File.WRITE)
	_file.store_line("tick,time,event,entity,target")


func add(event: String, entity: String, target: String = "") -> void:
	var claim := [entity, target]
	if event == "claim":
		_held[claim] = true
		_ended.erase(claim)
	elif event == "release":
		_held.erase(claim)
		if _ended.erase(claim):
			return
	var tick := Engine.get_physics_frames()
	var time := "%.6f" % (float(tick) / Engine.iterations_per_second)
	_file.store_csv_line(PoolStringArray([str(tick), time, event, entity, target]))
	# The editor's Stop button kills the game, and whatever is still buffered is lost.
	# Godot 3.2 has no flush(), but a seek flushes too.
	_file.seek_end()


# Call it when the table of claims is destroyed. The game's own release of one may still follow.
func release_all() -> void:
	for claim in _held.keys():
		add("release", claim[0], claim[1])
		_ended[claim] = true
