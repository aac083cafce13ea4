"""A game as a Gymnasium env of strings: `llm_envs/GAME_text-v0`."""

import json
import re
from typing import Any

from llm_envs.core.errors import IllegalMove, UsageError
from llm_envs.core.grading import Grader
from llm_envs.core.registry import scoring_class
from llm_envs.core.spaces import AnyText
from llm_envs.core.types import Observation
from llm_envs.core.wording import Wording, quote
from llm_envs.llm import Completion, Message, Request
from llm_envs.wrappers import prompt
from llm_envs.wrappers.dialogue import Decision, Dialogue, checked_retries
from llm_envs.wrappers.gym.seat import SingleSeat
from llm_envs.wrappers.memory import Memories
from llm_envs.wrappers.seating import Opponents, checked_penalty

GAME_OVER = "The game is over."

# A rejected reply stands in a prompt as one quoted line, which no seat's speech can imitate.
_REPLY_LABEL = "Your reply was: "
_REJECTED_REPLY = re.compile(
    rf'\n\n{_REPLY_LABEL}("(?:[^"\\\n]|\\["\\bfnrt]|\\u[0-9a-f]{{4}})*")\n\n'
)


class TextSeatEnv(SingleSeat[str, str | Completion]):
    """One seat of a game, where each observation is a whole prompt and each action a reply.

    An unusable reply costs `invalid_penalty`. It is asked for again `retries` times, and then the
    game's fallback is played. A move costs `regret_penalty` times its regret, in the unit of the
    game's grader, and a fallback as much as the worst move can. Moves that leave no choice are
    made without asking.
    """

    needs_text = True
    _dialogue: Dialogue
    _grader: Grader | None
    _wording: Wording

    def __init__(
        self,
        game: str,
        *,
        opponents: Opponents = None,
        seat: int | None = None,
        invalid_penalty: float = 0.0,
        regret_penalty: float = 0.0,
        retries: int = 0,
        memory: bool | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(game, opponents, seat, render_mode, options)
        self._invalid_penalty = checked_penalty("invalid_penalty", invalid_penalty)
        self._regret_penalty = checked_penalty("regret_penalty", regret_penalty)
        self._retries = checked_retries(retries)
        self._grader = scoring_class(game)(self.game).grader if self._regret_penalty else None
        if self._regret_penalty and self._grader is None:
            raise UsageError(f"regret_penalty needs a grader of moves, and {game} has none.")
        self._wording = self.game.wording.for_player(memory=memory)
        self.instructions: str = prompt.instructions(self._wording)
        """How every prompt begins."""
        self.observation_space, self.action_space = AnyText(), AnyText()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        self._deal(seed, options)
        self._memories = Memories()
        self._begin_dialogue()
        return self._prompt(), self._info()

    def step(self, action: str | Completion) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Take a reply: its text, or a Completion that can also say it was cut off or refused."""
        self._require_game()
        completion = Completion(action) if isinstance(action, str) else action
        if not isinstance(completion, Completion):
            raise IllegalMove(f"An action here is a reply as a string, not {action!r}.")
        outcome: dict[str, Any] = {"invalid_reply": False, "fallback": False}
        penalty = 0.0
        if not self._over:
            attempt = self._dialogue.hear(completion)
            if attempt.problem:
                outcome["problem"] = attempt.problem
            if attempt.fault:
                outcome |= {"invalid_reply": True, "fault": attempt.fault}
                penalty += self._invalid_penalty
            if decision := self._dialogue.decision:
                outcome |= self._describe(decision)
                penalty += self._regret_penalty * outcome.get("regret", 0.0)
                self._memories.keep(self._wording, self._seen, decision.notes)
                self._play(decision.move)
                self._begin_dialogue()
        reward, terminated, truncated = self._end_step()
        return self._prompt(), reward - penalty, terminated, truncated, self._info() | outcome

    def messages(self, observation: str) -> list[Message]:
        """A prompt as the chat that `eval` sends: instructions, the turn, and any retries."""
        turn, *retries = _REJECTED_REPLY.split(observation.removeprefix(self.instructions))
        chat = prompt.chat(self.instructions, turn.lstrip())
        for reply, correction in zip(retries[::2], retries[1::2], strict=True):
            chat.append({"role": "assistant", "content": json.loads(reply)})
            chat.append({"role": "user", "content": correction})
        return chat

    def _request(self, observation: Observation) -> Request:
        turn = prompt.turn(self._wording, self._memories.recalled(observation))
        return Request(prompt.chat(self.instructions, turn))

    def _begin_dialogue(self) -> None:
        """Play any forced moves, up to the next real question or the game's end."""
        while not self._over:
            self._dialogue = Dialogue(
                self._wording, self._seen, self._request, self._random_action, self._retries
            )
            if self._dialogue.decision is None:
                return
            self._play(self._dialogue.decision.move.action)

    def _describe(self, decision: Decision) -> dict[str, Any]:
        """What a step's info says about the move that is about to be played."""
        move, is_fallback = decision.move, decision.fault is not None
        name = move.name or self.game.wording.move_name(move.action, self._seen)
        info: dict[str, Any] = {"move": name, "fallback": is_fallback}
        if self._grader and (grade := self._grader.grade(self._seen, move)):
            # Giving no move must never pay better than giving a poor one.
            info["regret"] = self._grader.worst if is_fallback else grade.regret
            if not is_fallback:
                info["best_move"] = grade.best
        return info

    def _prompt(self) -> str:
        if self._over:
            return f"{self.instructions}\n\n{self._seen['text']}\n\n{GAME_OVER}"
        return "\n\n".join(map(_as_text, self._dialogue.request.messages))

    def _info(self) -> dict[str, Any]:
        moves = [] if self._over else self.game.wording.legal_moves(self._seen)
        return {"seat": self.seat, "legal_moves": moves}


def _as_text(message: Message) -> str:
    if message["role"] == "assistant":
        return _REPLY_LABEL + quote(message["content"])
    return message["content"]
