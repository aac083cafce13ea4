"""A game as a Gymnasium env of strings: `llm_envs/GAME_text-v0`."""

from numbers import Integral
from typing import Any

from llm_envs.core.errors import IllegalMove, InvalidReply, UsageError
from llm_envs.core.moves import Move
from llm_envs.core.registry import scoring_class
from llm_envs.core.scoring import Grader
from llm_envs.core.seeds import derive
from llm_envs.core.spaces import AnyText
from llm_envs.wrappers import prompt
from llm_envs.wrappers.gym.seat import SingleSeat
from llm_envs.wrappers.parsing.json_reply import is_one_object
from llm_envs.wrappers.parsing.reply import read_reply
from llm_envs.wrappers.seating import Opponents, checked_penalty

GAME_OVER = "The game is over."


def finished_part(reply: str, cut_off: bool) -> str:
    """No move is mined from half a thought."""
    return "" if cut_off and not is_one_object(reply) else reply


class TextSeatEnv(SingleSeat[str, str]):
    """Each observation is a whole prompt, and each action a model's reply.

    An unusable reply costs `invalid_penalty`. It is asked for again `retries` times, and then the
    game's fallback is played. A move costs `regret_penalty` times its regret, from 0 to 1, under
    the game's grader. Moves that leave no choice are made without asking.
    """

    needs_text = True

    def __init__(
        self,
        game: str,
        *,
        opponents: Opponents = None,
        seat: int | None = None,
        invalid_penalty: float = 0.0,
        regret_penalty: float = 0.0,
        retries: int = 0,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(game, opponents, seat, render_mode, options)
        self._invalid_penalty = checked_penalty("invalid_penalty", invalid_penalty)
        self._regret_penalty = checked_penalty("regret_penalty", regret_penalty)
        if not isinstance(retries, Integral) or retries < 0:
            raise UsageError(f"retries is a whole number, 0 or more, not {retries!r}.")
        self._retries: int = int(retries)
        if self._regret_penalty and self._new_grader() is None:
            raise UsageError(f"regret_penalty needs a grader of moves, and {game} has none.")
        self.instructions: str = prompt.instructions(self.game.wording)
        """How every prompt begins."""
        self.observation_space, self.action_space = AnyText(), AnyText()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        self._deal(seed, options)
        self._grader = self._new_grader() if self._regret_penalty else None
        self._failures = 0
        self._play_forced_moves()
        return self._prompt(), self._info()

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        self._require_game()
        if not isinstance(action, str):
            raise IllegalMove(f"An action here is a reply as a string, not {action!r}.")
        outcome: dict[str, Any] = {"invalid_reply": False, "fallback": False}
        correction = ""
        if not self._over:
            try:
                move = read_reply(action, self.game.wording, self._seen).move
            except InvalidReply as error:
                correction = self._reject(str(error), outcome)
            else:
                self._make(move, outcome)
        return (
            self._prompt() + correction,
            self._settle(),
            self._over,
            False,
            self._info() | outcome,
        )

    def messages(self, observation: str) -> list[dict[str, str]]:
        """A prompt as the chat that `eval` sends: the instructions, then the turn."""
        turn = observation.removeprefix(self.instructions).lstrip()
        return [{"role": "system", "content": self.instructions}, {"role": "user", "content": turn}]

    def _reject(self, problem: str, outcome: dict[str, Any]) -> str:
        outcome |= {"invalid_reply": True, "problem": problem}
        self._earned -= self._invalid_penalty
        self._failures += 1
        if self._failures <= self._retries:
            return "\n\n" + prompt.correction(self.game.wording, self._seen, "invalid", problem)
        outcome["fallback"] = True
        self._make(self._fallback(), outcome)
        return ""

    def _make(self, move: Move, outcome: dict[str, Any]) -> None:
        outcome["move"] = move.name or self.game.wording.move_name(move.action, self._seen)
        if self._grader and (regret := self._grader.regret(self._seen, move.action)) is not None:
            # Giving no move must never pay better than giving a poor one.
            outcome["regret"] = 1.0 if outcome["fallback"] else regret
            self._earned -= self._regret_penalty * outcome["regret"]
        self._failures = 0
        self._play(move)
        self._play_forced_moves()

    def _play_forced_moves(self) -> None:
        while prompt.is_forced(self.game.wording, self._seen):
            self._play(int(self._seen["action_mask"].argmax()))

    def _new_grader(self) -> Grader | None:
        judge = scoring_class(self.game.name)(self.game).judge
        seed = derive(self._seed or 0, "grader")
        return judge(self.aec, self.seat, seed, False).grader(seed)

    def _prompt(self) -> str:
        turn = prompt.turn(self.game.wording, self._seen)
        return f"{self.instructions}\n\n{turn}" + (f"\n\n{GAME_OVER}" if self._over else "")

    def _info(self) -> dict[str, Any]:
        moves = [] if self._over else self.game.wording.legal_moves(self._seen)
        return {"seat": self.seat, "legal_moves": moves}
