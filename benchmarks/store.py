"""The commands as a user runs them, on stores of 10,000 and 100,000 games among 50 players."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("llm-envs"))
PLAYERS = [f"--player=p{n}={('random', 'hunt', 'density')[n % 3]}" for n in range(50)]
SMALL = ["battleship", "--set=size=5", "--set=fleet=3,2"]
# A process starts with its parent's peak of memory, so a small one stands between.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def measured(*arguments, cwd):
    """Seconds on the clock, CPU seconds, and the peak of memory in MB."""
    started = time.monotonic()
    command = [sys.executable, "-c", LAUNCHER, COMMAND, *map(str, arguments)]
    used = subprocess.run(command, cwd=cwd, check=True, capture_output=True).stdout
    seconds, kilobytes = map(float, used.split())
    return time.monotonic() - started, seconds, kilobytes / 1024


def commands(games):
    with tempfile.TemporaryDirectory() as folder:
        measured("eval", *SMALL, "-p", "hunt", "--games=2", "--out=warm", cwd=folder)
        evaluation = "eval", "draw_poker", "-p", "call", "--no-grade", f"--games={games // 3}"
        yield "eval", measured(*evaluation, "--out=evaluated", cwd=folder)
        yield "tournament", measured("tournament", *SMALL, *PLAYERS, f"--games={games}", cwd=folder)
        (run,) = Path(folder, "results").iterdir()
        size = sum(path.stat().st_size for path in run.glob("*.parquet"))
        print(f"  {games:,} games take {size / 1e6:.1f} MB")
        for name, *arguments in (
            ["leaderboard"],
            ["report"],
            ["sql", "FROM player_stats"],
            ["export", "parquet"],
            ["replay", f"{run.name}.{games - 1}"],
            ["--help"],
        ):
            yield name, measured(name, *arguments, cwd=folder)


def table(games=100_000):
    yield [f"With {games:,} games", "CPU seconds", "Peak MB"]
    with tempfile.TemporaryDirectory() as folder:
        measured("tournament", *SMALL, *PLAYERS[:3], "--games=6", "--out=warm", cwd=folder)
        playing = "tournament", *SMALL, *PLAYERS, f"--games={games}"
        for name, *arguments in (playing, ["leaderboard"], ["report"]):
            _, seconds, memory = measured(name, *arguments, cwd=folder)
            yield [f"`{name}`", f"{seconds:.1f}", f"{memory:.0f}"]


def workers():
    arguments = "tournament", "battleship", "-p", "posterior", "-p", "density", "--games=12000"
    with tempfile.TemporaryDirectory() as folder:
        measured(*arguments[:-1], "--games=2", cwd=folder)
        one, two = (measured(*arguments, f"--workers={n}", cwd=folder)[0] for n in (1, 2))
    print(f"  one worker {one:.1f} s, two {two:.1f} s: {one / two:.2f}x")


def main():
    small, large = (dict(commands(games)) for games in (10_000, 100_000))
    print("| CPU seconds and MB | 10,000 games | 100,000 games |")
    for name in small:
        cells = ("{1:.1f} s, {2:.0f} MB".format(*found[name]) for found in (small, large))
        print(f"| `{name}` | {' | '.join(cells)} |")
    workers()


if __name__ == "__main__":
    main()
