"""The games of Werewolf that one seat cannot tell from the real one.

Every seating of the roles that fits the seat's findings, the deaths and the nights without one is
equally likely. How the others have voted and spoken counts for nothing here. The nights are then
made up to fit, and a seer has made those of its reports that are true.
"""

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import as_bytes, view_as
from llm_envs.compiled.seats import count_seats
from llm_envs.core.state import ALL_SEEING
from llm_envs.core.types import Array, Mask
from llm_envs.games.social.table import (
    NONE,
    flag_seats,
    living,
    random_seat,
    role_holders,
    seats_with,
)
from llm_envs.games.social.worlds import (
    deal_sides,
    has_voted,
    random_minority,
    resume_ballot,
    resume_discussion,
    take_view,
)
from llm_envs.games.werewolf.observe import View
from llm_envs.games.werewolf.state import (
    DOCTOR,
    MAX_PLAYERS,
    SEER,
    VILLAGER,
    WEREWOLF,
    Ending,
    Phase,
    Public,
    Secrets,
    WerewolfState,
    werewolves_win,
)


@compiled
def redraw(state: WerewolfState, seat: int) -> None:
    if seat == ALL_SEEING:
        return
    guilty, innocent = known_sides(state, state.secrets[seat])
    size = state.cast[WEREWOLF]
    while not seat_roles(state, seat, random_minority(state, size, guilty, innocent), 0):
        pass
    redraw_secrets(state, seat)


def reconstruct(state: WerewolfState, view: Array, mask: Mask) -> None:
    seen = view_as(View, view)
    seat = state.turn = seen.seat
    take_view(state, state.secrets[seat], Public, view)
    state.roles[seat], alive = seen.role, state.alive.nonzero()[0].tolist()
    state.pack = sum(1 << each for each in alive if seen.known_werewolf[each] == 1)
    if state.phase == Phase.CONFERENCE:
        resume_discussion(state, alive[0], Phase.NIGHT)
    elif state.phase == Phase.DISCUSSION:
        resume_discussion(state, state.first_speaker, Phase.VOTE)
        state.remarks_left += state.last_word
    elif state.phase == Phase.LAST_WORD:
        state.remarks_left, state.ballot_phase = 1, Phase.VOTE
    else:
        resume_ballot(state, sum(1 << each for each in alive))


@compiled
def known_sides(table: Public, own: Secrets) -> tuple[int, int]:
    """The seats that one seat knows to be werewolves, and those that it knows are none."""
    guilty = seats_with(own.known_werewolf, 1) | seats_with(table.revealed_werewolf, 1)
    innocent = seats_with(own.known_werewolf, 0) | seats_with(table.revealed_werewolf, 0)
    for day in range(table.day + 1):
        innocent |= as_set(table.victims[day])
    return guilty, innocent


@compiled
def fits_deaths(table: Public, pack: int) -> bool:
    """Whether, with these werewolves, the game would have lasted as it has, and ended alike."""
    alive, left, over = (1 << table.players) - 1, pack, False
    for half_day in range(2 * table.day + 2):
        dead = table.eliminated[half_day // 2] if half_day % 2 else table.victims[half_day // 2]
        if dead != NONE:
            if over:
                return False
            alive &= ~(1 << dead)
            left &= alive
            over = left == 0 or werewolves_win(count_seats(left), count_seats(alive))
    if table.phase != Phase.OVER:
        return not over
    return over and (left == 0) == (table.ending == Ending.WEREWOLVES_ELIMINATED)


@compiled
def seat_roles(state: WerewolfState, seat: int, pack: int, seers: int) -> bool:
    """Deal the others' roles anew, with these werewolves and at least these seers.

    True if the roles fit the deaths and the nights without one.
    """
    if not fits_deaths(state, pack):
        return False
    kept = 1 << seat | seers
    for other in range(state.players):
        if state.revealed_roles[other] != NONE:
            state.roles[other] = state.revealed_roles[other]
            kept |= 1 << other
        elif seers >> other & 1:
            state.roles[other] = SEER
    deal_sides(state, pack, WEREWOLF, kept)
    alive = (1 << state.players) - 1
    for day in range(_nights_over(state)):
        if not _possible_prey(state, seat, day, alive):
            return False
        alive &= ~as_set(state.victims[day]) & ~as_set(state.eliminated[day])
    return True


@compiled
def redraw_secrets(state: WerewolfState, seat: int) -> None:
    """Give the others what their new roles show them, their nights, and their open ballots."""
    pack, own = role_holders(state, WEREWOLF, WEREWOLF), state.secrets[seat]
    state.pack = pack & living(state)
    for other in range(state.players):
        if other == seat:
            continue
        theirs = state.secrets[other]
        memory = as_bytes(theirs)
        for at in range(len(memory)):
            memory[at] = NONE
        theirs.seat, theirs.role, theirs.known_werewolf[other] = other, state.roles[other], 0
        if pack >> other & 1:
            flag_seats(pack, theirs.known_werewolf, state.players)
        if state.pack >> other & 1:
            for speaker in range(MAX_PLAYERS):
                theirs.suggestions[speaker] = own.suggestions[speaker]
    alive = (1 << state.players) - 1
    for day in range(_nights_over(state)):
        _redraw_night(state, seat, day, alive)
        alive &= ~as_set(state.victims[day]) & ~as_set(state.eliminated[day])
    for other in range(state.players):
        if other != seat:
            state.ballots[other] = NONE
            if alive >> other & 1 and has_voted(state, other):
                state.ballots[other] = _random_ballot(state, other, alive)


@compiled
def _redraw_night(state: WerewolfState, seat: int, day: int, alive: int) -> None:
    prey = random_seat(state.rng, _possible_prey(state, seat, day, alive))
    saviour = NONE
    if state.victims[day] == NONE:
        able = 0
        for doctor in range(state.players):
            able |= (_patients(state, seat, doctor, day, alive) >> prey & 1) << doctor
        saviour = random_seat(state.rng, able)
    for other in range(state.players):
        theirs = state.secrets[other]
        if other == seat or not alive >> other & 1:
            continue
        if theirs.role == WEREWOLF or other == saviour:
            theirs.targets[day] = prey
        elif theirs.role == DOCTOR:
            patients = _patients(state, seat, other, day, alive) & ~as_set(state.victims[day])
            theirs.targets[day] = random_seat(state.rng, patients)
        elif theirs.role == SEER:
            target = random_seat(state.rng, _likeliest_inspections(state, other, day, alive))
            theirs.targets[day] = target
            theirs.known_werewolf[target] = state.roles[target] == WEREWOLF


@compiled
def _likeliest_inspections(state: WerewolfState, seer: int, day: int, alive: int) -> int:
    """Whom it truly reported the next day, or else whom it had not yet inspected, or anybody."""
    others = alive & ~(1 << seer)
    unknown, reported = others & seats_with(state.secrets[seer].known_werewolf, NONE), 0
    for target in range(state.players):
        is_true = state.reports[seer, target] == (state.roles[target] == WEREWOLF)
        reported |= (is_true and state.report_days[seer, target] == day) << target
    return unknown & reported or unknown or others


@compiled
def _possible_prey(state: WerewolfState, seat: int, day: int, alive: int) -> int:
    """Whom the pack may have attacked that night."""
    own = state.secrets[seat]
    if state.victims[day] != NONE:
        return as_set(state.victims[day])
    saved = 0
    for doctor in range(state.players):
        saved |= _patients(state, seat, doctor, day, alive)
    if own.role == WEREWOLF and alive >> seat & 1:
        saved &= as_set(own.targets[day])
    return saved & ~role_holders(state, WEREWOLF, WEREWOLF)


@compiled
def _patients(state: WerewolfState, seat: int, doctor: int, day: int, alive: int) -> int:
    """Whom another seat may have protected that night, for all that `seat` knows."""
    if state.roles[doctor] != DOCTOR or not alive >> doctor & 1:
        return 0
    if doctor == seat:
        return as_set(state.secrets[seat].targets[day])
    return alive if state.self_protect else alive & ~(1 << doctor)


@compiled
def _random_ballot(state: WerewolfState, seat: int, alive: int) -> int:
    role, targets = state.roles[seat], alive & ~(1 << seat)
    if state.phase == Phase.NIGHT:
        if role == VILLAGER:
            return NONE
        if role == WEREWOLF:
            targets &= ~state.pack
        elif role == DOCTOR and state.self_protect:
            targets = alive
    return random_seat(state.rng, targets)


@compiled
def _nights_over(table: Public) -> int:
    is_night = table.phase == Phase.CONFERENCE or table.phase == Phase.NIGHT
    return table.day if is_night else table.day + 1


@compiled
def as_set(seat: int) -> int:
    """The set of one seat, which for NONE is empty."""
    return 0 if seat == NONE else 1 << seat
