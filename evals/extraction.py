"""How well real pages and PDFs are read.

python -m evals.extraction --data DIR
"""

import argparse
import gzip
import re
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from evals.common import read_rows
from tools.errors import ToolError
from tools.reading.formats import parse
from tools.text.tables import cells_of, tables_of


def _shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + 4]) for start in range(max(1, len(words) - 3)))


def _found(phrases: list[str], text: str) -> int:
    return sum(" ".join(phrase.split()) in " ".join(text.split()) for phrase in phrases)


def _measure_pages(folder: Path) -> None:
    precisions, recalls, seconds = [], [], []
    counts: Counter[str] = Counter()
    for row in read_rows(folder / "index.jsonl"):
        data, started = gzip.decompress((folder / row["file"]).read_bytes()), time.process_time()
        try:
            page = parse(data, row["url"], "text/html")
            text = page.text
            counts["dated"] += page.published is not None
        except ToolError as error:
            print(f"{row['id']}: {error.message}")
            text = ""
        seconds.append(time.process_time() - started)
        if "text" in row:
            gold, read = _shingles(row["text"]), _shingles(text)
            precisions.append((gold & read).total() / read.total())
            recalls.append((gold & read).total() / gold.total())
        else:
            for name in ("must_contain", "must_not_contain"):
                counts[name] += len(row[name])
                counts[f"found {name}"] += _found(row[name], text)
    precision, recall = mean(precisions), mean(recalls)
    f1 = 2 * precision * recall / (precision + recall)
    print(f"Main text, {len(recalls)} pages: F1 {f1:.3f} (precision {precision:.3f}, recall {recall:.3f})")
    for name in ("must_contain", "must_not_contain"):
        print(f"Phrases marked {name}: {counts[f'found {name}']} of {counts[name]} found")
    print(f"Pages given a date: {counts['dated']} of {len(seconds)}")
    print(f"CPU a page: mean {1000 * mean(seconds):.0f} ms, longest {1000 * max(seconds):.0f} ms")


def _measure_pdfs(folder: Path) -> None:
    for row in read_rows(folder / "index.jsonl"):
        try:
            pdf = parse((folder / row["file"]).read_bytes(), row["file"], recognised={})
        except ToolError as error:
            print(f"{row['id']}: {error.message}")
        else:
            phrases = f"{_found(row['phrases'], pdf.text)} of {len(row['phrases'])} phrases"
            print(f"{row['id']}: {phrases}, {len(pdf.page_starts)} of {row['pages']} pages")
            if row["kind"] == "dense table":
                _measure_totals(pdf.text)


def _measure_totals(text: str) -> None:
    """A table with totals on its right and at its foot checks its own cells."""
    table = next(tables_of(text))
    lines = text[table.rows + 1 : table.end].split("\n")
    rows = [[int(re.sub(r"\D", "", cell) or 0) for cell in cells_of(line)[1:]] for line in lines]
    for name, series in (("rows", rows), ("columns", list(map(list, zip(*rows, strict=True))))):
        print(f"  {sum(sum(each[:-1]) == each[-1] for each in series)} of {len(series)} {name} add up")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    _measure_pages(data / "html")
    _measure_pdfs(data / "pdf")


if __name__ == "__main__":
    main()
