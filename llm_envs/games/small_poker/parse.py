"""Finding the moves of Kuhn and Leduc poker in a reply."""

import re
from collections.abc import Iterator

from llm_envs.core.wording import Mention

# Every bet has one size, so an amount adds nothing.
_MOVE = re.compile(
    r"""\b(?: (?P<fold>fold(?:ing)?) | (?P<check>check(?:ing)?(?!-raise))
            | (?P<call>call(?:ing)?(?:\ the\ (?:bet|raise))?) | bet(?:ting)? | rais(?:e|ing) )
        (?:\ (?:to\ |by\ )?\d{1,2}(?:\ chips?)?)? \b""",
    re.VERBOSE | re.IGNORECASE,
)


def mentions(text: str, faces_bet: bool) -> Iterator[Mention]:
    """Each move under the name that it has here: a call of nothing is a check."""
    for match in _MOVE.finditer(text):
        if match["fold"]:
            name = "fold"
        elif match["call"] or match["check"]:
            name = "call" if match["call"] and faces_bet else "check"
        else:
            name = "raise" if faces_bet else "bet"
        yield Mention(*match.span(), name)
