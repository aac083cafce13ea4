"""A person at the page, as a policy."""

import json
import threading

from llm_envs.core.composers import completed
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.types import Observation
from llm_envs.core.wording import FreeformWording
from llm_envs.llm.model import strip_surrogates
from llm_envs.viewer.controls import move_controls
from llm_envs.viewer.recording import Json
from llm_envs.viewer.wakeup import Signal
from llm_envs.wrappers.llm_policy import AsyncPolicy, Decision
from llm_envs.wrappers.parsing.reply import read_reply


class GameAborted(Exception):
    """The game was ended from the page."""

    def __init__(self) -> None:
        super().__init__("It was ended from the viewer.")


class HumanInput:
    """Where the game leaves its question, and the page its answer."""

    def __init__(self, changed: Signal) -> None:
        self.turn: Json | None = None
        self._changed, self._answering = changed, threading.Lock()
        self._turns, self._closed = 0, False
        self._answer: Decision | None = None

    async def ask(self, game: Game, observation: Observation) -> Decision:
        wording = game.wording
        self._wording, self._observation, self._answer = wording, observation, None
        self._turns += 1
        self.turn = {
            "number": self._turns,
            "question": wording.task(observation),
            **move_controls(wording, observation),
            "may_speak": wording.may_speak(observation),
        }
        self._changed.send()
        await self._changed.until(lambda: self._answer or self._closed)
        if self._answer is None:
            raise GameAborted
        return self._answer

    def answer(self, turn: int, move: str, say: str) -> None:
        """Take a move, read as a model's reply is. `turn` keeps a second click from counting."""
        with self._answering:
            if not self.turn or self.turn["number"] != turn:
                raise UsageError("That turn is over.")
            is_freeform = isinstance(self._wording, FreeformWording)
            move = completed(move, self._wording.composers(self._observation))
            reply = json.dumps({"move": move, "say": say}, ensure_ascii=False)
            text = strip_surrogates(move if is_freeform else reply)
            decision = Decision(read_reply(text, self._wording, self._observation).move)
            self.turn = None
            self._answer = decision
        self._changed.send()

    def close(self) -> None:
        self.turn, self._closed = None, True
        self._changed.send()


class BrowserPolicy(AsyncPolicy):
    """Plays the moves that a person enters on the page."""

    def __init__(self, human: HumanInput, game: Game) -> None:
        super().__init__(game)
        self._human = human

    async def decide(self, observation: Observation) -> Decision:
        return await self._human.ask(self.game, observation)
