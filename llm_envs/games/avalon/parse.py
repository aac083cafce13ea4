"""Finding Avalon's moves in a reply."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from llm_envs.core.wording import Mention
from llm_envs.games.avalon.state import ROLE_NAMES, Phase
from llm_envs.games.social.parse import (
    ALONE_AFTER,
    ALONE_BEFORE,
    FLAGS,
    MARKUP,
    WHO,
    Choices,
    RoleClaims,
    SeatMoves,
    remarks,
    with_sequels,
)

_VOTES = Choices(
    r"vot(?:e|ing)(?:\ is|\ will\ be|\ to)?",
    plain={
        "approve": r"approv(?:e|ing)|(?:accept|support|vote\ (?:for|in\ favou?r\ of))"
        r"(?=\ th(?:e|is)\ (?:team|propos))",
        "reject": r"reject(?:ing)?|disapprove|oppose(?=\ th(?:e|is)\ )|vot(?:e|ing)\ against",
    },
    everyday={"approve": "yes|accept", "reject": "no"},
)
_THE_QUEST = r"\ th(?:e|is)\ (?:quest|mission)"
_CARDS = Choices(
    r"(?:play(?:ing)?|vot(?:e|ing)|submit|choose)(?:\ (?:an?|the|my|to))?|card\ is",
    plain={
        "success": rf"(?:succeed|pass|support)(?={_THE_QUEST})",
        "fail": rf"fail(?={_THE_QUEST})|sabotage",
    },
    everyday={"success": "success|succeed|pass", "fail": "fail(?:ure)?"},
)
_TARGETS = SeatMoves(
    {"assassinate": r"assassinat(?:e|ing)|kill|shoot|name|target|(?:guess\ )?merlin\ is"}
)
_CLAIMS = RoleClaims({role: role for role in ROLE_NAMES} | {"servant": r"(?:loyal\ )?servant"})

_MEMBER = rf"""{MARKUP}(?:(?:{WHO}|\#)?-?\d{{1,9}}(?![a-z\d%]|\.\d)|(?:myself|me)\b)
    (?:\ \((?:me|myself)\))?"""
_AND = rf"{MARKUP}(?:,?\ (?:and|&|\+|with|plus)\ |[,+&]\ ?|\ )"
_TEAM = rf"(?:(?:players|seats)\ )?(?P<team>{_MEMBER}(?:{_AND}{_MEMBER}){{1,11}})"
_PROPOSAL = re.compile(
    rf"""(?:\b(?:propos(?:e|ing|al)|send(?:ing)?|take|nominate|(?:my\ )?team(?:\ is|\ will\ be))
        {MARKUP}:?[ _]?(?:(?:(?:an?|the|this)\ )?team(?:\ (?:of|with))?:?\ )?
        (?:\w+(?:\ players)?:\ )?{_TEAM})""",
    FLAGS,
)
_BARE_TEAM = re.compile(rf"{ALONE_BEFORE}{_TEAM}{ALONE_AFTER}", FLAGS)
_OTHER_TEAM = re.compile(rf"{MARKUP},?\ or\ {_TEAM}", FLAGS)
_SEAT_OR_SELF = re.compile(r"(?<![a-z_])-\d+|\d+|(?<!\d\ \()\b(?:myself|me)\b", FLAGS)


def find(text: str, phase: int, own_seat: int) -> Iterable[Mention]:
    if phase == Phase.DISCUSSION:
        return chain(remarks(text), _CLAIMS.find(text))
    if phase == Phase.VOTE:
        return _VOTES.find(text)
    if phase == Phase.QUEST:
        return _CARDS.find(text)
    if phase == Phase.PROPOSAL:
        return _teams(text, own_seat)
    return _TARGETS.find(text, "assassinate")


def _teams(text: str, own_seat: int) -> Iterator[Mention]:
    firsts = chain(_PROPOSAL.finditer(text), _BARE_TEAM.finditer(text))
    for match in with_sequels(firsts, _OTHER_TEAM):
        words = _SEAT_OR_SELF.findall(match["team"])
        seats = sorted(own_seat if word.isalpha() else int(word) for word in words)
        yield Mention(*match.span(), f"propose {' '.join(map(str, seats))}")
