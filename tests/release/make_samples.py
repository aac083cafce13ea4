"""Makes this folder's samples. It runs under release 0.1.0, not under today's code:

    cd RELEASE && PYTHONPATH=. python .../make_samples.py GAME FOLDER

Give each game a process of its own, since that release could deal wrongly with two in one. The GAME
`all` makes a scorecard and a single game, which are in `other_runs`.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

import llm_envs
from llm_envs import arena
from llm_envs.baselines.ppo import load_checkpoint
from llm_envs.baselines.ppo.training import train
from llm_envs.llm.model import ModelError
from tests.provider import Provider, Response, any_legal_move, chat

SOCIAL = ({"players": 5}, ["random", "loyal"], "mixed")
GAMES = {
    "battleship": ({"size": 5, "fleet": [3, 2]}, ["random", "hunt", "density"], "knockout"),
    "holdem": ({}, ["call", "equity", "cfr"], "round_robin"),
    "draw_poker": ({}, ["random", "call"], "round_robin"),
    "secret_hitler": SOCIAL,
    "avalon": SOCIAL,
    "werewolf": SOCIAL,
    "web_of_lies": ({}, [], None),
}


def answer(body):
    with suppress(KeyError):
        return any_legal_move(body)
    question = body["messages"][1]["content"]
    return chat("yes, no, yes, no, yes" if "truth" in question else "call")


def store_runs(game):
    options, baselines, kind = GAMES[game]
    common = {"options": options, "out": "runs", "progress": False}
    server = Provider()
    model = {"model": server.settings(price={"input": 1, "output": 4})}
    server.answer = answer
    arena.evaluate(game, model, games=2, concurrency=1, **common)
    calls = len(server.requests)
    if baselines:
        arena.tournament(game, baselines, format=kind, games=6, **common)
    if game in ("battleship", "holdem", "werewolf"):
        refusal = Response({"error": {"message": "The key was revoked."}}, 401)
        server.answer = lambda body: answer(body) if len(server.requests) < 2 * calls else refusal
        with suppress(ModelError):
            arena.evaluate(game, model, games=2, concurrency=1, **common)


def store_player(game):
    """Trains for one rollout, and writes down a game in which the player holds every seat."""
    options = GAMES[game][0] if game == "battleship" else None
    run = train(game, steps=1, options=options, out=f"trained/{game}", progress=False)
    env = llm_envs.make(game, text=False, **run.plan.options)
    player = load_checkpoint(run.folder, env)
    player.temperature = 0
    games = []
    for seed in range(3):
        env.reset(seed=seed)
        games.append([])
        while not any(env.terminations.values()):
            games[-1].append(int(player.act(env.last()[0])))
            env.step(games[-1][-1])
    Path(f"trained/{game}.json").write_text(json.dumps(games) + "\n")


def store_other_runs():
    arena.evaluate_all(["random"], games=1, grade=False, out="other_runs", progress=False)
    arena.play("holdem", ["call", "equity"], seed=1, out="other_runs")


if __name__ == "__main__":
    os.chdir(sys.argv[2])
    if sys.argv[1] == "all":
        store_other_runs()
    else:
        store_runs(sys.argv[1])
        store_player(sys.argv[1])
