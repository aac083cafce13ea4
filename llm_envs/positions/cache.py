"""Positions kept on disk, under a digest of all that decides them."""

import inspect
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path

import numpy as np
import platformdirs
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from llm_envs.core.registry import package_folder
from llm_envs.core.scoring import Scoring
from llm_envs.positions.decisions import sparring_partners
from llm_envs.positions.position import Position, grader_of

CACHE_VARIABLE = "LLM_ENVS_POSITIONS_CACHE"
_DECIDING_PACKAGES = ("core", "compiled", "games", "baselines", "positions")


class Block(BaseModel):
    """The positions of one block, as far as they have been made."""

    positions: list[Position] = []
    screened: Counter[str] = Counter()
    """How many decisions of each kind were screened to find them."""
    repeats: bool = False
    """Whether the game has run out of new ones."""


class BlockCache:
    """The blocks of one series. Where they cannot be kept, they are made again."""

    def __init__(self, scoring: Scoring, seed: int, split: str | None = None) -> None:
        root = (
            os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_path("llm-envs") / "positions"
        )
        key = _key(scoring, (seed, split) if split else seed)
        self._folder = Path(root).expanduser() / f"{scoring.game.name}-{key}" if key else None

    @contextmanager
    def open(self, number: int) -> Iterator[Block]:
        """A block, which no other process makes meanwhile. What is added to it is kept."""
        if self._folder is None:
            yield Block()
            return
        path, block = self._folder / f"{number}.json", Block()
        with ExitStack() as stack:
            with suppress(OSError):  # The folder may be read-only.
                stack.enter_context(FileLock(path.with_suffix(".lock")))
            with suppress(OSError, ValidationError):
                block = Block.model_validate_json(path.read_bytes())
            size = len(block.positions)
            try:
                yield block
            finally:  # Also on Ctrl-C.
                if len(block.positions) > size:
                    with suppress(OSError):
                        path.with_suffix(".partial").write_bytes(block.model_dump_json().encode())
                        path.with_suffix(".partial").replace(path)


def _key(scoring: Scoring, series: object) -> str | None:
    """None if some of the code is in no file, as in a notebook, so that a change would not show."""
    game, grader = scoring.game, grader_of(scoring)
    classes = [*map(type, (game, game.wording, scoring, grader)), *sparring_partners(scoring)]
    options = game.options.model_dump(mode="json")
    # An option may name a file, such as one of puzzles.
    named = (Path(value).expanduser() for value in options.values() if isinstance(value, str))
    try:
        files = _digest([*map(Path, map(inspect.getfile, classes)), *filter(Path.is_file, named)])
    except (OSError, TypeError):
        return None
    names = [each.__qualname__ for each in classes]
    parts = game.version, grader.version, options, series, names, files, _own_code(), np.__version__
    return blake2b(repr(parts).encode(), digest_size=12).hexdigest()


@cache
def _own_code() -> str:
    """A digest of the package's code and tables that play games and value moves."""
    paths = (
        path for name in _DECIDING_PACKAGES for path in sorted(package_folder(name).rglob("*"))
    )
    return _digest(path for path in paths if path.suffix in (".py", ".npz"))


def _digest(paths: Iterable[Path]) -> str:
    digest = blake2b()
    for path in paths:
        digest.update(path.read_bytes())
    return digest.hexdigest()
