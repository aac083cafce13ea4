"""Finding Secret Hitler's moves in a reply, in the words of either theme.

Each is given its classic name in lower case.
"""

import re
from collections.abc import Iterator

from llm_envs.core.wording import Mention
from llm_envs.games.secret_hitler.state import PARTIES, Phase, hand_name
from llm_envs.games.social.parse import FLAGS, LINK, SeatMoves, WordMoves, remarks

_VOTES = WordMoves(
    rf"(?:(?:vot(?:e|ing)|say){LINK}(?:to\ )?)?",
    {
        "ja": r"ja|aye|yes|approve|support|vote\ (?:for|in\ favou?r\ of)(?=\ th)",
        "nein": r"nein|nay|no|reject|oppose|vot(?:e|ing)\ against",
    },
    r"(?:\ (?:on\ |for\ |to\ )?th(?:e|is)\ (?:government|pair|ticket|nomination|proposal))?",
)
_VETO_ANSWERS = WordMoves(
    "",
    {
        "accept veto": r"accept|approve|allow|(?:agree|consent)(?:\ to|\ with)?|yes|ja",
        "reject veto": r"reject|refuse|deny|decline|no|nein",
    },
    r"(?:[ _](?:(?:the|this|your|their)\ )?veto)?",
)
_VETO = re.compile(r"\b(?:(?:ask\ for|request|propose|call\ for)\ (?:an?\ |the\ )?)?veto\b", FLAGS)
_SEAT_MOVES = SeatMoves(
    {
        "nominate": r"nominat(?:e|ing|ion)|nominee|(?:chancellor|deputy)(?=:|\ is|\ will)",
        "investigate": r"investigat(?:e|ing|ion)|inspect(?:ing)?",
        "special election": r"""appoint(?:ing)?|(?:call\ an?\ )?special[ _-]elect(?:ion)?
            (?:\ (?:for|on|with|to))?""",
        "execute": r"execut(?:e|ing|ion)|remov(?:e|ing)|kill|shoot|eliminate",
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
    # "I choose the Liberal" may mean to keep it, so a card without a verb must open its line.
    rf"""(?:\b(?:(?P<discard>discard(?:ing)?)|(?P<enact>enact(?:ing)?|plac(?:e|ing)|play)){LINK}
        | ^ | (?<=[:\ufffc]\ ))
        (?:(?:an?|the|one|1|my)\ (?:of\ (?:the|my)\ (?:two\ )?)?)?{_CARD}""",
    FLAGS,
)

# "I drew FFL" is no claim: it may be the private truth before a lie.
_CLAIMING = rf"""(?:claim(?:ing)?|report|announce|say|tell\ (?:them|the\ table)){LINK}
    (?:that\ )?(?:(?:I|it|to\ have)\ )?(?:(?:drew|drawn|received|got|saw|seen|found|had|was)\ )?"""
_COUNTS = {"no": 0, "zero": 0, "a": 1, "one": 1, "two": 2, "both": 2, "three": 3}
_GROUP = rf"""(?:(?:({"|".join(_COUNTS)})\ |(\d)\ ?x?\ ?)?
    ({_PARTY}|[FLPB](?=[FLPB]{{0,5}}(?![a-z])))
    (?:\ (?:polic(?:y|ies)|cards?|tiles?))?)"""
_GROUPS = re.compile(rf"(?:\band\ )?{_GROUP}", FLAGS)
_HAND = re.compile(
    rf"""(?<![\w'])(?:{_CLAIMING})?
    (?P<cards>{_GROUP}(?:(?:,?\ and\ |[,/+-]?\ ?){_GROUP}){{0,5}})(?![a-z])""",
    FLAGS,
)
_FINDINGS = WordMoves(
    rf"(?:{_CLAIMING}(?:(?:(?:player[_ ]?)?\d|they|s?he)\ (?:is|are)\ )?(?:a\ )?)?",
    {"claim fascist": "fascist|purple", "claim liberal": "liberal|blue"},
)


def find(text: str, phase: int) -> Iterator[Mention]:
    """The mentions of moves that belong to `phase`."""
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
        return _FINDINGS.find(text)
    return _hands(text)


def _party(word: str) -> str:
    return PARTIES[word[0].lower() in "lb"]


def _cards(text: str, phase: int) -> Iterator[Mention]:
    asked = "discard" if phase == Phase.DISCARD else "enact"
    matches = list(_CARD_MOVE.finditer(text))
    is_asked = any(match[asked] for match in matches)
    for match in matches:
        verb = "discard" if match["discard"] else "enact" if match["enact"] else asked
        # In "discard F and enact L" the other verb only explains. Alone, it is a wrong move.
        if verb == asked or not is_asked:
            yield Mention(*match.span(), f"{verb} {_party(match['party'])}")
    if phase == Phase.ENACTMENT:
        yield from (Mention(*match.span(), "veto") for match in _VETO.finditer(text))


def _hands(text: str) -> Iterator[Mention]:
    for match in _HAND.finditer(text):
        cards = dict.fromkeys(PARTIES, 0)
        for word, digit, party in _GROUPS.findall(match["cards"]):
            cards[_party(party)] += int(digit or _COUNTS.get(word.lower(), 1))
        if (size := sum(cards.values())) > 1:
            yield Mention(*match.span(), f"claim {hand_name(cards['liberal'], size).lower()}")
