"""How results look in a terminal, in a notebook and in pandas."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

MOST_ROWS_SHOWN = 60
# A notebook would read text between two dollar signs as a formula.
AS_TEXT = 'class="tex2jax_ignore mathjax_ignore"'


class Shown(ABC):
    """A result. It prints as the command's does, is a table in a notebook, and goes into pandas."""

    _text: str

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return f"<div {AS_TEXT}>{self._html()}</div>"

    @abstractmethod
    def _html(self) -> str: ...

    @abstractmethod
    def _table(self) -> Any: ...

    def to_pandas(self) -> "pandas.DataFrame":
        """Its rows as a data frame. This needs pandas."""
        import pandas

        return pandas.DataFrame(self._table())


def cell(value: object) -> str:
    """Users' text stays text."""
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    return "" if value is None else escape(f"{value:.6g}" if isinstance(value, float) else str(value))


def paragraphs(lines: Iterable[str]) -> str:
    """One for each line."""
    return "".join(f"<p>{escape(line)}</p>" for line in lines)


def table(rows: Sequence[Mapping[str, Any]], columns: Iterable[str], row_count: int | None = None) -> str:
    """The first rows, in those of the columns that any of them has a value for."""
    shown = rows[:MOST_ROWS_SHOWN]
    names = [name for name in columns if any(cell(row.get(name)) for row in shown)]
    lines = [[f'<th style="text-align:left">{escape(name)}</th>' for name in names]]
    lines += [[f'<td style="text-align:left">{cell(row.get(name))}</td>' for name in names] for row in shown]
    body = "".join(f"<tr>{''.join(cells)}</tr>" for cells in lines)
    count = row_count or len(rows)
    rest = [f"These are the first {len(shown)} of {count:,} rows. to_pandas() has them all."] * (count > len(shown))
    return f"<table>{body}</table>{paragraphs(rest)}" if shown else ""


def findings_html(findings: Iterable[Mapping[str, Any]]) -> str:
    """Each under its heading, with its conditions."""
    parts = []
    for finding in findings:
        conditions = [f"Conditions: {finding['conditions']}."] * bool(finding["conditions"])
        lines = [" ".join([finding["claim"], *finding["sentences"]]), *finding["more"], *conditions]
        parts.append(f"<h4>{escape(finding['heading'])}</h4>{paragraphs(lines)}")
    return "".join(parts)
