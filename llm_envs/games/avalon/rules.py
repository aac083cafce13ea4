"""Avalon's rules. `layout` says what the numbers mean."""

from llm_envs.compiled.jit import Record, compiled
from llm_envs.compiled.log import emit
from llm_envs.compiled.rng import randint
from llm_envs.core.events import EVERYONE
from llm_envs.core.types import Mask
from llm_envs.games.avalon.layout import (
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
    STATE,
    TEAM_SIZES,
    TEAMS,
    VOTE,
    Ending,
    Kind,
    Phase,
    fails_needed,
    is_evil,
    sees_as_merlin,
    sees_evil,
)
from llm_envs.games.social.ballot import cast, chose, clear_mask, open_ballot, show_ballots
from llm_envs.games.social.table import (
    NONE,
    any_of,
    count_bits,
    deal_roles,
    finish,
    gather,
    holders,
    spread,
)
from llm_envs.games.social.talk import (
    allow_remarks,
    allow_role_claims,
    announce_cast,
    claim_role,
    open_discussion,
    remark,
)

__all__ = ["STATE", "Kind", "legal", "start", "step"]


@compiled
def start(state: Record, log: Record) -> None:
    deal_roles(state)
    if state.leader == NONE:
        state.leader = randint(state.rng, state.players)
    if state.cast[MERLIN]:
        _choose_assassin(state)
    announce_cast(state, log, Kind.CAST)
    for quest in range(QUESTS):
        size, needed = TEAM_SIZES[state.players, quest], fails_needed(state.players, quest)
        emit(log, Kind.MISSION, EVERYONE, NONE, quest, size, needed)
    for seat in range(state.players):
        _show_roles(state, log, seat)
    _open_proposal(state, log)


@compiled
def legal(state: Record, seat: int, mask: Mask) -> None:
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
        for target in range(players):
            mask[ASSASSINATE + target] = target != seat


@compiled
def step(state: Record, log: Record, action: int, amount: int) -> None:
    phase = state.phase
    if phase == Phase.DISCUSSION:
        if action >= CLAIM:
            claim_role(state, log, action - CLAIM, state.quest)
        else:
            remark(state, log, action)
    elif phase == Phase.VOTE:
        if cast(state, action - VOTE):
            _count_votes(state, log)
    elif phase == Phase.QUEST:
        if cast(state, action - CARD):
            _count_cards(state, log)
    elif phase == Phase.PROPOSAL:
        _propose(state, log, TEAMS[state.players, action - PROPOSE])
    else:
        state.target = action - ASSASSINATE
        emit(log, Kind.ASSASSINATION, EVERYONE, state.assassin, state.target, 0, 0)
        found = state.roles[state.target] == MERLIN
        _end(state, log, Ending.MERLIN_ASSASSINATED if found else Ending.THREE_SUCCESSES)


@compiled
def _choose_assassin(state: Record) -> None:
    role = ASSASSIN
    while not state.cast[role]:
        role += 1
    seat, scripted = any_of(state.rng, holders(state, role, role)), state.assassin
    if scripted == NONE:
        state.assassin = seat
    elif not state.roles_scripted:
        state.roles[seat], state.roles[scripted] = state.roles[scripted], state.roles[seat]


@compiled
def _show_roles(state: Record, log: Record, seat: int) -> None:
    own, role = state.secrets[seat], state.roles[seat]
    own.seat, own.role, own.is_assassin = seat, role, seat == state.assassin
    emit(log, Kind.ROLE, 1 << seat, seat, role, own.is_assassin, 0)
    for other in range(state.players):
        own.seen_evil[other] = other != seat and sees_evil(role, state.roles[other])
        own.seen_merlin[other] = sees_as_merlin(role, state.roles[other])
    evil, merlins = gather(own.seen_evil, 1), gather(own.seen_merlin, 1)
    if evil:
        emit(log, Kind.SEES_EVIL, 1 << seat, seat, evil, 0, 0)
    if merlins:
        emit(log, Kind.SEES_MERLIN, 1 << seat, seat, merlins, 0, 0)


@compiled
def _next_proposal(state: Record, log: Record) -> None:
    state.leader = (state.leader + 1) % state.players
    _open_proposal(state, log)


@compiled
def _open_proposal(state: Record, log: Record) -> None:
    state.proposal += 1
    state.quests[state.proposal], state.leaders[state.proposal] = state.quest, state.leader
    state.team_size = TEAM_SIZES[state.players, state.quest]
    spread(0, state.team, state.players)
    emit(log, Kind.LEADER, EVERYONE, state.leader, state.quest, state.rejections, state.team_size)
    state.turn, state.phase = state.leader, Phase.PROPOSAL


@compiled
def _propose(state: Record, log: Record, team: int) -> None:
    spread(team, state.team, state.players)
    spread(team, state.teams[state.proposal], state.players)
    emit(log, Kind.PROPOSAL, EVERYONE, state.leader, team, 0, 0)
    open_discussion(state, Phase.DISCUSSION, state.leader, Phase.VOTE)


@compiled
def _count_votes(state: Record, log: Record) -> None:
    show_ballots(state, state.proposal)
    yes, no = chose(state, 1), chose(state, 0)
    approved = state.approved[state.proposal] = count_bits(yes) > count_bits(no)
    state.rejections += not approved
    emit(log, Kind.VOTE, EVERYONE, state.leader, yes, no, NONE if approved else state.rejections)
    if approved:
        open_ballot(state, Phase.QUEST, gather(state.team, 1))
    elif state.rejections == ATTEMPTS:
        _end(state, log, Ending.FIVE_REJECTIONS)
    else:
        _next_proposal(state, log)


@compiled
def _count_cards(state: Record, log: Record) -> None:
    quest = state.quest
    for seat in range(state.players):
        if state.team[seat]:
            state.secrets[seat].cards[quest] = state.ballots[seat]
            emit(log, Kind.CARD, 1 << seat, seat, quest, state.ballots[seat], 0)
    fails = state.fails[quest] = count_bits(chose(state, 1))
    failed = int(fails >= fails_needed(state.players, quest))
    state.score[failed] += 1
    emit(log, Kind.QUEST, EVERYONE, NONE, quest, fails, failed)
    if state.score[failed] < GOAL:
        state.quest, state.rejections = quest + 1, 0
        _next_proposal(state, log)
    elif failed or not state.cast[MERLIN]:
        _end(state, log, Ending.THREE_FAILS if failed else Ending.THREE_SUCCESSES)
    else:
        emit(log, Kind.HUNT, EVERYONE, state.assassin, 0, 0, 0)
        state.turn, state.phase = state.assassin, Phase.ASSASSINATION


@compiled
def _end(state: Record, log: Record, ending: Ending) -> None:
    state.phase, state.ending = Phase.OVER, ending
    emit(log, Kind.END, EVERYONE, NONE, ending, 0, 0)
    good, evil = holders(state, MERLIN, SERVANT), holders(state, ASSASSIN, OBERON)
    finish(state, log, good if ending == Ending.THREE_SUCCESSES else evil)
