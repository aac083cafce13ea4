"""Web of Lies: puzzles a second, by each way of making or playing them.

`python -m benchmarks.web_of_lies [depth|shortcuts|solved]` prints the docs' other figures.
"""

import sys
import tempfile
from collections import Counter
from functools import partial, reduce
from itertools import combinations, count, product
from operator import and_
from pathlib import Path
from statistics import mean

import llm_envs
from benchmarks.timing import Comparison
from llm_envs.baselines.web_of_lies import reward, solve
from llm_envs.games.web_of_lies.export import puzzles, save
from llm_envs.games.web_of_lies.logic import NARRATOR, Answer
from llm_envs.games.web_of_lies.parse import read_key
from llm_envs.games.web_of_lies.reader import read
from llm_envs.wrappers import TextWrapper

HARDER = {"num_person": 15, "difficulty": 4, "statement_type": 1}
KINDS = list(product(("en", "zh"), range(3)))


def to_file(**options):
    """What `llm-envs puzzles` does: logic, text, the check for repeats, JSON and the file."""
    folder, seeds = tempfile.TemporaryDirectory(), count()

    def write():
        save(puzzles(100, next(seeds), **options), Path(folder.name, "data.jsonl"), overwrite=True)
        return 100

    return write


def stepped(**options):
    env = llm_envs.make("web_of_lies", **options)

    def play():
        env.reset()
        for _ in env.agent_iter():
            env.step(None if env.last()[2] else Answer.YES.value)
        return 1

    return play


def batched(**options):
    games = llm_envs.make_batch("web_of_lies", 64, seed=0, **options)
    games.reset()

    def play():
        steps = range(games.game.options.questions)
        return sum(int(games.step(games.sample()).done.sum()) for _ in steps)

    return play


def replied(working="", **options):
    env = TextWrapper(llm_envs.make("web_of_lies", **options))

    def play():
        env.reset()
        env.step(f"{working}The answer is **{env.last()[4]['legal_moves'][0]}**.")
        return 1

    return play


def solved(**options):
    texts = [row["question"] for row in puzzles(20, **options)]
    return lambda: len(list(map(solve, texts)))


def verified(**options):
    """A reply that goes through every clue before it answers."""
    rows = list(puzzles(20, **options))
    working = [
        "\n".join(f"{s} That is true." for s in row["metadata"]["statements"]) for row in rows
    ]
    keys = [row["answer"] for row in rows]
    replies = [f"{w}\nThe answer is **{key}**." for w, key in zip(working, keys, strict=True)]
    return lambda: int(sum(map(reward, replies, keys)))


INTERFACES = {
    "`puzzles`, with text, to a file": to_file,
    "AEC, a step an answer, with text": stepped,
    "batch of 64": batched,
    "`TextWrapper`, the answer line alone": replied,
    "`TextWrapper`, after a sentence": partial(replied, "That follows from the clues.\n"),
    "solver": solved,
    "verifier": verified,
}


def comparisons():
    """SynLogic cannot be installed, so it is not run beside these."""
    yield Comparison("puzzles: 15 people, difficulty 4, type 1", to_file(**HARDER))
    for name, workload in INTERFACES.items():
        yield Comparison(name, workload())


def worlds(logic):
    """Brute force. Sets of worlds, as bits: where each person is truthful, and each clue holds."""
    people = 1 + max(*logic.targets, *(max(c.speaker, *c.subjects) for c in logic.clues))
    every = (1 << 2**people) - 1
    truthful = {NARRATOR: every}
    for person in range(people):
        run = 2**person
        truthful[person] = int(("1" * run + "0" * run) * (2**people // (2 * run)), 2)

    def holds(clue):
        claim = 0
        for kinds in product((False, True), repeat=len(clue.subjects)):
            if sum(kinds) in clue.counts:
                pairs = zip(clue.subjects, kinds, strict=True)
                claim |= reduce(and_, (truthful[s] if k else ~truthful[s] for s, k in pairs), every)
        return every & ~(claim ^ truthful[clue.speaker])

    return truthful, list(map(holds, logic.clues))


def clues_needed(text):
    """For each question with a yes or a no: the size of the smallest set of clues to prove it."""
    logic = read(text).logic
    truthful, clues = worlds(logic)
    needed = {}
    for size in range(1, len(clues) + 1):
        for chosen in combinations(clues, size):
            possible = reduce(and_, chosen)
            for target in logic.targets:
                if target not in needed and possible & truthful[target] in (0, possible):
                    needed[target] = size
    return list(needed.values())


def shortcuts(texts):
    """Guesses that take no reasoning: one for each puzzle, given to all of its questions."""
    lies = [text.count("lies") + text.count("假话") for text in texts]
    usual = mean(lies)
    return {
        "always yes": [Answer.YES] * len(texts),
        "parity of lies": [Answer.NO if each % 2 else Answer.YES for each in lies],
        "many lies": [Answer.NO if each > usual else Answer.YES for each in lies],
    }


def shortcut_scores(rows):
    """Accuracy per question."""
    texts, keys = zip(*((row["question"], read_key(row["answer"])) for row in rows), strict=True)
    return {
        name: mean(key.count(guess) / len(key) for key, guess in zip(keys, guesses, strict=True))
        for name, guesses in shortcuts(texts).items()
    }


def look_up_score(rows):
    """Accuracy per question of a table, fitted on half of the rows, from the forms of the clues
    that mention the person. It finds any answer that can be told by its looks."""
    cases = []
    for row in rows:
        clues, targets = read(row["question"]).logic
        for person, answer in zip(targets, read_key(row["answer"]), strict=True):
            forms = sorted(
                (speaker == person, len(subjects), counts if len(subjects) < 3 else ())
                for speaker, subjects, counts in clues
                if person in (speaker, *subjects)
            )
            cases.append((tuple(forms), answer))
    half = len(cases) // 2
    seen = Counter(cases[:half])
    return mean(max(Answer, key=lambda a: seen[forms, a]) == key for forms, key in cases[half:])


def print_depth():
    print("Clues needed for the hardest question (and the mean one); 300 puzzles of 10 people")
    for statement_type in range(3):
        cells = []
        for difficulty in range(1, 6):
            rows = puzzles(300, difficulty=difficulty, statement_type=statement_type)
            needs = [need for row in rows if (need := clues_needed(row["question"]))]
            cells.append(f"{mean(map(max, needs)):.1f} ({mean(map(mean, needs)):.1f})")
        print(f"| {statement_type} | {' | '.join(cells)} |")


def print_shortcuts():
    print("Accuracy per question, on 10,000 puzzles")
    for seed, (language, statement_type) in enumerate(KINDS):
        rows = list(puzzles(10_000, seed, language=language, statement_type=statement_type))
        scores = shortcut_scores(rows) | {"look-up table": look_up_score(rows)}
        print(language, statement_type, *(f"{k} {v:.1%}" for k, v in scores.items()), sep="  ")
    by_level = (look_up_score(puzzles(5000, statement_type=2, difficulty=d)) for d in range(1, 6))
    print("look-up table, type 2, by difficulty, 5,000 each:", *(f"{v:.1%}" for v in by_level))


def print_solved():
    print("Solved from the text: 2,000 puzzles at each difficulty")
    for language, statement_type in KINDS:
        right = sum(
            reward(solve(row["question"]), row["answer"])
            for level in range(1, 6)
            for row in puzzles(
                2000, level, language=language, statement_type=statement_type, difficulty=level
            )
        )
        print(language, statement_type, f"{right:,.0f} of 10,000")


if __name__ == "__main__":
    figures = {
        "depth": print_depth,
        "shortcuts": print_shortcuts,
        "solved": print_solved,
    }
    for figure in sys.argv[1:] or figures:
        figures[figure]()
