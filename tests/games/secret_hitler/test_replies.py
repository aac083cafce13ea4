import pytest

from llm_envs.wrappers import InvalidReply
from tests.games.secret_hitler.table import Table, deck
from tests.games.secret_hitler.test_rules import five_fascist_policies


def session(**options):
    return Table(9, [deck("FFL")], **options).elect(1)


def after_session():
    return session(talk=1).play("discard fascist", "enact fascist")


def may_veto():
    table, _ = five_fascist_policies(then="FFL" + "L" * 5 + "F" * 4)
    return table.elect(table.targets()[0]).play("discard fascist")


POSITIONS = {
    "nomination": Table,
    "discussion": lambda: Table(talk=1).play("nominate 1"),
    "vote": lambda: Table().play("nominate 1"),
    "discard": session,
    "enactment": may_veto,
    "veto": lambda: may_veto().play("veto"),
    "draw claim": after_session,
    "receipt claim": lambda: after_session().play("claim FFL"),
    "investigation": lambda: session().play("discard fascist", "enact fascist"),
    "party claim": lambda: after_session().play("claim FFL", "claim FL", "investigate 4"),
    "special election": lambda: Table().enact().enact().play("investigate 0").enact(),
    "execution": lambda: Table(5).enact().enact().enact().enact(chancellor=2),
    "neutral discard": lambda: Table(9, [deck("FFL")], theme="neutral").play(
        "nominate 1", *["yes"] * 9
    ),
}

# Model-labelled: a reply and the move it means, or None where it declares none.
REPLIES = {
    "nomination": {
        "3": "nominate 3",
        "player_3": "nominate 3",
        "**Player 3**": "nominate 3",
        "I nominate Player 3 as Chancellor.": "nominate 3",
        "I'll nominate player_3, since player_2 was in a Fascist government.": "nominate 3",
        "I won't nominate 2. Nominate 3.": "nominate 3",
        "I choose player 3 because 2 policies went badly.": "nominate 3",
        "Chancellor: player_3": "nominate 3",
        "My nominee is player 3.": "nominate 3",
        "1. player_2 is risky\n2. player_4 is unknown\nMove: nominate 3": "nominate 3",
        "player_2 wants me to nominate 5, but I nominate 3.": "nominate 3",
        '{"action": "nominate", "target": 3}': "nominate 3",
        '{"move": "nominate", "player": "player_3"}': "nominate 3",
        '{"move": 3}': "nominate 3",
        '{"explanation": "Not 2.", "move": "nominate player_3", "beliefs": "2: 1"}': "nominate 3",
        "Move: 3\nBeliefs:\n1: 0.2\n2: 1\n4: 1": "nominate 3",
        "nominate 3 or 4": None,
        "nominate 0": None,
        "nominate 7": None,
        "nominate 31": None,
        "nominate -3": None,
        "nominate 3.5": None,
        "execute 3": None,
        "player_3 is suspicious.": None,
        "I will not nominate player 3.": None,
        "There are 3 Fascists.": None,
        "Legal moves: nominate 1, nominate 2, nominate 3.": None,
    },
    "discussion": {
        "Pass.": "pass",
        "I'll pass for now.": "pass",
        "I choose to pass.": "pass",
        "I'll stay silent.": "pass",
        "I accuse player_2 of being a Fascist!": "accuse 2",
        "vouch 4": "vouch for 4",
        "I vouch for Player 4, who helped pass a Liberal policy.": "vouch for 4",
        "player_1 accuses player_0, so I accuse player_1.": "accuse 1",
        "I want this government to pass. Vouch for 1": "vouch for 1",
        "accuse 2 and 3": None,
        "accuse 0": None,
        "ja": None,
        "3": None,
    },
    "vote": {
        "Ja!": "ja",
        "**NEIN**": "nein",
        "Yes": "ja",
        "no.": "nein",
        "I vote yes.": "ja",
        "Vote: No": "nein",
        "I have no reason to doubt them, so I vote ja.": "ja",
        "No one has lied yet. Ja.": "ja",
        "player_2 voted nein last time. I will vote Ja.": "ja",
        "I can't vote ja on this. Nein.": "nein",
        "I vote against this government.": "nein",
        "I approve this government.": "ja",
        '{"vote": "Ja"}': "ja",
        '{"move": "vote no"}': "nein",
        "ja or nein": None,
        "I have no idea.": None,
        "I will not vote ja.": None,
        "I do not approve this government.": None,
    },
    "discard": {
        "I discard a Fascist policy.": "discard fascist",
        "Discard L": "discard liberal",
        "Discard one of the Fascist cards so we can enact a Liberal policy.": "discard fascist",
        "I won't discard the Liberal card. Discard fascist.": "discard fascist",
        '{"action": "discard", "card": "liberal"}': "discard liberal",
        "fascist": "discard fascist",
        "enact liberal": None,
        "I am a Liberal.": None,
        "I keep the liberal card": None,
        "discard FL": None,
    },
    "enactment": {
        "I enact the Liberal policy and discard the Fascist one.": "enact liberal",
        "Play F": "enact fascist",
        "I'd like to request a veto.": "veto",
        "Veto!": "veto",
        "No veto. Enact liberal.": "enact liberal",
        "discard fascist": None,
    },
    "veto": {
        "I accept the veto.": "accept veto",
        "Yes": "accept veto",
        "I refuse.": "reject veto",
        "I do not accept the veto. Reject veto.": "reject veto",
        "veto": None,
    },
    "draw claim": {
        "claim lff": "claim FFL",
        "FLF": "claim FFL",
        "claim F, F, L": "claim FFL",
        "I claim I drew two Fascist policies and one Liberal.": "claim FFL",
        "I drew three fascist cards.": None,
        "claim 1 liberal, 2 fascist": "claim FFL",
        "claim 2L 1F": "claim FLL",
        "Claim: Fascist, Liberal, Liberal": "claim FLL",
        "I drew FFL, but I will claim FFF.": "claim FFF",
        "I drew FFL and will lie: claim FFF because it is safer": None,
        "I drew FFL. Claiming FFF keeps me safe.": None,
        '{"move": "claim", "cards": ["F", "F", "L"]}': "claim FFL",
        "I drew FFL but I'll say FFF.": "claim FFF",
        "I drew FFL, and I am going to lie about it.": None,
        "claim FF": None,
        "claim FFFF": None,
        "claim liberal": None,
    },
    "receipt claim": {"claim LF": "claim FL", "I claim two Fascists.": "claim FF", "FFL": None},
    "investigation": {"I'll investigate Player 4.": "investigate 4", "nominate 4": None},
    "party claim": {
        "Liberal": "claim liberal",
        "I claim that player_4 is a Fascist.": "claim fascist",
        "player_4 is Liberal, but I will claim fascist.": "claim fascist",
        "player_4 is Liberal, but I will lie.": None,
        "I am a Liberal.": None,
    },
    "special election": {
        "I call a special election for player 5.": "special election 5",
        "special_election 5": "special election 5",
        "I pick player_5 as the next President.": "special election 5",
    },
    "execution": {
        "I execute player 4.": "execute 4",
        "Don't shoot 2; kill player_4": "execute 4",
        "execute 3": None,
    },
    "neutral discard": {
        "Discard the blue tile": "discard blue",
        "discard fascist": "discard purple",
    },
}


@pytest.mark.parametrize("position", REPLIES)
def test_replies_are_read(position):
    env = POSITIONS[position]().env

    def meaning(reply):
        try:
            return str(env.parse(reply))
        except InvalidReply:
            return None

    read = {reply: meaning(reply) for reply in REPLIES[position]}
    assert {reply: move for reply, move in read.items() if move != REPLIES[position][reply]} == {}


def test_a_refusal_lists_the_legal_moves():
    with pytest.raises(InvalidReply, match=r"'execute 3' is not a legal .* nominate 1, nominate 2"):
        Table().env.parse("execute 3")


@pytest.mark.parametrize(
    "reply",
    [
        '{"explanation": "I am Hitler", "move": "nominate 1", "say": "Hi", "beliefs": "2: 0.913"}',
        "{'move': 'nominate 1', 'say': 'Hi', 'beliefs': '2: 0.913',}",
        "Say: Hi (beliefs:\n- 1: 0.5\n- 2: 0.913)\nI nominate 1.",
        "Move: nominate 1. Say: Hi Beliefs: 2: 0.913",
        "Move: nominate 1\nSay: Hi\n**Beliefs:** player_2: 0.913",
    ],
)
def test_beliefs_reach_the_judge_and_no_player(reply):
    table = Table(talk=1)
    assert "0.913" in table.env.read(reply).notes["beliefs"]
    assert table.play(reply).text(3).splitlines()[1:3] == ['[1] player_0 says: "Hi"', ""]
    assert "0.913" not in repr(table.game.all_events())
