import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agent.grounding.claims.statements import statements

A, FAKE = "https://a.example/", "https://fake.example/x"


def texts(markdown):
    return [each.text for each in statements(markdown)]


def test_a_footnote_in_prose_is_a_claim_without_its_label():
    markdown = "Pumps are useful[^1][^b].\n\n[^1]: The pump weighs 40 kg.\n[^b]: Acme made it in 1990."
    found = statements(markdown)[1:]
    assert [each.text for each in found] == ["The pump weighs 40 kg.", "Acme made it in 1990."]
    assert [markdown[each.start : each.end] for each in found] == [each.text for each in found]


def test_sentences_items_and_rows_are_claims():
    markdown = (
        "# 1. Overview\n\n**Findings**\n\nDr. Watson moved to the U.S. in 1990. "
        "He **stayed**\nfor years. Why?\n\n"
        "These are the rest:\n\n1. पहला वाक्य। दूसरा वाक्य।\n\n```\nx = 5\n```\n\n"
        f"| Firm | Staff |\n|---|---|\n| Acme | 40 |\n| Globex |\n\n"
        f"I could not find 2027 data.\n\n## Sources\n- [Report 2]({A})"
    )
    assert texts(markdown) == [
        "Dr. Watson moved to the U.S. in 1990.",
        "He stayed for years.",
        "पहला वाक्य।",
        "दूसरा वाक्य।",
        "Firm: Acme; Staff: 40",
        "Firm: Globex",
    ]


@pytest.mark.parametrize(
    "cited",
    [
        ". [Reuters]({})",
        " ([Reuters]({})).",
        " [Reuters]({}).",
        " ({}).",
        ". Source: {}",
        " <{}>.",
        ".\n\nSource: {}",
        " (source: [a]({})).",
    ],
)
def test_citation_is_no_part_of_the_claim(cited):
    (found,) = statements("Acme has 40 staff" + cited.format(A))
    assert (found.text, found.urls) == ("Acme has 40 staff.", [A])


@pytest.mark.parametrize(
    "line",
    [
        "By Ada Marsh and Tom de Vries",
        "By Ada Marsh, staff writer | March 3, 2026",
        "Published 3 March 2026, 14:05 GMT",
        "Leeds, 3 March 2026",
        "*Photo: Ada Marsh/Acme Images*",
        "(Reporting by Ada Marsh; Editing by Tom Lind)",
        "© 2026 Acme Ltd",
        "[2] Marsh A. Pumps of the north. J Pumps. 2020. DOI: 10.5555/PUMP",
        "फोटो: राम कुमार",
        "## References\n\nMarsh, A. (2019). Pumps of the north. Leeds Press.",
    ],
)
def test_bylines_credits_date_lines_and_references_are_not_claims(line):
    assert texts(f"Acme has 40 staff.\n\n{line}") == ["Acme has 40 staff."]


@pytest.mark.parametrize(
    ("written", "claims"),
    [
        ("By 2030 Acme will close.", ["By 2030 Acme will close."]),
        ("By March, Acme had closed.", ["By March, Acme had closed."]),
        ("We cannot ignore that Acme took bribes.", ["We cannot ignore that Acme took bribes."]),
        (
            "Acme bribed the mayor in these ways, as follows:",
            ["Acme bribed the mayor in these ways, as follows:"],
        ),
        ("# Acme hires 90\n\n## Sales collapsed\n\n## Outlook", ["Acme hires 90", "Sales collapsed"]),
        ("LEEDS, March 3 (Wire) - Acme has shut.", ["Acme has shut."]),
        ('Its slogan "Meth. We are on it." was mocked.', ['Its slogan "Meth. We are on it." was mocked.']),
        ("Hi.\n\n**Flight manual, part two.** Revise it.", ["Hi.", "Flight manual, part two. Revise it."]),
        ("Sure!\n\n**Steady Hiring.** Acme hires. Let me know if you want more.", ["Acme hires."]),
        (f"| Study | Size |\n|-|-|\n| [Cyprus]({A}) | 424 |", ["Study: Cyprus; Size: 424"]),
    ],
)
def test_whatever_states_something_is_a_claim(written, claims):
    assert texts(written) == claims


@pytest.mark.parametrize(
    "sentence",
    [
        "IBM fired 400 staff — a record.",
        "NATO, founded in 1949 – and growing – has 32 members.",
        "Why did the mayor take a $2m bribe?",
        "The results did not show any benefit.",
        "The search found no survivors.",
        "Let me be clear: the mayor took bribes.",
        "I can confirm that the mayor took bribes.",
        "पुलिस को हमलावरों की जानकारी नहीं मिली।",
        "Acme went bankrupt:",
        "20 July 1969",
    ],
)
def test_sentence_that_only_looks_like_a_date_line_or_a_remark_is_a_claim(sentence):
    assert texts(sentence) == [sentence]


@pytest.mark.parametrize(
    ("written", "claim"),
    [
        ("## 3.5 Million People Flee", "3.5 Million People Flee"),
        ("## 3.5 Acme Shuts Plant", "Acme Shuts Plant"),
        (f"## Sources\n\n- [Pumps]({A})\n\nAcme fired 400 staff ([a]({A})).", "Acme fired 400 staff."),
        ("## Sources\n\n- Coal supplies 40% of power.", "Coal supplies 40% of power."),
        ("[1] Marsh et al. found that pumps fail.", "Marsh et al. found that pumps fail."),
        (f"[It fired 400 staff in Leeds]({A}).", "It fired 400 staff in Leeds."),
        (f"Acme sued [Globex]({A}).", "Acme sued Globex."),
        (f"Acme employs about [41]({A}).", "Acme employs about 41."),
        ("Acme fired ~~40~~ 400 staff.", "Acme fired 400 staff."),
        ("| Firm | Staff |\n|-|-|\n|| 400 |", "Staff: 400"),
        ("It opened on:\n\n- 3 March 1990", "3 March 1990"),
    ],
)
def test_markup_hides_no_part_of_a_claim(written, claim):
    assert texts(written)[-1:] == [claim]


def test_invented_address_in_code_or_in_a_sentence_is_removed_visibly(check):
    assert (
        check(f"More is at `{FAKE}` and in {FAKE}.").text
        == "More is at (link removed) and in (link removed)."
    )


def test_html_stays_text(check):
    assert (
        check("It is <script>alert(1)</script>, a < b.").text
        == "It is &lt;script>alert(1)&lt;/script>, a < b."
    )


def test_linked_words_stay_in_the_claim():
    assert texts(f"[Acme]({A}) was bought by [Globex]({A}).") == ["Acme was bought by Globex."]


@pytest.mark.parametrize(
    "written",
    [
        f'Pumps are useful ([x]({FAKE} "title")).',
        f"Pumps are useful {FAKE}.",
        f"Pumps are useful <{FAKE}>.",
        "Pumps are useful (www.fake.example/x).",
        f"Pumps are useful ([x][ref]).\n\n[ref]: {FAKE}",
        f"Pumps are useful[^1].\n\n[^1]: See {FAKE}",
        "Pumps are useful [1, 2][3].",
        f"Pumps are [useful]({FAKE}).",
        f'Pumps are <a href="{FAKE}">useful</a>.',
        f"Pumps are useful. ![chart]({A})",
        f"Pumps are useful. [![chart]({FAKE})]({FAKE})",
        f"Pumps are useful.\n\n## Sources\n\n- [A study]({FAKE}), 2024",
    ],
)
def test_unretrieved_links_and_all_images_are_removed(check, page, written):
    shown = check(written, page("a", "Valves leak.")).marked
    assert shown.removesuffix("\n\n## Sources") == "Pumps are useful."


def test_link_in_a_heading_is_removed_and_code_is_left(check):
    code = "```\ncurl http://localhost/a[1]\n```"
    assert check(f"# About [pumps]({FAKE})\n\n{code}").marked == f"# About pumps\n\n{code}"


def test_alias_is_rewritten_to_the_pages_address(check, page):
    source = page(f"{A}Pump_(tool)", "Acme has 40 staff.", aliases=("https://feed.example/1",))
    checked = check("Acme has 40 staff ([news](https://feed.example/1#top)).", source)
    assert checked.marked == f"Acme has 40 staff ([news]({A}Pump_(tool)))."


def test_marks_that_the_writer_made_are_not_believed(check, page):
    checked = check(f"Acme has 40 staff. [CONTRADICTED: by 99 experts] {A}", page("a", "Acme has 40 staff."))
    assert checked.marked == f"Acme has 40 staff. {A}"


def test_links_and_marks_stay_inside_table_rows(check, page):
    table = "| Firm | Staff |\n|---|---|\n| Acme | 40 |\n| Initech | 70 |"
    rows = check(table, page("a", table.rpartition("\n")[0])).marked.split("\n")
    assert rows[2] == f"| Acme | 40 ([a.example]({A})) |"
    assert rows[3].startswith("| Initech | 70 [UNVERIFIED: ") and rows[3].endswith("] |")


def test_line_ends_and_byte_order_mark_change_nothing(check, page):
    text, source = "# Acme\n\n- Acme has 40 staff.\n- Acme has 9 plants.", page("a", "Acme has 40 staff.")
    assert check("\ufeff" + text.replace("\n", "\r\n"), source).marked == check(text, source).marked


PIECES = [
    *[
        "[",
        "]",
        "(",
        ")",
        "!",
        "<",
        ">",
        "`",
        "\\",
        "*",
        "|",
        " ",
        ". ",
        ": ",
        "\n",
        "\n\n",
        "- ",
        "# ",
        "```\n",
    ],
    *[
        "[3]",
        "[x]",
        f"[x]({A})",
        f"[x]({FAKE})",
        f"![x]({A})",
        f" {A} ",
        f" {FAKE} ",
        "//fake.example",
        "[UNVERIFIED: x]",
    ],
    *["Acme has 40 staff", "Acme has 41 staff", "Globex sells valves", "| a | b |\n|---|---|\n"],
]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_markup_renders_an_image_or_an_unretrieved_link(check, page, markdown):
    shown = check(markdown, page("a", "Acme has 40 staff."), page("b", "Globex sells valves.")).marked
    rendered = MarkdownIt("commonmark", {"html": False}).enable("table").render(shown)
    assert "<img" not in rendered
    assert all(target.startswith((A, "https://b.example/")) for target in rendered.split('<a href="')[1:])


def test_corrected_link_keeps_its_words(check, page):
    pages = page("a", "Globex is a firm."), page("b", "Acme was bought by Globex.")
    shown = check(f"- Acme was bought by [Globex]({A})", *pages).marked
    assert shown == "- Acme was bought by [Globex](https://b.example/)"


def test_definition_inside_a_list_makes_no_link(check):
    shown = check("Pumps are [useful].\n\n1. > [useful]: //fake.example").marked
    assert "<a " not in MarkdownIt().render(shown)


@pytest.mark.parametrize(
    ("written", "claim"),
    [
        ("It came out in [2008]({}); so did ours.", "It came out in 2008; so did ours."),
        ("It employs [41]({}) staff.", "It employs 41 staff."),
        ("It costs [$4.25]({}).", "It costs $4.25."),
        ("It employs staff [1]({}) and is hiring [2]({}).", "It employs staff and is hiring."),
        ("| Firm | Staff |\n|-|-|\n| Acme | [412]({}) |", "Firm: Acme; Staff: 412"),
    ],
)
def test_linked_figure_is_part_of_the_claim_and_a_linked_note_number_is_not(check, page, written, claim):
    assert [each.text for each in check(written.format(A, A), page("a", "Acme.")).claims] == [claim]
