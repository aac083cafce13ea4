"""Finding Werewolf's moves in a reply."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from llm_envs.core.wording import Mention
from llm_envs.games.social.parse import (
    FLAGS,
    LINK,
    SEAT,
    SeatMoves,
    passes,
    remarks,
    role_claims,
    seat_in,
)
from llm_envs.games.werewolf.state import FINDINGS, ROLE_NAMES

_KILLING = r"kill(?:ing)?|attack(?:ing)?|eliminat(?:e|ing)|target(?:ing)?(?!:)|victim"
_WAYS = {
    "vote": r"""vot(?:e|ing)(?:\ (?:is\ for|for|against|out|to\ (?:eliminate|lynch|kill)))?
        | eliminat(?:e|ing) | lynch""",
    "suggest": rf"(?:suggest|propose)(?:ing)?(?:\ (?:(?:that\ )?we\ )?(?:{_KILLING}))?|{_KILLING}",
    "inspect": r"inspect(?:ing)?|investigat(?:e|ing)|check(?:ing)?",
    "protect": r"protect(?:ing)?|sav(?:e|ing)|heal|guard",
    "kill": _KILLING,
}
_SEAT_MOVES = {verb: SeatMoves({verb: ways}) for verb, ways in _WAYS.items()}
_SELF = re.compile(rf"\b(?:(?:{_WAYS['protect']}){LINK}(?:my)?self|self[\ -]protect)\b", FLAGS)
_SLEEP = re.compile(r"\b(?:sleep|pass)\b", FLAGS)

_WOLF = r"(?:were)?wolf"
_CLAIMS = role_claims({role: role for role in ROLE_NAMES} | {"werewolf": _WOLF})
_REPORT = re.compile(
    rf"""\b(?:report(?:ing)?|claim(?:ing)?){LINK}(?:that\ )?{SEAT}[,:]?[ _]
    (?:(?:is|was|as|to\ be)\ )?(?P<denied>not\ |isn't\ )?(?:an?\ |the\ )?
    (?:(?P<wolf>{_WOLF})|innocent|villager|good|human)(?![a-z])""",
    FLAGS,
)


def find(text: str, verb: str, own_seat: int) -> Iterable[Mention]:
    """The mentions of moves in the phase where the last legal move begins with `verb`."""
    if verb == "sleep":
        return (Mention(*match.span(), verb) for match in _SLEEP.finditer(text))
    if verb not in _SEAT_MOVES:
        return chain(remarks(text), _CLAIMS.find(text), _reports(text))
    found = list(_SEAT_MOVES[verb].find(text, verb))
    if verb == "suggest":
        found += passes(text)
    elif verb == "protect":
        found += (Mention(*match.span(), f"protect {own_seat}") for match in _SELF.finditer(text))
    return found


def _reports(text: str) -> Iterator[Mention]:
    for match in _REPORT.finditer(text):
        finding = FINDINGS[bool(match["wolf"]) != bool(match["denied"])]
        yield Mention(*match.span(), f"report {seat_in(match)} {finding}")
