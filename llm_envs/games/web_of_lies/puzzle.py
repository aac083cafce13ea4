"""A puzzle ready to play: generated from a seed, or printed elsewhere and checked here."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from llm_envs.compiled.record import Int8s, Int32s
from llm_envs.core.errors import UsageError
from llm_envs.games.web_of_lies.deduction import deduce
from llm_envs.games.web_of_lies.generator import Web, generate
from llm_envs.games.web_of_lies.logic import Answer, Logic, canonical
from llm_envs.games.web_of_lies.options import Options
from llm_envs.games.web_of_lies.parse import read_key
from llm_envs.games.web_of_lies.reader import read
from llm_envs.games.web_of_lies.table import as_table
from llm_envs.games.web_of_lies.writer import write

# Ours and SynLogic's; BBH's and BBEH's; LiveBench's.
_FIELDS = (("question", "answer"), ("input", "target"), ("turns", "ground_truth"))


class Puzzle(NamedTuple):
    clues: Int32s
    targets: Int32s
    key: Int8s
    offers_unknown: bool
    """Whether the text or the options allow unknown. Asking the key would give answers away."""
    text: Callable[[], str]
    """A function that writes the text, which a player of the numeric view never needs."""


def generated(options: Options, seed: int) -> Puzzle:
    web = generate(options, seed)
    text = partial(_written, web, options, seed)
    return Puzzle(web.clues, web.targets, web.kinds[web.targets], options.offers_unknown, text)


def checked(text: str, key: str | None, offers_unknown: bool) -> Puzzle:
    """The puzzle in a text. Raises UsageError unless it can be solved, and agrees with any key."""
    parsed = read(text)
    proven = deduce(parsed.logic)
    if key is not None and tuple(read_key(key)) != proven:
        raise UsageError(f"Its key is {key[:200]!r}, but the clues give {canonical(proven)!r}.")
    offers_unknown |= parsed.offers_unknown
    if Answer.UNKNOWN in proven and not offers_unknown:
        raise UsageError(
            f"The clues leave question {proven.index(Answer.UNKNOWN) + 1} open, and the text does"
            " not offer the answer unknown. To offer it, set statement_type=2."
        )
    return solved(parsed.logic, proven, offers_unknown, text)


def solved(logic: Logic, key: Sequence[int], offers_unknown: bool, text: str) -> Puzzle:
    clues, targets = as_table(logic.clues), np.array(logic.targets, np.int32)
    return Puzzle(clues, targets, np.array(key, np.int8), offers_unknown, partial(str, text))


def text_and_key(row: object) -> tuple[str, str | None]:
    """The puzzle and any key in a row of one of the known datasets."""
    for text_field, key_field in _FIELDS:
        if isinstance(row, Mapping) and text_field in row:
            text, key = _joined(row[text_field], "\n"), row.get(key_field)
            return text, None if key is None else _joined(key, ", ")
    fields = ", ".join(repr(field) for field, _ in _FIELDS)
    raise UsageError(f"A puzzle is an object with one of the fields {fields}.")


def _joined(value: object, separator: str) -> str:
    return separator.join(map(str, value)) if isinstance(value, list) else str(value)


def _written(web: Web, options: Options, seed: int) -> str:
    return write(web.logic, options, seed).text
