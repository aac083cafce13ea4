"""What a seat may do, read back from its numeric view."""

from collections.abc import Iterable
from fractions import Fraction

from llm_envs.compiled.jit import compiled
from llm_envs.core.types import Array
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.betting import POT_QUARTERS
from llm_envs.games.poker.cards import spelled
from llm_envs.games.poker.options import Options
from llm_envs.games.poker.table import CALL, DISCARD, FOLD, HALF_POT, MAX_RAISE, MIN_RAISE, STREETS


class Choices:
    """A seat's amounts in whole chips, and the names of its actions."""

    def __init__(self, view: Array, options: Options) -> None:
        self._view = view = view[: layout.size(options.players)] if options.perfect_recall else view
        (
            self.big_blind,
            self.pot,
            self.to_call,
            self.smallest,
            self.largest,
            self.mine,
            self.everything,
            self.bet,
        ) = _amounts(view, layout.chip_scale(options.stack))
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

    def share_of_pot(self, share: float | Fraction) -> int:
        """The total of a raise by that share of the pot after calling."""
        return self.bet + int((self.pot + self.bet - self.mine) * share)

    def name(self, action: int) -> str:
        return self.names((action,))[0]

    def names(self, actions: Iterable[int]) -> list[str]:
        """In one loop, since every prompt lists them all."""
        names, hand = [], None
        for action in actions:
            if action == FOLD:
                names.append("fold")
            elif action == CALL:
                names.append("call" if self.to_call else "check")
            elif action == MIN_RAISE:
                names.append(f"{self.verb} {self.smallest}")
            elif action == MAX_RAISE:
                names.append(f"{self.verb} {self.largest}")
            elif action < DISCARD:
                total = self.share_of_pot(POT_QUARTERS[action - HALF_POT] / 4)
                names.append(f"{self.verb} {total}")
            else:
                hand = hand or self.hand
                chosen = [card for at, card in enumerate(hand) if (action - DISCARD) >> at & 1]
                names.append(f"discard {spelled(chosen)}" if chosen else "stand pat")
        return names

    def amount_problem(self, total: int) -> str | None:
        if not self.smallest:
            return "you may not bet or raise now"
        if not self.smallest <= total <= self.largest:
            return f"you may {self.verb} {raise_range(self.smallest, self.largest)}"
        return None


@compiled
def _amounts(view: Array, chip: float) -> tuple[int, ...]:
    """Those of `Choices`. In Python, reading them would take a tenth of a turn's time."""
    if len(view) < layout.SEATS + layout.SEAT_SIZE:
        raise ValueError("The observation is not one of poker.")
    street = 0
    while street < STREETS - 1 and not view[layout.STREET + street]:
        street += 1
    own_bet = layout.SEATS + layout.BETS + street
    bet = view[layout.BIG_BLIND] if street == 0 else 0.0
    for index in range(own_bet, len(view), layout.SEAT_SIZE):
        bet = max(bet, view[index])
    return (
        int(view[layout.BIG_BLIND] / chip),
        int(view[layout.POT] / chip),
        int(view[layout.TO_CALL] / chip),
        int(view[layout.SMALLEST_RAISE] / chip),
        int(view[layout.LARGEST_RAISE] / chip),
        int(view[own_bet] / chip),
        int(view[own_bet] / chip) + int(view[layout.SEATS + layout.STACK] / chip),
        int(bet / chip),
    )


def raise_range(smallest: int, largest: int) -> str:
    if smallest == largest:
        return f"exactly {largest}"
    return f"any total from {smallest} to {largest}"
