"""What a seat may do, read back from its numeric view."""

from fractions import Fraction
from functools import lru_cache
from itertools import compress

from llm_envs.compiled.jit import compiled
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.betting import pot_raise
from llm_envs.games.poker.cards import NAMES
from llm_envs.games.poker.options import Options
from llm_envs.games.poker.table import DISCARD, STREETS


class Choices:
    """A seat's amounts in whole chips, and the names of its actions."""

    def __init__(self, view: Array, options: Options) -> None:
        self._view = view = view[: layout.size(options.players)] if options.perfect_recall else view
        (
            self.big_blind,
            self.pot,
            self.to_call,
            self.mine,
            self.everything,
            self.bet,
            self.totals,
        ) = _amounts(view, layout.chip_scale(options.stack))
        self.smallest, self.largest = self.totals[0], self.totals[-1]
        self.verb = "raise to" if self.bet else "bet"

    @property
    def hand(self) -> list[int]:
        """The seat's cards, highest first, as the discard actions count them."""
        cards: list[int] = self._view[: layout.SEEN_CARDS].nonzero()[0].tolist()
        return cards[::-1]

    @property
    def nobody_can_call(self) -> bool:
        rivals = self._view[layout.SEATS :].reshape(-1, layout.SEAT_SIZE)[1:]
        return not (rivals[:, layout.LIVE] * rivals[:, layout.STACK]).any()

    def share_of_pot(self, share: Fraction) -> int:
        """The total of a raise by that share of the pot after calling."""
        return self.bet + int((self.pot + self.bet - self.mine) * share)

    def name(self, action: int) -> str:
        if action >= DISCARD:
            names = _discard_names(*self.hand)
            return names[(action - DISCARD) % len(names)]  # A seat without chips has no cards.
        return self._bet_names()[action]

    def legal_names(self, mask: Mask) -> list[str]:
        flags = mask.tolist()
        if len(flags) > DISCARD and flags[DISCARD]:
            return list(compress(_discard_names(*self.hand), flags[DISCARD:]))
        return list(compress(self._bet_names(), flags))

    def amount_problem(self, total: int) -> str | None:
        if not self.smallest:
            return "you may not bet or raise now"
        if not self.smallest <= total <= self.largest:
            return f"you may {self.verb} {raise_range(self.smallest, self.largest)}"
        return None

    def _bet_names(self) -> list[str]:
        names = ["fold", "call" if self.to_call else "check"]
        for total in self.totals:
            names.append(f"{self.verb} {total}")
        return names


@compiled
def _amounts(view: Array, chip: float) -> tuple[int, int, int, int, int, int, tuple[int, ...]]:
    """Those of `Choices`. In Python, reading them would take a tenth of a turn's time."""
    if len(view) < layout.SEATS + layout.SEAT_SIZE:
        raise ValueError("The observation is not one of poker.")
    street = 0
    while street < STREETS - 1 and not view[layout.STREET + street]:
        street += 1
    own_bet = layout.SEATS + layout.BETS + street
    highest = view[layout.BIG_BLIND] if street == 0 else 0.0
    for index in range(own_bet, len(view), layout.SEAT_SIZE):
        highest = max(highest, view[index])
    pot, mine, bet = int(view[layout.POT] / chip), int(view[own_bet] / chip), int(highest / chip)
    after_call = pot + bet - mine
    totals = (
        int(view[layout.SMALLEST_RAISE] / chip),
        pot_raise(bet, after_call, 0),
        pot_raise(bet, after_call, 1),
        pot_raise(bet, after_call, 2),
        pot_raise(bet, after_call, 3),
        int(view[layout.LARGEST_RAISE] / chip),
    )
    big_blind, to_call = int(view[layout.BIG_BLIND] / chip), int(view[layout.TO_CALL] / chip)
    everything = mine + int(view[layout.SEATS + layout.STACK] / chip)
    return big_blind, pot, to_call, mine, everything, bet, totals


@lru_cache(maxsize=64)
def _discard_names(*hand: int) -> list[str]:
    """By action, whose bits stand for the cards. A turn needs them for its prompt and its reply."""
    names = ["discard"]
    for card in hand:
        names += [f"{name} {NAMES[card]}" for name in names]
    return ["stand pat", *names[1:]]


def raise_range(smallest: int, largest: int) -> str:
    if smallest == largest:
        return f"exactly {largest}"
    return f"any total from {smallest} to {largest}"
