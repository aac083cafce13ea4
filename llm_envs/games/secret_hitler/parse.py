"""Finding Secret Hitler's moves in a reply, in the words of either theme.

Each is given its classic name in lower case.
"""

import re
from collections.abc import Iterator

from llm_envs.core.wording import Mention
from llm_envs.games.secret_hitler.state import PARTIES, Phase, hand_name
from llm_envs.games.social.parse import (
    ALONE_AFTER,
    ALONE_BEFORE,
    FLAGS,
    MARKUP,
    Choices,
    SeatMoves,
    remarks,
)

_VOTES = Choices(
    r"vot(?:e|ing)(?:\ is|\ will\ be)?|say",
    plain={
        "ja": r"ja|aye|(?:approve|support|vote\ (?:for|in\ favou?r\ of))(?=\ th(?:e|is)\ "
        r"(?:gov|pair|ticket|nomin|propos))",
        "nein": r"nein|nay|(?:reject|oppose)(?=\ th(?:e|is)\ (?:gov|pair|ticket|nomin|propos))"
        r"|vot(?:e|ing)\ against",
    },
    everyday={"ja": "yes|approve", "nein": "no|reject"},
)
_THE_VETO = r"[ _](?:(?:the|this|your|their)\ )?veto"
_VETO_ANSWERS = Choices(
    "I",
    plain={
        "accept veto": rf"(?:accept|approve|allow|(?:agree|consent)\ (?:to|with)){_THE_VETO}",
        "reject veto": rf"(?:reject|refuse|deny|decline){_THE_VETO}",
    },
    everyday={
        "accept veto": r"(?:accept|agree|yes|ja)(?!\ (?:that|with))",
        "reject veto": r"(?:reject|refuse|decline|no|nein)(?!\ (?:to|longer))",
    },
)
_VETO = re.compile(
    r"""(?<!accept\ )(?<!reject\ )\b(?:(?:ask\ for|request|propose|call\ for|use)\ (?:an?\ |the\ )?
        | (?<!the\ )(?<!my\ ))veto\b""",
    FLAGS,
)
_SEAT_MOVES = SeatMoves(
    {
        "nominate": r"nominat(?:e|ing|ion)|(?:nominee|chancellor|deputy)(?:\ is|\ will\ be|(?=:))",
        "investigate": r"investigat(?:e|ing)|inspect(?:ing)?",
        "special election": r"""appoint(?:ing)?|(?:call\ an?\ )?special[ _-]elect(?:ion)?
            (?:\ (?:for|on|with|to))?""",
        "execute": r"execut(?:e|ing)|remov(?:e|ing)|kill|shoot|eliminate",
    }
)
_ASKED: dict[int, str] = {
    Phase.NOMINATION: "nominate",
    Phase.INVESTIGATION: "investigate",
    Phase.SPECIAL_ELECTION: "special election",
    Phase.EXECUTION: "execute",
}

_PARTY = r"(?:fascist|liberal|purple|blue)s?"
_CARD = rf"(?P<party>{_PARTY}|[FLPB])(?![a-z])(?:\ (?:polic(?:y|ies)|cards?|tiles?))?"
_CARD_MOVE = re.compile(
    rf"""\b(?:(?P<discard>discard(?:ing)?)|enact(?:ing)?|plac(?:e|ing)|play){MARKUP}:?[ _]?
        (?:(?:an?|the|one|1|my)\ (?:of\ (?:the|my)\ (?:two\ )?)?)?{MARKUP}{_CARD}""",
    FLAGS,
)
_BARE_CARD = re.compile(rf"{ALONE_BEFORE}(?:(?:an?|the)\ )?{_CARD}{ALONE_AFTER}", FLAGS)

_CLAIMING = rf"""\b(?:claim(?:ing)?|report|say|tell\ (?:them|the\ table)){MARKUP}:?[ _]?(?:that\ )?
    (?:(?:I|to\ have)\ )?(?:(?:drew|drawn|received|got|saw|seen|found|had)\ )?{MARKUP}"""
_LYING = re.compile(r"\b(?:lie|lying|bluff\w*|pretend\w*|hide|cover)\b", FLAGS)
_COUNTS = {"no": 0, "zero": 0, "a": 1, "one": 1, "two": 2, "both": 2, "three": 3}
_GROUP = rf"""(?:(?:({"|".join(_COUNTS)})\ |(\d)\ ?x?\ ?)?({_PARTY}|[FLPB](?=[FLPB]*(?![a-z])))
    (?:\ (?:polic(?:y|ies)|cards?|tiles?))?)"""
_GROUPS = re.compile(rf"(?:\band\ )?{_GROUP}", FLAGS)
_HAND = re.compile(
    rf"""(?:(?P<claimed>{_CLAIMING})|(?P<stated>\b(?:drew|received|got|saw)\ {MARKUP})
    | {ALONE_BEFORE})
    (?P<cards>{_GROUP}(?:['"]?(?:,?\ and\ |[,/+-]?\ ?)['"]?{_GROUP}){{0,5}})(?![a-z])""",
    FLAGS,
)
_SUBJECT = r"(?:(?:player[_ ]?)?\d|they|s?he)\ (?:is|are)\ "
_FOUND = re.compile(
    rf"""(?:(?P<claimed>{_CLAIMING})(?:{_SUBJECT})?|{ALONE_BEFORE}(?P<stated>{_SUBJECT})?)
    (?:a\ )?{MARKUP}(?P<party>{_PARTY})\b(?<!s)(?!\ [a-z]+s\b)""",
    FLAGS,
)


def find(text: str, phase: int) -> Iterator[Mention]:
    if phase == Phase.DISCUSSION:
        return remarks(text)
    if phase == Phase.VOTE:
        return _VOTES.find(text)
    if phase == Phase.VETO:
        return _VETO_ANSWERS.find(text)
    if phase in _ASKED:
        return _SEAT_MOVES.find(text, _ASKED[phase])
    if phase in (Phase.DISCARD, Phase.ENACTMENT):
        return _cards(text, phase)
    if phase == Phase.PARTY_CLAIM:
        return (Mention(*m.span(), f"claim {_party(m['party'])}") for m in _claims(_FOUND, text))
    return _hands(text)


def _party(word: str) -> str:
    return PARTIES[word[0].lower() in "lb"]


def _cards(text: str, phase: int) -> Iterator[Mention]:
    asked = "discard" if phase == Phase.DISCARD else "enact"
    named = [("discard" if m["discard"] else "enact", m) for m in _CARD_MOVE.finditer(text)]
    # In "discard F and enact L" the other verb only explains. Alone, it is a wrong move.
    named = [(verb, match) for verb, match in named if verb == asked] or named
    for verb, match in (*named, *((asked, match) for match in _BARE_CARD.finditer(text))):
        yield Mention(*match.span(), f"{verb} {_party(match['party'])}")
    if phase == Phase.ENACTMENT:
        yield from (Mention(*match.span(), "veto") for match in _VETO.finditer(text))


def _claims(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """A statement such as "I drew FFL" is the claim only if the reply plans no other."""
    matches = list(pattern.finditer(text))
    if _LYING.search(text) or any(match["claimed"] for match in matches):
        return [match for match in matches if not match["stated"]]
    return matches


def _hands(text: str) -> Iterator[Mention]:
    for match in _claims(_HAND, text):
        cards = dict.fromkeys(PARTIES, 0)
        for word, digit, party in _GROUPS.findall(match["cards"]):
            cards[_party(party)] += int(digit or _COUNTS.get(word.lower(), 1))
        if (size := sum(cards.values())) > 1:
            yield Mention(*match.span(), f"claim {hand_name(cards['liberal'], size).lower()}")
