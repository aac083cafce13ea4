from collections import Counter
from hashlib import sha256
from itertools import pairwise, product
from random import Random
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from benchmarks.web_of_lies import KINDS, clues_needed, look_up_score, shortcut_scores
from llm_envs import UsageError
from llm_envs.baselines.web_of_lies import reward, solve
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import size_of, view_as
from llm_envs.games.web_of_lies import export, twister
from llm_envs.games.web_of_lies.export import puzzles
from llm_envs.games.web_of_lies.generator import MOST_CLUES_PER_PERSON, generate
from llm_envs.games.web_of_lies.languages import LANGUAGES
from llm_envs.games.web_of_lies.logic import NARRATOR, Answer
from llm_envs.games.web_of_lies.options import MAX_PEOPLE, Options

SETTINGS = st.fixed_dictionaries(
    {
        "num_person": st.integers(4, 12) | st.integers(4, MAX_PEOPLE),
        "difficulty": st.integers(1, 5),
        "statement_type": st.integers(0, 2),
        "language": st.sampled_from(["en", "zh"]),
    }
)


@given(SETTINGS, st.integers(0, 2**32))
def test_any_puzzle_is_solved_from_its_text(options, seed):
    (row,) = puzzles(1, seed, **options)
    assert reward(solve(row["question"]), row["answer"]) == 1
    assert row["answer"].count(",") + 1 == options["num_person"] // 2
    for field in ("name", "location"):
        assert len({each[field] for each in row["metadata"]["people"]}) == options["num_person"]


@pytest.mark.slow
@pytest.mark.parametrize(("language", "statement_type"), KINDS)
def test_ten_thousand_puzzles_are_solved_from_their_text(language, statement_type):
    for level, people in product(range(1, 6), (4, 5, 10, 15)):
        options = {"language": language, "statement_type": statement_type, "num_person": people}
        for row in puzzles(84, difficulty=level, **options):
            assert reward(solve(row["question"]), row["answer"]) == 1, row["question"]


@given(SETTINGS, st.integers(0, 2**32))
def test_everyone_takes_part_and_no_target_is_given_away(options, seed):
    clues, targets = generate(Options(**options), seed).logic
    mentioned = {person for clue in clues for person in (clue.speaker, *clue.subjects)}
    assert mentioned - {NARRATOR} == set(range(options["num_person"]))
    assert len(set(targets)) == len(targets)
    assert not {clue.subjects[0] for clue in clues if clue.speaker == NARRATOR} & set(targets)
    assert len(set(clues)) == len(clues) <= MOST_CLUES_PER_PERSON * options["num_person"]


@pytest.mark.parametrize(
    ("statement_type", "phrases"),
    [(0, []), (1, ["at least one", "same kind"]), (2, ["at least one", "same kind", "exactly"])],
)
def test_each_type_adds_its_claims(statement_type, phrases):
    text = " ".join(row["question"] for row in puzzles(30, statement_type=statement_type))
    assert [each for each in ("at least one", "same kind", "exactly") if each in text] == phrases


@pytest.mark.parametrize(("statement_type", "people"), list(product(range(3), (4, 7))))
def test_every_list_of_answers_is_equally_likely(statement_type, people):
    """So each position is balanced, and no constant reply beats chance."""
    options = Options(statement_type=statement_type, num_person=people)
    keys = Counter(generate(options, seed).key for seed in range(3000))
    choices = list(Answer)[: 3 if statement_type == 2 else 2]
    assert set(keys) == set(product(choices, repeat=people // 2))
    assert chisquare(list(keys.values())).pvalue > 0.001


@pytest.mark.parametrize(("language", "statement_type"), KINDS)
def test_counting_words_scores_at_chance(language, statement_type):
    """With one chain through four people, where such a count would work best."""
    rows = puzzles(
        1500, language=language, statement_type=statement_type, num_person=4, difficulty=5
    )
    chance = 1 / 3 if statement_type == 2 else 1 / 2
    assert all(abs(score - chance) < 0.03 for score in shortcut_scores(rows).values())


@pytest.mark.parametrize(("statement_type", "limit"), [(0, 0.53), (1, 0.53), (2, 0.42)])
def test_an_answer_can_hardly_be_told_from_the_look_of_its_clues(statement_type, limit):
    assert look_up_score(puzzles(1500, statement_type=statement_type)) < limit


@pytest.mark.parametrize("statement_type", range(3))
def test_difficulty_lengthens_the_shortest_proof(statement_type):
    def hardest(difficulty):
        rows = puzzles(40, difficulty=difficulty, statement_type=statement_type)
        return mean(max(need) for row in rows if (need := clues_needed(row["question"])))

    assert all(easier + 0.3 < harder for easier, harder in pairwise(map(hardest, range(1, 6))))


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_every_name_and_place_is_distinct_and_readable(language):
    phrases, grammar = language.phrases, language.grammar
    places = [district + place for district in ("", *phrases.districts) for place in phrases.places]
    for words in (phrases.names, places):
        assert len(set(words)) == len(words) >= MAX_PEOPLE
    for person in (*phrases.names, *map(phrases.person_at.format, places)):
        assert grammar.person.findall(person) == [person]
        assert not grammar.topic.search(person)


def test_a_repeat_is_replaced_until_the_attempts_run_out(monkeypatch):
    real = export._row
    monkeypatch.setattr(export, "_row", lambda options, seed: real(options, seed % 5))
    assert len({row["question"] for row in puzzles(5)}) == 5
    with pytest.raises(UsageError, match="Only 5 different puzzles"):
        list(puzzles(6, max_attempts=50))


def test_seeds_give_the_puzzles_that_stored_games_were_played_on():
    digest = sha256()
    for people, difficulty, kind in product((4, 5, 6, 10, 31, 200), range(1, 6), range(3)):
        options = Options(num_person=people, difficulty=difficulty, statement_type=kind)
        for seed in (*range(20), 2**32, 2**62 + 5, 2**64 - 1):
            web = generate(options, seed)
            digest.update(repr((web.logic, web.kinds.tolist())).encode())
    assert digest.hexdigest()[:16] == "7043c5d3fda22894"


@compiled
def draw_numbers(memory, seed, population, out):
    rng = view_as(twister.Twister, memory)
    twister.seed_twister(rng, seed)
    for row in range(len(out)):
        out[row, 0] = twister.random(rng)
        out[row, 1], out[row, 2] = twister.sample_pair(rng, population)


@given(st.integers(0, 2**32) | st.integers(0, 2**64 - 1), st.integers(2, 70))
def test_the_compiled_stream_is_that_of_pythons_random(seed, population):
    drawn, rng = np.zeros((400, 3)), Random(seed)
    draw_numbers(np.empty(size_of(twister.Twister), np.int8), np.uint64(seed), population, drawn)
    assert drawn.tolist() == [[rng.random(), *rng.sample(range(population), 2)] for _ in drawn]
