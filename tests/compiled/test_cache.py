"""The compile cache, filled and read by separate processes."""

import os
import pickle
import subprocess
import sys
from collections import defaultdict
from enum import IntEnum
from itertools import permutations

import numpy as np
import pytest
from llvmlite import binding

from llm_envs.compiled.fingerprint import fingerprint
from llm_envs.compiled.jit import compiled

# Two games whose records have one name and size, and share a function: Numba's own symbols for
# them come out the same when each is compiled by a process of its own.
SHARED = """
from llm_envs.compiled.jit import compiled
@compiled
def deal(table):
    for seat in range(len(table.roles)):
        table.roles[seat] = seat + 1
"""
GAME = """
from typing import Annotated
import numpy as np
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int8s, Record, Shape, view_as
from shared import deal
class Table(Record):
    other: Annotated[Int8s, Shape({0})]
    roles: Annotated[Int8s, Shape(4 - {0})]
@compiled
def start(memory):
    deal(view_as(Table, memory))
def play():
    memory = np.zeros(4, np.int8)
    start(memory)
    return "".join(map(str, memory)), len(start.stats.cache_hits)
"""


def run(script, folder, cache="cache"):
    variables = os.environ | {
        "NUMBA_CACHE_DIR": str(folder / cache),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, cwd=folder, env=variables, text=True).split()


def exported_code(cache):
    """The machine code that defines each symbol which other code could link to."""
    found = defaultdict(set)
    for path in cache.glob("*.nbc"):
        (_, _, (machine_code, bitcode)), *_ = pickle.loads(path.read_bytes())
        module = binding.parse_bitcode(bitcode)
        for symbol in (*module.functions, *module.global_variables):
            if not symbol.is_declaration and symbol.linkage.name not in ("internal", "private"):
                found[symbol.name].add(machine_code)
    return found


def test_games_compiled_by_separate_processes_keep_their_own_code(tmp_path):
    (tmp_path / "shared.py").write_text(SHARED)
    (tmp_path / "one.py").write_text(GAME.format(1))
    (tmp_path / "two.py").write_text(GAME.format(2))
    deals = {"one": "0123", "two": "0012"}
    for name, deal in deals.items():
        assert run(f"import {name}; print(*{name}.play())", tmp_path) == [deal, "0"]
    for first, second in permutations(deals):
        script = f"import one, two; print(*{first}.play(), *{second}.play())"
        assert run(script, tmp_path) == [deals[first], "1", deals[second], "1"]


@pytest.mark.slow
@pytest.mark.parametrize("order", [("secret_hitler", "avalon", "werewolf"), ("werewolf", "avalon")])
def test_no_two_compiled_functions_share_a_symbol(tmp_path, order):
    script = """
import llm_envs
for name in {}:
    env = llm_envs.make(name, text=False)
    deals = set()
    for seed in range(50):
        env.reset(seed=seed)
        deals.add(tuple(env.all_events()))
    print(len(deals), hash(frozenset(tuple(event[1:] for event in deal) for deal in deals)))
"""
    alone = [word for name in order for word in run(script.format([name]), tmp_path)]
    assert run(script.format(order), tmp_path) == alone
    assert min(map(int, alone[::2])) > 30
    symbols = exported_code(tmp_path / "cache")
    assert len(symbols) >= len(order)
    assert [name for name, code in symbols.items() if len(code) > 1] == []


def test_an_edit_outside_the_package_is_never_run_from_the_cache(tmp_path):
    header = "from llm_envs.compiled.jit import compiled\n"
    caller = f"{header}import callee\n@compiled\ndef call(): return callee.value()"
    (tmp_path / "caller.py").write_text(caller)

    def call(constant, comment=""):
        (tmp_path / "constants.py").write_text(f"LIMIT = {constant}")
        callee = (
            f"{header}from constants import LIMIT\n{comment}@compiled\ndef value(): return LIMIT"
        )
        (tmp_path / "callee.py").write_text(callee)
        return run("from caller import call; print(call(), len(call.stats.cache_hits))", tmp_path)

    assert [call(1), call(1, "# Why.\n"), call(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


@pytest.mark.parametrize("name", ["OVER", "EVERYONE"])
def test_an_edit_to_a_constant_of_the_core_changes_the_key(monkeypatch, name):
    from llm_envs.games.werewolf import rules

    before = fingerprint(rules.step)
    for module in list(sys.modules.values()):
        if getattr(module, "__name__", "").startswith("llm_envs.") and name in vars(module):
            monkeypatch.setattr(module, name, -7)
    assert fingerprint(rules.step) != before


def reading(value):
    return compiled(lambda: value)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (1, 1.0),
        (np.arange(5000), np.where(np.arange(5000) == 2500, 0, np.arange(5000))),
        ((1, (2, 3)), (1, (2, 4))),
        (IntEnum("Phase", "DAY NIGHT"), IntEnum("Phase", "NIGHT DAY")),
        (reading(1), reading(2)),
        (compiled(lambda bet=1: bet), compiled(lambda bet=2: bet)),
    ],
)
def test_whatever_a_function_closes_over_is_in_its_key(one, other):
    assert fingerprint(reading(one)) == fingerprint(reading(one)) != fingerprint(reading(other))


def test_a_cache_that_cannot_be_written_or_read_is_done_without(tmp_path):
    script = "from llm_envs.compiled.seats import next_among; print(next_among(5, 0))"
    (tmp_path / "file").touch()
    assert run(script, tmp_path, "file/cache") == run(script, tmp_path) == ["2"]
    (entry,) = (tmp_path / "cache").iterdir()
    entry.write_bytes(entry.read_bytes()[:100])
    assert run(script, tmp_path) == ["2"]
