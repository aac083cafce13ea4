"""What a player reads, and how its reply becomes a move."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product

from llm_envs.core.composers import Choice, Composer
from llm_envs.core.errors import InvalidReply
from llm_envs.core.events import Event
from llm_envs.core.moves import Move
from llm_envs.core.types import Observation
from llm_envs.core.wording import Fault, FreeformWording, Mention, Narrator
from llm_envs.games.web_of_lies import parse
from llm_envs.games.web_of_lies.language import Language
from llm_envs.games.web_of_lies.languages import language_of
from llm_envs.games.web_of_lies.logic import Answer, canonical
from llm_envs.games.web_of_lies.observe import answers_in, open_questions
from llm_envs.games.web_of_lies.position import Position
from llm_envs.games.web_of_lies.rules import GIVE_UP, AnswerGiven, PuzzlePosed

_MOST_LISTED = 256


def as_move(answers: Sequence[int]) -> Move:
    """The move that gives these answers, one step each."""
    first, *rest = map(int, answers)
    return Move(first, then=tuple(rest), name=canonical(answers))


def question_label(index: int) -> str:
    return f"Question {index + 1}"


def answered_in(text: str) -> int:
    """How many questions a seat's text shows as answered."""
    _, found, rest = text.rpartition(language_of(text).messages.so_far)
    return rest.partition("\n")[0].count(",") + 1 if found else 0


class PuzzleNarrator(Position, Narrator):
    """The position, as text."""

    def text(self) -> str:
        text, language = self.puzzle, self.language
        if self.answers:
            text += f"\n\n{language.messages.so_far}{language.spell(self.answers)}"
        if self.result:
            text += f"\n\n{language.messages.result.format(*self.result)}"
        return text


class PuzzleWording(FreeformWording):
    """The words of a puzzle, in its own language. Only the rules are in that of the options."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self.rules = language.messages.rules

    def narrator(self, reader: int) -> Narrator:
        return PuzzleNarrator()

    def narrate(self, event: Event) -> str:
        messages = self._language.messages
        match event.data:
            case PuzzlePosed(text=text):
                return text
            case AnswerGiven(question=question, answer=answer):
                return messages.answered.format(question, messages.answers[answer])
        return messages.result.format(*event.data)

    def move_name(self, action: int, observation: Observation) -> str:
        return canonical([action])

    def full_name(self, move: Move, observation: Observation) -> str:
        return GIVE_UP.name if move == GIVE_UP else canonical([move.action, *move.then])

    def answer_line(self, name: str, observation: Observation) -> str:
        language = language_of(observation["text"])
        return language.messages.answer_line.format(language.spell(parse.read_key(name)))

    def move_on_line(self, reply: str, observation: Observation) -> Move | None:
        messages = language_of(observation["text"]).messages
        opening, _, close = messages.answer_line.partition("{}")
        if not (reply.startswith(opening) and reply.endswith(close)):
            return None
        words = reply.removeprefix(opening).removesuffix(close).split(", ")
        wanted, choices = _size(observation)
        offered = messages.answers[:choices]
        if len(words) != wanted or not set(words).issubset(offered):
            return None
        return as_move(list(map(offered.index, words)))

    def legal_moves(self, observation: Observation) -> list[str]:
        """Whole replies: all of them, or if they are too many, those that repeat one answer."""
        questions, choices = _size(observation)
        if not questions:
            return []
        if self.lists_every_move(observation):
            return list(_every_reply(questions, choices))
        return [", ".join([canonical([answer])] * questions) for answer in range(choices)]

    def lists_every_move(self, observation: Observation) -> bool:
        questions, choices = _size(observation)
        return bool(choices**questions <= _MOST_LISTED)

    def composers(self, observation: Observation) -> list[Composer]:
        questions, choices = _size(observation)
        first = len(answers_in(observation["observation"]))
        answers = [canonical([answer]) for answer in range(choices)]
        blanks = [Choice(question_label(first + index), answers) for index in range(questions)]
        return [Composer("Your answers", blanks, ", ")] if questions > 1 else []

    def question(self, observation: Observation) -> str:
        request = _request(observation)
        return "" if observation["text"].rstrip().endswith(request) else request

    def task(self, observation: Observation) -> str:
        """Nothing, since the picture has the questions."""
        return ""

    def fallback(self, observation: Observation) -> Move:
        return GIVE_UP

    def exact_move(self, name: str, observation: Observation) -> Move | None:
        answers = parse.read_key(name)
        wanted, choices = _size(observation)
        return as_move(answers) if len(answers) == wanted and max(answers) < choices else None

    def mentions(self, text: str, observation: Observation) -> Iterator[Mention]:
        return iter(parse.find(text, _size(observation)[0], observation["text"]))

    def move_details(self, fields: Mapping[str, object]) -> str:
        return parse.details(fields)

    def no_answer(self, observation: Observation) -> str:
        return language_of(observation["text"]).messages.no_answer

    def move(self, name: str, observation: Observation) -> Move:
        wanted, choices = _size(observation)
        messages = language_of(observation["text"]).messages
        answers = parse.read_key(name)
        if len(answers) != wanted:
            raise InvalidReply(messages.wrong_number.format(wanted=wanted, given=len(answers)))
        if max(answers) >= choices:
            raise InvalidReply(messages.no_unknown)
        return as_move(answers)

    def correction(self, fault: Fault, problem: str, observation: Observation) -> str:
        messages = language_of(observation["text"]).messages
        reason = {"cut_off": messages.cut_off, "refused": messages.refused}.get(fault, problem)
        return messages.ask_again.format(reason, _request(observation))


def _size(observation: Observation) -> tuple[int, int]:
    """The open questions, and the answers that each may have."""
    return open_questions(observation["observation"]), sum(observation["action_mask"].tolist())


def _request(observation: Observation) -> str:
    questions, choices = _size(observation)
    return language_of(observation["text"]).request(questions, choices == len(Answer))


@cache
def _every_reply(questions: int, choices: int) -> tuple[str, ...]:
    return tuple(map(canonical, product(range(choices), repeat=questions)))
