"""Driving a social game by the canonical names of its moves."""

import numpy as np

import llm_envs
from llm_envs.testing import over, replay
from llm_envs.wrappers import InvalidReply, TextWrapper


class SocialTable:
    def __init__(self, name, setup, seed=0, **options):
        self.game = llm_envs.make(name, **options)
        self.env = TextWrapper(self.game)
        self.env.reset(seed=seed, options=setup)

    @property
    def turn(self):
        return self.game.possible_agents.index(self.game.agent_selection)

    @property
    def legal(self):
        return self.game.infos[self.game.agent_selection]["legal_moves"]

    @property
    def over(self):
        return over(self.game)

    @property
    def rewards(self):
        return list(self.game.rewards.values())

    def seen(self, seat=0):
        return self.game.game.named(self.game.observe(f"player_{seat}")["observation"])

    def text(self, seat):
        return self.game.observe(f"player_{seat}")["text"]

    def targets(self):
        return [int(move.split()[-1]) for move in self.legal]

    def play(self, *moves):
        for move in moves:
            self.env.step(move)
        return self

    def meaning(self, reply):
        try:
            return str(self.env.parse(reply))
        except InvalidReply:
            return None


def named_moves(env):
    """The seat and the name of each move so far."""
    record, name = env.record(), env.game.wording.move_name
    return [
        (env.possible_agents.index(then.agent_selection), name(move, None))
        for move, then in zip(record.moves, replay(record), strict=False)
    ]


def actions(env, names):
    numbers = {env.game.wording.move_name(n, None): n for n in range(env.game.actions)}
    return [numbers[name] for name in names]


def reseated(roles, fits, rng):
    """The roles after many random swaps, each kept if the seating still `fits`."""
    for _ in range(60):
        one, other = rng.sample(range(len(roles)), 2)
        swapped = list(roles)
        swapped[one], swapped[other] = roles[other], roles[one]
        roles = swapped if fits(swapped) else roles
    return roles


def uniform_win_rate(game, is_majority, games=20, slots=1000, **options):
    """The majority's, and three standard errors. `is_majority` reads a seat's named view."""
    batch = llm_envs.make_batch(game, slots, seed=0, talk=0, **options)
    step, played, won = batch.reset(), np.zeros(slots), 0
    # Equally many from each slot, or short games would count for too much.
    while played.min() < games:
        before, step = step, batch.step(batch.sample())
        for slot in np.flatnonzero(step.done & (played < games)):
            seen = batch.game.named(before.observation[slot])
            won += is_majority(seen) == (step.rewards[slot, seen["seat"]] > 0)
        played += step.done
    rate = won / (slots * games)
    return rate, 3 * (rate * (1 - rate) / (slots * games)) ** 0.5
