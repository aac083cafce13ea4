"""Writing rows of positions as JSON Lines or Parquet."""

import glob
import json
import tempfile
from collections.abc import Iterable
from pathlib import Path

from llm_envs.core.errors import UsageError
from llm_envs.positions.rows import Row

# Each row has moves of its own, so `values` is JSON: as a struct, it would have those of all rows.
_COLUMNS = {
    "id": "VARCHAR",
    "game": "VARCHAR",
    "split": "VARCHAR",
    "prompt": "STRUCT(role VARCHAR, content VARCHAR)[]",
    "kind": "VARCHAR",
    "role": "VARCHAR",
    "values": "JSON",
    "best": "VARCHAR",
    "chance": "DOUBLE",
    "unit": "VARCHAR",
    "options": "VARCHAR",
    "replay": "VARCHAR",
    "data_source": "VARCHAR",
    "reward_model": "STRUCT(style VARCHAR, ground_truth VARCHAR)",
    "extra_info": 'STRUCT("index" BIGINT, split VARCHAR)',
}


def save(rows: Iterable[Row], path: str | Path) -> Path:
    """Write a .jsonl or .parquet file, whole or not at all. Nothing is overwritten."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".jsonl", ".parquet"):
        raise UsageError(f"Positions are written as .jsonl or .parquet, and {path} is neither.")
    if path.exists():
        raise UsageError(f"{path} exists already. Name another file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        written = Path(folder) / "rows.jsonl"
        with written.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        (_as_parquet(written) if path.suffix.lower() == ".parquet" else written).replace(path)
    return path


def _as_parquet(lines: Path) -> Path:
    import duckdb  # It is slow to import.

    path = lines.with_suffix(".parquet")
    with duckdb.connect() as connection:
        table = connection.read_json(
            glob.escape(str(lines)), columns=_COLUMNS, hive_partitioning=False
        )
        table.write_parquet(str(path), compression="zstd")
    return path
