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

    def __init__(self, scoring: Scoring, seed: int, split: str) -> None:
        self._folder = cache_path(scoring, (grader_of(scoring).version, seed, split))

    def peek(self, number: int) -> Block:
        """A block as far as it is stored."""
        if self._folder:
            with suppress(OSError, ValidationError):
                return Block.model_validate_json((self._folder / f"{number}.json").read_bytes())
        return Block()

    @contextmanager
    def open(self, number: int, latest: Block) -> Iterator[Block]:
        """A block, which no other process makes meanwhile. What is added to it is kept.

        `latest` is the caller's own copy, which is ahead if the cache cannot be written.
        """
        if self._folder is None:
            yield latest
            return
        path = self._folder / f"{number}.json"
        with ExitStack() as stack:
            with suppress(OSError):  # The folder may be read-only.
                stack.enter_context(FileLock(path.with_suffix(".lock")))
            block = max(self.peek(number), latest, key=lambda each: len(each.positions))
            size = len(block.positions)
            try:
                yield block
            finally:  # Also on Ctrl-C.
                if len(block.positions) > size:
                    with suppress(OSError):
                        path.with_suffix(".partial").write_bytes(block.model_dump_json().encode())
                        path.with_suffix(".partial").replace(path)


def cache_path(scoring: Scoring, conditions: object, also: tuple[str, ...] = ()) -> Path | None:
    """Where to keep what follows from a game, its code, `conditions` and the packages `also`.

    None if some of the code is in no file, as in a notebook, so that a change would not show.
    """
    game = scoring.game
    parts = filter(None, (game, game.wording, scoring, scoring.grader))
    classes = [*map(type, parts), *sparring_partners(scoring)]
    options = game.options.model_dump(mode="json")
    # An option may name a file, such as one of puzzles.
    named = (Path(value).expanduser() for value in options.values() if isinstance(value, str))
    try:
        files = _digest([*map(Path, map(inspect.getfile, classes)), *filter(Path.is_file, named)])
    except (OSError, TypeError):
        return None
    names = [each.__qualname__ for each in classes]
    code = [_package_digest(name) for name in (*_DECIDING_PACKAGES, *also)]
    deciding = game.version, conditions, options, names, files, code, np.__version__
    key = blake2b(repr(deciding).encode(), digest_size=12).hexdigest()
    root = os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_path("llm-envs") / "positions"
    return Path(root).expanduser() / f"{game.name}-{key}"


@cache
def _package_digest(name: str) -> str:
    """A digest of a subpackage's code and tables."""
    paths = sorted(package_folder(name).rglob("*"))
    return _digest(path for path in paths if path.suffix in (".py", ".npz"))


def _digest(paths: Iterable[Path]) -> str:
    digest = blake2b()
    for path in paths:
        digest.update(path.read_bytes())
    return digest.hexdigest()
