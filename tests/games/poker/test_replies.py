import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import llm_envs
from llm_envs.wrappers import InvalidReply, LLMPolicy, TextWrapper
from tests.outside import outside_rows
from tests.replies import check_outside_cases, meaning

# Model-labelled. The small blind faces 5 more, with 1,000 chips.
BETS = {
    "I'm calling.": "call",
    "call 5": "call",
    "It is only 5 to call, so I fold anyway.": "fold",
    "I have no fold equity. Call.": "call",
    "Their bet is small, I call": "call",
    "If they raise I will fold. For now I call.": "call",
    "I could fold, but I'll raise to 30": "raise to 30",
    "I will raise. Raise to 60.": "raise to 60",
    "Action: raise\nAmount: 60": "raise to 60",
    "**RAISE** to 25 chips": "raise to 25",
    "[bet 40]": "raise to 40",
    "re-raise to 45": "raise to 45",
    "raise 40 to 50": "raise to 50",
    "Raise 20 more": "raise to 30",
    "raise to 2.5x": "raise to 25",
    "raise to 3 BB": "raise to 30",
    "raise pot": "raise to 30",
    "bet 3/4 of the pot": "raise to 25",
    "bet 75% pot": "raise to 25",
    "min-raise": "raise to 20",
    "raise to 1k": "raise to 1000",
    "I shove!": "raise to 1000",
    "raise all in": "raise to 1000",
    '{"action": "all_in", "amount": 1000}': "raise to 1000",
    '{"action": "raise", "amount": "30"}': "raise to 30",
    '{"action": "raise", "amount": 30.0}': "raise to 30",
    '{"action": "call", "amount": 5}': "call",
    '{"move": "raise to 30", "amount": 30}': "raise to 30",
    '{"move": "call", "say": "I will never fold. All in next!"}': "call",
    '{"move": "raise to 30", "amount": 300}': None,
    '{"action": "raise", "amount": -30}': None,
    '{"action": "raise", "amount": null}': None,
    '{"move": "raise to <total>"}': None,
    "check": None,
    "check/call": None,
    "raise to 30.5": None,
    "raise to 30 or 40": None,
    "raise 30-40": None,
    "raise to 1,0000": None,
    "raise by -5": None,
    "raise 50%": None,
    "raise to " + "9" * 5000: None,
    "I don't want to fold": None,
}
DRAWS = {
    "Stand pat.": "stand pat",
    "discard none": "stand pat",
    "discard 7d As": "discard As 7d",
    "discard as 7d": "discard As 7d",
    "Discard the 10\N{BLACK CLUB SUIT} and 2\N{BLACK HEART SUIT}": "discard Tc 2h",
    "I discard the seven of diamonds as it is useless": "discard 7d",
    "discard 7d as it is useless": "discard 7d",
    "Keep As Ad, discard Tc, 7d and 2h": "discard Tc 7d 2h",
    "discard all": "discard As Ad Tc 7d 2h",
    "discard all but As and Ad": "discard Tc 7d 2h",
    '{"action": "discard", "cards": ["2h", "7d"]}': "discard 7d 2h",
    '{"discard": []}': "stand pat",
    "discard Ks": None,
    "discard 3": None,
    "discard 7d or 2h": None,
    "keep As Ad and discard 2h": None,
    "fold": None,
}


def at_the_draw():
    env = TextWrapper(llm_envs.make("draw_poker"))
    env.reset(seed=0, options={"hole_cards": ["As Ad Tc 7d 2h", None]})
    env.step("call")
    env.step("check")
    return env


def test_the_outside_cases():
    check_outside_cases("holdem")


def test_real_small_models_that_finished_are_read():
    rows = outside_rows("replies/small_models.jsonl")
    done = [r["reply"] for r in rows if r["game"] == "poker" and r["finish_reason"] == "stop"]
    assert done
    assert all(
        meaning(reply, "holdem") == ("fold" if "fold" in reply else "call") for reply in done
    )


@pytest.mark.parametrize(("reply", "move"), BETS.items(), ids=lambda value: str(value)[:40])
def test_bets(reply, move):
    assert meaning(reply, "holdem") == move


@pytest.mark.parametrize(("reply", "move"), DRAWS.items())
def test_draws(reply, move):
    read = None
    with contextlib.suppress(InvalidReply):
        read = str(at_the_draw().parse(reply))
    assert read == move


def test_all_in_is_a_call_when_no_more_can_be_bet():
    env = TextWrapper(llm_envs.make("holdem"))
    env.reset(seed=0, options={"stacks": [1000, 300]})
    env.step("all in")
    assert str(env.parse("All in!")) == "call"


def test_the_fallback_checks_or_folds():
    env = llm_envs.make("holdem")
    env.reset(seed=0)
    mute = LLMPolicy(lambda messages: "", env)
    assert str(mute.act(env.last()[0])) == "fold"
    env.step(1)
    assert str(mute.act(env.last()[0])) == "check"
    assert (
        str(LLMPolicy(lambda messages: "", at_the_draw()).act(at_the_draw().last()[0]))
        == "stand pat"
    )


WORDS = [
    "raise",
    "bet",
    "by",
    "to",
    "-",
    "$",
    "1",
    "0",
    "/",
    ".",
    ",",
    "%",
    "x",
    "pot",
    " ",
    "half",
]


@given(st.lists(st.sampled_from([*WORDS, "discard", "keep", "As", "10", "d", "two"]), max_size=9))
def test_any_reply_is_a_legal_move_or_invalid(words):
    for env in (at_the_draw(), TextWrapper(llm_envs.make("holdem"))):
        if not hasattr(env, "agents"):
            env.reset(seed=0)
        before = len(env.moves)
        with contextlib.suppress(InvalidReply):
            env.step("raise " + "".join(words))
            assert len(env.moves) == before + 1
