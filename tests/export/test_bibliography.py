from datetime import UTC, date, datetime

from agent.export.formats import export
from agent.schema.evidence import Evidence
from agent.schema.result import DocumentInfo, Result

NOW = datetime(2026, 3, 1, tzinfo=UTC)
PAPER = DocumentInfo(
    url="https://doi.org/10.5555/a_1",
    title="Kelp & 5% of DNA",
    fetched_at=NOW,
    state="cited",
    doi="10.5555/a_1",
    authors=["Lindström, Åsa", "Food and Sea Group"],
    year=2019,
    venue="Coastal Medicine",
    retracted=True,
)


def exported(format, *documents):
    result = Result(
        id="1",
        mode="ask",
        question="q",
        provider="none",
        status="answered",
        created_at=NOW,
        documents=documents,
    )
    return export(result, Evidence(), format).decode()


def test_a_paper_as_bibtex():
    assert exported("bib", PAPER).splitlines() == [
        "@article{lindstrom2019kelp,",
        "  author = {Lindström, Åsa and {Food and Sea Group}},",
        r"  title = {{Kelp \& 5\% of DNA}},",
        "  journal = {Coastal Medicine},",
        "  year = {2019},",
        "  doi = {10.5555/a_1},",
        "  url = {https://doi.org/10.5555/a_1},",
        "  urldate = {2026-03-01},",
        "  note = {Retracted},",
        "}",
    ]


def test_a_paper_as_ris():
    assert exported("ris", PAPER).split("\r\n")[:-2] == [
        "TY  - JOUR",
        "AU  - Lindström, Åsa",
        "AU  - Food and Sea Group",
        "TI  - Kelp & 5% of DNA",
        "T2  - Coastal Medicine",
        "PY  - 2019",
        "DO  - 10.5555/a_1",
        "UR  - https://doi.org/10.5555/a_1",
        "Y2  - 2026/03/01",
        "N1  - Retracted",
        "ER  - ",
    ]


def test_each_cited_source_is_listed_once_under_its_own_key():
    pages = [
        DocumentInfo(url=f"https://a.example/{n}", title="बंदरगाह", published=date(2024, 1, 2), state="cited")
        for n in (1, 2)
    ]
    unlisted = [
        PAPER.model_copy(update={"url": "https://a.example/paper.pdf"}),
        DocumentInfo(url="https://a.example/read", state="read"),
        DocumentInfo(url="doc://notes.txt", state="cited"),
    ]
    openings = [line for line in exported("bib", PAPER, *pages, *unlisted).splitlines() if line[:1] == "@"]
    assert openings == ["@article{lindstrom2019kelp,", "@misc{source2024,", "@misc{source2024-2,"]


def test_a_pages_title_stays_text():
    page = DocumentInfo(
        url="https://a.example/}\\x", title="}}, \\input{x}\r\nER  - \nTY  - BOOK", state="cited"
    )
    bibtex = exported("bib", page)
    assert "\\input" not in bibtex and "\\x" not in bibtex and bibtex.count("{") == bibtex.count("}")
    assert [line[:2] for line in exported("ris", page).splitlines()] == ["TY", "TI", "UR", "ER", ""]
