# Connects a Godot 3 game to balance-sim.
#
# balance-sim run external.toml -- godot3-server -s adapter.gd "{{requests}}" "{{replies}}"
extends SceneTree

# Plays one match and returns its metrics. Replace the body with a call to your game.
func play(match_seed: int, params: Dictionary) -> Dictionary:
	seed(match_seed)
	var damage := 0.0
	for _hit in range(10):
		damage += max(0, randi() % 10 + 1 - params.armour)
	return {"damage": damage, "win": damage < 40}

func _initialize() -> void:
	quit() # Takes effect when this function ends, even if an error ends it.
	var paths := Array(OS.get_cmdline_args())
	var file := File.new()
	if file.file_exists(paths[-1]) or file.open(paths[-2], File.READ) != OK:
		printerr('End the command with "{{requests}}" "{{replies}}".')
		return
	var requests := file.get_as_text().split("\n", false)
	file.open(paths[-1], File.WRITE)
	for line in requests:
		var request: Dictionary = parse_json(line)
		file.store_line(to_json(play(int(request.seed), request.params)))
		file.seek_end() # Flushes the reply, so that a later crash does not lose it.
	file.close()
