"""The viewer's answers with 100,000 stored games, in one run and in 200, and saved replays."""

import asyncio
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx

from llm_envs import arena, viewer
from llm_envs.arena.run.single_game import SingleGame
from llm_envs.arena.store.steps import Listener

GAMES = 100_000
PLAYERS = {f"p{n}": ("random", "hunt", "density")[n % 3] for n in range(10)}
SAVED = {"battleship": {}, "holdem": {"players": 6, "hands": 20}, "secret_hitler": {"players": 10}}


def fill(out, runs):
    for seed in range(runs):
        players = dict(list(PLAYERS.items())[:5]) if runs > 1 else PLAYERS
        last = arena.tournament(
            "battleship", players, games=GAMES // runs, seed=seed, out=out, progress=False
        )
    return last.run


async def answers(out, run):
    """CPU milliseconds, the client's included: for the first request, and the median after it."""
    game = f"games/{run}.400"
    paths = {
        "the runs": "runs",
        "a page of games": "games",
        "one player's wins, longest first": "games?player=p1&only=won&order=longest",
        "the last page of games": f"games?page={GAMES // 25}",
        "the leaderboard": "leaderboard",
        "a run's results": f"runs/{run}/results",
        "opening a game, with grading": game,
        "a position, with its heat map": f"{game}/position?heat=true&step={{}}",
    }
    found = {}
    async with (
        viewer.serve(out, port=0) as url,
        httpx.AsyncClient(timeout=300, trust_env=False) as client,
    ):
        root, _, token = url.partition("?token=")
        client.base_url, client.headers = f"{root}api/", {"Authorization": f"Bearer {token}"}
        await client.get(f"games/{run}.0/position")  # Imports, and loading compiled code.
        for name, path in paths.items():
            times = []
            for turn in range(6):
                started = time.process_time()
                (await client.get(path.format(5 * turn))).raise_for_status()
                times.append(1000 * (time.process_time() - started))
            found[name] = times[0], median(times[1:])
    return found


def dashboard(folder):
    columns = []
    for runs in (1, 200):
        out = Path(folder, str(runs))
        run = max(each.name for each in out.iterdir()) if out.exists() else fill(out, runs)
        columns.append(asyncio.run(answers(out, run)))
    print("| CPU ms: first, again | one run | 200 runs |")
    for name in columns[0]:
        cells = ("{:,.0f}, {:,.0f}".format(*found[name]) for found in columns)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def saving(folder):
    out = Path(folder, "saved")
    for game, options in SAVED.items():
        match = SingleGame(game, options=options, seed=0)
        stored = asyncio.run(match.play(Listener(), out))
        started = time.process_time()
        file = viewer.save_replay(stored.id, Path(folder, "replay.html"), out, secrets=True)
        print(
            f"  {game}, {len(stored.players)} seats, {len(stored.row['actions'])} moves:"
            f" {file.stat().st_size / 1000:,.0f} kB in {time.process_time() - started:.1f} s"
        )


def main(keep=None):
    """`keep` is a folder for the stores, which a second run then need not play again."""
    with tempfile.TemporaryDirectory() as folder:
        dashboard(keep or folder)
        saving(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
