from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.text.passages import best_passages, digest, digests
from tools.types import Document

FACT = "The lighthouse keeper earned 412 guilders a year."
QUERY = "What did the lighthouse keeper earn?"


def filler(count, start=0):
    return "\n\n".join(
        f"Barge {n} carried grain along the canal in autumn." for n in range(start, start + count)
    )


def document(*parts, **fields):
    return Document(url="https://a.example/", text="\n\n".join(parts), fetched_at=datetime.now(UTC), **fields)


@pytest.mark.parametrize("paragraphs", [300, 12_000])
def test_a_fact_deep_in_the_page_survives_with_gaps_shown(paragraphs):
    text = digest(document(filler(paragraphs), FACT, filler(300)), QUERY, 600)
    assert FACT in text
    assert "…\n" in text
    assert text.endswith("\n…")


@pytest.mark.parametrize(
    ("padding", "fact", "query"),
    [
        ("नाव नहर में अनाज ले गई। ", "प्रकाशस्तंभ के रखवालों का वेतन 412 रुपये था।", "रखवाले का वेतन कितना था?"),
        ("驳船沿着运河运送粮食。", "灯塔看守人每年收入四百元。", "灯塔看守人的收入是多少"),
        ("เรือบรรทุกข้าวไปตามคลอง ", "ผู้ดูแลประภาคารได้เงินเดือน", "ประภาคาร"),
    ],
)
def test_facts_are_found_in_hindi_and_in_scripts_without_spaces(padding, fact, query):
    assert fact in digest(document(padding * 300 + fact + padding * 300), query, 600)


@pytest.mark.parametrize("query", ["", "zeppelin"])
def test_without_a_match_the_digest_is_the_start_of_the_page(query):
    page = document(filler(100))
    text = digest(page, query, 500)
    assert len(text) > 400
    assert page.text.startswith(text.removesuffix("\n…"))


@pytest.mark.parametrize("count", [300, 15_000])
def test_a_table_row_comes_with_its_header(count):
    rows = [f"| Bargeman {number} | {number} |" for number in range(count)]
    table = "\n".join(["| Post | Wage |", "| --- | --- |", *rows, "| Lighthouse keeper | 412 |", *rows[:50]])
    text = digest(document(filler(50), table), QUERY, 300)
    assert text.index("| Post | Wage |") < text.index("| Lighthouse keeper | 412 |")


def test_a_pdf_passage_shows_its_page():
    first = filler(100)
    text = digest(document(first, FACT, page_starts=(0, len(first) + 2)), QUERY, 300)
    assert f"[page 2]\n{FACT}" in text


def test_the_total_is_shared_by_relevance_and_everyone_gets_some():
    pages = [document(filler(200)), document(filler(200), FACT), document("A short page.")]
    other, relevant, short = digests([(page, QUERY) for page in pages], total_chars=2500)
    assert len(other + relevant + short) <= 2500
    assert 0 < 3 * len(other) < len(relevant)
    assert FACT in relevant
    assert short == "A short page."


def test_the_best_passage_is_found_across_documents_and_said_once():
    pages = [
        document("The lighthouse is white."),
        document(filler(40), FACT),
        document(FACT),
        document(filler(9)),
    ]
    passages = best_passages(pages, QUERY, 5)
    assert [passage.text for passage in passages] == [FACT, "The lighthouse is white."]
    assert passages[0].score > passages[1].score
    assert best_passages(pages, "zeppelin", 5) == []


def test_a_fact_is_found_in_a_large_folder_of_documents():
    pages = [document(filler(1000))] * 30 + [document(filler(500), FACT, filler(500))]
    assert [passage.text for passage in best_passages(pages, QUERY, 3)] == [FACT]


PIECES = [
    "keeper ",
    "Barge. ",
    "\n",
    "\n\n",
    "# Head\n",
    "| a | keeper |\n",
    "| --- | --- |\n",
    "x" * 500,
    " ",
    "灯塔。",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40), st.integers(0, 900), st.booleans())
def test_digests_fit_and_passages_are_verbatim(pieces, limit, is_pdf):
    text = "".join(pieces)
    page = document(text, page_starts=(0, len(text) // 2) if is_pdf else ())
    assert len(digest(page, "keeper", limit)) <= limit
    assert sum(map(len, digests([(page, "keeper"), (page, "")], limit))) <= limit
    for passage in best_passages([page], "keeper", 3):
        assert passage.text
        assert text[passage.start :].startswith(passage.text)


def test_a_table_that_bears_on_the_query_comes_whole_with_its_caption():
    rows = [f"| Bargeman {number} | {number} |" for number in range(20)]
    table = "\n".join(
        ["Pay in guilders", "| Post | Wage |", "| --- | --- |", *rows, "| Lighthouse keeper | 412 |"]
    )
    page = document(filler(200), table, filler(200))
    assert table in digest(page, QUERY, 1000)
    assert "| --- | --- |\n| Bargeman 0 | 0 |" in digest(page, "post and wage", 200)
