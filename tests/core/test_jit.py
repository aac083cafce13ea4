import os
import shutil
import subprocess
import sys
from pathlib import Path

SCRIPT = """
import numpy as np
from llm_envs.games.caller import call
print(call(), len(call.stats.cache_hits))
"""


def test_an_edit_to_a_called_file_is_never_run_from_the_cache(tmp_path):
    package = tmp_path / "llm_envs"
    source = Path(__file__).parents[2] / "llm_envs"
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    header = "from llm_envs.compiled.jit import compiled\n"
    (package / "games" / "caller.py").write_text(
        f"{header}from llm_envs.games.callee import value\n@compiled\ndef call(): return value()"
    )

    def run(value):
        (package / "games" / "callee.py").write_text(
            f"{header}@compiled\ndef value(): return {value}"
        )
        variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "-c", SCRIPT]
        return subprocess.check_output(command, cwd=tmp_path, env=variables, text=True).split()

    assert [run(1), run(1), run(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
