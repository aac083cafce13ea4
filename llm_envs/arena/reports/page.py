"""Sheets and their figures as one HTML page that needs nothing else."""

import base64
from collections.abc import Sequence
from html import escape
from pathlib import Path

from llm_envs.arena.analysis.rankings import Leaderboard
from llm_envs.arena.reports.formats import sheet_html
from llm_envs.arena.reports.sheets import Sheet
from llm_envs.arena.reports.writing import Signature, write_own

SIGNATURE = Signature(b"<!doctype html>", b"<h1>llm-envs report</h1>")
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
td {{ overflow-wrap: break-word; max-width: 32rem; }}
td small {{ white-space: nowrap; }}
</style></head><body><main><h1>llm-envs report</h1>{body}</main></body></html>
"""


def as_page(shown: Sequence[Sheet]) -> str:
    from llm_envs.arena.reports.plots import figures, rendered  # Matplotlib is slow to import.

    sections, drawn = [], set()  # A result's figures go with the first of its sheets.
    for sheet in shown:
        images = []
        is_new = id(sheet.result) not in drawn and not isinstance(sheet.result, Leaderboard)
        for figure in figures(sheet.result) if is_new else ():
            data = base64.b64encode(rendered(figure.draw(), "svg")).decode()
            alt = escape(figure.description)
            images.append(f'<img alt="{alt}" src="data:image/svg+xml;base64,{data}">')
        drawn.add(id(sheet.result))
        sections.append(sheet_html(sheet, "".join(images)))
    return _PAGE.format(title=escape(shown[0].title), body="".join(sections))


def write_page(path: str | Path, page: str, mark: str, kind: str) -> Path:
    """Write an HTML page. It replaces only an earlier one of its kind, which `mark` shows."""
    return write_own(path, page.encode(), [SIGNATURE._replace(mark=mark.encode())], kind)
