"""A regular expression for a seat's moves, for models whose output a schema constrains.

Every part is bounded and names each resource once, since a small model repeats what it may.
"""

from collections.abc import Sequence
from itertools import combinations

from llm_envs.core.types import Mask
from llm_envs.games.catan import actions
from llm_envs.games.catan.names import THEN
from llm_envs.games.catan.pieces import RESOURCE_NAMES
from llm_envs.games.catan.state import DISCARDING, SeatView

_MOST_LATER_STEPS = 8


def _any_of(choices: Sequence[str]) -> str:
    return f"({'|'.join(choices)})"


def _some_of(parts: Sequence[str]) -> str:
    """One or more of the parts, in their order."""
    rests = ("".join(f"({later})?" for later in parts[at + 1 :]) for at in range(len(parts)))
    return _any_of([first + rest for first, rest in zip(parts, rests, strict=True)])


def _up_to(most: int, resource: str) -> str:
    return f" {_any_of([str(count) for count in range(1, most + 1)])} {resource}"


_RESOURCE = _any_of(RESOURCE_NAMES)
_ANY_COUNT = {name: f" [1-9] {name}" for name in RESOURCE_NAMES}
_BUNDLE = _some_of(list(_ANY_COUNT.values()))
_CORNER = "[1-5]?[0-9]"
_LATER_STEP = _any_of(
    (
        f"(settlement|city) {_CORNER}",
        f"road {_CORNER}-{_CORNER}",
        f"bank [2-4] {_RESOURCE} for 1 {_RESOURCE}",
    )
)
_LAST_STEP = _any_of(("end turn", "buy card", f"offer{_BUNDLE} for{_BUNDLE}"))
_REST_OF_TURN = f"({THEN}{_LATER_STEP}){{0,{_MOST_LATER_STEPS}}}({THEN}{_LAST_STEP})?"


def move_pattern(view: SeatView, mask: Mask, names: Sequence[str]) -> str:
    """A first step that the seat can pay for, and any further steps of its turn."""
    pairs = zip(RESOURCE_NAMES, view.hand.tolist(), strict=True)
    hand = {name: count for name, count in pairs if count}
    if view.phase == DISCARDING:
        due = int(view.to_discard[view.seat])
        return f"^discard{_some_of([_up_to(min(hand[name], due), name) for name in hand])}$"
    legal = mask[: actions.FIRST_OFFER].nonzero()[0].tolist()
    last = [each for each in legal if actions.ends_a_reply(each) or each == actions.REJECT]
    choices = [names[action] for action in last]
    if openings := [names[action] for action in legal if action not in last]:
        choices.append(_any_of(openings) + _REST_OF_TURN)
    if mask[actions.FIRST_OFFER :].any():
        choices += _offers(hand)
    return f"^{_any_of(choices)}$"


def _offers(hand: dict[str, int]) -> list[str]:
    """For each set of resources that the seat could give, the offers of those for others."""
    offers = []
    for size in range(1, len(RESOURCE_NAMES)):
        for given in combinations(hand, size):
            wanted = [part for name, part in _ANY_COUNT.items() if name not in given]
            cards = "".join(_up_to(hand[name], name) for name in given)
            offers.append(f"offer{cards} for{_some_of(wanted)}")
    return offers
