"""Positions as plain rows, for a data set, and the reward of a reply to one."""

import json
import logging
import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import InvalidReply, UsageError
from llm_envs.core.registry import load_game, scoring_class
from llm_envs.core.scoring import Scoring
from llm_envs.positions.blocks import Series, checked_count
from llm_envs.positions.position import Position, grader_of
from llm_envs.positions.splits import Split, can_split, chosen_split, split_of
from llm_envs.wrappers.llm_policy import LLMPolicy
from llm_envs.wrappers.parsing.reply import read_reply

Row: TypeAlias = dict[str, Any]
Reply: TypeAlias = str | Sequence[Mapping[str, Any]]
"""A model's text, or chat messages that end with it."""

_OWN_COLUMNS = {"kind", "role", "values", "best", "chance"}
"""The fields of a position that a row shows. The rest are in its `replay`."""
GRADING_COLUMNS = ("game", "options", "replay", *sorted(_OWN_COLUMNS))
"""What `reward` reads of a row."""
MAX_CELL_LENGTH = 5_000_000
_GRADING = threading.Lock()
"""veRL asks for rewards from many threads, and a grader has one workspace."""


def generate(
    game: str, n: int, seed: int = 0, *, split: Split | None = None, **options: Any
) -> Iterator[Row]:
    """The first `n` of a seed's fair positions. A larger `n` begins with the same ones.

    No position of the `split` "train", which is the default, is in "test", which `eval` asks,
    whatever the seeds. "all" draws from both, and is all that a very small game has.
    `options` are the game's. Those that are not given are as in `eval`.
    """
    return make_rows(game, n, seed, options, split=split)


def make_rows(
    game: str,
    count: int,
    seed: int,
    options: Mapping[str, Any],
    workers: int = 1,
    split: str | None = None,
) -> Iterator[Row]:
    """`generate`, with the making shared among `workers` processes."""
    scoring_type = scoring_class(game)
    scoring = scoring_type(load_game(game, {**scoring_type.eval_options, **options}))
    name, count = scoring.game.name, checked_count(count)
    chosen = chosen_split(scoring, split, "train")
    positions = Series(scoring, seed, chosen).first(count, workers)
    if split is None and chosen == "all":
        logging.getLogger(__name__).warning(
            "Warning: %s is too small to split, so `eval --positions` asks these same positions."
            " Score a model that is trained on them in whole games.",
            name,
        )
    return _rows(scoring, positions, f"{name}-{chosen}-{seed}")


def reward(row: Mapping[str, Any], reply: Reply) -> float:
    """1 for the best move, 0 for the worst or for no legal move, and between them by value."""
    scoring, position = _read(row)
    text = reply if isinstance(reply, str) else reply and reply[-1]["content"]
    observation = position.replay(GameEnv(scoring.game))
    try:
        move = read_reply(text or "", scoring.game.wording, observation).move
    except InvalidReply:
        return 0.0
    with _GRADING:
        return position.mark(move, observation, scoring).reward


def _rows(scoring: Scoring, positions: Iterator[Position], series: str) -> Iterator[Row]:
    game, grader = scoring.game, grader_of(scoring)
    env, player = GameEnv(game), LLMPolicy(lambda messages: "", game)
    has_sides = can_split(scoring)
    for number, position in enumerate(positions):
        observation = position.replay(env)
        row = {
            "id": f"{series}-{number}",
            "game": game.name,
            "split": split_of(grader, observation) if has_sides else "all",
            "prompt": player.request(observation).messages,
            **position.model_dump(include=_OWN_COLUMNS),
            "unit": grader.unit,
            # As text, these two keep their shape and every digit in any table.
            "options": game.options.model_dump_json(),
            "replay": position.model_dump_json(exclude=_OWN_COLUMNS),
        }
        yield row | _verl_columns(row, number)


def _verl_columns(row: Row, number: int) -> Row:
    """The columns that veRL passes to a reward function, which is given no others."""
    ground_truth = json.dumps({name: row[name] for name in GRADING_COLUMNS})
    return {
        "data_source": f"llm_envs/{row['game']}",
        "reward_model": {"style": "rule", "ground_truth": ground_truth},
        "extra_info": {"index": number, "split": row["split"]},
    }


def _read(row: Mapping[str, Any]) -> tuple[Scoring, Position]:
    try:
        game, options = str(row["game"]), json.dumps(_object_in(row, "options"))
        fields = _object_in(row, "replay") | {name: row[name] for name in _OWN_COLUMNS}
        # A table may give every row the moves of all, with None as filler.
        values = _object_in(row, "values")
        fields["values"] = {name: value for name, value in values.items() if value is not None}
    except KeyError as error:
        raise UsageError(f"A position's row needs its column {error}.") from None
    except TypeError as error:
        raise UsageError(f"This is not a row of `positions.generate`: {error}.") from None
    # A table's reader may take the move "23" for a number, and empty text for a missing value.
    fields["best"] = str(fields["best"])
    fields |= {name: "" for name in ("kind", "role") if not isinstance(fields[name], str)}
    if ":" in game:
        raise UsageError(f"A row cannot have {game!r} imported. Register the game yourself.")
    return _scoring(game, options), Position.read(fields, "position field")


def _object_in(row: Mapping[str, Any], column: str) -> dict[str, Any]:
    """A cell that holds a JSON object, as text or already decoded."""
    cell, problem = row[column], f"This is not a row of `positions.generate`: its {column!r}"
    if isinstance(cell, str):
        if len(cell) > MAX_CELL_LENGTH:
            raise UsageError(f"{problem} has more than {MAX_CELL_LENGTH:,} characters.")
        try:
            cell = json.loads(cell)
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{problem} is not JSON: {error}.") from None
    if not isinstance(cell, Mapping):
        raise UsageError(f"{problem} is not a JSON object.")
    return dict(cell)


@lru_cache(maxsize=32)
def _scoring(game: str, options: str) -> Scoring:
    return scoring_class(game)(load_game(game, json.loads(options)))
