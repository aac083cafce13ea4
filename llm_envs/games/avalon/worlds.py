"""The games of Avalon that one seat cannot tell from the real one.

Every seating of the roles that fits what the seat was shown, and the quests' Fails, is equally
likely. How the others have voted and spoken counts for nothing here.
"""

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import randint
from llm_envs.compiled.seats import count_seats
from llm_envs.core.state import ALL_SEEING
from llm_envs.core.types import Array, Mask
from llm_envs.games.avalon.observe import View
from llm_envs.games.avalon.state import (
    ASSASSIN,
    GOAL,
    MERLIN,
    OBERON,
    QUESTS,
    AvalonState,
    Ending,
    Phase,
    Public,
    is_evil,
    sees_as_merlin,
    sees_evil,
)
from llm_envs.games.social.table import NONE, random_seat, role_holders, seats_with
from llm_envs.games.social.worlds import (
    deal_sides,
    has_voted,
    random_minority,
    resume_ballot,
    resume_discussion,
    take_view,
)


@compiled
def redraw(state: AvalonState, seat: int) -> None:
    if seat == ALL_SEEING:
        return
    own = state.secrets[seat]
    known = seats_with(own.seen_evil, 1) | is_evil(own.role) << seat
    while not seat_roles(state, seat, random_minority(state, evil_seats(state), known, 1 << seat)):
        pass
    redraw_secrets(state, seat)


def reconstruct(state: AvalonState, view: Array, mask: Mask) -> None:
    seen = view_as(View, view)
    seat = state.turn = seen.seat
    take_view(state, state.secrets[seat], Public, view)
    state.roles[seat] = seen.role
    if state.phase == Phase.DISCUSSION:
        resume_discussion(state, state.leader, Phase.VOTE)
    elif state.phase in (Phase.VOTE, Phase.QUEST):
        voters = state.alive if state.phase == Phase.VOTE else state.team
        resume_ballot(state, sum(1 << each for each, flag in enumerate(voters) if flag == 1))
    elif state.phase == Phase.ASSASSINATION:
        state.assassin = seat
    elif state.phase == Phase.CONFERENCE:
        state.assassin, allies = state.leader, (seen.seen_evil == 1).nonzero()[0].tolist()
        order = sorted([seat, *allies], key=lambda each: (each - seat - 1) % state.players)
        state.remarks_left = order.index(state.assassin) + 1


@compiled
def evil_seats(table: Public) -> int:
    """How many."""
    count = 0
    for role in range(ASSASSIN, len(table.cast)):
        count += table.cast[role]
    return count


@compiled
def seat_roles(state: AvalonState, seat: int, evil: int) -> bool:
    """Deal the others' roles anew, with these seats Evil. True if they fit what `seat` saw."""
    own, is_hunt = state.secrets[seat], state.score[0] == GOAL and state.cast[MERLIN] > 0
    deal_sides(state, evil, ASSASSIN, 1 << seat)
    for other in range(state.players):
        role = state.roles[other]
        shown = is_evil(role) if is_hunt and state.conference else sees_evil(own.role, role)
        if other != seat and shown != own.seen_evil[other]:
            return False
        if sees_as_merlin(own.role, role) != own.seen_merlin[other]:
            return False
    for proposal in range(state.proposal + 1):
        if _has_gone(state, proposal):
            suspects = seats_with(state.teams[proposal], 1) & evil & ~(1 << seat)
            if count_seats(suspects) < _others_fails(state, seat, state.quests[proposal]):
                return False
    if state.target != NONE:
        was_found = state.ending == Ending.MERLIN_ASSASSINATED
        if (state.roles[state.target] == MERLIN) != was_found:
            return False
    if own.is_assassin or not state.cast[MERLIN]:
        state.assassin = seat if own.is_assassin else NONE
        return True
    return _seat_assassin(state, seat, evil, is_hunt)


@compiled
def _seat_assassin(state: AvalonState, seat: int, evil: int, is_known: bool) -> bool:
    role = ASSASSIN
    while not state.cast[role]:
        role += 1
    able = role_holders(state, role, role) & ~(1 << seat) or evil & ~(1 << seat)
    if is_known:
        # Without the Assassin's role, a set-up may give the part to any Evil seat.
        return bool((able if role == ASSASSIN else evil) >> state.assassin & 1)
    state.assassin = random_seat(state.rng, able)
    return True


@compiled
def redraw_secrets(state: AvalonState, seat: int) -> None:
    """Give the others what their new roles show them, their past cards, and their open ballots."""
    evil = role_holders(state, ASSASSIN, OBERON)
    is_shown = state.conference and state.score[0] == GOAL and state.cast[MERLIN] > 0
    for other in range(len(state.ballots)):
        if other != seat:
            state.ballots[other] = NONE
        if other == seat or other >= state.players:
            continue
        own, role = state.secrets[other], state.roles[other]
        own.seat, own.role, own.is_assassin = other, role, other == state.assassin
        for each in range(state.players):
            shown = is_evil(state.roles[each]) if is_shown else sees_evil(role, state.roles[each])
            own.seen_evil[each] = shown and each != other
            own.seen_merlin[each] = sees_as_merlin(role, state.roles[each])
        for quest in range(QUESTS):
            own.cards[quest] = NONE
        if has_voted(state, other) and (state.phase == Phase.VOTE or state.team[other]):
            state.ballots[other] = randint(
                state.rng, 1 + (state.phase == Phase.VOTE or is_evil(role))
            )
    for proposal in range(state.proposal + 1):
        if _has_gone(state, proposal):
            quest, team = (
                state.quests[proposal],
                seats_with(state.teams[proposal], 1) & ~(1 << seat),
            )
            failing = 0
            for _ in range(_others_fails(state, seat, quest)):
                failing |= 1 << random_seat(state.rng, team & evil & ~failing)
            for other in range(state.players):
                if team >> other & 1:
                    state.secrets[other].cards[quest] = failing >> other & 1


@compiled
def _has_gone(state: AvalonState, proposal: int) -> bool:
    """Whether the proposed team has been on its quest."""
    return bool(state.approved[proposal] == 1 and state.fails[state.quests[proposal]] != NONE)


@compiled
def _others_fails(state: AvalonState, seat: int, quest: int) -> int:
    return int(state.fails[quest] - (state.secrets[seat].cards[quest] == 1))
