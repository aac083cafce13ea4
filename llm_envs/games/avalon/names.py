"""What Avalon's roles and moves are called."""

from llm_envs.games.avalon.layout import ASSASSIN, MAX_PLAYERS, ROLE_NAMES, teams_for
from llm_envs.games.social.conversation import remark_names, seat_list
from llm_envs.games.social.roles import Cast

CAST = Cast(
    {name: "evil" if role >= ASSASSIN else "good" for role, name in enumerate(ROLE_NAMES)}, "evil"
)
TITLES = (
    *("Merlin", "Percival", "a Servant"),
    *("the Assassin", "a Minion", "Morgana", "Mordred", "Oberon"),
)


def moves_for(players: int) -> list[str]:
    """In the order of their actions."""
    return [
        *remark_names(MAX_PLAYERS),
        *(f"claim {role}" for role in ROLE_NAMES),
        *("reject", "approve", "success", "fail"),
        *(f"assassinate {seat}" for seat in range(MAX_PLAYERS)),
        *(f"propose {seat_list(team)}" for team in teams_for(players)),
    ]
