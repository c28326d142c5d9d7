"""What the chat puts under an answer's tables: their charts, and their downloads."""

from collections.abc import Iterator
from dataclasses import asdict

from agent.export.charts import charts_of
from agent.export.formats import TABLE_FORMATS
from agent.export.tables import tables_of
from agent.frontends.chat.desk_text import Json
from agent.schema.result import Result


def add_to_tables(blocks: list[Json], result: Result) -> None:
    waiting = dict(enumerate(tables_of(result), 1))
    for block in _tables_among(blocks):
        size = len(block["rows"][0]), len(block["rows"]) - 1
        for number, table in waiting.items():
            if (len(table.written_header), len(table.rows)) == size:
                block["charts"] = list(map(asdict, charts_of(waiting.pop(number))))
                block["downloads"] = [
                    {"label": name.upper(), "url": f"/download/{result.id}/table-{number}.{name}"}
                    for name in TABLE_FORMATS
                ]
                break


def _tables_among(blocks: list[Json]) -> Iterator[Json]:
    for block in blocks:
        yield from [block] if block["tag"] == "table" else _tables_among(block.get("blocks", []))
