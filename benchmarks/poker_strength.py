"""`python -m benchmarks.poker_strength [ladder|luck|bias|exploit]`: the poker pages' figures."""

import sys
from itertools import pairwise

import numpy as np

import llm_envs
from llm_envs.baselines import make_policy
from llm_envs.baselines.poker.best_response import local_best_response
from llm_envs.baselines.poker.odds import equity_of
from llm_envs.baselines.poker.policies import CFR, Call, DrawCFR, Equity
from llm_envs.baselines.poker.scoring import PokerJudge
from llm_envs.baselines.uniform import Random
from llm_envs.core.seeds import derive
from llm_envs.games.poker.observe import TO_CALL
from llm_envs.games.poker.table import CALL, DISCARD, FOLD, HALF_POT, THREE_QUARTERS_POT


# To the judge, these are as unknown as an LLM: it sees their moves and nothing else.
class UnknownCFR(CFR):
    """Plays as `cfr` does."""


class Sloppy(Equity):
    """`equity`, with one bet in five a call instead and one in ten a bluff."""

    def choose(self, view, mask):
        chance = self.rng.random()
        if mask[CALL] and chance < 0.2:
            return CALL
        return HALF_POT if mask[HALF_POT] and chance < 0.3 else super().choose(view, mask)


class Crude(Equity):
    """Guesses at its hand's strength, and takes no notice of the price."""

    def choose(self, view, mask):
        if not mask[CALL]:
            return super().choose(view, mask)
        guess = equity_of(view, len(mask) > DISCARD, 20, self.stream)
        if guess > 0.7 and mask[THREE_QUARTERS_POT]:
            return THREE_QUARTERS_POT
        return CALL if guess > 0.4 or not view[TO_CALL] else FOLD


def winnings(game, player, opponent, deals, effort=1.0, setup=None, **options):
    """Big blinds in each game, raw and without luck: two arrays of shape (deals, seats)."""
    env = llm_envs.make(game, text=False, **options)
    ours, theirs, seats = player(env.game, 0), opponent(env.game, 1), env.game.seats
    raw, adjusted = np.zeros((2, deals, seats))
    for deal, seat in np.ndindex(deals, seats):
        env.reset(seed=(seed := derive(0, "deal", deal)), options=setup)
        judge = PokerJudge(env, seat, seed, True)
        judge.effort = effort
        judge.policies = [ours if each == seat else theirs for each in range(seats)]
        for agent in env.agent_iter():
            observation, reward, over, _, _ = env.last()
            mover = env.possible_agents.index(agent)
            raw[deal, seat] += reward * (mover == seat)
            env.step(None if over else judge.policies[mover].act(observation))
        adjusted[deal, seat] = judge.measures(raw[deal, seat])["bb_per_100"][0] / 100
    return raw, adjusted


def per_100(games):
    """The mean, and the half-width of its 95% interval over deals."""
    by_deal = 100 * games.mean(axis=1)
    return by_deal.mean(), 1.96 * by_deal.std(ddof=1) / len(by_deal) ** 0.5


def fewer_hands(raw, adjusted):
    """How many raw hands, each on a deal of its own, one adjusted hand is worth."""
    return raw.var() / (adjusted.mean(axis=1).var() * adjusted.shape[1])


def _cell(games):
    return "{:,.0f} ± {:.0f}".format(*per_100(games))


def print_ladder():
    print("bb/100 without luck, and raw, over 4,000 hands")
    for game, rungs in (
        ("holdem", (Random, Call, Equity, CFR)),
        ("draw_poker", (Random, Call, Equity, DrawCFR)),
    ):
        for players in (2, 6):
            for below, above in pairwise(rungs[: 3 if players > 2 else None]):
                raw, adjusted = winnings(game, above, below, 4000 // players, players=players)
                names = game, players, above.__name__, below.__name__
                print(*names, _cell(adjusted), _cell(raw), sep=" | ", flush=True)


def print_luck():
    print("Against equity, over 4,000 hands: without luck, raw, times fewer hands")
    for game, players, player in (
        ("holdem", 2, CFR),
        ("holdem", 2, UnknownCFR),
        ("holdem", 2, Sloppy),
        ("holdem", 2, Crude),
        ("holdem", 6, Crude),
        ("draw_poker", 2, Sloppy),
        ("draw_poker", 2, Crude),
    ):
        raw, adjusted = winnings(game, player, Equity, 4000 // players, players=players)
        names = game, players, player.__name__
        gain = f"{fewer_hands(raw, adjusted):.1f}"
        print(*names, _cell(adjusted), _cell(raw), gain, sep=" | ", flush=True)


def print_bias():
    print("Crude against equity, 10 big blinds deep, 30,000 hands: raw, and without luck less raw")
    for game, players, hands in (("holdem", 2, 1), ("holdem", 4, 5), ("draw_poker", 2, 1)):
        options = {"players": players, "hands": hands, "stack": 100}
        deals = 30_000 // (players * hands)
        raw, adjusted = (
            each / hands for each in winnings(game, Crude, Equity, deals, False, **options)
        )
        print(game, options, _cell(raw), _cell(adjusted - raw), sep=" | ", flush=True)


def print_exploit():
    print("A local best response's bb/100")
    for name, stack, hands in (
        ("call", 2000, 4000),
        *((name, 1000, 2000) for name in ("random", "call", "fold", "equity", "ppo")),
        ("cfr", 1000, 6000),
    ):
        env = llm_envs.make("holdem", text=False, stack=stack)
        mean, _, high, _ = local_best_response(env.game, make_policy(name, env), hands)
        print(name, stack, hands, f"{mean:,.0f} ± {high - mean:.0f}", sep=" | ", flush=True)


if __name__ == "__main__":
    figures = {
        "ladder": print_ladder,
        "luck": print_luck,
        "bias": print_bias,
        "exploit": print_exploit,
    }
    for figure in sys.argv[1:] or figures:
        figures[figure]()
