"""What a test class says about its game."""

import random
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import pytest

import llm_envs
from llm_envs.core.env import GameEnv
from llm_envs.core.moves import GameRecord


class GameTests:
    """Tests of one game, each run under every variant of its options."""

    game: ClassVar[str]
    variants: ClassVar[Sequence[Mapping[str, Any]]] = ({},)
    """Options to test under. The first is the playthrough's."""
    has_secrets: ClassVar[bool] = True

    def twin(self, env: GameEnv, seat: int, rng: random.Random) -> GameRecord | None:
        """A game that differs from `env`'s so far only in what `seat` cannot know, if there is one.

        This is written from the rules, not from the events, since those are what is tested.
        """
        raise NotImplementedError("Define twin(), or set has_secrets = False.")

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "options" in metafunc.fixturenames:
            names = [",".join(f"{k}={v}" for k, v in each.items()) for each in self.variants]
            metafunc.parametrize("options", self.variants, ids=[n or "default" for n in names])

    @pytest.fixture
    def env(self, options: Mapping[str, Any]) -> GameEnv:
        return llm_envs.make(self.game, render_mode="ansi", **options)
