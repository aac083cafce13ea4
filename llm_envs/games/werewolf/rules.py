"""Werewolf's rules. `layout` says what the numbers mean.

At night every living seat is asked, in seat order, so that the order of turns shows no role.
"""

from llm_envs.compiled.jit import Record, compiled
from llm_envs.compiled.log import emit
from llm_envs.compiled.rng import randint
from llm_envs.core.events import EVERYONE
from llm_envs.core.types import Mask
from llm_envs.games.social.ballot import (
    cast,
    chose,
    clear_mask,
    most_chosen,
    show_ballots,
)
from llm_envs.games.social.table import (
    NONE,
    any_of,
    count_bits,
    deal_roles,
    finish,
    holders,
    living,
    next_among,
    spread,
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
from llm_envs.games.werewolf.layout import (
    CLAIM,
    DOCTOR,
    MAX_PLAYERS,
    REPORT,
    SEER,
    SLEEP,
    STATE,
    SUGGEST,
    VILLAGER,
    VOTE,
    WEREWOLF,
    Ending,
    Kind,
    Phase,
    Reveal,
    Topic,
    night_action,
    werewolves_win,
)

__all__ = ["STATE", "Kind", "legal", "start", "step"]


@compiled
def start(state: Record, log: Record) -> None:
    deal_roles(state)
    if state.first_speaker == NONE:
        state.first_speaker = randint(state.rng, state.players)
    state.pack = holders(state, WEREWOLF, WEREWOLF)
    announce_cast(state, log, Kind.CAST)
    for seat in range(state.players):
        own, role, others = state.secrets[seat], state.roles[seat], 0
        own.seat, own.role, own.known_werewolf[seat] = seat, role, 0
        if role == WEREWOLF:
            spread(state.pack, own.known_werewolf, state.players)
            others = state.pack & ~(1 << seat)
        emit(log, Kind.ROLE, 1 << seat, seat, role, others, 0)
    _nightfall(state, log)


@compiled
def legal(state: Record, seat: int, mask: Mask) -> None:
    if not clear_mask(state, seat, mask):
        return
    phase, role, alive = state.phase, state.roles[seat], living(state)
    first, targets = VOTE, alive & ~(1 << seat)
    if phase == Phase.DISCUSSION:
        allow_remarks(state, mask)
        allow_role_claims(state, mask, CLAIM)
        # A seer may well have inspected somebody who has died since.
        for target in range(state.players if state.cast[SEER] else 0):
            mask[REPORT + 2 * target] = mask[REPORT + 2 * target + 1] = target != seat
        return
    if phase == Phase.CONFERENCE and role == WEREWOLF and count_bits(state.pack) > 1:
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
def step(state: Record, log: Record, action: int, amount: int) -> None:
    phase = state.phase
    if phase == Phase.CONFERENCE:
        if action != SLEEP:
            _suggest(state, log, NONE if action == PASS else action - SUGGEST)
        yield_floor(state)
    elif phase == Phase.NIGHT:
        if cast(state, NONE if action == SLEEP else (action - VOTE) % MAX_PLAYERS):
            _dawn(state, log)
    elif phase == Phase.VOTE:
        if cast(state, action - VOTE):
            _count_votes(state, log)
    elif action < CLAIM:
        remark(state, log, action)
    elif action < REPORT:
        claim_role(state, log, action - CLAIM, state.day)
    else:
        _report(state, log, action)


@compiled
def _nightfall(state: Record, log: Record) -> None:
    state.day += 1
    emit(log, Kind.NIGHTFALL, EVERYONE, NONE, state.day, living(state), 0)
    if state.talk and count_bits(state.pack) > 1:
        emit(log, Kind.CONFERENCE, state.pack, NONE, state.day, 0, 0)
    open_discussion(state, Phase.CONFERENCE, next_among(living(state), NONE), Phase.NIGHT)


@compiled
def _suggest(state: Record, log: Record, target: int) -> None:
    emit(log, Kind.SUGGESTION, state.pack, state.turn, target, 0, 0)
    for seat in range(state.players):
        if state.pack >> seat & 1 and target != NONE:
            state.secrets[seat].suggestions[state.turn] = target


@compiled
def _dawn(state: Record, log: Record) -> None:
    day, prey = state.day, any_of(state.rng, most_chosen(state, state.pack))
    victim = prey
    emit(log, Kind.ATTACK, state.pack, NONE, day, prey, 0)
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
            emit(log, Kind.INSPECTION, 1 << seat, seat, day, target, found)
        else:
            victim = NONE if target == prey else victim
            emit(log, Kind.PROTECTION, 1 << seat, seat, day, target, 0)
    state.victims[day] = victim
    survivors = living(state) if victim == NONE else living(state) & ~(1 << victim)
    emit(log, Kind.DAWN, EVERYONE, NONE, day, victim, survivors)
    if _death_ends_game(state, log, victim):
        return
    # The floor goes first to the scripted or drawn seat, and on each later day to the next.
    state.first_speaker = next_among(survivors, state.first_speaker - (day == 0))
    open_discussion(state, Phase.DISCUSSION, state.first_speaker, Phase.VOTE)


@compiled
def _report(state: Record, log: Record, action: int) -> None:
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
def _count_votes(state: Record, log: Record) -> None:
    day, leaders = state.day, most_chosen(state, living(state))
    show_ballots(state, day)
    for seat in range(state.players):
        if chose(state, seat):
            emit(log, Kind.BALLOTS, EVERYONE, seat, chose(state, seat), 0, 0)
    out = any_of(state.rng, leaders)
    # After a night without a death even such a tie is broken, so that the game ends.
    if state.ties_spare and count_bits(leaders) > 1 and state.victims[day] != NONE:
        out = NONE
    state.eliminated[day] = out
    emit(log, Kind.VOTE, EVERYONE, NONE, day, out, leaders)
    if not _death_ends_game(state, log, out):
        _nightfall(state, log)


@compiled
def _death_ends_game(state: Record, log: Record, seat: int) -> bool:
    if seat == NONE:
        return False
    state.alive[seat] = 0
    state.pack &= ~(1 << seat)
    if state.reveal != Reveal.NOTHING:
        was_werewolf = state.revealed_werewolf[seat] = state.roles[seat] == WEREWOLF
        if state.reveal == Reveal.ROLE or was_werewolf:
            state.revealed_roles[seat] = state.roles[seat]
        emit(log, Kind.REVEAL, EVERYONE, seat, was_werewolf, state.revealed_roles[seat], 0)
    if not state.pack:
        _end(state, log, Ending.WEREWOLVES_ELIMINATED, holders(state, VILLAGER, DOCTOR))
    elif werewolves_win(count_bits(state.pack), count_bits(living(state))):
        _end(state, log, Ending.VILLAGE_OVERRUN, holders(state, WEREWOLF, WEREWOLF))
    return bool(state.phase == Phase.OVER)


@compiled
def _end(state: Record, log: Record, ending: Ending, winners: int) -> None:
    state.phase, state.ending = Phase.OVER, ending
    emit(log, Kind.END, EVERYONE, NONE, ending, 0, 0)
    finish(state, log, winners)
