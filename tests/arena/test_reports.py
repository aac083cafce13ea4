"""`report --to`: every format, with names that would be markup in each."""

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from matplotlib.text import Text
from rich.cells import cell_len

from llm_envs import UsageError
from llm_envs.arena import compare, figure_names, leaderboard, report, tournament
from llm_envs.arena.reports.fitting import fit
from llm_envs.arena.reports.formats import sheet_markdown
from llm_envs.arena.reports.latex import as_latex, escape_latex
from llm_envs.arena.reports.plots import figures, rendered
from llm_envs.arena.reports.sheets import Cell, Sheet, TextTable
from tests.arena.published import HOSTILE, SMALL, shots, small_study
from tests.command import llm_envs_command
from tests.provider import Provider

LONG = "together:meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8@aggressive"
STARTS = {
    ".html": b"<!doctype html>",
    ".md": b"<!--",
    ".csv": (b"task,player", b"game,options"),
    ".tex": b"% llm-envs",
    ".pdf": b"%PDF",
    ".png": b"\x89PNG",
    ".svg": b"<?xml",
}
PAPER = r"""\documentclass{article}\usepackage{booktabs}
\begin{document}\input{table}\end{document}"""
names = st.text(st.characters(exclude_categories=["C", "Z"]) | st.just(" "), min_size=1).filter(
    str.strip
)


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    players = dict(zip([*HOSTILE, LONG], ["hunt", "density", "random"] * 2, strict=True))
    return small_study(players, tmp_path_factory.mktemp("card"))


@pytest.fixture(scope="module")
def priced(tmp_path_factory):
    with Provider() as provider:
        secret = {"headers": {"X-Team": "hush"}, "temperature": 0.3}
        secret["extra_body"] = {"api_key": "hush", "sources": [{"authentication": {"id": "hush"}}]}
        players = {
            "cheap": provider.settings(price={"input": 1, "output": 1}, **secret),
            "$dear$": provider.settings(price={"input": 30, "output": 30}),
        }
        result = shots(players, tmp_path_factory.mktemp("priced"), games=3, seed=77123)
        provider.shutdown()
    return result


def compiled(table, folder):
    """The log of pdfLaTeX on a paper that inputs the table."""
    if not shutil.which("pdflatex"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pdflatex is not installed.")
    (folder / "table.tex").write_text(table, encoding="utf-8")
    (folder / "paper.tex").write_text(PAPER)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


@pytest.mark.parametrize("suffix", STARTS)
def test_the_suffix_picks_the_format_and_only_a_report_is_replaced(suffix, priced, tmp_path):
    path = tmp_path / "new" / f"out{suffix.upper()}"
    first = report(priced, path).read_bytes()
    assert first.startswith(STARTS[suffix])
    assert report(priced, path).read_bytes() == first
    path.write_bytes(own := first[:8] + b" my own work")
    with pytest.raises(UsageError, match="exists already"):
        report(priced, path)
    assert (path.read_bytes(), len(list(path.parent.iterdir()))) == (own, 1)


@pytest.mark.parametrize(
    ("name", "figure", "cause"),
    [
        ("out.docx", None, "names no format"),
        ("out", None, r"\.tex"),
        ("out.md", "cost", "A figure is written as"),
        ("out.png", "task", "Did you mean 'tasks'"),
        ("out.png", "cost", "known cost"),
    ],
)
def test_a_wrong_file_or_figure_is_named(name, figure, cause, card, tmp_path):
    with pytest.raises(UsageError, match=cause):
        report(card, tmp_path / name, figure)
    assert not list(tmp_path.iterdir())


def test_a_write_that_fails_leaves_the_earlier_report(card, tmp_path, monkeypatch):
    before = report(card, tmp_path / "out.md").read_text()

    def disk_fills(path, content):
        path.write_text("half")
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", disk_fills)
    with pytest.raises(OSError, match="No space"):
        report(card, tmp_path / "out.md")
    assert [each.read_text() for each in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize("suffix", [".html", ".md", ".csv", ".tex"])
def test_a_report_says_how_to_repeat_the_run_and_nothing_private(suffix, priced, tmp_path):
    text = report(priced, tmp_path / f"out{suffix}").read_text().replace(r"\allowbreak{}", "")
    release, digest = priced.origins[0].plan.release, priced.section.prompts["cheap"]
    for fact in (release, "77123", "served-1", "temperature", "0.3", digest):
        assert fact in text
    for private in ("hush", "X-Team", str(priced.folder.parent)):
        assert private not in text


def test_the_tables_compile_and_stay_within_the_page(card, priced, tmp_path):
    tournament("battleship", {HOSTILE[0]: "hunt", LONG: "random"}, games=4, options=SMALL,
               out=card.folder.parent, format="knockout", progress=False)  # fmt: skip
    results = card, priced, leaderboard(card.folder.parent), compare(card)
    tables = [report(each, tmp_path / "out.tex").read_text() for each in results]
    assert all(r"\toprule" in each for each in tables)
    log = compiled("\n\\clearpage\n".join(tables), tmp_path)
    assert "Overfull \\hbox" not in log
    assert "too large" not in log


def test_any_character_compiles(tmp_path):
    points = [*range(0x20, 0x250), *range(0x2010, 0x2030), 0x301, 0x3A9, 0x6A21, 0x1F642]
    rows = [[Cell(chr(point) * 2), Cell("-1.0", chr(point))] for point in points]
    sheet = Sheet(None, "all", "", [TextTable(["name", "value"], rows)], [])
    assert "Output written" in compiled(as_latex([sheet]), tmp_path)
    assert escape_latex("Zoë 模") == r"Zoë \llmenvstext{模}{{[}U+6A21]}"


@given(names | st.sampled_from([*HOSTILE, "a_b_ _c", "- x", "---", "+ 1", "2) x", "&amp;"]))
def test_a_name_stays_text_in_markdown(name):
    sheet = Sheet(None, "title", "", [TextTable([name], [[Cell(name)]])], [f"{name}: 3 calls"])
    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(sheet_markdown(sheet))
    lines = [each.children for each in blocks if each.type == "inline"]
    assert {token.type for line in lines for token in line} == {"text"}
    texts = ["".join(token.content for token in line) for line in lines]
    assert texts == ["title", name.strip(), name.strip(), f"{name.lstrip()}: 3 calls"]


def test_the_csv_has_every_figure_unrounded_and_no_formula(card, tmp_path):
    with report(card, tmp_path / "out.csv").open(encoding="utf-8") as file:
        rows = {(r["task"], r["player"], r["metric"]): r for r in csv.DictReader(file)}
    mean = next(each for each in card.players if each.name == "=SUM(A1)").metrics["score"]
    assert float(rows["all tasks", "'=SUM(A1)", "score"]["high"]) == mean.high
    row = rows["board_6", HOSTILE[3], "shots"]
    assert float(row["mean"]) == card["board_6"][HOSTILE[3]].metrics["shots"].mean
    assert (row["deals"], row["settings"]) == ("40", "hunt")


def test_names_stay_text_in_figures(card, priced):
    assert figure_names(card) == ["tasks", "players"]
    assert figure_names(priced) == ["players", "distribution", "cost"]
    for result, name in ((card, HOSTILE[3]), (card, HOSTILE[0]), (priced, "$dear$")):
        for each in figures(result):
            figure = each.draw()
            shown = [text for text in figure.findobj(Text) if name in text.get_text()]
            assert shown
            assert not any(text.get_parse_math() for text in shown)
    assert rendered(next(figures(card)).draw(), "png")


def test_the_figure_of_cost_has_each_model_at_its_cost(priced):
    (axes,) = [*figures(priced)][-1].draw().axes
    points = {(*line.get_xydata()[0],) for line in axes.lines if len(line.get_xydata()) == 1}
    metric = "shots" if priced.no_score else "score"
    assert points == {(each.cost, each.metrics[metric].mean) for each in priced.players}


def test_results_fit_100_columns_and_lead_with_the_answer(card, priced):
    wide = shots({"模" * 200: "hunt", "x" * 200: "random", "a b " * 49 + "c": "density"})
    for result in (card, *card.tasks, priced, wide, compare(wide), leaderboard(card.folder)):
        lines = [line for line in str(result).splitlines() if "/pytest-" not in line]
        assert max(map(cell_len, lines)) <= 100
    heading, _, first, *_ = str(card).split("\n\n")[1].splitlines()
    assert heading.split()[:4] == ["rank", "player", "mean", "score"]
    assert first.startswith("1 ")


@given(st.lists(st.integers(1, 20), min_size=1, max_size=30), st.integers(1, 200))
def test_a_table_is_split_with_every_number_whole(widths, name):
    row = [Cell("n" * name), *(Cell("9" * width) for width in widths)]
    parts = fit(TextTable(["player", *["x"] * len(widths)], [row]), 100)
    assert [width for part in parts for width in part.widths[1:]] == widths
    assert all(sum(part.widths) + 2 * (len(part.widths) - 1) <= 100 for part in parts)


def test_the_commands_write_a_figure_and_compare(priced, tmp_path):
    where = "--out", priced.folder.parent
    done = llm_envs_command("report", priced.run, "--to", tmp_path / "fig.pdf", *where)
    assert (tmp_path / "fig.pdf").read_bytes().startswith(b"%PDF")
    assert "also: distribution, cost" in done.stderr
    done = llm_envs_command("compare", "-p", "density", "-p", "cheap", "--json", *where)
    (gap,) = json.loads(done.stdout)["differences"]
    means = [priced[name].metrics["shots"].mean for name in ("density", "cheap")]
    assert gap["mean"] == pytest.approx(means[0] - means[1])
