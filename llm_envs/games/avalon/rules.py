"""Avalon's rules. `state.py` has their constants, state and events."""

from llm_envs.compiled.events import Log, emit
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import randint
from llm_envs.compiled.seats import count_seats, next_among
from llm_envs.core.events import EVERYONE
from llm_envs.core.types import Mask
from llm_envs.games.avalon.state import (
    ASSASSIN,
    ASSASSINATE,
    ATTEMPTS,
    CARD,
    CLAIM,
    FIRST_OF_SIZE,
    GOAL,
    MERLIN,
    OBERON,
    PROPOSE,
    QUESTS,
    SERVANT,
    TEAM_SIZES,
    TEAMS,
    VOTE,
    Assassination,
    AvalonState,
    Ending,
    EvilShown,
    Hunt,
    NewLeader,
    Phase,
    Proposal,
    QuestCard,
    QuestResult,
    QuestTerms,
    RoleDealt,
    SeesEvil,
    SeesMerlin,
    Vote,
    fails_needed,
    is_evil,
    sees_as_merlin,
    sees_evil,
)
from llm_envs.games.social.ballot import cast_ballot, clear_mask, open_ballot, show_ballots
from llm_envs.games.social.table import (
    NONE,
    deal_roles,
    finish,
    flag_seats,
    random_seat,
    role_holders,
    seats_with,
)
from llm_envs.games.social.talk import (
    ACCUSE,
    PASS,
    allow_remarks,
    allow_role_claims,
    announce_cast,
    claim_role,
    note_remark,
    open_discussion,
    remark,
    remark_action,
)

STATE = AvalonState


@compiled
def start(state: AvalonState, log: Log) -> None:
    deal_roles(state)
    if state.leader == NONE:
        state.leader = randint(state.rng, state.players)
    if state.cast[MERLIN]:
        _choose_assassin(state)
    announce_cast(state, log)
    for quest in range(QUESTS):
        size, needed = TEAM_SIZES[state.players, quest], fails_needed(state.players, quest)
        emit(log, EVERYONE, NONE, QuestTerms(quest, size, needed))
    for seat in range(state.players):
        _show_roles(state, log, seat)
    _open_proposal(state, log)


@compiled
def legal(state: AvalonState, seat: int, mask: Mask) -> None:
    if not clear_mask(state, seat, mask):
        return
    phase, players = state.phase, state.players
    if phase == Phase.DISCUSSION:
        allow_remarks(state, mask)
        allow_role_claims(state, mask, CLAIM)
    elif phase == Phase.VOTE:
        mask[VOTE] = mask[VOTE + 1] = 1
    elif phase == Phase.QUEST:
        mask[CARD], mask[CARD + 1] = 1, is_evil(state.roles[seat])
    elif phase == Phase.PROPOSAL:
        size = state.team_size
        for team in range(FIRST_OF_SIZE[players, size], FIRST_OF_SIZE[players, size + 1]):
            mask[PROPOSE + team] = 1
    else:
        allies = seats_with(state.secrets[seat].seen_evil, 1)
        spared = 1 << seat | (allies if state.conference else 0)
        mask[PASS] = phase == Phase.CONFERENCE
        for target in range(players):
            naming = remark_action(ACCUSE, target) if mask[PASS] else ASSASSINATE + target
            mask[naming] = not spared >> target & 1


@compiled
def step(state: AvalonState, log: Log, action: int, amount: int) -> None:
    phase = state.phase
    if phase == Phase.DISCUSSION:
        if action >= CLAIM:
            claim_role(state, log, action - CLAIM, state.quest)
        else:
            remark(state, log, action)
    elif phase == Phase.VOTE:
        if cast_ballot(state, action - VOTE):
            _count_votes(state, log)
    elif phase == Phase.QUEST:
        if cast_ballot(state, action - CARD):
            _count_cards(state, log)
    elif phase == Phase.PROPOSAL:
        _propose(state, log, TEAMS[state.players, action - PROPOSE])
    elif phase == Phase.CONFERENCE:
        note_remark(state, log, action)
        _next_to_confer(state)
    else:
        _assassinate(state, log, action - ASSASSINATE)


@compiled
def _choose_assassin(state: AvalonState) -> None:
    role = ASSASSIN
    while not state.cast[role]:
        role += 1
    seat, scripted = random_seat(state.rng, role_holders(state, role, role)), state.assassin
    if scripted == NONE:
        state.assassin = seat
    elif not state.roles_scripted:
        state.roles[seat], state.roles[scripted] = state.roles[scripted], state.roles[seat]


@compiled
def _show_roles(state: AvalonState, log: Log, seat: int) -> None:
    own, role = state.secrets[seat], state.roles[seat]
    own.seat, own.role, own.is_assassin = seat, role, seat == state.assassin
    emit(log, 1 << seat, seat, RoleDealt(role, seat == state.assassin))
    for other in range(state.players):
        own.seen_evil[other] = other != seat and sees_evil(role, state.roles[other])
        own.seen_merlin[other] = sees_as_merlin(role, state.roles[other])
    evil, merlins = seats_with(own.seen_evil, 1), seats_with(own.seen_merlin, 1)
    if evil:
        emit(log, 1 << seat, seat, SeesEvil(evil))
    if merlins:
        emit(log, 1 << seat, seat, SeesMerlin(merlins))


@compiled
def _next_proposal(state: AvalonState, log: Log) -> None:
    state.leader = (state.leader + 1) % state.players
    _open_proposal(state, log)


@compiled
def _open_proposal(state: AvalonState, log: Log) -> None:
    state.proposal += 1
    state.quests[state.proposal], state.leaders[state.proposal] = state.quest, state.leader
    state.team_size = TEAM_SIZES[state.players, state.quest]
    flag_seats(0, state.team, state.players)
    emit(log, EVERYONE, state.leader, NewLeader(state.quest, state.rejections, state.team_size))
    state.turn, state.phase = state.leader, Phase.PROPOSAL


@compiled
def _propose(state: AvalonState, log: Log, team: int) -> None:
    flag_seats(team, state.team, state.players)
    flag_seats(team, state.teams[state.proposal], state.players)
    emit(log, EVERYONE, state.leader, Proposal(team))
    open_discussion(state, Phase.DISCUSSION, state.leader, Phase.VOTE)


@compiled
def _count_votes(state: AvalonState, log: Log) -> None:
    show_ballots(state, state.votes[state.proposal])
    yes, no = seats_with(state.ballots, 1), seats_with(state.ballots, 0)
    approved = state.approved[state.proposal] = count_seats(yes) > count_seats(no)
    if not approved:
        state.rejections += 1
    rejections = NONE if approved else state.rejections
    emit(log, EVERYONE, state.leader, Vote(yes, no, rejections, approved))
    if approved:
        open_ballot(state, Phase.QUEST, seats_with(state.team, 1))
    elif state.rejections == ATTEMPTS:
        _end(state, log, Ending.FIVE_REJECTIONS)
    else:
        _next_proposal(state, log)


@compiled
def _count_cards(state: AvalonState, log: Log) -> None:
    quest = state.quest
    for seat in range(state.players):
        if state.team[seat]:
            state.secrets[seat].cards[quest] = state.ballots[seat]
            emit(log, 1 << seat, seat, QuestCard(quest, state.ballots[seat] == 1))
    fails = state.fails[quest] = count_seats(seats_with(state.ballots, 1))
    failed = fails >= fails_needed(state.players, quest)
    state.score[int(failed)] += 1
    emit(log, EVERYONE, NONE, QuestResult(quest, fails, failed))
    if state.score[int(failed)] < GOAL:
        state.quest, state.rejections = quest + 1, 0
        _next_proposal(state, log)
    elif failed or not state.cast[MERLIN]:
        _end(state, log, Ending.THREE_FAILS if failed else Ending.THREE_SUCCESSES)
    else:
        _open_hunt(state, log)


@compiled
def _open_hunt(state: AvalonState, log: Log) -> None:
    state.turn, state.phase = state.assassin, Phase.ASSASSINATION
    if state.conference:
        evil = role_holders(state, ASSASSIN, OBERON)
        emit(log, EVERYONE, NONE, EvilShown(evil))
        for seat in range(state.players):
            flag_seats(evil & ~(1 << seat), state.secrets[seat].seen_evil, state.players)
        state.leader, state.remarks_left = state.assassin, state.talk * count_seats(evil)
        if state.talk:
            _next_to_confer(state)
    emit(log, EVERYONE, state.assassin, Hunt())


@compiled
def _next_to_confer(state: AvalonState) -> None:
    """Evil speaks in turn. The assassin's last turn is the assassination."""
    state.remarks_left -= 1
    state.turn = next_among(role_holders(state, ASSASSIN, OBERON), state.turn)
    state.phase = Phase.CONFERENCE if state.remarks_left else Phase.ASSASSINATION


@compiled
def _assassinate(state: AvalonState, log: Log, target: int) -> None:
    state.target = target
    emit(log, EVERYONE, state.assassin, Assassination(target))
    found = state.roles[target] == MERLIN
    _end(state, log, Ending.MERLIN_ASSASSINATED if found else Ending.THREE_SUCCESSES)


@compiled
def _end(state: AvalonState, log: Log, ending: Ending) -> None:
    state.phase, state.ending = Phase.OVER, ending
    good, evil = role_holders(state, MERLIN, SERVANT), role_holders(state, ASSASSIN, OBERON)
    finish(state, log, ending, good if ending == Ending.THREE_SUCCESSES else evil)
