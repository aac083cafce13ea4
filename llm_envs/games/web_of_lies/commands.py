"""The command `llm-envs puzzles`."""

from pathlib import Path
from typing import Annotated, Any

from rich.console import Console
from rich.progress import track
from typer import Option

from llm_envs.core.errors import UsageError
from llm_envs.games.web_of_lies.options import Options

_DEFAULTS = {name: field.default for name, field in Options.model_fields.items()}
_OUT = "A folder for SynLogic's layout of subfolders, or a file that ends in .jsonl."


def _flag(name: str, meaning: str | None = None) -> Any:
    """An option, spelt with hyphens or, as SynLogic does, with underscores."""
    spellings = dict.fromkeys((f"--{name.replace('_', '-')}", f"--{name}"))
    return Option(*spellings, help=meaning or Options.model_fields[name].description)


def puzzles(
    num_of_data: Annotated[int, _flag("num_of_data", "How many puzzles.")] = 100,
    max_attempts: Annotated[
        int, _flag("max_attempts", "Tries for each puzzle, of which only a repeat needs a second.")
    ] = 1000,
    num_person: Annotated[int, _flag("num_person")] = _DEFAULTS["num_person"],
    difficulty: Annotated[int, _flag("difficulty")] = _DEFAULTS["difficulty"],
    statement_type: Annotated[int, _flag("statement_type")] = _DEFAULTS["statement_type"],
    language: Annotated[str, _flag("language")] = _DEFAULTS["language"],
    seed: Annotated[int, Option(help="The same seed gives the same puzzles.")] = 0,
    out: Annotated[Path, Option(help=_OUT)] = Path("data"),
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a different file.")] = False,
) -> None:
    """Write Web of Lies puzzles with their answers, as JSON Lines."""
    from llm_envs.games.web_of_lies import export

    shape = {"num_person": num_person, "difficulty": difficulty, "statement_type": statement_type}
    rows = export.puzzles(num_of_data, seed, max_attempts, language=language, **shape)
    path = out.expanduser()
    if path.is_dir() or path.suffix.lower() not in (".jsonl", ".json"):
        if path.is_file():
            raise UsageError(f"--out takes a folder or a .jsonl file, and {path} is neither.")
        path /= export.synlogic_path(num_of_data, **shape)
    console = Console(stderr=True)
    shown = track(
        rows,
        "Puzzles",
        num_of_data,
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    export.save(shown, path, overwrite)
    print(f"{num_of_data:,} {'puzzle is' if num_of_data == 1 else 'puzzles are'} in {path}")


COMMANDS = {"puzzles": puzzles}
