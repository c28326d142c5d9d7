import re
import shutil
from urllib.parse import unquote

import pytest
from aiohttp import web
from playwright.sync_api import sync_playwright

from agent.export.formats import export
from agent.export.reading import reading_text
from agent.export.receipts import receipt_url
from agent.schema.evidence import Evidence
from agent.schema.result import Disagreement
from tests.export.samples import HINDI, NEWS, PORT, claim, result
from tests.servers.base import LoopbackServer

STAFF = claim("The port employs 400 staff.", "staff passage")
CRANES = claim("The port has 9 cranes.", "crane passage")


def with_receipts(markdown, claims):
    return reading_text(result(markdown, claims))


def passages(markdown, *claims):
    """What each link in turn points at."""
    links = re.findall(r"\]\(([^)]*)\)", with_receipts(markdown, claims))
    return [unquote(link.partition("text=")[2]) for link in links]


def test_the_directives_own_punctuation_is_encoded():
    assert receipt_url(claim("x", "Up 5%, year-on-year & rising")) == (
        f"{PORT}#:~:text=Up%205%25%2C%20year%2Don%2Dyear%20%26%20rising"
    )


def test_long_passage_is_given_by_its_start_and_end():
    passage = " ".join(map(str, range(100, 140)))
    assert (
        unquote(receipt_url(claim("x", passage)))
        .partition("&")[0]
        .endswith("text=100 101 102 103 104 105 106 107,135 136 137 138 139")
    )


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"passage": "words", "page": 4, "url": f"{PORT}#page=1"}, f"{PORT}#page=4"),
        ({"passage": "new", "url": f"{PORT}#part:~:text=old"}, f"{PORT}#part:~:text=new"),
        ({"passage": None}, PORT),
        ({"passage": "|---|---|"}, PORT),
        ({"passage": "words", "url": "doc://lease.pdf"}, None),
        ({"passage": "words", "url": "javascript:alert(1)"}, None),
        ({"url": None}, None),
    ],
)
def test_receipt_suits_its_source(fields, expected):
    assert receipt_url(claim("x", **fields)) == expected


@pytest.mark.parametrize(
    "layout",
    [
        "The port employs 400 staff ([a](URL)). The port has 9 cranes ([a](URL)).",
        "The port employs 400 staff. [a](URL) The port has 9 cranes. [a](URL)",
        "The port employs 400 staff. ([a](URL)) The port has 9 cranes. ([a](URL))",
        "The port employs 400 staff URL. The port has 9 cranes. URL",
        "The port employs [400 staff](URL). The port has [9 cranes](URL).",
        "- The port employs **400** staff. <URL>\n- The port has 9 cranes [1].\n\n[1]: URL",
    ],
)
def test_claims_that_share_a_page_each_open_their_own_passage(layout):
    assert passages(layout.replace("URL", PORT), CRANES, STAFF) == ["staff passage", "crane passage"]


def test_link_that_is_the_subject_belongs_to_its_own_sentence():
    said = claim("Reuters says it has 9 cranes.", "crane passage")
    text = f"The port employs 400 staff. [Reuters]({PORT}) says it has 9 cranes."
    assert passages(text, STAFF, said) == ["crane passage"]


def test_table_rows_open_their_own_passages():
    rows = [claim(f"Berth: {name}; Depth: 12 m", name) for name in ("North", "South")]
    table = f"| Berth | Depth |\n|-|-|\n| South | 12 m {PORT} |\n| North | 12 m {PORT} |"
    assert passages(table, *rows) == ["South", "North"]


def test_links_that_end_a_paragraph_find_the_claims_they_cover():
    cranes = CRANES.model_copy(update={"source_url": NEWS})
    text = f"{STAFF.text} {CRANES.text} [a]({PORT}) [b]({NEWS})"
    assert passages(text, STAFF, cranes) == ["staff passage", "crane passage"]


def test_link_never_borrows_the_passage_of_another_claim():
    text = f"{STAFF.text[:-1]} {PORT}. The port has 12 cranes [UNVERIFIED: no 12] {PORT}.\n\nSources: {PORT}"
    wrong = claim("The port has 12 cranes.", verdict="unsupported", reason="no 12")
    assert passages(text, STAFF, wrong, CRANES) == ["staff passage", "", ""]


def test_source_that_disagrees_opens_at_its_own_figure():
    other = Disagreement(figure="380", source_url=NEWS, passage="only 380")
    disputed = STAFF.model_copy(update={"disagreements": [other]})
    text = f"{STAFF.text[:-1]} {PORT}. [SOURCES DIFFER: [news.example]({NEWS}) says 380] {CRANES.text} {PORT}"
    assert passages(text, disputed, CRANES) == ["staff passage", "only 380", "crane passage"]


@pytest.mark.parametrize("citation", ["doc://my%20lease.pdf", "[my lease.pdf](doc://my%20lease.pdf)"])
def test_own_document_is_named_with_its_page_and_is_not_a_link(citation):
    ends = claim("It ends in May.", "May", "doc://my%20lease.pdf", page=3)
    assert (
        with_receipts(f"It ends in May ({citation}).", [ends]) == "It ends in May (*my lease.pdf, page 3*)."
    )


LONG = (
    "The harbour board met on Monday and agreed, after a long and well-attended debate, to dredge the berth."
)
# The page's markup, and the passage as extraction gives it.
ON_THE_PAGE = [
    (
        "<p>Fares rose 5%, year-on-year, for <b>R&amp;D</b>&nbsp;staff.</p>",
        "Fares rose 5%, year-on-year, for R&D staff.",
    ),
    (f"<p>{LONG}</p>", LONG),
    ("<p>See <i>Tides</i> [Admiralty].</p>", r"See *Tides* \[Admiralty\]."),
    (f"<p>{HINDI}</p>", HINDI),
    ("<table><tr><td>Basic</td><td>$5</td><td>per month</td></tr></table>", "| Basic | $5 | per month |"),
    (
        "<h2>Tides</h2><i>By staff</i><ul><li>High at six<li>Low at noon</ul>",
        "## Tides\n- High at six\n- Low at noon",
    ),
    (
        "<p>Pilots board outside the western breakwater.</p>",
        "Jun 2, 2025 · Pilots board outside the western ...",
    ),
]


class Source(LoopbackServer):
    async def handle(self, request):
        gap = '<div style="height: 4000px"></div>'
        if request.path == "/download":
            return web.Response(body=self.download, content_type="text/html")
        markup = ON_THE_PAGE[int(request.path[1:])][0]
        body = f'<p>Basic facts. The harbour board met.</p>{gap}<div id="passage">{markup}</div>{gap}'
        return web.Response(text=body, content_type="text/html")


def test_browser_follows_each_link_in_a_download_to_its_passage():
    in_view = "() => Math.abs(document.getElementById('passage').getBoundingClientRect().top) < innerHeight"
    with Source() as source, sync_playwright() as playwright:
        claims = [
            claim("x", passage, f"{source.url}/{number}", from_snippet=passage.endswith("..."))
            for number, (_, passage) in enumerate(ON_THE_PAGE)
        ]
        source.download = export(result("x", claims), Evidence(), "html")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for number in range(len(claims)):
            page.goto(f"{source.url}/download")
            page.locator("a").nth(number).click()
            page.wait_for_url(f"{source.url}/{number}*")
            assert page.wait_for_function(in_view, timeout=20_000).json_value()
