"""Small stored runs, and players with awkward names, for the tests of reports."""

import random
import re

from llm_envs.arena import evaluate, study

SMALL = {"size": 5, "fleet": (3, 2)}
HOSTILE = [
    r"\input{/nowhere}$x^{_ & 50% #1 ~",
    "[*]<b>|`a`--b\"c'' www.x.org",
    "=SUM(A1)",
    "_Zoë ą 模型 Ω 🙂",
    "1. # ![x](y) **z**",
]


def shots(players, out=None, **settings):
    settings = {"games": 8, "options": SMALL, "grade": False, "progress": False} | settings
    return evaluate("battleship", players, out=out, **settings)


def any_open_cell(messages):
    """Fires at a cell that the prompt picks, which is the same whenever it is asked."""
    rows = re.findall(r"^([A-Z]) ([oX. ]+)$", messages[1]["content"], re.MULTILINE)
    cells = [f"{r}{n + 1}" for r, row in rows for n, cell in enumerate(row.split()) if cell == "."]
    return random.Random(messages[1]["content"]).choice(cells)


def small_study(players, out=None, games=40, sizes=(5, 6)):
    """A scorecard with a task for each size of board."""
    tasks = [
        {"game": "battleship", "name": f"board_{n}", "options": SMALL | {"size": n}, "games": games}
        for n in sizes
    ]
    return study(tasks, players, grade=False, out=out, progress=False)
