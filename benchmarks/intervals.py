"""How often the intervals cover the truth, and how many calls it takes to tell players apart.

`python -m benchmarks.intervals coverage`, `luck GAMES GAME ...`, or `positions COUNT [GAME ...]`.
"""

import sys
import tempfile
import time
from unittest import mock

import numpy as np

import llm_envs
from llm_envs import positions
from llm_envs.arena import Store, evaluate
from llm_envs.arena.analysis.statistics import estimate
from llm_envs.arena.api import run_plan
from llm_envs.arena.plan.evaluations import evaluation_scoring
from llm_envs.arena.plan.planning import load_scoring
from llm_envs.arena.plan.players import read_players
from llm_envs.arena.plan.positions import plan_given_positions
from llm_envs.baselines import make_policy
from llm_envs.core.registry import scoring_class
from llm_envs.positions.blocks import Series
from llm_envs.positions.splits import chosen_split
from tests.positions.fixed_answers import fixed_answer_scores
from tests.simulations import rating_coverage, stopped_coverage

TEAMS = (0, 0, 0, 0, 1, 1, 1)


def played(game, players, games, grade, **settings):
    """For each player and metric: the totals and counts of its games, by deal and seat."""
    with tempfile.TemporaryDirectory() as out:
        result = evaluate(
            game, players, games=games, grade=grade, out=out, progress=False, **settings
        )
        rows = Store(out).sql(
            "SELECT m.* FROM measures m JOIN seats USING (game_id, seat) WHERE evaluated"
        )
    seats = result.section.seats
    found = {}
    for key, group in rows.groupby(["player", "metric"]):
        found[key] = np.zeros((2, result.players[0].games // seats, seats))
        found[key][:, group.deal, group.seat] = group.total, group["count"]
    return found, {metric.name: metric for metric in result.section.metrics}


def print_coverage():
    rng = np.random.default_rng(0)
    print("| eval: the truth is the mean of a large run | 10 games | 30 | 1,000 |")
    for game, player, against, name, games in (
        ("battleship", "hunt", None, "shots", 5000),
        ("secret_hitler", "loyal", "loyal", "win_rate", 7000),
        ("web_of_lies", "random", None, "accuracy", 5000),
        ("holdem", "call", "equity", "bb_per_100", 20_000),
        ("holdem", "random", "equity", "bb_per_100", 20_000),
        ("draw_poker", "call", "equity", "bb_per_100", 10_000),
    ):
        found, metrics = played(game, [player], games, False, against=against)
        (totals, counts), metric = found[player, name].sum(axis=2), metrics[name]
        truth, seats, cells = totals.sum() / counts.sum(), found[player, name].shape[2], []
        for size in (10, 30, 1000):
            samples = rng.integers(len(totals), size=(2000, -(-size // seats)))
            each = (estimate(totals[s], counts[s], metric.low, metric.high) for s in samples)
            cells.append(f"{np.mean([e.low <= truth <= e.high for e in each]):.1%}")
        print(f"| {game}, `{player}` | {' | '.join(cells)} |", flush=True)
    print("| rating: known strengths | 10 deals | 30 | 1,000 |")
    for label, case in {
        "duels, 4 players": {"players": 4},
        "the same, far apart and with shared luck": {"players": 4, "spread": 400, "luck": 0.7},
        "teams of 4 and 3, 9 players": {"players": 9, "sides": TEAMS, "luck": 0.5},
        "chips with heavy tails, 4 players": {"players": 4, "chips": True, "luck": 0.7},
    }.items():
        cells = (f"{rating_coverage(300, deals=deals, **case):.1%}" for deals in (10, 30, 1000))
        print(f"| {label} | {' | '.join(cells)} |", flush=True)
    for chance in (0.5, 0.9, 0.97):
        covered = stopped_coverage(
            2000, lambda r, n, p=chance: 1.0 * (r.random(n) < p), chance, 0.05, (0, 1)
        )
        print(f"--precision 0.05 at a win rate of {chance:.0%}: {covered:.1%}")


def blundering(baseline, share):
    class Blunders(llm_envs.Policy):
        """A baseline that sometimes moves at random. To the judge it is unknown, like an LLM."""

        reads = "text" if baseline == "solver" else "numeric"

        def __init__(self, game, seed=None):
            self.game = game
            self.best, self.random = (make_policy(name, self) for name in (baseline, "random"))
            super().__init__(game, seed)

        def seed(self, seed):
            # Two LLMs share no random choices, so these do not either.
            super().seed(None if seed is None else seed + round(1000 * share))
            self.best.seed(int(self.rng.integers(2**62)))
            self.random.seed(int(self.rng.integers(2**62)))

        def act(self, observation):
            return (self.random if self.rng.random() < share else self.best).act(observation)

    return Blunders


def print_luck_savings(games, *names):
    """How many times as many paired games the two players need when the luck is left in."""
    for game in names:
        scoring = scoring_class(game)
        strongest = load_scoring(game, scoring.eval_options).strongest
        players = {str(share): blundering(strongest, share) for share in (0.1, 0.2)}
        with mock.patch.object(scoring, "grader", None):  # Grades would take most of the time.
            found, metrics = played(game, players, int(games), True)
        first = next(iter(metrics.values()))
        raw, adjusted = (
            np.var(np.divide(*found["0.1", name]) - np.divide(*found["0.2", name]))
            for name in (first.raw.name, first.name)
        )
        print(f"| {game} | {raw / adjusted:.1f}x |", flush=True)


def calls_by_positions(game, count):
    """The calls that tell the two players apart, and the score of the baseline behind them.

    A random move scores 0, so their gap is a tenth of that score. Each position is asked ten times
    over, only to measure the noise better.
    """
    running = {"out": None, "progress": False}
    scoring = load_scoring(game, scoring_class(game).eval_options)
    strongest = scoring.strongest
    players = {str(share): blundering(strongest, share) for share in (0.1, 0.2)}
    positions = 10 * list(Series(scoring, 0).first(count))
    prepared = plan_given_positions(game, scoring, read_players(players, {}), positions, 0)
    result = run_plan(prepared, running)
    one, other = (result[player].by_deal["score"] for player in players)
    score = result[strongest].metrics["score"].mean
    return 2.8**2 * (one - other).var() / (0.1 * score) ** 2, score


def calls_by_games(game, games):
    """The calls that tell them apart in paired games with the luck left in, and their gap.

    The gap is a third of that between the baseline itself and one with 30% random moves, which is
    far less noisy than their own.
    """
    strongest, choices = load_scoring(game, scoring_class(game).eval_options).strongest, []

    class Counted(blundering(strongest, 0.1)):
        def act(self, observation):
            choices.append(observation["action_mask"].sum() > 1)
            return super().act(observation)

    players = {"0.1": Counted} | {str(share): blundering(strongest, share) for share in (0.2, 0.3)}
    result = evaluate(game, players, games=games, grade=False, out=None, progress=False)
    metric = result.section.metrics[0].name
    best, one, other, worst = (result[name].by_deal[metric] for name in (strongest, *players))
    gaps = (best - worst) / 3
    deals = 2.8**2 * (one - other).var() / gaps.mean() ** 2
    error = gaps.std(ddof=1) / np.sqrt(len(gaps))
    return deals * sum(choices) / len(gaps), f"{abs(gaps.mean()):.3g} ± {1.96 * error:.2g} {metric}"


def print_positions(count, *games):
    """Point LLM_ENVS_POSITIONS_CACHE at an empty folder, or the times are those of reading it."""
    whole_games = {
        "battleship": 600,
        "kuhn_poker": 20_000,
        "leduc_poker": 20_000,
        "holdem": 6000,
        "draw_poker": 10_000,
        "secret_hitler": 2100,
        "avalon": 2100,
        "werewolf": 2100,
        "catan": 2000,
    }
    print(
        "| Game | CPU seconds for 1,000 | best fixed answer | strongest baseline | gap in games"
        " | calls in games | calls in positions | fewer |"
    )
    for game in games or whole_games:
        list(positions.generate(game, 2, seed=1))  # To compile.
        asked = chosen_split(evaluation_scoring(game, {}), None)
        started = time.process_time()
        rows = list(positions.generate(game, int(count), split=asked))
        seconds = (time.process_time() - started) * 1000 / len(rows)
        few, score = calls_by_positions(game, len(rows))
        many, gap = calls_by_games(game, whole_games[game])
        cells = f"{seconds:.0f}", f"{max(fixed_answer_scores(rows).values()):.2f}", f"{score:.2f}"
        cells += gap, f"{many:,.0f}", f"{few:,.0f}", f"{many / few:.0f}x"
        print(f"| {game} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    tables = {"coverage": print_coverage, "luck": print_luck_savings, "positions": print_positions}
    tables[sys.argv[1]](*sys.argv[2:])
