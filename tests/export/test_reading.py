from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from agent.export.reading import flagged_first, footer, reading_text, tally
from agent.schema.result import Usage
from tests.export.samples import HINDI, claim, result
from tools.text.plaintext import escape_markdown, one_line

# As trusting as a renderer can be: raw HTML and every kind of link get through.
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
RENDERER.validateLink = lambda url: True

PIECES = [
    *"*_`[]()<>!|\\#-+=~&:; \n\t1.aक",
    *[
        "**",
        "```",
        "\n\n",
        "  \n",
        "> ",
        "- ",
        "1. ",
        "&lt;",
        "&#10;",
        "|-|-|",
        "<img src=x>",
        "[UNVERIFIED: ",
    ],
    *["![a](https://a.example/i.png)", "[a](javascript:b)", "](https://a.example)", "https://a.example/_b_"],
    *["[a]: data:x", "<mailto:a@a.example>", "[a](doc://a.pdf)"],
]
markup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def rendered(markdown):
    return html.fromstring(f"<div>{RENDERER.render(markdown)}</div>")


def shown(report, **fields):
    return rendered(reading_text(result(report, **fields)))


def test_tally_counts_derived_as_supported_and_names_unchecked_only_when_there_are_any():
    verdicts = ["supported", "derived", "weak", "unsupported", "contradicted", "analysis"]
    claims = [claim("x", verdict=verdict) for verdict in verdicts]
    assert tally(claims) == "Claims: 2 supported, 1 not confirmed, 2 flagged"
    assert tally([*claims, claim("x", verdict="unchecked")]).endswith("2 flagged, 1 unchecked")
    assert tally([]) == "No claims were checked"


def test_evidence_opens_with_the_claims_that_need_attention():
    verdicts = ["supported", "weak", "analysis", "unsupported", "unchecked", "contradicted"]
    claims = [claim(str(number), verdict=verdict) for number, verdict in enumerate(verdicts)]
    claims[3].dismissed = "I saw it."
    assert [one.text for one in flagged_first(claims)] == ["5", "3", "1", "4", "0", "2"]


@pytest.mark.parametrize(
    ("seconds", "cost", "expected"),
    [
        (2.34, None, "2.3 s · cost unknown"),
        (119.7, 0.0, "2 min 0 s · $0.00"),
        (12, 0.00002, "12 s · under $0.0001"),
        (12, 0.0031, "12 s · $0.0031"),
    ],
)
def test_footer_gives_model_time_and_cost(seconds, cost, expected):
    assert footer(result(usage=Usage(seconds=seconds, cost_usd=cost))) == f"deepseek-chat · {expected}"


def test_cached_result_shows_its_age():
    made = datetime.now(UTC) - timedelta(hours=3, minutes=5)
    assert footer(result(cached_at=made)).endswith("cached 3 hours ago")


def test_complex_quick_answer_is_followed_by_its_report():
    page = shown("Short.", mode="quick", answer="Short.", research_report="Long.")
    assert one_line(page.text_content()) == "Short. Full report Long."


def test_article_leads_with_its_headline_and_ends_with_the_findings():
    page = shown("Findings.", mode="write", hindi_article=f"शीर्षक\n\n{HINDI}")
    assert page.findtext("h1") == "शीर्षक"
    assert [paragraph.text for paragraph in page.iter("p")] == [HINDI, "Findings."]


def test_markup_stays_text_and_an_image_leaves_only_its_description():
    page = shown("<b>$5 and $10</b> ![chart](https://evil.example/a.png) [run](javascript:alert(1))")
    assert page.text_content().strip() == "<b>$5 and $10</b> chart run"
    assert [element.tag for element in page.iter()] == ["div", "p"]


def test_flags_stand_out_and_can_still_be_searched_for():
    flagged = claim("It has 9 cranes.", verdict="unsupported", reason="9 is in no source")
    text = reading_text(result("It has 9 cranes. [UNVERIFIED: 9 is in no source] (So it says.)", [flagged]))
    assert "**[UNVERIFIED: 9 is in no source]**" in text


@pytest.mark.parametrize("prefix", ["", "> "])
@pytest.mark.parametrize("delimiter", ["|---|---|", "---|---", "|:-:|", "|-|-|-|-|"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_ragged_table_keeps_every_cell(prefix, delimiter, line_end):
    lines = ["| a | b |", delimiter, r"| 1 | 2 \| 3 | 4 |", "| 5 |"]
    page = shown(line_end.join(prefix + line for line in lines))
    assert [[cell.text for cell in row if cell.text] for row in page.iter("tr")] == [
        ["a", "b"],
        ["1", "2 | 3", "4"],
        ["5"],
    ]


def test_code_that_looks_like_a_table_is_left_alone():
    code = "```\n| a |\n|-|\n| 1 | 2 |\n```"
    assert reading_text(result(code)) == code


def test_structure_survives():
    report = "## Head\n\n> A *quiet* **loud** `word`\n\n3. one\n   - inner\n4. two\n\nline  \nbreak"
    assert [(e.tag, one_line(e.text_content())) for e in shown(report).iter() if e.tag != "p"] == [
        (e.tag, one_line(e.text_content())) for e in rendered(report).iter() if e.tag != "p"
    ]


@pytest.mark.parametrize("report", ["*" * 3000 + "deep" + "*" * 3000, "> " * 60 + "deep", "- " * 40 + "deep"])
def test_deep_nesting_keeps_its_text(report):
    assert "deep" in reading_text(result(report))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(markup)
def test_no_report_yields_an_image_raw_html_or_a_link_off_the_web(report):
    for block in RENDERER.parse(reading_text(result(report))):
        for token in [block, *(block.children or [])]:
            assert token.type not in ("image", "html_block", "html_inline")
            assert token.type != "link_open" or token.attrs["href"].startswith("https://")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(markup, st.sampled_from(["{}", "# {}", "> {}", "[{}](https://a.example)", "| {} |\n|-|"]))
def test_escaped_text_reads_as_it_was_written(text, place):
    assert rendered(place.format(escape_markdown(text))).text_content().strip() == one_line(text)
