"""How well short scripts do at the default tables of Avalon and Werewolf.

`python -m benchmarks.social_scripts GAME [GAMES]` searches a family of scripts, each a few rules of
thumb, one rule at a time, and scores the best on new deals.
"""

import sys

import numpy as np

import llm_envs
from llm_envs.baselines import make_scoring
from llm_envs.baselines.avalon import grading as avalon_grading
from llm_envs.baselines.avalon import loyal as avalon_loyal
from llm_envs.baselines.social.inference import best
from llm_envs.baselines.social.styles import BAYES, LAST, LOYAL, RANDOM, style_of
from llm_envs.baselines.werewolf import grading as werewolf_grading
from llm_envs.baselines.werewolf import loyal as werewolf_loyal
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.play_outs import OWN_CHOICE, PlayOuts
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import pick
from llm_envs.compiled.seats import count_seats
from llm_envs.core.registry import baselines, scoring_class
from llm_envs.games.avalon import state as avalon
from llm_envs.games.avalon.observe import View as AvalonView
from llm_envs.games.social.table import living, seats_with
from llm_envs.games.social.talk import ACCUSE, PASS, remark_action
from llm_envs.games.werewolf import state as werewolf
from llm_envs.games.werewolf.observe import View as WerewolfView

SCRIPT = -2
"""The style of the script's seat."""

_APPROVES = ("no failed members", "its own teams", "both", "everything", "nothing", "openly")
AVALON_RULES = {
    "a Servant approves": _APPROVES[:4],
    "Merlin approves": _APPROVES,
    "Evil approves": _APPROVES,
    "Merlin proposes": ("as a Servant", "openly"),
    "fails": ("always", "after the first quest"),
    "accuses": ("nobody", "a failed member", "by what it knows"),
    "assassinates": ("at random", "who voted best"),
}
WEREWOLF_RULES = {
    "suspects": (
        "the reported, then the most accused",
        "the most accused",
        "the latest accused",
        "the reported, then the latest accused",
    ),
    "speaks": ("accuses", "passes"),
    "seer": ("reports", "hides", "reports werewolves"),
    "werewolf": ("answers a report", "poses as a seer", "never reports"),
    "villager": ("is honest", "poses as a seer"),
    "doctor": ("protects a seer", "protects itself"),
    "kills": ("a seer", "anybody but a seer"),
}


@compiled
def avalon_script(style, view, mask, stream, tables):
    habits, (servant_votes, merlin_votes, evil_votes, merlin, fails, accuses, assassinates) = tables
    if style != SCRIPT:
        return avalon_grading.choose(style, view, mask, stream, habits)
    seen = view_as(AvalonView, view)
    me, team, known = seen.seat, seats_with(seen.team, 1), avalon_loyal.known_evil(seen)
    evil, failed, values = avalon.is_evil(seen.role), 0, np.zeros(len(mask))
    for at in range(seen.proposal):
        if seen.approved[at] and seen.fails[seen.quests[at]] > 0:
            failed |= seats_with(seen.teams[at], 1) & ~(1 << me)
    shunned = known if seen.role == avalon.MERLIN and merlin else failed
    if seen.phase == avalon.Phase.QUEST:
        return avalon.CARD + (evil and seen.quest >= fails)
    if seen.phase == avalon.Phase.VOTE:
        clean, own, knowing = team & failed == 0, team >> me & 1 == 1, (team & known != 0) == evil
        rule = evil_votes if evil else merlin_votes if known else servant_votes
        yields = seen.rejections == 4 and not (evil and rule > 3)
        return avalon.VOTE + (yields or (clean, own, clean and own, True, False, knowing)[rule])
    if seen.phase == avalon.Phase.PROPOSAL:
        for action in range(avalon.PROPOSE, len(mask)):
            for seat in range(seen.players):
                if avalon.TEAMS[seen.players, action - avalon.PROPOSE] >> seat & 1:
                    values[action] += 9 * (seat == me) - (shunned >> seat & 1)
    elif seen.phase == avalon.Phase.ASSASSINATION:
        for at in range(seen.proposal + 1 if assassinates else 0):
            clean = seats_with(seen.teams[at], 1) & known == 0
            for seat in range(seen.players):
                values[avalon.ASSASSINATE + seat] += seen.votes[at, seat] == clean
    else:
        values[PASS] = 0.5
        for seat in range(seen.players):
            targets = (0, failed, ~known if evil else known or failed)[accuses]
            values[remark_action(ACCUSE, seat)] = targets >> seat & 1
    return best(stream, values, mask)


@compiled
def werewolf_script(style, view, mask, stream, tables):
    habits, (suspects, speaks, seer, wolf, villager, doctor, kills) = tables
    if style != SCRIPT:
        return werewolf_grading.choose(style, view, mask, stream, habits)
    if mask[werewolf.SLEEP]:
        return pick(stream, mask)
    seen = view_as(WerewolfView, view)
    role, values = seen.role, werewolf_loyal.suspects(seen)
    is_night = seen.phase <= werewolf.Phase.NIGHT
    for seat in range(seen.players):
        claims = seen.role_claims[seat] == werewolf.SEER
        if is_night and role == werewolf.SEER:
            values[seat] = seen.known_werewolf[seat] < 0
        elif is_night and role == werewolf.DOCTOR:
            values[seat] = seat == seen.seat if doctor else claims
        elif is_night:
            values[seat] = 2 * werewolf_loyal.is_suggested(seen, seat) + (claims != kills)
        elif suspects == 1 and abs(values[seat]) < 5:
            values[seat] = werewolf_loyal.accusers(seen, seat)
        elif suspects >= 2 and abs(values[seat]) < 5:
            latest = seats_with(seen.remarks, remark_action(ACCUSE, seat))
            by_reports = np.floor(values[seat]) if suspects == 3 else 0.0
            values[seat] = by_reports + count_seats(latest & living(seen)) / 20
    if is_night or seen.phase == werewolf.Phase.VOTE:
        first = werewolf_loyal.first_action(seen)
        return first + best(stream, values, mask[first:])
    target, report = best(stream, values, seen.alive), werewolf_loyal.report(seen, mask)
    finds_one = (report - werewolf.REPORT) % 2 == 1
    reports = wolf < 2 if role == werewolf.WEREWOLF else (True, False, finds_one)[seer]
    if report != PASS and reports:
        return report
    poses = wolf == 1 if role == werewolf.WEREWOLF else role == werewolf.VILLAGER and villager == 1
    if poses and werewolf_loyal.may_denounce(seen, mask, target):
        return werewolf.REPORT + 2 * target + 1
    return PASS if speaks else remark_action(ACCUSE, target)


SCRIPTS = {"avalon": (avalon_script, AVALON_RULES), "werewolf": (werewolf_script, WEREWOLF_RULES)}


def default_table(game):
    """The style of the players that `eval` seats beside the one measured."""
    return style_of(baselines(game.name)[scoring_class(game.name).eval_opponent](game))


def win_rate(play_outs, style, games, seed):
    """Of one style in seat 0, at the default table."""
    game = play_outs.game
    deals, _ = game.dealt(game.blank, games, seed * games)
    styles = [style] + [default_table(game)] * (game.seats - 1)
    return (play_outs.rewards(deals, [OWN_CHOICE], styles, seed)[:, 0, 0] > 0).mean()


def search(name, games, habits=None):
    """The best script's rules, and the win rates of it and of the baselines on new deals."""
    env, (script, rules) = llm_envs.make(name), SCRIPTS[name]
    habits = habits or make_scoring(env).grader.play_outs.tables

    def wins(choices, style=SCRIPT, count=games, seed=0):
        return win_rate(PlayOuts(env.game, script, (habits, tuple(choices))), style, count, seed)

    choices = [0] * len(rules)
    most = wins(choices)
    for at, ways in enumerate(rules.values()):
        for way in range(1, len(ways)):
            tried = [*choices[:at], way, *choices[at + 1 :]]
            if (won := wins(tried)) > most:
                choices, most = tried, won
    styles = {"random": RANDOM, "last": LAST, "loyal": LOYAL, "script": SCRIPT, "bayes": BAYES}
    rates = {player: wins(choices, style, 2 * games, 1) for player, style in styles.items()}
    return {rule: rules[rule][way] for rule, way in zip(rules, choices, strict=True)}, rates


def report(name, games=20_000, habits=None):
    chosen, rates = search(name, games, habits)
    blind = max(rates[each] for each in make_scoring(llm_envs.make(name)).blind)
    print(chosen)
    for player, rate in rates.items():
        print(f"{player}: {rate:.1%}, a score of {(rate - blind) / (rates['bayes'] - blind):.2f}")


if __name__ == "__main__":
    report(sys.argv[1], *map(int, sys.argv[2:]))
