"""Secret Hitler: its speed beside six-player hold'em.

`python -m benchmarks.secret_hitler [GAMES]` measures the baselines' strength instead.
"""

import sys

from benchmarks.secret_hitler_scripts import print_scores, print_sides
from benchmarks.social import speed


def comparisons():
    return speed("secret_hitler", 10, "hold'em, 6 players", "holdem", players=6)


if __name__ == "__main__":
    games = int(sys.argv[1]) if sys.argv[1:] else 6000
    print_scores(games)
    print_sides(games // 3)
