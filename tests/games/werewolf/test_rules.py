import re
from collections import Counter
from functools import cache
from itertools import product

import pytest

import llm_envs
from llm_envs import IllegalMove, Move, UsageError
from llm_envs.core.moves import MAX_SPEECH
from llm_envs.core.transcript import MAX_TRANSCRIPT
from llm_envs.games.werewolf.state import WEREWOLF
from llm_envs.testing import seen_by
from tests.games.social.table import uniform_win_rate
from tests.games.werewolf.table import SEVEN, Table


@cache
def village_wins(wolves, others, night, spare):
    """With uniform votes everybody is as likely to go as everybody else."""
    if wolves == 0 or wolves >= others:
        return float(wolves == 0)
    if night:
        return village_wins(wolves, others - 1, False, spare)
    alive = wolves + others
    tie = tie_chance(alive) if spare else 0
    hanged = wolves * village_wins(wolves - 1, others, True, spare)
    hanged += others * village_wins(wolves, others - 1, True, spare)
    return (1 - tie) * hanged / alive + tie * village_wins(wolves, others, True, spare)


@cache
def tie_chance(alive):
    ballots = product(*([n for n in range(alive) if n != voter] for voter in range(alive)))
    counts = ([*sorted(Counter(votes).values())] for votes in ballots)
    return sum(each[-1] == each[-2] for each in counts) / (alive - 1) ** alive


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "wolves", "ties"),
    [(5, 1, "random"), (7, 2, "random"), (10, 2, "random"), (15, 3, "random"), (7, 1, "nobody")],
)
def test_uniform_play_without_special_roles_matches_the_recurrence(players, wolves, ties):
    options = {"players": players, "werewolves": wolves, "ties": ties, "seers": 0, "doctors": 0}
    rate, margin = uniform_win_rate("werewolf", lambda seen: seen["role"] != WEREWOLF, **options)
    exact = village_wins(wolves, players - wolves, True, ties == "nobody")
    assert rate == pytest.approx(exact, abs=margin)


def test_the_roles_come_in_the_numbers_asked_for():
    def counts(**options):
        env = llm_envs.make("werewolf", **options)
        env.reset(seed=0)
        return Counter(env.game.cast.dealt(env.all_events()))

    assert counts() == Counter(SEVEN)
    assert counts(players=9, werewolves=4, seers=2, doctors=3) == {
        "werewolf": 4,
        "seer": 2,
        "doctor": 3,
    }
    assert [counts(players=n)["werewolf"] for n in (5, 6, 10, 11, 15)] == [1, 1, 2, 3, 4]


def test_everybody_is_asked_at_night_and_each_role_has_its_own_targets():
    table = Table()
    legal = [table.game.game.wording.legal_moves(seen) for seen in table.game.pending().values()]
    assert legal[:3] == [["sleep"]] * 3
    assert legal[3] == [f"inspect {seat}" for seat in (0, 1, 2, 4, 5, 6)]
    assert legal[4] == [f"protect {seat}" for seat in range(7)]
    assert legal[5] == legal[6] == [f"kill {seat}" for seat in range(5)]
    assert 4 not in Table(self_protect=False).play(*["sleep"] * 3, "inspect 0").targets()


def test_the_doctor_saves_and_the_seer_alone_learns():
    table = Table().night(kill=1, protect=1, inspect=5)
    assert table.alive == list(range(7))
    assert "you found that player_5 is a werewolf" in table.text(3)
    assert [table.seen(seat)["known_werewolf"][5] for seat in (0, 3, 4, 6)] == [-1, 1, -1, 1]
    assert ["attacked" in table.text(seat) for seat in (1, 4, 5)] == [False, False, True]


def test_the_pack_goes_by_its_majority_and_by_lot_in_a_tie():
    three = ["villager"] * 6 + ["werewolf"] * 3
    assert {Table(three, seed=n).night([1, 2, 2]).seen()["victims"][0] for n in range(10)} == {2}
    assert {Table(seed=n).night([1, 2]).seen()["victims"][0] for n in range(10)} == {1, 2}


@pytest.mark.parametrize("talk", [0, 1])
def test_a_villager_cannot_tell_that_the_seer_and_the_doctor_are_dead_and_the_kill_goes_on(talk):
    rest = ["werewolf", "werewolf", *["villager"] * 3]
    bereft = Table(["seer", "doctor", "villager", "villager", *rest], talk)
    whole = Table(["villager", "villager", "seer", "doctor", *rest], talk)
    for table in (bereft, whole):
        table.night(0).day(1)
    while bereft.seen()["phase"] <= 1:
        assert bereft.turn == whole.turn
        assert seen_by(bereft.game, "player_7") == seen_by(whole.game, "player_7")
        for table in (bereft, whole):
            table.play("kill 6" if "kill 6" in table.legal else table.legal[0])
    assert bereft.alive == whole.alive == [2, 3, 4, 5, 7, 8]


def test_only_living_werewolves_hear_the_conference():
    table = Table(["villager"] * 6 + ["werewolf"] * 3, talk=1)
    with pytest.raises(IllegalMove, match="may not speak"):
        table.env.step(Move(table.env.parse("sleep").action, say="hello"))
    table.night(0).day(8).play(*["sleep"] * 5, '{"move": "suggest 2", "say": "take the baker"}')
    assert [seat for seat in range(9) if "take the baker" in table.text(seat)] == [6, 7]
    assert table.seen(7)["suggestions"][6] == 2
    assert not any("baker" in str(event) for event in table.game.events())
    assert Table(["werewolf", *["villager"] * 4], talk=1).legal == ["sleep"]


def test_a_tie_is_broken_by_lot_or_spares_all_unless_the_night_was_quiet():
    def out(protect, **options):
        votes = [2, 1, 1, 2, 1, 2] if protect else [3, 2, 1, 1, 2, 1, 2]
        tables = (Table(seed=seed, **options).night(0, protect=protect) for seed in range(10))
        return {table.day(votes).seen()["eliminated"][0] for table in tables}

    assert out(protect=4) == out(protect=0, ties="nobody") == {1, 2}
    assert out(protect=4, ties="nobody") == {-1}


@pytest.mark.parametrize(
    ("reveal", "wolves", "roles", "words"),
    [
        ("nothing", [-1, -1], [-1, -1], "1 | 3 | against"),
        ("side", [0, 1], [-1, 3], "1 | 3 (not a werewolf)"),
        ("role", [0, 1], [1, 3], "1 | 3 (a seer)"),
    ],
)
def test_a_death_shows_what_the_option_says(reveal, wolves, roles, words):
    table = Table(reveal=reveal).night(3).day(5)
    assert table.seen()["revealed_werewolf"][[3, 5]].tolist() == wolves
    assert table.seen()["revealed_roles"][[3, 5]].tolist() == roles
    assert words in table.text(0)


def test_the_dead_share_their_sides_result():
    assert Table().night(0).day(5).night(1).day(6).rewards == [1] * 5 + [-1] * 2
    assert Table().night(0).day(1).night(2).rewards == [-1] * 5 + [1] * 2


def test_a_report_is_true_only_from_a_seer_who_found_it():
    table = Table(talk=2).night(0, inspect=5)
    table.play("report 5 werewolf", "claim villager", "report 5 werewolf", "claim seer")
    table.play("report 6 werewolf", "pass", "pass", "pass", "report 6 werewolf")
    assert [event.seat for event in table.game.all_events() if event.kind == "lie"] == [1, 4, 5, 3]
    assert "3 claims to be a seer; reports werewolf: 5 6" in table.text(2)


def test_the_floor_opens_one_living_seat_later_each_day():
    table = Table(["villager"] * 7 + ["werewolf"], talk=1).night(3)
    assert table.turn == 0
    assert table.day(1).night(4).turn == 2


def test_the_most_stubborn_table_ends_and_its_prompt_stays_bounded():
    table = Table(["doctor", *["villager"] * 12, *["werewolf"] * 2], talk=1, ties="nobody")
    longest = 0
    while not table.over:
        longest = max(longest, len(table.env.last()[0]["text"]))
        verb, alive = table.legal[-1].split()[0], table.alive
        move = f"{verb} 0" if verb in ("kill", "protect") else table.legal[-1]
        if verb == "vote":
            move = f"vote {alive[2] if table.turn == alive[1] else alive[1]}"
        table.play(f'{{"move": "{move}", "say": "{"x" * MAX_SPEECH}"}}')
    assert len(re.findall(r"^\d+ \| nobody", table.text(0), re.M)) == 11
    assert longest < 2 * MAX_TRANSCRIPT


def test_the_longest_game_fits_the_view():
    table = Table(["doctor", "werewolf", *["villager"] * 13])
    for out in range(2, 15):
        table.night(0, protect=0).day(out)
    assert (table.over, table.seen()["day"]) == (True, 12)


@pytest.mark.parametrize(
    ("options", "setup", "cause"),
    [
        ({"players": 16}, {}, "5 to 15"),
        ({"players": 6, "werewolves": 3}, {}, "from 1 to 2"),
        ({"werewolves": 0}, {}, "Fewer than half"),
        ({"seers": 3, "doctors": 3}, {}, "add up to 8"),
        ({"ties": "revote"}, {}, "random"),
        ({}, {"roles": ["villager"] * 7}, "1 to 3 are werewolves, not 0"),
        ({}, {"roles": SEVEN[1:]}, "give 7, not 6"),
        ({}, {"first_speaker": 7}, "0 to 6"),
    ],
)
def test_a_wrong_option_or_set_up_names_its_cause(options, setup, cause):
    with pytest.raises(UsageError, match=cause):
        llm_envs.make("werewolf", **options).reset(options=setup)


@pytest.mark.parametrize("last_word", [True, False])
def test_the_first_speaker_may_answer_before_the_vote(last_word):
    table = Table(talk=1, last_word=last_word).night(1).play("pass", *["accuse 0"] * 5)
    assert table.turn == 0
    if last_word:
        table.play("claim doctor")
    assert table.legal[0] == "vote 2"


def test_a_voters_number_does_not_read_as_a_count():
    table = Table().night(1).day([4, 3, 2, 3, 3, 3])
    lines = map(table.game.game.wording.narrate, table.game.events())
    assert "player_0 voted against player_4." in lines
