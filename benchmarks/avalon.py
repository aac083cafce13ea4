"""Avalon: its speed beside Secret Hitler.

`python -m benchmarks.avalon [GAMES]` measures the baselines' strength instead.
"""

import sys

from benchmarks.social import speed, strength


def comparisons():
    return speed("avalon", 10, "Secret Hitler", "secret_hitler")


if __name__ == "__main__":
    strength("avalon", "Good", "Evil", *map(int, sys.argv[1:]))
