"""`report`: a result as a file, in the format that the file's suffix names."""

from pathlib import Path

from llm_envs.arena.analysis.results import Scorecard, StoredResult
from llm_envs.arena.reports import latex, page, spreadsheets
from llm_envs.arena.reports.formats import sheet_markdown
from llm_envs.arena.reports.sheets import Sheet, sheets
from llm_envs.arena.reports.sheets.provenance import provenance
from llm_envs.arena.reports.writing import CREATOR, Signature, write_own
from llm_envs.core.errors import UsageError, unknown

_MARKDOWN_MARK = f"<!-- {CREATOR} -->"
_TABLES = {
    ".html": [page.SIGNATURE],
    ".md": [Signature(_MARKDOWN_MARK.encode())],
    ".csv": [Signature(f"{header}\n".encode()) for header in spreadsheets.HEADERS],
    ".tex": [Signature(latex.MARK.encode())],
}
_FIGURES = {
    # Matplotlib's own start. A paper that includes one of our figures may have its mark too.
    ".pdf": [Signature(b"%PDF-1.4\n%\xac\xdc \xab\xba\n", CREATOR.encode())],
    ".png": [Signature(b"\x89PNG", CREATOR.encode())],
    ".svg": [Signature(b"<?xml", f"<dc:title>{CREATOR}</dc:title>".encode())],
}
_SYNONYMS = {".htm": ".html", ".markdown": ".md"}


def report(
    result: StoredResult, path: str | Path = "report.html", figure: str | None = None
) -> Path:
    """Write a result's tables as .html, .md, .csv or .tex, or a figure as .pdf, .png or .svg.

    `figure` names which, by default the first of `figure_names(result)`. The file may replace an
    earlier report, but no other file.
    """
    suffix = checked_suffix(path, figure)
    if suffix in _FIGURES:
        content = _figure(result, figure, suffix[1:])
    else:
        content = f"{_tables(result, suffix)}\n".encode(errors="backslashreplace")
    return write_own(path, content, (_TABLES | _FIGURES)[suffix], "report")


def figure_names(result: StoredResult) -> list[str]:
    """The figures that a result has data for."""
    from llm_envs.arena.reports.plots import figures  # Matplotlib is slow to import.

    return [each.name for each in figures(result)]


def is_figure(path: str | Path) -> bool:
    return Path(path).suffix.lower() in _FIGURES


def checked_suffix(path: str | Path, figure: str | None) -> str:
    suffix = Path(path).suffix.lower()
    suffix = _SYNONYMS.get(suffix, suffix)
    if suffix not in _TABLES | _FIGURES:
        raise UsageError(
            f"The suffix of {path} names no format. Tables are written as {', '.join(_TABLES)},"
            f" and figures as {', '.join(_FIGURES)}."
        )
    if figure is not None and suffix not in _FIGURES:
        raise UsageError(f"A figure is written as {', '.join(_FIGURES)}, not as {suffix}.")
    return suffix


def _tables(result: StoredResult, suffix: str) -> str:
    if suffix == ".csv":
        return spreadsheets.as_csv(result)
    shown: list[Sheet] = sheets(result)
    if isinstance(result, Scorecard) and suffix != ".tex":  # A paper takes the scorecard alone.
        shown += [sheet for task in result.tasks for sheet in sheets(task)]
    shown += provenance(result)
    if suffix == ".md":
        return "\n\n".join([_MARKDOWN_MARK, *map(sheet_markdown, shown)])
    return latex.as_latex(shown) if suffix == ".tex" else page.as_page(shown)


def _figure(result: StoredResult, name: str | None, format: str) -> bytes:
    from llm_envs.arena.reports.plots import COST, figures, rendered

    available = {each.name: each for each in figures(result)}
    if not available:
        raise UsageError("This result has nothing to draw. Write its tables, as .html or .md.")
    if name == COST and name not in available:
        raise UsageError(
            "The figure cost needs a model with a score and a known cost, in one run or in joined"
            f" ones. This result has: {', '.join(available)}."
        )
    if name is not None and name not in available:
        raise UsageError(unknown("figure", name, available))
    return rendered(available[name or next(iter(available))].draw(), format)
