"""WrittenPuzzle generated puzzles as JSON Lines, in the layout and with the fields of SynLogic."""

import json
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import zip_longest
from pathlib import Path
from secrets import token_hex
from typing import Any

from llm_envs.core.errors import UsageError
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.games.web_of_lies.generator import generate
from llm_envs.games.web_of_lies.languages import LANGUAGES
from llm_envs.games.web_of_lies.logic import Answer
from llm_envs.games.web_of_lies.options import Options
from llm_envs.games.web_of_lies.writer import write

MAX_PUZZLES = 10_000_000
_IS_TRUTHFUL = {Answer.YES: True, Answer.NO: False, Answer.UNKNOWN: None}
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode

Row = dict[str, Any]


def puzzles(count: int, seed: int = 0, max_attempts: int = 1000, **options: Any) -> Iterator[Row]:
    """Exactly `count` different puzzles under the game's `options`, none of them `eval`'s deals."""
    if not 1 <= count <= MAX_PUZZLES:
        raise UsageError(f"num_of_data is from 1 to {MAX_PUZZLES:,}, not {count}.")
    if max_attempts < 1:
        raise UsageError(f"max_attempts is at least 1, not {max_attempts}.")
    settings = Options.read(options, "web_of_lies option")
    if settings.dataset is not None:
        raise UsageError("Puzzles are generated, so they take no dataset.")
    return _distinct_rows(settings, count, checked_seed(seed), max_attempts)


def synlogic_path(count: int, num_person: int, difficulty: int, statement_type: int) -> Path:
    return Path(
        f"num_person_{num_person}/difficulty_{difficulty}/statement_type_{statement_type}"
        f"/num_of_data_{count}/data.jsonl"
    )


def save(rows: Iterable[Row], path: Path, overwrite: bool = False) -> None:
    """Write the rows whole or not at all. A file with other contents needs `overwrite`."""
    lines = (f"{_encode(row)}\n".encode() for row in rows)
    if path.exists() and not overwrite:
        with path.open("rb") as existing:
            if all(new == old for new, old in zip_longest(lines, existing)):
                return
        raise _taken(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{token_hex(4)}")
    try:
        with draft.open("wb") as file:
            file.writelines(lines)
        if path.exists() and not overwrite:  # Another run got there first.
            raise _taken(path)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _taken(path: Path) -> UsageError:
    return UsageError(f"{path} holds other contents. Choose another --out, or pass --overwrite.")


def _distinct_rows(options: Options, count: int, seed: int, max_attempts: int) -> Iterator[Row]:
    seen: set[str] = set()
    for index in range(count):
        for attempt in range(max_attempts):
            row = _row(options, derive(seed, "puzzles", index, attempt))
            if row["metadata"]["trace_id"] not in seen:
                break
        else:
            raise UsageError(
                f"Only {index:,} different puzzles were found: the next {max_attempts:,} were all"
                " repeats. Raise max_attempts or num_person."
            )
        seen.add(row["metadata"]["trace_id"])
        yield row


def _row(options: Options, seed: int) -> Row:
    web = generate(options, seed)
    written = write(web.logic, options, seed)
    targets = set(web.targets.tolist())
    people = [
        {
            "id": person,
            "name": written.names[person],
            "location": written.places[person],
            "is_truth_teller": _IS_TRUTHFUL[kind],
            "is_target": person in targets,
        }
        for person, kind in enumerate(web.kinds.tolist())
    ]
    return {
        "question": written.text,
        "answer": LANGUAGES[options.language].spell(web.key),
        "difficulty": options.difficulty,
        "metadata": {
            "trace_id": blake2b(written.text.encode(), digest_size=16).hexdigest(),
            "seed": seed,
            "num_person": options.num_person,
            "difficulty": options.difficulty,
            "statement_type": options.statement_type,
            "language": options.language,
            "use_chinese": options.language == "zh",
            "people": people,
            "statements": written.statements,
        },
    }
