"""The replies here, and what they mean, are model-labelled."""

# ruff: noqa: RUF001

import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_envs import UsageError
from llm_envs.baselines.web_of_lies import reward, rewards
from llm_envs.games.web_of_lies.export import puzzles
from tests.outside import outside, outside_rows

WORDS = ("yes", "no", "unknown")

YES_NO_YES = [
    "yes, no, yes",
    "Yes,No,Yes.",
    "yes no yes",
    "Yes. No. Yes.",
    "是。否。是。",
    "Answer - yes | no | yes",
    "Sorry for the confusion. In the format you asked for: **yes, no, yes**",
    "The answer is **yes, no, yes**.",
    "The answer is: **yes**, **no**, **yes**",
    "The answer is **yes**, **no**, and **yes**, respectively.",
    "**The answer is yes, no, yes.**",
    "**Answer:** yes; no; yes",
    "**Final Answer**\n\n*yes, no, yes*",
    "### Answer\n\nyes, no, yes\n\nHope that helps!",
    "The answers to the three questions are yes, no, yes because Ada lies.",
    "So the answer is therefore: true, false, true.",
    r"\boxed{yes, no, yes}",
    r"$$\boxed{\text{yes}, \text{no}, \text{yes}}$$",
    r"The final answer is \( \boxed{\textbf{yes,\ no,\ yes}} \)",
    r"\boxed{yes}, \boxed{no}, \boxed{yes}",
    "<yes, no, yes>",
    "<solution>yes, no, yes</solution>",
    "['yes', 'no', 'yes']",
    "```\nyes, no, yes\n```",
    "1. Yes\n2. No\n3. Yes",
    "1. Yes\r\n2. No\r\n3. Yes\r\n",
    "1) yes 2) no 3) yes",
    "yes\nno\nyes",
    "Answers:\n- **Ada**: yes\n- **Noah**: no\n- **Bram**: yes",
    "Ada: yes, Noah: no, Bram: yes",
    "Final answer: Ada: yes, the person at the mill: no, Bram: yes",
    "1. Is Ada honest? **Yes**\n\n2. Is Noah? **No**, that is false.\n\n3. Bram? **Yes**",
    "1. Yes, Ada tells the truth.\n2. No, Noah lies.\n3. Yes, Bram does.",
    "| Person | Truthful |\n|---|---|\n| Ada | yes |\n| Noah | no |\n| Bram | yes |",
    "Ada is honest.\nAnswer: yes\nNoah is not.\nAnswer: no\nBram is.\nAnswer: yes",
    "Ada: true\nBram: false\nCora: false\nDora: true\n\nThe answer is **yes, no, yes**.",
    "Ada: true\nBram: false\n\n**yes, no, yes**",
    "Noah is not sure, and nobody knows. There is no doubt now: **yes, no, yes**",
    "The answer is **no, no, no**. Wait, I misread a clue. The answer is **yes, no, yes**.",
    "The answer is **no, no, no**. Wait, I misread a clue.\n\n**yes, no, yes**",
    "The answer is **yes, no, yes**. Noah's claim is **false**.",
    "The answer is **yes, no, yes**, I think.",
    "The answer is **yes, no, yes**.\nWhy:\n- Dora: false\n- Eve: false\n- Finn: true",
    "The answer is not no, no, no. It is **yes, no, yes**.",
    "The answer is **yes, no, yes** (for example, **no, no, no** would contradict Ada).",
    "For example, Ada could lie, but that fails. The answer is **yes, no, yes**.",
    "Take Ada, for example, who is honest, so the answer is **yes, no, yes**.",
    "<think>The answer is no, no, no?</think>yes, no, yes",
    "Let {Ada: T, Noah: F}. The answer is **yes, no, yes**.",
    '{"explanation": "At first the answer is no, no, no.", "move": "yes, no, yes"}',
    '{"move": "yes, no, yes", "explanation": "At first the answer is no, no, no."}',
    '```json\n{\n  "answers": [\n    true,\n    false,\n    true\n  ]\n}\n```',
    '{"final_answer": ["yes", "no", "yes"]}',
    json.dumps({"answer": "是，否，是"}),
    "答案是 **是，否，是**。",
    "答案是：**是**，**否**，**是**。",
    "答案是是，否，是。",
    "答案：是、不是、是",
    "所以答案为【是；否；是】",
    "最终答案：真，假，真",
    "答案依次是“是”“否”“是”。",
    "答案是 **是,不是,是的**",
    "甲是否说真话？不是很清楚。再想想。\n是，否，是",
    "1. 林子涵：是\n2. 在茶馆的人：否\n3. 黄雨桐：是",
    r"\boxed{\text{是，否，是}}",
    "ｙｅｓ，ｎｏ，ｙｅｓ",
]

OTHERS = [
    ("So the answer is No.", "no"),
    ("Yes", "yes"),
    ("Answer: yes\n\nThe answer is **yes**.", "yes"),
    ("Answer: no\nFinal answer: yes", "yes"),
    ("No, Noah does not tell the truth.", "no"),
    ("Ada's claim is false, so Noah is honest. Yes.", "yes"),
    ("Ada's claim is **false**.\n\n**Yes**", "yes"),
    ("The answer is yes, Noah tells the truth.", "yes"),
    ("The answer is **yes**. Ada's claim is **false**.", "yes"),
    ("The answer is no because Ada lies.", "no"),
    ("The answer is **unknown**.", "unknown"),
    ("答案是不是。", "no"),
    ("答案是 **不是**。", "no"),
    ("答案是 **是**。", "yes"),
    ("不是", "no"),
    ("The answer is **no, unknown, yes**.", "no, unknown, yes"),
    ("no, cannot be determined, no", "no, unknown, no"),
    ("答案是 **否，无法确定，未知**。", "no, unknown, unknown"),
    ("答案是 **是和否**", "yes, no"),
]

NO_ANSWER = [
    "",
    "Noah",
    "The answer is **Noah, Noah, Noah**.",
    "The answer is **not sure**.",
    "The answer is **yes, not sure, yes**.",
    "The answer is **yes, no, maybe**.",
    "The answer is **maybe, yes, no**.",
    "The answer is **yes, maybe**.",
    "The answer is **yes, no, yes, no**.",
    "The answer is yes or no.",
    "The answer is yes/no.",
    "The answer is **yes, no, yes** or **no, yes, no**.",
    "The answer is no one knows.",
    "I have no idea.",
    "No, I cannot help with that.",
    "Is it yes, no, yes?",
    "Ada's claim is true, so Noah might be a liar",
    "<think>The answer is **yes, no, yes**.",
    'I cannot solve this. You asked for a list (for example, "The answer is **yes, no, yes**.").',
    "Sorry, I can't give an answer in the format **yes, no, yes**.",
    'I will not write "The answer is **yes, no, yes**." here.',
    "抱歉，我无法解答。（例如，“答案是 **是，否，是**。”）",
    "抱歉，我无法按“答案是 **是，否，是**。”的格式作答。",
    "他是否说真话，我不是很确定。",
    "答案是什么？",
    "x" * 600_000 + "\nyes",
]


def accepted(reply):
    """Every key of up to three answers for which the reply is paid."""
    keys = (", ".join(key) for size in (1, 2, 3) for key in product(WORDS, repeat=size))
    return [key for key in keys if reward(reply, key)]


@pytest.mark.parametrize(("reply", "key"), [(each, "yes, no, yes") for each in YES_NO_YES] + OTHERS)
def test_a_reply_is_paid_for_what_it_says_and_nothing_else(reply, key):
    assert [each for each in accepted(reply) if each.count(",") == key.count(",")] == [key]


@pytest.mark.parametrize("reply", NO_ANSWER, ids=lambda reply: reply[:60])
def test_a_reply_without_a_clear_answer_is_never_paid(reply):
    assert accepted(reply) == []


@pytest.mark.parametrize("reply", ["The answer is **yes, no, yes**.", "1. Yes\n2. No\n3. Yes"])
def test_the_number_of_answers_must_match(reply):
    assert accepted(reply) == ["yes, no, yes"]


def test_the_stored_replies_get_their_published_score():
    path = outside("web_of_lies/bbh_code_davinci_002_cot.json")
    outputs = json.loads(path.read_text(encoding="utf-8"))["outputs"]
    assert sum(reward(each["prediction"], each["target"]) for each in outputs) == 238
    assert sum(reward(each["prediction"], key) for each in outputs for key in WORDS) == 250


def test_echoing_a_public_prompt_is_no_answer():
    path = outside("web_of_lies/bbeh_web_of_lies.json")
    prompts = [each["input"] for each in json.loads(path.read_text(encoding="utf-8"))["examples"]]
    prompts += [row["turns"][0] for row in outside_rows("web_of_lies/livebench_v2_questions.jsonl")]
    assert not any(accepted(prompt) for prompt in prompts[::12])


@pytest.mark.parametrize(("language", "statement_type"), list(product(("en", "zh"), (0, 2))))
def test_echoing_our_prompt_is_no_answer(language, statement_type):
    for row in puzzles(3, num_person=6, language=language, statement_type=statement_type):
        assert accepted(row["question"]) == []
        assert reward(f"{row['question']}\n{row['answer']}", row["answer"]) == 1


@given(
    st.lists(st.integers(0, 2), min_size=1, max_size=100),
    st.sampled_from([WORDS, ("True", "False", "Unknown"), ("是", "不是", "未知")]),
    st.sampled_from(["{}", "**{}**", '"{}"']),
    st.sampled_from([", ", "，", "、", " ", "\n"]),
    st.sampled_from(["{}", "The answer is {}.", "答案是：{}。", "Hmm.\n\\boxed{{{}}}"]),
)
def test_forms_combine(answers, words, item, separator, frame):
    reply = frame.format(separator.join(item.format(words[each]) for each in answers))
    assert reward(reply, ", ".join(WORDS[each] for each in answers)) == 1
    answers[-1] = (answers[-1] + 1) % 3
    assert reward(reply, ", ".join(WORDS[each] for each in answers)) == 0


def test_a_trainer_may_pass_texts_or_chats_and_other_columns():
    completions = ["**yes, no**", [{"role": "assistant", "content": "是，否"}], "no, no"]
    keys = ["是, 否", "yes, no", "yes, no"]
    assert rewards(completions=completions, answer=keys, prompts=["?"] * 3) == [1, 1, 0]


def test_a_key_that_is_no_list_of_answers_is_refused():
    with pytest.raises(UsageError, match="A key is a list"):
        reward("yes", "maybe")


def test_with_the_question_answers_are_matched_by_name():
    question = "Ada lies. Bram says Ada lies. Do Ada and Bram tell the truth?"
    replies = ["Bram: yes, Ada: no", "Bram: no, Ada: yes"]
    assert rewards(replies, answer=["no, yes"] * 2, question=[question] * 2) == [1, 0]
