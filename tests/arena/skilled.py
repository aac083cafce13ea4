"""Loopback models of known skill. A model's name says how often it knows the best move."""

import json
import random
import re

from llm_envs import positions
from tests.provider import chat

PRICE = {"input": 1, "output": 1}


def best_moves(count, **games):
    """The best move and the others for each prompt among some games' first positions."""
    return {
        row["prompt"][-1]["content"]: (row["best"], sorted(row["values"]))
        for game, options in games.items()
        for row in positions.generate(game, count, split="test", **options)
    }


def skilled(known):
    """A provider's answers. The same prompt gets the same reply, with its true count of tokens."""

    def answer(body):
        prompt = body["messages"][-1]["content"]
        rng = random.Random(body["model"] + prompt)
        knows = rng.random() < int(body["model"].removeprefix("skill-")) / 100
        best, moves = known.get(prompt) or shots(prompt, rng)
        tokens = sum(len(each["content"]) for each in body["messages"]) // 3
        usage = {"prompt_tokens": tokens, "completion_tokens": 60}
        return chat(json.dumps({"move": best if knows else rng.choice(moves)}), usage=usage)

    return answer


def shots(prompt, rng):
    """A good shot at a Battleship grid, next to a hit or else on a diagonal, and all the shots."""
    rows = re.findall(r"^[A-Z] ([oX. ]+)$", prompt, re.MULTILINE)
    cells = {(r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row.split())}
    if not cells:
        return "check", ["check"]  # The trial call.

    def merit(cell):
        r, c = cell
        steps = (0, 1), (1, 0), (0, -1), (-1, 0)
        near = [[cells.get((r + n * y, c + n * x)) == "X" for n in (1, 2)] for y, x in steps]
        return max(first + (first and second) for first, second in near), (r + c) % 4 == 1

    names = {(r, c): f"{chr(65 + r)}{c + 1}" for (r, c), mark in cells.items() if mark == "."}
    return names[max(names, key=lambda cell: (merit(cell), rng.random()))], list(names.values())


def model(provider, skill, **more):
    return provider.settings(model=f"skill-{skill}", price=PRICE, max_tokens=300, **more)
