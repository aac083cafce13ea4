"""Marking what a provider should cache, for those that cache only what is marked."""

from typing import Any

from llm_envs.llm.model import Request

# A provider looks for an earlier prompt only at the end of a block, and takes four marks.
_BLOCK = 2000
_MARKED_BLOCKS = 3


def marked(request: Request, **mark: object) -> list[dict[str, Any]]:
    """The messages, with a mark after the system message and after the transcript's last blocks.

    The blocks are cut from the start, so those of one turn are also blocks of every later turn.
    """
    messages: list[dict[str, Any]] = [dict(each) for each in request.messages]
    if messages[0]["role"] == "system":
        messages[0]["content"] = [{"type": "text", "text": messages[0]["content"], **mark}]
    for message in messages:
        text = message["content"]
        if request.growing and message["role"] == "user" and text.startswith(request.growing):
            message["content"] = _blocks(text, len(request.growing), mark)
            break
    return messages


def _blocks(text: str, growing: int, mark: dict[str, object]) -> str | list[dict[str, Any]]:
    blocks: list[dict[str, Any]] = []
    start = 0
    while (end := text.find("\n", start + _BLOCK, growing - 1) + 1) > 0:
        blocks.append({"type": "text", "text": text[start:end]})
        start = end
    for block in blocks[-_MARKED_BLOCKS:]:
        block.update(mark)
    return [*blocks, {"type": "text", "text": text[start:]}] if blocks else text
