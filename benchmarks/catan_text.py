"""Catan as text. `python -m benchmarks.catan_text [GAMES]` counts calls and tokens."""

import sys
from statistics import fmean

import llm_envs
from benchmarks import textarena_peer
from benchmarks.timing import Comparison, replies
from llm_envs.arena.run.forecast import count_tokens
from llm_envs.baselines import make_policy
from llm_envs.core.moves import as_move
from llm_envs.games.catan import actions
from llm_envs.games.catan.state import ANSWERING
from llm_envs.wrappers import prompt

TABLES = (("planner", 4, 3), ("planner", 4, 1), ("planner", 2, 3), ("greedy", 4, 3))


def comparisons():
    peer = "TextArena", textarena_peer.catan()
    return [
        Comparison("TextWrapper, prompts and replies", replies("catan"), *peer, 2),
        Comparison("the same, without offers", replies("catan", offers=0), *peer, 2),
    ]


def requests(env, baseline, seed):
    """The prompt of each call in a game, if models move as a baseline does, and join steps."""
    wording = env.game.wording.for_player()
    prompter = prompt.Prompter(wording)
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


def main(games):
    print("| Moves of | players | offers | Offers a game | Calls a seat | Tokens a call | Most |")
    for baseline, players, offers in TABLES:
        env, tokens, made = llm_envs.make("catan", players=players, offers=offers), [], 0
        for seed in range(games):
            tokens += map(count_tokens, requests(env, baseline, seed))
            made += sum(event.kind == "offer" for event in env.events())
        print(
            f"| `{baseline}` | {players} | {offers} | {made / games:.0f}"
            f" | {len(tokens) / games / players:.0f} | {fmean(tokens):,.0f} | {max(tokens):,} |"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40)
