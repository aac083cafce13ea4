"""Finding Catan's moves in a reply. Steps that follow one another are one mention.

Each step gets the name that it would have if it were legal. `replies` decides whether it is.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from llm_envs.compiled.views import NONE
from llm_envs.core.wording import Mention
from llm_envs.games.catan.names import THEN, bundle, robber_name
from llm_envs.games.catan.pieces import RESOURCE_NAMES, RESOURCES

UNREADABLE = "unreadable "
"""Begins the name of a step that lacks its place or its terms, or has a number too many."""
ON_TERMS = " on terms "
"""Comes between an acceptance and the cards that it names."""

_FLAGS = re.VERBOSE | re.IGNORECASE | re.ASCII
_SYNONYMS = ("wood|lumber|timber|log", "brick|clay", "sheep|wool", "wheat|grain", "ore|stone|rock")
_RESOURCE_NAMED = {word: at for at, words in enumerate(_SYNONYMS) for word in words.split("|")}
_COUNTS = "one two three four five six seven eight nine ten eleven twelve"
_COUNT_NAMED = {"a": 1, "an": 1} | {word: n for n, word in enumerate(_COUNTS.split(), 1)}

_RESOURCE = rf"(?:{'|'.join(_RESOURCE_NAMED)})s?(?![a-z])"
_COUNT = rf"(?:\d{{1,3}}+|(?:{'|'.join(_COUNT_NAMED)})\b)"
_AND = r"(?:,?\ (?:and|plus)\ |\ ?[,+&]\ ?|[\ _])"
_COUNT_FIRST = rf"""(?:(?:my|your|their)\ )? (?:{_COUNT}\ ?[x\u00d7]?[\ _]?(?:of\ (?:my|your)\ )?)?
    {_RESOURCE} (?:\ cards?)?"""
_COUNT_LAST = rf"{_RESOURCE} \ ?[:=x\u00d7]?\ ? \d{{1,3}}+"
_BUNDLE = rf"""(?: {_COUNT_LAST} (?:{_AND}{_COUNT_LAST}){{0,9}}+ (?!\ ?{_RESOURCE})
    | {_COUNT_FIRST} (?:{_AND}{_COUNT_FIRST}){{0,29}}+ )"""

_GAP = r"[\ _:=(,]{0,4}+"
_THE = r"(?:(?:an?|the|my|one|another)[\ _])?"
_BUILD = rf"""(?:(?:build(?:ing)?|plac(?:e|ing)|put|buy|lay|add)[\ _])? {_THE}
    (?:(?:first|second|initial|starting|new|free)[\ _])?"""
_AT = rf"""{_GAP} (?:(?:at|on|in|to|from|between|along|connecting|@)[\ _]?)? (?:the\ )?
    (?:(?:corners?|nodes?|vertex|intersection|spot|site|position|location|edge|hex|tile){_GAP})?\(?"""
_CORNER = r"\d{1,3}+(?!\.\d)"
# "a" and "I" are also words.
_HEX = r"(?!I'|(?:(?-i:a)|I)\ (?!steal|rob|and|then|to\ |because|\())[a-s](?![a-z\d])"
_PATH = rf"{_CORNER}(?:\ ?-\ ?{_CORNER}){{1,15}}+"
_PATHS = rf"{_PATH}(?:{_AND}{_PATH}){{0,15}}+"
_PLAY = rf"(?:(?:play(?:ing)?|us(?:e|ing)|activate)[\ _:]{{1,2}})? {_THE}"
_CARD = r"(?:[\ _]card)?"
_SEAT = r"(?:(?:player|seat|p)[\ _]?)?"
_NAMED_SEAT = r"(?:player|seat|p)[\ _]?\d"
_DEAL = r"(?:(?:counter[\ -]?)?offer|counter|trade|deal|proposal)"
_THE_DEAL = rf"(?:[\ _](?:(?:the|this|that|your|all|both|{_NAMED_SEAT}'s)\ )?{_DEAL}s?|\ all)?"
_BANK = r"(?:the\ |my\ )?(?:\d:1\ )?(?:bank|harbou?r|port|maritime)"
_ANYBODY = rf"(?:{_NAMED_SEAT}|any(?:one|body)|every(?:one|body)|all|you)"
# What the question shows beside a move, which models copy with it.
_NOTE = rf"""(?:\ ?\((?:{_RESOURCE}|desert|harbour|reaches|towards?|you\ give|a\ counter|\d+\ left)
    [^()\n]{{0,90}}\))?"""
_AT_RATE = r"(?:\ \(?(?:at\ )?(?:an?\ |the\ )?\d:1(?:\ rate)?\)?)?"
_FOR = r",?[\ _]? (?:(?:in\ (?:exchange|return)\ )?for|→|to|(?:and\ |I\ )?(?:get|receive|want))"
_TERMS = rf"""(?: [:,]?\ \(?(?:(?:you\ |I\ )?give\ |for\ |of\ )?
    (?P<one_side>{_BUNDLE}) (?:{_FOR} {_GAP} (?P<other_side>{_BUNDLE}))? \)? )?"""
# A number that belongs to no part of the step. To pass over it would be to play another move.
_SURPLUS = r"""(?P<surplus>\ \(?
    (?: [x\u00d7*]\ ?\d+ | twice | thrice | (?:\d+|two|three|four)\ ?(?:times|x) | amount\ \d+
      | (?<=\()\d+(?=\)) | (?:and\ )?\d+(?=\ ?(?:$|[;\n])) )\b\)?)?"""

_STEP = re.compile(
    rf"""(?<![\w-])(?:
      {_PLAY} (?P<road_building>road[\ _-]?building) {_CARD} (?:{_AT}(?P<free_roads>{_PATHS}))?
    | (?: (?:{_BUILD} | upgrad(?:e|ing)[\ _](?:to[\ _])?{_THE}) city
        | upgrad(?:e|ing) (?:[\ _]{_THE}settlement)? )
      {_AT} (?P<city>{_CORNER}) (?:\ (?:to|into)\ (?:a\ )?city)?
    | {_BUILD} settle(?:ment)? {_AT} (?P<settlement>{_CORNER})
      (?P<upgraded>\ (?:to|into)\ (?:a\ )?city)?
    | {_BUILD} (?:(?P<road_count>{_COUNT})\ (?=roads))? roads? {_AT}
      (?P<roads> {_PATHS} | {_CORNER} (?:\ (?:to|and)\ (?:corner\ )?|\ ?[,→_]\ ?|\ ) {_CORNER} )
    | (?: {_PLAY} (?P<knight_first>knight) {_CARD}
        | (?:(?:mov(?:e|ing)|place|put)[\ _])? {_THE} robber )
      {_AT} (?P<tile>{_HEX}) {_NOTE}
      (?: [\ _,;]{{1,2}} (?:(?:and|then|to)\ ){{0,2}} (?:steal(?:ing)?|rob(?:bing)?|victim)
          (?:\ (?:an?|1|one)\ (?:random\ )?(?:card|resource))? (?:[\ _]from)? {_GAP}
          (?: {_SEAT}(?P<victim>\d{{1,2}})(?!\ (?:card|resource|{_RESOURCE}))
            | nobody | no\ one | none ) )?
    | {_PLAY} (?P<knight>knight) {_CARD}
    | {_PLAY} year[\ _]of[\ _]plenty {_CARD} {_GAP}
      (?:(?:for|(?:to\ |and\ )?(?:take|get)|taking|choosing)\ )? (?P<plenty>{_BUNDLE})
    | {_PLAY} monopol(?:y|i[sz]e) {_CARD} {_GAP} (?:(?:on|for|of|naming)\ )?
      (?P<monopoly>{_RESOURCE})
    | discard(?:ing)? {_GAP} (?P<discard>{_BUNDLE})
    | (?: (?:trade\ with\ |use\ )? (?P<bank>{_BANK}) (?:[\ _]trade)?
        | (?:make\ an?\ )? (?P<offer>offer(?:ing)?|propose|counter(?:[\ _-]?offer)?)
          (?:[\ _](?:a\ )?trade)? (?:\ (?:with|of))?
        | trad(?:e|ing) | exchange | swap | give )
      (?:\ (?:to\ )?(?P<addressee>{_ANYBODY}))? {_GAP}
      (?:(?:offer(?:ing)?|(?:I\ |to\ )?give){_GAP})?
      (?P<given>{_BUNDLE})
      (?:\ (?:to|with|at)\ (?:(?P<to_bank>{_BANK})|(?P<recipient>{_ANYBODY})))?
      {_FOR} {_GAP} (?P<taken>{_BUNDLE})
      (?:\ \(?(?:to|with|at|from|via|using)\ (?:(?P<at_bank>{_BANK})|(?P<partner>{_ANYBODY})))?
      {_AT_RATE}
    | (?: (?: trad(?:e|ing)[\ _]with | accept(?:\ the\ {_DEAL})?(?:\ (?:from|of))? ) {_GAP}
          {_SEAT}(?P<chosen>\d{{1,2}})(?!\d|\ {_RESOURCE}) (?:'s\ {_DEAL})?
        | (?P<accept>accept) {_THE_DEAL} )
      {_TERMS}
    | (?P<reject>reject|decline|refuse|no\ deal) {_THE_DEAL}
    | (?P<buy>buy(?:ing)?|purchase) [\ _] {_THE}
      (?: dev(?:elopment)?(?:[\ _]?card)? | card )
    | (?P<roll>roll) (?:[\ _](?:the\ )?dice)?
    | (?P<end>(?:end(?:ing)?|finish|pass)[\ _-]?(?:(?:my|the)\ )?turn)
    | (?P<pass>pass)
    | (?<![a-z]\ )(?P<unreadable>
        (?:build|place|buy|play|upgrade|trade|bank|offer|road|city|settle\w*|robber|monopoly|year
          |discard)\b[^;\n.]{{0,60}}+)(?=;)
    )(?![a-z\d]) (?:(?<=\d)\)|(?<=bank)\))? {_NOTE} {_SURPLUS}""",
    _FLAGS,
)
_JOIN = re.compile(
    r"""[\ ]?(?:[;,→+&]|\.(?=\ (?:then|next|finally)|\n(?:-|\d)))?\s?(?:-\ |\d\d?[.)]\ )?
    (?:(?:(?:and|then|next|finally|also),?\ ){1,2}(?:I(?:'ll|\ will)?\ )?)?""",
    _FLAGS,
)
_STEP_ENDS = re.compile(r" ?(?:[\n.;,→]|$|and |then )")
_PLACE_ALONE = re.compile(r"\W*(?i:move: )?(\d\d?(?:-\d\d?)?|[A-S](?: steal \d)?)\W*", re.ASCII)
_TOKEN = re.compile(rf"\d+|(?<![a-z])(?:{_RESOURCE}|{_COUNT})|(?<=x){_RESOURCE}", _FLAGS)
_NUMBER, _ONE_PATH = re.compile(r"\d+"), re.compile(_PATH, _FLAGS)
_RATE = re.compile(r"(?<!\d)(\d):1")
_PLAIN_STEPS = {
    "knight": "knight",
    "reject": "reject",
    "buy": "buy card",
    "roll": "roll",
    "end": "end turn",
    "pass": "pass",
}


def mentions(text: str, due: str | None = None) -> Iterator[Mention]:
    """Each run of steps in a text, named with THEN between them.

    `due` is a piece that must be placed now, so that a place alone, such as "12", names a move.
    """
    if due and (place := _PLACE_ALONE.fullmatch(text)):
        yield from (Mention(*place.span(1), each.name) for each in mentions(f"{due} {place[1]}"))
        return
    run: list[re.Match[str]] = []
    for match in _STEP.finditer(text):
        if run and not _follows(run[-1], match):
            yield from _mention(run)
            run = []
        run.append(match)
    yield from _mention(run)


def _follows(earlier: re.Match[str], later: re.Match[str]) -> bool:
    join = _JOIN.fullmatch(later.string, earlier.end(), later.start())
    # A new line may as well open a sentence of comment.
    return bool(join and ("\n" not in join[0] or _STEP_ENDS.match(later.string, later.end())))


def _mention(run: list[re.Match[str]]) -> Iterator[Mention]:
    # On its own, an unreadable step is only prose.
    if not all(match["unreadable"] for match in run):
        steps = (step for match in run for step in _steps(match))
        yield Mention(run[0].start(), run[-1].end(), THEN.join(steps))


def _steps(match: re.Match[str]) -> Iterator[str]:
    if match["surplus"] or _miscounts_roads(match):
        yield UNREADABLE + match[0]
    elif match["road_building"]:
        yield "road building"
        yield from _roads(match["free_roads"] or "")
    elif match["roads"]:
        yield from _roads(match["roads"])
    elif corner := match["city"] or match["settlement"]:
        yield f"{'city' if match['city'] or match['upgraded'] else 'settlement'} {int(corner)}"
    elif match["tile"]:
        if match["knight_first"]:
            yield "knight"
        yield robber_name(match["tile"].upper(), int(match["victim"] or NONE))
    elif match["plenty"]:
        pairs = zip(RESOURCE_NAMES, read_bundle(match["plenty"]), strict=True)
        yield " ".join(["year of plenty", *(name for name, n in pairs for _ in range(min(n, 3)))])
    elif match["monopoly"]:
        yield f"monopoly {RESOURCE_NAMES[read_bundle(match['monopoly']).index(1)]}"
    elif match["discard"]:
        yield f"discard {bundle(read_bundle(match['discard']))}"
    elif match["given"]:
        yield _trade(match)
    elif match["chosen"] or match["accept"]:
        yield _acceptance(match)
    elif match["unreadable"]:
        yield UNREADABLE + match["unreadable"]
    else:
        yield next(name for group, name in _PLAIN_STEPS.items() if match[group])


def _miscounts_roads(match: re.Match[str]) -> bool:
    """Whether a step such as "two roads 3-4" names another number of roads than it counts."""
    count = match["road_count"]
    return bool(count) and _count(count.casefold()) != len(list(_roads(match["roads"])))


def _count(word: str) -> int:
    return _COUNT_NAMED.get(word) or int(word)


def _trade(match: re.Match[str]) -> str:
    """A trade with the bank keeps a bare resource bare, for "wood for ore" names no rate."""
    verb, given, taken = _trade_verb(match), *map(read_bundle, match.group("given", "taken"))
    cards = bundle(given)
    if verb == "bank" and _is_bare(match["given"]):
        rate = _RATE.search(match[0])
        cards = f"{rate[1] if rate else ''} {RESOURCE_NAMES[given.index(1)]}".lstrip()
    return f"{verb} {cards} for {bundle(taken)}"


def _acceptance(match: re.Match[str]) -> str:
    name = f"trade with {int(match['chosen'])}" if match["chosen"] else "accept"
    sides = [side for side in match.group("one_side", "other_side") if side]
    if not sides or (len(sides) == 1 and _is_bare(sides[0])):
        return name
    return name + ON_TERMS + " for ".join(map(_side_named, sides))


def _side_named(cards: str) -> str:
    """Such as "2 wood", or "wood" where no number is given."""
    counts = read_bundle(cards)
    return RESOURCE_NAMES[counts.index(1)] if _is_bare(cards) else bundle(counts)


def _is_bare(cards: str) -> bool:
    """Whether a bundle is one resource with no number."""
    return len(_TOKEN.findall(cards.casefold())) == 1


def _trade_verb(match: re.Match[str]) -> str:
    """Whom the trade is with: "bank", "offer", or "trade" if the text does not say."""
    if match["bank"] or match["to_bank"] or match["at_bank"]:
        return "bank"
    has_rival = match["offer"] or match["addressee"] or match["recipient"] or match["partner"]
    return "offer" if has_rival else "trade"


def _roads(text: str) -> Iterator[str]:
    """The roads along each path, such as "3-4-5"."""
    for path in _ONE_PATH.findall(text) or [text]:
        corners = list(map(int, _NUMBER.findall(path)))
        for ends in pairwise(corners):
            yield f"road {min(ends)}-{max(ends)}"


def read_bundle(text: str) -> list[int]:
    """The count of each resource in "2 wood, an ore" or "wood: 2, ore: 1"."""
    tokens = _TOKEN.findall(text.casefold())
    if tokens and tokens[-1].isdecimal():
        tokens.reverse()
    counts, count = [0] * RESOURCES, 1
    for token in tokens:
        if token.isdecimal() or token in _COUNT_NAMED:
            count = _count(token)
        else:
            counts[_RESOURCE_NAMED[token.removesuffix("s")]] += count
            count = 1
    return counts


_STEP_LISTS = ("moves", "actions", "steps")
_PLACES = ("corner", "node", "vertex", "edge", "hex", "tile", "location", "position")
_CARDS = ("resource", "resources", "cards", "give", "giving", "offer", "offering")
_WANTS = ("get", "receive", "want", "request", "take", "for")
_VICTIMS = ("steal", "steal_from", "victim")
_NUMBERED = re.compile(r"(\w+_)?(?:amount|count|quantity|times)|(?P<rate>rate|ratio)")


def details(fields: Mapping[str, Any]) -> str:
    """The part of a move that a JSON reply gives in fields of its own, as words."""
    words = []
    for keys, lead in (
        (_STEP_LISTS + _PLACES + _CARDS, ""),
        (_WANTS, "for "),
        (_VICTIMS, "steal "),
    ):
        given = (fields[key] for key in keys if fields.get(key) not in (None, "", [], {}))
        words += [lead + _in_words(value) for value in given]
    words += filter(None, (_number_in_words(key, value) for key, value in fields.items()))
    is_move = "move" in fields or "action" in fields or "type" in fields
    return " ".join(words) if is_move or not fields.keys().isdisjoint(_STEP_LISTS) else ""


def _number_in_words(key: str, value: object) -> str:
    """A field such as "amount": 2, which does not say what it counts, and so is to be refused."""
    field, number = _NUMBERED.fullmatch(key), _NUMBER.match(str(value))
    if not (field and number) or (number[0] == "1" and not any(field.groups())):
        return ""
    return f"at {number[0]}:1" if field["rate"] else f"(amount {number[0]})"


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return " ".join(f"{count} {name}" for name, count in value.items() if count)
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
