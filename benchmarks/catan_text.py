"""Catan as text. `python -m benchmarks.catan_text [BASELINE] [GAMES]` counts calls and tokens."""

import io
import random
import sys
from contextlib import redirect_stdout
from statistics import fmean, quantiles

import llm_envs
from benchmarks.timing import Comparison, replies
from llm_envs.arena.run.forecast import count_tokens
from llm_envs.baselines import make_policy
from llm_envs.core.moves import as_move
from llm_envs.games.catan import actions
from llm_envs.games.catan.state import ANSWERING
from llm_envs.wrappers import prompt


def textarena_catan():
    """Random moves from its numbered list, with every prompt and without its negotiation."""
    import textarena

    def play():
        env = textarena.make("SettlersOfCatan-v0")
        with redirect_stdout(io.StringIO()):  # It prints its corners.
            env.reset(num_players=4)
        decisions, done = 0, False
        while not done and decisions < 1000:
            env.get_observation()
            last = len(env.game_moves)
            done, _ = env.step(f"[{random.choice([*range(1, last - 1), last])}]")
            decisions += 1
        return decisions

    return play


def comparisons():
    peer = "TextArena", textarena_catan()
    return [
        Comparison("TextWrapper, prompts and replies", replies("catan"), *peer, 2),
        Comparison("the same, without offers", replies("catan", offers=0), *peer, 2),
    ]


def requests(baseline, games, **options):
    """The first request of each call to models that move as a baseline and join all they may."""
    env = llm_envs.make("catan", **options)
    wording = env.game.wording.for_player()
    prompter = prompt.Prompter(wording)
    for seed in range(games):
        policies = {agent: make_policy(baseline, env, seed) for agent in env.possible_agents}
        env.reset(seed=seed)
        replying = None
        while not env.over:
            agent = env.agent_selection
            seen = env.observe(agent)
            if agent != replying:
                replying = None
                if not prompt.is_forced(wording, seen):
                    replying = agent
                    yield prompter.request(seen)
            move = as_move(policies[agent].act(seen))
            is_answer = env.game.named(seen["observation"]).phase == ANSWERING
            if is_answer or actions.ends_a_reply(move.steps()[-1].action):
                replying = None
            env.step(move)


def main(baseline="planner", games=50):
    print(f"{'options':<16}{'calls a seat':>14}{'tokens: mean':>14}{'99%':>7}{'most':>7}")
    for players, offers in ((4, 3), (4, 1), (4, 0), (3, 3), (2, 3)):
        asked = requests(baseline, int(games), players=players, offers=offers)
        tokens = list(map(count_tokens, asked))
        print(
            f"{f'{players} seats, {offers} offers':<18}{len(tokens) / int(games) / players:>12.1f}"
            f"{fmean(tokens):>14,.0f}{quantiles(tokens, n=100)[-1]:>7,.0f}{max(tokens):>7,}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
