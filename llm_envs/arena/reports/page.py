"""`report`: a result as one HTML file that needs nothing else."""

import base64
import io
from html import escape
from pathlib import Path

from llm_envs.arena.analysis.results import Result, Scorecard
from llm_envs.arena.reports.formats import sheet_html
from llm_envs.arena.reports.sheets import sheets
from llm_envs.core.errors import UsageError

_MARK_WITHIN = 100_000
"""Bytes from the start of a page, which its style sheet fills first."""
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; font: 16px/1.45 system-ui, sans-serif; }}
main {{ max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }}
h1 {{ font-size: 1rem; font-weight: 500; opacity: .7; }}
section {{ margin-bottom: 3rem; }}
img {{ display: block; max-width: 100%; margin: 1rem 0; border-radius: 6px; }}
.scrolls {{ overflow-x: auto; margin: 1.25rem 0; }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums; }}
th, td {{ padding: .35rem .7rem; border-bottom: 1px solid #8884; vertical-align: top; }}
small {{ opacity: .75; }}
td small {{ white-space: nowrap; }}
</style></head><body><main><h1>llm-envs report</h1>{body}</main></body></html>
"""


def report(result: Result, path: str | Path = "report.html") -> Path:
    """Write an evaluation, a scorecard, a tournament or a leaderboard, with its plots."""
    from llm_envs.arena.reports.plots import figures  # Matplotlib is slow to import.

    parts = [result, *result.tasks] if isinstance(result, Scorecard) else [result]
    shown = [sheet for part in parts for sheet in sheets(part)]
    sections = []
    for sheet in shown:
        images = []
        for description, figure in figures(sheet.result):
            figure.savefig(drawing := io.BytesIO(), format="svg")
            data = base64.b64encode(drawing.getvalue()).decode()
            images.append(
                f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{data}">'
            )
        sections.append(sheet_html(sheet, "".join(images)))
    page = _PAGE.format(title=escape(shown[0].title), body="".join(sections))
    return write_page(path, page, "<h1>llm-envs report</h1>", "report")


def write_page(path: str | Path, page: str, mark: str, kind: str) -> Path:
    """Write an HTML page. It replaces only an earlier one of its kind, which `mark` shows."""
    path = Path(path).expanduser()
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            start = file.read(_MARK_WITHIN)
        if not (start.startswith(b"<!doctype html>") and mark.encode() in start):
            raise UsageError(f"{path} exists already and is not a {kind}. Name another file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8", newline="\n")
    return path
