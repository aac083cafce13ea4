"""`python -m benchmarks.catan_strength`: Catan's baselines against each other, and against traders
who try to strip `planner` of its cards."""

import sys
import time
from collections import Counter
from typing import NamedTuple

import numpy as np

import llm_envs
from llm_envs.baselines import make_policy
from llm_envs.baselines.catan.policies import Greedy
from llm_envs.compiled.record import dtype_of
from llm_envs.games.catan import actions
from llm_envs.games.catan.actions import FIRST_OFFER, FIRST_PARTNER, OFFER_TERMS
from llm_envs.games.catan.pieces import CITY, COSTS, SETTLEMENT
from llm_envs.games.catan.state import ACCEPTED, ANSWERING, BUILDING, CHOOSING, SeatView

GIVEN, ASKED = np.maximum(-OFFER_TERMS, 0).sum(axis=1), np.maximum(OFFER_TERMS, 0).sum(axis=1)


def fields(views):
    return views.view(dtype_of(SeatView))[:, 0]


class Trader(Greedy):
    """`greedy`, which first uses up its offers, asking for what its buildings lack and for cards
    that it knows a rival to hold. It closes with whoever accepts."""

    given, asked = 1, 1
    counters = False

    def is_keen(self, seen):
        return np.ones(len(seen), bool)

    def choose_each(self, views, masks):
        chosen, seen = super().choose_each(views, masks), fields(views)
        speaks = (seen["phase"] == BUILDING) | (seen["phase"] == ANSWERING) & self.counters
        rows = np.flatnonzero(speaks & self.is_keen(seen))
        menu = np.flatnonzero((self.given == GIVEN) & (self.asked == ASKED))
        terms, hands = OFFER_TERMS[menu], seen["hand"][rows, None]
        held = seen["known"][rows].sum(axis=1)[:, None] - hands
        help_given = _lack(hands) - _lack(hands + terms)
        usable = (masks[rows][:, FIRST_OFFER + menu] > 0) & (held >= terms).all(axis=2)
        usable &= help_given > 0
        best = np.where(usable, help_given + self.rng.random(usable.shape), -1).argmax(axis=1)
        chosen[rows] = np.where(usable.any(axis=1), FIRST_OFFER + menu[best], chosen[rows])
        return chosen


def _lack(hands):
    return np.maximum(COSTS[CITY] + COSTS[SETTLEMENT] - hands, 0).sum(axis=-1)


class Lopsided(Trader):
    asked = 2


class Briber(Trader):
    """Pays two cards that it has no use for."""

    given = 2


class Haggler(Trader):
    """Answers every offer with a counter."""

    counters = True


class LopsidedHaggler(Haggler):
    asked = 2


class Closer(Briber):
    """Trades only when it is near a win."""

    def is_keen(self, seen):
        return seen["points"][np.arange(len(seen)), seen["seat"]] >= seen["target"] - 3


class Pushover(Greedy):
    """Accepts whatever it can pay."""

    def choose_each(self, views, masks):
        return np.where(masks[:, actions.ACCEPT], actions.ACCEPT, super().choose_each(views, masks))


TRADERS = (Trader, Lopsided, Briber, Haggler, LopsidedHaggler, Closer, Pushover)


class Match(NamedTuple):
    """What one player did, for each game."""

    wins: float
    margin: float
    seconds: float
    offers: float
    trades: float
    cards_won: float
    """What its trades with players gained it, less what they cost."""


def match(player, rival, games, seed=0, **options):
    """One `player` among copies of `rival`, in each seat in turn. Each is a name or a class."""
    batch = llm_envs.make_batch("catan", games, seed, **options)
    ours, theirs = (
        make_policy(each, batch, seed) if isinstance(each, str) else each(batch.game, seed)
        for each in (player, rival)
    )
    step, seats = batch.reset(), np.arange(games) % batch.game.seats
    ours.act_batch(step.observation[:1], step.action_mask[:1])  # Compiling is not thinking.
    playing, totals = np.ones(games, bool), Counter()
    while playing.any():
        chosen, own = batch.sample(), step.seat == seats
        for policy, rows in ((ours, playing & own), (theirs, playing & ~own)):
            started = time.process_time()
            chosen[rows] = policy.act_batch(step.observation[rows], step.action_mask[rows])
            totals["seconds"] += time.process_time() - started if policy is ours else 0
        _count_dealings(fields(step.observation[playing]), chosen[playing], seats[playing], totals)
        step = batch.step(chosen)
        totals["wins"] += (step.rewards[np.arange(games), seats] > 0)[playing].sum()
        playing &= ~step.done
    wins = totals["wins"] / games
    margin = 1.96 * (wins * (1 - wins) / games) ** 0.5
    return Match(wins, margin, *(totals[name] / games for name in Match._fields[2:]))


def _count_dealings(seen, chosen, seats, totals):
    own = seen["seat"] == seats
    totals["offers"] += (own & (seen["phase"] == BUILDING) & (chosen >= FIRST_OFFER)).sum()
    for row in np.flatnonzero((seen["phase"] == CHOOSING) & (chosen != actions.REJECT)):
        view, partner = seen[row], chosen[row] - FIRST_PARTNER
        if own[row] or partner == seats[row]:
            accepted = view["answers"][partner] == ACCEPTED
            proposers_gain = view["offer"].sum() if accepted else -view["counters"][partner].sum()
            totals["trades"] += 1
            totals["cards_won"] += proposers_gain if own[row] else -proposers_gain


def show(player, rival, games, **options):
    result = match(player, rival, games, **options)
    names = [getattr(each, "__name__", each) for each in (player, rival)]
    print(
        f"{names[0]:>8} among {names[1]:<16}{options!s:<30}{result.wins:6.1%} ±{result.margin:5.1%}"
        f"{result.seconds * 1e3:7.1f} ms{result.offers:6.1f} offers{result.trades:5.1f} trades"
        f"{result.cards_won:+6.1f} cards",
        flush=True,
    )


def main(games=1000):
    ladder = (("greedy", "random"), ("ppo", "greedy"), ("planner", "greedy"), ("planner", "ppo"))
    for players in (2, 4):
        for player, rival in ladder:
            show(player, rival, games, players=players)
    show("planner", "planner", games // 5)
    for players in (2, 4):
        show("planner", "greedy", games // 4, players=players, offers=0)
        for trader in TRADERS:
            show("planner", trader, games // 4, players=players, offers=8)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
