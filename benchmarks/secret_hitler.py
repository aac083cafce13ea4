"""Secret Hitler: its speed beside six-player hold'em.

`python -m benchmarks.secret_hitler [GAMES]` measures the baselines' strength instead.
"""

import sys

from benchmarks.social import speed, strength


def comparisons():
    return speed("secret_hitler", 10, "hold'em, 6 players", "holdem", players=6)


if __name__ == "__main__":
    strength("secret_hitler", "Liberals", "Fascists", *map(int, sys.argv[1:]))
