# ruff: noqa: RUF001

import numpy as np
import pytest

import llm_envs
from llm_envs import IllegalMove, Move, UsageError
from llm_envs.arena import evaluate
from llm_envs.baselines.web_of_lies import solve
from llm_envs.games.web_of_lies.deduction import deduce
from llm_envs.games.web_of_lies.logic import Clue, Logic
from llm_envs.llm import Completion, Model
from llm_envs.testing import seen_by
from llm_envs.wrappers import InvalidReply, LLMPolicy, TextWrapper

PUZZLE = "Al lies. Bo says Al lies. Cy says Bo lies. Do Bo, Cy and Al tell the truth?"


def scripted(puzzle=PUZZLE, **options):
    env = llm_envs.make("web_of_lies", **options)
    env.reset(options={"puzzle": puzzle})
    return env


@pytest.mark.parametrize(("actions", "paid", "right"), [((0, 1, 1), 1, 3), ((1, 1, 1), 0, 2)])
def test_only_all_right_pays_and_only_at_the_end(actions, paid, right):
    env = scripted()
    for action in actions:
        assert env.last()[1:3] == (0, False)
        env.step(action)
    assert env.last()[1:3] == (paid, True)
    assert env.last()[0]["text"].endswith(f"Right answers: {right} of 3.")


def test_the_numeric_view_is_as_documented():
    env = scripted(num_person=6)
    env.step(1)
    view = env.last()[0]["observation"]
    assert view[:7].tolist() == [
        [3, 2, 1, 0, 0, 0, 0, 0],
        [2, 0, 1, 0, 0, 0, 0, 0],
        [3, 0, 0, 0, 0, 0, 0, 0],
        [1, 0, 0, 0, 0, 0, 0, 0],
        [0, 1, 0, 0, 1, 0, 0, 0],
        [2, 1, 0, 0, 1, 0, 0, 0],
        [3, 2, 0, 0, 1, 0, 0, 0],
    ]
    assert not view[7:].any()


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("statement_type", range(3))
def test_all_that_a_player_sees_follows_from_the_text(language, statement_type):
    options = {"language": language, "statement_type": statement_type}
    env = llm_envs.make("web_of_lies", **options)
    for seed in range(40):
        env.reset(seed=seed)
        from_text = scripted(env.last()[0]["text"], **options)
        for _ in range(5):
            assert seen_by(env, "player_0") == seen_by(from_text, "player_0")
            env.step(seed % 2)
            from_text.step(seed % 2)


def test_the_numeric_view_is_enough_to_win():
    batch = llm_envs.make_batch("web_of_lies", 20, seed=0, statement_type=2)

    def answer(view):
        clues = [
            Clue(row[0] - 1, tuple(s - 1 for s in row[1:4] if s), tuple(np.flatnonzero(row[4:])))
            for row in view[6:].tolist()
            if row[1]
        ]
        return deduce(Logic(clues, [int(view[0, 0]) - 1]))[0].value

    step = batch.reset()
    for _ in range(5):
        step = batch.step([answer(view) for view in step.observation])
    assert step.rewards.tolist() == [[1]] * 20


def test_one_reply_answers_every_open_question():
    env = TextWrapper(llm_envs.make("web_of_lies"))
    env.reset(options={"puzzle": PUZZLE})
    assert len(env.infos["player_0"]["legal_moves"]) == 8
    assert str(env.parse("答案是 **是，不是，否**。")) == "yes, no, no"
    for reply, cause in [
        ("yes", "must be 3, but the reply gives 1"),
        ("yes, no, unknown", "unknown is not an answer"),
        ("Noah", "No single, clear answer"),
    ]:
        with pytest.raises(InvalidReply, match=cause):
            env.step(reply)
    env.step(0)
    assert "has 2 words" in env.last()[0]["text"]
    env.step("The answer is **no**, **no**.")
    assert env.last()[1:3] == (1, True)


def test_too_many_answers_or_a_stray_amount_change_nothing():
    env = scripted()
    before = seen_by(env, "player_0")
    for move in (Move(0, then=(1, 1, 1)), Move(0, then=(1, 2)), Move(0, amount=1)):
        with pytest.raises(IllegalMove):
            env.step(move)
    assert seen_by(env, "player_0") == before


def test_a_fallback_is_wrong_whatever_the_key():
    for puzzle in ("Al lies. Is Al truthful?", "Al never lies. Is Al truthful?"):
        env = scripted(puzzle)
        env.step(LLMPolicy(lambda messages: "I would rather not.", env).act(env.last()[0]))
        assert env.last()[1:3] == (0, True)


class Recorder(Model):
    output = "legal_moves"

    def __init__(self, *replies):
        self.replies, self.requests = iter(replies), []

    async def complete(self, request):
        self.requests.append(request)
        return next(self.replies)


def test_a_chinese_game_is_all_in_chinese_and_leaves_room_to_reason():
    env = llm_envs.make("web_of_lies", language="zh", num_person=4)
    env.reset(seed=0)
    model = Recorder(Completion("是"), Completion("先看", ending="cut_off"), Completion("是，否"))
    assert str(LLMPolicy(model, env).act(env.last()[0])) == "yes, no"
    sent = "".join(message["content"] for message in model.requests[-1].messages)
    assert "应当给出2个回答，但回复中有1个" in sent
    assert "截断" in sent
    assert not any(char.isascii() and char.isalpha() for char in sent)
    assert [request.schema for request in model.requests] == [None] * 3


def test_eval_reports_both_accuracies():
    def one_wrong(messages):
        first, rest = solve(messages[-1]["content"]).split(", ", 1)
        return f"The answer is **{'no' if first == 'yes' else 'yes'}, {rest}**."

    players = {"solver": "solver", "random": "random", "near": one_wrong, "mute": lambda _: "Hm."}
    result = evaluate("web_of_lies", players, games=200, out=None, progress=False)

    def means(name):
        metrics = result[name].metrics
        return [metrics[each].mean for each in ("accuracy", "question_accuracy", "invalid_rate")]

    assert means("solver") == [1, 1, 0]
    assert means("near") == [0, 0.8, 0]
    assert means("mute") == [0, 0, 1]
    assert means("random") == pytest.approx([1 / 32, 1 / 2, 0], abs=0.04)


@pytest.mark.parametrize(
    ("puzzle", "cause"),
    [
        ({"question": PUZZLE, "answer": "no, no, no"}, "but the clues give 'yes, no, no'"),
        ("Al says Bo lies. Is Al truthful?", "statement_type=2"),
        ("Al lies. " * 41 + "Is Al truthful?", "num_person=21 or more"),
        ({"text": PUZZLE}, "one of the fields 'question'"),
        (3, "needs the dataset option"),
    ],
)
def test_a_bad_script_names_its_fault(puzzle, cause):
    with pytest.raises(UsageError, match=cause):
        scripted(puzzle)


@pytest.mark.parametrize(
    "options", [{"num_person": 3}, {"num_person": 201}, {"difficulty": 6}, {"language": "fr"}]
)
def test_a_wrong_option_names_itself(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        llm_envs.make("web_of_lies", **options)
