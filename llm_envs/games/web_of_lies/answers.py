"""Finding the answers in a reply, in English or Chinese.

A reply has at most one reading, and the key plays no part in choosing it, so hedging gains nothing.
"""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice, pairwise

from llm_envs.games.web_of_lies.logic import Answer

_SPELLINGS = {
    Answer.YES: "yes|true|是|是的|真|真话|说真话|对",
    Answer.NO: "no|false|否|不是|不是的|不|假|假话|说假话|不对",
    Answer.UNKNOWN: (
        "unknown|undetermined|indeterminate|cannot be determined"
        "|未知|不确定|无法确定|不能确定|无法判断"
    ),
}
_MEANING = {word: answer for answer, words in _SPELLINGS.items() for word in words.split("|")}
_ANY_WORD = "|".join(sorted(_MEANING, key=len, reverse=True))
_WORD = re.compile(rf"(?:(?<![^\W_])|(?<=和))(?:{_ANY_WORD})(?:(?=和)|(?![^\W_]|['-]\w))")

# Each way of announcing the answer is replaced by one mark, so that the 是 of 答案是 is not a yes.
_MARK = "\N{OBJECT REPLACEMENT CHARACTER}"
_LABEL = re.compile(
    r"""(?<![a-z]) (?:answers?|move) (?:\ (?:to|for)\ [^.:\n]{1,50}?)? [*_"']{0,3}
            (?:\ (?:is|are|(?:would|will|should|must)\ be)\b | \ ?[:=] | \ -(?=\ ) | (?=\n))
      | \bfinal\ ?: | \\boxed | <(?:answer|solution)>
      | (?:答案|回答)(?:依次|分别|应该|应当|就)?[*_]{0,3}(?:[是为](?![,、])|\ ?:|(?=\s)) """,
    re.VERBOSE,
)
_LATEX = re.compile(r"\\(?:text\w*|math\w+|q?quad|[ ,;!()\[\]])")
_CONTEXT = 160
# A reply with more is a model stuck in a loop.
MOST_ANSWER_WORDS = 10_000

_DECOR = r"""[ \t*_`"'“”‘’「」【】<>\[\](){}$]{0,24}"""  # noqa: RUF001
_NUMBER = r"(?:\(?q?\d{1,3}[.):、]|第\d{1,3}题:?)"
# What may come before an item: a bullet, a number, and whom it is about.
_ITEM_HEAD = (
    rf"{_DECOR}(?:[-+•#>|]{{1,4}}{_DECOR})?{_NUMBER}?"
    rf"(?:[^\n:?,;{_MARK}]{{1,80}}(?:[:?|—→]| -))?{_DECOR}$"
)
_SAME_SENTENCE = r"(?:(?!\bso\b|therefore|thus|所以|因此)[^.!?。\n]|(?<=:)\n){0,100}$"
_STRAY_ITEM = r"(?!respectively)\w+(?: \w+)?"

# Between two answers of one list.
_JOINS = re.compile(
    rf"{_DECOR}(?:[,;、|]\s*{_DECOR}(?:{_MARK}{_DECOR})?)?(?:(?:and|和){_DECOR})?"
    rf"(?:{_NUMBER}{_DECOR})?|{_DECOR}[,;、] ?[\w ]{{1,40}}:{_DECOR}"
)

# Before a list.
_LABELLED = re.compile(
    rf"{_MARK}(?:{_DECOR}[:,]? ?(?:therefore|thus|as follows))?[\s:*_`$]{{0,24}}{_ITEM_HEAD}"
)
_OPENS_LINE = re.compile(_ITEM_HEAD)
_OPENS_SENTENCE = re.compile(
    rf"(?:^|[\n.!?。:])(?: ?(?:so|thus|therefore|hence|所以|因此),?)?{_DECOR}$"
)
_EMPHASISED = re.compile(r"(?:\*\*|__|[<\[【`])[ \"']?$")
_REJECTED = re.compile(rf"(?:\bor|/|或者?|还是|\bnot|n't)(?: maybe| perhaps| be)?{_DECOR}$")
_STRAY_BEFORE = re.compile(rf"(?:{_MARK}|\*\*){_DECOR}{_STRAY_ITEM}[*_]{{0,2}}[,、]{_DECOR}$")
_QUOTED = re.compile(
    rf"(?:\bexample|\be\.g\.|\bsuch as|\bfor instance|例如|比如|示例|形如){_SAME_SENTENCE}"
    rf"""|\w ?["“](?:the )?{_MARK}{_DECOR}$"""
)
_FORMAT = re.compile(rf"(?:\bformat|\blike|\basked|格式|要求){_SAME_SENTENCE}")

# After a list.
_ENDS_SENTENCE = re.compile(rf"{_DECOR}(?:[.!。\n]|$)")
_RUNS_ON = re.compile(r" (?!because|since|as\b|for\b|or\b|respectively)[a-z]|,? i\b|\?")
_ALTERNATIVE = re.compile(
    rf"{_DECOR},? ?(?:or|/|或者?|还是)(?: maybe| perhaps| possibly)?{_DECOR}(?:{_ANY_WORD})"
)
_STRAY_AFTER = re.compile(
    rf"(?:[,、] ?|\*\*[,、] ?\*\*){_STRAY_ITEM}"
    rf"(?:\*\*|[}}>\]]|[,、] ?(?:{_ANY_WORD})\b|(?P<prose>\.?$|[,。\n]))"
)

# Anywhere.
_REFUSAL = re.compile(
    r"\bi (?:cannot|can't|won't|am unable)|\bi'm unable|我(?:无法|不能)|无法[回解]答"
)
_CORRECTION = re.compile(r"\bwait|actually|correction|mistake|misread|oops|等等|更正|错了")


class _Voice(IntEnum):
    IN_PASSING = 0
    SET_APART = 1
    LABELLED = 2


@dataclass
class _List:
    start: int
    end: int
    answers: list[Answer]
    voice: _Voice = _Voice.IN_PASSING
    doubtful: bool = False
    """It is hedged, or has an item that is not an answer."""


def find_answers(reply: str, wanted: int) -> list[Answer]:
    """The answers that the reply settles on, which may be too few or too many, or none."""
    if bare := read_key(reply):
        return bare
    text = unicodedata.normalize("NFKC", reply).lower().replace("\r", "")
    text = _LABEL.sub(f"{_MARK} ", _LATEX.sub(" ", text))
    refuses = bool(_REFUSAL.search(text))
    lists = [each for each in _inline_lists(text) if _stands(text, each, refuses)]
    lists = [each for each in _join_lines(text, lists) if each.voice]
    if not lists:
        return []
    top = max(each.voice for each in lists)
    loudest = [each for each in lists if each.voice == top]
    last = loudest[-1]
    if wanted > 1:
        whole = [each for each in lists if len(each.answers) == wanted]
        if whole and _replaces(text, whole[-1], last, wanted):
            last = whole[-1]
        if len(last.answers) == 1 and _one_per_question(text, loudest, wanted):
            return [each.answers[0] for each in loudest]
    elif top != _Voice.LABELLED and len({tuple(each.answers) for each in loudest}) > 1:
        return last.answers if _is_last_line(text, last) and not last.doubtful else []
    return [] if last.doubtful else last.answers


def read_key(key: str) -> list[Answer]:
    """The answers in a text that holds nothing else, such as a dataset's key; or none."""
    words = re.split(r"[,;、.。]", unicodedata.normalize("NFKC", key).lower().rstrip(" \r\n*.。"))
    words = [word.strip(" \t\r\n*") for word in words]
    return [_MEANING[word] for word in words] if all(word in _MEANING for word in words) else []


def _inline_lists(text: str) -> list[_List]:
    lists: list[_List] = []
    words = list(islice(_WORD.finditer(text), MOST_ANSWER_WORDS + 1))
    for word in words if len(words) <= MOST_ANSWER_WORDS else ():
        if (
            lists
            and _JOINS.fullmatch(text, lists[-1].end, word.start())
            and not _runs_on(text, word)
        ):
            lists[-1].answers.append(_MEANING[word[0]])
            lists[-1].end = word.end()
        else:
            lists.append(_List(*word.span(), [_MEANING[word[0]]]))
    return lists


def _runs_on(text: str, word: re.Match[str]) -> bool:
    """As the second word of "yes, no doubt" does."""
    return word[0] == "no" and text.startswith((" doubt", " one", " idea", " wait"), word.end())


def _before(text: str, found: _List) -> str:
    return text[max(0, found.start - _CONTEXT) : found.start]


def _stands(text: str, found: _List, refuses: bool) -> bool:
    """Rank the list, unless its author only quotes it, rejects it or goes on with a sentence."""
    before, several = _before(text, found), len(found.answers) > 1
    after = text[found.end : found.end + _CONTEXT]
    if _QUOTED.search(before) or (refuses and _FORMAT.search(before)):
        return False
    if _REJECTED.search(before[-40:]) or (not several and _RUNS_ON.match(after)):
        return False
    ends = _ENDS_SENTENCE.match(after)
    if _LABELLED.search(before):
        found.voice = _Voice.LABELLED
    elif (
        _EMPHASISED.search(before[-3:])
        or not found.start
        or (ends and (several or _OPENS_SENTENCE.search(before[-40:])))
    ):
        found.voice = _Voice.SET_APART
    stray = _STRAY_AFTER.match(after)
    # After a single answer, a comma may begin an explanation.
    found.doubtful = bool(
        _ALTERNATIVE.match(after)
        or (stray and (several or stray["prose"] is None))
        or (several and _STRAY_BEFORE.search(before))
    )
    return True


def _join_lines(text: str, lists: list[_List]) -> list[_List]:
    """Make one list of single answers that head lines in a row."""
    joined: list[_List] = []
    continues, reached = False, 0
    for found in lists:
        gap, reached = text[reached : found.start], found.end
        line = _before(text, found).rpartition("\n")[2]
        is_item = len(found.answers) == 1 and bool(_OPENS_LINE.fullmatch(line))
        if continues and "\n" not in gap and not found.voice:
            continue
        if is_item and continues and _on_next_line(gap):
            last = joined[-1]
            last.answers += found.answers
            last.end, last.voice = found.end, max(last.voice, _Voice.SET_APART)
            last.doubtful |= found.doubtful
        else:
            joined.append(found)
            continues = len(found.answers) == 1 and (is_item or found.voice == _Voice.LABELLED)
    return joined


def _replaces(text: str, later: _List, earlier: _List, wanted: int) -> bool:
    """An unlabelled list after the answer may be a correction, or just part of an explanation."""
    return later.start > earlier.start and bool(
        len(earlier.answers) != wanted or _CORRECTION.search(text, earlier.end, later.start)
    )


def _on_next_line(gap: str) -> bool:
    lines = gap.split("\n")
    return len(lines) > 1 and not "".join(lines[1:-1]).strip()


def _is_last_line(text: str, found: _List) -> bool:
    return "\n" in text[: found.start] and "\n" not in text[found.end :].strip()


def _one_per_question(text: str, lists: list[_List], wanted: int) -> bool:
    """Whether each question has a passage of its own, with a single answer."""
    return (
        len(lists) == wanted
        and all(len(each.answers) == 1 and not each.doubtful for each in lists)
        and all("\n" in text[one.end : other.start] for one, other in pairwise(lists))
    )
