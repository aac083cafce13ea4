"""Finding Avalon's moves in a reply."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from llm_envs.core.wording import Mention
from llm_envs.games.avalon.state import ROLE_NAMES, Phase
from llm_envs.games.social.parse import FLAGS, LINK, WHO, SeatMoves, WordMoves, remarks, role_claims

_VOTES = WordMoves(
    rf"(?:vot(?:e|ing){LINK}(?:to\ )?)?",
    {
        "approve": r"approv(?:e|ing)|yes|accept|support|vote\ (?:for|in\ favou?r\ of)(?=\ th)",
        "reject": r"reject(?:ing)?|no|disapprove|oppose|vot(?:e|ing)\ against",
    },
    r"(?:\ (?:on\ )?th(?:e|is)\ (?:proposed\ )?(?:team|proposal))?",
)
_CARDS = WordMoves(
    rf"(?:(?:play(?:ing)?|vot(?:e|ing)|submit|card){LINK}(?:(?:an?|the|my|to)\ )?)?",
    {"success": "success|succeed|pass|support", "fail": "fail(?:ure|ing)?|sabotage"},
    r"(?:\ (?:on\ )?th(?:e|is)\ (?:quest|mission))?",
)
_TARGETS = SeatMoves({"assassinate": r"assassinat(?:e|ing|ion)|kill|shoot|name|target"})
_CLAIMS = role_claims({role: role for role in ROLE_NAMES} | {"servant": r"(?:loyal\ )?servant"})

_MEMBER = rf"(?:(?:{WHO})?-?\d{{1,9}}(?![a-z\d%]|\.\d)|(?:myself|me)\b)(?:\ \((?:me|myself)\))?"
_AND = r"(?:,?\ (?:and|&|\+|with|plus)\ |[,+&]\ ?|\ )"
_PROPOSAL = re.compile(
    rf"""(?<![\w.-])(?:(?:propos(?:e|ing|al)|send(?:ing)?|nominate|team){LINK}
          (?:(?:(?:an?|the|this)\ )?team(?:\ (?:of|with))?[:=]?\ )?(?:\w+\ players:\ )?)?
        (?:(?:players|seats)\ )?(?P<team>{_MEMBER}(?:{_AND}{_MEMBER}){{1,11}})
        (?:\ for\ th(?:e|is)\ (?:quest|mission|team))?""",
    FLAGS,
)
_SEAT_OR_SELF = re.compile(r"(?<![a-z_])-\d+|\d+|(?<!\d\ \()\b(?:myself|me)\b", FLAGS)


def find(text: str, phase: int, own_seat: int) -> Iterable[Mention]:
    """The mentions of moves that belong to `phase`."""
    if phase == Phase.DISCUSSION:
        return chain(remarks(text), _CLAIMS.find(text))
    if phase == Phase.CONFERENCE:
        return remarks(text)
    if phase == Phase.VOTE:
        return _VOTES.find(text)
    if phase == Phase.QUEST:
        return _CARDS.find(text)
    if phase == Phase.PROPOSAL:
        return _teams(text, own_seat)
    return _TARGETS.find(text, "assassinate")


def _teams(text: str, own_seat: int) -> Iterator[Mention]:
    for match in _PROPOSAL.finditer(text):
        words = _SEAT_OR_SELF.findall(match["team"])
        seats = sorted(own_seat if word.isalpha() else int(word) for word in words)
        yield Mention(*match.span(), f"propose {' '.join(map(str, seats))}")
