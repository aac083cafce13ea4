"""Separating a model's tagged thinking from its answer."""

import re

_TAG = re.compile(
    r"<(/?)(?:think|thinking|thought|reasoning|scratchpad)>|\[(/?)think\]", re.IGNORECASE
)


def split_thinking(reply: str) -> tuple[str, str]:
    """The answer, and the thinking. A block may lack its closing tag, or its opening one."""
    if not _TAG.search(reply):
        return reply.strip(), ""
    answer: list[str] = []
    thinking: list[str] = []
    inside, position = False, 0
    for tag in _TAG.finditer(reply):
        closes = bool(tag[1] or tag[2])
        (thinking if inside else answer).append(reply[position : tag.start()])
        if closes and not inside:
            thinking += answer
            answer = []
        inside, position = not closes, tag.end()
    (thinking if inside else answer).append(reply[position:])
    return " ".join(answer).strip(), "\n".join(filter(None, map(str.strip, thinking)))
