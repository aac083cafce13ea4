"""Finding lists of answers in a reply, in English or Chinese.

The key plays no part in reading a reply, so hedging gains nothing.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from llm_envs.core.errors import UsageError
from llm_envs.core.wording import MOST_MENTIONS, Mention
from llm_envs.games.web_of_lies.logic import Answer, canonical
from llm_envs.games.web_of_lies.reader import read

_SPELLINGS = {
    Answer.YES: "yes|true|是|是的|真|真话|说真话|对",
    Answer.NO: "no|false|否|不是|不是的|不|假|假话|说假话|不对",
    Answer.UNKNOWN: (
        "unknown|undetermined|indeterminate|cannot be determined"
        "|未知|不确定|无法确定|不能确定|无法判断"
    ),
}
_MEANING = {word: answer for answer, words in _SPELLINGS.items() for word in words.split("|")}
_WORD = rf"(?:{'|'.join(sorted(_MEANING, key=len, reverse=True))})(?:(?=和)|(?![^\W_]|['-]\w))"
_LIES = r"lies|is lying|is a liar|(?:does|is)(?: not|n't) (?:tell(?:ing)?|truthful)"
_VERDICT = rf"(?:(?P<lies>{_LIES})|tells|is\ telling|is\ truthful)(?:\ the\ truth)?\b"
_ITEM = re.compile(rf"(?<![^\W和])(?:(?P<word>{_WORD})|(?<=\w\ ){_VERDICT})", re.IGNORECASE)
# What may come before an item: a bullet, a number, a label, and whom it is about.
_HEAD = re.compile(
    r"""[-|\ ]*(?:and\ |和)?(?P<label>(?:[\w\ ]*answers?(?:\ is|\ are|:)+|boxed:)\ )?
    (?P<item>(?:\(?q?\d{1,3}[.):|、\ ]+|第\d{1,3}题:?)?
      (?:(?P<subject>[^:?.]{1,80}?)(?P<link>\ ?[:?|—→=(]|\ -|\ (?=\Z)))?)\ ?""",
    re.VERBOSE | re.IGNORECASE,
)
_COMMA = re.compile(r"[,;、。\n]|[.!](?<!\d.) ")
_SAME_LINE = re.compile(r" ?(?:(?:\([^()\n]*)?\))?(?:[,;、。.] ?)?")
_NEXT_LINE = re.compile(r"[^\n]*\n\n?")
_STRAY = re.compile(rf"[,、] ?\w+(?: \w+)?[,、] ?{_WORD}", re.IGNORECASE)
_HEADING = re.compile(r"^\|.*\n\|[-|: ]+\n\| ?\Z", re.MULTILINE)
_ASKS_ABOUT_LYING = re.compile(r"(?!.*(?:truth|honest|真)).*(?:\bl(?:ie|ying|iar)|假|谎)", re.I)


class _Item(NamedTuple):
    start: int
    end: int
    answer: Answer
    subject: str
    opens_line: bool
    is_labelled: bool
    is_verdict: bool
    """It is a sentence, such as "Ada lies", and not an answer word."""
    echo: str = ""
    """Other words that may tell whom it is about."""


def read_key(key: str) -> list[Answer]:
    """The answers in a text that holds nothing else, such as a dataset's key; or none."""
    words = re.split(r"[,;、.。]", unicodedata.normalize("NFKC", key).lower().rstrip(" \r\n*.。"))
    words = [word.strip(" \t\r\n*") for word in words]
    return [_MEANING[word] for word in words] if all(word in _MEANING for word in words) else []


def find(text: str, wanted: int, puzzle: str) -> list[Mention]:
    """The lists of `wanted` answers, or failing those, the others. `puzzle` may be unknown: ""."""
    lists = list(_lists(text))
    labelled = [items[0] for items in lists if len(items) == 1 and items[0].is_labelled]
    if 1 < wanted == len(labelled) and all(len(items) == 1 for items in lists):
        # Each question has a passage and an answer of its own, unless one corrects another.
        passages = text[labelled[0].end : labelled[-1].start].lower()
        if "\n" in passages and not re.search("wait|actually|final|mistake", passages):
            starts = [0, *(item.end for item in labelled)]
            lists = [
                [
                    e._replace(echo=text[at : e.start])
                    for at, e in zip(starts, labelled, strict=False)
                ]
            ]
    ordered = [(items, _in_order(items, wanted, puzzle)) for items in lists]
    found = []
    for items, answers in [each for each in ordered if len(each[1]) == wanted] or ordered:
        start, end = items[0].start, items[-1].end
        heading = _HEADING.search(text, max(0, start - 200), start)
        is_inverted = heading and _ASKS_ABOUT_LYING.match(heading[0])
        if answers and not is_inverted and not _STRAY.match(text, end):
            is_list = len(items) > 1 and not items[0].is_verdict
            found.append(Mention(start, end, canonical(answers), is_list))
    return found


def details(fields: Mapping[str, Any]) -> str:
    """The answers that a JSON object gives under people's names."""
    named = (
        (key, str(value)) for key, value in fields.items() if not re.search("answer|move", key)
    )
    return ", ".join(
        f"{key.replace('_', ' ')}: {word}" for key, word in named if word.lower() in _MEANING
    )


def _lists(text: str) -> Iterator[list[_Item]]:
    items: list[_Item] = []
    reached = 0
    matches = list(islice(_ITEM.finditer(text), MOST_MENTIONS + 1))
    for match in matches if len(matches) <= MOST_MENTIONS else ():
        first = max(reached, match.start() - 120, text.rfind("\n", reached, match.start()))
        at = max([first, *(cut.end() for cut in _COMMA.finditer(text, first, match.start()))])
        item, reached = _item(match, at), match.end()
        last = items[-1] if items else None
        gap = text[last.end : min(at, last.end + 300)] if last else ""
        if last and item and _continues(last, item, gap):
            items.append(item)
        elif last and item and item.is_verdict and gap == ",":
            # "No, Noah lies" is one answer.
            if item.answer == last.answer and not last.subject:
                items[-1] = last._replace(end=item.end, echo=item.subject)
        elif last and last.opens_line and last.subject and "\n" not in gap:
            continue  # It only explains the answer that opens its line.
        elif match["word"] or (item and item.is_labelled):
            if items:
                yield items
            answer = _MEANING.get((match["word"] or "").lower(), Answer.NO)
            items = [item or _Item(*match.span(), answer, "", False, False, False)]
    if items:
        yield items


def _item(match: re.Match[str], at: int) -> _Item | None:
    """The item that ends with `match`, if the text from `at` is a head for it."""
    head = _HEAD.fullmatch(match.string, at, match.start())
    is_verdict = not match["word"]
    if (
        not head
        or is_verdict != (head["link"] == " ")
        or _ASKS_ABOUT_LYING.match((head["subject"] or "").partition("|")[0])
    ):
        return None
    verdict = Answer.NO if match["lies"] else Answer.YES
    answer = verdict if is_verdict else _MEANING.get(match["word"].lower(), Answer.UNKNOWN)
    opens_line = at == 0 or match.string[at - 1] == "\n"
    subject = head["subject"] or ""
    start = head.start("item")
    return _Item(start, match.end(), answer, subject, opens_line, bool(head["label"]), is_verdict)


def _continues(last: _Item, item: _Item, gap: str) -> bool:
    if last.is_verdict != item.is_verdict:
        return False
    if not item.opens_line:
        return bool(_SAME_LINE.fullmatch(gap)) and bool(gap or not item.subject)
    are_alike = bool(last.subject) == bool(item.subject) and not item.is_labelled
    return are_alike and (last.opens_line or last.is_labelled) and bool(_NEXT_LINE.fullmatch(gap))


def _in_order(items: list[_Item], wanted: int, puzzle: str) -> list[Answer]:
    """The answers by question: by name where the items name people, and else as they come."""
    subjects = [(item.subject or item.echo).lower() for item in items]
    if puzzle and all(subjects):
        names, people, asked = _people(puzzle)
        named = [{people[name] for name in names.findall(subject)} for subject in subjects]
        if any(named):
            given = {(*who, item.answer) for who, item in zip(named, items, strict=True)}
            answers = [[each for each in Answer if (who, each) in given] for who in asked[-wanted:]]
            return [each[0] for each in answers] if all(len(each) == 1 for each in answers) else []
    return [item.answer for item in items]


@lru_cache(maxsize=16)
def _people(puzzle: str) -> tuple[re.Pattern[str], dict[str, int], list[int]]:
    """A pattern for people's names and places, whom each means, and who is asked about."""
    try:
        reading = read(puzzle)
    except UsageError:
        return re.compile("(?!)"), {}, []
    people = {name.lower().removeprefix("at "): at for at, name in enumerate(reading.people)}
    for name, place in reading.places:
        people[place.lower()] = people.setdefault(name.lower(), len(people))
    names = "|".join(map(re.escape, sorted(people, key=len, reverse=True)))
    return re.compile(rf"(?<![a-z])(?:{names})(?![a-z])"), people, reading.logic.targets
