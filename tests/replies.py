"""Decisions of every game at which to read replies."""

from functools import cache

import llm_envs
from llm_envs.wrappers import InvalidReply, TextWrapper
from tests.outside import outside_rows

_SESSION = ["nominate 3", *["ja"] * 7]
_HITLER = {"first_president": 0, "decks": ["FFLFFLFFLFFLFFLFL"]}
_VILLAGE = {"roles": ["seer", "villager", "villager", "doctor", "werewolf"], "first_speaker": 4}
_NIGHT = [*["sleep"] * 5, "inspect 2", "sleep", "sleep", "protect 1", "kill 1"]
_CLUES = "Ada lies. Bram says Ada lies. Cora says Bram lies. Bram is at the old mill. "

# The game, its options, its set-up and the moves so far.
_DECISIONS = {
    "bet": ("holdem", {}, None, []),
    "flop": ("holdem", {}, None, ["call", "check"]),
    "draw": ("draw_poker", {}, {"hole_cards": ["As Ad Tc 7d 2h", None]}, ["call", "check"]),
    "kuhn": ("kuhn_poker", {}, None, []),
    "leduc": ("leduc_poker", {}, None, ["bet"]),
    "shot": ("battleship", {}, None, []),
    "numbered shot": ("battleship", {"preset": "compact"}, None, []),
    "placement": ("battleship", {"placement": "players"}, None, []),
    "nomination": ("secret_hitler", {}, _HITLER, []),
    "election": ("secret_hitler", {"talk": 0}, _HITLER, ["nominate 3"]),
    "discard": ("secret_hitler", {"talk": 0}, _HITLER, _SESSION),
    "claim": (
        *("secret_hitler", {}, _HITLER),
        ["nominate 3", *["pass"] * 7, *["ja"] * 7, "discard fascist", "enact liberal"],
    ),
    "proposal": ("avalon", {}, {"first_leader": 0}, []),
    "team vote": ("avalon", {"talk": 0}, {"first_leader": 0}, ["propose 0 3"]),
    "day": ("werewolf", {"players": 5}, _VILLAGE, _NIGHT),
    "lynching": ("werewolf", {"players": 5, "talk": 0}, _VILLAGE, _NIGHT[5:]),
    "question": ("web_of_lies", {}, {"puzzle": _CLUES + "Does Cora tell the truth?"}, []),
    "questions": (
        *("web_of_lies", {}),
        *({"puzzle": _CLUES + "Do Ada, Bram and Cora tell the truth?"}, []),
    ),
}


def env_after(game, options=None, setup=None, moves=()):
    env = TextWrapper(llm_envs.make(game, **options or {}))
    env.reset(seed=0, options=setup)
    for move in moves:
        env.step(move)
    return env


@cache
def decision(name):
    """An env that is only to be read from."""
    return env_after(*_DECISIONS[name])


def move_in(reply, env):
    try:
        return str(env.parse(reply))
    except InvalidReply:
        return None


def meaning(reply, game, **options):
    return move_in(reply, env_after(game, options))


def check_outside_cases(game):
    rows = [row for row in outside_rows("replies/cases.jsonl") if row["game"] == game]
    read = [(row["reply"], meaning(row["reply"], game, **row.get("options", {}))) for row in rows]
    assert rows
    assert read == [(row["reply"], row["move"]) for row in rows]
