extends Spatial
# A kart drives three laps of a circle at 200 m/s, through four Area checkpoints. race.toml
# describes the same course. Its poses go to user://drive.csv.
#
#   --slow    drive at 20 m/s
#   --swept   cast a ray along each step, in place of waiting for `body_entered`

const RADIUS := 100.0
const GATES := ["A", "B", "C", "S"]
const LAPS := 3
const KART_SIZE := Vector3(1.0, 0.5, 1.2)

var _flags := Array(OS.get_cmdline_args())
var _speed := 20.0 if "--slow" in _flags else 200.0
var _kart := KinematicBody.new()
var _drive := File.new()
var _passed := 0


func _ready() -> void:
	_drive.open("user://drive.csv", File.WRITE)
	_drive.store_line("time,x,y,z,yaw")
	_add_box(_kart, KART_SIZE, _on_circle(0.0))
	for index in GATES.size():
		var gate := Area.new()
		gate.name = GATES[index]
		_add_box(gate, Vector3(10.0, 10.0, 0.02), _on_circle(TAU * (index + 1) / GATES.size()))
		if not "--swept" in _flags:
			gate.connect("body_entered", self, "_on_entered", [gate])


func _physics_process(delta: float) -> void:
	var time := Engine.get_physics_frames() * delta
	var angle := time * _speed / RADIUS
	var nose := Vector3(0.0, 0.0, KART_SIZE.z / 2.0)
	var from: Vector3 = _kart.transform * nose
	_kart.transform = _on_circle(angle)
	var at := _kart.translation
	_drive.store_line("%.6f,%.4f,%.4f,%.4f,%.6f" % [time, at.x, at.y, at.z, _kart.rotation.y])
	if "--swept" in _flags:
		var space := get_world().direct_space_state
		var hit := space.intersect_ray(from, _kart.transform * nose, [], 1, false, true)
		if hit:
			_on_entered(_kart, hit.collider)
	if angle > TAU * LAPS + 0.5:
		get_tree().quit()


func _on_entered(_body: Node, gate: Area) -> void:
	if gate.name != GATES[_passed % GATES.size()]:
		return
	_passed += 1
	EventLog.add("checkpoint", "kart", gate.name)
	if _passed % GATES.size() == 0:
		EventLog.add("lap", "kart")
	if _passed == LAPS * GATES.size():
		EventLog.add("finish", "kart")


# A pose whose +Z points along the track, as a VehicleBody's does.
func _on_circle(angle: float) -> Transform:
	var at := Vector3.RIGHT.rotated(Vector3.UP, angle) * RADIUS
	return Transform(Basis(Vector3.UP, angle + PI), at)


func _add_box(object: CollisionObject, size: Vector3, pose: Transform) -> void:
	var box := CollisionShape.new()
	box.shape = BoxShape.new()
	box.shape.extents = size / 2.0
	object.add_child(box)
	object.transform = pose
	add_child(object)
