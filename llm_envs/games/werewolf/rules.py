"""Werewolf's rules. `state.py` has their constants, state and events.

At night every living seat is asked, in seat order, so that the order of turns shows no role.
"""

from llm_envs.compiled.events import Log, emit
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import randint
from llm_envs.compiled.seats import count_seats, next_among
from llm_envs.core.events import EVERYONE
from llm_envs.core.types import Mask
from llm_envs.games.social.ballot import cast_ballot, clear_mask, show_ballots
from llm_envs.games.social.table import (
    NONE,
    deal_roles,
    finish,
    flag_seats,
    living,
    random_seat,
    role_holders,
    seats_with,
)
from llm_envs.games.social.talk import (
    PASS,
    allow_remarks,
    allow_role_claims,
    announce_cast,
    claim,
    claim_role,
    open_discussion,
    remark,
    yield_floor,
)
from llm_envs.games.werewolf.state import (
    CLAIM,
    DOCTOR,
    MAX_PLAYERS,
    REPORT,
    SEER,
    SLEEP,
    SUGGEST,
    VILLAGER,
    VOTE,
    WEREWOLF,
    Attack,
    Conference,
    Dawn,
    Ending,
    Inspection,
    Nightfall,
    Phase,
    Protection,
    Reveal,
    RoleDealt,
    Suggestion,
    Topic,
    Unmasking,
    Verdict,
    VotesAgainst,
    WerewolfState,
    night_action,
    werewolves_win,
)

STATE = WerewolfState


@compiled
def start(state: WerewolfState, log: Log) -> None:
    deal_roles(state)
    if state.first_speaker == NONE:
        state.first_speaker = randint(state.rng, state.players)
    state.pack = role_holders(state, WEREWOLF, WEREWOLF)
    announce_cast(state, log)
    for seat in range(state.players):
        own, role, others = state.secrets[seat], state.roles[seat], 0
        own.seat, own.role, own.known_werewolf[seat] = seat, role, 0
        if role == WEREWOLF:
            flag_seats(state.pack, own.known_werewolf, state.players)
            others = state.pack & ~(1 << seat)
        emit(log, 1 << seat, seat, RoleDealt(role, others))
    _nightfall(state, log)


@compiled
def legal(state: WerewolfState, seat: int, mask: Mask) -> None:
    if not clear_mask(state, seat, mask):
        return
    phase, role, alive = state.phase, state.roles[seat], living(state)
    first, targets = VOTE, alive & ~(1 << seat)
    if phase == Phase.DISCUSSION or phase == Phase.LAST_WORD:
        allow_remarks(state, mask)
        allow_role_claims(state, mask, CLAIM)
        # A seer may well have inspected somebody who has died since.
        for target in range(state.players if state.cast[SEER] else 0):
            mask[REPORT + 2 * target] = mask[REPORT + 2 * target + 1] = target != seat
        return
    if phase == Phase.CONFERENCE and role == WEREWOLF and count_seats(state.pack) > 1:
        mask[PASS] = 1
        first, targets = SUGGEST, alive & ~state.pack
    elif phase == Phase.NIGHT and role != VILLAGER:
        first = night_action(role)
        if role == WEREWOLF:
            targets = alive & ~state.pack
        elif role == DOCTOR and state.self_protect:
            targets = alive
    elif phase != Phase.VOTE:
        first, targets = SLEEP, 1
    for target in range(state.players):
        mask[first + target] = targets >> target & 1


@compiled
def step(state: WerewolfState, log: Log, action: int, amount: int) -> None:
    phase = state.phase
    if phase == Phase.CONFERENCE:
        if action != SLEEP:
            _suggest(state, log, NONE if action == PASS else action - SUGGEST)
        yield_floor(state)
    elif phase == Phase.NIGHT:
        if cast_ballot(state, NONE if action == SLEEP else (action - VOTE) % MAX_PLAYERS):
            _dawn(state, log)
    elif phase == Phase.VOTE:
        if cast_ballot(state, action - VOTE):
            _count_votes(state, log)
    else:
        _speak(state, log, action)


@compiled
def _speak(state: WerewolfState, log: Log, action: int) -> None:
    if action < CLAIM:
        remark(state, log, action)
    elif action < REPORT:
        claim_role(state, log, action - CLAIM, state.day)
    else:
        _report(state, log, action)
    if state.last_word and state.remarks_left == 1:
        state.phase = Phase.LAST_WORD


@compiled
def _nightfall(state: WerewolfState, log: Log) -> None:
    state.day += 1
    emit(log, EVERYONE, NONE, Nightfall(state.day, living(state)))
    if state.talk and count_seats(state.pack) > 1:
        emit(log, state.pack, NONE, Conference(state.day))
    open_discussion(state, Phase.CONFERENCE, next_among(living(state), NONE), Phase.NIGHT)


@compiled
def _suggest(state: WerewolfState, log: Log, target: int) -> None:
    emit(log, state.pack, state.turn, Suggestion(target))
    for seat in range(state.players):
        if state.pack >> seat & 1 and target != NONE:
            state.secrets[seat].suggestions[state.turn] = target


@compiled
def _dawn(state: WerewolfState, log: Log) -> None:
    day, prey = state.day, random_seat(state.rng, _most_chosen(state, state.pack))
    victim = prey
    emit(log, state.pack, NONE, Attack(day, prey))
    for seat in range(state.players):
        own, target = state.secrets[seat], state.ballots[seat]
        own.targets[day] = target
        if target == NONE:
            continue
        if own.role == WEREWOLF:
            own.targets[day] = prey
            for other in range(state.players):
                own.suggestions[other] = NONE
        elif own.role == SEER:
            found = own.known_werewolf[target] = state.roles[target] == WEREWOLF
            emit(log, 1 << seat, seat, Inspection(day, target, found))
        else:
            victim = NONE if target == prey else victim
            emit(log, 1 << seat, seat, Protection(day, target))
    state.victims[day] = victim
    survivors = living(state) if victim == NONE else living(state) & ~(1 << victim)
    emit(log, EVERYONE, NONE, Dawn(day, victim, survivors))
    if _death_ends_game(state, log, victim):
        return
    # The floor goes first to the scripted or drawn seat, and on each later day to the next.
    before = state.first_speaker - 1 if day == 0 else state.first_speaker
    state.first_speaker = next_among(survivors, before)
    open_discussion(state, Phase.DISCUSSION, state.first_speaker, Phase.VOTE)
    state.remarks_left += state.last_word


@compiled
def _report(state: WerewolfState, log: Log, action: int) -> None:
    speaker, (target, found) = state.turn, divmod(action - REPORT, 2)
    if state.reports[speaker, target] != found:
        state.reports[speaker, target], state.report_days[speaker, target] = found, state.day
    state.role_claims[speaker], state.remarks[speaker] = SEER, PASS
    own = state.secrets[speaker]
    truth = target if own.role == SEER and own.known_werewolf[target] == found else NONE
    topic = Topic.FOUND_WEREWOLF if found else Topic.FOUND_INNOCENT
    claim(state, log, topic, target, truth, state.day)
    yield_floor(state)


@compiled
def _count_votes(state: WerewolfState, log: Log) -> None:
    day, leaders = state.day, _most_chosen(state, living(state))
    show_ballots(state, state.votes[day])
    for seat in range(state.players):
        voters = seats_with(state.ballots, seat)
        if voters:
            emit(log, EVERYONE, seat, VotesAgainst(voters))
    out = random_seat(state.rng, leaders)
    # After a night without a death even such a tie is broken, so that the game ends.
    if state.ties_spare and count_seats(leaders) > 1 and state.victims[day] != NONE:
        out = NONE
    state.eliminated[day] = out
    emit(log, EVERYONE, NONE, Verdict(day, out, leaders))
    if not _death_ends_game(state, log, out):
        _nightfall(state, log)


@compiled
def _most_chosen(state: WerewolfState, voters: int) -> int:
    """The set of seats for which most of `voters` cast their ballots. Several mean a tie."""
    seats = most = 0
    for seat in range(state.players):
        votes = count_seats(seats_with(state.ballots, seat) & voters)
        if votes > most:
            seats, most = 0, votes
        seats |= (votes == most) << seat
    return seats


@compiled
def _death_ends_game(state: WerewolfState, log: Log, seat: int) -> bool:
    """Remove a seat, or for NONE nobody. True if that ends the game."""
    if seat == NONE:
        return False
    state.alive[seat] = 0
    state.pack &= ~(1 << seat)
    if state.reveal != Reveal.NOTHING:
        was_werewolf = state.revealed_werewolf[seat] = state.roles[seat] == WEREWOLF
        if state.reveal == Reveal.ROLE or was_werewolf:
            state.revealed_roles[seat] = state.roles[seat]
        emit(log, EVERYONE, seat, Unmasking(was_werewolf, state.revealed_roles[seat]))
    if not state.pack:
        _end(state, log, Ending.WEREWOLVES_ELIMINATED, role_holders(state, VILLAGER, DOCTOR))
    elif werewolves_win(count_seats(state.pack), count_seats(living(state))):
        _end(state, log, Ending.VILLAGE_OVERRUN, role_holders(state, WEREWOLF, WEREWOLF))
    return state.phase == Phase.OVER


@compiled
def _end(state: WerewolfState, log: Log, ending: Ending, winners: int) -> None:
    state.phase, state.ending = Phase.OVER, ending
    finish(state, log, ending, winners)
