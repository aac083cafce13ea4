"""The island's geometry: its hexes, corners, edges and harbours.

              1     3     5
           0     2     4     6
              A     B     C
           8    10    12    14
        7     9    11    13    15
           D     E     F     G
       17    19    21    23    25
    16    18    20    22    24    26
        H     I     J     K     L
    27    29    31    33    35    37
       28    30    32    34    36
           M     N     O     P
       38    40    42    44    46
          39    41    43    45
              Q     R     S
          47    49    51    53
             48    50    52

A set of corners is an integer, in which corner 0 is the lowest bit.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from llm_envs.compiled.views import NONE
from llm_envs.core.types import Array

HEXES, CORNERS, EDGES, HARBOURS = 19, 54, 72, 9
HEX_NAMES = "ABCDEFGHIJKLMNOPQRS"
ALL_CORNERS = (1 << CORNERS) - 1

HEX_POINTS = tuple(
    (2 * column + 1 + 5 - length, 3 * row + 2)
    for row, length in enumerate((3, 4, 5, 4, 3))
    for column in range(length)
)
"""Each hex's centre: x in halves of a hex's width, and y in quarters of its height, downwards."""

_CLOCKWISE = ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1))
_RINGS = [[(x + right, y + down) for right, down in _CLOCKWISE] for x, y in HEX_POINTS]

CORNER_POINTS = tuple(
    sorted({point for ring in _RINGS for point in ring}, key=lambda at: (at[1] // 3, at[0]))
)
"""In the units of HEX_POINTS."""

HEX_CORNERS = np.array([[CORNER_POINTS.index(point) for point in ring] for ring in _RINGS], np.int8)
"""The six corners of each hex, clockwise from the top."""

_ENDS = sorted(
    {
        (min(ring[side - 1], ring[side]), max(ring[side - 1], ring[side]))
        for ring in HEX_CORNERS.tolist()
        for side in range(6)
    }
)
EDGE_ENDS = np.array(_ENDS, np.int8)
"""The two corners of each edge, lower first."""
EDGE_NAMES = tuple(f"{low}-{high}" for low, high in _ENDS)

HARBOUR_NAMES = ("0-1", "3-4", "7-17", "14-15", "26-37", "28-38", "45-46", "47-48", "50-51")
HARBOUR_EDGES = np.array([EDGE_NAMES.index(name) for name in HARBOUR_NAMES], np.int8)


def _padded(rows: Iterable[Sequence[int]], width: int) -> Array:
    return np.array([[*row, *[NONE] * (width - len(row))] for row in rows], np.int8)


def _sets(rows: Array) -> Array:
    return np.array([sum(1 << each for each in row if each != NONE) for row in rows.tolist()])


_EDGES_AT = [[edge for edge in range(EDGES) if corner in _ENDS[edge]] for corner in range(CORNERS)]

CORNER_DEGREES = np.array([len(edges) for edges in _EDGES_AT], np.int8)
"""How many edges meet at each corner: 2 or 3."""
CORNER_EDGES = _padded(_EDGES_AT, 3)
"""The edges at each corner. This table and the next two are padded with NONE."""
CORNER_NEIGHBOURS = _padded(
    ([sum(_ENDS[edge]) - corner for edge in edges] for corner, edges in enumerate(_EDGES_AT)), 3
)
"""The far end of each of CORNER_EDGES."""
CORNER_HEXES = _padded(
    ([tile for tile in range(HEXES) if corner in HEX_CORNERS[tile]] for corner in range(CORNERS)), 3
)
CORNER_HARBOURS = np.full(CORNERS, NONE, np.int8)
CORNER_HARBOURS[EDGE_ENDS[HARBOUR_EDGES]] = np.arange(HARBOURS)[:, None]

HEX_CORNER_SETS = _sets(HEX_CORNERS)
NEIGHBOUR_SETS = _sets(CORNER_NEIGHBOURS)

PIPS = np.array([0, 0, 1, 2, 3, 4, 5, 0, 5, 4, 3, 2, 1], np.int8)
"""For each number, how many of the 36 throws make its hexes produce."""
