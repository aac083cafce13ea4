"""Secret Hitler's rules. `state.py` has their constants, state and events."""

from llm_envs.compiled.events import Log, emit
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import randint
from llm_envs.compiled.seats import count_seats, next_among
from llm_envs.core.events import EVERYONE
from llm_envs.core.state import OVER
from llm_envs.core.types import Mask
from llm_envs.games.secret_hitler.deck import draw, liberals_in, replenish, top
from llm_envs.games.secret_hitler.state import (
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
    VETO,
    VETO_ZONE,
    VOTE,
    Ally,
    Candidacy,
    Chaos,
    Enactment,
    Ending,
    Execution,
    Finding,
    HandDrawn,
    HandReceived,
    Investigation,
    LegislativeSession,
    Nomination,
    NotHitler,
    Peek,
    Phase,
    PolicyDiscarded,
    Power,
    Public,
    RoleDealt,
    SecretHitlerState,
    SpecialElection,
    TopCards,
    VetoAnswer,
    VetoRequest,
    Vote,
    knows_team,
    party_of,
    power_for,
)
from llm_envs.games.social.ballot import cast_ballot, clear_mask, show_ballots
from llm_envs.games.social.table import (
    NONE,
    deal_roles,
    finish,
    living,
    seats_with,
)
from llm_envs.games.social.talk import allow_remarks, claim, open_discussion, remark

STATE = SecretHitlerState


@compiled
def start(state: SecretHitlerState, log: Log) -> None:
    deal_roles(state)
    if state.rotation == NONE:
        state.rotation = randint(state.rng, state.players)
    for seat in range(state.players):
        _show_roles(state, log, seat)
    replenish(state, log)
    _open_election(state, log, state.rotation)


@compiled
def legal(state: SecretHitlerState, seat: int, mask: Mask) -> None:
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
def step(state: SecretHitlerState, log: Log, action: int, amount: int) -> None:
    phase = state.phase
    if phase == Phase.DISCUSSION:
        remark(state, log, action)
    elif phase == Phase.VOTE:
        if cast_ballot(state, action - VOTE):
            _count_votes(state, log)
    elif phase == Phase.NOMINATION:
        _nominate(state, log, action - NOMINATE)
    elif phase == Phase.DISCARD:
        _discard(state, log, action - DISCARD)
    elif action == VETO:
        emit(log, EVERYONE, state.chancellor, VetoRequest())
        _ask(state, state.president, Phase.VETO)
    elif phase == Phase.ENACTMENT:
        _enact(state, log, action - ENACT)
    elif phase == Phase.VETO:
        _answer_veto(state, log, action > ANSWER_VETO)
    elif phase == Phase.INVESTIGATION:
        _investigate(state, log, action - INVESTIGATE)
    elif phase == Phase.SPECIAL_ELECTION:
        _call_special_election(state, log, action - SPECIAL_ELECTION)
    elif phase == Phase.EXECUTION:
        _execute(state, log, action - EXECUTE)
    else:
        _claim(state, log, action)


@compiled
def eligible(table: Public, election: int, alive: int) -> int:
    """The set of seats that an election's candidate may nominate."""
    return int(alive & ~(1 << table.presidents[election]) & ~_term_limited(table, election))


@compiled
def _term_limited(table: Public, election: int) -> int:
    seats = 0
    for office in range(2):
        if table.term_limited[election, office] != NONE:
            seats |= 1 << table.term_limited[election, office]
    return seats


@compiled
def _choices(state: SecretHitlerState) -> tuple[int, int]:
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
def _show_roles(state: SecretHitlerState, log: Log, seat: int) -> None:
    role = state.known_roles[seat, seat] = state.roles[seat]
    emit(log, 1 << seat, seat, RoleDealt(role))
    if knows_team(role, state.players):
        for other in range(state.players):
            state.known_roles[seat, other] = state.roles[other]
            # One event for the whole team would show Hitler its audience.
            if other != seat and state.roles[other] != LIBERAL:
                emit(log, 1 << seat, seat, Ally(other, state.roles[other]))


@compiled
def _ask(state: SecretHitlerState, seat: int, phase: Phase) -> None:
    state.turn, state.phase = seat, phase


@compiled
def _next_election(state: SecretHitlerState, log: Log) -> None:
    state.rotation = next_among(living(state), state.rotation)
    _open_election(state, log, state.rotation)


@compiled
def _open_election(state: SecretHitlerState, log: Log, candidate: int) -> None:
    state.election += 1
    election, alive = state.election, living(state)
    state.president = state.presidents[election] = candidate
    state.chancellor = NONE
    state.trackers[election] = state.tracker
    if count_seats(alive) > 5:
        state.term_limited[election, 0] = state.last_government[0]
    state.term_limited[election, 1] = state.last_government[1]
    barred = _term_limited(state, election) & alive
    emit(log, EVERYONE, candidate, Candidacy(election, barred))
    _ask(state, candidate, Phase.NOMINATION)


@compiled
def _nominate(state: SecretHitlerState, log: Log, nominee: int) -> None:
    state.chancellor = state.chancellors[state.election] = nominee
    emit(log, EVERYONE, state.president, Nomination(nominee))
    open_discussion(state, Phase.DISCUSSION, state.president, Phase.VOTE)


@compiled
def _count_votes(state: SecretHitlerState, log: Log) -> None:
    show_ballots(state, state.votes[state.election])
    ja, nein = seats_with(state.ballots, 1), seats_with(state.ballots, 0)
    elected = state.elected[state.election] = count_seats(ja) > count_seats(nein)
    if not elected:
        state.tracker += 1
    tracker = NONE if elected else state.tracker
    emit(log, EVERYONE, state.president, Vote(ja, nein, tracker, elected))
    if elected:
        _take_office(state, log)
    elif not _chaos_ends_game(state, log):
        _next_election(state, log)


@compiled
def _take_office(state: SecretHitlerState, log: Log) -> None:
    president, chancellor = state.president, state.chancellor
    state.last_government[0], state.last_government[1] = president, chancellor
    if state.tracks[FASCIST] >= HITLER_ZONE:
        if state.roles[chancellor] == HITLER:
            _end(state, log, Ending.HITLER_ELECTED)
            return
        _clear_of_being_hitler(state, log, chancellor)
    hand = state.drawn[state.election] = draw(state, HAND)
    emit(log, EVERYONE, president, LegislativeSession(state.deck_size))
    emit(log, 1 << president, president, HandDrawn(state.election, hand))
    _ask(state, president, Phase.DISCARD)


@compiled
def _clear_of_being_hitler(state: SecretHitlerState, log: Log, seat: int) -> None:
    state.not_hitler[seat] = 1
    emit(log, EVERYONE, seat, NotHitler())


@compiled
def _discard(state: SecretHitlerState, log: Log, party: int) -> None:
    president, chancellor, election = state.president, state.chancellor, state.election
    hand = state.passed[election] = state.drawn[election] - party
    emit(log, 1 << president, president, PolicyDiscarded(election, party))
    emit(log, 1 << chancellor, chancellor, HandReceived(election, hand))
    _ask(state, chancellor, Phase.ENACTMENT)


@compiled
def _enact(state: SecretHitlerState, log: Log, party: int) -> None:
    state.policies[state.election] = party
    emit(log, EVERYONE, state.chancellor, Enactment(party, state.tracks[party] + 1))
    if not _policy_ends_game(state, log, party):
        _close_session(state, log)


@compiled
def _answer_veto(state: SecretHitlerState, log: Log, accepted: bool) -> None:
    state.vetoes[state.election] = accepted
    if accepted:
        state.tracker += 1
    emit(log, EVERYONE, state.president, VetoAnswer(accepted, state.tracker))
    if not accepted:
        _ask(state, state.chancellor, Phase.ENACTMENT)
        return
    replenish(state, log)
    if not _chaos_ends_game(state, log):
        _close_session(state, log)


@compiled
def _chaos_ends_game(state: SecretHitlerState, log: Log) -> bool:
    """Enact the top card if the tracker is full. True if that ends the game."""
    if state.tracker < CHAOS_AT:
        return False
    party = state.chaos_policies[state.election] = draw(state, 1)
    state.last_government[0] = state.last_government[1] = NONE
    emit(log, EVERYONE, NONE, Chaos(party, state.tracks[party] + 1, state.deck_size))
    return _policy_ends_game(state, log, party)


@compiled
def _policy_ends_game(state: SecretHitlerState, log: Log, party: int) -> bool:
    """Put a policy on its track. True if that ends the game."""
    state.tracks[party] += 1
    state.tracker = 0
    if state.tracks[LIBERAL] == LIBERAL_GOAL:
        _end(state, log, Ending.LIBERAL_POLICIES)
    elif state.tracks[FASCIST] == FASCIST_GOAL:
        _end(state, log, Ending.FASCIST_POLICIES)
    else:
        replenish(state, log)
    return state.turn == OVER


@compiled
def _close_session(state: SecretHitlerState, log: Log) -> None:
    if state.talk:
        _ask(state, state.president, Phase.DRAW_CLAIM)
    else:
        _grant_power(state, log)


@compiled
def _claim(state: SecretHitlerState, log: Log, action: int) -> None:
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
        claim(state, log, phase, claimed, liberals_in(state.learned[election]), election)
        _next_election(state, log)


@compiled
def _grant_power(state: SecretHitlerState, log: Log) -> None:
    president, election = state.president, state.election
    power = Power.NONE
    if state.policies[election] == FASCIST:
        power = power_for(state.players, state.tracks[FASCIST])
    state.powers[election] = power
    if power == Power.PEEK:
        state.learned[election] = top(state, HAND)
        emit(log, EVERYONE, president, Peek())
        emit(log, 1 << president, president, TopCards(election, top(state, HAND)))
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
def _call_special_election(state: SecretHitlerState, log: Log, target: int) -> None:
    state.targets[state.election] = target
    emit(log, EVERYONE, state.president, SpecialElection(target))
    _open_election(state, log, target)


@compiled
def _investigate(state: SecretHitlerState, log: Log, target: int) -> None:
    state.targets[state.election] = target
    emit(log, EVERYONE, state.president, Investigation(target))
    state.investigated[target] = 1
    party = state.learned[state.election] = party_of(state.roles[target])
    emit(log, 1 << state.president, state.president, Finding(state.election, target, party))
    _report(state, log, Phase.PARTY_CLAIM)


@compiled
def _report(state: SecretHitlerState, log: Log, phase: Phase) -> None:
    """Ask the President what a power showed, in a game with talk."""
    if state.talk:
        _ask(state, state.president, phase)
    else:
        _next_election(state, log)


@compiled
def _execute(state: SecretHitlerState, log: Log, target: int) -> None:
    state.targets[state.election] = target
    emit(log, EVERYONE, state.president, Execution(target))
    state.alive[target] = 0
    if state.roles[target] == HITLER:
        _end(state, log, Ending.HITLER_EXECUTED)
    else:
        _clear_of_being_hitler(state, log, target)
        _next_election(state, log)


@compiled
def _end(state: SecretHitlerState, log: Log, ending: Ending) -> None:
    state.phase, state.ending = Phase.OVER, ending
    party = LIBERAL if ending in (Ending.LIBERAL_POLICIES, Ending.HITLER_EXECUTED) else FASCIST
    winners = 0
    for seat in range(state.players):
        winners |= (party_of(state.roles[seat]) == party) << seat
    finish(state, log, ending, winners)
