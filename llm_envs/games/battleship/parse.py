"""Finding Battleship's moves in a reply."""

import re
from collections.abc import Iterator

from llm_envs.core.wording import Mention

_FLAGS = re.VERBOSE | re.ASCII | re.IGNORECASE

_LETTERED = re.compile(
    r"""
    (?<![a-z0-9'])(?:
        (?P<row>[a-z])-?(?P<column>\d+)
      | row\W{0,4}(?P<named_row>[a-z])\b\W{0,4}(?:and\ )?col(?:umn)?\W{0,4}(?P<named_column>\d+)
      | col(?:umn)?\W{0,4}(?P<first_column>\d+)\W{0,4}(?:and\ |of\ )?row\W{0,4}(?P<last_row>[a-z])
      # With a space it could be "a 4-cell ship" or "10 x 10", so it must stand alone.
      | (?<!\d\ )(?P<spaced_row>(?-i:[A-Z])|(?<![a-z]\ )[a-z]),?\ (?P<spaced_column>\d+)
        (?!-|\ (?!across|down|horiz|vert|or\b)[a-z])
    )(?![a-z0-9]|\.\d)
    """,
    _FLAGS,
)

_NUMBERED = re.compile(
    r"""
    # Numbers that are no cell come first, so that they are used up.
      ^[ \t]*\d+[.)][ \t]+(?=\S)
    | \b(?:rows?|col(?:umn)?s?|length|size|turn|round|step|option|ships?)\W{0,2}(?:of\ )?\d+
    | (?<!\d)\d+
      (?: \ ?(?:x|by)\ ?\d+
        | [ -](?:cells?|spaces?|squares?|ships?|hits|misses|shots|moves|long|length|more)\b
        | (?:\.\d+)?\ ?% )
    | (?<![a-z0-9_.])(?P<number>(?:(?<![\d-])-)?\d+(?:\.\d+)?)(?![a-z0-9])
    """,
    _FLAGS | re.MULTILINE,
)

_CELL_WORD = r"(?:(?:the\ )?(?:cell|space|square|position|number|coordinates?)[ =]{1,2})?\(?\Z"
_FIRING = re.compile(
    rf"""\b(?:(?:fir(?:e|ing)|shoot(?:ing)?|attack(?:ing)?|target(?:ing)?(?!:)|aim(?:ing)?|strike
        |guess(?!:)|(?<=ll\ )hit|(?:take\ )?a\ shot)(?:\ (?:at|on|for))?(?::\s|[ (]))?
    {_CELL_WORD}""",
    _FLAGS,
)
_PLACING = re.compile(
    rf"""\b(?:(?:plac(?:e|ing|ement)|put)(?:\ (?:it|(?:my|the)\ [a-z]+))?(?:\ (?:at|on|from))?:?\ )?
    {_CELL_WORD}""",
    _FLAGS,
)
_LONGEST_VERB = 48

_DIRECTION = re.compile(
    r"""\W{0,4}(?:going\ |facing\ |running\ )?
    (?:(?P<across>across|horizontal(?:ly)?|right|h)|down(?:wards?)?|vertical(?:ly)?|v)\b""",
    _FLAGS,
)


def cells(text: str, numbered: bool) -> Iterator[Mention]:
    """Everything written as a shot, on the board or not."""
    for start, end, cell, _ in _cells(text, numbered):
        yield Mention(_start_of(_FIRING, text, start), end, cell)


def placements(text: str, numbered: bool) -> Iterator[Mention]:
    """Every cell that a direction follows."""
    for start, end, cell, _ in _cells(text, numbered):
        if way := _DIRECTION.match(text, end):
            name = f"place {cell} {'across' if way['across'] else 'down'}"
            yield Mention(_start_of(_PLACING, text, start), way.end(), name)


def _start_of(verb: re.Pattern[str], text: str, cell_start: int) -> int:
    match = verb.search(text, max(0, cell_start - _LONGEST_VERB), cell_start)
    return match.start() if match else cell_start


def _cells(text: str, numbered: bool) -> Iterator[Mention]:
    if numbered:
        for match in _NUMBERED.finditer(text):
            if match["number"]:
                yield Mention(*match.span(), _without_zeros(match["number"]))
        return
    for match in _LETTERED.finditer(text):
        column, row = sorted(filter(None, match.groups()))
        yield Mention(*match.span(), row.upper() + _without_zeros(column))


def _without_zeros(number: str) -> str:
    return number.lstrip("0") or "0"
