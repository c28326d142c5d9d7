"""Text, tables, charts and diagrams in the drawing markup that Word and PowerPoint share."""

from collections.abc import Iterator
from typing import Any

from tools.reading.office.number_formats import displayed
from tools.reading.office.package import Package, attribute, tag_of
from tools.reading.parsed import flat_header, markdown_link, one_line, pipe_table, raised


class Part:
    """One XML part of a file, and the links met in it."""

    def __init__(self, package: Package, name: str, links: list[tuple[str, str]], keep_links: bool) -> None:
        self.package, self.name, self.root = package, name, package.xml(name)
        self._relations, self._links, self._keep_links = package.relations(name), links, keep_links

    def target(self, element: Any, name: str = "id") -> str:
        return self._relations.get(attribute(element, name), ("", ""))[1]

    def linked(self, label: str, url: str) -> str:
        if not url.startswith(("http://", "https://")) or not label.strip():
            return label
        self._links.append((one_line(label), url))
        before, after = " " * label[0].isspace(), " " * label[-1].isspace()
        return f"{before}{markdown_link(label.strip(), url)}{after}" if self._keep_links else label

    def drawn_blocks(self, element: Any) -> Iterator[str]:
        for child in element:
            tag = tag_of(child)
            if tag == "p":
                yield self._paragraph(child)
            elif tag == "tbl":
                yield self._table(child)
            elif tag == "chart":
                yield _chart(self.package.xml(self.target(child)))
            elif tag == "relIds":
                diagram = self.package.xml(self.target(child, "dm"))
                yield "\n".join(f"- {text}" for text in map(self._paragraph, diagram.iter("{*}p")) if text)
            elif tag != "Fallback":
                yield from self.drawn_blocks(child)

    def _paragraph(self, paragraph: Any) -> str:
        text = ""
        for run in paragraph:
            style, words = run.find("{*}rPr"), " " if tag_of(run) == "br" else run.findtext("{*}t") or ""
            if style is not None and style.get("strike", "noStrike") != "noStrike":
                continue
            if style is not None and int(style.get("baseline", "0").rstrip("%")) > 0:
                words = raised(text, words)
            text += self.linked(words, self.target(run.find("{*}rPr/{*}hlinkClick")))
        return one_line(text)

    def _table(self, table: Any) -> str:
        rows: list[list[str]] = []
        for row in table.iterfind("{*}tr"):
            cells: list[str] = []
            for column, cell in enumerate(row.iterfind("{*}tc")):
                if cell.get("hMerge") in ("1", "true") and cells:
                    cells.append(cells[-1])
                elif cell.get("vMerge") in ("1", "true") and rows and column < len(rows[-1]):
                    cells.append(rows[-1][column])
                else:
                    cells.append("; ".join(filter(None, self.drawn_blocks(cell))))
            rows.append(cells)
        return spanned_table(rows)


def spanned_table(rows: list[list[str]]) -> str:
    """A table in whose rows a merged cell is repeated."""
    titles = []
    while len(rows) > 2 and len(rows[0]) > 1 and len(set(rows[0])) == 1:
        titles.append(rows.pop(0)[0])
    count = 1
    while count < min(3, len(rows) - 1) and _has_span(rows[count - 1]):
        count += 1
    return "\n".join(filter(None, [*titles, pipe_table([flat_header(rows[:count]), *rows[count:]])]))


def _has_span(row: list[str]) -> bool:
    return any(cell and cell == row[column] for column, cell in enumerate(row[1:]))


def _chart(chart: Any) -> str:
    """The values that the file keeps beside a chart, as a table under its titles."""
    titles = (
        "".join(text.text or "" for text in title.iter("{*}t", "{*}v")) for title in chart.iter("{*}title")
    )
    names: list[str] = [""]
    rows: dict[tuple[int, str], dict[int, str]] = {}
    for series in chart.iter("{*}ser"):
        labels = _points(series.find("{*}cat")) or _points(series.find("{*}xVal"))
        for index, value in (_points(series.find("{*}val")) or _points(series.find("{*}yVal"))).items():
            label = labels.get(index, str(index + 1))
            rows.setdefault((index, label), {0: label})[len(names)] = value
        names.append(series.findtext("{*}tx//{*}v") or "Value")
    table = pipe_table(
        [names, *([row.get(column, "") for column in range(len(names))] for row in rows.values())]
    )
    return "\n".join([f"Chart: {'; '.join(filter(None, titles))}".removesuffix(": "), table]) if rows else ""


def _points(values: Any) -> dict[int, str]:
    if values is None:
        return {}
    pattern = values.findtext(".//{*}formatCode")
    points: dict[int, str] = {}
    for point in values.iter("{*}pt"):
        text = point.findtext("{*}v") or ""
        is_number = pattern is not None and text.lstrip("-").replace(".", "", 1).isdecimal()
        points.setdefault(int(point.get("idx", 0)), _chart_value(float(text), pattern) if is_number else text)
    return points


def _chart_value(value: float, pattern: str) -> str:
    from openpyxl.styles.numbers import is_date_format  # Slow to import, and most files have no chart.
    from openpyxl.utils.datetime import from_excel

    return displayed(from_excel(value) if is_date_format(pattern) else value, pattern)
