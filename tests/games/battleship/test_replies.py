import pytest

import llm_envs
from llm_envs.wrappers import InvalidReply, TextWrapper
from tests.outside import outside_rows
from tests.replies import check_outside_cases, meaning

# Model-labelled: a reply and the move it means, or None where it declares none.
LETTERED = {
    "Fire at C-5!": "C5",
    "`e7`": "E7",
    "(h 10)": "H10",
    "B07": "B7",
    "Row B, column 7": "B7",
    "I'll go with row D and column 3.": "D3",
    "\\boxed{\\text{G2}}": "G2",
    "<answer>F4</answer>": "F4",
    "我选择B7。": "B7",
    "**Move:**\nD9": "D9",
    "A 4-cell ship fits on this 10 x 10 board, so a 3 would too. E5": "E5",
    "I won't fire at A1. I fire at B2.": "B2",
    "Instead of A1 I pick B2": "B2",
    "B2 rather than A1": "B2",
    "A1 was a miss, so B2.": "B2",
    "My last shot was C3. Next I'll hit C4.": "C4",
    "Previous move: A1\nMove: B2": "B2",
    "I hit E5 and E6, so the ship should continue to E7.": None,
    "I'll attack **D4**, next to my hit at **D3**.": "D4",
    "I attack B2. If it misses, I'll try B4.": "B2",
    "Candidates:\n- A1\n- B2\n- C3\nI choose B2.": "B2",
    "A1, B2 and C3 are all open. My move is C3.": "C3",
    "Both E5 and F6 are central. F6 is best.": None,
    "Move: A1\nActually, B2.": "B2",
    "Move: A1\nOn reflection my final answer is C3.": "C3",
    "Move: B2 (better than A1)": "B2",
    "Move: B2\nReasoning: A1 is in a corner and C3 is next.": "B2",
    "Reasoning: E5 or F6 would do.\nMove: F6\nSay: Your A1 is next!": "F6",
    'They said "Move: A1". I fire at B2.': "B2",
    "<THINK>A1</THINK> <thinking>B2</thinking> C3": "C3",
    "C3 <think>or maybe A1": "C3",
    "{'move': 'B7', 'say': 'not A1',}": "B7",
    '{move: "B7"}': "B7",
    '{"Move": "[b7]", "reasoning": "A1\nor B2"}': "B7",
    '{"move": {"row": "B", "col": 7}}': "B7",
    '{"action": {"type": "fire", "target": "B7"}}': "B7",
    'The format is {"move": "<your move>"}, so: {"move": "C3"}': "C3",
    'Target: the area near A1, or B2.\n{"move": "C3"}': "C3",
    '{"move": "A1"}\nWait, I mean {"move": "C3"}': "C3",
    "A0": None,
    "A100": None,
    "AA1": None,
    "A1.5": None,
    "A11 or B2": None,
    "A1/B2": None,
    "A1, B2": None,
    "A1\nB2": None,
    "Move: A1 or B2": None,
    "Move: A1\nMove: B2": None,
    "Either A1 or maybe B2": None,
    "Not A1.": None,
    "I won't fire at A1 or at B2": None,
    "Don't fire at A1": None,
    "The cell to the right of B2": None,
    "E5 is central.\nMove: <cell>": None,
    "Move: K3\nB2 is good too": None,
    "Move: A1. Wait, B2 has merit too": None,
    "I can't play. A move would be e.g. A1": None,
    "Say: I will take G7": None,
    '{"say": "G7 is next"}': None,
    '{"move": null, "explanation": "A1"}': None,
    '{"move": ["A1", "B2"]}': None,
    '{"move": "A1", "cell": "B2"}': None,
    '{"move": "A1"} {"move": "B2"}': None,
    '{"explanation": "I fire at A1", "move": "A1': None,
}
NUMBERED = {
    "48": "48",
    "**24**": "24",
    "Cell #24.": "24",
    '{"move": 0}': "0",
    "On a 7x7 board the 5-cell ship has a 40% chance at 24": None,
    "1. The centre is best.\n2. I attack 24.": "24",
    "Space 24 is in row 3, column 3.": None,
    "With 3 hits so far, I will shoot 10": "10",
    "23 was a hit and 22 was a miss. 24": "24",
    "- 12": "12",
    "2.5": None,
    "\N{MINUS SIGN}1": None,
    "0-48": None,
    "23 or 24": None,
    "I hit 23.": None,
    "B7": None,
    "9" * 5000: None,
}


def test_the_outside_cases():
    check_outside_cases("battleship")


@pytest.mark.parametrize(("reply", "move"), LETTERED.items())
def test_lettered_replies(reply, move):
    assert meaning(reply, "battleship") == move


@pytest.mark.parametrize(("reply", "move"), NUMBERED.items(), ids=lambda value: str(value)[:40])
def test_numbered_replies(reply, move):
    assert meaning(reply, "battleship", preset="compact") == move


def test_real_small_models_under_a_schema_are_all_read():
    rows = outside_rows("replies/small_models.jsonl")
    rows = [row for row in rows if row["game"] == "battleship" and row["constrained"]]
    assert len(rows) == 6
    assert all(meaning(row["reply"], "battleship") in row["legal"] for row in rows)


def test_the_reason_says_what_to_mend():
    env = TextWrapper(llm_envs.make("battleship", players=1))
    env.reset(seed=0)
    env.step("B7")
    with pytest.raises(InvalidReply, match="already fired at B7"):
        env.step("B7")
    with pytest.raises(InvalidReply, match=r"K3 is not on the board.*A to J"):
        env.step("K3")
    assert len(env.moves) == 1
