"""Running `llm-envs` as a user does."""

import subprocess
import sys
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("llm-envs"))


def llm_envs_command(*arguments, cwd=None):
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)
