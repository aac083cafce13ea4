"""Stored games as data for fine-tuning: chats to imitate, and pairs of better and worse replies."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import duckdb

from llm_envs.arena.store.moves import deal, stored_moves
from llm_envs.arena.store.reader import Store
from llm_envs.arena.store.replay import StoredGame
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import InvalidReply, UsageError, unknown
from llm_envs.core.grading import Grade
from llm_envs.core.moves import Move, as_move
from llm_envs.core.scoring import Scoring
from llm_envs.core.types import Observation
from llm_envs.core.wording import FreeformWording, Wording
from llm_envs.llm import Message
from llm_envs.wrappers import prompt
from llm_envs.wrappers.parsing.reply import read_reply

Line: TypeAlias = dict[str, Any]

_PLAYERS = """
    SELECT DISTINCT run, section, player, is_model FROM players
    WHERE $game IS NULL OR (run, section) IN (
        SELECT (run, section) FROM stored_games
        WHERE run || '.' || number = $game AND list_contains(players, player))"""

# The first prompt and the reply that was accepted, without the corrections in between.
_MODEL_CHATS = """
    SELECT asked.messages, answered.reply, asked.game, game_id, seat, moves.player, role, reward,
        moves.regret
    FROM moves
    JOIN calls AS asked USING (game_id, seat, decision)
    JOIN calls AS answered USING (game_id, seat, decision)
    JOIN (
        SELECT game_id, seat, role, reward FROM seats
        UNION ALL SELECT game_id, 0, role, reward FROM answers
    ) USING (game_id, seat)
    WHERE asked.attempt = first_attempt AND answered.attempt = played_attempt
        AND NOT (asked.discarded OR answered.discarded)
        AND moves.player = coalesce($player, moves.player) AND game_id = coalesce($game, game_id)
    ORDER BY game_id, move"""

_GAMES = """
    SELECT * EXCLUDE (events, suspicions, measures) FROM stored_games
    WHERE counted AND question IS NULL AND list_has_any(players, $players)
        AND run || '.' || number = coalesce($game, run || '.' || number)
    ORDER BY run, number"""


class _Entrant(NamedTuple):
    run: str
    section: int
    player: str


class _Choice(NamedTuple):
    """A move that a seat chose, as a question and its answer."""

    wording: Wording
    observation: Observation
    move: Move
    grade: Grade | None
    about: Line

    def question(self) -> list[Message]:
        turn = prompt.turn(self.wording, self.observation)
        return prompt.chat(prompt.instructions(self.wording), turn)

    def answer(self, name: str) -> Message:
        reply = prompt.written_reply(self.wording, self.observation, name, self.move.say)
        return {"role": "assistant", "content": reply}


class TrainingData:
    """The moves of one player. By default they are the models' or, where there is none, those of
    the players that the runs were asked to measure, and not of their opponents or yardsticks."""

    def __init__(self, store: Store, player: str | None, game_id: str | None, grade: bool) -> None:
        self._store, self._player, self._game_id, self._grades = store, player, game_id, grade

    def chats(self, connection: duckdb.DuckDBPyConnection) -> Iterator[Line]:
        """A model's own prompts and replies, or another player's moves written as replies."""
        models, others = self._entrants(connection)
        lines = self._model_chats(connection) if models else iter(())
        written = (
            {"messages": [*choice.question(), choice.answer(choice.move.name)], **choice.about}
            for choice in self._choices(connection, others)
        )
        missing = "No accepted reply or chosen move matches"
        return _at_least_one((line for part in (lines, written) for line in part), missing)

    def preferences(self, connection: duckdb.DuckDBPyConnection) -> Iterator[Line]:
        """For each move that has regret, the best move and that one. Both replies are written
        alike, or a model would learn to tell them by their style."""
        models, others = self._entrants(connection)
        pairs = (
            {
                "prompt": choice.question(),
                "chosen": [choice.answer(choice.grade.best)],
                "rejected": [choice.answer(choice.move.name)],
                **choice.about,
            }
            for choice in self._choices(connection, models | others)
            if choice.grade and choice.grade.regret > 0 and choice.grade.best
        )
        return _at_least_one(pairs, "No move in a whole game that matches has any regret")

    def _entrants(
        self, connection: duckdb.DuckDBPyConnection
    ) -> tuple[set[_Entrant], set[_Entrant]]:
        """The models and the other players whose moves are wanted."""
        rows = connection.execute(_PLAYERS, {"game": self._game_id}).fetchall()
        everyone = {_Entrant(*row[:3]): row[3] for row in rows}
        models = {entrant for entrant, is_model in everyone.items() if is_model}
        if self._player:
            if not (named := {each for each in everyone if each.player == self._player}):
                names = sorted({each.player for each in everyone})
                raise UsageError(unknown("player", self._player, names))
            return named & models, named - models
        if models:
            return models, set()
        plans = {folder.plan.run: folder.plan for folder in self._store.folders()}
        return set(), {
            each
            for each in everyone
            if each.player in plans[each.run].sections[each.section].players
        }

    def _model_chats(self, connection: duckdb.DuckDBPyConnection) -> Iterator[Line]:
        parameters = {"player": self._player, "game": self._game_id}
        for row in _rows(connection.execute(_MODEL_CHATS, parameters)):
            reply = {"role": "assistant", "content": row.pop("reply")}
            yield row | {"messages": [*row["messages"], reply]}

    def _choices(
        self, connection: duckdb.DuckDBPyConnection, entrants: set[_Entrant]
    ) -> Iterator[_Choice]:
        if not entrants:
            return
        runs = {each.run for each in entrants}
        folders = (folder for folder in self._store.folders() if folder.plan.run in runs)
        plans = {folder.plan.run: folder.plan_to_replay() for folder in folders}
        scorings: dict[tuple[str, int], Scoring] = {}
        parameters = {"players": [each.player for each in entrants], "game": self._game_id}
        for row in _rows(connection.execute(_GAMES, parameters)):
            section = row["run"], row["section"]
            seats = [
                seat
                for seat, player in enumerate(row["players"])
                if (*section, player) in entrants
                and (self._player or row["subject"] in (None, seat))
            ]
            if seats:
                game = StoredGame(plans[row["run"]], row, [])
                if section not in scorings:
                    scorings[section] = game.scoring
                yield from self._choices_in(game, scorings[section], seats)

    def _choices_in(
        self, game: StoredGame, scoring: Scoring, seats: list[int]
    ) -> Iterator[_Choice]:
        row, words = game.row, scoring.game.wording
        played = list(_own_moves(game, GameEnv(scoring.game), seats))
        speakers = {seat for _, seat, _, move in played if move.say}
        for number, seat, observation, move in played:
            # The prompt asks for no more than the move can give: no beliefs, and no memory.
            wording = words.for_one_question()
            wording.has_speech = seat in speakers
            if prompt.is_forced(wording, observation):
                continue
            named = replace(move, name=words.full_name(move, observation))
            if not _reads_back(wording, observation, named):
                message = "Warning: move %d of %s is left out, as no reply makes it."
                logging.getLogger(__name__).warning(message, number, game.id)
                continue
            # A puzzle's grade may have been stored for one answer of the several in a reply.
            stored = None if isinstance(words, FreeformWording) else game.grades.get(number)
            grade = stored
            if self._grades and not (stored and stored.best) and scoring.grader:
                grade = scoring.grader.grade(observation, named)
            about = {
                "game": scoring.game.name,
                "game_id": game.id,
                "seat": seat,
                "player": row["players"][seat],
                "role": row["parts"][seat][1],
                "reward": row["rewards"][seat],
                "regret": grade.regret if grade else None,
            }
            yield _Choice(wording, observation, named, grade, about)


def _own_moves(
    game: StoredGame, env: GameEnv, seats: list[int]
) -> Iterator[tuple[int, int, Observation, Move]]:
    """The number, seat, observation and move of each of those seats' moves but the fallbacks."""
    moves = list(map(as_move, stored_moves(game.row)))
    fallbacks = {number for number, step in enumerate(game.row["steps"] or ()) if step["fault"]}
    is_puzzle = isinstance(env.game.wording, FreeformWording) and env.game.seats == 1
    if is_puzzle and len(moves) > 1 and not fallbacks:  # One reply gives all of its answers.
        first, *rest = (action for move in moves for action in (move.action, *move.then))
        moves = [Move(first, then=tuple(rest))]
    deal(env, game.row)
    for number, move in enumerate(moves):
        seat = env.possible_agents.index(env.agent_selection)
        if seat in seats and number not in fallbacks:
            yield number, seat, env.observe(env.agent_selection), move
        env.step(move)


def _reads_back(wording: Wording, observation: Observation, move: Move) -> bool:
    """Whether the move's name means that move. A game may not know how to name its amounts."""
    try:
        reply = prompt.written_reply(wording, observation, move.name)
        read = read_reply(reply, wording, observation).move
    except InvalidReply:
        return False
    # A bet of a listed size is read as that size's own action, without an amount.
    is_named = move.name != wording.move_name(move.action, observation)
    return read == replace(move, say="") or (is_named and read.name == move.name)


def _rows(found: duckdb.DuckDBPyConnection) -> Iterator[Line]:
    names = [column[0] for column in found.description or ()]
    while rows := found.fetchmany(1000):
        yield from (dict(zip(names, row, strict=True)) for row in rows)


def _at_least_one(lines: Iterable[Line], missing: str) -> Iterator[Line]:
    line = None
    for line in lines:
        yield line
    if line is None:
        raise UsageError(f"{missing}, so there is nothing to export.")
