"""One seat of an AEC env, with the opponents inside: what the two Gymnasium envs share."""

from typing import Any, ClassVar, TypeVar

import gymnasium
import numpy as np

from llm_envs.core.env import RENDER_FPS, RENDER_MODES, GameEnv
from llm_envs.core.errors import IllegalMove, UsageError
from llm_envs.core.moves import Action, Move
from llm_envs.core.policy import Policy
from llm_envs.core.registry import load_game
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.core.types import Observation
from llm_envs.wrappers.seating import Opponents, as_list, checked_seat, read_pool

Seen = TypeVar("Seen")
Given = TypeVar("Given")


class SingleSeat(gymnasium.Env[Seen, Given]):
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
        self._seats = {agent: seat for seat, agent in enumerate(self.aec.possible_agents)}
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
        """The deal, the seat and the opponents' choices all follow from the seed."""
        game, rotating = self.game, seed is None and self._seed is not None
        deal = game.next_seed(self._seed) if seed is None else checked_seed(seed)
        self.aec.reset(seed=deal, options=setup)
        super().reset(seed=None if seed is None else deal)
        self._seed = deal
        self.seat = (self.seat + 1 if rotating else deal) % game.seats
        if self._fixed_seat is not None:
            self.seat = int(self._fixed_seat)
        self._agent = self.aec.possible_agents[self.seat]
        self._opponents = {
            agent: self._opponent(seat, deal)
            for agent, seat in self._seats.items()
            if seat != self.seat
        }
        self._earned = self.aec.rewards[self._agent]
        self._playing = True
        self._play_opponents()

    def _opponent(self, seat: int, deal: int) -> Policy:
        seed = derive(deal, "seat", seat)
        key = seat, seed % len(self._pool)
        if key not in self._made:
            self._made[key] = self._pool[key[1]]()
        policy = self._made[key]
        policy.seed(seed)
        policy.reset()
        return policy

    @property
    def _over(self) -> bool:
        """If so before the learner's first turn, its one step takes any action."""
        return self.aec.terminations[self._agent]

    def _require_game(self) -> None:
        if not self._playing:
            raise UsageError("No game is in play: call reset().")

    def _play(self, action: Action) -> None:
        self.aec.step(action)
        self._earned += self.aec.rewards[self._agent]
        self._play_opponents()

    def _play_opponents(self) -> None:
        aec, agent = self.aec, self._agent
        while aec.agent_selection != agent and not aec.terminations[agent]:
            policy = self._opponents[aec.agent_selection]
            try:
                aec.step(policy.act(aec.observe(aec.agent_selection)))
            except IllegalMove as error:
                raise IllegalMove(f"The opponent {type(policy).__name__}: {error}") from None
            self._earned += aec.rewards[agent]
        self._seen: Observation = aec.observe(agent)

    def _fallback(self) -> Move:
        if move := self.game.wording.fallback(self._seen):
            return move
        legal = np.flatnonzero(self._seen["action_mask"])
        draw = derive(self._seed or 0, "fallback", len(self.aec.moves))
        return Move(int(legal[draw % len(legal)]))

    def _settle(self) -> float:
        """The reward of the step that ends now."""
        earned, self._earned = self._earned, 0.0
        self._playing = not self._over
        return float(earned)
