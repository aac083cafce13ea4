"""Varied play, from which decisions are drawn."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from llm_envs.core.env import GameEnv
from llm_envs.core.policy import Policy
from llm_envs.core.registry import baselines
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import derive
from llm_envs.core.types import Observation
from llm_envs.core.wording import FreeformWording
from llm_envs.positions.position import grader_of
from llm_envs.positions.splits import Split, split_of

_RANDOM_SHARES = (0.02, 0.05, 0.15, 0.3)
_DECISIONS_PER_KIND = 3
"""In one game."""
_TRIES_PER_DECISION = 12

_ByRole: TypeAlias = defaultdict[str, list[GameEnv]]


def sparring_partners(scoring: Scoring) -> list[type[Policy]]:
    """The baselines that read the position and can play these options, or else `random`."""
    known = baselines(scoring.game.name)
    reading = (policy for name, policy in known.items() if name not in scoring.blind)
    return [policy for policy in reading if policy.plays(scoring.game)] or [known["random"]]


class VariedPlay:
    """Games in which each seat is some baseline that makes a share of its moves at random."""

    def __init__(self, scoring: Scoring, split: Split = "all") -> None:
        self._split = split
        self._scoring, self._grader, game = scoring, grader_of(scoring), scoring.game
        partners = sparring_partners(scoring)
        self._by_seat = [[partner(game) for partner in partners] for _ in range(game.seats)]
        self._env = GameEnv(game, text=any(partner.reads == "text" for partner in partners))

    def decisions(self, seed: int) -> Iterator[GameEnv]:
        """A few of one game's decisions, each as the game stopped there.

        Every kind of decision is as likely as another, and within it every role, however rare.
        """
        rng, env, scoring = np.random.default_rng(seed), self._env, self._scoring
        deal = int(rng.integers(scoring.most_deals or 2**31))
        env.reset(derive(seed, "deal"), scoring.setup(deal))
        if isinstance(scoring.game.wording, FreeformWording):
            if self._is_in_split(env.observe(env.agent_selection)):
                yield env  # One reply answers the whole puzzle.
            return
        by_kind = self._play(rng)
        for _ in range(_DECISIONS_PER_KIND):
            for kind in rng.permutation(list(by_kind)):
                if by_role := [alike for alike in by_kind[kind].values() if alike]:
                    yield from self._one_of(by_role[rng.integers(len(by_role))], rng)

    def _one_of(self, alike: list[GameEnv], rng: np.random.Generator) -> Iterator[GameEnv]:
        """Take decisions from the list at random, until one is worth asking."""
        for _ in range(min(len(alike), _TRIES_PER_DECISION)):
            stopped = alike.pop(rng.integers(len(alike)))
            observation = stopped.observe(stopped.agent_selection)
            if self._is_in_split(observation) and self._scoring.is_worth_asking(observation):
                yield stopped
                return

    def _is_in_split(self, observation: Observation) -> bool:
        return self._split == "all" or split_of(self._grader, observation) == self._split

    def _play(self, rng: np.random.Generator) -> dict[str, _ByRole]:
        """Play the dealt game out, and return its unforced decisions by kind and role."""
        env, grader = self._env, self._grader
        seated = {}
        for agent, policies in zip(env.possible_agents, self._by_seat, strict=True):
            policy = policies[rng.integers(len(policies))]
            policy.seed(int(rng.integers(2**62)))
            policy.reset()
            seated[agent] = policy, _RANDOM_SHARES[rng.integers(len(_RANDOM_SHARES))]
        unforced = []
        while not env.over:
            observation = env.observe(env.agent_selection)
            legal = np.flatnonzero(observation["action_mask"])
            if len(legal) > 1:
                unforced.append((observation, env.clone()))
            policy, random_share = seated[env.agent_selection]
            is_random = rng.random() < random_share
            env.step(int(rng.choice(legal)) if is_random else policy.act(observation))
        by_kind: defaultdict[str, _ByRole] = defaultdict(lambda: defaultdict(list))
        opening = int(self._scoring.opening_share * len(unforced))
        for observation, stopped in unforced[opening:]:
            by_kind[grader.kind(observation)][grader.role(observation)].append(stopped)
        return by_kind
