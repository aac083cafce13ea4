"""Seeds: checking a user's, and deriving unrelated ones from it."""

import secrets
from hashlib import blake2b
from numbers import Integral

from llm_envs.core.errors import UsageError


def checked_seed(seed: int | None) -> int:
    """`seed` as a plain int, or fresh entropy for None."""
    if seed is None:
        return secrets.randbits(63)
    if not isinstance(seed, int | Integral) or not 0 <= seed < 2**64:
        raise UsageError(f"A seed is a whole number from 0 to 2**64 - 1, not {seed!r}.")
    return int(seed)


def derive(seed: int, *purpose: str | int) -> int:
    """A 62-bit seed for `purpose` that tells nothing about `seed` or any other purpose's seed."""
    digest = blake2b(repr((seed, *purpose)).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 2
