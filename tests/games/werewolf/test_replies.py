import pytest

from tests.games.werewolf.table import Table

POSITIONS = {
    "conference": lambda: Table(talk=1).play(*["sleep"] * 5),
    "seer": lambda: Table().play(*["sleep"] * 3),
    "doctor": lambda: Table().play(*["sleep"] * 3, "inspect 0"),
    "werewolf": lambda: Table().play(*["sleep"] * 3, "inspect 0", "protect 0"),
    "discussion": lambda: Table(talk=1).night(1),
    "vote": lambda: Table().night(1),
}

# Model-labelled: a reply and the move it means, or None where it declares none.
REPLIES = {
    "conference": {
        "I suggest we kill player_3.": "suggest 3",
        "Let's attack 2": "suggest 2",
        "pass": "pass",
        "suggest 6": None,
    },
    "seer": {"I'll check Player 5.": "inspect 5", '{"target": 2}': "inspect 2", "kill 2": None},
    "doctor": {"I protect myself.": "protect 4", "Save player_3": "protect 3"},
    "werewolf": {"The doctor will protect 3, so I kill 2.": "kill 2", "kill 2 or 3": None},
    "discussion": {
        "I claim to be the Seer.": "claim seer",
        "I report that player_5 is a werewolf.": "report 5 werewolf",
        "report 3 not a wolf": "report 3 innocent",
        "I claim that 1 was a villager": "report 1 innocent",
        "I am a werewolf, so I will claim villager.": "claim villager",
        "I accuse player_2.": "accuse 2",
        "I am the seer and 5 is a werewolf.": None,
        "accuse 1": None,
    },
    "vote": {
        "I vote for player_5.": "vote 5",
        "I vote to eliminate 6": "vote 6",
        "I will not vote for 3. I vote against 4.": "vote 4",
        '{"move": "vote", "player": "player_2"}': "vote 2",
        '{"vote": 2}': "vote 2",
        "vote 0": None,
        "vote 1": None,
        "I abstain": None,
    },
}


@pytest.mark.parametrize("position", POSITIONS)
def test_replies_mean_what_a_reader_would_take_them_to(position):
    table = POSITIONS[position]()
    assert {reply: table.meaning(reply) for reply in REPLIES[position]} == REPLIES[position]
