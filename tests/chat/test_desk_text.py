import random
from datetime import UTC, datetime

import pytest

from agent.annotations.text import CheckedText
from agent.export.blocks import leaves, plain, spans_in
from agent.export.parse import parse
from agent.frontends.chat.desk_source import source_view
from agent.frontends.chat.desk_text import Drawing
from agent.frontends.chat.taking import taken
from agent.grounding.claims.statements import statements
from agent.research.mode import ARTICLE, DRAFT
from agent.schema.result import Claim, Passage
from tests.chat.desk import pieces
from tools.types import Document, Place

URL = "https://example.org/a_b"


def drawn(text, fault="412"):
    claims = []
    for number, each in enumerate(statements(text)):
        at = text.find(fault, each.start, each.end)
        spans = {"start": each.start, "end": each.end, "fault": (at, at + len(fault)) if at >= 0 else None}
        claims.append(Claim(id=str(number), text=each.text, verdict="unsupported", **spans))
    return Drawing().blocks(CheckedText(text, tuple(claims)))


def shown(blocks, having="text"):
    return "".join(
        f"[{each['cite']}]" if "cite" in each else each["text"] for each in pieces(blocks) if having in each
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"It is 412 m long ([source]({URL})).", "It is 412 m long[1]."),
        (
            f"It is 412 m long ({URL}, [b.org](https://b.org/)). It is old. {URL}",
            "It is 412 m long[1][2]. It is old.[1]",
        ),
        (f"It is 412 m long. [1]\n\n[1]: {URL}", "It is 412 m long.[1]"),
        (f"😀 It was bought by [Acme 412]({URL}) in May.", "😀 It was bought by Acme 412 in May."),
        ("It has 412 rows ([a.csv](doc://a.csv)).", "It has 412 rows[1]."),
        (f"| Port | Size |\n|---|---|\n| [Alder]({URL}) | 412 |", "PortSizeAlder412"),
        (
            "It says [UNVERIFIED: 412] and \ufdd0 ⸦open0⸧ there.",
            "It says [UNVERIFIED: 412] and \ufffd ⸦open0⸧ there.",
        ),
    ],
)
def test_citations_are_compact_and_only_the_fault_is_marked(text, expected):
    blocks = drawn(text)
    assert (shown(blocks), shown(blocks, "fault")) == (expected, "412")


def test_pins_change_no_word_or_style_of_a_text():
    chance = random.Random(4)
    sentences = [
        "It is 412 m long.",
        "**It has 412 lamps.**",
        "It has *412* piers.",
        '_"It is 412 years old."_',
        "It has `412` bolts.",
        "पुल 412 मीटर लंबा है।",
        "It cost **$412**, or more.",
    ]
    frames = [
        "{} {}",
        "- {}\n- {}",
        "> {}\n> {}",
        "## {}\n\n1. {}",
        "| a | b |\n|-|-|\n| {} | {} |",
        "a | b\n-|-\n{} | {}",
    ]
    for _ in range(150):
        text = "\n\n".join(chance.choice(frames).format(*chance.choices(sentences, k=2)) for _ in range(2))
        spans = [span for leaf, _ in leaves(parse(text)) for span in spans_in(leaf)]
        blocks = drawn(text)
        assert shown(blocks) == plain(spans), text
        assert shown(blocks, "bold") == plain([span for span in spans if span.bold]), text
        assert set(shown(blocks, "fault")) == set("412"), text


def test_row_of_a_long_sheet_comes_with_its_header_and_number():
    head = "| Port | Tonnes |\n| --- | --- |\n"
    text = head + "\n".join(f"| Port \\| {number} | {number * 7} |" for number in range(2, 5000))
    sheet = Document(
        url="doc://a.csv",
        text=text,
        fetched_at=datetime.now(UTC),
        places=(Place(start=len(head), name="", row=2),),
    )
    [table] = source_view([sheet], Passage(source_url=sheet.url, passage="| Port \\| 4000 | 28000 |"))[
        "blocks"
    ]
    rows = [[cell[0]["text"] for cell in row] for row in table["rows"]]
    assert (rows[0], rows[7], table["caption"]) == (
        ["Row", "Port", "Tonnes"],
        ["4000", "Port | 4000", "28000"],
        "13 of 4,998 rows",
    )
    assert [each["text"] for each in pieces([table]) if each.get("marked")] == ["Port | 4000", "28000"]


def test_passage_that_stands_twice_is_marked_on_its_own_page():
    paper = Document(
        url=URL, text="One. Sales rose.\nTwo. Sales\nrose.", fetched_at=datetime.now(UTC), page_starts=(0, 17)
    )
    blocks = source_view([paper], Passage(source_url=URL, passage="Sales rose.", place="page 2"))["blocks"]
    assert [any(each["marked"] for each in block["pieces"]) for block in blocks] == [False, True, True]


@pytest.mark.parametrize(
    ("takes", "typed", "files", "text"),
    [
        (DRAFT, "Please check the 2025 figures", ["a.docx"], "a.docx"),
        (DRAFT, "Hi,\nCAN YOU look at the dates?", ["a.docx"], "a.docx"),
        (DRAFT, "only the 2025 figures", ["a.docx"], "a.docx"),
        (DRAFT, "The quay has 17 moorings.", ["a.docx"], "your words"),
        (DRAFT, f"Check {URL}.", [], "the linked page"),
        (DRAFT, f"The quay has 17 moorings ({URL}).", [], "your words"),
        (DRAFT, URL, ["a.pdf"], "the linked page"),
        (ARTICLE, f"Please research this: {URL}", [], "the linked page"),
        (ARTICLE, f"Queues grow\n\nDrivers waited an hour, says {URL}", [], "your words"),
    ],
)
def test_guess_is_said_and_can_be_swapped(takes, typed, files, text):
    guess, swapped = (taken(takes, typed, files, swapped=each) for each in (False, True))
    assert guess.said.startswith(f"I took {text} as the {takes.noun}")
    assert not swapped.said.startswith(f"I took {text}") and text in swapped.otherwise.replace("my", "your")
    assert (guess.link == URL, guess.words == typed) == (text == "the linked page", text == "your words")
