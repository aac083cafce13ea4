# ruff: noqa: RUF001

import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import llm_envs
from llm_envs import UsageError
from llm_envs.baselines import make_policy
from llm_envs.baselines.web_of_lies import solve
from llm_envs.games.web_of_lies.deduction import deduce
from llm_envs.games.web_of_lies.generator import generate
from llm_envs.games.web_of_lies.logic import NARRATOR, Answer, Clue, Logic
from llm_envs.games.web_of_lies.options import Options
from llm_envs.wrappers import TextWrapper
from tests.outside import outside, outside_rows


def brute_force(logic, people):
    """None if no world fits."""
    worlds = [
        world
        for world in product((False, True), repeat=people)
        if all(
            (speaker == NARRATOR or world[speaker]) == (sum(world[s] for s in subjects) in counts)
            for speaker, subjects, counts in logic.clues
        )
    ]
    meaning = {(True,): Answer.YES, (False,): Answer.NO, (False, True): Answer.UNKNOWN}
    kinds = (tuple(sorted({world[target] for world in worlds})) for target in logic.targets)
    return tuple(meaning[each] for each in kinds) if worlds else None


def test_all_500_public_puzzles_are_solved():
    rows = outside_rows("web_of_lies/livebench_v2_questions.jsonl")
    cases = [(row["turns"][0], row["ground_truth"]) for row in rows]
    for name in ("bbh", "bbeh"):
        path = outside(f"web_of_lies/{name}_web_of_lies.json")
        examples = json.loads(path.read_text(encoding="utf-8"))["examples"]
        cases += [(each["input"], each["target"].lower()) for each in examples]
    assert len(cases) == 500
    assert [solve(text) for text, _ in cases] == [key for _, key in cases]


@pytest.mark.parametrize("statement_type", range(3))
def test_brute_force_agrees_with_the_solver_and_the_generator(statement_type):
    for seed in range(150):
        people = 4 + seed % 6
        options = Options(num_person=people, difficulty=1 + seed % 5, statement_type=statement_type)
        web = generate(options, seed)
        everyone = Logic(web.logic.clues, list(range(people)))
        assert brute_force(everyone, people) == deduce(everyone) == tuple(web.kinds)


PERSON = st.integers(0, 4)
CLUE = st.builds(
    Clue,
    st.integers(NARRATOR, 4),
    st.lists(PERSON, min_size=1, max_size=3).map(tuple),
    st.sets(st.integers(0, 3), min_size=1, max_size=2).map(tuple),
)


@given(st.lists(CLUE, max_size=6))
def test_brute_force_agrees_on_any_clues(clues):
    logic = Logic(clues, list(range(5)))
    if (expected := brute_force(logic, 5)) is None:
        with pytest.raises(UsageError, match="contradict"):
            deduce(logic)
    else:
        assert deduce(logic) == expected


# Each claim's meaning is spelled out here, apart from the tables that write and read it.
CLAIMS = [
    ("{b} is a liar", "{b}总是撒谎", lambda b, c, d: not b),
    ("{b} never lies", "{b}从不说假话", lambda b, c, d: b),
    ("{b} never tells the truth", "{b}从不说真话", lambda b, c, d: not b),
    ("{b} is truthful", "{b}是诚实的人", lambda b, c, d: b),
    (
        "at least one of {b} and {c} lies",
        "{b}和{c}中至少有一人说假话",
        lambda b, c, d: not b or not c,
    ),
    (
        "at least one of {b} and {c} always tells the lies",
        "{b}和{c}中至少有一个总是说假话",
        lambda b, c, d: not b or not c,
    ),
    (
        "at least one of {b} and {c} tells the truth",
        "{b}和{c}中至少有一人说真话",
        lambda b, c, d: b or c,
    ),
    (
        "exactly two of {b}, {c} and {d} tell the truth",
        "{b}、{c}和{d}三人中，恰好有两人说真话",
        lambda b, c, d: b + c + d == 2,
    ),
    (
        "either none or all three of {b}, {c} and {d} tell the truth",
        "{b}、{c}和{d}三人中，要么没有人说真话，要么所有人都说真话",
        lambda b, c, d: b == c == d,
    ),
    (
        "only one of {b}, {c} and {d} lies",
        "{b}、{c}和{d}三人中，恰好有一人说假话",
        lambda b, c, d: b + c + d == 2,
    ),
]


@pytest.mark.parametrize(("english", "chinese", "holds"), CLAIMS, ids=[c[0] for c in CLAIMS])
def test_a_claim_means_what_it_says(english, chinese, holds):
    for b, c, d in product((False, True), repeat=3):
        verdicts = [("lies", "tells the truth")[each] for each in (b, c, d)]
        words = ["假真"[each] for each in (b, c, d)]
        texts = (
            "Bo is at the old mill. Bo {}. Cy {}. Di {}. ".format(*verdicts)
            + f"Al says {english.format(b='the person at the old mill', c='Cy', d='Di')}."
            + " Does Al tell the truth?",
            "小乙在磨坊。小乙说的是{}话。小丙总说{}话。小丁说的是{}话。".format(*words)
            + f"小甲说{chinese.format(b='在磨坊的人', c='小丙', d='小丁')}。小甲说的是真话吗？",
        )
        assert [solve(text) for text in texts] == ["yes" if holds(b, c, d) else "no"] * 2


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("Al says they are the same kind as Bo. Do Al and Bo tell the truth?", "unknown, yes"),
        ("Al says they is not the same type as Bo. Does Bo tell the truth?", "no"),
        ("小甲说自己和小乙不是一类人。小乙说的是真话吗？，小甲说的是真话吗？", "no, unknown"),
        (
            "Clues: Don't trust anything Al says. Bo is honest.\nDo Al and Bo tell the truth?",
            "no, yes",
        ),
        (
            "You can trust everything the person at the zoo says. Al is at the zoo."
            " Is Al truthful?",
            "yes",
        ),
        (
            "已知：你可以相信在公园的人说的每一句话。 小甲在公园。\n请回答：小甲说的是真话吗？",
            "yes",
        ),
        ("不要相信小甲说的任何话。小乙总是诚实的。小甲说的是真话吗？小乙说的是真话吗？", "no, yes"),
        ("小甲从不撒谎。小甲认为自己的朋友在撒谎。小甲最近在思考人生。小甲说的是真话吗？", "yes"),
        (
            "Al thinks their friend is lying. Al says Bo is a good person. Is Al truthful?",
            "unknown",
        ),
        ("1. Al lies.\r\n2. Bo  says Al lies.\r\n- Cy says Bo lies\r\nIs Cy truthful?", "no"),
        ("Al lies. Bo says Al\nlies. Is Bo truthful?", None),
    ],
)
def test_other_peoples_phrasing(text, answers):
    if answers is None:
        with pytest.raises(UsageError, match="not understood"):
            solve(text)
    else:
        assert solve(text) == answers


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Al says Al lies. Does Al tell the truth?", "contradict"),
        (
            "Al says most of the others lie. Does Al tell the truth?",
            "not understood: 'Al says most",
        ),
        ("The person at the zoo often lies. Does Al tell the truth?", "not understood"),
        ("Al thinks Bo lies. Does Al tell the truth?", "not understood"),
        ("小甲有时说假话。小甲说的是真话吗？", "not understood"),
        ("Al lies. Who is at the zoo?", "not understood"),
        ("Al lies.", "no question"),
        ("Al is at the zoo. Bo is at the zoo. Is the person at the zoo truthful?", "any of Al, Bo"),
        pytest.param("Al lies. " * 30_000, "longer than 200,000", id="long"),
    ],
)
def test_a_puzzle_that_cannot_be_solved_says_why(text, cause):
    with pytest.raises(UsageError, match=cause):
        solve(text)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("wrap", [TextWrapper, lambda env: env])
def test_the_policy_needs_only_the_text_and_can_take_over(language, wrap):
    env = wrap(llm_envs.make("web_of_lies", language=language, statement_type=2))
    solver = make_policy("solver", env)
    for seed in range(5):
        env.reset(seed=seed)
        for _ in range(seed):
            env.step(solver.act({"text": env.last()[0]["text"]}).action)
        env.step(solver.act({"text": env.last()[0]["text"]}))
        assert env.last()[1:3] == (1, True)
