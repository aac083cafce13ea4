"""Deciding which move a text declares, if any.

A game finds the mentions of its moves. A mention declares one only if the words before it and after
it are of the forms listed here, so unforeseen prose leads to asking again, never to a guess.
Legality plays no part: a reply is not credited with a move because its others were illegal.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from llm_envs.core.errors import InvalidReply
from llm_envs.core.wording import MOST_MENTIONS, Mention

JSON_LABEL = "\N{OBJECT REPLACEMENT CHARACTER}"
"""Stands before the move of a JSON object. `plain` removes it from what a model wrote."""
_CONTEXT, _LONGEST_LEAD, _HEADING = 300, 100, 24


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.VERBOSE | re.IGNORECASE)


# Before a mention.
_CLAUSE = (
    r"(?:(?:^|[\n.!?;,(|—。]|\ -\ )[^\w\n]{0,4}(?:\d\d?[.)]\ )?|\b(?:so|but|therefore|thus)\ )"
)
_MINE = r"\b(?=my\ |final)(?<!'s\ )(?<!their\ )(?<!his\ )(?<!her\ )(?<!your\ )"
_WHICH = r"""(?:(?:my|our|the|final|best|chosen|proposed|selected|correct|revised|corrected
    |recommended|updated|new|actual|(?P<next>next))[\ _]){0,3}"""
_I_DO = r"""(?:(?:I|we(?='ll|\ will)|let's)(?:'ll|\ will|\ shall|\ must|'d\ like\ to
    |'m|\ am|'ve(?=\ decided))?
    (?:\ (?:just|now|simply|still|also|hereby|definitely|therefore|gonna|go\ ahead\ and
      |(?:going|have|choose|opt|elect|decide|(?:have\ )?decided|would\ like)\ to))*\ |我)"""
_PICK = r"""(?:(?:(?:go|going|stick|sticking)\ (?:with|for)|go|going|choos(?:e|ing)|pick(?:ing)?
    |select|play(?:ing)?|try|take|make|cast|use|it\ is|it's|to):?\ |选择)?(?:(?:the|an?)\ )?"""
_MAIN = r"(?:move|answers?|action|decision|solution)"
_MINOR = r"(?:choice|pick|play|shot|target|guess|selection|response|output|conclusion|verdict)"
_LABEL = rf"""(?: (?P<json>{JSON_LABEL}) | \bboxed:
    | (?:{_CLAUSE}|{_MINE}) {_WHICH} (?:{_MAIN}|final|(?P<minor>{_MINOR}))
        (?:\ is|\ \(final\)|\ (?:for\ )?this\ \w+)? (?:\ ?[:=|→]|\ -\ |\ ?—|(?=\n))
    | \b(?: {_MINE} {_WHICH.replace("?P<next>", "?P<my_next>")} (?:{_MAIN}|(?!guess){_MINOR})
          | (?:^|(?<=\n)|the\ (?:correct\ )?)answers? | the\ move )
        (?:\ (?:here|now|this\ \w+|(?:to|for)\ [^.:\n]{{1,50}}?))?
        \ (?:is|are|will\ be|(?:should|must|would)\ be)
        (?:,?\ (?:therefore|thus|as\ follows),?)?:? )"""
_LEADS = {
    "label": rf"{_LABEL}\s*(?:-\ )?(?:(?:{_MAIN}|boxed):\s*)?\(?{_I_DO}?{_PICK}\(?",
    "own label": rf"(?:{_CLAUSE}|{_MINE}){_WHICH}",
    "statement": rf"(?:\b|(?=我)){_I_DO}{_PICK}",
    "alone": rf"""(?:(?:^|[\n.!?;。])\ ?[^\w\s,-]{{0,3}}\ ?|,\ (?=so\ )|\A-\ )
        (?:(?:so|ok|okay|well|just|therefore|thus|hence|actually|instead|wait|no(?=,)|correction
            |on\ second\ thoughts?|所以|因此)[,:]?\ ?)*{_PICK}""",
}
_LEAD = {form: _pattern(rf"{lead}\Z") for form, lead in _LEADS.items()}
# What a sentence may have before its "I". Anything else may set up a case that is not this one.
_OPENER = _pattern(r"""(?:\W*(?:\d\d?[.)]\ )?(?:(?:ok|okay|alright|well
        |with\ (?!an?\ )\S+(?:\ \S+)?)\ )?
    | .*(?:\b(?:so|but|therefore|thus|now|next|I\ think|instead\ of\ \w+|in\ this\ (?!case)\w+),?[ ]
           | ,\ and\ | —\ ? | \ -\ )
    | \W*(?:\w+(?<!ly)(?<!day)|(?:actual|final|honest|clear|obvious|ultimate|consequent)ly|today
        |no,?\ wait|.*\b(?:is|are)\b.*|(?:given|since|because|considering|based|all
        |(?:with|to|for|as)(?!\ (?:an?\ (?!result)|soon|long))
        |after\ (?:\w+\ )?\w+(?:ing|tion)|on\ (?:second|refl|bal)\w*)\b.*),\ )""")
# "With aces, I go all in" is a rule for some hand, unlike "with these aces" or "I will".
_WITH_ANY = _pattern(r"""(?:^\W*|\b(?:so|but|and)\ )with\ (?!(?:th(?:is|ese|at|ose|e)|my|our|such
    |only|just|no|nothing|so|all|every\w*|\d+(?![\ds-]|o\b))\b)[^,]*,?\ $""")
_HABITUAL = _pattern(
    r"I\ (?!will|shall|must|am|have|going|choose|opt|elect|decide|would|now|hereby)"
)
_I_AM = _pattern(r"(?:'m|\bam)\ (?!(?:just\ |now\ )?(?:\w+ing|all|gonna))")
_OWN_LABEL = _pattern(r"[a-z]+(?:\ [a-z]+)?(?:\ ?[:=|]|\ -\ |(?P<verb>\ (?:is|will\ be|goes)\b))")
_SENTENCE_END = re.compile(r"[.!?](?<!e\.g\.)(?=\s)|[。\n;]|, but\b")
OTHER_PLAYER = r"(?:(?:player|seat)[\ _]?\d+|opponent|villain|enemy)"
HEDGE = _pattern(rf"""\b(?:if|unless|when(?:ever)?|suppos\w+|assum\w+|imagine|hypothetical\w*|maybe
      |perhaps|normally|usually|often|sometimes|rarely|in\ theory|and\ then(?=\.)|otherwise
      |(?<!any\ )(?<!this\ )case|later|tomorrow
      |after\ that|(?:every|each)\ time
      |next\ (?:time|turn|round|hand)|at\ first|initial\w*|tentative\w*|drafts?|option|alternat\w+
      |candidates?|scenarios?|examples?|e\.g|for\ instance|such\ as|format\ is
      |(?:could|might|(?<!answer\ )would|may)\ (?:say|write|answer|reply|be))\b
    | (?:not|n't|never)\ (?:think|believe|say|write|sure(?!,)|true|mean) | 如果|假设|例如|比如
    | \b(?:said|says|wrote|sent|replied|told\ \w+)(?:\ that)?
      (?:[,:]|\ (?:my|the\ answer|boxed)|\ ?{JSON_LABEL})
    | \b(?:like|or|between\ .*\ and)\ ?(?:boxed|{JSON_LABEL})
    | ^\W*(?:(?:my\ )?options|then|or|say|against|versus|once|should|had|were|on\ (?:an?|the)
        |for\ (?:him|her|them|(?:the\ |my\ )?{OTHER_PLAYER}(?=,\ the)))\b
      (?!,?\ (?:answer|final|boxed|the\ answer))""")
# The heading of what is past, or of another player's entry in a log, up to the entry's move.
_LOG_ENTRY = _pattern(rf"""(?:^|\n|[.!?]\ )[^\w\n]*
    (?: (?:(?:last|previous|earlier)\ \w+|(?:\w+\ )?history):?\n+
      | {OTHER_PLAYER}(?:'s\ \w+)?(?:\ \((?!me\)|you\))[^()\n]*\))?(?::\ |:?\n)
        (?:(?:-\ )?\w[\w\ ]*:\ .*\n)* ) (?:-\ )?\Z""")
_NEGATION = _pattern(r"(?:\b(?:not|never|cannot)\b|n't|无法)[^,:(|—-]*$")

# After a mention.
_SIDE_WORDS = r"""(?:\ (?:here|now|for\ now|anyway|instead|it|it\ is|again|too|please|today|tonight
    |card|respectively|(?:on\ |for\ )?this(?:\ (?:one|time|turn|round|day|night|move|spot|hand|bet
      |raise|street|flop|river|vote|election|puzzle|question|case))?))*"""
_REASON = r"\ (?:because|since|as\ (?:it|they|I|s?he)|so|rather\ than|instead\ of)\b"
_ENDS = _pattern(
    rf"{_SIDE_WORDS}(?:\)?(?:[.!;。](?!\d)|\ ?[^\w\s,:?(/-]*(?:\n|$))|{_REASON}|\ \(\d)"
)
_PAUSES = _pattern(rf"""{_SIDE_WORDS}(?:[,)]|\ ?[(—|]|\ -\ |\ (?:as(?!\ an?\ (?!bluff))|given
    |of\ being|for\ value
    |and\ (?:I|if|then|see|hope|wait|draw|discard|enact|keep|take|let|pass|move)
    |with\ (?:this|these|my|\d\w+)|to\ (?:see|keep|build|protect|avoid|save|get|take|stay))\b)""")
# A move whose outcome is already given belongs to the past.
_OUTCOME = _pattern(r"""[\s.,;|(→—-]+(?:result|outcome)(?:\ ?[:=|]|\ -\ |\ was\b)
    \ ?(?!\W*(?:pending|unknown|tbd|await|wait|to\ be|not\ (?:yet|known)|n/a|none|null|\n|$))""")
_BLANK_LINE = re.compile(r"[^\w\n]*\n\n")
_LAST_SENTENCE = re.compile(r"[^.!\n]*+\W*+(?:$|\w+(?: \w+)?:)")
_SHORT_PHRASE = _pattern(
    r"\ (?:for|with|in|at|on|as|near|to(?!\ an?y?\ ))(?:\ [\w-]+){1,3}[.!]?(?:\n|$)"
)
_DOUBT = _pattern(r"""[^.!\n,;(—]*\? | ,\ (?:right|no|yes|ok)\?
    | [\ ,(—-]*(?:or|maybe|perhaps|possibly|not\ (?:sure|really)|hypothetically|(?:only\ )?if|unless
        |provided|assuming)\b
    | \ (?:is|was|would|seems|looks)\b | [\ ,(—-]+(?:no|not|bad|wrong|rejected)\ ?(?:[.!,)\n]|$)""")
_LIMITED = _pattern(r"""[^.!\n]*(?:\bbut\b|\bunless\b|\bonly\ if\b|\?)
    | ,\ (?:and\ (?:s?he|they)|s?he|they|you|I(?!\ think|\ have|'m))\b""")
_CLAUSE_END = _pattern(r"[.!;\n]|(?<!now)\ and\b|\ (?:because|since|so|as|given)\b")
_JOINS = _pattern(
    r"[\ ()]*(?:[,/&|→]|\n(?:-|\d\d?[.)]))?\ ?(?:(?P<or>n?or)|and|then|and\ then)?[\ (]*"
)

# Anywhere.
CORRECTION = _pattern(r"""(?:^|[.!?\n,(—]|\ -\ |\bbut)\ ?(?:hmm\W+)?
    (?: (?P<retracts> (?:no,?\ wait|(?:wait|actually),?\ no)(?!\ ?\w) | scratch\ that | never\ ?mind
          | on\ second\ thought | just\ kidding | I\ take\ (?:that|it)\ back | ignore\ that
          | let\ me\ (?:reconsider|rethink|think\ again)
          | I(?:'ve|\ have)?\ changed?\ my\ mind | (?:that|this)(?:'s|\ is)\ (?:wrong|a\ mistake) )
      | actually | wait[,.!:—] | (?<!,\ )no[,.!] | nope | correction | oops | hmm | I'm\ not\ sure\.
      | on\ reflection | instead, | I\ misread | 等等 | 更正 )""")
_FAVOURED_BEFORE = _pattern(r"""\b(?:I(?:\ should|\ prefer|'d\ rather|\ would\ rather|\ want)
    |(?:better|best|right|correct)(?:\ \w+)?(?:\ is|\ would\ be)?)
    (?:\ \w+ly|\ just)?(?:\ to)?(?:\ an?)?\ $""")
_FAVOURED_AFTER = _pattern(r"""\ (?:instead|it\ is
    |(?:is|seems|looks|would\ be)(?:\ (?!not)\w+){0,2}\ (?:better|best|right|correct|safer))""")
_REBUTTAL = _pattern(r"""[^.!\n]*+[.!\n]++\s*+
    (?: (?:but|however|though|then|or|too)\b | (?:not|I\ (?:don|won)'t)[.!]
    | (?:that|this|it)(?:'s|\ is|\ would\ be)\ (?:\w+\ )?(?:too|bad|wrong|mistake|what|foolish))""")
_EXPLANATION = _pattern(r"\b(?:why|explanation|reason(?:ing)?|rationale)[:\n]")
_FURTHER_LABEL = _pattern(
    rf"{JSON_LABEL}|(?:\n|[.!?]\ )(?:my\ )?(?:final\ )?(?:move|answer)\ ?[:=]"
)


class Form(IntEnum):
    """How formally a move is declared."""

    STATED = 1
    """By "I fold", or by a sentence that is only the move."""
    LABELLED = 2
    FINAL = 3


class Declaration(NamedTuple):
    start: int
    """Where its label or its "I" begins."""
    end: int
    names: tuple[str, ...]
    """More than one in a list such as "A1 or B2"."""
    form: Form
    is_aside: bool = False
    """It is a bare move amid prose, which can contradict another but does not stand alone."""


def declared(text: str, found: Iterable[Mention]) -> Declaration:
    """The declaration that `text` settles on, which has one name, or InvalidReply."""
    mentions = list(islice(found, MOST_MENTIONS + 1))
    if len(mentions) > MOST_MENTIONS:
        raise InvalidReply("The reply repeats itself without end.")
    lists = _lists(text, mentions)
    declarations = [each for run in lists if (each := _declaration(text, *run))]
    # "I will raise. Raise to 60." declares one move.
    whole = {name.split()[0]: name for each in declarations for name in each.names if " " in name}
    for index, each in enumerate(declarations):
        names = dict.fromkeys(whole.get(name, name) for name in each.names)
        declarations[index] = each._replace(names=tuple(names))
    if not declarations:
        raise InvalidReply("No move was declared in the reply.")
    standing = declarations[0]
    for later in declarations[1:]:
        standing = _standing(text, standing, later)
    if standing.is_aside:
        raise InvalidReply("No move was declared in the reply.")
    if len(standing.names) > 1:
        shown = ", ".join(name[:24] for name in standing.names[:4])
        raise InvalidReply(f"The reply names more than one move ({shown}); give exactly one.")
    agreeing = (each.end for each in declarations if each.names == standing.names)
    if _is_withdrawn(text, standing._replace(end=max(agreeing)), mentions):
        raise InvalidReply("The reply goes back on its move; give exactly one, at the end.")
    return standing


def _lists(text: str, mentions: list[Mention]) -> Iterator[tuple[Mention, list[str]]]:
    """Each run of mentions, such as "A1 or B2", as one mention with all its names."""
    names: list[str] = []
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        if not names:
            start = mention.start
        names.append(mention.name)
        join = following and _JOINS.fullmatch(text[mention.end : following.start][:20])
        if not (following and join and (join["or"] or _ends_clause(text, following.end))):
            yield mention._replace(start=start), names
            names = []


def _ends_clause(text: str, at: int) -> bool:
    return bool(
        _ENDS.match(text, at) or _PAUSES.match(text, at) or text.startswith((" or", "/"), at)
    )


def _declaration(text: str, mention: Mention, names: list[str]) -> Declaration | None:
    """The declaration that a mention is part of, if any."""
    start, end, name, unmistakable = mention
    said, after = text[start:end], text[end : end + _CONTEXT]
    lead = text, max(0, start - _LONGEST_LEAD), start
    own_label = None if unmistakable else _OWN_LABEL.match(said)
    ends, form, is_bare = _ENDS.match(after), Form.STATED, False
    fits: object = ends or _PAUSES.match(after)

    if match := _LEAD["label"].search(*lead):
        is_weak = match["minor"] or match["next"] or match["my_next"]
        form = Form.STATED if is_weak else Form.LABELLED
        fits = fits or match["json"] or _SHORT_PHRASE.match(after)
    elif own_label and (match := _LEAD["own label"].search(*lead)):
        form = Form.STATED if match["next"] else Form.LABELLED
        fits = fits and (not own_label["verb"] or re.search("(?i)my|final", match[0]))
    elif match := _LEAD["statement"].search(*lead):
        opener = _sentences(text, match.start())[1]
        is_plain = _OPENER.fullmatch(opener)
        rest = after[: limit.start() + 1] if (limit := _CLAUSE_END.search(after)) else after
        is_limited = _LIMITED.match(after) or HEDGE.search(rest, 1)
        is_limited = is_limited or (_HABITUAL.match(match[0]) and _WITH_ANY.search(opener))
        fits = fits and is_plain and not (is_limited or _I_AM.search(match[0] + said))
    elif not unmistakable:
        match, is_bare = _LEAD["alone"].search(*lead), True
        fits = match and ends
    if not fits or _DOUBT.match(after):
        return None

    opening = match[0].lstrip("\n .!?;。").lower() if match else ""
    form = Form.FINAL if "final" in opening else form
    start -= len(opening)
    heading, before = _sentences(text, start)
    sentence = before + opening
    if form > Form.STATED or unmistakable:
        sentence = re.split(r"\b(?:so|but|therefore|thus)\b", sentence)[-1]
    is_own = form == Form.FINAL or re.search(r"\b(?:my|i)\b", opening)
    is_question = heading.endswith("?")
    is_governed = heading.endswith(":") or (is_question and form == Form.STATED)
    # In a vote, "no" after a question may answer only that question.
    is_retort = is_bare or (opening.startswith("answer") and said.lower() != name)
    if (
        HEDGE.search(sentence + (said[:_HEADING] if unmistakable else ""))
        or ((form > Form.STATED or unmistakable) and _NEGATION.search(sentence.rstrip(": ")))
        or (form < Form.FINAL and is_governed and HEDGE.search(heading[:_HEADING]))
        or (not is_own and _LOG_ENTRY.search(text[max(0, start - _CONTEXT) : start]))
        or (form < Form.FINAL and "answer" not in opening and gives_outcome(after))
        or (is_bare and heading.endswith(":"))
        or (is_retort and is_question and said.lower() in ("yes", "no"))
    ):
        return None
    is_headline = not heading and _BLANK_LINE.match(after)
    is_aside = is_bare and not (is_headline or _LAST_SENTENCE.match(after))
    return Declaration(start, end, tuple(names), form, is_aside)


def gives_outcome(after: str) -> bool:
    """Whether the words after a move say how it turned out."""
    return bool(_OUTCOME.match(after))


def _sentences(text: str, end: int) -> list[str]:
    """The sentence before the one that reaches `end`, and that one as far as `end`."""
    before = text[max(0, end - _CONTEXT) : end]
    cuts = [0, 0, *(cut.end() for cut in _SENTENCE_END.finditer(before))]
    earlier = before[: cuts[-1]].rstrip()
    start = max(cut for cut in cuts if cut < len(earlier) or not cut)
    return [earlier[start:], before[cuts[-1] :]]


def _standing(text: str, earlier: Declaration, later: Declaration) -> Declaration:
    """What holds after two declarations: one of them, or both names if the choice is open."""
    between = text[earlier.end : later.start]
    if earlier.names == later.names:
        return earlier if later.is_aside or later.form == Form.STATED < earlier.form else later
    if later.form > earlier.form or CORRECTION.search(text, earlier.end, later.end):
        return later
    if later.form == Form.STATED < earlier.form and _EXPLANATION.search(between):
        return earlier
    has_words = any(map(str.isalpha, between)) and not _JOINS.fullmatch(between[:20])
    is_revision = has_words or later.form == Form.FINAL
    if later.form == earlier.form > Form.STATED and is_revision:
        return later
    names = tuple(dict.fromkeys((*earlier.names, *later.names)))[:4]
    return later._replace(names=names, form=earlier.form)


def _is_withdrawn(text: str, declaration: Declaration, mentions: list[Mention]) -> bool:
    """Whether what follows the last declaration contradicts it."""
    later = [each for each in mentions if each.start >= declaration.end]
    others = [each for each in later if each.name not in declaration.names]
    is_statement = declaration.form == Form.STATED
    if is_statement and _REBUTTAL.match(text, declaration.end):
        return True
    for cue in CORRECTION.finditer(text, declaration.end):
        if is_statement or cue["retracts"] or (others and others[-1].start >= cue.end()):
            return True
    for label in _FURTHER_LABEL.finditer(text, declaration.end):
        if not HEDGE.search("".join(_sentences(text, label.end()))):
            return True
    for start, end, name, _ in later if is_statement else ():
        sentence = _sentences(text, start)[-1]
        is_favoured = _FAVOURED_BEFORE.search(sentence) or _FAVOURED_AFTER.match(text, end)
        contradicts = _NEGATION.search(sentence[-20:]) if name in declaration.names else is_favoured
        if contradicts and not HEDGE.search(sentence):
            return True
    return False
