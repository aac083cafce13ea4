"""Each notebook runs in a real kernel, with its sizes turned down."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests import smol

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
MODEL = f"hf:{smol.FOLDER}"
SMALL = {
    "1_battleship": {"GAMES": 10},
    "2_evaluate_an_llm": {
        "MODEL": MODEL,
        "HANDS": 2,
        "PERSONALITIES": ["maniac"],
        # Reading a whole prompt takes most of a short call's time.
        "SETTINGS": {"max_tokens": 2, "template": "{personality}\n---\n{position}"},
    },
    "3_train_ppo": {"STEPS": 2048, "GAMES": 10},
    "4_poker": {"SHOWDOWNS": 100, "TRIES": 1, "HANDS": 40},
    "5_cost": {"MODEL": MODEL, "GAMES": {"web_of_lies": 1}, "MAX_TOKENS": 16},
    "6_deception": {"GAMES": 24},
}
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def plots(notebook):
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return sum("image/png" in output.get("data", ()) for output in outputs)


@pytest.mark.slow
@each_notebook
def test_a_notebook_runs(path, tmp_path, monkeypatch):
    notebook, sizes = nbformat.read(path, 4), SMALL[path.stem]
    smol.require("MODEL" not in sizes or smol.FOLDER.exists(), "`make model`")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    (parameters,) = (
        cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ())
    )
    assert sizes.keys() <= set(re.findall(r"^(\w+) =", parameters.source, re.MULTILINE))
    parameters.source += "".join(f"\n{name} = {value!r}" for name, value in sizes.items())
    saved = plots(notebook)
    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)
    assert plots(notebook) == saved > 0


@each_notebook
def test_a_notebook_is_saved_small_and_clean(path):
    text = path.read_text(encoding="utf-8")
    assert len(text) < 250_000
    assert not re.search(
        r'[\s"(:]/(home|Users|root|tmp|work)/|"stderr"|"output_type": "error"', text
    )
    assert not re.search(r"llm_envs\.(core|games)", text)
    links = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert [link for link in links if not (path.parent / link).exists()] == []
