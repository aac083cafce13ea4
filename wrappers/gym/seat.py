"""One seat of an AEC env, with the opponents inside: what the two Gymnasium envs share."""

from typing import Any, ClassVar, TypeVar

import gymnasium

from llm_envs.core.env import RENDER_FPS, RENDER_MODES, GameEnv
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.moves import Action
from llm_envs.core.policy import Policy
from llm_envs.core.registry import game_class, load_game
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.core.types import Array, Observation
from llm_envs.wrappers.game_loop import ChosenMove, GameLoop
from llm_envs.wrappers.seating import Opponents, as_list, checked_seat, read_pool

Seen = TypeVar("Seen")
Given = TypeVar("Given")


class UnexpectedKeyword(UsageError, TypeError):
    """An argument that an env does not take. TorchRL probes for one, and expects Python's error."""


class SingleSeat(gymnasium.Env[Seen, Given]):
    """Deals games, plays the opponents' moves, and counts the learner's reward."""

    # `gymnasium.make` reads this from the class.
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012
    needs_text: ClassVar[bool] = False

    def __init__(
        self,
        game: str,
        opponents: Opponents,
        seat: int | None,
        render_mode: str | None,
        options: dict[str, Any],
    ) -> None:
        known = game_class(game).options_type.model_fields
        if strange := [name for name in options if name not in known]:
            raise UnexpectedKeyword(
                f"{type(self).__name__} got an unexpected keyword argument {strange[0]!r}."
                f" {unknown(f'{game} option', strange[0], known)}"
            )
        self.game = load_game(game, options)
        self._pool = read_pool(opponents, self.game)
        named = zip(as_list(opponents), self._pool, strict=False)
        self._owned = [make() for given, make in named if isinstance(given, str)]
        self._fixed_seat = checked_seat(seat, self.game)
        text = self.needs_text or any(make().reads == "text" for make in self._pool)
        self.aec = GameEnv(self.game, text, render_mode)
        """The whole table, for a referee."""
        self.render_mode = render_mode
        self.metadata = self.metadata | self.aec.metadata
        self._made: dict[tuple[int, int], Policy] = {}
        self._seed: int | None = None
        self._playing = False
        self.seat = 0

    def render(self) -> Any:
        return self.aec.render()

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return self.aec._repr_mimebundle_()

    def close(self) -> None:
        """Disconnect from the models that were given by name."""
        while self._owned:
            if close := getattr(self._owned.pop(), "close", None):
                close()

    def _deal(self, seed: int | None, setup: dict[str, Any] | None) -> None:
        """Start a game. The deal, the seat and the opponents' choices follow from the seed."""
        game, rotating = self.game, seed is None and self._seed is not None
        deal = game.next_seed(self._seed) if seed is None else checked_seed(seed)
        self.aec.reset(seed=deal, options=setup)
        super().reset(seed=None if seed is None else deal)
        self._seed = deal
        self.seat = (self.seat + 1 if rotating else deal) % game.seats
        if self._fixed_seat is not None:
            self.seat = int(self._fixed_seat)
        self._agent = self.aec.possible_agents[self.seat]
        policies = [
            None if seat == self.seat else self._opponent(seat, deal) for seat in range(game.seats)
        ]
        self._loop = GameLoop(self.aec, policies)
        self._reported = 0.0
        self._playing = True
        self._advance()

    def _opponent(self, seat: int, deal: int) -> Policy:
        seed = derive(deal, "seat", seat)
        key = seat, seed % len(self._pool)
        if key not in self._made:
            self._made[key] = self._pool[key[1]]()
        policy = self._made[key]
        policy.seed(seed)
        policy.reset()
        return policy

    def _require_game(self) -> None:
        if not self._playing:
            raise UsageError("No game is in play: call reset().")

    def _play(self, action: Action) -> None:
        self._advance(ChosenMove(self._seen, action))

    def _advance(self, chosen: ChosenMove | None = None) -> None:
        # A game that ends before the learner's first turn still has one step, for its reward.
        self._over = self._loop.advance(chosen) is None
        self._seen: Observation = self.aec.observe(self._agent)

    def _random_action(self, legal: Array) -> int:
        draw = derive(self._seed or 0, "fallback", len(self.aec.moves))
        return int(legal[draw % len(legal)])

    def _end_step(self) -> tuple[float, bool, bool]:
        """The reward since the last step, and whether the game is terminated or truncated."""
        total = float(self._loop.reward(self.seat))
        reward, self._reported = total - self._reported, total
        self._playing = not self._over
        return reward, self.aec.terminations[self._agent], self.aec.truncations[self._agent]
