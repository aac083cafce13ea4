"""The errors that a caller can cause."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class UsageError(ValueError):
    """A wrong name, option or input. The message is written for the user."""


class IllegalMove(UsageError):
    """A move that the rules refuse. The game is unchanged."""


class InvalidReply(UsageError):
    """A reply that is unreadable, ambiguous or illegal. The message can be shown to its author."""


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """The message for a mistyped name, with the likely one."""
    names = list(known)
    close = get_close_matches(str(name), names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names) or '(none)'}."


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around the imports of an optional dependency."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f'This needs {error.name}. In the llm-envs folder, run: pip install ".[{extra}]"'
        ) from None
