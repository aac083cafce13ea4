"""What the clues prove about each target, by a SAT solver."""

from collections.abc import Iterator
from functools import cache
from itertools import product

from pysat.solvers import Minisat22  # type: ignore[import-untyped]

from llm_envs.core.errors import UsageError
from llm_envs.games.web_of_lies.logic import NARRATOR, Answer, Clue, Logic

# No public or generated puzzle comes near this; it stops a pathological one within seconds.
_MOST_CONFLICTS = 100_000
# Person 0 is variable 2, which leaves 1 for the narrator.
_OFFSET = 1 - NARRATOR


def deduce(logic: Logic) -> tuple[Answer, ...]:
    """The answer for each target. Raises UsageError if the clues contradict each other."""
    with Minisat22() as solver:
        solver.add_clause([NARRATOR + _OFFSET])
        for clue in logic.clues:
            for clause in _clauses(clue):
                solver.add_clause(clause)
        solver.conf_budget(_MOST_CONFLICTS)

        def possible(*assumptions: int) -> bool:
            found: bool | None = solver.solve_limited(assumptions)
            if found is None:
                raise UsageError(f"The solver gave up after {_MOST_CONFLICTS:,} conflicts.")
            return found

        def answer(variable: int) -> Answer:
            if not possible(variable):
                return Answer.NO
            return Answer.UNKNOWN if possible(-variable) else Answer.YES

        if not possible():
            raise UsageError("The clues contradict each other.")
        return tuple(answer(target + _OFFSET) for target in logic.targets)


def _clauses(clue: Clue) -> Iterator[list[int]]:
    variables = [person + _OFFSET for person in (clue.speaker, *clue.subjects)]
    for signs in _signs(len(clue.subjects), clue.counts):
        yield [sign * variable for sign, variable in zip(signs, variables, strict=True)]


@cache
def _signs(subjects: int, counts: tuple[int, ...]) -> list[tuple[int, ...]]:
    """For each way the subjects can be, a clause that fixes the speaker."""
    return [
        (1 if sum(truthful) in counts else -1, *(-1 if each else 1 for each in truthful))
        for truthful in product((False, True), repeat=subjects)
    ]
