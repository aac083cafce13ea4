"""Which games a plan plays. A stage may depend on the results of those before it."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, count, pairwise, starmap
from typing import NamedTuple, Protocol

import numpy as np

from llm_envs.arena.plan.plan import Extension, Plan, Section
from llm_envs.arena.plan.planning import load_scoring
from llm_envs.core.env import GameEnv
from llm_envs.core.seeds import derive
from llm_envs.core.teams import TeamScoring
from llm_envs.positions import Position

FEWEST_DEALS = 30
"""Before a run with a precision first looks at its intervals."""
TIEBREAKS = 3
_ROUND_SHARES = (1 / 16, 1 / 4, 1)
"""Of each task's deals, where a study's rounds end. The first round has one deal of each."""


class Match(NamedTuple):
    number: int
    section: int
    deal: int
    rotation: int
    players: tuple[str, ...]
    """By seat."""
    subject: int | None = None
    """The seat that an evaluation measures."""
    stage: str | None = None
    position: Position | None = None
    """In a section of graded positions, that of the deal, once the run has made it."""


Stage = Callable[[], Iterator[Match]]


class Standings(Protocol):
    def half_width(self, deals: int) -> float:
        """Of the widest interval among the players, over the first deals."""

    def lead(self, numbers: range, first: str, second: str) -> float | None:
        """How much more `first` won in these games, or None unless all have been played."""


class Tie(NamedTuple):
    """One meeting in a knockout bracket."""

    round: str
    first: str
    second: str | None
    """None for a bye."""
    winner: str | None
    games: int = 0
    lead: float = 0.0
    """The first player's mean reward less the second's."""


def stages(plan: Plan, standings: Standings) -> Iterator[Stage]:
    section = plan.sections[0]
    if plan.pairing == "knockout":
        yield from knockout(section, standings, [])
    elif plan.pairing == "mixed":
        yield partial(_mixed_tables, section, plan.seed)
    elif plan.pairing == "round_robin":
        yield partial(_round_robin, section)
    elif plan.pairing == "teams":
        scoring = load_scoring(section.found_as, section.options)
        assert isinstance(scoring, TeamScoring)
        yield partial(_teams, section, scoring, plan.seed)
    elif plan.precision:
        for deals in interim_analyses(plan.precision, section.deals, standings.half_width):
            yield partial(evaluation_matches, plan, [deals])
    else:
        yield partial(evaluation_matches, plan)


def rounds(plan: Plan, stage: Stage) -> list[Stage]:
    """The parts of a stage, each of which is finished before the next begins.

    A whole game takes many calls in turn, and would else fall behind a study's positions.
    """
    if plan.kind != "suite":
        return [stage]
    ends = [
        [0, 1, *(math.ceil(share * section.deals) for share in _ROUND_SHARES)]
        for section in plan.sections
    ]
    by_round = zip(*(starmap(range, pairwise(each)) for each in ends), strict=True)
    return [partial(evaluation_matches, plan, deals) for deals in by_round]


def planned_games(plan: Plan) -> int:
    """With a precision the most, and in a knockout the fewest."""
    section = plan.sections[0]
    if plan.kind == "play":
        return 1
    if plan.pairing == "mixed":
        return _tables(section) * section.seats
    if plan.pairing:
        players = len(section.players)
        meetings = players - 1 if plan.pairing == "knockout" else math.comb(players, 2)
        return meetings * _deals_each(section, meetings) * 2
    return sum(each.deals * len(each.evaluated) * each.seats for each in plan.sections)


def games_per_deal(plan: Plan, section: Section) -> int:
    if plan.pairing == "teams":
        return math.perm(len(section.players), 2)
    if plan.pairing:
        return section.seats if plan.pairing == "mixed" else 2
    return len(section.evaluated) * section.seats


def interim_analyses(
    precision: float, most: int, half_width: Callable[[int], float]
) -> Iterator[range]:
    """The deals to play between looks at the intervals.

    The rule reads only the interval's width, never where it lies, and looks seldom, so stopping
    costs almost no coverage.
    """
    played, wanted = 0, FEWEST_DEALS
    while played < most:
        yield range(played, min(wanted, most))
        played = min(wanted, most)
        if (excess := half_width(played) / precision) <= 1:
            return
        wanted = math.ceil(played * min(max(excess**2, 1.1), 3))


def evaluation_matches(plan: Plan, deals: Sequence[range] | None = None) -> Iterator[Match]:
    """The games of each section's `deals`, by default all, with the sections in step.

    A run that stops early has so played the same share of every task, and is still paired.
    """
    sections, blocks = plan.sections, _number_blocks(plan)
    deals = deals or [range(section.deals) for section in sections]
    games = [_evaluation(*each) for each in zip(sections, count(), blocks, deals)]
    totals = [section.deals for section in sections]
    return heapq.merge(*games, key=lambda match: match.deal / totals[match.section])


def highest_number(plan: Plan) -> int:
    """No game of an evaluation has a larger one."""
    return _number_blocks(plan)[-1][-1].stop - 1


class _NumberBlock(NamedTuple):
    """Numbers for a section's games as it once stood: by deal, then player, then seat."""

    start: int
    stop: int
    deals: int
    players: list[str]


def _number_blocks(plan: Plan) -> list[list[_NumberBlock]]:
    """For each section, a block for the first plan and one for each extension.

    A game takes its number from the first block that has it, so the later ones have gaps.
    """
    history = [plan.sections]
    for extension in reversed(plan.extensions):
        history.insert(0, [_before(extension, section) for section in history[0]])
    blocks: list[list[_NumberBlock]] = [[] for _ in plan.sections]
    start = 0
    for sections in history:
        for own, section in zip(blocks, sections, strict=True):
            stop = start + section.deals * len(section.evaluated) * section.seats
            own.append(_NumberBlock(start, stop, section.deals, section.evaluated))
            start = stop
    return blocks


def _before(extension: Extension, section: Section) -> Section:
    players = [name for name in section.players if name not in extension.players]
    games = section.games - extension.added_to(section)
    return section.model_copy(update={"players": players, "games": games})


def _evaluation(
    section: Section, index: int, blocks: Sequence[_NumberBlock], deals: range
) -> Iterator[Match]:
    seats, played = section.seats, deals.start
    for newest, block in enumerate(blocks):
        tables = []
        for player in section.evaluated:
            own = next(each for each in blocks[newest:] if player in each.players)
            first, stride = own.start + own.players.index(player) * seats, len(own.players) * seats
            for seat in range(seats):
                table = [section.against or ""] * seats
                table[seat] = player
                tables.append((first + seat, stride, seat, tuple(table)))
        for deal in range(played, min(block.deals, deals.stop)):
            for first, stride, seat, players in tables:
                yield Match(first + deal * stride, index, deal, seat, players, seat)
        played = max(played, block.deals)


def _deals_each(section: Section, meetings: int) -> int:
    return math.ceil(section.games / meetings / 2)


def _meetings(
    section: Section, pairs: Sequence[tuple[str, str]], first_deal: int, stage: str | None = None
) -> Iterator[Match]:
    """A new deal for each pair. They take alternate seats, and then swap."""
    for deal, pair in enumerate(pairs, first_deal):
        for rotation in range(2):
            table = tuple(pair[(seat + rotation) % 2] for seat in range(section.seats))
            yield Match(2 * deal + rotation, 0, deal, rotation, table, stage=stage)


def _round_robin(section: Section) -> Iterator[Match]:
    pairs = list(combinations(section.players, 2))
    for cycle in range(_deals_each(section, len(pairs))):
        yield from _meetings(section, pairs, cycle * len(pairs))


def _teams(section: Section, scoring: TeamScoring, seed: int) -> Iterator[Match]:
    """Every pair plays every deal twice, with each of the two as the whole minority once."""
    pairs = list(combinations(section.players, 2))
    env, numbers = GameEnv(scoring.game, text=False), count()
    for deal in range(_deals_each(section, len(pairs))):
        env.reset(derive(seed, "deal", deal), scoring.setup(deal))
        in_minority = scoring.in_minority(env)
        for pair in pairs:
            for rotation, (minority, majority) in enumerate((pair, pair[::-1])):
                table = tuple(minority if hides else majority for hides in in_minority)
                yield Match(next(numbers), 0, deal, rotation, table)


def _tables(section: Section) -> int:
    return math.ceil(max(section.games, len(section.players)) / section.seats)


def _mixed_tables(section: Section, seed: int) -> Iterator[Match]:
    """Each seat goes to who has played least, then to who has least met those already seated.

    A table plays its deal once in each rotation, so everybody at it has every seat and role.
    """
    names, seats = section.players, section.seats
    rng = np.random.default_rng(derive(seed, "tables"))
    played, met = np.zeros(len(names)), np.zeros((len(names), len(names)))
    places = min(seats, len(names)) if section.against else seats
    for deal in range(_tables(section)):
        chosen: list[int] = []
        here, known = np.zeros(len(names)), np.zeros(len(names))
        for lots in rng.random((places, len(names))):
            chosen.append(next_up := int(np.lexsort((lots, known, played, here))[0]))
            played[next_up] += 1
            here[next_up] += 1
            known += met[next_up]
        met += np.outer(here, here)
        table = [names[index] for index in chosen] + [section.against or ""] * (seats - places)
        table = [table[index] for index in rng.permutation(seats)]
        for turn in range(seats):
            yield Match(deal * seats + turn, 0, deal, turn, (*table[turn:], *table[:turn]))


def knockout(section: Section, standings: Standings, bracket: list[Tie]) -> Iterator[Stage]:
    """Players are seeded as listed. `bracket` gets each tie, as far as the results reach."""
    names = section.players
    order = [0]
    while len(order) < len(names):
        order = [seed for each in order for seed in (each, 2 * len(order) - 1 - each)]
    left = [names[seed] if seed < len(names) else None for seed in order]
    deals, next_deal = _deals_each(section, len(names) - 1), 0
    while len(left) > 1:
        title = {2: "final", 4: "semi-final", 8: "quarter-final"}.get(
            len(left), f"last {len(left)}"
        )
        ties = []
        for pair in zip(left[::2], left[1::2], strict=True):
            first, *second = sorted(filter(None, pair), key=names.index)
            ties.append(Tie(title, first, *((second[0], None) if second else (None, first))))
        for attempt in range(1 + TIEBREAKS):
            pending = {index: tie for index, tie in enumerate(ties) if tie.winner is None}
            pairs = [(tie.first, tie.second or "") for tie in pending.values()]
            yield partial(_meetings, section, pairs * deals, next_deal, title)
            numbers = range(2 * next_deal, 2 * (next_deal + len(pairs) * deals))
            next_deal += len(pairs) * deals
            for (index, tie), pair in zip(pending.items(), pairs, strict=True):
                if (lead := standings.lead(numbers, *pair)) is None:
                    bracket += ties
                    return
                games = tie.games + 2 * deals
                level = lead == 0 and attempt < TIEBREAKS
                winner = None if level else pair[lead < 0]
                ties[index] = tie._replace(winner=winner, games=games, lead=lead / games)
            if all(tie.winner for tie in ties):
                break
        bracket += ties
        left = [tie.winner for tie in ties]
