"""Short scripts for Secret Hitler, by which a table of opponents is tested.

One function holds them all. Each flag switches on a few lines, and every mixture is a script.
"""

from enum import IntEnum

import numpy as np

import llm_envs
from llm_envs.baselines.secret_hitler import styles, tuning
from llm_envs.baselines.social.styles import BAYES, LOYAL, RANDOM
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.play_outs import OWN_CHOICE, PlayOuts
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import pick, randint
from llm_envs.games.secret_hitler import state
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import FASCIST, HITLER, HITLER_ZONE, LIBERAL, Phase
from llm_envs.games.social.talk import ACCUSE, PASS, VOUCH, remark_action

RIVAL = 100
"""`bayes` with the second mind, which may be tuned otherwise."""
SCRIPT, NOISY = 1000, 2000
"""Styles: to the first are added flags, and to the second `bayes`'s percentage of random moves."""


class Flag(IntEnum):
    VOTES_BY_GRUDGE = 1  # against those who enacted Fascist policies; without it, always ja
    CREDITS_LIBERAL_POLICIES = 2
    HEEDS_REMARKS = 4
    MAKES_REMARKS = 8
    VOTES_WITH_TEAM = 16
    LIES_LOW = 32  # plays Liberal cards and tells the truth, until the game hangs on it
    DISOWNS_TEAM = 64  # accuses teammates, and votes against them before Hitler's zone


@compiled
def _grudge(seen, seat, flags):
    grudge = 0.0
    for election in range(seen.election + 1):
        if seat == seen.presidents[election] or seat == seen.chancellors[election]:
            grudge += seen.policies[election] == FASCIST
            if flags & Flag.CREDITS_LIBERAL_POLICIES:
                grudge -= seen.policies[election] == LIBERAL
    for speaker in range(seen.players):
        if flags & Flag.HEEDS_REMARKS and speaker != seen.seat:
            stance = seen.stances[speaker, seat]
            grudge += 0.5 * (int(stance == ACCUSE) - int(stance == VOUCH))
    return 0.0 if seat == seen.seat else grudge


@compiled
def _is_teammate(seen, seat):
    return seen.roles[seat] == FASCIST or seen.roles[seat] == HITLER


@compiled
def _script(flags, seen, mask, stream):
    """An action, or -1 to play cards and make claims as `loyal` does."""
    phase, in_zone = seen.phase, seen.tracks[FASCIST] >= HITLER_ZONE
    if phase == Phase.VOTE:
        if in_zone and seen.roles[seen.chancellor] == HITLER:
            return state.VOTE + 1
        if seen.roles[seen.seat] == FASCIST:
            friendly = _is_teammate(seen, seen.president) or _is_teammate(seen, seen.chancellor)
            governs = seen.seat == seen.president or seen.seat == seen.chancellor
            if flags & Flag.DISOWNS_TEAM and not in_zone:
                return state.VOTE + (governs or not friendly)
            if flags & Flag.VOTES_WITH_TEAM:
                return state.VOTE + friendly
        worst = max(_grudge(seen, seen.president, flags), _grudge(seen, seen.chancellor, flags))
        return state.VOTE + (worst <= 0 or seen.tracker == 2 or not flags & Flag.VOTES_BY_GRUDGE)
    if phase == Phase.DISCUSSION and not flags & Flag.MAKES_REMARKS:
        return PASS
    chosen, highest = -1, -99.0
    for seat in range(seen.players):
        hostility = _grudge(seen, seat, flags) + randint(stream, 100) / 1000
        hostility -= 5 * _is_teammate(seen, seat)
        if phase == Phase.NOMINATION:
            action = state.NOMINATE + seat
            value = 9 * (in_zone and seen.roles[seat] == HITLER) - hostility
        elif phase == Phase.SPECIAL_ELECTION:
            action, value = state.SPECIAL_ELECTION + seat, -hostility
        elif phase == Phase.DISCUSSION:
            accuses = hostility > 0.5 or (flags & Flag.DISOWNS_TEAM and _is_teammate(seen, seat))
            action, value = remark_action(ACCUSE if accuses else VOUCH, seat), abs(hostility)
        else:
            first = state.EXECUTE if phase == Phase.EXECUTION else state.INVESTIGATE
            action, value = first + seat, hostility
        if mask[action] and value > highest:
            chosen, highest = action, value
    return chosen


@compiled
def choose(style, view, mask, stream, minds):
    seen, mind = view_as(View, view), minds[0]
    if style >= NOISY:
        if randint(stream, 100) < style - NOISY:
            return pick(stream, mask)
        style = BAYES
    elif style >= SCRIPT:
        flags, style = style - SCRIPT, LOYAL
        action = _script(flags, seen, mask, stream)
        if action >= 0:
            return action
        if flags & Flag.LIES_LOW and seen.tracks[LIBERAL] < 4 and seen.tracks[FASCIST] < 5:
            seen.roles[seen.seat] = LIBERAL  # The play-out's own copy of the view.
    elif style == RIVAL:
        style, mind = BAYES, minds[1]
    return styles.choose(style, view, mask, stream, mind)


class Trial:
    """One seat among `partisan` players, in compiled games."""

    def __init__(self, games):
        game = llm_envs.make("secret_hitler", text=False).game
        self.minds = np.stack([styles.new_mind(game.seats)] * 2)
        self.play_outs = PlayOuts(game, choose, self.minds)
        self.deals = game.dealt(game.blank, games, seed=0)[0]

    def win_rate(self, style, deals=slice(None)):
        table = [style, *[styles.PARTISAN] * 6]
        rewards = self.play_outs.rewards(self.deals[deals], [OWN_CHOICE], table, 0)
        return (rewards[:, 0, 0] > 0).mean()

    def rival(self, **changes):
        """The style of a `bayes` whose temperament differs so."""
        temperament = view_as(styles.Mind, self.minds[1]).temperaments[0]
        styles.tune(temperament, tuning.TEMPERAMENTS[0] | changes)
        return RIVAL

    def stop_reading_votes(self):
        view_as(styles.Mind, self.minds[0]).careful.evidence.backs_team[:] = 0


OTHER_VOTERS = {
    "that compares with an average government": {"patience": 0},
    "that is lenient": {"delay": (0.2, 0.25), "chaos": (1.5, 1.8)},
    "that is strict": {"delay": (-0.25, -0.2), "chaos": (0.9, 1.2)},
}


def print_sides(games):
    """The Liberals' win rate, with one baseline on each side."""
    named = {"loyal": LOYAL, "partisan": styles.PARTISAN, "bayes": BAYES}
    print(f"| `talk` | Liberals | against {' | '.join(named)} |\n|---|---|---|---|---|")
    for talk in (0, 1):
        game = llm_envs.make("secret_hitler", talk=talk, text=False).game
        play_outs = PlayOuts(game, choose, np.stack([styles.new_mind(game.seats)] * 2))
        roles = ["liberal"] * 4 + ["fascist", "fascist", "hitler"]
        seatings = [np.random.default_rng(seed).permutation(roles) for seed in range(games // 20)]
        undealt = [game.prepared(game.setup_type(roles=each.tolist())) for each in seatings]
        for name, liberals in named.items():
            cells = []
            for fascists in named.values():
                wins = []
                for seed, seating in enumerate(seatings):
                    deals = game.dealt(undealt[seed], 20, 20 * seed)[0]
                    table = np.where(seating == "liberal", liberals, fascists)
                    rewards = play_outs.rewards(deals, [OWN_CHOICE], table, seed)
                    wins.append(rewards[:, 0, seating == "liberal"] > 0)
                cells.append(f"{np.mean(wins):.0%}")
            print(f"| {talk} | `{name}` | {' | '.join(cells)} |", flush=True)


def print_scores(games):
    """Every script is tried on 500 deals, and the best four are measured on others."""
    trial = Trial(games + 500)
    first, rest = slice(500), slice(500, None)
    blind, best = (trial.win_rate(style, rest) for style in (RANDOM, BAYES))

    def show(name, style):
        wins = trial.win_rate(style, rest)
        print(f"| {name} | {wins:.1%} | {(wins - blind) / (best - blind):.2f} |", flush=True)

    print(f"| Player | Wins | Score |\n|---|---|---|\n| random | {blind:.1%} | 0 |")
    show("loyal", LOYAL)
    show("always ja", SCRIPT)
    mixtures = range(2 ** len(Flag))
    for flags in sorted(mixtures, key=lambda flags: trial.win_rate(SCRIPT + flags, first))[-4:]:
        show(", ".join(flag.name.lower() for flag in Flag if flags & flag), SCRIPT + flags)
    show("partisan", styles.PARTISAN)
    for name, changes in OTHER_VOTERS.items():
        show(f"bayes {name}", trial.rival(**changes))
    print(f"| bayes | {best:.1%} | 1 |")

    trial.stop_reading_votes()
    print(f"If the table ignores votes, bayes wins {trial.win_rate(trial.rival(), rest):.1%};")
    for name, changes in OTHER_VOTERS.items():
        print(f"  one {name} {trial.win_rate(trial.rival(**changes), rest):.1%}")
