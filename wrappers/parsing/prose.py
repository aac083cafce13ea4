"""Which of the moves that a text mentions is the one that its author is making.

The choice rests on the wording alone. Legality plays no part, so that a reply is never credited
with a move just because its other candidates were illegal.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from llm_envs.core.errors import InvalidReply
from llm_envs.core.wording import Mention

FINAL_LABEL = "Final move:"
_CONTEXT = 120


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.VERBOSE | re.IGNORECASE)


_JOINED = _pattern(r"""[ \t*`'"\[\]()]* [,/&]? \ * (?:(?:n?or|and)\b (?:\ maybe|\ perhaps)?)?
    [ \t*`'"\[\]()]*""")
_SENTENCE_BREAK = re.compile(r"[.!?;](?<!e\.g\.)(?:\s|$)|。|(?<![:=*\s])[ \t]*\n")
_CLAUSE_BREAK = _pattern(r"[,:(—] | \ -\  | \b(?:but|so|and|because|since|therefore|thus|then)\b")

_FINAL = _pattern(r"""\bfinal(?:\ \w+)?\W{0,3}(?::|\bis\b) | \\boxed\{ | <(?:answer|move|action)>
    | 答案""")
_LABEL = _pattern(r"""(?<!last\ )(?<!previous\ )(?<!prior\ )(?<!their\ )(?<!'s\ )
    \b(?:move|action|answer|shot|target|choice|decision|attack|fire|guess)[*_"']{0,3}\ ?[:=]""")
_INTENT = _pattern(r"""
    (?: \b(?:fir(?:e|ing)|shoot(?:ing)?|attack(?:ing)?|target(?:ing)?|aim(?:ing)?|strike|try(?:ing)?
           |choos(?:e|ing)|pick(?:ing)?|select(?:ing)?|play(?:ing)?|guess|go(?:ing)?)
          (?:\ (?:at|on|for|with|to))?
      | \b(?:move|choice|answer|shot|target|pick|guess|action|decision)\ (?:is|will\ be)(?:\ to)?
      | (?:\bwill|'ll|\blet's|\blet\ me|\bgoing\ to|\bdecide\ to)(?:\ (?:just|now|hit|take))*
      | \bI(?:\ just)? | \bI'm | \bI\ am | 选择 | 攻击
    ) (?:\ (?:the\ )?(?:cell|space|square|position|number|coordinates?))? [\s*_`'"\[(【#:]*$""")
_PREFERRED = _pattern(r"""[*_`'"\])]*\ (?:it\ is\b
    | (?:is|seems|looks)\ (?:like\ )?(?:my|(?:the\ )?best)\b)""")
_FILLER = _pattern(r"""(?:[\s*_`'"\[(【{$:,>#] | \\\w+ | \b(?:so|ok|okay|therefore|thus
    |actually|wait|no|correction|on\ second\ thoughts?|scratch\ that)\b)*""")
_ENDS_SENTENCE = re.compile(r"""[ \t*_`'"\])】}$]*(?:[.!。](?:\s|$)|\n|$)""")
_EMPHASIS = re.compile(r"(?:\*\*|[\[【`])\s?$")
_CORRECTION = _pattern(r"""(?:^|[.!?\n—])\W{0,3}
    (?:actually|wait|no,|correction|on\ second\ thought|scratch\ that)""")

_REJECTED = _pattern(r"""
    (?: (?<!why\ )\bnot | n't | \b(?:never|cannot|avoid\w*|instead\ of|than|except|skip\w*|without
        |against|rules?\ out|ruled\ out|already|no\ (?:need|reason|point|way)) )
    (?:\ [\w']+){0,6} \W*$
    | \bno\ $ | 不[^,]{0,2}$""")
_CARRIES_ON = _pattern(r"\ n?or\b")
_BACKGROUND = _pattern(r"""
    (?: \b(?:(?:I|we|have|had|'ve)(?:\ just)?\ hit | (?:hits?|miss(?:es)?)\ (?:at|on|in) | hits
           | missed | fired | tried | attacked | sank | sunk
           | (?:last|previous|earlier|prior)\ \w+(?:\ was)? | was | were
           | (?:next|adjacent|close)\ to | from | beside | near | around | above | below | between
           | (?:left|right|north|south|east|west|neighbou?rs?)\ of
           | e\.g\. | for\ example | such\ as
           | (?:they|he|she|you|opponent|player_\d+)(?:\ (?:will|would|could|might|may|just))? )
    ) (?:\ (?:at|on|in))? (?:\ (?:the\ )?(?:cell|space|square)s?)? [\s*_`'"\[(:,]*$""")
_DISMISSED = _pattern(r"""[*_`'"\])]*\ (?:
      (?:is|are|would\ be|looks?|seems?)\ (?:\w+\ )?
        (?:not|already|weak|bad|poor|unlikely|taken|wrong|illegal|out|a\ (?:hit|miss|mistake|waste))
    | was | were | isn't | won't | missed | hit | miss | sank )\b""")
_CONDITIONAL = _pattern(r"\b(?:if|unless|otherwise|next\ (?:turn|time)|after\ that|later)\b")


class _Voice(IntEnum):
    MENTIONED = 0
    EMPHASISED = 1
    DECLARED = 2


@dataclass
class _Candidate:
    """One mention, or a list such as "A1 or B2"."""

    start: int
    end: int
    names: list[str]
    gap: int
    """The distance from the candidate before."""
    label: int = 0
    voice: _Voice = _Voice.MENTIONED


def chosen(text: str, mentions: Iterable[Mention]) -> str:
    """The name of the move that `text` makes, or InvalidReply."""
    listed = _listed(text, mentions)
    if len(listed) == 1 and _is_all_of(text, listed[0]):
        return _only_name(listed)
    candidates = [each for each in listed if _stands(text, each)]
    if candidates and (corrected := _after_correction(text, candidates)):
        candidates = corrected
    best = max(((each.label, each.voice) for each in candidates), default=None)
    # Beside "Move: <nothing usable>", a passing mention is not the move.
    if best is None or (best == (0, _Voice.MENTIONED) and _label_level(text)):
        raise InvalidReply("No move was found in the reply.")
    top = [each for each in candidates if (each.label, each.voice) == best]
    return _only_name(top)


def _is_all_of(text: str, candidate: _Candidate) -> bool:
    """The usual reply, with no wording to weigh."""
    rest = text[: candidate.start] + text[candidate.end :]
    return rest.strip(". \n") in ("", FINAL_LABEL)


def _only_name(candidates: list[_Candidate]) -> str:
    names = list(dict.fromkeys(name for each in candidates for name in each.names))
    if len(names) > 1:
        shown = ", ".join(name[:24] for name in names[:4])
        raise InvalidReply(f"The reply names more than one move ({shown}); give exactly one.")
    return names[0]


def _listed(text: str, mentions: Iterable[Mention]) -> list[_Candidate]:
    candidates: list[_Candidate] = []
    for start, end, name in mentions:
        last = candidates[-1] if candidates else None
        if last and start - last.end < 20 and _JOINED.fullmatch(text, last.end, start):
            last.names.append(name)
            last.end = end
        else:
            candidates.append(_Candidate(start, end, [name], start - (last.end if last else 0)))
    return candidates


def _stands(text: str, candidate: _Candidate) -> bool:
    """Rank the candidate, unless its author rejects it or only refers to it."""
    sentence = _SENTENCE_BREAK.split(text[max(0, candidate.start - _CONTEXT) : candidate.start])[-1]
    # A "not" is used up by the first move after it, unless "or" carries it on.
    clause = _CLAUSE_BREAK.split(sentence)[-1]
    if not _CARRIES_ON.match(text, candidate.start - candidate.gap):
        clause = clause[-candidate.gap :]
    after = text[candidate.end : candidate.end + _CONTEXT]
    if _REJECTED.search(clause) or _BACKGROUND.search(sentence[-50:]):
        return False
    label = _LABEL.search(sentence) or _FINAL.search(sentence)
    if _CONDITIONAL.search(sentence, label.end() if label else 0):
        return False
    candidate.label = _label_level(sentence)
    opens = _FILLER.fullmatch(sentence, label.end() if label else 0)
    if _INTENT.search(sentence[-50:]) or (opens and (label or _ENDS_SENTENCE.match(after))):
        candidate.voice = _Voice.DECLARED
    elif _DISMISSED.match(after):
        return False
    elif _EMPHASIS.search(sentence) or _PREFERRED.match(after):
        candidate.voice = _Voice.EMPHASISED
    return True


def _label_level(text: str) -> int:
    return 2 if _FINAL.search(text) else 1 if _LABEL.search(text) else 0


def _after_correction(text: str, candidates: list[_Candidate]) -> list[_Candidate]:
    """What follows the last "Actually" that has a candidate on each side."""
    cues = list(_CORRECTION.finditer(text, candidates[0].end, candidates[-1].start))
    later = [each for each in candidates if cues and each.start >= cues[-1].end()]
    if later and all(each.voice != _Voice.DECLARED and not each.label for each in later):
        _only_name(candidates)  # A doubt that settles on nothing leaves the choice open.
    return later
