"""Turning the steps that a reply names into one legal move.

Each step is tried on a game rebuilt from the seat's own view. None may follow a step that shows
the seat something new, so no verdict depends on a hidden card or on the dice to come.
"""

from dataclasses import replace
from itertools import groupby

from llm_envs.core.errors import InvalidReply
from llm_envs.core.game import Game
from llm_envs.core.moves import Move
from llm_envs.core.state import NO_AMOUNT, OVER
from llm_envs.core.types import Observation
from llm_envs.games.catan import actions
from llm_envs.games.catan.moves import offer_move, offer_problem, rate_problem
from llm_envs.games.catan.names import ACTION_NAMED, NAMES, THEN, bank_name, bundle, exchange
from llm_envs.games.catan.names import given as opposite
from llm_envs.games.catan.observe import named
from llm_envs.games.catan.parse import ON_TERMS, UNREADABLE, read_bundle
from llm_envs.games.catan.pieces import RESOURCE_NAMES, RESOURCES
from llm_envs.games.catan.questions import partner_terms
from llm_envs.games.catan.refusals import WHAT_IS_DUE, why_not
from llm_envs.games.catan.state import ANSWERING, BUILDING, CHOOSING, DISCARDING, SeatView

MOST_STEPS = 60

_NOT_A_MOVE = {
    "road": "no road joins those corners",
    "settlement": "the corners are 0 to 53",
    "city": "the corners are 0 to 53",
    "year": "it takes exactly two resources",
}


class _Refused(Exception):
    """A step is not legal. The message is the reason alone."""


def legal_move(game: Game, name: str, observation: Observation) -> Move:
    """The move for a mention's name, or InvalidReply with the step that fails and why."""
    wanted = name.split(THEN)
    if len(wanted) > MOST_STEPS:
        raise InvalidReply(f"A move has at most {MOST_STEPS} steps.")
    if named(observation["observation"]).phase == ANSWERING and _is_counter(wanted):
        del wanted[0]
    chain = _Chain(game, observation)
    for index, step in enumerate(wanted):
        if step.startswith(UNREADABLE):
            unread = step.removeprefix(UNREADABLE)
            raise InvalidReply(
                f"The step {unread!r} is incomplete or cannot be read. Write each step on its own,"
                " with every amount before its resource."
            )
        if chain.steps and chain.is_closed():
            # The seat is asked again anyway, so it loses nothing if that is left out.
            if chain.has_won() or wanted[index:] == ["end turn"]:
                break
            raise InvalidReply(f"No step may follow {chain.steps[-1]}: end your move with it.")
        try:
            chain.add(step)
        except _Refused as reason:
            when = "after the steps before it" if index else "now"
            raise InvalidReply(f"{step} is not legal {when}: {reason}.") from None
    return chain.move()


def _is_counter(steps: list[str]) -> bool:
    """Whether they say "I reject, and offer this in its place"."""
    return len(steps) == 2 and steps[0] == "reject" and " for " in steps[1]


class _Chain:
    """The legal steps so far, and what their seat would see after them."""

    def __init__(self, game: Game, observation: Observation) -> None:
        self.steps: list[Move] = []
        self._seen = observation.copy()
        self._seat = named(observation["observation"]).seat
        self._world = game.reconstruct(observation)
        self._shows_something = False

    def is_closed(self) -> bool:
        return self._shows_something or self._world.turn != self._seat

    def has_won(self) -> bool:
        return self._world.turn == OVER

    def add(self, name: str) -> None:
        view = named(self._seen["observation"])
        name, _, terms = name.partition(ON_TERMS)
        verb, _, rest = name.partition(" ")
        if verb == "discard":
            self._discard(read_bundle(rest), view)
        elif " for " in rest:
            given, taken = map(read_bundle, rest.split(" for "))
            if verb == "bank":
                if rest.startswith(RESOURCE_NAMES):  # With no number, it is one lot.
                    given = (view.rates[view.seat] * given).tolist()
                self._trade_with_bank(given, taken, view)
            else:
                self._offer(given, taken, view, may_mean_bank=verb == "trade")
        elif (action := self._action_meant(name, view)) is not None:
            if terms:
                self._check(action)
                _check_terms(terms, view, action)
            self._play(Move(action, name=NAMES[action]))
        else:
            raise _Refused(_NOT_A_MOVE.get(verb, "there is no such move"))

    def move(self) -> Move:
        names = []
        for are_discards, steps in groupby(
            self.steps, lambda step: step.name.startswith("discard")
        ):
            own = [step.name for step in steps]
            names += [f"discard {bundle(read_bundle(' '.join(own)))}"] if are_discards else own
        first, *rest = self.steps
        then = tuple(step.action for step in rest)
        return replace(first, then=then, amounts=self.steps[-1].amounts, name=THEN.join(names))

    def _action_meant(self, name: str, view: SeatView) -> int | None:
        if name == "pass":
            return actions.REJECT if view.phase in (ANSWERING, CHOOSING) else actions.END_TURN
        if name == "accept" and view.phase == CHOOSING:
            mask = self._seen["action_mask"]
            partners = mask[actions.FIRST_PARTNER : actions.FIRST_BANK].nonzero()[0].tolist()
            if len(partners) == 1:
                return actions.FIRST_PARTNER + int(partners[0])
        if name == f"trade with {view.current}" and view.phase == ANSWERING:
            return actions.ACCEPT
        return ACTION_NAMED.get(name)

    def _discard(self, counts: list[int], view: SeatView) -> None:
        due = view.to_discard[view.seat]
        if view.phase == DISCARDING and not 0 < sum(counts) <= due:
            raise _Refused(f"you must discard {due}, not {sum(counts)}")
        if view.phase != DISCARDING:
            raise _Refused(WHAT_IS_DUE[view.phase])
        for action in _repeated(counts, actions.FIRST_DISCARD):
            self._play(Move(action, name=NAMES[action]))

    def _trade_with_bank(self, given: list[int], taken: list[int], view: SeatView) -> None:
        """Trade one lot, or several at the seat's best rates."""
        _check_sides(given, taken)
        rates, wanted = view.rates[view.seat].tolist(), _repeated(taken)
        lots = _repeated([count // rate for count, rate in zip(given, rates, strict=True)])
        if len(wanted) == 1 and given.count(0) == RESOURCES - 1:
            self._one_lot(given.index(max(given)), max(given), wanted[0])
        elif len(lots) == len(wanted) and sum(rates[lot] for lot in lots) == sum(given):
            for resource, other in zip(lots, wanted, strict=True):
                self._one_lot(resource, rates[resource], other)
        else:
            asked = [rate if count else 0 for count, rate in zip(given, rates, strict=True)]
            raise _Refused(f"for each card the bank asks {bundle(asked, ' or ')}")

    def _one_lot(self, resource: int, rate: int, taken: int) -> None:
        view = named(self._seen["observation"])
        best = int(view.rates[view.seat, resource])
        action = ACTION_NAMED[bank_name(resource, best, taken)]
        if rate == best:
            self._play(Move(action, name=bank_name(resource, best, taken)))
            return
        self._check(action)
        if problem := rate_problem(self._seen["observation"], action, rate):
            raise _Refused(problem)
        if self.steps:  # Only a move's first step carries an amount.
            raise _Refused(f"you need give only {best}")
        self._play(Move(action, rate, name=bank_name(resource, rate, taken)))

    def _offer(
        self, given: list[int], taken: list[int], view: SeatView, may_mean_bank: bool
    ) -> None:
        _check_sides(given, taken)
        if may_mean_bank and view.phase == BUILDING and given.count(0) == RESOURCES - 1:
            resource = given.index(max(given))
            if given[resource] >= view.rates[view.seat, resource] * sum(taken):
                raise _Refused("say whether it is with the bank, or an offer to your rivals")
        terms = [gained - lost for gained, lost in zip(taken, given, strict=True)]
        if not self._seen["action_mask"][actions.FIRST_OFFER :].any():
            raise _Refused(_why_no_offer(view))
        if problem := offer_problem(self._seen["observation"], terms):
            raise _Refused(problem)
        self._play(replace(offer_move(terms, self._seen), name=f"offer {exchange(terms)}"))

    def _check(self, action: int) -> None:
        if not self._seen["action_mask"][action]:
            view = named(self._seen["observation"])
            raise _Refused(why_not(action, view, self._seen["action_mask"]))

    def _play(self, step: Move) -> None:
        self._check(step.action)
        self.steps.append(step)
        is_answer = named(self._seen["observation"]).phase == ANSWERING
        self._shows_something = is_answer or actions.ends_a_reply(step.action)
        if not self._shows_something:
            self._world.apply(step.action, NO_AMOUNT if step.amount is None else step.amount)
            self._seen["observation"] = self._world.observe(self._seat)
            self._seen["action_mask"] = self._world.legal(self._seat)


def _repeated(counts: list[int], first: int = 0) -> list[int]:
    """An entry for each card of a bundle: its resource, plus `first`."""
    return [first + resource for resource, count in enumerate(counts) for _ in range(count)]


def _check_sides(given: list[int], taken: list[int]) -> None:
    if not (any(given) and any(taken)):
        raise _Refused("each side of a trade gives at least one card")
    if any(lost and gained for lost, gained in zip(given, taken, strict=True)):
        raise _Refused("no resource may be on both sides")


def _check_terms(written: str, view: SeatView, acceptance: int) -> None:
    """Refuse to accept other cards than a reply names. It may name them from either side."""
    if acceptance == actions.ACCEPT:
        terms = opposite(view.offer.tolist())
    else:
        terms = partner_terms(view, acceptance - actions.FIRST_PARTNER)
    traded = [name for name, count in zip(RESOURCE_NAMES, terms, strict=True) if count]
    if not set(written.split(" for ")) <= {*exchange(terms).split(" for "), *traded}:
        raise _Refused(f"the terms are that you give {exchange(terms)}")


def _why_no_offer(view: SeatView) -> str:
    if view.phase == ANSWERING:
        return "you cannot pay for this offer, so you must reject it"
    if view.phase != BUILDING:
        return WHAT_IS_DUE[view.phase]
    return "you have nothing to offer" if view.offers_left else "you have no offer left this turn"
