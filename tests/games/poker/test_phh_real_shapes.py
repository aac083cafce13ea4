"""Hands as large public collections record them."""

import json
import random
import warnings
from decimal import Decimal
from math import inf

import pytest
from pokerkit import HandHistory

from llm_envs import UsageError
from llm_envs.games.poker.phh import History, Undecided, net_winnings, read_histories, to_phh
from llm_envs.games.poker.phh.listing import list_hands
from tests.command import llm_envs_command
from tests.games.poker.test_against_pokerkit import play
from tests.games.poker.test_phh import BOARD, HAND
from tests.outside import outside

UNSEEN = ["d dh p1 ????", "d dh p2 ????", "d dh p3 ????"]
CHECKED_DOWN = ["p3 f", "p1 cc", "p2 cc"]
CHECKED_DOWN += [action for street in BOARD for action in (street, "p1 cc", "p2 cc")]
SIDE_POT = ["p3 cbr 200", "p1 cc", "p2 cc", *BOARD]
LIMIT = {"variant": "FT", "small_bet": 10, "big_bet": 20}
FOUR_RAISES = ["p3 cbr 20", "p1 cbr 30", "p2 cbr 40", "p3 cbr 50"]


def fields_of(actions, **fields):
    return {**HAND, "actions": [*UNSEEN, *actions], **fields}


def toml(fields):
    return "".join(f"{key} = {value!r}\n" for key, value in fields.items())


def net(fields):
    return [float(won) for won in net_winnings(History.read(fields, "field"))]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (fields_of([*CHECKED_DOWN, "p1 sm 5s6h", "p2 sm ????"]), [10, -10, 0]),
        (fields_of([*CHECKED_DOWN, "p1 sm ????", "p2 sm 5s6h"]), [-10, 10, 0]),
        (fields_of([*CHECKED_DOWN, "p1 sm"]), [-10, 10, 0]),
        (fields_of([*FOUR_RAISES, "p1 f", "p2 f"], **LIMIT), [-30, -40, 70]),
        (fields_of(["p3 cbr 900", "p1 f", "p2 f"], starting_stacks=[inf] * 3), [-5, -10, 15]),
        (
            fields_of(
                ["p3 cbr 900", "p1 cc", "p2 f", "p3 sm AsAh", "p1 sm KsKh", *BOARD],
                starting_stacks=[50, inf, inf],
            ),
            [-50, -10, 60],
        ),
    ],
)
def test_hands_end_as_in_pokerkit(fields, expected):
    with warnings.catch_warnings(action="ignore"):
        *_, state = HandHistory.loads(toml(fields))
    assert net(fields) == expected == list(state.payoffs)


def test_cards_that_are_shown_only_after_the_board_still_play():
    hidden = ["p3 f", "p1 cbr 200", "p2 cc", "p1 sm ????", "p2 sm ????", *BOARD]
    assert net(fields_of([*hidden, "p2 sm KsKh", "p1 sm AsAh"])) == [200, -200, 0]
    assert net(fields_of([*hidden, "p1 sm KsKh", "p2 sm AsAh"])) == [-200, 200, 0]


def test_a_muck_loses_to_a_hand_that_stays_face_down():
    assert net(fields_of([*CHECKED_DOWN, "p1 sm ????", "p2 sm"])) == [10, -10, 0]


def test_a_short_raise_from_an_unknown_stack_is_an_all_in():
    actions = ["p3 cbr 14", "p1 f", "p2 cc", "p3 sm AsAh", "p2 sm KsKh", *BOARD]
    assert net(fields_of(actions, starting_stacks=[inf] * 3)) == [-5, -14, 19]


@pytest.mark.parametrize(
    "fields",
    [
        fields_of(CHECKED_DOWN),
        fields_of(["p3 f", "p1 cbr 200", "p2 cc", "p1 sm AsAh", "p2 sm ????"]),
        fields_of([*CHECKED_DOWN, "p1 sm ????", "p2 sm ????"]),
        fields_of([*CHECKED_DOWN, "p1 sm As??", "p2 sm -"]),
        fields_of([*CHECKED_DOWN, "p1 sm", "p2 sm"]),
        fields_of([*CHECKED_DOWN, "p1 sm AsAh"]),
        fields_of([*CHECKED_DOWN, "p1 sm 5s6h", "p2 sm ????"], winnings=[0, 19, 0]),
        fields_of(
            [*SIDE_POT, "p1 sm AsAh", "p2 sm ????", "p3 sm ????"], starting_stacks=[50, 200, 200]
        ),
        fields_of([*SIDE_POT, "p1 sm AsAh", "p2 sm", "p3 sm"], starting_stacks=[inf] * 3),
        *(fields_of(CHECKED_DOWN[:cut]) for cut in range(len(CHECKED_DOWN))),
    ],
)
def test_no_winner_is_made_up(fields):
    with pytest.raises(Undecided):
        net(fields)


@pytest.mark.parametrize("betting", ["no_limit", "pot_limit", "fixed_limit"])
def test_hiding_the_stacks_of_those_who_keep_chips_changes_no_result(betting, tmp_path):
    rng, path = random.Random(betting), tmp_path / "hand.phhs"
    for _ in range(60):
        env = play("holdem", betting, rng)
        path.write_text(to_phh(env))
        ((_, history),) = read_histories(path)
        all_in = {event.seat for event in env.events() if getattr(event.data, "stack", 1) == 0}
        seats = [event.seat for event in env.events() if type(event.data).__name__ == "Seated"]
        if any(event.kind in ("ante", "blind") and not event.data.stack for event in env.events()):
            continue  # A deeper rival would have to call the short blind in full.
        stacks = [
            stack if seat in all_in else Decimal(inf)
            for seat, stack in zip(seats, history.starting_stacks, strict=True)
        ]
        hidden = history.model_copy(update={"starting_stacks": stacks})
        assert history.stacks_after(net_winnings(hidden)) == history.finishing_stacks


def write_hands(path, *hands):
    path.write_text("".join(f"[{n}]\n{toml(hand)}" for n, hand in enumerate(hands, 1)))
    return path


def test_the_command_goes_on_past_what_it_cannot_play(tmp_path):
    folded = fields_of(["p3 f", "p1 f"])
    on_the_flop = ["p3 f", "p1 cc", "p2 cc", BOARD[0]]
    five_bets = [f"p{1 + bet % 2} cbr {10 + 10 * bet}" for bet in range(5)]
    path = write_hands(
        tmp_path / "mixed.phhs",
        {"variant": "F7S/8", "bring_in": 1},
        fields_of(["p3 f"]),
        fields_of([*on_the_flop, *five_bets], **LIMIT),
        fields_of([*SIDE_POT, "d db 5h"]),
        {**folded, "starting_stacks": [inf, 20, 20], "finishing_stacks": [inf, 25, 20]},
    )
    done = llm_envs_command("replay", path, "--json")
    *others, last = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 0
    assert [hand["status"] for hand in others] == ["left out", "undecided", "left out", "left out"]
    assert all(hand["finishing_stacks"] is None and hand["reason"] for hand in others)
    assert (last["finishing_stacks"], last["net"]) == ([None, 25, 20], [-5, 5, 0])
    assert last["agrees"]


@pytest.mark.parametrize("fault", [{"actions": ["p1 f"]}, {"starting_stacks": [-inf, 5, 5]}])
def test_a_faulty_hand_fails_the_command_after_the_rest_is_played(tmp_path, fault):
    folded = fields_of(["p3 f", "p1 f"])
    lines = []
    with pytest.raises(UsageError, match="Hand '1'"):
        lines += list_hands(write_hands(tmp_path / "a.phhs", folded | fault, folded), False)
    assert lines[0].startswith("Hand 1: left out")
    assert lines[1] == "Hand 2: [195, 205, 200]"


@pytest.mark.parametrize(
    ("name", "starts"),
    [
        ("nobody_shows_heads_up.phh", ["Hand 1: undecided", "0 played"]),
        ("unknown_stack_one_seat.phh", ["Hand 1: [12.35, unknown (+0.35), 9.55]", "1 played"]),
        (
            "other_variant_in_the_middle.phhs",
            ["Hand 1: [41, 39]", "Hand 2: left out", "Hand 3: [41, 39]", "2 played"],
        ),
    ],
)
def test_the_outside_examples(name, starts):
    lines = list_hands(outside(f"poker/real_shapes/{name}"), False)
    assert all(line.startswith(start) for line, start in zip(lines, starts, strict=True))


def test_reading_passes_over_another_variant_with_a_warning(tmp_path):
    path = write_hands(tmp_path / "a.phhs", {"variant": "PO"}, fields_of([]))
    with pytest.warns(UserWarning, match="Hand '1'.*variant PO"):
        assert [name for name, _ in read_histories(path)] == ["2"]
