"""The compiled game of docs/architecture.md, saved outside the package as a reader would."""

import re
from pathlib import Path

from tests.test_own_game import run

PAGE = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text()
SUITE = """
import pig
from llm_envs.testing import GameSuite

class TestPig(GameSuite):
    game, has_secrets = "pig", False
"""


def test_the_worked_example_passes_the_generic_suite(tmp_path):
    (code,) = re.findall(r'```python title="pig.py"\n(.*?)```', PAGE, re.DOTALL)
    (tmp_path / "pig.py").write_text(code)
    (tmp_path / "test_pig.py").write_text(SUITE)
    report = run("UPDATE_PLAYTHROUGHS=1 python -m pytest test_pig.py", tmp_path)
    assert int(re.search(r"(\d+) passed", report)[1]) > 15
    assert " wins." in (tmp_path / "pig.playthrough.txt").read_text()
