"""Werewolf: its speed beside Secret Hitler.

`python -m benchmarks.werewolf [GAMES]` measures the baselines' strength instead.
"""

import sys

from benchmarks.social import speed, strength


def comparisons():
    return speed("werewolf", 15, "Secret Hitler", "secret_hitler")


if __name__ == "__main__":
    strength("werewolf", "Village", "Werewolves", *map(int, sys.argv[1:]))
