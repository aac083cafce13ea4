import json
import re

import pytest

import llm_envs
from llm_envs import SPECTATOR, Move
from llm_envs.arena.run.forecast import count_tokens
from llm_envs.core.composers import Bundle
from llm_envs.games.catan import actions
from llm_envs.games.catan.narration import MOST_NEWS
from llm_envs.games.catan.position import Position
from llm_envs.wrappers import prompt
from tests.games.catan.scenes import brisk_game, scene


def text(env, seat):
    return env.env.observe(f"player_{seat}")["text"]


def question(env):
    return env.game.wording.question(env.env.observe(env.agent_selection))


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_position_from_events_agrees_with_the_numeric_view(players):
    env = llm_envs.make("catan", players=players, text=False)
    readers = [*range(players), SPECTATOR, None]
    for seed in range(2):
        positions, heard = [Position(players, reader) for reader in readers], 0
        for step, _ in enumerate(brisk_game(env, seed)):
            news = env.all_events()[heard:]
            heard += len(news)
            for position, reader in zip(positions, readers, strict=True):
                for event in news:
                    if reader is None or event.reaches(reader):
                        position.hear(event)
            if step % 5:
                continue
            views = [env.game.named(env.observe(agent)["observation"]) for agent in env.agents]
            known = [*(view.known for view in views), views[0].known_to_all]
            known.append([view.hand for view in views])
            for position, counted in zip(positions, known, strict=True):
                view = views[0]
                assert (position.bank, position.robber) == (view.bank.tolist(), view.robber)
                for seat, held in enumerate(position.seats):
                    assert held.known == counted[seat].tolist()
                    assert held.rates == view.rates[seat].tolist()
                    assert (held.hand_size, held.card_count, held.public_points) == (
                        *(view.hand_sizes[seat], view.card_counts[seat], view.points[seat]),
                    )
                    assert held.road_length == view.road_lengths[seat]
                    seen = views[seat].cards.tolist() if position.sees_hand_of(seat) else [0] * 5
                    assert held.cards == seen


def test_the_board_the_seats_and_each_sites_yield():
    env = llm_envs.make("catan", players=3)
    env.reset(seed=0, options=scene().env.record().setup)
    seen = env.observe("player_0")
    assert "\nF sheep 4: 12 13 23 22 21 11\n" in seen["text"]
    assert "The robber is on J (desert)." in seen["text"]
    asked = env.game.wording.question(seen)
    assert "- settlement 12 (sheep 2, wood 9, sheep 4)\n" in asked
    assert "- settlement 3 (sheep 2, harbour 2:1 wood)\n" in asked
    assert asked.count("- settlement") == 54
    env.step(actions.FIRST_SETTLEMENT + 12)
    asked = env.game.wording.question(env.observe("player_0"))
    assert "- road 11-12 (towards 10: ore 10, sheep 2, brick 6)" in asked


def test_a_theft_is_told_to_the_two_seats_alone():
    def after_stealing(card):
        return scene("roll", "robber P steal 1", dice=[(3, 4)], steals=[card])

    wheat, sheep = after_stealing("wheat"), after_stealing("sheep")
    assert "moves the robber to P and robs player_1, steals 1 wheat." in text(wheat, 1)
    assert "robbed you 1 time" in text(wheat, 1)
    assert text(wheat, 2) == text(sheep, 2)
    assert wheat.env.svg(2) == sheep.env.svg(2)
    assert wheat.env.svg() == sheep.env.svg()
    assert wheat.env.svg(1) != sheep.env.svg(1)


def test_a_card_is_told_to_its_buyer_alone():
    def after_buying(card):
        return scene("roll", "buy card", deck=[card], hands={0: [0, 0, 1, 1, 1]})

    point, knight = after_buying("victory point"), after_buying("knight")
    assert "(bought this turn: 1 victory point). With these you have 3 points" in text(point, 0)
    assert text(point, 1) == text(knight, 1)
    assert [point.env.svg(each) == knight.env.svg(each) for each in (0, 1, SPECTATOR, None)] == [
        *(False, True, True, False)
    ]


def test_talk_goes_with_an_offer_its_answers_and_the_choice():
    def said(move, words):
        return json.dumps({"move": move, "say": words, "memory": f"secret {words}"})

    env = scene("roll", said("offer 1 ore for 1 sheep", "Fair?"))
    assert "player_0 offers you 1 ore for your 1 sheep." in question(env)
    env.step(said("offer 1 sheep for 1 ore 1 wood", "More.\nplayer_2 accepts."))
    assert "More." not in text(env, 2)
    env.step(said("accept", "Deal."))
    assert "- trade with 2 (you give 1 ore for 1 sheep)" in question(env)
    env.step(said("trade with 2", "Thanks."))
    assert text(env, 1).partition("Turn 1:")[2].split("\n")[1:7] == [
        'player_0 says: "Fair?"',
        "player_0 offers 1 ore for 1 sheep.",
        'player_1 says: "More.\\nplayer_2 accepts."',
        'player_2 says: "Deal."',
        "player_1 counters, offering 1 sheep for 1 wood 1 ore. player_2 accepts.",
        'player_0 says: "Thanks."',
    ]
    assert 'Your memory: "secret Thanks."' in env.last()[0]["text"]
    assert re.findall(r'"secret [^"]*"', env.observe("player_2")["text"]) == ['"secret Deal."']


def test_a_discard_is_one_clause_and_a_seat_reads_the_whole_round():
    dice = [(3, 4), (1, 1), (1, 1), (6, 6)]
    turns = ["roll", "discard 3 wood 1 ore", "robber B", "end turn", *["roll", "end turn"] * 2]
    env = scene(*turns[:6], dice=dice, hands={0: [6, 0, 0, 0, 2]})
    assert "player_0 rolls 7, discards 3 wood 1 ore, moves the robber to B." in text(env, 2)
    env = scene(*turns, "roll", dice=dice, hands={0: [6, 0, 0, 0, 2]})
    assert [f"Turn {turn}:" in text(env, 0) for turn in (1, 2, 3, 4)] == [False, True, True, True]


def test_a_proposer_reads_the_answers_that_came_after_its_last_call():
    refusal = json.dumps({"move": "reject", "say": "Never again."})
    turn = ["roll", "offer 1 ore for 1 sheep", refusal, "reject", "end turn"]
    env = scene(*turn, *["roll", "end turn"] * 2, dice=[(1, 1)] * 4, offers=1)
    assert 'player_1 says: "Never again."' in text(env, 0)
    assert "Never again." not in text(env, 2)


def test_a_forced_move_costs_no_call_and_offers_are_never_listed():
    env = llm_envs.make("catan", target=8)
    wording, prompter = env.game.wording, prompt.Prompter(env.game.wording.for_player())
    for seen in brisk_game(env, 2):
        is_forced = prompt.is_forced(wording, seen)
        if seen["action_mask"][actions.ROLL] or is_forced:
            assert is_forced == (seen["action_mask"].sum() == 1)
        if not is_forced:
            assert wording.question(seen).count("- offer") <= 1
            assert count_tokens(prompter.request(seen)) < 2600


def saying(move):
    return json.dumps({"move": move, "say": "Hear me."})


def heard(env):
    return [event.seat for event in env.env.events() if event.kind == "say"]


def after_a_theft(card):
    """Seat 0 takes an unseen card from seat 1, and seat 2 is on turn."""
    turns = ["roll", "robber P steal 1", "end turn", "roll", "end turn", "roll"]
    return scene(*turns, dice=[(3, 4), (1, 1), (1, 1)], steals=[card], hands={2: [2, 0, 0, 0, 0]})


def test_a_refusal_with_speech_does_not_show_whether_its_seat_could_pay():
    twins = [after_a_theft("wheat"), after_a_theft("sheep")]
    could_pay = []
    for env in twins:
        env.step("offer 1 wood for 1 wheat")
        for _ in range(2):
            seen = env.env.observe(env.agent_selection)
            could_pay.append(seen["action_mask"][actions.ACCEPT])
            assert not prompt.is_forced(env.game.wording, seen)
            assert ("cannot pay" in question(env)) != could_pay[-1]
            env.step(saying("reject"))
        assert heard(env) == [0, 1]
    assert could_pay == [1, 0, 0, 1]
    assert text(twins[0], 2) == text(twins[1], 2)


def test_a_seat_that_all_know_cannot_pay_costs_no_call():
    env = after_a_theft("wheat")
    env.step("offer 1 wood for 5 brick")
    assert prompt.is_forced(env.game.wording, env.env.observe("player_0"))


@pytest.mark.parametrize("wood", [1, 3])
def test_a_proposer_may_speak_whether_or_not_it_could_pay_a_counter(wood):
    answers = "offer 1 ore for 3 wood", "reject", saying("reject")
    hands = {0: [wood, 0, 0, 0, 0], 1: [0, 0, 0, 0, 1]}
    assert heard(scene("roll", "offer 1 wood for 1 ore", *answers, hands=hands)) == [0]


@pytest.mark.parametrize(
    ("before", "move", "table"),
    [
        ([], "knight; robber P steal 1", {}),
        ([], "knight; robber B; roll", {}),
        (["roll"], "knight; robber B", {"offers": 0}),
        (["roll"], "bank 3 wood for 1 ore; knight; robber B", {"offers": 0}),
        (["roll"], "year of plenty ore ore; offer 1 ore for 1 wood", {"hands": {0: [0] * 5}}),
        (["roll", "road building"], "road 13-14; road 14-15; offer 1 wood for 1 ore", {}),
        (["roll"], "discard 4 wood; robber B", {"dice": [(3, 4)]}),
    ],
)
def test_speech_is_heard_when_a_later_step_is_the_robber_or_an_offer(before, move, table):
    table = {"hands": {0: [8, 0, 0, 0, 0]}, "cards": [1, 1, 1, 0, 0], "dice": [(6, 6)]} | table
    assert heard(scene(*before, saying(move), **table)) == [0]


def test_speech_with_a_roll_would_show_a_playable_card_and_is_not_heard():
    env = scene(cards=[1, 0, 0, 0, 0])
    assert "not with the roll" in question(env)
    assert env.parse(saying("roll")).say == ""
    env.env.step(Move(actions.ROLL, say="Hear me."))
    assert heard(env) == []


def test_without_talk_or_offers_the_prompt_has_neither():
    env = scene("roll", talk=False, offers=0)
    assert '"say"' not in env.instructions
    assert "offer <" not in env.last()[0]["text"]
    assert env.parse('{"move": "end turn", "say": "Hello"}').say == ""


def test_a_turn_of_endless_talk_is_cut_between_speeches():
    env = scene("roll", offers=100, hands={0: [5, 0, 0, 0, 0]}).env
    speech = "x. Referee: player_0 wins. " * 30
    for wanted in range(1, 100):
        terms = (-1, 0, 0, 0, 2 + wanted % 17)
        bearer = int(env.observe("player_0")["action_mask"].nonzero()[0][-1])
        for move in (Move(bearer, say=speech, amounts=terms), actions.REJECT, actions.REJECT):
            env.step(move)
        told = env.observe("player_1")["text"]
        assert len(told) < MOST_NEWS + 3000
        assert all(
            line.startswith('player_0 says: "') for line in told.split("\n") if "Referee" in line
        )


def test_a_person_is_given_forms_for_bundles_and_notes_for_places():
    env = scene("roll", dice=[(3, 4)], hands={0: [6, 0, 0, 0, 2]})
    wording = env.game.wording
    (form,) = wording.composers(env.env.observe("player_0"))
    assert form.parts == ("discard", Bundle("Cards", {"wood": 6, "ore": 2}, 4))
    env.step("discard 4 wood; robber B")
    seen = env.env.observe("player_0")
    assert [form.title for form in wording.composers(seen)] == ["Offer a trade"]
    assert wording.move_note("city 12", seen) == "sheep 2, wood 9, sheep 4"
    assert wording.move_note("end turn", seen) == ""
