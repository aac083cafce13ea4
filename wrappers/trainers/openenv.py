"""Every game as an OpenEnv environment, in which a client plays one seat."""

# The library's classes come without types.
# mypy: disable-error-code=import-untyped, allow-subclassing-any

import os
from contextlib import closing
from functools import partial
from typing import Any
from uuid import uuid4

from llm_envs.core.errors import UsageError, needs_extra
from llm_envs.llm import Completion, Message
from llm_envs.wrappers.trainers.episode import seat_env

# OpenEnv imports Gradio, which reports its use unless it is told not to.
os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")

with needs_extra("openenv"):
    from fastapi import FastAPI, Request
    from fastapi.responses import JSONResponse
    from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
    from openenv.core.env_server.types import EnvironmentMetadata


class GameAction(Action):
    reply: str
    cut_off: bool = False
    """Whether the reply met a limit on its length. It is then invalid, unless it is whole JSON."""


class GameObservation(Observation):
    """All that the seat knows, with the text env's `info` as `metadata`."""

    prompt: str
    messages: list[Message]
    """The same prompt as a chat."""
    legal_moves: list[str]
    """Empty if there is nothing to ask. A step with any reply then gives the game's reward."""
    truncated: bool = False


class SeatEnvironment(Environment[GameAction, GameObservation, State]):
    """A text env behind OpenEnv's interface. The arguments are by default as in `llm-envs eval`."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, game: str, **arguments: Any) -> None:
        super().__init__()
        self._env, self._state = seat_env(game, **arguments), State()

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, **others: Any
    ) -> GameObservation:
        if others:
            raise UsageError(f"reset takes no {min(others)}: the server sets the game's options.")
        prompt, info = self._env.reset(seed=seed)
        self._state = State(episode_id=episode_id or str(uuid4()))
        return self._observation(prompt, info)

    def step(self, action: GameAction, timeout_s: float | None = None, **_: Any) -> GameObservation:
        reply = Completion(action.reply, "cut_off" if action.cut_off else "complete")
        prompt, reward, terminated, truncated, info = self._env.step(reply)
        self._state.step_count += 1
        done = terminated or truncated
        return self._observation(prompt, info, reward=reward, done=done, truncated=truncated)

    @property
    def state(self) -> State:
        """Clients can read it, so it holds neither the seed nor any card."""
        return self._state

    def get_metadata(self) -> EnvironmentMetadata:
        game = self._env.game
        return EnvironmentMetadata(name=f"llm_envs/{game.name}", description=game.wording.rules)

    def close(self) -> None:
        self._env.close()

    def _observation(self, prompt: str, info: dict[str, Any], **outcome: Any) -> GameObservation:
        messages, moves = self._env.messages(prompt), info.pop("legal_moves")
        return GameObservation(
            prompt=prompt, messages=messages, legal_moves=moves, metadata=info, **outcome
        )


def create_app(game: str, max_sessions: int = 64, **arguments: Any) -> FastAPI:
    """An app to serve with uvicorn. The further arguments are those of `TextSeatEnv`."""
    make = partial(SeatEnvironment, game, **arguments)
    with closing(make()):  # A wrong argument fails here, and not at a client's first request.
        app: FastAPI = create_fastapi_app(make, GameAction, GameObservation, max_sessions)

    @app.exception_handler(UsageError)
    def refuse(request: Request, error: UsageError) -> JSONResponse:
        hint = "OpenEnv keeps a game between requests only over its WebSocket, /ws."
        return JSONResponse({"detail": f"{error} {hint}"}, 400)

    return app
