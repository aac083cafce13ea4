"""A person at the terminal, as a policy."""

import json
import re
from collections.abc import Sequence

from rich.console import Console

from llm_envs.core.composers import Composer, completed
from llm_envs.core.errors import InvalidReply, UsageError
from llm_envs.core.game import Game
from llm_envs.core.moves import Move
from llm_envs.core.policy import Policy
from llm_envs.core.types import Observation
from llm_envs.wrappers import prompt
from llm_envs.wrappers.parsing.reply import read_reply

HUMAN = "human"


class Human(Policy):
    """Reads what a model would read, and is understood as a model would be."""

    reads = "text"

    def __init__(self, game: Game, console: Console) -> None:
        super().__init__(game)
        self._console = console

    def act(self, observation: Observation) -> Move:
        wording, console = self.game.wording, self._console
        console.rule(style="dim")
        console.print(prompt.turn(wording, observation))
        if wording.may_speak(observation):
            console.print("To speak as well, type: MOVE; say: YOUR WORDS", style="dim")
        while True:
            try:
                reply = _as_reply(console.input("> "), wording.composers(observation))
                return read_reply(reply, wording, observation).move
            except InvalidReply as problem:
                console.print(printable(str(problem)), style="red")
            except EOFError:
                raise UsageError("The input ended before the game did.") from None


def _as_reply(typed: str, composers: Sequence[Composer]) -> str:
    """All that a person types after "say:" is speech, which is not so for a model."""
    move, *speech = re.split(r"(?i)[;,.]? *\bsay: *", typed, maxsplit=1)
    if speech and move:
        return json.dumps({"move": completed(move, composers), "say": speech[0].strip()})
    return completed(typed, composers)


def human_seat(players: Sequence[object]) -> int | None:
    seats = [seat for seat, each in enumerate(players) if each == HUMAN]
    if len(seats) > 1:
        raise UsageError("Only one seat can be human: two would see each other's secrets.")
    return seats[0] if seats else None


def printable(text: str) -> str:
    """`text` without the characters that would steer a terminal."""
    return "".join(char if char.isprintable() else " " for char in text)
