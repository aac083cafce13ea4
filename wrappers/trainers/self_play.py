"""Self-play: many games at once, whose waiting prompts all go to one call of a model."""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.moves import Move
from llm_envs.core.policy import Policy
from llm_envs.core.registry import load_game, scoring_class
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.core.types import Array, Observation
from llm_envs.llm import Completion, Message, Request
from llm_envs.wrappers import prompt
from llm_envs.wrappers.dialogue import RETRIES, Dialogue, checked_retries
from llm_envs.wrappers.game_loop import ChosenMove, GameLoop
from llm_envs.wrappers.memory import Memories
from llm_envs.wrappers.seating import Opponent, as_list, checked_penalty, read_pool
from llm_envs.wrappers.trainers.turns import RoleMeans, TurnRecord, start_means, update_means

Generate: TypeAlias = Callable[[list[list[Message]]], Sequence[str | Completion]]
"""A model that answers many chats at once, in their order."""

MAX_GAMES = 100_000


def self_play(
    game: str,
    generate: Generate,
    games: int = 64,
    seed: int | None = None,
    *,
    opponents: Opponent | Generate | Sequence[Opponent | Generate] | None = None,
    seats: Sequence[int] | None = None,
    role_means: RoleMeans | None = None,
    invalid_penalty: float = 1.0,
    retries: int = RETRIES,
    memory: bool | None = None,
    grade: bool = True,
    **options: Any,
) -> list[dict[str, Any]]:
    """Play `games` games, and return a record of each reply that `generate` gave, game by game.

    `generate` takes every seat. With `opponents` it takes `seats`, or else each seat in turn, and
    the others are drawn from `opponents`, where a function is another model like `generate`.

    A turn's advantage is its seat's reward, less the running mean of its role and, for an invalid
    reply, `invalid_penalty`. Pass one dict as `role_means` to every call, to carry the means over.
    A turn's regret is worked out when it is first read, or is None without `grade`.
    `options` are the game's. Those that are not given are as in `eval`.
    """
    if not isinstance(games, Integral) or not 1 <= games <= MAX_GAMES:
        raise UsageError(f"games is from 1 to {MAX_GAMES:,}, not {games!r}.")
    if not callable(generate):
        raise UsageError(f"generate is a function from chats to replies, not {generate!r}.")
    invalid_penalty = checked_penalty("invalid_penalty", invalid_penalty)
    scoring_type = scoring_class(game)
    scoring = scoring_type(load_game(game, {**scoring_type.eval_options, **options}))
    settings = _Settings(scoring, checked_retries(retries), memory, grade)
    lineup = _Lineup(scoring, generate, opponents, seats)
    first = derive(checked_seed(seed), "self-play")
    try:
        tables = [
            _Table(number, first + number, lineup.draw(number, first + number), settings)
            for number in range(games)
        ]
        _play(tables)
    finally:
        lineup.close()
    return _scored_turns(tables, {} if role_means is None else role_means, invalid_penalty)


class _Model(NamedTuple):
    generate: Generate
    learns: bool
    """Whether its turns are returned."""


class _Lineup:
    """Who sits where in each game."""

    def __init__(self, scoring: Scoring, generate: Generate, opponents: Any, seats: Any) -> None:
        game, self._learner = scoring.game, _Model(generate, learns=True)
        self._all_seats = range(game.seats)
        if seats is not None and not (
            isinstance(seats, Sequence) and seats and all(each in self._all_seats for each in seats)
        ):
            raise UsageError(f"seats is a list of seats from 0 to {game.seats - 1}, not {seats!r}.")
        if opponents is None and seats is None:
            seats = self._all_seats
        self._seats = seats
        self._pool: list[_Model | Callable[[], Policy]] = []
        self._named: list[Callable[[], Policy]] = []
        if seats is self._all_seats:
            return
        if not (listed := as_list(opponents)):
            raise UsageError("opponents: name at least one.")
        for opponent in listed:
            if callable(opponent) and not isinstance(opponent, type):
                self._pool.append(
                    self._learner if opponent is generate else _Model(opponent, False)
                )
                continue
            makers = read_pool(opponent, game)
            self._pool += makers
            if isinstance(opponent, str):
                self._named += makers

    def draw(self, number: int, deal: int) -> list[_Model | Policy]:
        own = self._seats or [number % len(self._all_seats)]
        return [
            self._learner if seat in own else self._opponent(derive(deal, "seat", seat))
            for seat in self._all_seats
        ]

    def close(self) -> None:
        """Disconnect from the models that were given by name."""
        for make in self._named:
            if close := getattr(make(), "close", None):
                close()

    def _opponent(self, seed: int) -> _Model | Policy:
        drawn = self._pool[seed % len(self._pool)]
        if isinstance(drawn, _Model):
            return drawn
        policy = drawn()
        policy.seed(seed)
        policy.reset()
        return policy


class _Settings:
    """What all the games of one call share."""

    def __init__(self, scoring: Scoring, retries: int, memory: bool | None, grade: bool) -> None:
        self.scoring, self.retries, self._grades = scoring, retries, grade
        # Making an env's spaces takes longer than a short game, so each game copies this one.
        self.env = GameEnv(scoring.game)
        self.wordings = {
            speech: scoring.game.wording.for_player(speech, memory) for speech in (False, True)
        }
        self.instructions = {
            speech: prompt.instructions(wording) for speech, wording in self.wordings.items()
        }

    def regret(self, observation: Observation, move: Move | None) -> float | None:
        if not self._grades or not (grader := self.scoring.grader):
            return None
        if move is None:  # Giving no move must never look better than giving a poor one.
            return float(grader.worst)
        grade = grader.grade(observation, move)
        return grade.regret if grade else None


class _Table:
    """One game, with a dialogue for each model's seat that it waits for."""

    def __init__(
        self, number: int, deal: int, players: list[_Model | Policy], settings: _Settings
    ) -> None:
        self._number, self._deal, self._settings = number, deal, settings
        self._env = copy.copy(settings.env)
        self._env.reset(deal, settings.scoring.setup(deal))
        self.models = {seat: each for seat, each in enumerate(players) if isinstance(each, _Model)}
        policies = [None if isinstance(each, _Model) else each for each in players]
        self._loop = GameLoop(self._env, policies)
        # As in `eval`, a model is asked to speak only if somebody can read it.
        readers = len(self.models) + sum(each.reads == "text" for each in policies if each)
        self._wording = settings.wordings[readers > 1]
        self._instructions = settings.instructions[readers > 1]
        self._memories = Memories()
        self.dialogues: dict[int, Dialogue] = {}
        self.turns: list[TurnRecord] = []

    def advance(self) -> bool:
        """Play on until a model must answer. False at the game's end."""
        chosen, dialogues = None, self.dialogues
        while (seat := self._loop.advance(chosen)) is not None:
            if seat not in dialogues:
                self._begin_dialogues(seat)
            if (decision := dialogues[seat].decision) is None:
                return True
            observation = dialogues.pop(seat).observation
            if decision.notes:
                self._memories.keep(self._wording, observation, decision.notes)
            chosen = ChosenMove(observation, decision.move)
        return False

    def hear(self, seat: int, reply: Completion) -> None:
        dialogue = self.dialogues[seat]
        attempt = dialogue.hear(reply)
        if not self.models[seat].learns:
            return
        move = dialogue.last_move
        turn = TurnRecord(
            game=self._number,
            seat=seat,
            messages=attempt.messages,
            reply=reply.text,
            valid=move is not None,
            move=move and str(move),
        )
        turn.grade = partial(self._settings.regret, dialogue.observation, move)
        self.turns.append(turn)

    def results(self) -> dict[int, dict[str, Any]]:
        """How the game ended, for each seat that has turns."""
        parts, truncated = self._settings.scoring.parts(self._env), self._env.truncated
        return {
            seat: {
                "role": parts[seat].role,
                "reward": self._loop.reward(seat),
                "truncated": truncated,
            }
            for seat in sorted({turn["seat"] for turn in self.turns})
        }

    def _begin_dialogues(self, on_turn: int) -> None:
        """Ask the seat on turn and, in a vote, all the models that vote."""
        env, retries = self._env, self._settings.retries
        for seat in self.models if env.game.has_simultaneous_moves else (on_turn,):
            agent = env.possible_agents[seat]
            if seat == on_turn or (seat not in self.dialogues and env.waits_for(agent)):
                self.dialogues[seat] = Dialogue(
                    self._wording, env.observe(agent), self._request, self._random_action, retries
                )

    def _request(self, observation: Observation) -> Request:
        turn = prompt.turn(self._wording, self._memories.recalled(observation))
        return Request(prompt.chat(self._instructions, turn))

    def _random_action(self, legal: Array) -> int:
        self._deal = derive(self._deal, "fallback")
        return int(legal[self._deal % len(legal)])


def _play(tables: list[_Table]) -> None:
    while tables := [table for table in tables if table.advance()]:
        waiting: dict[int, list[tuple[_Table, int]]] = {}
        for table in tables:
            for seat, dialogue in table.dialogues.items():
                if dialogue.decision is None:
                    waiting.setdefault(id(table.models[seat]), []).append((table, seat))
        for asked in waiting.values():
            table, seat = asked[0]
            chats = [table.dialogues[seat].request.messages for table, seat in asked]
            replies = _completions(table.models[seat].generate, chats)
            for (table, seat), reply in zip(asked, replies, strict=True):
                table.hear(seat, reply)


def _completions(generate: Generate, chats: list[list[Message]]) -> list[Completion]:
    count, replies = len(chats), generate(chats)
    if isinstance(replies, str) or not hasattr(replies, "__iter__"):
        raise UsageError(f"generate must return a list of replies, not {replies!r:.80}.")
    completions = [Completion(each) if isinstance(each, str) else each for each in replies]
    if len(completions) != count:
        raise UsageError(
            f"generate was given {count} chats, and returned {len(completions)} replies."
        )
    for each in completions:
        if not isinstance(each, Completion):
            raise UsageError(f"A reply is a string or a Completion, not {each!r:.80}.")
    return completions


def _scored_turns(
    tables: list[_Table], means: RoleMeans, invalid_penalty: float
) -> list[dict[str, Any]]:
    results = [table.results() for table in tables]
    rewards = [[(each["role"], each["reward"]) for each in game.values()] for game in results]
    start_means(means, rewards)
    for table, by_seat, game in zip(tables, results, rewards, strict=True):
        # A mean is read before this game moves it, so that no reward is compared with itself.
        for result in by_seat.values():
            result["advantage"] = result["reward"] - means[result["role"]]
        update_means(means, game)
        for turn in table.turns:
            turn.update(by_seat[turn["seat"]])
            if not turn["valid"]:
                turn["advantage"] -= invalid_penalty
    return [turn for table in tables for turn in table.turns]
