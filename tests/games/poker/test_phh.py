import contextlib
import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import llm_envs
from llm_envs import UsageError
from llm_envs.games.poker.phh import History, finishing_stacks, read_histories, reading, to_phh
from llm_envs.testing import random_game
from tests.command import llm_envs_command
from tests.outside import outside

HAND = {
    "variant": "NT",
    "antes": [0, 0, 0],
    "blinds_or_straddles": [5, 10, 0],
    "min_bet": 10,
    "starting_stacks": [200, 200, 200],
}
DEAL = ["d dh p1 AsAh", "d dh p2 KsKh", "d dh p3 ????"]
BOARD = ["d db 2c7d9c", "d db 3d", "d db 4h"]


def stacks(*actions, **fields):
    history = History.read({**HAND, "actions": [*DEAL, *actions], **fields}, "field")
    return [float(stack) for stack in finishing_stacks(history)]


@pytest.mark.parametrize(
    ("pattern", "hands", "with_half_chips"),
    [
        ("pluribus.phhs", 10_000, ["177", "925", "2591", "4112", "5356", "5652", "5662", "7124"]),
        ("wsop*.phhs", 18, []),
        ("pokerstars*.phhs", 43, []),
        ("cases/*.phh", 11, []),
    ],
)
@pytest.mark.slow
def test_real_hands_end_as_recorded(pattern, hands, with_half_chips):
    histories = [each for path in outside("poker").glob(pattern) for each in read_histories(path)]
    assert len(histories) == hands
    for name, history in histories:
        ours, recorded = finishing_stacks(history), history.finishing_stacks
        assert sum(ours) == sum(recorded)
        gap = max(abs(a - b) for a, b in zip(ours, recorded, strict=True))
        assert gap == (0.5 if name in with_half_chips else 0)


@pytest.mark.parametrize(
    ("name", "action", "rule"),
    [
        ("limit_fifth_bet_on_flop", "p2 cbr 50", "capped"),
        ("pot_limit_over_maximum", "p1 cbr 116", "maximum of 115"),
        ("raise_below_minimum", "p1 cbr 59", "minimum bet or raise is to 60"),
    ],
)
@pytest.mark.slow
def test_the_command_names_an_illegal_action(name, action, rule):
    done = llm_envs_command("replay", outside(f"poker/cases/illegal/{name}.phh"), "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert all(part in done.stderr for part in ("Hand '1'", action, rule))


@pytest.mark.parametrize("betting", ["no_limit", "pot_limit", "fixed_limit"])
def test_our_own_sessions_replay_from_a_file_as_windows_saves_it(betting, tmp_path):
    env = llm_envs.make("holdem", players=5, stack=300, ante=1, hands=60, betting=betting)
    list(random_game(env, 0))
    path = tmp_path / "session.phhs"
    path.write_text(to_phh(env), encoding="utf-8-sig", newline="\r\n")
    lines = llm_envs_command("replay", path, "--json").stdout.splitlines()
    assert len(lines) == sum(event.kind == "hand" for event in env.events())
    assert all(json.loads(line)["agrees"] for line in lines)


def test_cents_straddles_mucks_and_comments():
    cents = {"blinds_or_straddles": [0.05, 0.1], "min_bet": 0.1, "starting_stacks": [2, 2, 2]}
    assert stacks("p3 cbr 0.35 # open", "", "p1 f", "p2 f", **cents) == [1.95, 1.9, 2.15]
    assert stacks("p1 f", "p2 f", blinds_or_straddles=[5, 10, 20]) == [195, 190, 215]
    assert stacks("p3 f", "p1 cbr 200", "p2 cc", "p2 sm -", "p1 sm", *BOARD) == [0, 400, 200]


def test_a_big_blind_ante_is_dead_money():
    fields = {"antes": [0, 10, 0], "starting_stacks": [20, 200, 200]}
    assert stacks("p3 f", "p1 cbr 20", "p2 cc", *BOARD, **fields) == [50, 170, 200]


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        (["p1 f"], "p3's turn"),
        (["p3 cbr 201"], "stack allows at most 200"),
        (["p3 cc", "d db 2c7d9c"], "p1's turn"),
        (["p3 f", "p1 cc", "p2 cc", "p1 cc"], "not yet dealt"),
        (["p3 f", "p1 f", "p2 cc"], "betting is over"),
        (["p3 f"], "ends too soon"),
        (["p3 cbr 200", "p1 cc", "p2 f", *BOARD], "p3 neither shows nor mucks"),
        (["p3 f", "p1 cbr 200", "p2 cc"], "whole board"),
        (["p3 f", "p1 cc", "p2 cc", "d db As7d9c"], "As is dealt twice"),
        (["p1 sm QsQh"], "other cards"),
        (["p4 f"], "not at the table"),
        (["p3 raise"], "not an action"),
    ],
)
def test_a_faulty_history_names_its_fault(actions, cause):
    with pytest.raises(UsageError, match=cause):
        stacks(*actions)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\xff\xfe", "UTF-8"),
        (b"variant = 'PO'", "Hold'em"),
        (b"min_bet = 1e99999999999999999999", "out of range"),
        (b"variant = 'NT'\nstarting_stacks = [1e-99999999, 5]", "starting_stacks"),
        (b"a." * 100_000 + b"a = 1", "nested more than 32"),
        (b"a = " + b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value[:12]),
)
def test_a_faulty_file_names_its_fault(tmp_path, content, cause):
    (tmp_path / "a.phh").write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        list(read_histories(tmp_path / "a.phh"))


@given(st.integers(0, 10**6))
def test_any_history_keeps_its_chips_or_is_refused(seed):
    rng = random.Random(seed)
    amounts = lambda most: [rng.choice([0, 1, 5, most]) for _ in range(3)]  # noqa: E731
    fields = {"antes": amounts(300), "blinds_or_straddles": amounts(10**9)}
    verbs = ["f", "f", "cc", "cbr 200", "sm"]
    for _ in range(30):
        actions = [f"p{rng.randint(1, 3)} {rng.choice(verbs)}" for _ in range(rng.randint(0, 3))]
        with contextlib.suppress(UsageError):
            assert sum(stacks(*actions, *BOARD * rng.randint(0, 1), **fields)) == 600


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.phhs").open("wb") as file:
        file.truncate(reading.MAX_FILE_BYTES + 1)
    with pytest.raises(UsageError, match="limit of 100,000,000 bytes"):
        list(read_histories(tmp_path / "a.phhs"))


WHOLE = {**HAND, "actions": [*DEAL, "p3 f", "p1 cbr 200", "p2 cc", "p1 sm AsAh", *BOARD]}
TOKENS = re.findall(r"\w+|\W", "\n".join(f"{key} = {value!r}" for key, value in WHOLE.items()))
ODD_TOKENS = ["", "0", "-1", "0.5", "1e9", "1e-99999999", "inf", "nan", "true", "[]", "{}", "??"]


@settings(max_examples=400)
@given(
    st.dictionaries(
        st.sampled_from([index for index, token in enumerate(TOKENS) if token.isalnum()]),
        st.sampled_from([*ODD_TOKENS, *dict.fromkeys(TOKENS)]) | st.text(max_size=2),
        max_size=2,
    )
)
def test_any_damaged_file_keeps_its_chips_or_is_refused(tmp_path_factory, changes):
    path = tmp_path_factory.getbasetemp() / "damaged.phh"
    path.write_text("".join(changes.get(*each) for each in enumerate(TOKENS)), encoding="utf-8")
    try:
        ((_, history),) = read_histories(path)
        assert sum(finishing_stacks(history)) == sum(history.starting_stacks)
    except UsageError:
        assert changes
