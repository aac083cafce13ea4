"""Test data that others wrote, which lies beside the checkout."""

import json
import os
from pathlib import Path

import pytest

DATA = Path(__file__).parents[2] / "shared" / "data"


def outside(name):
    if not (DATA / name).exists():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"The outside test data is not at {DATA / name}.")
    return DATA / name


def outside_rows(name):
    return [json.loads(line) for line in outside(name).read_text(encoding="utf-8").splitlines()]
