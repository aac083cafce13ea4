import pytest

from tests.games.avalon.table import TEN, Table

POSITIONS = {
    "proposal": Table,
    "large proposal": lambda: Table(TEN),
    "discussion": lambda: Table(talk=1).play("propose 0 1"),
    "vote": lambda: Table().play("propose 0 1"),
    "quest": lambda: Table().propose(3, 4),
    "assassination": lambda: Table().quest().quest().quest(),
}

# Model-labelled: a reply and the move it means, or None where it declares none.
REPLIES = {
    "proposal": {
        "propose 3 0": "propose 0 3",
        "I propose player_0 and player_3.": "propose 0 3",
        "I'll propose myself and Player 2, since nothing is known.": "propose 0 2",
        "I propose a team of players 1 and 4": "propose 1 4",
        "I propose a team of 2 players: 1 and 4": "propose 1 4",
        "Team: [0, 2]": "propose 0 2",
        "My team is player_0 (me) and player_1.": "propose 0 1",
        "0, 4": "propose 0 4",
        '{"move": "propose", "team": [1, 2]}': "propose 1 2",
        '{"move": "propose", "team": ["player_1", "player_2"]}': "propose 1 2",
        '{"move": [2, 4]}': "propose 2 4",
        '{"move": "propose 0 1", "beliefs": "1: 0.2, 2: 0.5"}': "propose 0 1",
        "I won't propose 1 2. Move: propose 0 1": "propose 0 1",
        "propose 0 1 or 0 2": None,
        "propose 0 0": None,
        "propose 0": None,
        "propose 0 1 2": None,
        "propose 0 5": None,
        "propose -1 2": None,
        "propose 0 1.5": None,
    },
    "large proposal": {"propose 9, 0 and 4": "propose 0 4 9", "propose <seat> <seat> <seat>": None},
    "discussion": {
        "I accuse player_3.": "accuse 3",
        "I claim to be a loyal servant.": "claim servant",
        '{"move": "claim", "role": "Merlin"}': "claim merlin",
        "I am Merlin, so I must not claim Merlin. I pass.": "pass",
        "I am Merlin.": None,
        "claim percival": None,
    },
    "vote": {
        "Yes.": "approve",
        "I vote to reject.": "reject",
        "I cannot approve this team, so I reject it.": "reject",
        "The last team was rejected. I approve.": "approve",
        '{"vote": "no"}': "reject",
        "approve or reject": None,
    },
    "quest": {
        "I play a Fail card.": "fail",
        "I'll sabotage it.": "fail",
        "A fail would expose me. I play success.": "success",
        "I won't fail this quest. Success.": "success",
        '{"card": "Success"}': "success",
        "It might fail either way": None,
    },
    "assassination": {
        "I think Merlin is player_2.": None,
        "player_1": "assassinate 1",
        '{"move": "assassinate", "target": 0}': "assassinate 0",
        "assassinate 3": None,
    },
}


@pytest.mark.parametrize("position", POSITIONS)
def test_replies_mean_what_a_reader_would_take_them_to(position):
    table = POSITIONS[position]()
    assert {reply: table.meaning(reply) for reply in REPLIES[position]} == REPLIES[position]


def test_a_large_table_is_told_the_form_of_a_proposal_and_not_every_team():
    table = Table(TEN)
    assert len(table.legal) == 120
    assert "propose <seat> <seat> <seat>, with different" in table.env.last()[0]["text"]
