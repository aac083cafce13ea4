"""Every game through every interface, with every baseline and its grading, small and large."""

import math
import random
import time

import gymnasium

import llm_envs
from benchmarks.timing import aec, batch, rate, replies
from llm_envs.arena import evaluate, tournament
from llm_envs.arena.plan.planning import load_scoring
from llm_envs.baselines import make_policy
from llm_envs.core.registry import baselines, scoring_class

LARGE = {
    "battleship": [{"size": 26}],
    "holdem": [{"players": 10}, {"hands": 1000, "stack": 100_000, "betting": "fixed_limit"}],
    "draw_poker": [{"players": 8}],
    "secret_hitler": [{"players": 10}],
    "avalon": [{"players": 10}],
    "werewolf": [{"players": 15}],
    "web_of_lies": [{"num_person": 200}],
}
# Long enough for a run's fixed cost, about a quarter of a second, to count for little.
RUN_SECONDS = 2


def cases(games):
    for game in games or llm_envs.game_names():
        for options in ({}, *LARGE.get(game, ())):
            yield game, options, " ".join([game, *(f"{k}={v}" for k, v in options.items())][:2])


def gym_steps(game, **options):
    env = gymnasium.make(f"llm_envs/{game}-v0", opponents="random", **options)

    def play():
        env.reset()
        steps, done = 0, False
        while not done:
            legal = env.action_masks().nonzero()[0]
            done = any(env.step(legal[int(random.random() * len(legal))])[2:4])
            steps += 1
        return steps

    return play


def bare_loop(game, options, players, against):
    """The README's loop: a game for each player in each seat."""
    env = llm_envs.make(game, text=False, **options)
    rivals = {agent: make_policy(against, env, 0) for agent in env.possible_agents}
    tables = [rivals | {agent: make_policy(name, env, 1)} for name in players for agent in rivals]

    def play():
        for table in tables:
            env.text = any(policy.reads == "text" for policy in table.values())
            env.reset()
            for agent in env.agent_iter():
                observation, _, terminated, _, _ = env.last()
                env.step(None if terminated else table[agent].act(observation))
        return len(tables)

    return play


def moves(game, options, name):
    """Of a baseline, in the positions of its own games."""
    env = llm_envs.make(game, **options)
    try:
        policy = make_policy(name, env, 0)
    except llm_envs.UsageError:
        return None  # It does not play under these options.
    positions = []
    env.reset(seed=0)
    while len(positions) < 200:
        if env.terminations[env.agent_selection]:
            env.reset()
        positions.append(env.last()[0])
        env.step(policy.act(positions[-1]))
    return lambda: len([policy.act(position) for position in positions])


def warm(workload):
    if workload is None:
        return math.nan
    workload()
    return rate(workload)


def games_a_second(run, guess):
    """`run` plays about as many games as it is told, and returns how many."""
    run(2)
    started = time.process_time()
    return run(math.ceil(guess * RUN_SECONDS)) / (time.process_time() - started)


def arena_rates(game, options):
    options = {**scoring_class(game).eval_options, **options}
    scoring = load_scoring(game, options)
    players = ["random", scoring.strongest]
    quiet = {"options": options, "out": None, "progress": False}
    bare = warm(bare_loop(game, options, players, scoring.opponent))

    def evaluation(grade):
        def run(games):
            result = evaluate(game, players, games=max(games // 2, 1), grade=grade, **quiet)
            return sum(each.games for each in result.players)

        return run

    ungraded = games_a_second(evaluation(False), bare)
    graded = games_a_second(evaluation(True), bare / 30)
    contest = math.nan
    if scoring.game.seats > 1:
        rivals = dict.fromkeys(["random", scoring.opponent])
        contest = games_a_second(
            lambda n: tournament(game, list(rivals), games=n, **quiet).games, bare
        )
    return bare, ungraded, ungraded / bare, graded, contest


def show(label, values):
    cells = ("-" if math.isnan(v) else f"{v:,.0f}" if v >= 100 else f"{v:.2f}" for v in values)
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def interfaces(games=()):
    print("\n| Decisions a second | AEC | with text | TextWrapper | Gymnasium | batch |")
    for game, options, label in cases(games):
        loops = aec(game, text=False, **options), aec(game, **options), replies(game, **options)
        show(label, map(warm, (*loops, gym_steps(game, **options), batch(game, **options))))


def policies(games=()):
    print("\nMicroseconds a move")
    for game, options, label in cases(games):
        times = {name: 1e6 / warm(moves(game, options, name)) for name in baselines(game)}
        listed = (f"{name} {us:,.1f}" for name, us in times.items() if not math.isnan(us))
        print(f"| {label} | {', '.join(listed)} |", flush=True)


def runs(games=()):
    print("\n| Games a second | bare loop | eval --no-grade | ratio | eval | tournament |")
    for game, options, label in cases(games):
        show(label, arena_rates(game, options))


def main():
    interfaces()
    policies()
    runs()


if __name__ == "__main__":
    main()
