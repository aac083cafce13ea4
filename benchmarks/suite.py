"""The figures behind the suite's sizes, and whether they hold.

python -m benchmarks.suite spreads [TASKS [POSITIONS [GAMES]]]   what each Task should declare
python -m benchmarks.suite precision [TASKS]     a middling player's calls and intervals
python -m benchmarks.suite tokens [TASKS]        the dry run's tokens, against tiktoken's o200k
"""

import math
import sys
from dataclasses import replace
from functools import cache

import numpy as np

import llm_envs
from llm_envs import arena
from llm_envs.arena.api import run_plan
from llm_envs.arena.plan.evaluations import evaluation_scoring, plan_evaluation
from llm_envs.arena.plan.planning import NO_MODEL
from llm_envs.arena.plan.studies import plan_study
from llm_envs.arena.plan.tasks import read_tasks
from llm_envs.arena.run.widths import middling
from llm_envs.core.env import GameEnv
from llm_envs.core.grading import seed_of
from llm_envs.core.scoring import REGRET
from llm_envs.positions.blocks import Series

QUIET = {"out": None, "progress": False}
MODEL = {"model": lambda messages: ""}


def position_spread(scoring, count):
    """Of a player that makes the best move half of the time and else a random one, exactly."""
    positions = list(Series(scoring, 0).first(count))
    chance, variances = np.mean([each.chance for each in positions]), []
    for position in positions:
        values = np.array(list(position.values.values()))
        rewards = (values - values.min()) / np.ptp(values) if position.chance else np.zeros(1)
        mean = (1 + position.chance) / 2
        variances.append((1 + np.mean(rewards**2)) / 2 - mean**2)
    return math.sqrt(np.mean(variances)) / (1 - chance)


def game_figures(task, scoring, games):
    """A middling player's spread with the luck taken out, and the means at the scale's ends."""
    players = [middling(scoring)]
    prepared = plan_evaluation(task.game, players, None, games, None, 0, task.options, True, {})
    (section,) = prepared.plan.sections
    metrics = [each for each in section.metrics if each.name != REGRET.name]  # It is slow.
    sections = [section.model_copy(update={"metrics": metrics})]
    plan = prepared.plan.model_copy(update={"sections": sections})
    result = run_plan(replace(prepared, plan=plan), QUIET)
    own, zero, one = (
        result[name].by_deal[metrics[0].name]
        for name in (players[0].name, result.zero, section.strongest)
    )
    span = (one - zero).mean()
    residuals = own - zero - (own - zero).mean() / span * (one - zero)
    spreads = (each.std(ddof=1) / abs(span) * math.sqrt(section.seats) for each in (residuals, own))
    return *spreads, zero.mean(), one.mean()


def spreads(tasks="all", positions="150", games="300"):
    print("| Task | position_spread | game_spread | game_spread with ends | ends |")
    for task in read_tasks(tasks, {}):
        scoring = evaluation_scoring(task.game, task.options)
        one = position_spread(scoring, int(positions)) if int(positions) else math.nan
        whole = game_figures(task, scoring, int(games)) if int(games) else [math.nan] * 4
        print(
            "| {} | {:.2f} | {:.2f} | {:.2f} | {:.2f}, {:.2f} |".format(task.name, one, *whole),
            flush=True,
        )


def middling_in_suite(tasks):
    """Half of its moves are random, and the others the best, or the strongest baseline's."""
    prepared = plan_study(tasks, MODEL, {}).prepared
    by_options = {
        (section.game, scoring.game.options): (section, scoring)
        for section, scoring in zip(prepared.plan.sections, prepared.scorings, strict=True)
    }

    class HalfKnowing(llm_envs.Policy):
        def __init__(self, game):
            super().__init__(game)
            self.section, self.scoring = by_options[game.name, game.options]

        @cache  # noqa: B019
        def best(self):
            made = Series(self.scoring, 0).first(self.section.deals)
            return {position.view_digest: position.best for position in made}

        def act(self, observation):
            moves = self.scoring.grader.candidates(observation)
            best = self.best()[seed_of(observation)]
            if self.rng.random() < 0.5:
                return next(move for move in moves if move.name == best)
            return moves[self.rng.integers(len(moves))]

    def make(game):
        section, scoring = by_options[game.name, game.options]
        return HalfKnowing(game) if section.positions else middling(scoring).policy(game)

    return replace(middling(prepared.scorings[0]), make=make)


def precision(tasks="all"):
    player = middling_in_suite(tasks)
    expected, card = arena.forecast(tasks, MODEL), arena.study(tasks, [player], **QUIET)
    rows = [
        (task.task, f"{task.size} {task.kind}", task, result[player.name])
        for task, result in zip(expected.tasks, card.tasks, strict=True)
    ]
    print("| Task | Size | Calls | Score | Interval | Expected |")
    for name, size, foreseen, result in [*rows, ("mean", "", expected, card.players[0])]:
        score, calls = result.metrics["score"], foreseen.players[0].calls
        widths = f"±{score.half_width:.3f} | ±{foreseen.half_width:.3f}"
        print(f"| {name} | {size} | {calls:,} | {score.mean:.2f} | {widths} |")


def tokens(tasks="all"):
    """Run it with an empty cache of positions, so that the forecast has seen none of them."""
    import tiktoken

    encoding, expected = tiktoken.get_encoding("o200k_base"), arena.forecast(tasks, MODEL)
    prepared = plan_study(tasks, MODEL, {}).prepared
    print("| Task | Forecast over o200k's count |")
    for task, scoring in zip(expected.tasks, prepared.scorings, strict=True):
        if task.kind == "positions":
            env, prompter = (
                GameEnv(scoring.game),
                prepared.players["model"].policy(scoring.game, NO_MODEL),
            )
            chats = [
                prompter.request(each.replay(env)).messages
                for each in Series(scoring, 0).first(task.size)
            ]
            real = sum(len(encoding.encode(each["content"])) + 4 for chat in chats for each in chat)
            print(f"| {task.task} | {task.players[0].input_tokens / real:.2f} |", flush=True)


if __name__ == "__main__":
    {"spreads": spreads, "precision": precision, "tokens": tokens}[sys.argv[1]](*sys.argv[2:])
