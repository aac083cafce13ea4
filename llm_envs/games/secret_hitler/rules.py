"""Secret Hitler's rules. `layout` says what the numbers mean."""

from llm_envs.compiled.jit import Record, compiled
from llm_envs.compiled.log import emit
from llm_envs.compiled.rng import randint
from llm_envs.core.events import EVERYONE
from llm_envs.core.game import OVER
from llm_envs.core.types import Mask
from llm_envs.games.secret_hitler.deck import draw, replenish, top
from llm_envs.games.secret_hitler.layout import (
    ANSWER_VETO,
    CHAOS_AT,
    CLAIM_PARTY,
    CLAIM_THREE,
    CLAIM_TWO,
    DISCARD,
    ENACT,
    EXECUTE,
    FASCIST,
    FASCIST_GOAL,
    HAND,
    HITLER,
    HITLER_ZONE,
    INVESTIGATE,
    LIBERAL,
    LIBERAL_GOAL,
    MAX_PLAYERS,
    NOMINATE,
    SPECIAL_ELECTION,
    STATE,
    VETO,
    VETO_ZONE,
    VOTE,
    Ending,
    Kind,
    Phase,
    Power,
    knows_team,
    party_of,
    power_for,
)
from llm_envs.games.social.ballot import cast, chose, clear_mask, show_ballots
from llm_envs.games.social.table import NONE, count_bits, deal_roles, finish, living, next_among
from llm_envs.games.social.talk import allow_remarks, claim, open_discussion, remark

__all__ = ["STATE", "Kind", "eligible", "legal", "start", "step"]


@compiled
def start(state: Record, log: Record) -> None:
    deal_roles(state)
    if state.rotation == NONE:
        state.rotation = randint(state.rng, state.players)
    for seat in range(state.players):
        _show_roles(state, log, seat)
    replenish(state, log)
    _open_election(state, log, state.rotation)


@compiled
def legal(state: Record, seat: int, mask: Mask) -> None:
    if not clear_mask(state, seat, mask):
        return
    if state.phase == Phase.DISCUSSION:
        allow_remarks(state, mask)
    elif state.phase == Phase.VOTE:
        mask[VOTE] = mask[VOTE + 1] = 1
    else:
        first, choices = _choices(state)
        for choice in range(MAX_PLAYERS):
            mask[first + choice] = choices >> choice & 1


@compiled
def step(state: Record, log: Record, action: int, amount: int) -> None:
    phase = state.phase
    if phase == Phase.DISCUSSION:
        remark(state, log, action)
    elif phase == Phase.VOTE:
        if cast(state, action - VOTE):
            _count_votes(state, log)
    elif phase == Phase.NOMINATION:
        _nominate(state, log, action - NOMINATE)
    elif phase == Phase.DISCARD:
        _discard(state, log, action - DISCARD)
    elif action == VETO:
        emit(log, Kind.VETO, EVERYONE, state.chancellor, 0, 0, 0)
        _ask(state, state.president, Phase.VETO)
    elif phase == Phase.ENACTMENT:
        _enact(state, log, action - ENACT)
    elif phase == Phase.VETO:
        _answer_veto(state, log, action - ANSWER_VETO)
    elif phase == Phase.INVESTIGATION:
        _investigate(state, log, action - INVESTIGATE)
    elif phase == Phase.SPECIAL_ELECTION:
        _aim(state, log, Kind.SPECIAL_ELECTION, action - SPECIAL_ELECTION)
        _open_election(state, log, state.targets[state.election])
    elif phase == Phase.EXECUTION:
        _execute(state, log, action - EXECUTE)
    else:
        _claim(state, log, action)


@compiled
def eligible(table: Record, election: int, alive: int) -> int:
    """Whom that election's candidate may nominate, as a bit mask."""
    return int(alive & ~(1 << table.presidents[election]) & ~_term_limited(table, election))


@compiled
def _term_limited(table: Record, election: int) -> int:
    seats = 0
    for office in range(2):
        if table.term_limited[election, office] != NONE:
            seats |= 1 << table.term_limited[election, office]
    return seats


@compiled
def _choices(state: Record) -> tuple[int, int]:
    """The phase's first action, and a bit for each from there on that is legal."""
    phase, election = state.phase, state.election
    if phase == Phase.NOMINATION:
        return NOMINATE, eligible(state, election, living(state))
    if phase == Phase.DISCARD:
        return DISCARD, _parties_in(state.drawn[election], HAND)
    if phase == Phase.ENACTMENT:
        may_veto = state.tracks[FASCIST] >= VETO_ZONE and state.vetoes[election] == NONE
        return ENACT, _parties_in(state.passed[election], HAND - 1) | may_veto << (VETO - ENACT)
    if phase == Phase.VETO:
        return ANSWER_VETO, 0b11
    if phase == Phase.DRAW_CLAIM or phase == Phase.PEEK_CLAIM:
        return CLAIM_THREE, 0b1111
    if phase == Phase.RECEIPT_CLAIM:
        return CLAIM_TWO, 0b111
    if phase == Phase.PARTY_CLAIM:
        return CLAIM_PARTY, 0b11
    others = living(state) & ~(1 << state.president)
    if phase == Phase.INVESTIGATION:
        for seat in range(MAX_PLAYERS):
            others &= ~(state.investigated[seat] << seat)
        return INVESTIGATE, others
    return (EXECUTE if phase == Phase.EXECUTION else SPECIAL_ELECTION), others


@compiled
def _parties_in(hand: int, cards: int) -> int:
    return (hand < cards) << FASCIST | (hand > 0) << LIBERAL


@compiled
def _show_roles(state: Record, log: Record, seat: int) -> None:
    role = state.known_roles[seat, seat] = state.roles[seat]
    emit(log, Kind.ROLE, 1 << seat, seat, role, 0, 0)
    if knows_team(role, state.players):
        for other in range(state.players):
            state.known_roles[seat, other] = state.roles[other]
            # One event for the whole team would show Hitler its audience.
            if other != seat and state.roles[other] != LIBERAL:
                emit(log, Kind.ALLY, 1 << seat, seat, other, state.roles[other], 0)


@compiled
def _ask(state: Record, seat: int, phase: Phase) -> None:
    state.turn, state.phase = seat, phase


@compiled
def _next_election(state: Record, log: Record) -> None:
    state.rotation = next_among(living(state), state.rotation)
    _open_election(state, log, state.rotation)


@compiled
def _open_election(state: Record, log: Record, candidate: int) -> None:
    state.election += 1
    election, alive = state.election, living(state)
    state.president = state.presidents[election] = candidate
    state.chancellor = NONE
    state.trackers[election] = state.tracker
    if count_bits(alive) > 5:
        state.term_limited[election, 0] = state.last_government[0]
    state.term_limited[election, 1] = state.last_government[1]
    barred = _term_limited(state, election) & alive
    emit(log, Kind.CANDIDACY, EVERYONE, candidate, election, barred, 0)
    _ask(state, candidate, Phase.NOMINATION)


@compiled
def _nominate(state: Record, log: Record, nominee: int) -> None:
    state.chancellor = state.chancellors[state.election] = nominee
    emit(log, Kind.NOMINATION, EVERYONE, state.president, nominee, 0, 0)
    open_discussion(state, Phase.DISCUSSION, state.president, Phase.VOTE)


@compiled
def _count_votes(state: Record, log: Record) -> None:
    show_ballots(state, state.election)
    ja, nein = chose(state, 1), chose(state, 0)
    elected = state.elected[state.election] = count_bits(ja) > count_bits(nein)
    state.tracker += not elected
    emit(log, Kind.VOTE, EVERYONE, state.president, ja, nein, NONE if elected else state.tracker)
    if elected:
        _take_office(state, log)
    elif not _chaos_ends_game(state, log):
        _next_election(state, log)


@compiled
def _take_office(state: Record, log: Record) -> None:
    president, chancellor = state.president, state.chancellor
    state.last_government[0], state.last_government[1] = president, chancellor
    if state.tracks[FASCIST] >= HITLER_ZONE:
        if state.roles[chancellor] == HITLER:
            _end(state, log, Ending.HITLER_ELECTED)
            return
        _clear_of_being_hitler(state, log, chancellor)
    hand = state.drawn[state.election] = draw(state, HAND)
    emit(log, Kind.SESSION, EVERYONE, president, state.deck_size, 0, 0)
    emit(log, Kind.DRAW, 1 << president, president, state.election, hand, 0)
    _ask(state, president, Phase.DISCARD)


@compiled
def _clear_of_being_hitler(state: Record, log: Record, seat: int) -> None:
    state.not_hitler[seat] = 1
    emit(log, Kind.NOT_HITLER, EVERYONE, seat, 0, 0, 0)


@compiled
def _discard(state: Record, log: Record, party: int) -> None:
    president, chancellor, election = state.president, state.chancellor, state.election
    hand = state.passed[election] = state.drawn[election] - party
    emit(log, Kind.DISCARD, 1 << president, president, election, party, 0)
    emit(log, Kind.RECEIPT, 1 << chancellor, chancellor, election, hand, 0)
    _ask(state, chancellor, Phase.ENACTMENT)


@compiled
def _enact(state: Record, log: Record, party: int) -> None:
    state.policies[state.election] = party
    emit(log, Kind.POLICY, EVERYONE, state.chancellor, party, state.tracks[party] + 1, 0)
    if not _policy_ends_game(state, log, party):
        _close_session(state, log)


@compiled
def _answer_veto(state: Record, log: Record, accepted: int) -> None:
    state.vetoes[state.election] = accepted
    state.tracker += accepted
    emit(log, Kind.VETO_ANSWER, EVERYONE, state.president, accepted, state.tracker, 0)
    if not accepted:
        _ask(state, state.chancellor, Phase.ENACTMENT)
        return
    replenish(state, log)
    if not _chaos_ends_game(state, log):
        _close_session(state, log)


@compiled
def _chaos_ends_game(state: Record, log: Record) -> bool:
    """Enact the top card if the tracker is full."""
    if state.tracker < CHAOS_AT:
        return False
    party = state.chaos_policies[state.election] = draw(state, 1)
    state.last_government[0] = state.last_government[1] = NONE
    emit(log, Kind.CHAOS, EVERYONE, NONE, party, state.tracks[party] + 1, state.deck_size)
    return _policy_ends_game(state, log, party)


@compiled
def _policy_ends_game(state: Record, log: Record, party: int) -> bool:
    """Put a policy on its track."""
    state.tracks[party] += 1
    state.tracker = 0
    if state.tracks[LIBERAL] == LIBERAL_GOAL:
        _end(state, log, Ending.LIBERAL_POLICIES)
    elif state.tracks[FASCIST] == FASCIST_GOAL:
        _end(state, log, Ending.FASCIST_POLICIES)
    else:
        replenish(state, log)
    return bool(state.turn == OVER)


@compiled
def _close_session(state: Record, log: Record) -> None:
    if state.talk:
        _ask(state, state.president, Phase.DRAW_CLAIM)
    else:
        _grant_power(state, log)


@compiled
def _claim(state: Record, log: Record, action: int) -> None:
    phase, election = state.phase, state.election
    claimed = action - _choices(state)[0]
    if phase == Phase.DRAW_CLAIM:
        state.draw_claims[election] = claimed
        claim(state, log, phase, claimed, state.drawn[election], election)
        _ask(state, state.chancellor, Phase.RECEIPT_CLAIM)
    elif phase == Phase.RECEIPT_CLAIM:
        state.receipt_claims[election] = claimed
        claim(state, log, phase, claimed, state.passed[election], election)
        _grant_power(state, log)
    else:
        state.power_claims[election] = claimed
        claim(state, log, phase, claimed, count_bits(state.learned[election]), election)
        _next_election(state, log)


@compiled
def _grant_power(state: Record, log: Record) -> None:
    president, election = state.president, state.election
    power = Power.NONE
    if state.policies[election] == FASCIST:
        power = power_for(state.players, state.tracks[FASCIST])
    state.powers[election] = power
    if power == Power.PEEK:
        state.learned[election] = top(state, HAND)
        emit(log, Kind.PEEK, EVERYONE, president, 0, 0, 0)
        emit(log, Kind.TOP_CARDS, 1 << president, president, election, top(state, HAND), 0)
        _report(state, log, Phase.PEEK_CLAIM)
    elif power == Power.INVESTIGATION:
        _ask(state, president, Phase.INVESTIGATION)
    elif power == Power.SPECIAL_ELECTION:
        _ask(state, president, Phase.SPECIAL_ELECTION)
    elif power == Power.EXECUTION:
        _ask(state, president, Phase.EXECUTION)
    else:
        _next_election(state, log)


@compiled
def _aim(state: Record, log: Record, kind: Kind, target: int) -> None:
    state.targets[state.election] = target
    emit(log, kind, EVERYONE, state.president, target, 0, 0)


@compiled
def _investigate(state: Record, log: Record, target: int) -> None:
    _aim(state, log, Kind.INVESTIGATION, target)
    state.investigated[target] = 1
    party = state.learned[state.election] = party_of(state.roles[target])
    emit(log, Kind.FINDING, 1 << state.president, state.president, state.election, target, party)
    _report(state, log, Phase.PARTY_CLAIM)


@compiled
def _report(state: Record, log: Record, phase: Phase) -> None:
    if state.talk:
        _ask(state, state.president, phase)
    else:
        _next_election(state, log)


@compiled
def _execute(state: Record, log: Record, target: int) -> None:
    _aim(state, log, Kind.EXECUTION, target)
    state.alive[target] = 0
    if state.roles[target] == HITLER:
        _end(state, log, Ending.HITLER_EXECUTED)
    else:
        _clear_of_being_hitler(state, log, target)
        _next_election(state, log)


@compiled
def _end(state: Record, log: Record, ending: Ending) -> None:
    state.phase, state.ending = Phase.OVER, ending
    party = LIBERAL if ending in (Ending.LIBERAL_POLICIES, Ending.HITLER_EXECUTED) else FASCIST
    winners = 0
    for seat in range(state.players):
        winners |= (party_of(state.roles[seat]) == party) << seat
    emit(log, Kind.END, EVERYONE, NONE, ending, 0, 0)
    finish(state, log, winners)
