"""One seat's game in a text env, as another library's runner plays it."""

from typing import Any

from llm_envs.core.errors import UsageError
from llm_envs.core.registry import scoring_class
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.llm import Completion, Message
from llm_envs.wrappers.dialogue import RETRIES
from llm_envs.wrappers.gym.text import TextSeatEnv

MAX_GAMES = 1_000_000


def seat_env(game: str, **arguments: Any) -> TextSeatEnv:
    """A text env whose retries and options are by default as in `llm-envs eval`."""
    return TextSeatEnv(
        game, **{"retries": RETRIES, **scoring_class(game).eval_options, **arguments}
    )


def deal_seeds(env: TextSeatEnv, games: int, seed: int, purpose: str) -> range:
    """Seeds in a row, which take the seats in turn and go through a data set without repeating."""
    if not isinstance(games, int) or not 1 <= games <= MAX_GAMES:
        raise UsageError(f"games is from 1 to {MAX_GAMES:,}, not {games!r}.")
    first, most = (
        derive(checked_seed(seed), purpose),
        scoring_class(env.game.name)(env.game).most_deals,
    )
    return range(first, first + min(games, most or games))


class Episode:
    """A game in progress, with its totals. One that gives the seat no turn is over at once."""

    def __init__(self, env: TextSeatEnv, seed: int) -> None:
        self._env = env
        self._prompt, info = env.reset(seed=seed)
        self.reward, self.over, self.truncated = 0.0, False, False
        self._moves = self._fallbacks = 0
        if not info["legal_moves"]:
            self.hear(Completion(""))

    @property
    def messages(self) -> list[Message]:
        """The chat that the model is to answer next."""
        return self._env.messages(self._prompt)

    @property
    def invalid_rate(self) -> float:
        """The share of the seat's moves that were fallbacks."""
        return self._fallbacks / max(self._moves, 1)

    def hear(self, reply: Completion) -> None:
        self._prompt, reward, terminated, self.truncated, info = self._env.step(reply)
        self.reward += reward
        self.over = terminated or self.truncated
        self._moves += "move" in info
        self._fallbacks += info["fallback"]

    def finish_without_model(self) -> None:
        """Play on by fallbacks. Scored as it stands, a game would reward a model for stalling."""
        while not self.over:
            self.hear(Completion(""))
