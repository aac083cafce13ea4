"""What Werewolf's roles and moves are called."""

from llm_envs.games.social.conversation import remark_names
from llm_envs.games.social.roles import Cast
from llm_envs.games.werewolf.layout import MAX_PLAYERS, ROLE_NAMES

CAST = Cast(dict.fromkeys(ROLE_NAMES, "village") | {"werewolf": "werewolves"}, "werewolves")
TITLES = tuple(f"a {role}" for role in ROLE_NAMES)
FINDINGS = ("innocent", "werewolf")
SEAT_VERBS = ("vote", "suggest", "inspect", "protect", "kill")

MOVES = [
    *remark_names(MAX_PLAYERS),
    *(f"claim {role}" for role in ROLE_NAMES),
    *(f"report {seat} {finding}" for seat in range(MAX_PLAYERS) for finding in FINDINGS),
    "sleep",
    *(f"{verb} {seat}" for verb in SEAT_VERBS for seat in range(MAX_PLAYERS)),
]
"""In the order of their actions."""
