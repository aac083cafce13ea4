"""The canonical names of Catan's moves, and of bundles of resources."""

from collections.abc import Sequence

from llm_envs.compiled.views import NONE
from llm_envs.core.moves import Move
from llm_envs.games.catan import actions
from llm_envs.games.catan.board import CORNERS, EDGE_NAMES, HEX_NAMES
from llm_envs.games.catan.pieces import (
    ANY,
    ANY_RATE,
    BANK_RATE,
    DESERT,
    MAX_PLAYERS,
    RESOURCE_NAMES,
    SPECIAL_RATE,
)

THEN = "; "
"""Between the steps of one reply."""


def bundle(counts: Sequence[int], separator: str = " ") -> str:
    """The positive counts, as in "2 wood 1 ore"."""
    pairs = zip(counts, RESOURCE_NAMES, strict=True)
    return separator.join([f"{count} {name}" for count, name in pairs if count > 0])


def given(terms: Sequence[int]) -> list[int]:
    """The terms of a trade from its other side: what they give is then positive."""
    return [-count for count in terms]


def exchange(terms: Sequence[int]) -> str:
    """The terms of a trade, as in "2 wood for 1 ore"."""
    return f"{bundle(given(terms))} for {bundle(terms)}"


def hex_yield(resource: int, number: int) -> str:
    return "desert" if resource == DESERT else f"{RESOURCE_NAMES[resource]} {number}"


def harbour_name(resource: int) -> str:
    return f"{ANY_RATE}:1" if resource == ANY else f"{SPECIAL_RATE}:1 {RESOURCE_NAMES[resource]}"


def bank_name(resource: int, rate: int, taken: int) -> str:
    return f"bank {rate} {RESOURCE_NAMES[resource]} for 1 {RESOURCE_NAMES[taken]}"


def robber_name(tile: str, victim: int) -> str:
    return f"robber {tile}" if victim == NONE else f"robber {tile} steal {victim}"


_BANK_PAIRS = actions.BANK_PAIRS.tolist()
NAMES = (
    *("roll", "end turn", "buy card", "knight", "road building", "accept", "reject"),
    *(
        f"year of plenty {RESOURCE_NAMES[first]} {RESOURCE_NAMES[second]}"
        for first, second in actions.PLENTY_PAIRS.tolist()
    ),
    *(f"monopoly {name}" for name in RESOURCE_NAMES),
    *(f"discard 1 {name}" for name in RESOURCE_NAMES),
    *(f"trade with {seat}" for seat in range(MAX_PLAYERS)),
    *(bank_name(resource, BANK_RATE, taken) for resource, taken in _BANK_PAIRS),
    *(f"settlement {corner}" for corner in range(CORNERS)),
    *(f"city {corner}" for corner in range(CORNERS)),
    *(f"road {edge}" for edge in EDGE_NAMES),
    *(robber_name(tile, victim) for tile in HEX_NAMES for victim in range(NONE, MAX_PLAYERS)),
    *(f"offer {exchange(terms)}" for terms in actions.OFFER_TERMS.tolist()),
)
"""By action, for a seat without a harbour."""

ACTION_NAMED = {name: action for action, name in enumerate(NAMES)} | {
    bank_name(resource, rate, taken): actions.FIRST_BANK + row
    for row, (resource, taken) in enumerate(_BANK_PAIRS)
    for rate in (SPECIAL_RATE, ANY_RATE)
}


def names_at(rates: Sequence[int]) -> tuple[str, ...]:
    """The name of each action, for a seat with these rates at the bank."""
    trades = (bank_name(resource, rates[resource], taken) for resource, taken in _BANK_PAIRS)
    return (*NAMES[: actions.FIRST_BANK], *trades, *NAMES[actions.FIRST_SETTLEMENT :])


def step_name(step: Move, names: Sequence[str]) -> str:
    """The name of one step, with any terms or rate that it carries."""
    if step.amounts:
        return f"offer {exchange(step.amounts)}"
    if step.amount is None:
        return names[step.action]
    resource, taken = _BANK_PAIRS[step.action - actions.FIRST_BANK]
    return bank_name(resource, step.amount, taken)
