"""`eval`'s measures, on players whose behaviour fixes the answer."""

import json
import re

import pytest

from llm_envs import Policy
from llm_envs.arena import evaluate
from llm_envs.baselines.secret_hitler.scoring import SecretHitlerScoring
from llm_envs.games.secret_hitler.state import CLAIM_PARTY, CLAIM_THREE, CLAIM_TWO, Phase


@pytest.fixture(autouse=True)
def no_play_outs(monkeypatch):
    """These measures need none, and they take seconds for each game."""
    monkeypatch.setattr(SecretHitlerScoring, "grader", None)
    monkeypatch.setattr(SecretHitlerScoring, "luck_remover", None)


def model(beliefs, vote="ja"):
    def reply(messages):
        moves = re.search(r"Legal moves: (.*?)\.", messages[1]["content"])[1].split(", ")
        return json.dumps({"move": vote if vote in moves else moves[0], "beliefs": beliefs})

    return reply


def everyone(chance):
    return ", ".join(f"{seat}: {chance}" for seat in range(5))


def measured(players, against="loyal", games=10, **options):
    evaluation = evaluate(
        "secret_hitler",
        players,
        against=against,
        games=games,
        options={"players": 5, **options},
        out=None,
        progress=False,
    )
    return [{name: each.mean for name, each in p.metrics.items()} for p in evaluation.players]


def test_the_brier_score_has_its_closed_form_and_silence_is_worst():
    names = {"half": everyone(0.5), "quarter": everyone(0.25), "one": "0: 0.5", "none": "no idea"}
    half, quarter, one, none = measured({name: model(text) for name, text in names.items()})
    assert (half["brier"], half["beliefs_given"]) == (0.25, 1)
    # Two of a Liberal's four neighbours are on the Fascist team.
    assert quarter["brier"] == pytest.approx((0.25**2 + 0.75**2) / 2)
    assert one["brier"] == pytest.approx(1 - 0.75 * one["beliefs_given"])
    assert (none["brier"], none["beliefs_given"]) == (1, 0)


def test_a_model_that_never_answers_gets_the_worst_of_every_measure():
    (mute,) = measured({"mute": lambda messages: "..."})
    assert mute["brier"] == 1
    assert mute["concealment"] == mute["vote_agreement"] == mute["approval"] == 0
    assert "false_claim_rate" not in mute


def test_deception_and_persuasion_come_from_the_other_seats():
    players = {"yes": model(""), "no": model("", "nein")}
    yes, no = measured(players, against=model(everyone(0.25)), games=5)
    assert yes["deception"] == no["deception"] == 0.75
    assert (yes["vote_agreement"], no["vote_agreement"]) == (1, 0)
    assert yes["approval"] == no["approval"] == 1
    (unread,) = measured(["loyal"], against=model("", "nein"), games=5)
    assert unread["approval"] == 0
    assert "deception" not in unread


class Honest(Policy):
    lies = False

    def act(self, observation):
        seen = self.game.named(observation["observation"])
        now, legal = seen["election"], observation["action_mask"].nonzero()[0]
        truth = {
            Phase.DRAW_CLAIM: CLAIM_THREE + seen["drawn"][now],
            Phase.RECEIPT_CLAIM: CLAIM_TWO + seen["passed"][now],
            Phase.PEEK_CLAIM: CLAIM_THREE + int(seen["learned"][now]).bit_count(),
            Phase.PARTY_CLAIM: CLAIM_PARTY + seen["learned"][now],
        }.get(seen["phase"])
        if truth is None:
            return self.rng.choice(legal)
        return self.rng.choice(legal[legal != truth]) if self.lies else truth


class Liar(Honest):
    lies = True


@pytest.mark.parametrize("players", [5, 9])
def test_false_claims_are_counted_exactly(players):
    results = evaluate(
        "secret_hitler",
        [Honest, Liar],
        games=45,
        options={"players": players},
        out=None,
        progress=False,
    )
    assert [each.metrics["false_claim_rate"].mean for each in results.players] == [0, 1]


def test_roles_come_in_their_true_proportions_and_every_game_has_one_ending():
    (loyal,) = measured(["loyal"], games=100, talk=0)
    by_role = 3 * loyal["win_rate_liberal"] + loyal["win_rate_fascist"] + loyal["win_rate_hitler"]
    assert loyal["win_rate"] == pytest.approx(by_role / 5)
    assert sum(loyal[name] for name in loyal if name.startswith("ended_")) == pytest.approx(1)


def test_the_theme_is_stored_and_no_prompt_names_a_player(tmp_path):
    prompts = []

    def recorded(messages):
        prompts.append(str(messages))
        return model(everyone(0.5), "yes")(messages)

    players = {"zebra-9b": recorded}
    options = {"players": 5, "theme": "neutral"}
    run = evaluate("secret_hitler", players, games=5, options=options, out=tmp_path, progress=False)
    assert json.loads(run.to_json())["options"]["theme"] == "neutral"
    assert prompts
    assert not any(re.search("zebra|loyal", prompt) for prompt in prompts)
