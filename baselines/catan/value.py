"""Each seat's chance to win, by a small network that `train_value` fits to games of self-play.

The network scores each seat's `Standing`, and the chances are the softmax of the scores.
"""

import math
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np

from llm_envs.baselines.catan.features import FEATURES, Standing, Survey, describe, take_survey
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Float32s, Float64s, Record, Shape, view_as
from llm_envs.core.types import Array
from llm_envs.games.catan.pieces import MAX_PLAYERS
from llm_envs.games.catan.state import BY_SEAT, FINISHED, CatanState

HIDDEN = 48
WEIGHTS_FILE = Path(__file__).with_name("value.npz")


class Appraiser(Record):
    """The network's weights, and its working for the last state that it was shown."""

    inner: Annotated[Float32s, Shape(FEATURES, HIDDEN)]
    bias: Annotated[Float32s, Shape(HIDDEN)]
    outer: Annotated[Float32s, Shape(HIDDEN)]

    hidden: Annotated[Float32s, Shape(HIDDEN)]
    standings: Annotated[Float32s, Shape(MAX_PLAYERS, FEATURES)]
    scores: Annotated[Float64s, BY_SEAT]
    chances: Annotated[Float64s, BY_SEAT]
    survey: Survey


@cache
def shipped_weights() -> dict[str, Array]:
    with np.load(WEIGHTS_FILE) as saved:
        return dict(saved)


@compiled
def appraise(state: CatanState, appraiser: Appraiser) -> None:
    """Write `appraiser.chances`, with every hand open. A turn that has had its roll counts as
    over, so this sees nothing that its seat could still do."""
    scores, chances = appraiser.scores, appraiser.chances
    if state.phase == FINISHED:
        for seat in range(state.players):
            chances[seat] = seat == state.current and state.points[seat] >= state.target
        return
    take_survey(state, appraiser.survey)
    highest, total = -math.inf, 0.0
    for seat in range(state.players):
        describe(state, appraiser.survey, seat, view_as(Standing, appraiser.standings[seat]))
        scores[seat] = _score(appraiser, seat)
        highest = max(highest, scores[seat])
    for seat in range(state.players):
        chances[seat] = math.exp(scores[seat] - highest)
        total += chances[seat]
    for seat in range(state.players):
        chances[seat] /= total


@compiled
def _score(appraiser: Appraiser, seat: int) -> float:
    inner, hidden, inputs = appraiser.inner, appraiser.hidden, appraiser.standings[seat]
    for unit in range(HIDDEN):
        hidden[unit] = appraiser.bias[unit]
    # Four features a pass, as the time goes in storing the sums and loading them again.
    for at in range(0, FEATURES, 4):
        first, second, third, fourth = inputs[at], inputs[at + 1], inputs[at + 2], inputs[at + 3]
        for unit in range(HIDDEN):
            pair = first * inner[at, unit] + second * inner[at + 1, unit]
            hidden[unit] += pair + (third * inner[at + 2, unit] + fourth * inner[at + 3, unit])
    for unit in range(HIDDEN):
        # A smooth ReLU: the search compares states that differ by one card.
        hidden[unit] += np.sqrt(hidden[unit] * hidden[unit] + np.float32(1))
    score = 0.0
    for unit in range(HIDDEN):
        score += hidden[unit] * appraiser.outer[unit]
    return score
