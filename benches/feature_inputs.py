"""Large inputs for the features that benches/commands.py times, each about ten times the usual size."""

import random
from pathlib import Path

# An outside game that answers at once. The higher of two `first` and `second` wins more often.
GAME = """import json, random, sys
for line in sys.stdin:
    request = json.loads(line)
    params, luck = request["params"], random.Random(request["seed"] * 1000 + request["params"].get("first", 0))
    print(json.dumps({"win": luck.random() < 0.5 + (params.get("first", 0) - params.get("second", 0)) / 500}), flush=True)
"""


def tiled_map(side: int) -> str:
    """A Tiled map with scattered ore and water."""
    draw = random.Random(1)
    tiles = draw.choices("123", [96, 3, 1], k=side * side)
    tiles[: 10 * side] = "1" * (10 * side)
    classes = "".join(f'<tile id="{n}" type="{name}"/>' for n, name in enumerate(["grass", "ore", "water"]))
    return (
        f'<map version="1.10" orientation="orthogonal" width="{side}" height="{side}" tilewidth="8" tileheight="8">'
        f'<tileset firstgid="1" name="ground" tilewidth="8" tileheight="8" tilecount="3" columns="3">{classes}</tileset>'
        f'<layer id="1" name="ground" width="{side}" height="{side}"><data encoding="csv">{",".join(tiles)}</data></layer></map>'
    )


def varied_aliens(count: int) -> str:
    """A fight against so many types of alien, the HP of each of which may vary."""
    names = [f"kind{n}" for n in range(count)]
    return (
        f"[combat]\nweapon = 'shotgun'\ntime_limit_s = 3000\nenemies = {{ {', '.join(f'{name} = 1' for name in names)} }}\n"
        + "".join(f"aliens.{name}.hp = 10\n" for name in names)
        + "[tune.vary]\n"
        + "".join(f'"combat.aliens.{name}.hp" = {{ from = 2, to = 30 }}\n' for name in names)
    )


def write_feature_inputs() -> None:
    rivals = "".join(f"rivals.r{n}.hq = {{ x = {10 * n + 15}, y = {8 * n + 10} }}\n" for n in range(7))
    thousand = "{ from = 1, to = 1000, step = 1 }"
    scenarios = {
        "rivals": "[economy]\n" + rivals,
        "tiled": "[economy]\nmap.file = 'large.tmx'\n",
        "patrols": "[combat]\nweapon = 'machine_gun'\nenemies = { red = 10000 }\naliens.red.reaction_frames = 10000000\n",
        "data": "[run]\nseeds = 1\n[combat]\n[data.monsters]\nfile = 'monsters.csv'\n"
        "[computed]\n'combat.aliens.red.hp' = 'data.monsters.m77.hp'\n",
        "computed": f"[run]\nseeds = 1\n[economy]\n[sweep]\n'economy.capacity' = {thousand}\n"
        "'economy.ore_value' = { from = 1, to = 100, step = 1 }\n"
        "[computed]\n'economy.speed' = '0.5 + 100 / (100 + economy.capacity)'\n",
        "set": "[run]\nseeds = 1\n[external]\n"
        + "".join(f"key{n} = 0\n" for n in range(20_000))
        + "[set]\n"
        + "".join(f'"external.key{n}" = 1\n' for n in range(20_000)),
        "matchups": "[run]\nseeds = 4\n[external]\nfirst = 0\nsecond = 0\n[matchups]\n"
        f"seats = ['external.first', 'external.second']\ncontestants = {list(range(200))}\nscore = 'win'\n",
        "stored": "[run]\nwatch = ['game.py']\n[external]\n",
        "hundred": varied_aliens(100),
    }
    for name, text in scenarios.items():
        Path(f"{name}.toml").write_text(text)
    Path("game.py").write_text(GAME)
    Path("large.tmx").write_text(tiled_map(2048))
    Path("monsters.csv").write_text(
        "name,hp,speed,note\n" + "".join(f"m{n},{n % 90 + 1},1.5,a note\n" for n in range(100_000))
    )
