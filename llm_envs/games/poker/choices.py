"""What a seat may do, read back from its numeric view."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

import numpy as np

from llm_envs.core.types import Array
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.betting import POT_QUARTERS
from llm_envs.games.poker.cards import spelled
from llm_envs.games.poker.options import Options
from llm_envs.games.poker.table import CALL, DISCARD, FOLD, HALF_POT, MAX_RAISE, MIN_RAISE

_AMOUNTS = slice(layout.STREET, layout.SEATS + layout.STACK + 1)
_BETS = [slice(layout.SEATS + layout.BETS + street, None, layout.SEAT_SIZE) for street in range(4)]


class Choices:
    """A seat's amounts in whole chips, and the names of its actions."""

    def __init__(self, view: Array, options: Options) -> None:
        self._view = view = view[: layout.size(options.players)] if options.perfect_recall else view
        chip = layout.chip_scale(options.stack)
        *streets, _, big_blind, pot, to_call, smallest, largest, stack = view[_AMOUNTS].tolist()
        street = streets.index(1)
        bets = view[_BETS[street]].tolist()
        self.big_blind, self.pot = int(big_blind / chip), int(pot / chip)
        self.to_call, self.mine = int(to_call / chip), int(bets[0] / chip)
        self.smallest, self.largest = int(smallest / chip), int(largest / chip)
        self.everything = self.mine + int(stack / chip)
        self.bet = max(int(max(bets) / chip), 0 if street else self.big_blind)
        self.verb = "raise to" if self.bet else "bet"

    @cached_property
    def hand(self) -> list[int]:
        """The seat's cards, highest first, as the discard actions count them."""
        cards: list[int] = np.flatnonzero(self._view[: layout.SEEN_CARDS])[::-1].tolist()
        return cards

    @property
    def nobody_can_call(self) -> bool:
        rivals = self._view[layout.SEATS :].reshape(-1, layout.SEAT_SIZE)[1:]
        return not (rivals[:, layout.LIVE] * rivals[:, layout.STACK]).any()

    def share_of_pot(self, share: float | Fraction) -> int:
        """The total of a raise by that share of the pot after calling."""
        return self.bet + int((self.pot + self.bet - self.mine) * share)

    def name(self, action: int) -> str:
        return self.names((action,))[0]

    def names(self, actions: Iterable[int]) -> list[str]:
        """In one loop, since every prompt lists them all."""
        names, verb = [], self.verb
        for action in actions:
            if action == FOLD:
                names.append("fold")
            elif action == CALL:
                names.append("call" if self.to_call else "check")
            elif action < DISCARD:
                names.append(f"{verb} {self.total(action)}")
            else:
                chosen = [card for at, card in enumerate(self.hand) if (action - DISCARD) >> at & 1]
                names.append(f"discard {spelled(chosen)}" if chosen else "stand pat")
        return names

    def total(self, action: int) -> int:
        """What one of the raise actions raises to."""
        if action == MIN_RAISE:
            return self.smallest
        if action == MAX_RAISE:
            return self.largest
        return self.share_of_pot(POT_QUARTERS[action - HALF_POT] / 4)

    def amount_problem(self, total: int) -> str | None:
        if not self.smallest:
            return "you may not bet or raise now"
        if not self.smallest <= total <= self.largest:
            return f"you may {self.verb} {raise_range(self.smallest, self.largest)}"
        return None


def raise_range(smallest: int, largest: int) -> str:
    if smallest == largest:
        return f"exactly {largest}"
    return f"any total from {smallest} to {largest}"
