"""`planner`'s first settlements, each judged by how the whole set-up would then end."""

from typing import Annotated

from llm_envs.baselines.catan.search import OPENINGS, Search, best_line
from llm_envs.baselines.catan.value import appraise
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int16s, Record, Shape, copy_record
from llm_envs.core.state import NO_AMOUNT
from llm_envs.games.catan import rules
from llm_envs.games.catan.state import BEFORE_ROLL, CatanState


class Opening(Record):
    """Room to play out the set-up."""

    state: CatanState
    moves: Annotated[Int16s, Shape(OPENINGS)]


@compiled
def first_settlement(search: Search, opening: Opening, state: CatanState) -> int:
    """Of the sites that the search follows, the best if every seat then places as it would."""
    best, count = best_line(search, state).moves[0], 0
    while count < OPENINGS and search.lines[count + 1].length == 1:
        opening.moves[count] = search.lines[count + 1].moves[0]
        count += 1
    world, most = opening.state, 0.0
    for action in opening.moves[:count]:
        copy_record(world, state)
        rules.step(world, search.log, action, NO_AMOUNT)
        while world.phase < BEFORE_ROLL:
            copy_record(world, best_line(search, world).state)
        appraise(world, search.appraiser)
        if search.appraiser.chances[state.turn] > most:
            best, most = action, search.appraiser.chances[state.turn]
    return int(best)
