"""What a newcomer waits for: whole commands on an empty compile cache, and then again."""

import os
import resource
import subprocess
import sys
import tempfile

FIRST_MOVE = """
import llm_envs
env = llm_envs.make("holdem")
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
"""
EVAL = ["-c", "from llm_envs.cli.main import main; main()", "eval"]
COMMANDS = {
    "the import, and hold'em's first move": ["-c", FIRST_MOVE],
    "`eval battleship`": [*EVAL, "battleship", "-p", "random", "--games", "10"],
    "`eval holdem`": [*EVAL, "holdem", "-p", "random", "--games", "10"],
    "`eval secret_hitler`": [*EVAL, "secret_hitler", "-p", "random", "--games", "7"],
}


def cpu_seconds(arguments, folder):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    variables = os.environ | {"NUMBA_CACHE_DIR": folder, "XDG_CACHE_HOME": folder}
    command = [sys.executable, *arguments]
    subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def table():
    yield ["Command", "First", "Again"]
    for name, arguments in COMMANDS.items():
        with tempfile.TemporaryDirectory() as folder:
            yield [name, *(f"{cpu_seconds(arguments, folder):.1f}" for _ in range(2))]
