"""The transcript with which a seat's text begins. It only grows, so a provider can cache it."""

from collections import deque

HEADING = "Transcript, oldest first:"
MAX_TRANSCRIPT = 200_000
"""In characters. A game with a few sentences of speech at each turn has a tenth of that."""


class Transcript:
    """Lines in their order. Past its limit it drops the older half, and says so."""

    def __init__(self, limit: int = MAX_TRANSCRIPT, heading: str = HEADING) -> None:
        self.text = ""
        """The heading and the lines, followed by an empty line; or nothing while it has none."""
        self._limit, self._heading = limit, heading
        self._lines: deque[str] = deque()
        self._dropped = 0

    def add(self, line: str) -> None:
        self._lines.append(line)
        earlier = self.text[:-2] or self._heading
        self.text = f"{earlier}\n{line}\n\n"
        if len(self.text) > self._limit:
            self._drop_older_half()

    def _drop_older_half(self) -> None:
        """Dropping a line at a time would change the start of every prompt."""
        size = sum(len(line) + 1 for line in self._lines)
        while size > self._limit // 2 and len(self._lines) > 1:
            size -= len(self._lines.popleft()) + 1
            self._dropped += 1
        gap = f"(The first {self._dropped} lines are left out.)"
        self.text = "\n".join([self._heading, gap, *self._lines, "\n"])


def transcript_in(text: str) -> str:
    """The transcript that begins a seat's text, or "" if it has none."""
    return text[: text.find("\n\n") + 2] if text.startswith(HEADING) else ""


def shortened(text: str, limit: int) -> str:
    """A seat's text, with its transcript kept within a lower limit."""
    whole, short = transcript_in(text), Transcript(limit)
    if len(whole) <= limit:
        return text
    for line in whole.split("\n")[1:-2]:
        short.add(line)
    return short.text + text[len(whole) :]
