"""`python -m benchmarks.poker_strength [ladder|luck|bias|regret|exploit]`: poker's figures."""

import sys
from itertools import pairwise

import numpy as np

import llm_envs
from llm_envs.arena.analysis.statistics import estimate
from llm_envs.baselines import make_policy, make_scoring
from llm_envs.baselines.poker.best_response import local_best_response
from llm_envs.baselines.poker.odds import equity_of
from llm_envs.baselines.poker.policies import CFR, Call, DrawCFR, Equity, Shark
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


def with_slips(policy, share):
    """That policy, with a share of its moves made at random."""

    class Slipping(policy):
        def act(self, observation):
            if self.rng.random() < share:
                return int(self.rng.choice(np.flatnonzero(observation["action_mask"])))
            return super().act(observation)

    Slipping.__name__ = f"{policy.__name__}, {share:.0%} random"
    return Slipping


def games(env, player, opponent, deals, setup=None):
    """Plays each deal from each seat, and yields the seat, the policies and its own moves."""
    ours, theirs, seats = player(env.game, 0), opponent(env.game, 1), env.game.seats
    for deal, seat in np.ndindex(deals, seats):
        env.reset(seed=derive(0, "deal", deal), options=setup)
        policies, won, moves = [ours if each == seat else theirs for each in range(seats)], 0, []
        for agent in env.agent_iter():
            observation, reward, over, _, _ = env.last()
            mover = env.possible_agents.index(agent)
            action = None if over else policies[mover].act(observation)
            if mover == seat:
                won += reward
                moves += [] if over else [(observation, action)]
            env.step(action)
        yield seat, policies, won, moves


def winnings(game, player, opponent, deals, effort=1.0, setup=None, **options):
    """Big blinds in each game, raw and without luck: two arrays of shape (deals, seats)."""
    env = llm_envs.make(game, text=False, **options)
    remover, results = make_scoring(env).luck_remover, []
    for seat, policies, won, _ in games(env, player, opponent, deals, setup):
        styles = [remover.style_of(policy) for policy in policies]
        results.append((won, remover.rewards(env.record(), styles, effort)[seat]))
    return np.reshape(np.transpose(results), (2, deals, -1))


def regrets(game, player, opponent, deals, **options):
    """The sum of the player's regrets in each game, and the number of its graded moves."""
    env = llm_envs.make(game, text=False, **options)
    grader, results = make_scoring(env).grader, []
    for *_, moves in games(env, player, opponent, deals):
        grades = [grade for move in moves if (grade := grader.grade(*move))]
        results.append((sum(grade.regret for grade in grades), len(grades)))
    return np.reshape(np.transpose(results), (2, deals, -1))


def per_100(hands):
    """The mean, and the half-width of its 95% interval over deals."""
    by_deal = 100 * hands.mean(axis=1)
    return by_deal.mean(), 1.96 * by_deal.std(ddof=1) / len(by_deal) ** 0.5


def fewer_hands(raw, adjusted):
    """How many raw hands, each on a deal of its own, one adjusted hand is worth."""
    return raw.var() / (adjusted.mean(axis=1).var() * adjusted.shape[1])


def coverage(hands, deals, trials=400):
    """How often `eval`'s interval from that many of these deals holds the mean of them all."""
    by_deal, ones = hands.mean(axis=1), np.ones(deals)
    samples = np.random.default_rng(0).choice(by_deal, (trials, deals))
    found = (estimate(sample, ones) for sample in samples)
    return np.mean([each.low <= by_deal.mean() <= each.high for each in found])


def _cell(hands):
    return "{:,.0f} ± {:.0f}".format(*per_100(hands))


def print_ladder():
    print("bb/100 without luck, and raw, over 4,000 hands")
    for game, best in (("holdem", CFR), ("draw_poker", DrawCFR)):
        rungs = (Random, Call, Equity, Shark, best)
        for players in (2, 6):
            for below, above in pairwise(rungs if players == 2 else rungs[:-1]):
                deals = 4000 // players
                raw, adjusted = winnings(game, above, below, deals, 1 / 16, players=players)
                names = game, players, above.__name__, below.__name__
                print(*names, _cell(adjusted), _cell(raw), sep=" | ", flush=True)


TABLES = (("holdem", 2, CFR), ("holdem", 6, Shark), ("draw_poker", 2, DrawCFR))
"""The suite's, each with its opponent."""


def print_luck(hands=480):
    print(f"Over {hands:,} hands: without luck, raw, times fewer hands")
    for game, players, best in TABLES:
        for player in (with_slips(best, 0.1), Crude, Sloppy):
            raw, adjusted = winnings(game, player, best, hands // players, players=players)
            names = game, players, player.__name__
            gain = f"{fewer_hands(raw, adjusted):.1f}"
            print(*names, _cell(adjusted), _cell(raw), gain, sep=" | ", flush=True)


def print_bias(hands=3000):
    print(f"Crude, 10 big blinds deep, {hands:,} hands: raw, without luck less raw, coverage")
    for game, players, best in TABLES:
        options = {"players": players, "stack": 100}
        raw, adjusted = winnings(game, Crude, best, hands // players, 1 / 64, **options)
        cells = _cell(raw), _cell(adjusted - raw), f"{coverage(adjusted, 200 // players):.1%}"
        print(game, players, *cells, sep=" | ", flush=True)


def print_regret(hands=120):
    print(f"Over {hands:,} hands: regret in bb/100, and in big blinds a move")
    for game, players, best in TABLES:
        for player in (best, with_slips(best, 0.3), Random):
            lost, moves = regrets(game, player, best, hands // players, players=players)
            names = game, players, player.__name__
            print(*names, _cell(lost), f"{lost.sum() / moves.sum():.2f}", sep=" | ", flush=True)


def print_exploit():
    print("A local best response's bb/100")
    for name, stack, hands in (
        ("call", 2000, 1200),
        *((name, 1000, 400) for name in ("fold", "random", "call", "ppo", "equity", "shark")),
        ("cfr", 1000, 2000),
    ):
        env = llm_envs.make("holdem", text=False, stack=stack)
        mean, _, high, _ = local_best_response(env.game, make_policy(name, env), hands, 7)
        print(name, stack, hands, f"{mean:,.0f} ± {high - mean:.0f}", sep=" | ", flush=True)


if __name__ == "__main__":
    figures = {
        "ladder": print_ladder,
        "luck": print_luck,
        "bias": print_bias,
        "regret": print_regret,
        "exploit": print_exploit,
    }
    for figure in sys.argv[1:] or figures:
        figures[figure]()
