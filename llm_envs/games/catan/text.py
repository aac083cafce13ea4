"""Catan's words."""

from collections.abc import Iterable

from llm_envs.core.events import Event, agent_name
from llm_envs.core.game import Game
from llm_envs.core.types import Observation
from llm_envs.core.wording import Wording
from llm_envs.games.catan import actions
from llm_envs.games.catan.board import CORNERS, EDGE_NAMES, HEX_NAMES
from llm_envs.games.catan.observe import named
from llm_envs.games.catan.pieces import MAX_PLAYERS, RESOURCE_NAMES


def _bundle(counts: Iterable[int]) -> str:
    return " ".join(f"{n} {name}" for n, name in zip(counts, RESOURCE_NAMES, strict=True) if n > 0)


_NAMES = [
    *("roll", "end turn", "buy card", "knight", "road building", "accept", "reject"),
    *(f"year of plenty {RESOURCE_NAMES[a]} {RESOURCE_NAMES[b]}" for a, b in actions.PLENTY_PAIRS),
    *(f"monopoly {name}" for name in RESOURCE_NAMES),
    *(f"discard 1 {name}" for name in RESOURCE_NAMES),
    *(f"trade with {seat}" for seat in range(MAX_PLAYERS)),
    *(f"bank {{}} {RESOURCE_NAMES[a]} for 1 {RESOURCE_NAMES[b]}" for a, b in actions.BANK_PAIRS),
    *(f"{piece} {corner}" for piece in ("settlement", "city") for corner in range(CORNERS)),
    *(f"road {name}" for name in EDGE_NAMES),
    *(
        f"robber {name}{theft}"
        for name in HEX_NAMES
        for theft in ("", *(f" steal {seat}" for seat in range(MAX_PLAYERS)))
    ),
    *(f"offer {_bundle(-terms)} for {_bundle(terms)}" for terms in actions.OFFER_TERMS),
]


class CatanWording(Wording):
    rules = "Catan, by the rules of the base game."

    def __init__(self, game: Game) -> None:
        self.has_speech = game.options.talk

    def narrate(self, event: Event) -> str:
        return f"{agent_name(event.seat)}: {event.data}"

    def move_name(self, action: int, observation: Observation) -> str:
        if actions.FIRST_BANK <= action < actions.FIRST_SETTLEMENT:
            seen = named(observation["observation"])
            given = actions.BANK_PAIRS[action - actions.FIRST_BANK, 0]
            return _NAMES[action].format(seen.rates[seen.seat, given])
        return _NAMES[action]
