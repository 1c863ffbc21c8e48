"""Installs real engines and games, and checks that balance-sim plays them as the manual says.

For Debian 12, as root. Packages that Debian lacks go in target/real-games; the .NET SDK comes from conda-forge, through
micromamba, unless `dotnet` is on PATH. Each case installs only what it needs.
"""

import argparse
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from harness import ROOT, Case, put_first_on_path, rows, run, run_cases, start, wait_until

INSTALLED = ROOT / "target" / "real-games"
GAMES = ROOT / "examples" / "games"
FILES = ["{{requests}}", "{{replies}}"]
GODOT = ["godot3-server", "-s", "adapter.gd", *FILES]
LOVE = ["love", "game"]


def install_from_debian(*packages: str) -> None:
    status = run("dpkg-query", "--show", "--showformat=${db:Status-Status}\n", *packages, exits=(0, 1)).stdout
    if status.split() != ["installed"] * len(packages):
        run("apt-get", "update")
        run("apt-get", "install", "--yes", "--no-install-recommends", *packages)


def install_from_pypi(requirement: str) -> Path:
    """Returns the Python that has the package."""
    python = INSTALLED / "python" / "bin" / "python"
    if not python.exists():
        run(sys.executable, "-m", "venv", INSTALLED / "python")
    run(python, "-m", "pip", "install", requirement)
    return python


def install_node() -> None:
    if not shutil.which("npm"):
        install_from_debian("nodejs", "npm")


def install_dotnet() -> None:
    if not shutil.which("dotnet"):
        if not (INSTALLED / "dotnet").exists():
            run("micromamba", "create", "--yes", "--prefix", INSTALLED / "dotnet", "-c", "conda-forge", "dotnet-sdk=10")
        put_first_on_path(INSTALLED / "dotnet" / "lib" / "dotnet")
    for switch in ("CLI_TELEMETRY_OPTOUT", "CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "SYSTEM_GLOBALIZATION_INVARIANT"):
        os.environ[f"DOTNET_{switch}"] = "1"


def copy_game(name: str) -> None:
    for file in GAMES.glob(f"{name}.*"):
        shutil.copy(file, ".")


def fields_in(folder: str) -> dict[str, float]:
    """Each contestant's mean score against the others."""
    return {row["contestant"]: float(row["field"]) for row in rows(f"{folder}/ratings.csv")}


def write_adapter(language: str, file: str) -> None:
    run("balance-sim", "init", "external", "--out", "external.toml", "--overwrite")
    run("balance-sim", "init", "external", "--lang", language, "--out", file, "--overwrite")


def set_up_godot() -> None:
    install_from_debian("godot3-server")
    write_adapter("gdscript", "adapter.gd")


def set_up_love() -> None:
    install_from_debian("love", "lua-dkjson")
    write_adapter("lua", "game/main.lua")
    Path("game/conf.lua").write_text("function love.conf(t) t.window = false; t.modules.audio = false end\n")


def insert_before(file: str, anchor: str, code: str) -> None:
    text = Path(file).read_text()
    assert text.count(anchor) == 1
    Path(file).write_text(text.replace(anchor, code + anchor))


def check_starter_sweep(*program: str) -> str:
    """Plays the adapter's stand-in game: ten hits of 1 to 10, less 0, 2 or 4 points of armour."""
    run("balance-sim", "run", "external.toml", "--set", "run.repeatable=true", "--overwrite", "--", *program)
    summary = rows("results/external/summary.csv")
    assert [row["matches"] for row in summary] == ["1000"] * 3, summary
    means = [float(row["damage"]) for row in summary]
    # The standard error is under 0.3.
    assert all(abs(mean - exact) < 1.2 for mean, exact in zip(means, [55, 36, 21])), means
    return f"3,000 matches, with a mean damage of {means} against the exact [55, 36, 21]"


def check_only_seed_7_fails(*program: str) -> str:
    run("balance-sim", "run", "external.toml", "--seeds", 20, "--out", "crash", "--", *program, exits=[3])
    failures = rows("crash/failures.csv")
    assert [row["seed"] for row in failures] == ["7"] * 3, failures
    assert all("no_such_key" in str(row) for row in failures), f"the engine's error is not in {failures}"
    assert len(rows("crash/matches.csv")) == 57
    return "a script error fails only its own match"


def node() -> str:
    install_node()
    write_adapter("node", "adapter.mjs")
    return check_starter_sweep("node", "adapter.mjs")


def lua() -> str:
    install_from_debian("lua5.4", "lua-dkjson")
    write_adapter("lua", "adapter.lua")
    return check_starter_sweep("lua5.4", "adapter.lua")


def love() -> str:
    set_up_love()
    seen = check_starter_sweep(*LOVE)
    insert_before("game/main.lua", "  local damage = 0", "  if seed == 7 then return params.no_such_key + 1 end\n")
    return f"{seen}; {check_only_seed_7_fails(*LOVE)}"


def godot() -> str:
    set_up_godot()
    forgetful = run("balance-sim", "run", "external.toml", "--seeds", 1, "--", *GODOT[:-2], exits=[3])
    assert "End the command with" in forgetful.stdout
    seen = check_starter_sweep(*GODOT)
    insert_before("adapter.gd", "\tvar damage", "\tif match_seed == 7: return params.no_such_key\n")
    return f"{seen}; {check_only_seed_7_fails(*GODOT)}"


def csharp() -> str:
    install_dotnet()
    write_adapter("csharp", "Adapter.cs")
    framework = f"net{run('dotnet', '--version').stdout.split()[-1].split('.')[0]}.0"
    settings = f"<OutputType>Exe</OutputType><TargetFramework>{framework}</TargetFramework><Nullable>enable</Nullable>"
    project = f'<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>{settings}</PropertyGroup></Project>'
    Path("Game.csproj").write_text(project)
    # The adapter needs no package, so the only source given is this folder.
    run("dotnet", "build", "--output", "built", "--source", Path.cwd(), "--disable-build-servers", "-warnaserror")
    as_worker = check_starter_sweep("dotnet", "built/Game.dll")
    assert check_starter_sweep("dotnet", "built/Game.dll", *FILES) == as_worker
    return f"{as_worker}, as a worker and through files"


def processes_of(tool: subprocess.Popen[bytes]) -> list[str]:
    """The names of the live processes in the session that `tool` was started in."""
    listed = run("ps", "--sid", tool.pid, "-o", "state=,comm=", exits=(0, 1)).stdout.splitlines()
    return [line[2:] for line in listed if not line.startswith("Z")]


def stop(tool: subprocess.Popen[bytes], how: signal.Signals) -> int:
    """Sends a signal to the tool alone, checks that its children end too, and returns its status."""
    tool.send_signal(how)
    status = tool.wait(timeout=60)
    wait_until(f"no child is left after {how.name}", lambda: not processes_of(tool), seconds=10)
    return status


def leftovers() -> str:
    set_up_godot()
    hang = '\tif match_seed == 7:\n\t\tFile.new().open("hanging", File.WRITE)\n\t\tOS.delay_msec(600000)\n'
    insert_before("adapter.gd", "\tvar damage", hang)
    Path("tmp").mkdir()
    tool = ["env", f"TMPDIR={Path.cwd() / 'tmp'}", "balance-sim", "run", "external.toml", "--overwrite"]

    def scratch_folders() -> list[Path]:
        return list(Path("tmp").glob("*/*"))

    for how in (signal.SIGINT, signal.SIGKILL):
        Path("hanging").unlink(missing_ok=True)
        playing = start(*tool, "--seeds", 10, "--", *GODOT)
        wait_until("Godot hangs", Path("hanging").exists)
        assert "godot3-server" in processes_of(playing) and scratch_folders()
        stop(playing, how)
        if how == signal.SIGKILL:
            run(*tool, "--seeds", 2, "--", *GODOT)
        assert not scratch_folders(), f"after {how.name}"

    playing = start(*tool, "--seeds", 10, "--time-limit", 3, "--", *GODOT)
    assert playing.wait(timeout=120) == 3
    assert [row["seed"] for row in rows("results/external/failures.csv")] == ["7"] * 3
    assert not processes_of(playing) and not scratch_folders()
    return "Godot and its scratch folder are gone after Ctrl-C, kill -9 and a hang"


def wesnoth() -> str:
    install_from_debian("wesnoth-1.16-core", "wesnoth-1.16-data")
    copy_game("wesnoth")
    game = shlex.split(
        "/usr/games/wesnoth-1.16 --nogui --nosound --nodelay --multiplayer --scenario multiplayer_Den_of_Onis"
        " --controller 1:ai --controller 2:ai --exit-at-end --log-info=ai/testing"
        " --side 1:{{external.faction}} --side 2:Undead --turns {{external.turns}} --rng-seed {{seed}}"
    )
    environment = ["env", "SDL_VIDEODRIVER=dummy", f"HOME={Path.cwd()}"]
    command = [*environment, "balance-sim", "run", "wesnoth.toml", "--seeds", "2", "--time-limit", "600", "--", *game]

    playing = start(*command)
    partial = "results/wesnoth/matches.csv.partial"
    wait_until("a match is stored", lambda: rows(partial) or playing.poll() is not None, seconds=1800)
    assert stop(playing, signal.SIGINT) == 130
    kept = rows(partial)
    assert 0 < len(kept) < 6, kept

    run(*command)
    matches = rows("results/wesnoth/matches.csv")
    # Wesnoth does not repeat, so a match that was played again would be unlikely to end the same way.
    assert len(matches) == 6 and all(row in matches for row in kept), (kept, matches)
    assert all(row["turns"] for row in matches) and any(row["winner"] != "0" for row in matches), matches
    return f"interrupted after {len(kept)} of 6 matches, and resumed; winners {[row['winner'] for row in matches]}"


def masquerade() -> str:
    python = install_from_pypi("pyminion==0.4.0")
    copy_game("dominion_cards")
    run("balance-sim", "run", "dominion_cards.toml", "--out", "cards", "--", python, "dominion_cards.py", exits=[3])
    summary, failures = rows("cards/summary.csv"), rows("cards/failures.csv")
    assert len(summary) == 6 and Path("cards/report.html").exists()
    assert all(int(row["matches"]) + int(row["failed_matches"]) == 20 for row in summary), summary
    assert {row["external.card"] for row in failures} == {"Masquerade"}, failures
    for failure in failures:
        assert "IndexError" in run("sh", "-c", failure["replay"], exits=[3]).stdout
    return f"{len(failures)} of 120 matches failed, all with Masquerade, and each one's command replays its crash"


def dominion() -> str:
    python = install_from_pypi("pyminion==0.4.0")
    copy_game("dominion_bots")
    run("balance-sim", "run", "dominion_bots.toml", "--seeds", 30, "--out", "bots", "--", python, "dominion_bots.py")
    fields = fields_in("bots")
    assert max(fields, key=fields.__getitem__) == "BanditBot" and fields["BigMoney"] < 0.35, fields
    return f"scores against the field: {fields}"


def pokemon() -> str:
    install_node()
    run("npm", "install", "--prefix", INSTALLED / "node", "--ignore-scripts", "--no-audit", "@pkmn/sim@0.10")
    Path("node_modules").symlink_to(INSTALLED / "node" / "node_modules")
    copy_game("pokemon")
    game = ["--", "node", "pokemon.mjs"]
    assert "cycle" in run("balance-sim", "run", "pokemon.toml", "--out", "before", *game).stdout
    run("balance-sim", "tune", "pokemon.toml", "--out", "tuned", *game)
    run("balance-sim", "run", "tuned/tuned.toml", "--set", "run.first_seed=500000", "--out", "after", *game)
    before, after = fields_in("before"), fields_in("after")
    # The target is 0.45 to 0.55, and a field of 800 battles has a standard error under 0.02.
    assert min(before.values()) < 0.3 and all(0.4 < field < 0.6 for field in after.values()), (before, after)
    return f"scores against the field went from {before} to {after}"


def floods() -> str:
    install_node()
    said = []
    for flood in (
        "return { [`key_${seed}`]: 1 };",
        "return { category: `text_${seed}` };",
        'while (seed === 7) await new Promise((done) => process.stderr.write("log ".repeat(9999), done));',
    ):
        write_adapter("node", "adapter.mjs")
        insert_before("adapter.mjs", "  let draws", flood)
        command = ["balance-sim", "run", "external.toml", "--seeds", "1100", "--overwrite", "--", "node", "adapter.mjs"]
        limit = re.search(r"over the limit of [\d,]+ (different \w+|MB)", run(*command, exits=[3]).stdout)
        assert limit, flood
        said.append(limit[0])
    return "; ".join(said)


def catan() -> str:
    python = install_from_pypi("catanatron==3.2.1")
    copy_game("catan")

    def check(*options: str) -> int:
        command = ["balance-sim", "check", "catan.toml", *options, "--", python, "catan.py"]
        return run(*command, exits=(0, 1)).returncode

    assert check("--bless") == 0
    passes = [check() for _ in range(10)].count(0)
    assert passes >= 9, f"only {passes} of 10 checks passed"
    # On 100 seeds, the check can be relied on to catch a change of about 30% in a game's length.
    assert check("--set", "external.vps_to_win=6") == 1
    return f"{passes} of 10 checks pass against its own baseline, and one with 6 points to win fails"


CASES: dict[str, Case] = {
    case.__name__: case
    for case in (node, lua, love, godot, csharp, leftovers, floods, masquerade, dominion, pokemon, catan, wesnoth)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("--binary", type=Path, default=ROOT / "target" / "release" / "balance-sim")
    arguments = parser.parse_args()
    link = INSTALLED / "bin" / "balance-sim"
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(arguments.binary.resolve(strict=True))
    put_first_on_path(link.parent)
    run_cases(CASES, arguments.cases)


if __name__ == "__main__":
    main()
