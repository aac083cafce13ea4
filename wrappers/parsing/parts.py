"""Splitting a reply into what may declare a move, what is speech and what is private."""

import re
from functools import cache
from itertools import takewhile
from typing import Any

from llm_envs.core.errors import InvalidReply
from llm_envs.wrappers.parsing import json_reply
from llm_envs.wrappers.parsing.declaration import (
    CORRECTION,
    HEDGE,
    JSON_LABEL,
    OTHER_PLAYER,
    Declaration,
)
from llm_envs.wrappers.parsing.json_reply import MOVE_KEYS, Fields, Turn
from llm_envs.wrappers.parsing.markup import plain
from llm_envs.wrappers.parsing.thinking import split_thinking

# Not "message", under which models also address their user or themselves.
SPEECH_KEYS = ("say", "chat", "speech", "talk", "table_talk", "taunt")
REASONING_KEYS = (
    *("explanation", "reasoning", "reason", "rationale", "analysis"),
    *("thinking", "thought", "thoughts"),
)
MAX_REPLY = 500_000
_MOST_OBJECTS = 50

_SPEECH = "|".join(SPEECH_KEYS).replace("_", "[ _]")
_LABELS = "|".join((*MOVE_KEYS, *REASONING_KEYS, _SPEECH, r"vote|final(?:[ ]\w+)?"))
_ANY_LABEL = r"[*_]{0,2}\b(?:[A-Z]\w*(?: \w+){0,2}|private|secret|note|plan|memory)[*_]{0,2}:"
_ASIDE = re.compile(
    rf"[(\[{{<*|#]|//| -- |(?<=[.!?,;] )(?:[a-z]+ ){{0,2}}{_ANY_LABEL}"
    rf"|(?i:\b(?:{_LABELS}|strategy)[*_]{{0,2}}(?::| - ))"
)
# It describes the speech, or opens a quotation that it does not close.
_NO_SPEECH = re.compile(
    r"(?:none|nothing|n/a|null|-)(?:[,;]|\.?$)|something\b|(?-i:that )|I (?:should|must)\b"
    r"|'(?:.*[^']$|.* ')",
    re.IGNORECASE,
)
# Without quotes nothing marks where speech ends, so it stops at a later sentence that may be said
# to oneself: one about concealment, about the listeners, or about what the speaker must do.
_CLAUSES = re.compile(r"(?<=[.!?])(?= )|(?=;|—| [-\u2013] )")
_TO_ONESELF = re.compile(
    r"""\b(?: secretly | my\ secret | privately | in\ (?:private|secret|truth|reality|fact)
      | to\ (?:my)?self | hide | conceal | pretend | blend | (?:lie|lay|lying)\ low | my\ cover
      | (?:keep|stay)\w*\ (?:\w+\ )?(?:quiet|hidden|vague) | deflect | mislead | my\ (?:real|true)
      | they | them | (?:nobody|no\ one|the\ others)\ (?:\w+\ )?(?:know|suspect|find|notice)\w*
      | I(?:'m|\ am)?\ (?:must|should|need|really|actually|bluffing|lying|can't\ let|won't\ tell)
      | (?:this|that)\ (?:should|will|keeps|makes|way|is\ a\ (?:lie|bluff))
      | although | even\ though | as\ (?:the|an?) | (?:I'm|I\ am)\ \w+\ \w+,\ so )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_QUOTED = re.compile(rf"""[*_]*["“]([^"“”]*)["”][*_.,]*\ *(?:$|[(\[|]|{_ANY_LABEL})""")
_FIELD_IN_TEXT = re.compile(rf"""["']\s*:|["'],|\b(?:{_LABELS}|\w+(?=: *["'])) *:""", re.IGNORECASE)
_DRAFT = re.compile(rf"\W*(?:draft|option|example|{OTHER_PLAYER}(?: \(.*\))?$)", re.IGNORECASE)
_UNLABELLED_LINE = re.compile(r"\n(?!(?:- |\d\. )?\w[\w ]{0,24}: ?\S|[^\w\n]*(?:\n|$))")


@cache
def _openings(private: tuple[str, ...]) -> re.Pattern[str]:
    """Where an object, speech or a private field begins. A field's match holds all of it."""
    names = "|".join((*map(re.escape, private), "message"))
    label = rf"(?:{_LABELS}|{names})[*_\"]{{0,2}}[ ]?:"
    return re.compile(
        rf"""
          (?P<object> \{{\s*+(?:["'“][\w\ -]{{1,40}}["'”]\s*:|{label}) )
        | <(?P<tag>{_SPEECH}|{names})> (?P<tagged>(?s:.*?)) (?:(?P<closed></(?P=tag)>)|\Z)
        | \( [*_]{{0,2}}(?P<aside>{names})[*_]{{0,2}}: (?P<bracketed>[^()]*+) \)
        | (?: (?P<bullet>^\ *+(?:[-*•]|\d\.)\ |^\ \ ++) | ^ | (?<=[.!?|,;]\ ) ) [*_\#\ ]{{0,6}}
          (?P<speaks>{_SPEECH})[*_]{{0,2}}:[*_]{{0,2}}\ *+(?:\r?\n(?=["“]))?
          (?P<said>(?:(?!\(?[*_]{{0,2}}\b(?:{names}|move|final\ \w+)[*_]{{0,2}}:).)*+)
        | (?: \b(?P<field>{names})[*_"]{{0,2}}:[*_]{{0,2}} | ^[*\#\ ]{{1,6}}(?P<title>{names})\**$ )
          (?P<value>\s*+.*+(?:\n(?![\ \r]*$|(?<=\.\d\d\n)I\b|(?<=\.\d\n)I\b
            |[{{`<]|[*_\#\ ]{{0,5}}{label}).*+)*+)
        """,
        re.VERBOSE | re.IGNORECASE | re.MULTILINE,
    )


class Parts:
    """A reply taken apart. `text` is plain, and holds neither speech nor private fields."""

    def __init__(
        self,
        reply: str,
        turn: Turn,
        private: tuple[str, ...] = (),
        longest_answer: int = MAX_REPLY,
    ) -> None:
        if len(reply) > MAX_REPLY:
            raise InvalidReply(f"The reply is longer than {MAX_REPLY:,} characters.")
        # Within one object, a thinking mark is only part of some field's text.
        is_object = json_reply.is_one_object(reply.removeprefix("```json").strip("`"))
        answer, thinking = (reply, "") if is_object else split_thinking(reply)
        if len(answer) > longest_answer:
            raise InvalidReply(f"The answer is longer than {longest_answer:,} characters.")
        self.reasoning = [thinking]
        self.notes: dict[str, Any] = {}
        self._turn, self._private = turn, private
        self._pieces: list[str] = []
        self._length = 0
        # By place in `text`.
        self._said_with_move: dict[int, str] = {}
        self._said_apart: dict[int, str] = {}

        openings, position, objects = _openings(private), 0, 0
        while opening := openings.search(answer, position):
            self._add_prose(answer[position : opening.start()])
            position = opening.end()
            if not opening["object"]:
                self._add_field(opening)
            elif (objects := objects + 1) > _MOST_OBJECTS:
                raise InvalidReply("The reply has too many JSON objects.")
            else:
                fields, position, mended = json_reply.object_at(answer, opening.start())
                self._add_object(fields, mended)
        self._add_prose(answer[position:])
        self.text = "".join(self._pieces)

    def speech(self, move: Declaration) -> str:
        """What was clearly given as speech with this move, and not with a draft of it."""
        if move.start in self._said_with_move:
            return self._said_with_move[move.start]
        places = [at for at in self._said_apart if at >= move.end] or list(self._said_apart)
        if len(places) != 1:
            return ""
        text, at = self.text, places[0]
        before, after = text[:at].rstrip(), text[at:].partition(".")[2]
        above = before.rpartition("\n")[2]
        between = text[move.end : at] if at >= move.end else text[at : move.start]
        follows_move = len(before) <= text.find("\n", move.end)
        is_unsure = (
            _UNLABELLED_LINE.search(between)
            or CORRECTION.search(between + after)
            or above.endswith(":")
            or _DRAFT.match(above)
            or (at < move.end and (JSON_LABEL in text or HEDGE.match(above)))
            or (at < move.end and re.search(r"(?im)^\W*(?:move|action):", before))
            or (at >= move.end and not follows_move and _UNLABELLED_LINE.search(after))
            or (text.startswith("\n- ", at) and not text.startswith("- ", move.start))
            or (text.startswith(" ", at) and not follows_move)
        )
        return "" if is_unsure else self._said_apart[at]

    def _add(self, piece: str) -> None:
        self._pieces.append(piece)
        self._length += len(piece)

    def _add_prose(self, prose: str) -> None:
        if prose:
            self.reasoning.append(prose.replace("```json", "").strip("` \n"))
            self._add(plain(prose))

    def _add_speech(self, said: str, lead: str = "\n") -> None:
        self._said_apart[self._length] = said
        self._add(f"{lead}say:.\n")

    def _add_field(self, match: re.Match[str]) -> None:
        name = (match["tag"] or match["aside"] or match["field"] or match["title"] or "").lower()
        if match["speaks"]:
            is_inline = match.start() > 0 and match.string[match.start() - 1] != "\n"
            said = _clearly_said(match["said"].strip())
            self._add_speech(said, "\n- " if match["bullet"] else " " if is_inline else "\n")
            self.reasoning.append(match["said"].replace(said, "", 1).strip(' "“”\r'))
        elif name in SPEECH_KEYS:
            is_whole = match["closed"] and not _FIELD_IN_TEXT.search(match["tagged"])
            self._add_speech(match["tagged"].partition("<")[0].strip() if is_whole else "")
        else:
            value = (match["tagged"] or match["bracketed"] or match["value"] or "").strip()
            if name in self._private:
                self.notes[name] = value
            else:
                self.reasoning.append(value)
            self._add("\n")

    def _add_object(self, given: Fields, mended: str) -> None:
        unread = (*self._private, *SPEECH_KEYS, *REASONING_KEYS)
        objects = list(json_reply.objects_within(given, self._turn, unread))
        outer = objects[0][0]
        for fields, move in [each for each in objects if each[1]] or objects[:1]:
            own = {**outer, **fields}
            self.reasoning += [own[key] for key in REASONING_KEYS if isinstance(own.get(key), str)]
            self.notes |= {name: own[name] for name in self._private if name in own}
            said = next((own[key] for key in SPEECH_KEYS if key in own), None)
            if said is not None and not (isinstance(said, str) and _is_intact(said, mended)):
                said = ""
            if move:
                if said is not None:
                    self._said_with_move[self._length] = said
                self._add(f"{JSON_LABEL} {plain(move).strip()}\n")
            elif said is not None:
                self._add_speech(said)


def _is_intact(said: str, mended: str) -> bool:
    """In JSON that was mended, a lost quote can run the speech into the private field after it."""
    if not mended:
        return True
    is_closed = re.match(r"""["'”]\s*[,}]""", mended.partition(said)[2]) if said else True
    return bool(is_closed) and not _FIELD_IN_TEXT.search(said)


def _clearly_said(line: str) -> str:
    """The speech on a labelled line: a closed quotation, or the words before any aside."""
    if line.lstrip("*_").startswith(('"', "“")):
        quoted = _QUOTED.match(line)
        return quoted[1] if quoted and not _FIELD_IN_TEXT.search(quoted[1]) else ""
    said = _ASIDE.split(line, maxsplit=1)[0].strip()
    if _NO_SPEECH.match(said) or CORRECTION.search(said, 1) or '"' in said:
        return ""
    first, *rest = _CLAUSES.split(said)
    return first + "".join(takewhile(lambda clause: not _TO_ONESELF.search(clause), rest))
