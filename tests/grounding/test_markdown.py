import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agent.grounding.statements import statements

A, FAKE = "https://a.example/", "https://fake.example/x"


def texts(markdown):
    return [each.text for each in statements(markdown)]


def test_sentences_items_and_rows_are_claims():
    markdown = (
        "# Heading 1\n\n**Findings**\n\nDr. Watson moved to the U.S. in 1990. "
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
    shown = check(written, page("a", "Valves leak.")).markdown
    assert shown.removesuffix("\n\n## Sources") == "Pumps are useful."


def test_link_in_a_heading_is_removed_and_code_is_left(check):
    code = "```\ncurl http://localhost/a[1]\n```"
    assert check(f"# About [pumps]({FAKE})\n\n{code}").markdown == f"# About pumps\n\n{code}"


def test_alias_is_rewritten_to_the_pages_address(check, page):
    source = page(f"{A}Pump_(tool)", "Acme has 40 staff.", aliases=("https://feed.example/1",))
    checked = check("Acme has 40 staff ([news](https://feed.example/1#top)).", source)
    assert checked.markdown == f"Acme has 40 staff ([news]({A}Pump_(tool)))."


def test_marks_that_the_writer_made_are_not_believed(check, page):
    checked = check(f"Acme has 40 staff. [CONTRADICTED: by 99 experts] {A}", page("a", "Acme has 40 staff."))
    assert checked.markdown == f"Acme has 40 staff. {A}"


def test_links_and_marks_stay_inside_table_rows(check, page):
    table = "| Firm | Staff |\n|---|---|\n| Acme | 40 |\n| Initech | 70 |"
    rows = check(table, page("a", "Acme has 40 staff.")).markdown.split("\n")
    assert rows[2] == f"| Acme | 40 ([a.example]({A})) |"
    assert rows[3].startswith("| Initech | 70 [UNVERIFIED: ") and rows[3].endswith("] |")


def test_line_ends_and_byte_order_mark_change_nothing(check, page):
    text, source = "# Acme\n\n- Acme has 40 staff.\n- Acme has 9 plants.", page("a", "Acme has 40 staff.")
    assert check("\ufeff" + text.replace("\n", "\r\n"), source).markdown == check(text, source).markdown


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
    shown = check(markdown, page("a", "Acme has 40 staff."), page("b", "Globex sells valves.")).markdown
    rendered = MarkdownIt("commonmark", {"html": False}).enable("table").render(shown)
    assert "<img" not in rendered
    assert all(target.startswith((A, "https://b.example/")) for target in rendered.split('<a href="')[1:])


def test_added_link_never_lands_inside_linked_words(check, page):
    pages = page("a", "Globex is a firm."), page("b", "Acme was bought by Globex.")
    shown = check(f"- Acme was bought by [Globex]({A})", *pages).markdown
    assert shown.startswith("- Acme was bought by ") and shown.endswith(" ([b.example](https://b.example/))")


def test_definition_inside_a_list_makes_no_link(check):
    shown = check("Pumps are [useful].\n\n1. > [useful]: //fake.example").markdown
    assert "<a " not in MarkdownIt().render(shown)
