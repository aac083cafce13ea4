"""Running `llm-envs` as a user does."""

import signal
import subprocess
import sys
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("llm-envs"))


def hear_ctrl_c():
    """As a `preexec_fn`. A test run in the background would hand on a SIGINT that is ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def llm_envs_command(*arguments, cwd=None):
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)
