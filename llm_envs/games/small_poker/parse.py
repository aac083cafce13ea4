"""Finding the moves of Kuhn and Leduc poker in a reply."""

import re
from collections.abc import Iterator

from llm_envs.core.wording import Mention

_MOVE = re.compile(
    r"""\b(?: (?P<fold>fold(?:ing)?) | (?P<check>check(?:ing)?(?!-raise))
            | (?P<call>call(?:ing)?(?:\ the\ (?:bet|raise))?) | bet(?:ting)? | rais(?:e|ing) )
        (?: [\s:=(]{1,3} (?:amount[\s:=]{1,3})? (?P<way>to\ |by\ )?
            (?P<amount>-?\d{1,12}(?:[.,]\d{1,6})?) (?:\ chips?)?
            (?:\ amount\ (?P=amount))? )? \b""",
    re.VERBOSE | re.IGNORECASE,
)


def mentions(text: str, faces_bet: bool, size: int, stake: int) -> Iterator[Mention]:
    """Each move under the name that it has here: a call of nothing is a check.

    A wager is of `size` chips, on top of the rival's `stake`. One with an amount that cannot mean
    this keeps it in its name, and so is no legal move.
    """
    totals = {2 * size if faces_bet else size, stake + size}
    amounts = {"to ": totals, "by ": {size}, "": {size, *totals}}
    for match in _MOVE.finditer(text):
        if match["fold"]:
            name = "fold"
        elif match["call"] or match["check"]:
            name = "call" if match["call"] and faces_bet else "check"
        else:
            name = "raise" if faces_bet else "bet"
            way, amount = (match["way"] or "").lower(), match["amount"]
            if amount and float(amount.replace(",", ".")) not in amounts[way]:
                name += f" {way}{amount}"
        yield Mention(*match.span(), name)
