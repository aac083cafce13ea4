"""Sheets as LaTeX tables, to `\\input` into a document that uses the package booktabs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from llm_envs.arena.reports.fitting import FittedTable, fit
from llm_envs.arena.reports.sheets import Cell, Sheet

MARK = "% llm-envs report"
_PREAMBLE = rf"""{MARK}. It needs \usepackage{{booktabs}}.
% \llmenvstext gives its first argument in XeLaTeX and LuaLaTeX, and in pdfLaTeX its second.
\providecommand{{\llmenvstext}}[2]{{\ifdefined\Umathcode#1\else#2\fi}}"""
_WIDTH, _HEADING_WIDTH = 78, 11
"""In characters of `\\footnotesize`, which is what a line of the class article holds."""
_EM_PER_CHARACTER = 0.52
_MOST_ROWS = 20
"""In one float, which cannot break across pages."""
_SYLLABLE = re.compile(r"[^\W_]{1,9}[\W_]?|.")
"""A piece of a long name, up to a mark such as the colon or the hyphen of a model's."""
_SPECIAL = {
    **{char: "\\" + char for char in "#$%&_{}"},
    # After a row's end, a bracket or a star would be read as part of that command.
    **{char: f"{{{char}}}" for char in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\texttt{\char18}",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
}
# What LaTeX's default font encoding can set, beyond ASCII.
_LETTERS = "ßæÆøØœŒłŁ"
_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_LAST_ACCENTED = "\u017f"


def as_latex(shown: Sequence[Sheet]) -> str:
    return "\n\n".join([_PREAMBLE, *(block for sheet in shown for block in _floats(sheet))])


def escape_latex(text: str) -> str:
    """`text` as LaTeX that prints it. pdfLaTeX shows a character that it lacks as its code."""
    parts = []
    for is_known, group in groupby(unicodedata.normalize("NFC", text), _can_set):
        run = "".join(group)
        if is_known:
            # Ligatures would make -- a dash and '' a quotation mark.
            pieces = re.split(r"(?<=-)(?=-)|(?<=')(?=')|(?<=,)(?=,)", run)
            parts.append("{}".join(piece.translate(str.maketrans(_SPECIAL)) for piece in pieces))
        else:
            codes = r"\allowbreak".join(f"{{[}}U+{ord(char):04X}]" for char in run)
            parts.append(rf"\llmenvstext{{{run if run.isprintable() else codes}}}{{{codes}}}")
    return "".join(parts)


def _can_set(char: str) -> bool:
    if " " <= char <= "~" or char in _SPECIAL or char in _LETTERS:
        return True
    marks = unicodedata.normalize("NFD", char)[1:]
    return char <= _LAST_ACCENTED and len(marks) == 1 and marks in _ACCENTS


def _floats(sheet: Sheet) -> Iterator[str]:
    """A float for each table, and then the notes."""
    title = f"{sheet.title} ({sheet.subtitle})" if sheet.subtitle else sheet.title
    for grid in sheet.grids:
        caption = f"{title}. {grid.caption}." if grid.caption else f"{title}."
        for part in fit(grid, _WIDTH, _HEADING_WIDTH):
            for start in range(0, len(grid.rows), _MOST_ROWS):
                rows = part.grid.rows[start : start + _MOST_ROWS]
                yield "\n".join(
                    [
                        r"\begin{table}[!htbp]",
                        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
                        rf"\caption{{{_breakable(caption)}}}\smallskip",
                        *_tabular(part._replace(grid=part.grid._replace(rows=rows))),
                        r"\end{table}",
                    ]
                )
    notes = sheet.notes if sheet.grids else [f"{title}.", *sheet.notes]
    lines = "\n".join(rf"\noindent {_breakable(note)}\par" for note in notes)
    yield f"{{\\footnotesize\\raggedright\n{lines}}}"


def _tabular(table: FittedTable) -> Iterator[str]:
    grid, widths = table

    def cell(text: str, place: int, size: str = "") -> str:
        is_words = place < grid.words
        if sum(1 if _can_set(char) else len("[U+0000]") for char in text) > widths[place]:
            style = (r"\raggedright" if is_words else r"\raggedleft") + size
            width, folded = widths[place] * _EM_PER_CHARACTER, _breakable(text, widths[place])
            return rf"\parbox[t]{{{width:.1f}em}}{{{style} {folded}\strut}}"
        body = escape_latex(text)
        if not is_words:  # A minus sign, in place of a hyphen.
            body = re.sub(r"(?<![^ ])-(?=\d)", "$-$", body)
        return f"{{{size} {body}}}" if size and text else body

    def line(texts: Sequence[str], size: str = "") -> str:
        return " & ".join(cell(text, place, size) for place, text in enumerate(texts)) + r" \\"

    def lines(row: Sequence[Cell]) -> Iterator[str]:
        yield line([each.text for each in row])
        if any(each.detail for each in row):
            yield line([each.detail for each in row], r"\scriptsize") + "[2pt]"

    alignment = "l" * grid.words + "r" * (len(grid.columns) - grid.words)
    yield from (rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", line(grid.columns), r"\midrule")
    yield from (each for row in grid.rows for each in lines(row))
    yield from (r"\bottomrule", r"\end{tabular}")


def _breakable(text: str, width: int = _WIDTH // 2) -> str:
    """Escaped, with places to break in each word that is longer than `width`."""

    def word(letters: str) -> str:
        pieces = _SYLLABLE.findall(letters) if len(letters) > width else [letters]
        return r"\allowbreak{}".join(map(escape_latex, pieces))

    return " ".join(map(word, text.split(" ")))
