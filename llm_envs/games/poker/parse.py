"""Finding poker moves in a reply, each under the name that it would have if it were legal."""

import re
from collections.abc import Iterator
from fractions import Fraction

from llm_envs.core.wording import Mention
from llm_envs.games.poker.cards import NAMES, RANK_WORDS, spelled
from llm_envs.games.poker.choices import Choices

SEVERAL_AMOUNTS = "one of several amounts"
NOT_WHOLE = "a part of a chip"

_FLAGS = re.VERBOSE | re.IGNORECASE
_ALL_IN = r"all[\ _-]?in"
_NUMBER = r"-?\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,6})?(?!\d|[.,]\d)"
_SHARES = {"half": "1/2", "third": "1/3", "quarter": "1/4", "twice": "2", "double": "2"}
_SIZE = rf"""
    (?: (?P<share> \d{{1,3}}/[1-9]\d? | \d{{1,3}}(?:\.\d{{1,3}})?\ ?[%x]? | {"|".join(_SHARES)} )?
        [\ -]? (?:of\ )? (?:the\ )? (?P<pot>pot\b)
      | (?P<extreme> (?:the\ )? (?:min|max)(?:imum)?\b | {_ALL_IN} )
      | (?: {_NUMBER}\ to\ )? (?P<number>{_NUMBER})
        (?: \ ?(?P<unit> k\b | x\b | bbs?\b | big\ blinds?\b ) | (?![a-z/%]|\ ?%) )
        (?:\ chips)? (?:\ total)? (?P<more>\ (?:more|on\ top))?
        (?P<other> \ ?(?:-|or)\ ?\d | \ amount\ (?!(?P=number)(?:\.0)?(?!\d))-?\d )? )"""
_BETTING = re.compile(
    rf"""
    (?<![a-z])(?:
        (?P<fold> fold(?:ing)? (?:\ (?:the|my)\ (?:hand|cards))? )
      | (?P<call> (?:call(?:ing)? | limp(?:ing)?(?:\ in)? | flat(?:[\ -]call)?)
          (?:\ (?:the(?:\ extra)?|his|her|their|your|for))? (?:\ \d{{1,12}}(?:\ more)?(?:\ chips)?)?
          (?:\ (?:{_ALL_IN}|bet|raise|shove|big\ blind))? )
      | (?P<check> check(?:ing)? (?!-raise) (?:\ (?:back|behind))? )
      | (?P<all_in> (?:(?:shov(?:e|ing)|jam|push|move)\ )?{_ALL_IN} | shov(?:e|ing) | jam )
      | (?P<minimum> min(?:imum)?[\ -]? )?
        (?P<wager> (?:re-?)?rais(?:e|ing) | bet(?:ting)? | make\ it | open\ to | lead\ for )
        (?: [\s:=(_,]{{0,6}} (?:it\ )? (?:up\ )? (?P<by>by)? (?:to|of|for|is(?:\ to)?)? :?[\ _]?
            (?:a\ total\ of\ )? (?:(?:amount|size)[\s:=]{{1,5}})? (?:an?\ )? {_SIZE} )?
    )(?![a-z])
    """,
    _FLAGS,
)

_SUITS = {"\N{BLACK CLUB SUIT}": "c", "\N{BLACK DIAMOND SUIT}": "d"}
_SUITS |= {"\N{BLACK HEART SUIT}": "h", "\N{BLACK SPADE SUIT}": "s"}
_CARD = rf"""(?!(?-i:as)\ (?:it|they|the|I|that|these|this|a)\b)
    (10|[2-9TJQKA]|{"|".join(RANK_WORDS)})
    (\ of\ (?:clubs|diamonds|hearts|spades)
      | [cdhs](?=[2-9TJQKA][cdhs]|\b) | [{"".join(_SUITS)}])"""
_ONE_CARD = re.compile(_CARD, _FLAGS)
_BETWEEN_CARDS = r"""(?:\ is)? [\s,:]{0,5} (?:and\ )? (?:(?:the|my)\ )?"""
_DRAWING = re.compile(
    rf"""\b(?:
        (?P<pat> stand(?:ing)?[\ _]pat | keep\ (?:all|everything)
          | (?:discard|draw)\ (?:none|nothing|no\ cards|0)\b )
      | (?P<all> discard\ (?:all|everything)\b(?!\ but|\ except) )
      | (?: (?P<keep>keep(?:ing)?|discard\ (?:all|everything)\ (?:but|except))
          | discard(?:ing)? | throw\ away )
        (?P<cards> (?:{_BETWEEN_CARDS} {_CARD}){{1,9}} ) (?P<or>\ or\b)?
    )""",
    _FLAGS,
)


def bets(text: str, choices: Choices) -> list[Mention]:
    """The folds, checks, calls and wagers in a text."""
    return [Mention(*match.span(), _bet_name(match, choices)) for match in _BETTING.finditer(text)]


def draws(text: str, choices: Choices) -> Iterator[Mention]:
    """The discards in a text, whether it names the cards to throw away or to keep."""
    for match in _DRAWING.finditer(text):
        named = {_card(*card) for card in _ONE_CARD.findall(match["cards"] or "")}
        if match["all"] or (match["keep"] and named <= set(choices.hand)):
            named = set(choices.hand) - named
        name = f"discard {spelled(sorted(named, reverse=True))}" if named else "stand pat"
        yield Mention(*match.span(), "one of several discards" if match["or"] else name)


def _bet_name(match: re.Match[str], choices: Choices) -> str:
    if match["fold"]:
        return "fold"
    if match["check"] or match["call"]:
        return "call" if match["call"] and choices.to_call else "check"
    extreme = (match["extreme"] or "").lower()
    if match["all_in"] or extreme.startswith("all"):
        # Where no more can be bet, all that a player can put in is the call.
        covered = choices.everything <= choices.bet or choices.nobody_can_call
        return "call" if covered and choices.to_call else f"{choices.verb} {choices.everything}"
    total = _total(match, choices)
    if match["other"]:
        return SEVERAL_AMOUNTS
    if total is None:
        # The reader completes it if the reply declares an amount elsewhere.
        return choices.verb.split()[0]
    return f"{choices.verb} {total}" if total == int(total) else NOT_WHOLE


def _total(match: re.Match[str], choices: Choices) -> Fraction | int | None:
    if match["pot"]:
        share = (match["share"] or "1").lower().replace(" ", "").rstrip("x")
        fraction = Fraction(_SHARES.get(share, share).rstrip("%")) / (100 if "%" in share else 1)
        return choices.share_of_pot(fraction)
    if match["number"]:
        digits = match["number"].replace(",", "")
        units = {"k": 1000, "x": choices.bet, "b": choices.big_blind, "": 1}
        number = Fraction(digits) if "." in digits else int(digits)
        chips = number * units[(match["unit"] or "")[:1].lower()]
        return chips + (choices.bet if match["by"] or match["more"] else 0)
    if "max" in (match["extreme"] or "").lower():
        return choices.largest
    one_size = choices.smallest == choices.largest
    return choices.smallest if match["extreme"] or match["minimum"] or one_size else None


def _card(rank: str, suit: str) -> int:
    if rank.lower() in RANK_WORDS:
        rank = NAMES[4 * RANK_WORDS.index(rank.lower())][0]
    suit = _SUITS.get(suit, suit.lower().removeprefix(" of ")[0])
    return NAMES.index(rank.upper().replace("10", "T") + suit)
